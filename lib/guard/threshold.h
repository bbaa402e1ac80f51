/* Sets a trained cascade's threshold from clean texts. */
#ifndef HG_GUARD_THRESHOLD_H
#define HG_GUARD_THRESHOLD_H

#include "guard/census.h"
#include "guard/guard.h"
#include "ml/calibration.h"

/* Start it zeroed, and free it after a failure too. */
typedef struct {
    const hg_guard_settings *settings;
    hg_census clean, traffic;
    HG_VECTOR(const hg_census_entry *) fresh; /* independent of training and of each other */
    size_t overlapping;

    /* What hg_threshold_set found. */
    hg_calibration found;
    size_t reached[HG_MAX_STAGES]; /* of the fresh texts */
} hg_threshold;

[[nodiscard]] int hg_threshold_read(hg_threshold *t, const hg_guard_settings *settings,
                                    hg_error *err);
/* Chooses the fresh texts, and fails if they are too few for the rate. */
[[nodiscard]] int hg_threshold_choose(hg_threshold *t, const hg_kin *trained, hg_error *err);
[[nodiscard]] int hg_threshold_set(hg_threshold *t, hg_guard *guard, size_t threads, hg_error *err);
void hg_threshold_free(hg_threshold *t);

#endif
