/* Everything that signals consult. Only what they need is loaded, and all threads share it. */
#ifndef HG_GUARD_MODELS_H
#define HG_GUARD_MODELS_H

#include "correct/corrector.h"
#include "guard/profile.h"
#include "model/text_model.h"
#include "subnet/layerwise.h"
#include "words/vectors.h"
#include "words/wordnet.h"

constexpr int HG_USES_GRADIENTS = 1;
constexpr int HG_USES_PROFILE = 2;
constexpr int HG_USES_HEADS = 4;
constexpr int HG_USES_CORRECTOR = 8;
constexpr int HG_USES_SUBSTITUTES = 16;
constexpr int HG_USES_TAGGER = 32;
constexpr int HG_USES_HARDENED = 64;

typedef struct {
    hg_model_request model;
    const char *profile, *heads;
    const char *corrector; /* nullptr for the general English one */
    const char *vectors;   /* nullptr for the model's embeddings */
    const char *tagger, *hardened;
    double percentile; /* FGWS's δ */
    uint64_t seed;
} hg_guard_models_request;

/* The fields that the signal `subnetwork` joins. */
extern const char *const hg_subnetwork_parts[3];

/* What FGWS and NWS replace words by. */
typedef struct {
    hg_wordnet *wordnet;
    hg_vectors vectors;
    hg_fingerprint fingerprint; /* of the vectors */
    size_t neighbours;          /* K */
    double rare_below;          /* ln(1 + count) */
} hg_substitutes;

/* Start it zeroed. */
typedef struct {
    hg_guard_models_request request;
    hg_text_model classifier, tagger, hardened;
    struct {
        hg_fingerprint classifier, tagger, hardened;
    } tokenizers;
    hg_profile profile;
    hg_layer_heads heads;
    hg_flip flip;
    bool has_subnetworks; /* the stream has `gates`, `flip` and `lw` as this set of models would
                             make them */
    hg_corrector *corrector;
    hg_substitutes substitutes;
} hg_guard_models;

/* Free it whether or not this succeeds. */
[[nodiscard]] int hg_guard_models_open(hg_guard_models *models,
                                       const hg_guard_models_request *request, unsigned uses,
                                       hg_error *err);
/* Notes which work earlier stages of the stream have done already. */
void hg_guard_models_meet(hg_guard_models *models, const hg_header *header);
/* Ends every recipe. Unlike the files before it, a release may change it. */
#define HG_ALGORITHM_SETTING " algorithm="
/* Adds the recipe (see ml/feature_recipe.h) of a signal with those needs, and a NUL after the
 * end. */
void hg_guard_models_recipe(const hg_guard_models *models, unsigned uses, hg_buffer *recipe);
void hg_guard_models_free(hg_guard_models *models);

#endif
