/* A Hugging Face folder's encoder and head. Read-only once loaded, unless it is being trained. */
#ifndef HG_MODEL_MODEL_H
#define HG_MODEL_MODEL_H

#include "encoder/tasks.h"
#include "encoder/weight_cache.h"

typedef enum {
    HG_AS_CLASSIFIER, /* a head of the folder's that gives a class for a text */
    HG_AS_TRAINED,    /* any head of the folder's */
    HG_AS_MASKED_LM,  /* its masked-word head */
    HG_AS_EMBEDDER,   /* mean states, from any encoder */
    HG_AS_TRAINEE,    /* weights that can be changed, and no head yet */
} hg_purpose;

typedef struct {
    const char *name; /* a folder, or a fetched model */
    hg_precision precision;
    bool backward;    /* also get ready for gradients */
    const char *task; /* which head, if the folder has several */
    hg_purpose purpose;
} hg_model_request;

typedef struct {
    char *folder;
    hg_fingerprint fingerprint; /* of the weights, the settings that affect them, and the head */
    hg_precision precision;
    hg_shape shape;
    hg_labels labels; /* the head's: a classifier has one an output */
    hg_head *head;

    hg_config config;
    hg_parameters parameters;
    hg_encoder encoder;
    hg_linear pooler;
    hg_task_list tasks; /* all that the folder has */
    hg_checkpoint checkpoint;
    hg_weight_cache cache;
    hg_arena arena;
} hg_model;

/* nullptr on failure. */
[[nodiscard]] hg_model *hg_model_load(const hg_model_request *request, hg_error *err);
/* Accepts nullptr. */
void hg_model_free(hg_model *model);

/* The word embeddings: [vocabulary][hidden size]. */
static inline const float *hg_model_word_vectors(const hg_model *model)
{
    return model->encoder.words->matrix.values;
}

#endif
