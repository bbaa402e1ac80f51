/* A text under attack. It is split into words once, and edits replace whole words by their place,
 * so no edit can disturb another, and every other byte stays as it was. */
#ifndef HG_ATTACK_DRAFT_H
#define HG_ATTACK_DRAFT_H

#include "attack/victim.h"
#include "text/words.h"

/* Start it zeroed and reuse it; free(words.items) releases it. */
typedef struct {
    hg_query original;
    hg_words words;
    size_t bounds[3]; /* text `side` has the words from bounds[side] to bounds[side + 1] */
} hg_subject;

void hg_subject_set(hg_subject *subject, hg_query original);

static inline size_t hg_side_of(const hg_subject *subject, size_t word)
{
    return word >= subject->bounds[1];
}

typedef struct {
    size_t word;
    hg_str form;    /* empty to delete the word */
    size_t partner; /* a word that takes this one's present form, or else `word` itself */
} hg_change;

typedef struct {
    const hg_subject *subject;
    hg_str *forms; /* one a word: a NULL string until it is edited */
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

/* Appends one of the texts as it would be after the change, which may be NULL. */
void hg_draft_write(const hg_draft *draft, const hg_change *change, size_t side, hg_buffer *text);
/* Appends the MessagePack list of [byte offset, old, new] that leads to one of the texts. */
void hg_draft_pack_edits(const hg_draft *draft, size_t side, hg_buffer *packed);

#endif
