/* Pearson's and Spearman's correlation of the model's output with `label`. */
#include "eval/eval.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { OUTPUT, LABEL, SIDES };
enum { PEARSON, SPEARMAN, METRICS };

typedef struct {
    hg_case base;
    double values[SIDES];
} pair;

typedef struct {
    const hg_evaluation *eval;
    hg_variety outputs;
    const pair *pairs; /* being measured; the arrays below run beside them */
    size_t count;
    double *weights, *values[SIDES], *ranks[SIDES];
    size_t *order[SIDES];
} regression;

static int observe(void *context, const hg_record *rec, void *item, hg_error *err)
{
    pair *p = item;
    if (hg_record_get_output(rec, &p->values[OUTPUT], err) < 0)
        return -1;
    hg_variety_add(&((regression *)context)->outputs, p->values[OUTPUT]);
    return hg_record_get_real(rec, "label", &p->values[LABEL], err);
}

/* Welford's updates, so that a constant side has a spread of exactly 0 and gives NaN. */
static double correlation(const regression *r, double *const sides[SIDES])
{
    double total = 0, mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t i = 0; i < r->count; i++) {
        double weight = r->weights[i], before = total;
        if (weight == 0)
            continue;
        total += weight;
        double dx = sides[OUTPUT][i] - mean_x, dy = sides[LABEL][i] - mean_y;
        double share = weight / total;
        mean_x += share * dx;
        mean_y += share * dy;
        xx += before * share * dx * dx;
        yy += before * share * dy * dy;
        xy += before * share * dx * dy;
    }
    return xy / sqrt(xx * yy);
}

/* Equal values, and the copies of one record in a resample, share their mean rank. */
static void rank(const regression *r, int side)
{
    const size_t *order = r->order[side];
    const double *values = r->values[side];
    double below = 0;
    for (size_t start = 0, end = 0; start < r->count; start = end) {
        double tied = 0;
        for (; end < r->count && values[order[end]] == values[order[start]]; end++)
            tied += r->weights[order[end]];
        for (size_t i = start; i < end; i++)
            r->ranks[side][order[i]] = below + tied / 2;
        below += tied;
    }
}

static void statistic(void *context, hg_resample resample, double *values)
{
    const regression *r = context;
    for (size_t i = 0; i < r->count; i++)
        r->weights[i] = hg_resample_weight(resample, r->pairs[i].base.source);
    rank(r, OUTPUT);
    rank(r, LABEL);
    values[PEARSON] = correlation(r, r->values);
    values[SPEARMAN] = correlation(r, r->ranks);
}

static void measure(void *context, hg_str group, void *items, size_t count)
{
    regression *r = context;
    hg_arena arena = {};
    r->pairs = items;
    r->count = count;
    r->weights = hg_arena_alloc(&arena, count, sizeof(double));
    for (int side = 0; side < SIDES; side++) {
        r->values[side] = hg_arena_alloc(&arena, count, sizeof(double));
        r->ranks[side] = hg_arena_alloc(&arena, count, sizeof(double));
        r->order[side] = hg_arena_alloc(&arena, count, sizeof(size_t));
        for (size_t i = 0; i < count; i++)
            r->values[side][i] = r->pairs[i].values[side];
        gsl_sort_index(r->order[side], r->values[side], 1, count);
    }
    hg_estimate estimates[METRICS];
    hg_bootstrap_run(r->eval->settings->bootstrap, statistic, r, estimates, METRICS);
    hg_arena_free(&arena);

    hg_column *column = hg_results_column(r->eval->results, group, (hg_str){});
    hg_column_add_count(column, "records", count);
    hg_column_add(column, "pearson", HG_UNIT_SCORE, estimates[PEARSON]);
    hg_column_add(column, "spearman", HG_UNIT_SCORE, estimates[SPEARMAN]);
}

int hg_eval_regression(const hg_evaluation *eval, hg_error *err)
{
    regression r = {.eval = eval};
    hg_sample sample = {.item_size = sizeof(pair), .by = eval->settings->by, .observe = observe};
    int rc = hg_evaluation_read(eval, &sample, &r, err);
    if (rc == 0) {
        hg_sample_measure(&sample, measure, &r);
        hg_evaluation_check_variety(eval, r.outputs);
    }
    hg_sample_free(&sample);
    return rc;
}
