/* The named attacks. */
#ifndef HG_ATTACK_CATALOGUE_H
#define HG_ATTACK_CATALOGUE_H

#include "attack/recipe.h"

/* Ends with an entry that has no name. */
extern const hg_recipe hg_catalogue[];

/* "all" is this many, from the start. */
constexpr int HG_ALL_ATTACKS = 11;

/* Appends tables of the attacks and the transformations, for people to read. */
void hg_catalogue_describe(hg_buffer *text);

#endif
