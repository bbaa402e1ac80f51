#include "attack/recipe.h"

#include <limits.h>

#include "attack/catalogue.h"
#include "attack/transform.h"
#include "base/file.h"

constexpr int DEFAULT_BEAM = 4;

static void list_options(hg_recipe *recipe, hg_option table[HG_RECIPE_OPTIONS])
{
    const hg_option options[] = {
        HG_SIZE("edits", &recipe->edits, 1, 1e9,
                "edits to make blindly (default: 1), or the most that a search may make"),
        HG_REAL("max-share", &recipe->max_share, 1e-6, 1,
                "share of the words to change blindly, or the most that a search may"),
        HG_SIZE("max-distance", &recipe->max_distance, 1, 1e9, "most characters changed"),
        HG_SIZE("min-length", &recipe->min_length, 1, HG_LONGEST_WORD, "leave shorter words alone"),
        HG_REAL("min-similarity", &recipe->min_similarity, 0, 1,
                "least cosine between the words around an edit and the original's"),
        HG_REAL("min-word-similarity", &recipe->min_word_similarity, 0, 1,
                "least cosine between a word's vector and its neighbour's"),
        HG_FLAG("same-part", &recipe->same_part, "keep each word's part of speech"),
        HG_FLAG("repeat", &recipe->repeat, "a word may be edited more than once"),
        HG_FLAG("edit-stop-words", &recipe->edit_stop_words, "edit words like \"the\" and \"not\""),
        HG_FLAG("inner", &recipe->inner, "keep each word's first and last character"),
        HG_SIZE("places", &recipe->places, 0, HG_LONGEST_WORD,
                "places in a word at which a search tries a character edit; 0 for all"),
        HG_SIZE("letters", &recipe->letters, 1, 26, "random letters to try at each place"),
        HG_SIZE("neighbours", &recipe->neighbours, 1, HG_MAX_NEIGHBOURS,
                "most words that vectors, a list or the masked model propose"),
        HG_CHOICE("search", &recipe->search, "importance|weighted|greedy|beam|frugal|random",
                  "how edits are chosen"),
        HG_CHOICE("rank", &recipe->rank, "delete|unknown|gradient|length",
                  "how a search orders the words"),
        HG_SIZE("beam", &recipe->beam, 1, 256, "texts that the beam search keeps (default: 4)"),
        HG_END,
    };
    static_assert(HG_COUNT(options) <= HG_RECIPE_OPTIONS, "the table is too small");
    memcpy(table, options, sizeof options);
}

void hg_recipe_options(hg_recipe *overrides, hg_option table[HG_RECIPE_OPTIONS])
{
    /* All out of range, so that help shows no default: each attack has its own. */
    *overrides = (hg_recipe){.places = SIZE_MAX,
                             .min_similarity = -1,
                             .min_word_similarity = -1,
                             .search = HG_SEARCH_UNSET,
                             .rank = HG_RANK_UNSET};
    list_options(overrides, table);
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

static void override(hg_recipe *recipe, hg_recipe *overrides, bool (*given)(const void *member),
                     bool has_victim)
{
    /* Whoever says how much to edit means just that, not that within the recipe's other bound. */
    bool amount_given = overrides->edits || overrides->max_share > 0;
    bool meant_for_search = recipe->search != HG_SEARCH_RANDOM;
    if (amount_given) {
        recipe->edits = 0;
        recipe->max_share = 0;
    }
    hg_option from[HG_RECIPE_OPTIONS], to[HG_RECIPE_OPTIONS];
    list_options(overrides, from);
    list_options(recipe, to);
    for (size_t i = 0; from[i].kind != HG_OPTION_END; i++)
        if (given(from[i].value))
            memcpy(to[i].value, from[i].value, size_of_value(&from[i]));

    if (!has_victim)
        recipe->search = HG_SEARCH_RANDOM;
    if (recipe->search == HG_SEARCH_RANDOM && !amount_given && !recipe->edits &&
        (meant_for_search || recipe->max_share == 0)) {
        recipe->edits = 1;
        recipe->max_share = 0;
    }
}

static int complete(hg_recipe *recipe, hg_error *err)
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
        recipe->needs |= transform->needs;
    }
    if (recipe->same_part)
        recipe->needs |= HG_NEEDS_WORDNET;
    if (recipe->min_similarity > 0)
        recipe->needs |= HG_NEEDS_ENCODER;
    if (recipe->rank == HG_RANK_GRADIENT && recipe->search != HG_SEARCH_RANDOM)
        recipe->needs |= HG_NEEDS_GRADIENTS;
    if (!recipe->neighbours)
        recipe->neighbours = HG_MAX_NEIGHBOURS;
    if (!recipe->beam)
        recipe->beam = DEFAULT_BEAM;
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

static int read_recipe(json_t *settings, hg_str name, hg_arena *arena, hg_recipe *recipe,
                       hg_error *err)
{
    const char *like = json_string_value(json_object_get(settings, "like"));
    *recipe = (hg_recipe){};
    if (like && find_recipe(hg_str_of(like), recipe, err) < 0)
        return hg_context(err, "like");
    if (json_object_get(settings, "edits") || json_object_get(settings, "max-share") ||
        json_object_get(settings, "max_share")) {
        recipe->edits = 0;
        recipe->max_share = 0;
    }
    recipe->name = hg_str_copy(arena, name).data;
    hg_option shared[HG_RECIPE_OPTIONS];
    list_options(recipe, shared);
    const hg_option options[] = {
        HG_STRING("name", &recipe->name, nullptr, nullptr),
        HG_STRING("like", &like, nullptr, nullptr),
        HG_STRING("transform", &recipe->transform, nullptr, nullptr, .required = !like),
        HG_FLAG("alters-meaning", &recipe->alters_meaning, nullptr),
        HG_GROUP(shared),
        HG_END,
    };
    if (hg_options_load(options, settings, arena, err) < 0)
        return -1;
    name = hg_str_of(recipe->name);
    if (!name.size || hg_str_is(name, "none") || hg_str_valid_utf8(name) != name.size)
        return hg_misuse(err, "an attack cannot be named \"%s\"", recipe->name);
    return 0;
}

static int load_recipe(hg_str file, hg_arena *arena, hg_recipe *recipe, hg_error *err)
{
    const char *path = hg_str_copy(arena, file).data, *slash = strrchr(path, '/');
    json_t *settings = hg_yaml_load(path, err);
    if (!settings)
        return -1;
    const char *stem = slash ? slash + 1 : path;
    int rc = read_recipe(settings, (hg_str){stem, strcspn(stem, ".")}, arena, recipe, err);
    json_decref(settings);
    return rc < 0 ? hg_context(err, "%s", path) : 0;
}

static bool is_path(hg_str name)
{
    return memchr(name.data, '.', name.size) || memchr(name.data, '/', name.size);
}

static int add_recipe(hg_recipes *recipes, hg_str name, hg_error *err)
{
    hg_recipe recipe;
    if ((is_path(name) ? load_recipe(name, &recipes->arena, &recipe, err)
                       : find_recipe(name, &recipe, err)) < 0)
        return -1;
    for (size_t i = 0; i < recipes->list.count; i++)
        if (strcmp(recipes->list.items[i].name, recipe.name) == 0)
            return hg_misuse(err, "the attack \"%s\" is named twice", recipe.name);
    hg_push(&recipes->list, recipe);
    return 0;
}

/* A path may hold commas, so the longest run of items that names a file is one item. */
static bool next_item(hg_str *rest, hg_arena *arena, hg_str *item)
{
    hg_str whole = *rest;
    if (!hg_str_split(rest, ',', item))
        return false;
    for (hg_str after = *rest, more; hg_str_split(&after, ',', &more);) {
        hg_str run = hg_str_slice(whole, 0, (size_t)(more.data - whole.data) + more.size);
        if (run.size >= PATH_MAX)
            break;
        if (is_path(run) && hg_is_file(hg_str_copy(arena, hg_str_trim(run)).data)) {
            *item = run;
            *rest = after;
        }
    }
    return true;
}

static int add_group_or_recipe(hg_recipes *recipes, hg_str name, hg_error *err)
{
    size_t before = recipes->list.count;
    for (const hg_recipe *known = hg_catalogue; known->name; known++)
        if (hg_recipe_is_in(known, name) && add_recipe(recipes, hg_str_of(known->name), err) < 0)
            return -1;
    return recipes->list.count > before ? 0 : add_recipe(recipes, name, err);
}

int hg_recipes_choose(hg_recipes *recipes, const char *names, hg_recipe *overrides,
                      bool (*given)(const void *member), bool has_victim, hg_error *err)
{
    for (hg_str rest = hg_str_of(names), name; next_item(&rest, &recipes->arena, &name);)
        if (add_group_or_recipe(recipes, hg_str_trim(name), err) < 0)
            return -1;
    for (size_t i = 0; i < recipes->list.count; i++) {
        hg_recipe *recipe = &recipes->list.items[i];
        override(recipe, overrides, given, has_victim);
        if (complete(recipe, err) < 0)
            return hg_context(err, "%s", recipe->name);
        recipes->needs |= recipe->needs;
    }
    return 0;
}

void hg_recipes_free(hg_recipes *recipes)
{
    free(recipes->list.items);
    hg_arena_free(&recipes->arena);
}
