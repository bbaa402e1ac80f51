/* Accuracy, F1 and Matthews' correlation of `pred` against `label`. */
#include "eval/eval.h"

#include <inttypes.h>
#include <math.h>

#include "eval/label_order.h"

constexpr int MAX_UNNAMED_CLASSES = 1 << 16;
enum { F1, MACRO_F1, MATTHEWS, METRICS };

typedef struct {
    hg_case base;
    uint32_t truth, pred;
} answer;

typedef struct {
    double truths, preds, hits;
} class_totals;

typedef struct {
    const hg_evaluation *eval;
    hg_labels labels;
    size_t classes;
    hg_variety preds;
    hg_label_order order;
    class_totals *totals;
    const answer *answers; /* being measured */
    size_t count;
} classification;

static int get_class(classification *c, const hg_record *rec, const char *field, uint32_t *class,
                     hg_error *err)
{
    int64_t value, limit = c->labels.count ? (int64_t)c->labels.count : MAX_UNNAMED_CLASSES;
    if (hg_record_get_int(rec, field, &value, err) < 0)
        return -1;
    if (value < 0 || value >= limit)
        return hg_fail(err, "\"%s\" is %" PRId64 ", but classes run from 0 to %" PRId64, field,
                       value, limit - 1);
    *class = (uint32_t)value;
    c->classes = HG_MAX(c->classes, (size_t)value + 1);
    return 0;
}

static int get_truth(classification *c, const hg_record *rec, uint32_t *truth, hg_error *err)
{
    if (!c->labels.count)
        return get_class(c, rec, "label", truth, err) < 0
                   ? hg_context(err, "the stream names no classes")
                   : 0;
    size_t class;
    if (hg_labels_match(c->labels, rec, &class, err) < 0)
        return -1;
    *truth = (uint32_t)class;
    return 0;
}

static int observe(void *context, const hg_record *rec, void *item, hg_error *err)
{
    classification *c = context;
    answer *a = item;
    if (get_class(c, rec, "pred", &a->pred, err) < 0 || get_truth(c, rec, &a->truth, err) < 0)
        return -1;
    hg_variety_add(&c->preds, a->pred);
    /* Attacks are meant to reverse the answer. */
    if (!hg_record_has(rec, "attack") || hg_str_is(hg_record_value(rec, "attack").text, "none"))
        hg_label_order_add(&c->order, a->truth, a->pred);
    return 0;
}

static double f1(class_totals t)
{
    return 2 * t.hits / (t.truths + t.preds);
}

static void statistic(void *context, hg_resample resample, double *values)
{
    classification *c = context;
    memset(c->totals, 0, c->classes * sizeof *c->totals);
    for (const answer *a = c->answers; a < c->answers + c->count; a++) {
        double weight = hg_resample_weight(resample, a->base.source);
        c->totals[a->truth].truths += weight;
        c->totals[a->pred].preds += weight;
        c->totals[a->pred].hits += a->pred == a->truth ? weight : 0;
    }
    double all = 0, hits = 0, chance = 0, truth_squares = 0, pred_squares = 0, f1s = 0, seen = 0;
    for (size_t k = 0; k < c->classes; k++) {
        class_totals t = c->totals[k];
        all += t.truths;
        hits += t.hits;
        chance += t.truths * t.preds;
        truth_squares += t.truths * t.truths;
        pred_squares += t.preds * t.preds;
        if (t.truths + t.preds > 0) {
            f1s += f1(t);
            seen++;
        }
    }
    double spread = sqrt((all * all - truth_squares) * (all * all - pred_squares));
    values[F1] = f1(c->totals[1]);
    values[MACRO_F1] = f1s / seen;
    values[MATTHEWS] = spread > 0 ? (hits * all - chance) / spread : 0;
}

static void measure(void *context, hg_str group, void *items, size_t count)
{
    classification *c = context;
    c->answers = items;
    c->count = count;
    size_t correct = 0;
    for (size_t i = 0; i < count; i++)
        correct += c->answers[i].pred == c->answers[i].truth;
    hg_estimate estimates[METRICS];
    hg_bootstrap_run(c->eval->settings->bootstrap, statistic, c, estimates, METRICS);

    hg_column *column = hg_results_column(c->eval->results, group, (hg_str){});
    hg_column_add_count(column, "records", count);
    hg_column_add_count(column, "correct", correct);
    hg_column_add(column, "accuracy", HG_UNIT_SHARE, hg_wilson((double)correct, (double)count));
    if (c->classes == 2)
        hg_column_add(column, "f1", HG_UNIT_SCORE, estimates[F1]);
    hg_column_add(column, "macro_f1", HG_UNIT_SCORE, estimates[MACRO_F1]);
    hg_column_add(column, "matthews", HG_UNIT_SCORE, estimates[MATTHEWS]);
}

int hg_eval_classification(const hg_evaluation *eval, hg_error *err)
{
    classification c = {.eval = eval, .labels = hg_header_labels(hg_reader_header(eval->reader))};
    c.classes = HG_MAX(c.labels.count, 2);
    hg_sample sample = {.item_size = sizeof(answer), .by = eval->settings->by, .observe = observe};
    int rc = hg_evaluation_read(eval, &sample, &c, err);
    if (rc == 0) {
        c.totals = hg_alloc(c.classes, sizeof *c.totals);
        hg_sample_measure(&sample, measure, &c);
        hg_evaluation_check_variety(eval, c.preds);
        hg_label_order_check(&c.order, c.labels, eval->results);
    }
    free(c.totals);
    hg_sample_free(&sample);
    return rc;
}
