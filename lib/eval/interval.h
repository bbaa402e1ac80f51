/* Estimates with 95% intervals: Wilson's for a share, a bootstrap over sources for the rest. */
#ifndef HG_EVAL_INTERVAL_H
#define HG_EVAL_INTERVAL_H

#include "base/random.h"

/* Each member is NaN where the data do not define it. */
typedef struct {
    double value, low, high;
} hg_estimate;

hg_estimate hg_wilson(double hits, double count);

/* One draw of the sources, or the sample as it is if `drawn` is false. */
typedef struct {
    bool drawn;
    uint64_t seed;
} hg_resample;

/* How often the draw holds a source: Poisson with mean 1, from the source's hash alone. So a draw
 * needs no table, ignores the records' order, and is the same for every method compared on it. */
static inline double hg_resample_weight(hg_resample resample, uint64_t source)
{
    static const uint32_t at_most[] = {1580030169, 3160060337, 3950075422, 4213413783,
                                       4279248374, 4292415292, 4294609778, 4294923276};
    if (!resample.drawn)
        return 1;
    hg_random random = {resample.seed ^ source};
    uint32_t draw = (uint32_t)(hg_random_next(&random) >> 32);
    int weight = 0;
    for (size_t i = 0; i < sizeof at_most / sizeof *at_most; i++)
        weight += draw >= at_most[i];
    return weight;
}

/* Sets values[] from records weighted by hg_resample_weight; NaN where one is undefined. */
typedef void hg_statistic(void *context, hg_resample resample, double *values);

typedef struct {
    size_t resamples; /* 0 leaves the intervals out */
    uint64_t seed;
} hg_bootstrap;

/* Percentile intervals for the statistic's `count` values, over the draws that define each. */
void hg_bootstrap_run(hg_bootstrap bootstrap, hg_statistic *statistic, void *context,
                      hg_estimate *estimates, size_t count);

#endif
