/* An attack's YAML file, then blind edits with it. The same input is tried as a list of tasks. */
#include "fuzz.h"

#include "attack/editor.h"
#include "train/task.h"

constexpr int MOST_EDITS = 20; /* more is only slower */

static bool never_given(const void *)
{
    return false;
}

static void edit(const hg_recipe *recipe)
{
    hg_resources resources = {};
    hg_arena arena = {};
    hg_subject subject = {};
    hg_subject_set_for_editing(&subject,
                               (hg_query){{hg_str_of("It's a naïve film, 9/10."), hg_str_of("I")}});
    hg_editor editor = hg_editor_new(&resources, HG_EDIT_BOTH, &arena);
    editor.recipe = recipe;
    editor.seed = hg_str_hash(hg_str_of(recipe->name), 0);
    hg_draft draft = hg_draft_new(&subject, &arena);
    hg_editor_edit_blindly(&editor, &draft);
    EXPECT(!recipe->edits || draft.edits <= recipe->edits);
    EXPECT(!recipe->max_distance || draft.distance <= recipe->max_distance);

    hg_buffer text = {};
    hg_buffer_add(&text, hg_str_of(recipe->name));
    hg_draft_write(&draft, nullptr, 0, &text);
    EXPECT(hg_str_valid_utf8(hg_buffer_str(&text)) == text.size);
    hg_buffer_free(&text);
    hg_editor_free(&editor);
    free(subject.words.items);
    free(subject.kinds.items);
    hg_arena_free(&arena);
}

static void read_attack(const char *path, bool has_victim)
{
    hg_recipe overrides;
    hg_option options[HG_RECIPE_OPTIONS];
    hg_recipe_options(&overrides, options);
    hg_recipes recipes = {};
    hg_error err;
    if (hg_recipes_choose(&recipes, path, &overrides, never_given, has_victim, &err) == 0) {
        const hg_recipe *recipe = recipes.list.items;
        EXPECT(recipes.list.count == 1 && recipe->transform_count > 0);
        if (!has_victim && !(recipe->needs & ~HG_NEEDS_TWO_WORDS) && recipe->edits <= MOST_EDITS)
            edit(recipe);
    }
    hg_recipes_free(&recipes);
}

static void read_tasks(const char *path)
{
    hg_arena arena = {};
    hg_task_requests requests = {};
    hg_error err;
    if (hg_task_requests_load(path, &arena, &requests, &err) == 0)
        EXPECT(requests.count > 0 && requests.items[0].train);
    free(requests.items);
    hg_arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_write("attack.yaml", (hg_str){(const char *)data, size});
    read_attack(path, false);
    read_attack(path, true);
    read_tasks(path);
    return 0;
}
