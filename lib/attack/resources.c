#include "attack/resources.h"

#include "attack/transform.h"
#include "text/stop_words.h"

static unsigned needs_of(const hg_recipe *recipe)
{
    unsigned needs = 0;
    for (size_t i = 0; i < recipe->transform_count; i++)
        needs |= recipe->transforms[i]->needs;
    return needs;
}

int hg_resources_load(hg_resources *resources, const hg_recipes *recipes, hg_error *err)
{
    unsigned needs = 0;
    for (size_t i = 0; i < recipes->list.count; i++)
        needs |= needs_of(&recipes->list.items[i]);
    hg_stop_words_add_english(&resources->stop_words);
    if (needs & HG_NEEDS_WORDNET && !(resources->wordnet = hg_wordnet_load(NULL, err)))
        return -1;
    return 0;
}

void hg_resources_free(hg_resources *resources)
{
    hg_dictionary_free(&resources->stop_words);
    hg_wordnet_free(resources->wordnet);
}
