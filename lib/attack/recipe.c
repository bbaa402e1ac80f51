#include "attack/recipe.h"

#include "attack/catalogue.h"
#include "attack/transform.h"

void hg_recipe_options(hg_recipe *recipe, hg_option table[HG_RECIPE_OPTIONS])
{
    const hg_option options[] = {
        HG_SIZE("edits", &recipe->edits, 1, 1e9,
                "edits to make blindly (default: 1), or the most that a search may make"),
        HG_REAL("max-share", &recipe->max_share, 1e-6, 1,
                "share of the words to change blindly, or the most that a search may"),
        HG_SIZE("max-distance", &recipe->max_distance, 1, 1e9, "most characters changed"),
        HG_SIZE("min-length", &recipe->min_length, 1, HG_LONGEST_WORD, "leave shorter words alone"),
        HG_FLAG("edit-stop-words", &recipe->edit_stop_words, "edit words like \"the\" and \"not\""),
        HG_FLAG("inner", &recipe->inner, "keep each word's first and last character"),
        HG_SIZE("places", &recipe->places, 1, HG_LONGEST_WORD,
                "places in a word at which a search tries a character edit"),
        HG_END,
    };
    _Static_assert(HG_COUNT(options) <= HG_RECIPE_OPTIONS, "the table is too small");
    memcpy(table, options, sizeof options);
}

static size_t size_of_value(const hg_option *option)
{
    static const size_t sizes[] = {[HG_OPTION_FLAG] = sizeof(bool),
                                   [HG_OPTION_COUNT] = sizeof(size_t),
                                   [HG_OPTION_REAL] = sizeof(double),
                                   [HG_OPTION_STRING] = sizeof(const char *),
                                   [HG_OPTION_CHOICE] = sizeof(int)};
    return sizes[option->kind];
}

static void override(hg_recipe *recipe, hg_recipe *overrides, const hg_cli *cli, bool has_victim)
{
    /* Whoever says how much to edit means just that, not that within the recipe's other bound. */
    bool amount_given = overrides->edits || overrides->max_share > 0;
    if (amount_given) {
        recipe->edits = 0;
        recipe->max_share = 0;
    }
    hg_option from[HG_RECIPE_OPTIONS], to[HG_RECIPE_OPTIONS];
    hg_recipe_options(overrides, from);
    hg_recipe_options(recipe, to);
    for (size_t i = 0; from[i].kind != HG_OPTION_END; i++)
        if (hg_cli_given(cli, from[i].value))
            memcpy(to[i].value, from[i].value, size_of_value(&from[i]));

    bool meant_for_search = recipe->search != HG_SEARCH_RANDOM;
    if (!has_victim)
        recipe->search = HG_SEARCH_RANDOM;
    if (recipe->search == HG_SEARCH_RANDOM && !amount_given && !recipe->edits &&
        (meant_for_search || recipe->max_share == 0))
        recipe->edits = 1;
}

static int find_transforms(hg_recipe *recipe, hg_error *err)
{
    for (hg_str rest = hg_str_of(recipe->transform), name; hg_str_split(&rest, ',', &name);) {
        const hg_transform *transform = hg_transform_find(hg_str_trim(name));
        if (!transform)
            return hg_misuse(err, "there is no transformation \"%.*s\": see --list",
                             HG_BRIEF(name));
        if (recipe->transform_count == HG_MAX_TRANSFORMS)
            return hg_misuse(err, "more than %d transformations", HG_MAX_TRANSFORMS);
        recipe->transforms[recipe->transform_count++] = transform;
        recipe->alters_meaning |= transform->alters_meaning;
    }
    return 0;
}

static int find_recipe(hg_str name, hg_recipe *recipe, hg_error *err)
{
    for (const hg_recipe *known = hg_catalogue; known->name; known++)
        if (hg_str_alike(name, hg_str_of(known->name))) {
            *recipe = *known;
            return 0;
        }
    return hg_misuse(err, "there is no attack \"%.*s\": see --list", HG_BRIEF(name));
}

static int add_recipe(hg_recipes *recipes, hg_str name, hg_error *err)
{
    hg_recipe recipe;
    if (find_recipe(name, &recipe, err) < 0)
        return -1;
    for (size_t i = 0; i < recipes->list.count; i++)
        if (strcmp(recipes->list.items[i].name, recipe.name) == 0)
            return hg_misuse(err, "the attack \"%s\" is named twice", recipe.name);
    hg_push(&recipes->list, recipe);
    return 0;
}

static int add_recipes(hg_recipes *recipes, const char *names, hg_error *err)
{
    for (hg_str rest = hg_str_of(names), name; hg_str_split(&rest, ',', &name);)
        if (add_recipe(recipes, hg_str_trim(name), err) < 0)
            return -1;
    return 0;
}

int hg_recipes_choose(hg_recipes *recipes, const char *names, hg_recipe *overrides,
                      const hg_cli *cli, bool has_victim, hg_error *err)
{
    if (add_recipes(recipes, names, err) < 0)
        return -1;
    for (size_t i = 0; i < recipes->list.count; i++) {
        hg_recipe *recipe = &recipes->list.items[i];
        override(recipe, overrides, cli, has_victim);
        if (find_transforms(recipe, err) < 0)
            return hg_context(err, "%s", recipe->name);
    }
    return 0;
}

void hg_recipes_free(hg_recipes *recipes)
{
    free(recipes->list.items);
    hg_arena_free(&recipes->arena);
}

void hg_recipes_describe(hg_buffer *text)
{
    for (const hg_recipe *recipe = hg_catalogue; recipe->name; recipe++)
        hg_buffer_printf(text, "%-16s %s\n", recipe->name, recipe->summary);
}
