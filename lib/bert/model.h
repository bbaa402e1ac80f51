/* A Hugging Face folder's encoder and head. Read-only once loaded. */
#ifndef HG_BERT_MODEL_H
#define HG_BERT_MODEL_H

#include "base/fingerprint.h"
#include "compute/compute.h"
#include "stream/labels.h"

typedef struct {
    size_t layers, heads, width, inner_width;
    size_t vocabulary, positions, segment_types;
} hg_shape;

typedef struct {
    const char *name; /* a folder, or a fetched model */
    hg_precision precision;
    bool backward; /* also get ready for gradients */
} hg_model_request;

/* Start the request with .precision = HG_BEST_PRECISION. */
#define HG_MODEL_OPTION(request, ...)                                                              \
    HG_STRING("model", &(request)->name, "MODEL", "a model folder, or a fetched model's name",     \
              __VA_ARGS__)

typedef struct {
    char *folder;
    hg_fingerprint fingerprint;
    hg_precision precision;
    hg_shape shape;
    hg_labels labels; /* one an output */
} hg_model;

/* NULL on failure. */
HG_MUST_USE hg_model *hg_model_load(const hg_model_request *request, hg_error *err);
/* Accepts NULL. */
void hg_model_free(hg_model *model);

#endif
