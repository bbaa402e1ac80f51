/* An attack is a recipe: transformations that propose edits, limits on them, and a search. */
#ifndef HG_ATTACK_RECIPE_H
#define HG_ATTACK_RECIPE_H

#include "base/cli.h"

typedef enum { HG_SEARCH_IMPORTANCE, HG_SEARCH_RANDOM } hg_search_kind;
typedef enum { HG_RANK_DELETE, HG_RANK_UNKNOWN } hg_ranking;

enum { HG_MAX_TRANSFORMS = 16 };

/* A zero limit is no limit. */
typedef struct {
    const char *name, *summary;

    const char *transform; /* names, with commas between */
    size_t places;         /* how many places in a word each character edit is tried at */
    bool inner;            /* character edits keep the first and the last */

    size_t edits, min_length, max_distance;
    double max_share;
    bool edit_stop_words;

    hg_search_kind search;
    hg_ranking rank;

    bool alters_meaning;

    /* Filled in by hg_recipes_choose. */
    const struct hg_transform *transforms[HG_MAX_TRANSFORMS];
    size_t transform_count;
} hg_recipe;

enum { HG_RECIPE_OPTIONS = 32 };

/* Fills `table` with the options that set the recipe's members. */
void hg_recipe_options(hg_recipe *recipe, hg_option table[HG_RECIPE_OPTIONS]);

/* Start it zeroed. */
typedef struct {
    HG_VECTOR(hg_recipe) list;
    hg_arena arena;
} hg_recipes;

/* Reads a list of names with commas between. Each member of `overrides` that the command line set
 * replaces the recipes' own. Without a victim, every search becomes the random one. */
HG_MUST_USE int hg_recipes_choose(hg_recipes *recipes, const char *names, hg_recipe *overrides,
                                  const hg_cli *cli, bool has_victim, hg_error *err);
void hg_recipes_free(hg_recipes *recipes);
/* Appends a table of the named attacks, for people to read. */
void hg_recipes_describe(hg_buffer *text);

#endif
