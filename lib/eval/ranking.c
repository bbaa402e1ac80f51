/* Mean average precision and mean reciprocal rank of the model's output within each `group`. */
#include "eval/eval.h"

#include "stream/labels.h"

enum { MAP, MRR, METRICS };

typedef struct {
    hg_case base; /* its source is the query: candidates are resampled together */
    double output;
    bool relevant;
} candidate;

typedef struct {
    uint64_t source;
    double values[METRICS];
} query;

typedef struct {
    const hg_evaluation *eval;
    hg_labels labels;
    hg_variety outputs;
    HG_VECTOR(query) queries; /* being measured */
} ranking;

static int get_relevance(const ranking *r, const hg_record *rec, bool *relevant, hg_error *err)
{
    size_t class = 0;
    double grade = 0;
    int rc = r->labels.count == 2 ? hg_labels_match(r->labels, rec, &class, err)
                                  : hg_record_get_real(rec, "label", &grade, err);
    *relevant = class == 1 || grade > 0;
    return rc;
}

static int observe(void *context, const hg_record *rec, void *item, hg_error *err)
{
    ranking *r = context;
    candidate *c = item;
    if (!hg_record_hash(rec, "group", &c->base.source))
        return hg_fail(err, "no \"group\" to rank within: pipe through rec-import --group first");
    if (hg_record_get_output(rec, &c->output, err) < 0)
        return -1;
    hg_variety_add(&r->outputs, c->output);
    return get_relevance(r, rec, &c->relevant, err);
}

/* Among equal outputs the relevant come last, so that a tie earns nothing from the file's order. */
static int by_query_and_rank(const void *first, const void *second)
{
    const candidate *a = first, *b = second;
    if (a->base.source != b->base.source)
        return HG_ORDER(a->base.source, b->base.source);
    return a->output != b->output ? HG_ORDER(b->output, a->output) : a->relevant - b->relevant;
}

/* False if no candidate is relevant. */
static bool score_query(const candidate *ranked, size_t count, query *q)
{
    double found = 0, credited = 0;
    *q = (query){.source = ranked->base.source};
    for (size_t i = 0; i < count; i++) {
        double rank = (double)i + 1;
        if (ranked[i].relevant && found == 0)
            q->values[MRR] = 1 / rank;
        found += ranked[i].relevant;
        if (i + 1 == count || ranked[i + 1].output != ranked[i].output) {
            q->values[MAP] += (found - credited) * found / rank;
            credited = found;
        }
    }
    q->values[MAP] /= found;
    return found > 0;
}

static void statistic(void *context, hg_resample resample, double *values)
{
    const ranking *r = context;
    double total = 0, sums[METRICS] = {};
    for (size_t i = 0; i < r->queries.count; i++) {
        double weight = hg_resample_weight(resample, r->queries.items[i].source);
        total += weight;
        for (int m = 0; m < METRICS; m++)
            sums[m] += weight * r->queries.items[i].values[m];
    }
    for (int m = 0; m < METRICS; m++)
        values[m] = sums[m] / total;
}

static void measure(void *context, hg_str group, void *items, size_t count)
{
    ranking *r = context;
    const candidate *candidates = items;
    qsort(items, count, sizeof *candidates, by_query_and_rank);
    size_t left_out = 0;
    r->queries.count = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && candidates[end].base.source == candidates[start].base.source)
            end++;
        query q;
        if (score_query(candidates + start, end - start, &q))
            hg_push(&r->queries, q);
        else
            left_out++;
    }
    hg_estimate estimates[METRICS];
    hg_bootstrap_run(r->eval->settings->bootstrap, statistic, r, estimates, METRICS);

    hg_column *column = hg_results_column(r->eval->results, group, (hg_str){});
    hg_column_add_count(column, "records", count);
    hg_column_add_count(column, "groups", r->queries.count);
    hg_column_add_count(column, "groups_without_positive", left_out);
    hg_column_add(column, "map", HG_UNIT_SCORE, estimates[MAP]);
    hg_column_add(column, "mrr", HG_UNIT_SCORE, estimates[MRR]);
}

int hg_eval_ranking(const hg_evaluation *eval, hg_error *err)
{
    ranking r = {.eval = eval, .labels = hg_header_labels(hg_reader_header(eval->reader))};
    hg_sample sample = {
        .item_size = sizeof(candidate), .by = eval->settings->by, .observe = observe};
    int rc = hg_evaluation_read(eval, &sample, &r, err);
    if (rc == 0) {
        hg_sample_measure(&sample, measure, &r);
        hg_evaluation_check_variety(eval, r.outputs);
    }
    free(r.queries.items);
    hg_sample_free(&sample);
    return rc;
}
