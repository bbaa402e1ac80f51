/* An attack is a recipe: transformations that propose edits, limits on them, and a search. */
#ifndef HG_ATTACK_RECIPE_H
#define HG_ATTACK_RECIPE_H

#include "base/options.h"

typedef enum : int {
    HG_SEARCH_IMPORTANCE,
    HG_SEARCH_WEIGHTED,
    HG_SEARCH_GREEDY,
    HG_SEARCH_BEAM,
    HG_SEARCH_FRUGAL,
    HG_SEARCH_RANDOM,
    HG_SEARCH_UNSET
} hg_search_kind;
typedef enum : int {
    HG_RANK_DELETE,
    HG_RANK_UNKNOWN,
    HG_RANK_GRADIENT,
    HG_RANK_LENGTH,
    HG_RANK_UNSET
} hg_ranking;

constexpr int HG_MAX_TRANSFORMS = 16;

enum : unsigned {
    HG_NEEDS_WORDNET = 1,
    HG_NEEDS_NEIGHBOURS = 2,
    HG_NEEDS_MISSPELLINGS = 4,
    HG_NEEDS_MASKED_MODEL = 8,
    HG_NEEDS_ENCODER = 16,
    HG_NEEDS_GRADIENTS = 32,
    HG_NEEDS_TWO_WORDS = 64, /* an edit changes a second word too */
};

/* A zero limit is no limit. */
typedef struct {
    const char *name, *summary;

    const char *transform; /* names, with commas between */
    size_t places;         /* how many places in a word each character edit is tried at */
    size_t letters;        /* how many random letters at each, if more than one */
    size_t neighbours;     /* the most words that a list or a model proposes */

    hg_search_kind search;
    hg_ranking rank;
    size_t beam;

    size_t edits, min_length, max_distance;
    double max_share, min_similarity, min_word_similarity;
    bool inner; /* character edits keep the first and the last */
    bool edit_stop_words, repeat, same_part;

    bool alters_meaning;
    const char *group; /* a name that stands for this attack and others, or nullptr */

    /* Filled in by hg_recipes_choose. */
    unsigned needs; /* HG_NEEDS_… */
    const struct hg_transform *transforms[HG_MAX_TRANSFORMS];
    size_t transform_count;
} hg_recipe;

constexpr int HG_RECIPE_OPTIONS = 32;

/* Fills `table` with a recipe's settings, which store into `overrides`. */
void hg_recipe_options(hg_recipe *overrides, hg_option table[HG_RECIPE_OPTIONS]);

/* Start it zeroed. */
typedef struct {
    HG_VECTOR(hg_recipe) list;
    unsigned needs; /* of all of them */
    hg_arena arena;
} hg_recipes;

/* Reads a list of names and YAML files, with commas between. Each member of `overrides` that is
 * `given` replaces the recipes' own. Without a victim, every search becomes the random one. */
[[nodiscard]] int hg_recipes_choose(hg_recipes *recipes, const char *names, hg_recipe *overrides,
                                    bool (*given)(const void *member), bool has_victim,
                                    hg_error *err);
void hg_recipes_free(hg_recipes *recipes);

#endif
