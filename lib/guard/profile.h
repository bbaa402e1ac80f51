/* What ordinary text looks like to one model: how often each word stands in texts of each
 * predicted class, and the density of the model's features. */
#ifndef HG_GUARD_PROFILE_H
#define HG_GUARD_PROFILE_H

#include "ml/density.h"
#include "model/model.h"

/* Start it zeroed, and free it even after a failure. */
typedef struct {
    size_t classes;
    hg_dictionary words;         /* in lower case */
    HG_VECTOR(float) counts;     /* [words][classes] */
    HG_VECTOR(uint64_t) tallies; /* the same while counting, as a float stops at 2²⁴ */
    double *totals;              /* [classes] */
    hg_parameters parameters;
    hg_density density;
    hg_fingerprint fingerprint; /* once loaded */
} hg_profile;

void hg_profile_count(hg_profile *profile, hg_str lower_word, size_t class_index);
/* In all classes together. */
double hg_profile_frequency(const hg_profile *profile, hg_str lower_word);
/* The log ratio of the word's smoothed rates in two classes; 0 if it was never seen. */
double hg_profile_leaning(const hg_profile *profile, hg_str lower_word, size_t toward,
                          size_t against);

/* To job->output. */
[[nodiscard]] int hg_profile_save(const hg_profile *profile, const hg_model *model,
                                  const hg_job *job, hg_error *err);
/* Refuses another model's. */
[[nodiscard]] int hg_profile_load(hg_profile *profile, const hg_model *model, const char *path,
                                  hg_error *err);
void hg_profile_free(hg_profile *profile);

/* Fits a profile to the stream at stdin, and saves it. */
[[nodiscard]] int hg_profile_train(const hg_model_request *request, const hg_job *job,
                                   hg_error *err);

#endif
