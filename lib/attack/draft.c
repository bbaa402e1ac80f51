#include "attack/draft.h"

#include "stream/edits.h"

hg_draft hg_draft_new(const hg_subject *subject, hg_arena *arena)
{
    hg_str *forms = hg_arena_alloc(arena, subject->words.count, sizeof *forms);
    memset(forms, 0, subject->words.count * sizeof *forms);
    return (hg_draft){.subject = subject, .forms = forms};
}

void hg_draft_assign(hg_draft *draft, const hg_draft *from)
{
    hg_str *forms = draft->forms;
    *draft = *from;
    draft->forms = memmove(forms, from->forms, from->subject->words.count * sizeof *forms);
}

static inline bool involves(const hg_change *change, size_t word)
{
    return change && (word == change->word || word == change->partner);
}

/* nullptr, like a draft's own forms, for a word that is still unedited. */
static hg_str form_after(const hg_draft *draft, const hg_change *change, size_t word)
{
    if (!involves(change, word))
        return draft->forms[word];
    if (change->word == change->partner)
        return change->form;
    return hg_draft_word(draft, word == change->word ? change->partner : change->word);
}

static void count_form(hg_draft *draft, size_t word, hg_str form)
{
    hg_str original = draft->subject->words.items[word], old = draft->forms[word];
    if (old.data) {
        draft->words_changed -= !hg_str_equal(old, original);
        draft->distance -= hg_word_distance(old, original);
        draft->words_deleted[hg_side_of(draft->subject, word)] -= !old.size;
    }
    draft->words_changed += !hg_str_equal(form, original);
    draft->distance += hg_word_distance(form, original);
    draft->words_deleted[hg_side_of(draft->subject, word)] += !form.size;
}

hg_draft hg_draft_preview(const hg_draft *draft, const hg_change *change)
{
    hg_draft after = *draft;
    after.edits++;
    count_form(&after, change->word, form_after(draft, change, change->word));
    if (change->partner != change->word)
        count_form(&after, change->partner, hg_draft_word(draft, change->word));
    return after;
}

void hg_draft_apply(hg_draft *draft, const hg_change *change)
{
    *draft = hg_draft_preview(draft, change);
    hg_str form = form_after(draft, change, change->word);
    draft->forms[change->partner] = form_after(draft, change, change->partner);
    draft->forms[change->word] = form;
}

typedef struct {
    const hg_draft *draft;
    const hg_change *change;
    hg_str text;
    size_t word, last_word;
    size_t begin, end; /* of the bytes that the present edit replaces */
    hg_str form;
} edit_walk;

static edit_walk start_walk(const hg_draft *draft, const hg_change *change, size_t side)
{
    const hg_subject *subject = draft->subject;
    return (edit_walk){.draft = draft,
                       .change = change,
                       .text = subject->original.texts[side],
                       .word = subject->bounds[side],
                       .last_word = subject->bounds[side + 1]};
}

/* Passes the words that nothing has touched, which are most. False if no other is left. */
static bool skip_untouched(edit_walk *walk)
{
    const hg_change *change = walk->change;
    const hg_str *forms = walk->draft->forms;
    size_t word = walk->word;
    while (word < walk->last_word && !forms[word].data && !involves(change, word))
        word++;
    walk->word = word;
    return word < walk->last_word;
}

static bool next_edit(edit_walk *walk)
{
    while (skip_untouched(walk)) {
        hg_str old = walk->draft->subject->words.items[walk->word];
        walk->form = form_after(walk->draft, walk->change, walk->word++);
        if (hg_str_equal(walk->form, old))
            continue;
        size_t done = walk->end;
        walk->begin = (size_t)(old.data - walk->text.data);
        walk->end = walk->begin + old.size;
        /* A deleted word takes one space with it. */
        if (!walk->form.size && walk->begin > done && old.data[-1] == ' ')
            walk->begin--;
        else if (!walk->form.size && walk->end < walk->text.size && old.data[old.size] == ' ')
            walk->end++;
        return true;
    }
    return false;
}

/* Appends the walk's text from where it stands to the byte `end`, which is after its last word. */
static void write_walk(edit_walk *walk, size_t end, hg_buffer *text)
{
    size_t done = walk->end;
    for (; next_edit(walk); done = walk->end) {
        hg_buffer_add(text, hg_str_slice(walk->text, done, walk->begin));
        hg_buffer_add(text, walk->form);
    }
    hg_buffer_add(text, hg_str_slice(walk->text, done, end));
    walk->end = end;
}

void hg_draft_write(const hg_draft *draft, const hg_change *change, size_t side, hg_buffer *text)
{
    edit_walk walk = start_walk(draft, change, side);
    write_walk(&walk, walk.text.size, text);
}

size_t hg_draft_write_around(const hg_draft *draft, size_t word, size_t reach, hg_buffer *text)
{
    const hg_subject *subject = draft->subject;
    edit_walk walk = start_walk(draft, nullptr, hg_side_of(subject, word));
    size_t last_word = HG_MIN(walk.last_word, word + reach + 1);
    size_t end = last_word < walk.last_word ? hg_offset_of(subject, last_word) : walk.text.size;
    if (word - walk.word > reach) {
        walk.word = word - reach;
        walk.end = hg_offset_of(subject, walk.word);
    }
    walk.last_word = word;
    write_walk(&walk, hg_offset_of(subject, word), text);
    size_t begin = text->size;
    walk.last_word = last_word;
    write_walk(&walk, end, text);
    return begin;
}

void hg_draft_write_window(const hg_draft *draft, const hg_change *change, size_t word,
                           size_t reach, hg_buffer *text)
{
    const size_t *bounds = draft->subject->bounds + hg_side_of(draft->subject, word);
    size_t width = HG_MIN(2 * reach + 1, bounds[1] - bounds[0]);
    size_t first = HG_MIN(word - HG_MIN(word - bounds[0], reach), bounds[1] - width);
    for (size_t at = first; at < first + width; at++) {
        hg_str form = draft->forms ? form_after(draft, change, at) : (hg_str){};
        hg_buffer_add(text, form.data ? form : draft->subject->words.items[at]);
        hg_buffer_add_byte(text, ' ');
    }
}

void hg_draft_pack_edits(const hg_draft *draft, size_t side, hg_buffer *packed)
{
    size_t count = 0;
    for (edit_walk walk = start_walk(draft, nullptr, side); next_edit(&walk);)
        count++;
    hg_pack_array(packed, count);
    for (edit_walk walk = start_walk(draft, nullptr, side); count-- && next_edit(&walk);) {
        hg_str before = hg_str_slice(walk.text, walk.begin, walk.end);
        hg_pack_edit(packed, (hg_text_edit){walk.begin, before, walk.form});
    }
}
