#include "attack/editor.h"

#include <math.h>

#include "attack/transform.h"
#include "text/stop_words.h"

void hg_editor_free(hg_editor *editor)
{
    free(editor->changes.items);
    hg_dictionary_free(&editor->related);
    hg_dictionary_free(&editor->opposites);
}

static size_t first_word(const hg_editor *editor, const hg_subject *subject)
{
    return subject->bounds[editor->field == HG_EDIT_TEXT2];
}

static size_t end_of_words(const hg_editor *editor, const hg_subject *subject)
{
    return subject->bounds[editor->field == HG_EDIT_TEXT ? 1 : 2];
}

static size_t most_words(const hg_editor *editor, const hg_subject *subject)
{
    double share = editor->recipe->max_share > 0 ? editor->recipe->max_share : 1;
    size_t words = end_of_words(editor, subject) - first_word(editor, subject);
    return (size_t)ceil(share * (double)words - 1e-9); /* 0.3 × 10 is 3, not a little more */
}

bool hg_editor_has_room(const hg_editor *editor, const hg_draft *draft)
{
    const hg_recipe *recipe = editor->recipe;
    return (!recipe->edits || draft->edits < recipe->edits) &&
           draft->words_changed < most_words(editor, draft->subject);
}

/* An edit here could make or break a separator such as [SEP] or </s>. */
static bool touches_bracket(hg_str text, hg_str word)
{
    size_t begin = (size_t)(word.data - text.data), end = begin + word.size;
    hg_str before = hg_str_slice(text, 0, begin);
    return hg_str_ends(before, "[") || hg_str_ends(before, "<") || hg_str_ends(before, "</") ||
           (end < text.size && (text.data[end] == ']' || text.data[end] == '>'));
}

bool hg_editor_may_edit(const hg_editor *editor, const hg_draft *draft, size_t word)
{
    const hg_recipe *recipe = editor->recipe;
    const hg_subject *subject = draft->subject;
    hg_str original = subject->words.items[word];
    uint8_t starts[HG_LONGEST_WORD + 1];
    if (word < first_word(editor, subject) || word >= end_of_words(editor, subject) ||
        draft->forms[word].data)
        return false;
    if (!recipe->edit_stop_words && hg_is_stop_word(&editor->resources->stop_words, original))
        return false;
    return hg_word_characters(original, starts) >= HG_MAX(recipe->min_length, 1) &&
           hg_has_letter(original) &&
           !touches_bracket(subject->original.texts[hg_side_of(subject, word)], original);
}

static bool within_limits(const hg_editor *editor, const hg_draft *draft, const hg_change *change)
{
    size_t most_distance = editor->recipe->max_distance;
    return !most_distance || hg_draft_preview(draft, change).distance <= most_distance;
}

void hg_propose(hg_proposal *proposal, hg_str form)
{
    hg_editor *editor = proposal->editor;
    hg_change change = {proposal->place, form, proposal->place};
    if (hg_str_equal(form, proposal->word))
        return;
    for (size_t i = 0; i < editor->changes.count; i++)
        if (hg_str_equal(editor->changes.items[i].form, form))
            return;
    if (within_limits(editor, proposal->draft, &change))
        hg_push(&editor->changes, change);
}

static hg_proposal start_proposal(hg_editor *editor, const hg_draft *draft, size_t word,
                                  hg_random *random)
{
    editor->changes.count = 0;
    return (hg_proposal){
        editor, draft, word, hg_draft_word(draft, word), random, editor->recipe->places};
}

void hg_editor_list(hg_editor *editor, const hg_draft *draft, size_t word)
{
    hg_random random = {hg_seed_for(editor->seed, word)};
    hg_proposal proposal = start_proposal(editor, draft, word, &random);
    for (size_t i = 0; i < editor->recipe->transform_count; i++)
        editor->recipe->transforms[i]->propose(&proposal);
}

static bool edit_word_blindly(hg_editor *editor, hg_draft *draft, size_t word, hg_random *random)
{
    const hg_recipe *recipe = editor->recipe;
    hg_proposal proposal = start_proposal(editor, draft, word, random);
    proposal.places = 1;
    size_t first = hg_random_below(random, recipe->transform_count);
    for (size_t i = 0; i < recipe->transform_count && !editor->changes.count; i++)
        recipe->transforms[(first + i) % recipe->transform_count]->propose(&proposal);
    if (!editor->changes.count)
        return false;
    hg_draft_apply(draft, &editor->changes.items[hg_random_below(random, editor->changes.count)]);
    return true;
}

void hg_editor_edit_blindly(hg_editor *editor, hg_draft *draft)
{
    hg_random random = {editor->seed};
    size_t left = draft->subject->words.count;
    uint32_t *words = hg_arena_alloc(editor->arena, left, sizeof *words);
    for (size_t i = 0; i < left; i++)
        words[i] = (uint32_t)i;
    while (left && hg_editor_has_room(editor, draft)) {
        size_t drawn = hg_random_below(&random, left);
        if (!hg_editor_may_edit(editor, draft, words[drawn]) ||
            !edit_word_blindly(editor, draft, words[drawn], &random))
            words[drawn] = words[--left];
    }
}
