/* From a vector of signals to the log odds of an attack, were attacks as common as clean texts.
 * It is a sum of boosted trees, so no value needs scaling and no extreme one can outvote the rest.
 * The trees are oblivious: all nodes of a level ask the same, which suits a few hundred texts. */
#ifndef HG_ML_FOREST_H
#define HG_ML_FOREST_H

#include "nn/parameters.h"

constexpr double HG_SCORE_LIMIT = 1e300; /* beyond every score */

typedef struct {
    size_t width; /* of an input */
    size_t trees, depth;
    hg_parameter *columns, *cuts; /* [trees][depth]: each level asks if a column is above its cut */
    hg_parameter *leaves;         /* [trees][2^depth] */
} hg_forest;

typedef struct {
    const float *x;
    bool adversarial;
} hg_forest_example;

/* Adds the parameters of the stage with that number, to be fitted. They have no values yet. */
hg_forest hg_forest_add(hg_parameters *set, size_t width, size_t number);
/* The same, to be loaded from the file, which says how many trees there are and how deep. */
[[nodiscard]] int hg_forest_add_stored(hg_forest *forest, hg_parameters *set, size_t width,
                                       size_t number, const hg_tensor_file *file, hg_error *err);
/* Once loaded: whether every question is about a column that exists. */
bool hg_forest_is_sound(const hg_forest *forest);
/* For a forest from hg_forest_add. The same examples give the same trees. */
void hg_forest_fit(const hg_forest *forest, const hg_forest_example *examples, size_t count);
double hg_forest_score(const hg_forest *forest, const float *x);

#endif
