#include "attack/editor.h"

#include "attack/limits.h"
#include "attack/transform.h"

hg_editor hg_editor_new(const hg_resources *resources, hg_edited_field field, hg_arena *arena)
{
    return (hg_editor){.resources = resources,
                       .field = field,
                       .arena = arena,
                       .encoder = hg_text_model_copy(&resources->encoder),
                       .masked_model = hg_text_model_copy(&resources->masked_model)};
}

void hg_editor_free(hg_editor *editor)
{
    free(editor->changes.items);
    hg_text_model_free(&editor->encoder);
    hg_text_model_free(&editor->masked_model);
    hg_dictionary_free(&editor->related);
    hg_dictionary_free(&editor->opposites);
    hg_buffer_free(&editor->text);
}

void hg_propose_change(hg_proposal *proposal, hg_change change)
{
    hg_editor *editor = proposal->editor;
    if (hg_str_equal(change.form, proposal->word))
        return;
    for (size_t i = 0; i < editor->changes.count; i++)
        if (hg_str_equal(editor->changes.items[i].form, change.form) &&
            editor->changes.items[i].partner == change.partner)
            return;
    if (hg_limits_allow_change(editor, proposal->draft, &change))
        hg_push(&editor->changes, change);
}

typedef enum { EVERY_CHANGE, ANY_CHANGE } wanted_changes;

static void collect(hg_editor *editor, const hg_draft *draft, size_t word, hg_random *random,
                    wanted_changes wanted)
{
    const hg_recipe *recipe = editor->recipe;
    bool all = wanted == EVERY_CHANGE;
    hg_proposal proposal = {editor,
                            draft,
                            word,
                            hg_draft_word(draft, word),
                            random,
                            .places = all ? recipe->places : 1,
                            .letters = all ? HG_MAX(recipe->letters, 1) : 1};
    size_t first = all ? 0 : hg_random_below(random, recipe->transform_count);
    editor->changes.count = 0;
    for (size_t i = 0; i < recipe->transform_count && (all || !editor->changes.count); i++)
        recipe->transforms[(first + i) % recipe->transform_count]->propose(&proposal);
}

static void keep_similar(hg_editor *editor, const hg_draft *draft)
{
    editor->changes.count =
        hg_limits_keep_similar(editor, draft, editor->changes.items, editor->changes.count);
}

bool hg_editor_can_change(hg_editor *editor, const hg_draft *draft, size_t word)
{
    if (!hg_limits_allow_word(editor, draft, word))
        return false;
    if (editor->recipe->needs & HG_NEEDS_MASKED_MODEL) /* asking it would cost more than a probe */
        return true;
    collect(editor, draft, word, &(hg_random){hg_seed_for(editor->seed, word)}, ANY_CHANGE);
    return editor->changes.count > 0;
}

void hg_editor_list(hg_editor *editor, const hg_draft *draft, size_t word)
{
    editor->changes.count = 0;
    if (!hg_limits_leave_room(editor, draft) || !hg_limits_allow_word(editor, draft, word))
        return;
    collect(editor, draft, word, &(hg_random){hg_seed_for(editor->seed, word)}, EVERY_CHANGE);
    keep_similar(editor, draft);
}

static bool edit_word_blindly(hg_editor *editor, hg_draft *draft, size_t word, hg_random *random)
{
    if (!hg_limits_allow_word(editor, draft, word))
        return false;
    collect(editor, draft, word, random, ANY_CHANGE);
    keep_similar(editor, draft);
    if (!editor->changes.count)
        return false;
    hg_draft_apply(draft, &editor->changes.items[hg_random_below(random, editor->changes.count)]);
    return true;
}

void hg_editor_edit_blindly(hg_editor *editor, hg_draft *draft)
{
    constexpr int MOST_REPEATS = 1000; /* whatever --edits says, a short text ends soon */
    hg_random random = {editor->seed};
    size_t left = draft->subject->words.count, most = left + MOST_REPEATS;
    uint32_t *words = hg_arena_alloc(editor->arena, left, sizeof *words);
    for (size_t i = 0; i < left; i++)
        words[i] = (uint32_t)i;
    while (left && draft->edits < most && hg_limits_leave_room(editor, draft)) {
        size_t drawn = hg_random_below(&random, left);
        if (!edit_word_blindly(editor, draft, words[drawn], &random))
            words[drawn] = words[--left];
    }
}
