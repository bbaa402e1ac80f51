/* What transformations and limits consult. Only what the recipes need is loaded, and all threads
 * share it. */
#ifndef HG_ATTACK_RESOURCES_H
#define HG_ATTACK_RESOURCES_H

#include "attack/recipe.h"
#include "text/wordnet.h"

enum { HG_NEEDS_WORDNET = 1 };

/* Start it zeroed. */
typedef struct {
    hg_dictionary stop_words;
    hg_wordnet *wordnet;
} hg_resources;

/* Free them whether or not this succeeds. */
HG_MUST_USE int hg_resources_load(hg_resources *resources, const hg_recipes *recipes,
                                  hg_error *err);
void hg_resources_free(hg_resources *resources);

#endif
