/* Everything that signals consult. Only what they need is loaded, and all threads share it. */
#ifndef HG_GUARD_MODELS_H
#define HG_GUARD_MODELS_H

#include "base/options.h"
#include "correct/corrector.h"
#include "guard/profile.h"
#include "model/text_model.h"
#include "subnet/layerwise.h"
#include "words/vectors.h"
#include "words/wordnet.h"

/* The transformers that a guard may hold. Each has a row in hg_slots. */
typedef enum { HG_CLASSIFIER, HG_TAGGER, HG_HARDENED, HG_SLOT_COUNT } hg_slot;

typedef struct {
    const char *name;   /* its key in a guard's file, and but for the classifier's, its option */
    const char *help;   /* of that option */
    const char *maker;  /* the command that makes such a model */
    hg_purpose purpose; /* those that classify share the request's task */
    /* Refuses a model that cannot fill the slot. */
    int (*check)(const hg_model *model, const hg_model *classifier, const char *name,
                 hg_error *err);
    const char *recipe[2]; /* what stands before the fingerprints of its weights and tokenizer */
} hg_slot_type;

extern const hg_slot_type hg_slots[HG_SLOT_COUNT];

constexpr int HG_USES_GRADIENTS = 1;
constexpr int HG_USES_PROFILE = 2;
constexpr int HG_USES_HEADS = 4;
constexpr int HG_USES_CORRECTOR = 8;
constexpr int HG_USES_SUBSTITUTES = 16;
/* Every signal has the classifier without asking. */
#define HG_USES_SLOT(slot) (32U << (slot))

typedef struct {
    hg_model_request model;           /* the classifier, whose precision all slots share */
    const char *names[HG_SLOT_COUNT]; /* of the models in the other slots */
    const char *profile, *heads;
    const char *corrector; /* nullptr for the general English one */
    const char *vectors;   /* nullptr for the model's embeddings */
    double percentile;     /* FGWS's δ */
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
    hg_text_model slots[HG_SLOT_COUNT];
    hg_fingerprint tokenizers[HG_SLOT_COUNT];
    hg_profile profile;
    hg_layer_heads heads;
    hg_flip flip;
    bool has_subnetworks; /* the stream has `gates`, `flip` and `lw` as these models make them */
    hg_corrector *corrector;
    hg_substitutes substitutes;
} hg_guard_models;

/* Fills a table with an option for each slot but the classifier's. */
void hg_slot_options(hg_guard_models_request *request, hg_option options[HG_SLOT_COUNT]);
/* Free it whether or not this succeeds. */
[[nodiscard]] int hg_guard_models_open(hg_guard_models *models,
                                       const hg_guard_models_request *request, unsigned uses,
                                       hg_error *err);
/* Finds which work earlier stages of the stream have done already. */
void hg_guard_models_meet(hg_guard_models *models, const hg_header *header);
/* Ends every recipe. Unlike the files before it, a release may change it. */
#define HG_ALGORITHM_SETTING " algorithm="
/* Adds the recipe (see ml/feature_recipe.h) of a signal with those needs, and then a NUL. */
void hg_guard_models_recipe(const hg_guard_models *models, unsigned uses, hg_buffer *recipe);
void hg_guard_models_free(hg_guard_models *models);

#endif
