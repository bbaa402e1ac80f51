#include "eval/interval.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

#include "base/memory.h"

hg_estimate hg_wilson(double hits, double count)
{
    if (count == 0)
        return (hg_estimate){NAN, NAN, NAN};
    const double z = 1.959963984540054;
    double centre = hits + z * z / 2, scale = count + z * z;
    double reach = z * sqrt(hits * (count - hits) / count + z * z / 4);
    return (hg_estimate){hits / count, hits == 0 ? 0 : (centre - reach) / scale,
                         hits == count ? 1 : (centre + reach) / scale};
}

static hg_estimate with_percentiles(double value, double *draws, size_t count)
{
    size_t defined = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(draws[i]))
            draws[defined++] = draws[i];
    if (!defined || isnan(value))
        return (hg_estimate){value, NAN, NAN};
    gsl_sort(draws, 1, defined);
    return (hg_estimate){value, gsl_stats_quantile_from_sorted_data(draws, 1, defined, 0.025),
                         gsl_stats_quantile_from_sorted_data(draws, 1, defined, 0.975)};
}

void hg_bootstrap_run(hg_bootstrap bootstrap, hg_statistic *statistic, void *context,
                      hg_estimate *estimates, size_t count)
{
    size_t rounds = bootstrap.resamples;
    double *values = hg_alloc(count, sizeof *values);
    double *draws = hg_alloc(count * rounds, sizeof *draws);
    for (size_t round = 0; round < rounds; round++) {
        statistic(context, (hg_resample){true, hg_seed_for(bootstrap.seed, round)}, values);
        for (size_t i = 0; i < count; i++)
            draws[i * rounds + round] = values[i];
    }
    statistic(context, (hg_resample){}, values);
    for (size_t i = 0; i < count; i++)
        estimates[i] = with_percentiles(values[i], draws + i * rounds, rounds);
    free(values);
    free(draws);
}
