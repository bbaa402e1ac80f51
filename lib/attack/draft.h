/* A text under attack. It is split into words once, and edits replace whole words by their place,
 * so no edit can disturb another, and every other byte stays as it was. */
#ifndef HG_ATTACK_DRAFT_H
#define HG_ATTACK_DRAFT_H

#include "model/subject.h"
#include "stream/value.h"

typedef struct {
    size_t word;
    hg_str form;    /* empty to delete the word */
    size_t partner; /* a word to change places with instead, or else `word` itself */
} hg_change;

typedef struct {
    const hg_subject *subject;
    hg_str *forms; /* one a word: a nullptr string until it is edited */
    size_t edits, words_changed, words_deleted[2];
    size_t distance; /* summed over the words */
} hg_draft;

/* The subject as it came. */
hg_draft hg_draft_new(const hg_subject *subject, hg_arena *arena);
/* Both are drafts of one subject. */
void hg_draft_assign(hg_draft *draft, const hg_draft *from);
void hg_draft_apply(hg_draft *draft, const hg_change *change);
/* The counts that the draft would have after the change. The result shares the old forms. */
hg_draft hg_draft_preview(const hg_draft *draft, const hg_change *change);

static inline hg_str hg_draft_word(const hg_draft *draft, size_t word)
{
    return draft->forms[word].data ? draft->forms[word] : draft->subject->words.items[word];
}

/* Empty for the first word of a text. */
static inline hg_str hg_draft_word_before(const hg_draft *draft, size_t word)
{
    return word && word != draft->subject->bounds[1] ? hg_draft_word(draft, word - 1)
                                                     : hg_str_of("");
}

/* Appends one of the texts as it would be after the change, which may be nullptr. */
void hg_draft_write(const hg_draft *draft, const hg_change *change, size_t side, hg_buffer *text);
/* Appends a word that has not been deleted, with the text up to `reach` words to each side.
 * Returns where in `text` the word starts. */
size_t hg_draft_write_around(const hg_draft *draft, size_t word, size_t reach, hg_buffer *text);
/* Appends the 2 × reach + 1 words nearest to `word` after the change, each followed by a space. A
 * draft with no `forms` stands for the original. */
void hg_draft_write_window(const hg_draft *draft, const hg_change *change, size_t word,
                           size_t reach, hg_buffer *text);
/* Appends the MessagePack list of [byte offset, old, new] that leads to one of the texts. */
void hg_draft_pack_edits(const hg_draft *draft, size_t side, hg_buffer *packed);

#endif
