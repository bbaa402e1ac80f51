/* The named attacks. */
#ifndef HG_ATTACK_CATALOGUE_H
#define HG_ATTACK_CATALOGUE_H

#include "attack/recipe.h"

/* Ends with an entry that has no name. */
extern const hg_recipe hg_catalogue[];

#endif
