/* What searches against a model achieved: for each attack, and for the worst case over them. */
#include "eval/eval.h"

#include <math.h>

#include "eval/label_order.h"

/* In rising order of harm: an input's worst case is the highest of its outcomes. UNTRIED is a
 * search that failed for want of any edit to try, as on a blank text. */
typedef enum { UNTRIED, FAILED, BUDGET, SUCCESS, SKIPPED, OUTCOMES } outcome;
constexpr outcome KEPT_ORIGINAL = OUTCOMES;
static const char *const statuses[OUTCOMES] = {"untried", "failed", "budget", "success", "skipped"};

enum { WORDS_CHANGED, QUERIES, MEANS };

typedef struct {
    hg_case base;
    uint64_t input; /* shared by the attacks on one row */
    uint32_t attack;
    outcome outcome;
    double values[MEANS]; /* NaN where there is none */
} attempt;

typedef struct {
    const hg_evaluation *eval;
    hg_dictionary names;
    bool alters_meaning[HG_MAX_GROUPS];
    bool labelled, has_originals, has_misses;
    hg_variety classes;
    hg_labels labels;
    hg_label_order order;
    size_t unfinished, untried;
    HG_VECTOR(attempt) chosen; /* being measured */
    size_t originals;
} audit;

/* perturb --keep-originals leaves out failed attacks and the texts that the model got wrong. */
static bool is_detection_set(const audit *a)
{
    return a->has_originals && !a->has_misses;
}

static double real_or_nan(const hg_record *rec, const char *name)
{
    double value;
    hg_error ignored;
    return hg_record_get_real(rec, name, &value, &ignored) < 0 ? NAN : value;
}

static int get_outcome(const hg_record *rec, outcome *found, hg_error *err)
{
    hg_str status = hg_record_value(rec, "status").text;
    for (*found = FAILED; *found < OUTCOMES; ++*found)
        if (hg_str_is(status, statuses[*found])) {
            /* The first query is the original. */
            if (*found == FAILED && real_or_nan(rec, "queries") <= 1)
                *found = UNTRIED;
            return 0;
        }
    return hg_fail(err, "no \"status\" of a search: pipe through perturb --model first, or "
                        "judge blind edits with rec-eval accuracy --by attack");
}

static int observe(void *context, const hg_record *rec, void *item, hg_error *err)
{
    audit *a = context;
    attempt *t = item;
    hg_str name;
    if (hg_record_get_text(rec, "attack", &name, err) < 0)
        return -1;
    double class = real_or_nan(rec, "original_pred");
    if (!isnan(class))
        hg_variety_add(&a->classes, class);
    if (hg_str_is(name, "none")) {
        t->outcome = KEPT_ORIGINAL;
        a->has_originals = true;
        return 0;
    }
    if (get_outcome(rec, &t->outcome, err) < 0)
        return -1;
    t->attack = (uint32_t)hg_dictionary_add(&a->names, name);
    if (t->attack >= HG_MAX_GROUPS)
        return hg_fail(err, "more than %d kinds of attack", HG_MAX_GROUPS);
    a->alters_meaning[t->attack] |= hg_record_is_true(rec, "alters_meaning");
    hg_value label = hg_record_value(rec, "label");
    a->labelled |= hg_value_is_number(label) || hg_str_trim(label.text).size;
    size_t truth;
    hg_error unlabelled;
    if (t->attack == 0 && class >= 0 && class < HG_MAX_ORDERED_CLASSES &&
        hg_labels_match(a->labels, rec, &truth, &unlabelled) == 0)
        hg_label_order_add(&a->order, truth, (size_t)class);
    a->unfinished += t->outcome == BUDGET;
    a->untried += t->outcome == UNTRIED;
    a->has_misses |= t->outcome != SUCCESS;
    t->input = hg_seed_for(t->base.source, hg_record_seq(rec).row);
    double share = real_or_nan(rec, "words_changed") / real_or_nan(rec, "words");
    t->values[WORDS_CHANGED] = t->outcome == SUCCESS && isfinite(share) ? share : NAN;
    t->values[QUERIES] = t->outcome == SKIPPED ? NAN : real_or_nan(rec, "queries");
    return 0;
}

static void means(void *context, hg_resample resample, double *values)
{
    const audit *a = context;
    double sums[MEANS] = {}, totals[MEANS] = {};
    for (size_t i = 0; i < a->chosen.count; i++) {
        const attempt *t = &a->chosen.items[i];
        double weight = hg_resample_weight(resample, t->base.source);
        for (int m = 0; m < MEANS; m++)
            if (!isnan(t->values[m])) {
                sums[m] += weight * t->values[m];
                totals[m] += weight;
            }
    }
    for (int m = 0; m < MEANS; m++)
        values[m] = sums[m] / totals[m];
}

static hg_estimate share_of(size_t part, size_t whole)
{
    return hg_wilson((double)part, part <= whole ? (double)whole : 0);
}

static hg_column *add_column(audit *a, hg_str group, hg_str name, bool alters_meaning)
{
    size_t counts[OUTCOMES] = {}, inputs = a->chosen.count;
    for (size_t i = 0; i < inputs; i++)
        counts[a->chosen.items[i].outcome]++;
    hg_estimate estimates[MEANS];
    hg_bootstrap_run(a->eval->settings->bootstrap, means, a, estimates, MEANS);
    bool complete = !is_detection_set(a);
    size_t attacked = complete ? inputs - counts[SKIPPED] : a->originals;

    hg_column *column = hg_results_column(a->eval->results, group, name);
    hg_column_add_text(column, "meaning", alters_meaning ? "may change" : "kept");
    hg_column_add_count(column, "inputs", complete ? inputs : attacked);
    for (outcome o = 0; o < OUTCOMES; o++)
        if (complete || o == SUCCESS)
            hg_column_add_count(column, statuses[o], counts[o]);
    if (complete && a->labelled) {
        hg_column_add(column, "clean_accuracy", HG_UNIT_SHARE, share_of(attacked, inputs));
        hg_column_add(column, "accuracy_under_attack", HG_UNIT_SHARE,
                      share_of(counts[FAILED], inputs));
    }
    if (complete)
        hg_column_add(column, "undecided", HG_UNIT_SHARE,
                      share_of(counts[BUDGET] + counts[UNTRIED], inputs));
    hg_column_add(column, "success_rate", HG_UNIT_SHARE, share_of(counts[SUCCESS], attacked));
    hg_column_add(column, "words_changed", HG_UNIT_SHARE, estimates[WORDS_CHANGED]);
    if (complete)
        hg_column_add(column, "queries", HG_UNIT_MEAN, estimates[QUERIES]);
    return column;
}

static int by_input(const void *a, const void *b)
{
    return HG_ORDER(((const attempt *)a)->input, ((const attempt *)b)->input);
}

/* The attacker tries every attack on an input, pays for all, and keeps the smallest success. */
static void keep_worst_cases(audit *a)
{
    attempt *attempts = a->chosen.items;
    qsort(attempts, a->chosen.count, sizeof *attempts, by_input);
    size_t kept = 0;
    for (size_t i = 1; i < a->chosen.count; i++) {
        attempt *worst = &attempts[kept], next = attempts[i];
        if (next.input != worst->input) {
            attempts[++kept] = next;
            continue;
        }
        worst->outcome = HG_MAX(worst->outcome, next.outcome);
        worst->values[WORDS_CHANGED] =
            fmin(worst->values[WORDS_CHANGED], next.values[WORDS_CHANGED]);
        worst->values[QUERIES] += next.values[QUERIES];
    }
    a->chosen.count = kept + 1;
}

static int by_attack_name(const void *first, const void *second, void *context)
{
    const attempt *a = first, *b = second;
    const hg_str *names = context;
    return a->attack == b->attack ? 0 : hg_str_compare(names[a->attack], names[b->attack]);
}

static void choose(audit *a, const attempt *attempts, size_t count, bool alters_meaning)
{
    a->chosen.count = 0;
    for (size_t i = 0; i < count; i++)
        if (attempts[i].outcome != KEPT_ORIGINAL &&
            a->alters_meaning[attempts[i].attack] == alters_meaning)
            hg_push(&a->chosen, attempts[i]);
}

static void measure_kind(audit *a, hg_str group, const attempt *attempts, size_t count,
                         bool alters_meaning)
{
    size_t columns = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && attempts[end].attack == attempts[start].attack)
            end++;
        choose(a, attempts + start, end - start, alters_meaning);
        if (a->chosen.count)
            add_column(a, group, a->names.keys.items[attempts[start].attack], alters_meaning)
                ->apart = columns++ == 0;
    }
    if (!columns || alters_meaning)
        return;
    choose(a, attempts, count, false);
    keep_worst_cases(a);
    add_column(a, group, hg_str_of("worst case"), false);
}

static void measure(void *context, hg_str group, void *items, size_t count)
{
    audit *a = context;
    const attempt *attempts = items;
    qsort_r(items, count, sizeof *attempts, by_attack_name, a->names.keys.items);
    a->originals = 0;
    for (size_t i = 0; i < count; i++)
        a->originals += attempts[i].outcome == KEPT_ORIGINAL;
    measure_kind(a, group, attempts, count, false);
    measure_kind(a, group, attempts, count, true);
}

static void explain(const audit *a)
{
    hg_results *results = a->eval->results;
    bool any_alters = false;
    for (size_t i = 0; i < a->names.keys.count; i++)
        any_alters |= a->alters_meaning[i];
    if (a->unfinished)
        hg_results_note(
            results,
            "searches that ran out of budget are undecided; a larger one would settle them");
    if (a->untried)
        hg_results_note(results,
                        "an attack that found nothing to edit in a text leaves it undecided");
    if (any_alters)
        hg_results_note(results, "attacks that may change the meaning can change the true label "
                                 "too, so they stand apart and are not in the worst case");
    if (is_detection_set(a))
        hg_results_note(results,
                        "this detection set lacks failed attacks and the model's mistakes; "
                        "for accuracy and queries, run perturb without --keep-originals");
    else if (!a->labelled)
        hg_results_note(results, "without labels there is no accuracy: a success is a change of "
                                 "the model's own prediction");
    hg_evaluation_check_variety(a->eval, a->classes);
    hg_label_order_check(&a->order, a->labels, results);
}

int hg_eval_attack(const hg_evaluation *eval, hg_error *err)
{
    const char *by = eval->settings->by;
    audit a = {.eval = eval, .labels = hg_header_labels(hg_reader_header(eval->reader))};
    hg_sample sample = {.item_size = sizeof(attempt), .observe = observe};
    sample.by = by && strcmp(by, "attack") != 0 ? by : nullptr;
    int rc = hg_evaluation_read(eval, &sample, &a, err);
    if (rc == 0 && !a.names.keys.count)
        rc = hg_fail(err,
                     "the stream holds only originals%s: run perturb without --keep-originals "
                     "to see why no attack succeeded",
                     hg_variety_is_constant(a.classes) ? ", and the model's output is constant"
                                                       : "");
    if (rc == 0) {
        hg_sample_measure(&sample, measure, &a);
        explain(&a);
    }
    free(a.chosen.items);
    hg_dictionary_free(&a.names);
    hg_sample_free(&sample);
    return rc;
}
