#include "guard/guard.h"

#include <gsl/gsl_sort.h>
#include <math.h>

#include "detect/examples.h"
#include "guard/calibration.h"
#include "stream/reader.h"

constexpr int FOLDS = 4;
constexpr int ROUND = 64;
constexpr int LEAST_OF_EACH = 8;

typedef struct {
    const hg_guard_settings *settings;
    hg_guard guard;
    double doubt[HG_MAX_STAGES];
    hg_examples examples;
    hg_dictionary sources; /* of the training records, then of the calibration texts too */
    size_t training_sources, clean;
    HG_VECTOR(double) scores; /* of the calibration texts */
    size_t reached[HG_MAX_STAGES], overlapping;
} training;

static int read_plan(training *t, hg_error *err)
{
    hg_guard *guard = &t->guard;
    if (hg_guard_plan(guard, hg_str_of(t->settings->plan), err) < 0)
        return hg_context(err, "--stages");
    hg_str rest = hg_str_of(t->settings->doubt), share;
    for (size_t i = 0; i + 1 < guard->stage_count; i++)
        if (!hg_str_split(&rest, ',', &share) || !hg_str_to_real(share, &t->doubt[i]) ||
            t->doubt[i] < 0 || t->doubt[i] > 1)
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
        hg_dictionary_add(&t->sources, added->sources);
        t->clean += added->label == 0;
    }
    t->training_sources = t->sources.keys.count;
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
static void fit(const training *t, const hg_scorer *scorer, size_t held)
{
    size_t count = t->examples.list.count;
    hg_scorer_example *chosen = hg_alloc(count, sizeof *chosen);
    size_t taken = 0;
    for (size_t i = 0; i < count; i++)
        if (fold_of(&t->examples.list.items[i]) != held)
            chosen[taken++] =
                (hg_scorer_example){t->examples.vectors.items + i * t->guard.features.width,
                                    t->examples.list.items[i].label == 1};
    hg_scorer_fit(scorer, chosen, taken);
    free(chosen);
}

/* Each clean example that is still open gets its score from a fit that never saw its source. */
static size_t score_held_out(const training *t, const hg_scorer *scorer, const bool *settled,
                             double *scores, double *sorted)
{
    size_t open = 0;
    for (size_t fold = 0; fold < FOLDS; fold++) {
        fit(t, scorer, fold);
        for (size_t i = 0; i < t->examples.list.count; i++) {
            const hg_examples_entry *example = &t->examples.list.items[i];
            if (fold_of(example) == fold && example->label == 0 && !settled[i])
                sorted[open++] = scores[i] = hg_scorer_score(
                    scorer, t->examples.vectors.items + i * t->guard.features.width);
        }
    }
    gsl_sort(sorted, 1, open);
    return open;
}

/* Doubt covers the most suspect share of clean text. A score above all of it needs no more proof.
 */
static void find_doubt(const training *t, hg_guard_stage *stage, double share, bool *settled)
{
    size_t count = t->examples.list.count;
    double *scores = hg_alloc(2 * count, sizeof *scores), *sorted = scores + count;
    size_t open = score_held_out(t, &stage->scorer, settled, scores, sorted);
    size_t passed = (size_t)round(share * (double)t->clean);
    if (passed) {
        stage->doubt_from = passed < open ? sorted[open - passed - 1] : -HG_SCORE_LIMIT;
        stage->doubt_to =
            open && share < 1 ? nextafter(sorted[open - 1], INFINITY) : HG_SCORE_LIMIT;
    }
    for (size_t i = 0; i < count; i++)
        settled[i] |= !passed || scores[i] <= stage->doubt_from;
    free(scores);
}

static void fit_stages(training *t)
{
    hg_guard *guard = &t->guard;
    bool *settled = hg_alloc(t->examples.list.count, sizeof *settled);
    hg_guard_set_widths(guard);
    for (size_t i = 0; i < guard->stage_count; i++) {
        hg_guard_stage *stage = &guard->stages[i];
        stage->scorer = hg_scorer_add(&guard->parameters, stage->width, i + 1);
        hg_parameters_allocate(&guard->parameters);
        if (i + 1 < guard->stage_count)
            find_doubt(t, stage, t->doubt[i], settled);
        fit(t, &stage->scorer, FOLDS);
    }
    free(settled);
}

/* The promise needs texts that are independent of the training set and of each other. */
static bool is_fresh(training *t, const hg_record *rec)
{
    const hg_field *source = hg_record_find(rec, "source");
    size_t known = t->sources.keys.count;
    size_t number = (size_t)hg_dictionary_add(
        &t->sources, source ? source->packed : hg_record_find(rec, "text")->packed);
    t->overlapping += number < t->training_sources;
    return number == known;
}

/* 1 if there may be more records, 0 at the end, or -1. */
static int score_round(training *t, hg_reader *reader, hg_examiner *x, hg_measured measured,
                       hg_error *err)
{
    hg_exhibit *items[ROUND];
    size_t count = 0;
    int got = 1;
    hg_examiner_reset(x);
    for (hg_record *rec;
         count < ROUND && (got = hg_reader_next_good(reader, &x->arena, &rec, err)) > 0;) {
        if (hg_record_is_true(rec, "adversarial"))
            continue;
        if (!(items[count] = hg_exhibit_new(x, rec, err)))
            return hg_reader_blame(reader, rec, err);
        count += is_fresh(t, rec);
    }
    hg_reserve(&t->scores, t->scores.count + count);
    if (got < 0 || hg_guard_score(&t->guard, x, (hg_exhibits){items, count}, measured,
                                  t->scores.items + t->scores.count, err) < 0)
        return -1;
    t->scores.count += count;
    for (size_t i = 0; i < count; i++)
        for (int64_t stage = hg_record_value(items[i]->rec, "stage").integer; stage--;)
            t->reached[stage]++;
    return got;
}

static void set_threshold(training *t)
{
    size_t count = t->scores.count;
    double wanted = t->settings->rate;
    hg_calibration found = hg_calibrate(t->scores.items, count, wanted);
    t->guard.threshold = found.threshold;
    t->guard.rate = found.rate;
    if (t->overlapping)
        hg_say("%zu calibration texts were left out: training saw their sources", t->overlapping);
    if (found.rate > wanted)
        hg_say("a false-alarm rate of %.3g%% takes %zu clean texts, and %zu support only %.3g%%",
               100 * wanted, hg_texts_for_rate(wanted), count, 100 * found.rate);
    hg_say("with 95%% confidence, at most %.3g%% of clean text scores above %.4g (%zu of %zu here)",
           100 * found.rate, found.threshold, found.alarms, count);
    for (size_t i = 1; i < t->guard.stage_count; i++)
        hg_say("%.1f%% of them reached stage %zu", 100.0 * (double)t->reached[i] / (double)count,
               i + 1);
}

static int calibrate(training *t, hg_reader *reader, size_t threads, hg_error *err)
{
    hg_measured measured;
    if (hg_guard_expect(&t->guard, hg_reader_header(reader), &measured, err) < 0)
        return -1;
    hg_examiner *x = hg_examiner_new(&t->guard.kit);
    hg_examiner_use_threads(x, threads);
    int got = 1;
    while (got > 0)
        got = score_round(t, reader, x, measured, err);
    hg_examiner_free(x);
    if (got < 0)
        return -1;
    if (!t->scores.count)
        return hg_fail(err, "there is no clean text whose source training has not seen");
    set_threshold(t);
    return 0;
}

static int train(training *t, hg_reader *clean, const hg_cli *cli, hg_error *err)
{
    hg_guard *guard = &t->guard;
    if (hg_kit_open(&guard->kit, &t->settings->kit, guard->signals.uses, err) < 0 ||
        hg_guard_bind(guard, err) < 0)
        return -1;
    hg_reader *reader = hg_reader_open(nullptr, err);
    int rc = reader ? read_examples(t, reader, err) : -1;
    hg_reader_free(reader);
    if (rc < 0)
        return -1;
    fit_stages(t);
    hg_say("trained on %zu clean texts and %zu attacks", t->clean,
           t->examples.list.count - t->clean);
    if (!clean)
        hg_say("without --calibrate it flags at even odds, and promises no false-alarm rate");
    else if (calibrate(t, clean, cli->threads, err) < 0)
        return hg_context(err, "--calibrate");
    return hg_guard_save(guard, t->settings->plan, cli, err);
}

int hg_guard_train(const hg_guard_settings *settings, const hg_cli *cli, hg_error *err)
{
    training t = {.settings = settings};
    hg_reader *clean = nullptr;
    int rc = read_plan(&t, err);
    if (rc == 0 && settings->calibrate && !(clean = hg_reader_open(settings->calibrate, err)))
        rc = hg_context(err, "--calibrate");
    if (rc == 0)
        rc = train(&t, clean, cli, err);
    hg_reader_free(clean);
    free(t.scores.items);
    hg_dictionary_free(&t.sources);
    hg_examples_free(&t.examples);
    hg_guard_free(&t.guard);
    return rc;
}
