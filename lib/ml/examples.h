/* Labelled feature vectors in memory, for CutMix and for training. */
#ifndef HG_ML_EXAMPLES_H
#define HG_ML_EXAMPLES_H

#include "ml/features.h"

/* A mixed record lists here the `source` of each record that it was cut from. */
#define HG_MIXED_FROM "mixed_from"

typedef struct {
    float label; /* `adversarial`, from 0 to 1 */
    bool mixed;
    hg_str sources; /* packed values, end to end: one unless it is mixed */
} hg_examples_entry;

/* Start it zeroed. */
typedef struct {
    HG_VECTOR(hg_examples_entry) list;
    HG_VECTOR(float) vectors; /* [list.count][width] */
    hg_arena arena;
} hg_examples;

/* Copies both the example and its vector. */
void hg_examples_push(hg_examples *examples, hg_examples_entry example, const float *vector,
                      size_t width);
/* The first record ever read with `features` gives them their sizes. */
[[nodiscard]] int hg_examples_add(hg_examples *examples, hg_features *features,
                                  const hg_record *rec, hg_error *err);
/* The mean label, which is NaN if there are no examples. */
double hg_examples_attack_share(const hg_examples *examples);
void hg_examples_free(hg_examples *examples);

#endif
