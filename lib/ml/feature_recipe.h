/* How a feature was made: the model's fingerprint, then each setting that shaped it, as in
 * "0123456789abcdef steps=10 alpha=6". A header holds it in place of a plain fingerprint, so every
 * check against mixing models also keeps settings apart. An empty recipe is an unknown one, and so
 * is a setting that it lacks, as do those that an earlier release wrote. */
#ifndef HG_ML_FEATURE_RECIPE_H
#define HG_ML_FEATURE_RECIPE_H

#include "base/options.h"
#include "stream/header.h"

/* Adds each option of the table with its present value, and leaves a NUL after the end. */
void hg_feature_recipe_add_options(hg_buffer *recipe, const hg_option *table);
hg_str hg_feature_recipe_model(hg_str recipe);
/* Empty if the recipe has no such setting. */
hg_str hg_feature_recipe_setting(hg_str recipe, const char *name);
/* Fails, naming the first difference, unless the stream's `field` follows `wanted` or either is
 * unknown. `owner` says whose recipe that is, as in "the detector". */
[[nodiscard]] int hg_feature_recipe_expect(const hg_header *header, const char *field,
                                           hg_str wanted, const char *owner, hg_error *err);

#endif
