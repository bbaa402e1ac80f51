/* Detectors' scores against `adversarial`, beside the model's own confidence. */
#include "eval/eval.h"

#include <float.h>
#include <math.h>

#include "eval/roc.h"
#include "stream/split.h"

constexpr int MAX_METHODS = 32;

enum { ACCURACY, BALANCED, RECALL, FALSE_ALARMS, AUROC, RECALL_AT_1, RECALL_AT_5, METRICS };
static const char *const keys[METRICS] = {
    "accuracy",           "balanced_accuracy",  "recall", "false_alarms", "auroc",
    "recall_at_1pct_fpr", "recall_at_5pct_fpr",
};

typedef enum { FROM_DETECTOR, FROM_VALIDATION, FROM_OTHER_FOLDS, FROM_SAME_RECORDS } origin;
static const char *const origins[] = {"the detector's own", "from validation",
                                      "from the other folds", "from these records"};

typedef struct {
    const char *name;     /* a field, after a minus sign if lower is more suspect */
    const char *verdicts; /* the field that may hold the detector's own, or nullptr */
    size_t undecided;     /* records that lack it */
    origin origin;
    hg_roc_point *points; /* being measured */
} method;

typedef struct {
    hg_case base;
    bool adversarial;
    uint32_t flagged; /* a bit for each method */
    double scores[];  /* by method */
} verdict;

typedef struct {
    size_t first, second;
} comparison;

typedef struct {
    const hg_evaluation *eval;
    method methods[MAX_METHODS]; /* the baseline is the last */
    comparison comparisons[2 * MAX_METHODS];
    size_t method_count, comparison_count, item_size, point_count;
    hg_buffer clean; /* with --by attack, the verdicts that every attack is set against */
    hg_arena arena;
} detection;

static method method_named(detection *d, hg_str name)
{
    method how = {.name = hg_str_copy(&d->arena, name).data, .verdicts = "flagged"};
    if (!hg_str_is(name, "score") && !hg_str_is(name, "flagged")) {
        char *field = hg_format("%s_flagged", how.name + (how.name[0] == '-'));
        how.verdicts = hg_str_copy(&d->arena, hg_str_of(field)).data;
        free(field);
    }
    return how;
}

static int name_methods(detection *d, hg_error *err)
{
    hg_strings lists = d->eval->settings->scores;
    for (size_t i = 0; i < lists.count; i++)
        for (hg_str rest = hg_str_of(lists.items[i]), name; hg_str_split(&rest, ',', &name);) {
            name = hg_str_trim(name);
            if (!name.size || d->method_count == MAX_METHODS - 1)
                return hg_misuse(err, "--score takes 1 to %d field names", MAX_METHODS - 1);
            if (!hg_str_is(name, "confidence"))
                d->methods[d->method_count++] = method_named(d, name);
        }
    if (!lists.count)
        d->methods[d->method_count++] = method_named(d, hg_str_of("score"));
    size_t baseline = d->method_count++;
    d->methods[baseline].name = "confidence";
    d->item_size = sizeof(verdict) + d->method_count * sizeof(double);
    for (size_t m = 0; m < baseline; m++)
        d->comparisons[d->comparison_count++] = (comparison){m, baseline};
    for (size_t m = 1; m < baseline; m++)
        d->comparisons[d->comparison_count++] = (comparison){0, m};
    return 0;
}

/* The log odds against the predicted class. They rank as confidence does, but from the logits
 * they still differ where it has rounded to 1. With two classes this is minus the margin. */
static int get_log_odds(const hg_record *rec, double *log_odds, hg_error *err)
{
    float *logits = nullptr;
    size_t count = 0, top = 0;
    if (hg_record_value(rec, "logits").type == HG_ARRAY &&
        hg_record_get_floats(rec, "logits", &logits, &count, err) < 0)
        return -1;
    if (count < 2) {
        double confidence;
        if (hg_record_get_real(rec, "confidence", &confidence, err) < 0)
            return -1;
        if (confidence <= 0 || confidence > 1)
            return hg_fail(err, "\"confidence\" is %g, not a probability", confidence);
        *log_odds = log(fmax(1 - confidence, DBL_EPSILON / 4)) - log(confidence);
        return 0;
    }
    for (size_t k = 1; k < count; k++)
        top = logits[k] > logits[top] ? k : top;
    *log_odds = -INFINITY;
    for (size_t k = 0; k < count; k++) {
        double relative = (double)logits[k] - logits[top];
        if (k != top)
            *log_odds = fmax(*log_odds, relative) + log1p(exp(-fabs(*log_odds - relative)));
    }
    return 0;
}

static int observe(void *context, const hg_record *rec, void *item, hg_error *err)
{
    detection *d = context;
    verdict *v = item;
    double truth;
    if (hg_record_get_real(rec, "adversarial", &truth, err) < 0)
        return -1;
    if (truth != 0 && truth != 1)
        return hg_fail(err, "\"adversarial\" is %g, not 0 or 1: cutmix is for training only",
                       truth);
    v->adversarial = truth == 1;
    for (size_t m = 0; m + 1 < d->method_count; m++) {
        const char *name = d->methods[m].name;
        bool negated = name[0] == '-';
        if (hg_record_get_real(rec, name + negated, &v->scores[m], err) < 0)
            return -1;
        v->scores[m] *= negated ? -1 : 1;
        v->flagged |= (uint32_t)hg_record_is_true(rec, d->methods[m].verdicts) << m;
        d->methods[m].undecided += !hg_record_has(rec, d->methods[m].verdicts);
    }
    return get_log_odds(rec, &v->scores[d->method_count - 1], err);
}

static const verdict *verdict_at(const detection *d, const void *items, size_t i)
{
    return (const verdict *)((const char *)items + i * d->item_size);
}

static hg_roc_point *sorted_points(const detection *d, size_t m, const void *items, size_t count)
{
    hg_roc_point *points = hg_alloc(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        const verdict *v = verdict_at(d, items, i);
        points[i] =
            (hg_roc_point){v->scores[m], v->base.source, v->adversarial, v->flagged >> m & 1};
    }
    hg_roc_sort(points, count);
    return points;
}

/* Flags one fold of `tested`, at the best threshold for the other folds of `basis`. With one fold,
 * that is all of both. */
static void flag_fold(const detection *d, size_t m, const hg_roc_point *basis, size_t basis_count,
                      hg_sample *tested, hg_share fold)
{
    hg_roc_point *others = hg_alloc(basis_count, sizeof *others);
    size_t count = 0;
    for (size_t i = 0; i < basis_count; i++)
        if (fold.count == 1 || basis[i].source % fold.count != fold.index)
            others[count++] = basis[i];
    double threshold = hg_roc_best_threshold(others, count);
    free(others);
    for (size_t i = 0; i < tested->count; i++) {
        verdict *v = (verdict *)(tested->items + i * d->item_size);
        if (v->base.source % fold.count == fold.index)
            v->flagged = (v->flagged & ~(1U << m)) | (uint32_t)(v->scores[m] > threshold) << m;
    }
}

static void flag_records(detection *d, const hg_sample *basis, hg_sample *tested, origin from)
{
    size_t folds = from == FROM_OTHER_FOLDS ? d->eval->settings->folds : 1;
    for (size_t m = 0; m < d->method_count; m++) {
        method *how = &d->methods[m];
        bool decided = strcmp(how->name, "flagged") == 0 ||
                       (how->verdicts && !how->undecided && from != FROM_VALIDATION);
        how->origin = decided ? FROM_DETECTOR : from;
        if (decided)
            continue;
        hg_roc_point *points = sorted_points(d, m, basis->items, basis->count);
        for (size_t i = 0; i < folds; i++)
            flag_fold(d, m, points, basis->count, tested, (hg_share){i, folds});
        free(points);
    }
}

static size_t count_adversarial(const detection *d, const void *items, size_t count)
{
    size_t adversarial = 0;
    for (size_t i = 0; i < count; i++)
        adversarial += verdict_at(d, items, i)->adversarial;
    return adversarial;
}

static size_t count_shared_sources(const detection *d, const hg_sample *a, const hg_sample *b)
{
    hg_dictionary sources = {};
    size_t shared = 0;
    for (size_t i = 0; i < a->count + b->count; i++) {
        bool in_a = i < a->count;
        const verdict *v = verdict_at(d, in_a ? a->items : b->items, in_a ? i : i - a->count);
        hg_str key = {(const char *)&v->base.source, sizeof v->base.source};
        if (in_a)
            hg_dictionary_add(&sources, key);
        else
            shared += hg_dictionary_find(&sources, key) >= 0;
    }
    hg_dictionary_free(&sources);
    return shared;
}

static int use_validation(detection *d, hg_sample *tested, hg_error *err)
{
    const char *path = d->eval->settings->valid;
    hg_sample valid = {.item_size = d->item_size, .observe = observe};
    hg_reader *reader = hg_reader_open(path, err);
    int rc = reader ? hg_sample_read(&valid, reader, d, err) : -1;
    hg_reader_free(reader);
    size_t adversarial = count_adversarial(d, valid.items, valid.count);
    if (rc == 0 && (adversarial == 0 || adversarial == valid.count))
        rc = hg_fail(err, "%s: picking a threshold takes both clean and adversarial records", path);
    if (rc == 0) {
        flag_records(d, &valid, tested, FROM_VALIDATION);
        size_t shared = count_shared_sources(d, &valid, tested);
        if (shared)
            hg_results_warn(d->eval->results,
                            "%zu of these records share a source with the validation records, "
                            "which flatters the accuracies: split with rec-select --split",
                            shared);
    }
    hg_sample_free(&valid);
    return rc < 0 ? hg_context(err, "--valid") : 0;
}

/* METRICS values for each method, then for each comparison. */
static void statistic(void *context, hg_resample resample, double *values)
{
    const detection *d = context;
    double *v = values;
    for (size_t m = 0; m < d->method_count; m++, v += METRICS) {
        hg_roc roc = hg_roc_measure(d->methods[m].points, d->point_count, resample);
        v[ACCURACY] = (roc.caught + roc.clean - roc.false_alarms) / (roc.clean + roc.adversarial);
        v[RECALL] = roc.caught / roc.adversarial;
        v[FALSE_ALARMS] = roc.false_alarms / roc.clean;
        v[BALANCED] = (v[RECALL] + 1 - v[FALSE_ALARMS]) / 2;
        v[AUROC] = roc.auroc;
        v[RECALL_AT_1] = roc.recall_at_1;
        v[RECALL_AT_5] = roc.recall_at_5;
    }
    for (const comparison *c = d->comparisons; c < d->comparisons + d->comparison_count; c++)
        for (size_t k = 0; k < METRICS; k++)
            *v++ = values[c->first * METRICS + k] - values[c->second * METRICS + k];
}

static void add_metrics(hg_column *column, const hg_estimate *estimates)
{
    for (size_t k = 0; k < METRICS; k++)
        hg_column_add(column, keys[k], k == AUROC ? HG_UNIT_SCORE : HG_UNIT_SHARE, estimates[k]);
}

static void add_method(const detection *d, hg_str group, const method *how, hg_estimate *estimates)
{
    hg_roc roc = hg_roc_measure(how->points, d->point_count, (hg_resample){});
    estimates[ACCURACY] =
        hg_wilson(roc.caught + roc.clean - roc.false_alarms, roc.clean + roc.adversarial);
    estimates[RECALL] = hg_wilson(roc.caught, roc.adversarial);
    estimates[FALSE_ALARMS] = hg_wilson(roc.false_alarms, roc.clean);
    hg_column *column = hg_results_column(d->eval->results, group, hg_str_of(how->name));
    hg_column_add_count(column, "clean", (size_t)roc.clean);
    hg_column_add_count(column, "adversarial", (size_t)roc.adversarial);
    hg_column_add_text(column, "threshold", origins[how->origin]);
    add_metrics(column, estimates);
    if (!group.data) {
        column->curve =
            hg_arena_alloc(&d->eval->results->arena, HG_ROC_CORNERS, sizeof *column->curve);
        column->corners = hg_roc_curve(how->points, d->point_count, column->curve);
    }
}

static void measure_verdicts(detection *d, hg_str group, const void *items, size_t count)
{
    size_t value_count = (d->method_count + d->comparison_count) * METRICS;
    hg_estimate *estimates = hg_alloc(value_count, sizeof *estimates), *next = estimates;
    d->point_count = count;
    for (size_t m = 0; m < d->method_count; m++)
        d->methods[m].points = sorted_points(d, m, items, count);
    hg_bootstrap_run(d->eval->settings->bootstrap, statistic, d, estimates, value_count);
    for (size_t m = 0; m < d->method_count; m++, next += METRICS) {
        add_method(d, group, &d->methods[m], next);
        free(d->methods[m].points);
    }
    for (size_t i = 0; i < d->comparison_count; i++, next += METRICS) {
        comparison c = d->comparisons[i];
        char *name = hg_format("%s - %s", d->methods[c.first].name, d->methods[c.second].name);
        add_metrics(hg_results_column(d->eval->results, group, hg_str_of(name)), next);
        free(name);
    }
    free(estimates);
}

static void copy_verdicts(const detection *d, const void *items, size_t count, bool adversarial,
                          hg_buffer *copies)
{
    for (size_t i = 0; i < count; i++)
        if (verdict_at(d, items, i)->adversarial == adversarial)
            hg_buffer_add(copies, (hg_str){(const char *)verdict_at(d, items, i), d->item_size});
}

static void measure(void *context, hg_str group, void *items, size_t count)
{
    detection *d = context;
    const char *by = d->eval->settings->by;
    bool by_attack = by && strcmp(by, "attack") == 0;
    if (by_attack && !group.data)
        copy_verdicts(d, items, count, false, &d->clean);
    if (!by_attack || !group.data) {
        measure_verdicts(d, group, items, count);
        return;
    }
    size_t clean_size = d->clean.size;
    copy_verdicts(d, items, count, true, &d->clean);
    if (d->clean.size > clean_size)
        measure_verdicts(d, group, d->clean.data, d->clean.size / d->item_size);
    d->clean.size = clean_size;
}

static void explain(const detection *d, const hg_sample *sample)
{
    hg_results *results = d->eval->results;
    size_t adversarial = count_adversarial(d, sample->items, sample->count);
    size_t clean = sample->count - adversarial;
    if (!d->eval->settings->valid && !d->eval->settings->folds)
        hg_results_note(results, "a threshold from these records is the best one in hindsight, "
                                 "which flatters its accuracies; --valid picks it on others");
    hg_results_note(results,
                    "recall at a false-alarm rate (fpr) is read off the ROC curve of these "
                    "records, where one false alarm is 1 in %zu",
                    clean);
    if (!clean || !adversarial)
        hg_results_warn(results, "there are no %s records, so most figures are undefined",
                        clean ? "adversarial" : "clean");
    for (size_t m = 0; m < d->method_count; m++) {
        hg_variety scores = {};
        for (size_t i = 0; i < sample->count; i++)
            hg_variety_add(&scores, verdict_at(d, sample->items, i)->scores[m]);
        if (hg_variety_is_constant(scores))
            hg_results_warn(results, "\"%s\" is constant over these records", d->methods[m].name);
    }
}

static int evaluate(detection *d, hg_sample *sample, hg_error *err)
{
    if (d->eval->settings->valid && d->eval->settings->folds)
        return hg_misuse(err, "thresholds come from --valid or from --folds, not both");
    if (name_methods(d, err) < 0)
        return -1;
    sample->item_size = d->item_size;
    if (hg_evaluation_read(d->eval, sample, d, err) < 0)
        return -1;
    if (!d->eval->settings->valid)
        flag_records(d, sample, sample,
                     d->eval->settings->folds ? FROM_OTHER_FOLDS : FROM_SAME_RECORDS);
    else if (use_validation(d, sample, err) < 0)
        return -1;
    hg_sample_measure(sample, measure, d);
    explain(d, sample);
    return 0;
}

int hg_eval_detection(const hg_evaluation *eval, hg_error *err)
{
    detection d = {.eval = eval};
    hg_sample sample = {.by = eval->settings->by, .observe = observe};
    int rc = evaluate(&d, &sample, err);
    hg_sample_free(&sample);
    hg_buffer_free(&d.clean);
    hg_arena_free(&d.arena);
    return rc;
}
