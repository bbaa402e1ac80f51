/* What transformations and limits consult. Only what the recipes need is loaded, and all threads
 * share it. */
#ifndef HG_ATTACK_RESOURCES_H
#define HG_ATTACK_RESOURCES_H

#include "attack/recipe.h"
#include "model/text_model.h"
#include "words/vectors.h"
#include "words/word_lists.h"
#include "words/wordnet.h"

#define HG_DEFAULT_ENCODER "sentence-transformers/all-MiniLM-L6-v2"
#define HG_DEFAULT_MASKED_MODEL "google-bert/bert-base-uncased"

typedef struct {
    const char *stop_words;   /* a file; nullptr for the English ones */
    const char *misspellings; /* a file; nullptr for codespell's */
    const char *vectors;      /* a file of vectors or of JSON lists, or a model */
    const char *encoder, *masked_model;
    hg_precision precision;
} hg_resource_names;

/* Start it zeroed. */
typedef struct {
    hg_dictionary stop_words;
    hg_wordnet *wordnet;
    hg_vectors vectors;
    hg_word_lists neighbours; /* in place of the vectors */
    hg_word_lists misspellings;
    hg_text_model encoder, masked_model; /* for threads to copy */
} hg_resources;

/* Free them whether or not this succeeds. */
[[nodiscard]] int hg_resources_load(hg_resources *resources, unsigned needs,
                                    const hg_resource_names *names, hg_error *err);
void hg_resources_free(hg_resources *resources);

#endif
