#include "guard/guard.h"

#include <gsl/gsl_sort.h>
#include <math.h>

#include "guard/threshold.h"
#include "ml/examples.h"

constexpr int FOLDS = 4;
constexpr int LEAST_OF_EACH = 8;

typedef struct {
    const hg_guard_settings *settings;
    hg_guard guard;
    double passed_on[HG_MAX_STAGES];
    hg_examples examples;
    hg_kin trained;
    size_t clean;
    hg_threshold threshold;
} training;

static int read_plan(training *t, hg_error *err)
{
    hg_guard *guard = &t->guard;
    if (hg_guard_plan(guard, hg_str_of(t->settings->plan), err) < 0)
        return hg_context(err, "--stages");
    hg_str rest = hg_str_of(t->settings->passed_on), share;
    for (size_t i = 0; i + 1 < guard->stage_count; i++)
        if (!hg_str_split(&rest, ',', &share) || !hg_str_to_real(share, &t->passed_on[i]) ||
            t->passed_on[i] < 0 || t->passed_on[i] > 1)
            return hg_misuse(err, "--doubt takes a share from 0 to 1 for each stage but the last");
    for (size_t i = 0; i < guard->signals.count; i++)
        if (hg_features_name(&guard->features, hg_str_of(guard->signals.items[i]->name), err) < 0)
            return -1;
    return 0;
}

static int read_examples(training *t, hg_reader *reader, hg_error *err)
{
    hg_measured measured;
    if (hg_guard_expect(&t->guard, hg_reader_header(reader), &measured, err) < 0)
        return -1;
    hg_record *rec;
    int got;
    while ((got = hg_reader_next_good(reader, nullptr, &rec, err)) > 0) {
        if (hg_examples_add(&t->examples, &t->guard.features, rec, err) < 0)
            return hg_reader_blame(reader, rec, err);
        const hg_examples_entry *added = &t->examples.list.items[t->examples.list.count - 1];
        if (added->label != 0 && added->label != 1) {
            hg_fail(err, "\"adversarial\" is not 0 or 1: cutmix is for advnet-train only");
            return hg_reader_blame(reader, rec, err);
        }
        hg_kin_add(&t->trained, hg_kinship_of(&t->trained, rec));
        t->clean += added->label == 0;
    }
    size_t attacks = t->examples.list.count - t->clean;
    if (got == 0 && (t->clean < LEAST_OF_EACH || attacks < LEAST_OF_EACH))
        return hg_fail(err,
                       "training takes %d clean texts and %d attacks at least, not %zu and %zu",
                       LEAST_OF_EACH, LEAST_OF_EACH, t->clean, attacks);
    return got;
}

static size_t fold_of(const hg_examples_entry *example)
{
    return hg_str_hash(example->sources, 0) % FOLDS;
}

/* On all examples but those of one fold, or on all if `held` is FOLDS. */
static void fit(const training *t, const hg_forest *forest, size_t held)
{
    size_t count = t->examples.list.count;
    hg_forest_example *chosen = hg_alloc(count, sizeof *chosen);
    size_t taken = 0;
    for (size_t i = 0; i < count; i++)
        if (fold_of(&t->examples.list.items[i]) != held)
            chosen[taken++] =
                (hg_forest_example){t->examples.vectors.items + i * t->guard.features.width,
                                    t->examples.list.items[i].label == 1};
    hg_forest_fit(forest, chosen, taken);
    free(chosen);
}

/* Each clean example that is still open gets its score from a fit that never saw its source. */
static size_t score_held_out(const training *t, const hg_forest *forest, const bool *settled,
                             double *scores, double *sorted)
{
    size_t open = 0;
    for (size_t fold = 0; fold < FOLDS; fold++) {
        fit(t, forest, fold);
        for (size_t i = 0; i < t->examples.list.count; i++) {
            const hg_examples_entry *example = &t->examples.list.items[i];
            if (fold_of(example) == fold && example->label == 0 && !settled[i])
                sorted[open++] = scores[i] = hg_forest_score(
                    forest, t->examples.vectors.items + i * t->guard.features.width);
        }
    }
    gsl_sort(sorted, 1, open);
    return open;
}

/* Passes on the most suspect share of clean text. A score above all of it needs no more proof. */
static void find_uncertain(const training *t, hg_guard_stage *stage, double share, bool *settled)
{
    size_t count = t->examples.list.count;
    double *scores = hg_alloc(2 * count, sizeof *scores), *sorted = scores + count;
    size_t open = score_held_out(t, &stage->forest, settled, scores, sorted);
    size_t passed = (size_t)round(share * (double)t->clean);
    if (passed) {
        stage->uncertain_from = passed < open ? sorted[open - passed - 1] : -HG_SCORE_LIMIT;
        stage->uncertain_to =
            open && share < 1 ? nextafter(sorted[open - 1], INFINITY) : HG_SCORE_LIMIT;
    }
    for (size_t i = 0; i < count; i++)
        settled[i] |= !passed || scores[i] <= stage->uncertain_from;
    free(scores);
}

static void fit_stages(training *t)
{
    hg_guard *guard = &t->guard;
    bool *settled = hg_alloc(t->examples.list.count, sizeof *settled);
    hg_guard_set_widths(guard);
    for (size_t i = 0; i < guard->stage_count; i++) {
        hg_guard_stage *stage = &guard->stages[i];
        stage->forest = hg_forest_add(&guard->parameters, stage->width, i + 1);
        hg_parameters_allocate(&guard->parameters);
        if (i + 1 < guard->stage_count)
            find_uncertain(t, stage, t->passed_on[i], settled);
        fit(t, &stage->forest, FOLDS);
    }
    free(settled);
}

static void describe_threshold(const hg_threshold *t, const hg_guard *guard)
{
    size_t count = t->fresh.count;
    if (t->overlapping)
        hg_notice("%zu calibration texts were left out: training saw their sources",
                  t->overlapping);
    if (t->found.threshold > t->found.for_new)
        hg_notice("texts that repeat raised the threshold from %.4g", t->found.for_new);
    hg_notice(
        "with 95%% confidence, at most %.3g%% of clean text scores above %.4g (%zu of %zu here)",
        100 * guard->rate, guard->threshold, t->found.alarms, count);
    for (size_t i = 1; i < guard->stage_count; i++)
        hg_notice("%.1f%% of them reached stage %zu", 100.0 * (double)t->reached[i] / (double)count,
                  i + 1);
}

static int train(training *t, const hg_job *job, hg_error *err)
{
    hg_guard *guard = &t->guard;
    bool calibrates = t->settings->calibrate;
    if (hg_guard_models_open(&guard->models, &t->settings->models, guard->signals.uses, err) < 0 ||
        hg_guard_bind(guard, err) < 0)
        return -1;
    hg_reader *reader = hg_reader_open(nullptr, err);
    int rc = reader ? read_examples(t, reader, err) : -1;
    hg_reader_free(reader);
    if (rc < 0 || (calibrates && hg_threshold_choose(&t->threshold, &t->trained, err) < 0))
        return -1;
    fit_stages(t);
    hg_notice("trained on %zu clean texts and %zu attacks", t->clean,
              t->examples.list.count - t->clean);
    if (!calibrates)
        hg_notice("without --calibrate it flags at even odds, and promises no false-alarm rate");
    else if (hg_threshold_set(&t->threshold, guard, job->threads, err) < 0)
        return hg_context(err, "--calibrate");
    else
        describe_threshold(&t->threshold, guard);
    return hg_guard_save(guard, t->settings->plan, job, err);
}

int hg_guard_train(const hg_guard_settings *settings, const hg_job *job, hg_error *err)
{
    training t = {.settings = settings};
    int rc = read_plan(&t, err);
    if (rc == 0 && settings->calibrate)
        rc = hg_threshold_read(&t.threshold, settings, err);
    if (rc == 0)
        rc = settings->check_only ? hg_threshold_choose(&t.threshold, &t.trained, err)
                                  : train(&t, job, err);
    hg_threshold_free(&t.threshold);
    hg_kin_free(&t.trained);
    hg_examples_free(&t.examples);
    hg_guard_free(&t.guard);
    return rc;
}
