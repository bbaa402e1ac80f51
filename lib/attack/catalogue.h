/* The named attacks. */
#ifndef HG_ATTACK_CATALOGUE_H
#define HG_ATTACK_CATALOGUE_H

#include "attack/recipe.h"

/* The rows of a group stand together. Ends with one that has no name. */
extern const hg_recipe hg_catalogue[];

static inline bool hg_recipe_is_in(const hg_recipe *recipe, hg_str group)
{
    return recipe->group && hg_str_alike(group, hg_str_of(recipe->group));
}

/* Appends tables of the attacks and the transformations, for people to read. */
void hg_catalogue_describe(hg_buffer *text);

#endif
