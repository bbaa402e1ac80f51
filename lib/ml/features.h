/* A detector's input: numeric fields of a record, laid end to end. Any field that holds a number
 * or a list of numbers can serve. */
#ifndef HG_ML_FEATURES_H
#define HG_ML_FEATURES_H

#include "base/json.h"
#include "nn/tensors.h"
#include "stream/header.h"

#define HG_PAPER_FEATURES "gates,flip,lw"

constexpr int HG_MAX_FEATURES = 64;
constexpr int HG_MAX_FEATURE_VALUES = 16384;

typedef struct {
    const char *name;
    hg_str recipe; /* see feature_recipe.h */
    size_t size;   /* 0 until it is measured */
} hg_feature;

/* Start it zeroed. */
typedef struct {
    hg_feature items[HG_MAX_FEATURES];
    size_t count, width;
    hg_dictionary names;
} hg_features;

/* From a list such as "gates,flip". */
[[nodiscard]] int hg_features_name(hg_features *features, hg_str list, hg_error *err);
/* Takes the recipes from the stream that a detector will be trained on. */
void hg_features_adopt(hg_features *features, const hg_header *header);
/* Refuses a stream whose features were made another way, as hg_feature_recipe_expect does. */
[[nodiscard]] int hg_features_expect(const hg_features *features, const hg_header *header,
                                     const char *owner, hg_error *err);
/* Takes the sizes from a first record. */
[[nodiscard]] int hg_features_measure(hg_features *features, const hg_record *rec, hg_error *err);
/* Fills vector[width]. */
[[nodiscard]] int hg_features_get(const hg_features *features, const hg_record *rec, float *vector,
                                  hg_error *err);
void hg_features_set(const hg_features *features, hg_record *rec, const float *vector);

/* To and from a trained file's metadata. */
void hg_features_note(const hg_features *features, json_t *metadata);
[[nodiscard]] int hg_features_recall(hg_features *features, const hg_tensor_file *file,
                                     hg_error *err);
void hg_features_free(hg_features *features);

#endif
