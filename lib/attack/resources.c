#include "attack/resources.h"

#include <fnmatch.h>
#include <unistd.h>

#include "base/file.h"
#include "model/word_vectors.h"
#include "words/stop_words.h"

static int open_model(hg_text_model *model, const char *name, hg_purpose purpose,
                      const hg_resource_names *names, hg_error *err)
{
    hg_model_request request = {.name = name, .precision = names->precision, .purpose = purpose};
    return hg_text_model_open(model, &request, err);
}

static int load_neighbours(hg_resources *resources, const hg_resource_names *names, hg_error *err)
{
    const char *name = names->vectors;
    if (!name)
        return hg_misuse(err, "word neighbours need --vectors, or a --model to take them from");
    if (fnmatch("*.json?(.gz)", name, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
        return hg_word_lists_load_json(&resources->neighbours, name, err);
    if (access(name, F_OK) == 0 && !hg_is_folder(name))
        return hg_vectors_load(&resources->vectors, name, err);
    hg_text_model model;
    int rc = open_model(&model, name, HG_AS_EMBEDDER, names, err);
    if (rc == 0)
        hg_text_model_add_vectors(&model, &resources->vectors);
    hg_text_model_free(&model);
    return rc < 0 ? hg_context(err, "no file or model of word vectors") : 0;
}

int hg_resources_load(hg_resources *r, unsigned needs, const hg_resource_names *names,
                      hg_error *err)
{
    if (!names->stop_words)
        hg_stop_words_add_english(&r->stop_words);
    else if (hg_stop_words_load(&r->stop_words, names->stop_words, err) < 0)
        return -1;
    if (needs & HG_NEEDS_WORDNET && !(r->wordnet = hg_wordnet_load(nullptr, err)))
        return -1;
    if (needs & HG_NEEDS_MISSPELLINGS &&
        hg_word_lists_load_misspellings(&r->misspellings, names->misspellings, err) < 0)
        return -1;
    if (needs & HG_NEEDS_NEIGHBOURS && load_neighbours(r, names, err) < 0)
        return -1;
    if (needs & HG_NEEDS_ENCODER &&
        open_model(&r->encoder, names->encoder, HG_AS_EMBEDDER, names, err) < 0)
        return hg_context(err, "the similarity limit needs an --encoder (or --min-similarity 0)");
    if (needs & HG_NEEDS_MASKED_MODEL &&
        open_model(&r->masked_model, names->masked_model, HG_AS_MASKED_LM, names, err) < 0)
        return hg_context(err, "--masked-model");
    return 0;
}

void hg_resources_free(hg_resources *resources)
{
    hg_dictionary_free(&resources->stop_words);
    hg_wordnet_free(resources->wordnet);
    hg_vectors_free(&resources->vectors);
    hg_word_lists_free(&resources->neighbours);
    hg_word_lists_free(&resources->misspellings);
    hg_text_model_free(&resources->encoder);
    hg_text_model_free(&resources->masked_model);
}
