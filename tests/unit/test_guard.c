/* The default detector's numerics: calibration, the trees and the density. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>
#include <gsl/gsl_cdf.h>
#include <math.h>
#include <unistd.h>

#include "base/random.h"
#include "guard/guard.h"
#include "ml/calibration.h"
#include "ml/density.h"
#include "nn/artefact.h"

static hg_calibration calibrate_uniform(hg_random *random, size_t count, double rate)
{
    double *scores = hg_alloc(count, sizeof *scores);
    for (size_t i = 0; i < count; i++)
        scores[i] = hg_random_unit(random);
    hg_calibration found = hg_calibrate(scores, count, (hg_traffic){}, rate);
    free(scores);
    return found;
}

static void one_percent_takes_299_texts(void **)
{
    hg_random random = {1};
    assert_int_equal(hg_texts_for_rate(0.01), 299);
    assert_true(calibrate_uniform(&random, 299, 0.01).threshold < 1);
    assert_float_equal(hg_rate_for_texts(100), 0.029513, 1e-6);
    assert_float_equal(hg_rate_for_texts(1), 0.95, 1e-6);
}

static double threshold_beside(hg_repeat repeat)
{
    double scores[1000];
    for (size_t i = 0; i < HG_COUNT(scores); i++)
        scores[i] = (double)i;
    return hg_calibrate(scores, HG_COUNT(scores), (hg_traffic){&repeat, 1, 3000}, 0.05).threshold;
}

static void a_repeated_text_raises_the_threshold_as_far_as_its_copies_demand(void **)
{
    double alone = threshold_beside((hg_repeat){0, 600});
    assert_true(alone == 961);
    assert_true(threshold_beside((hg_repeat){2000, 600}) == 2000);
    double some = threshold_beside((hg_repeat){2000, 60});
    assert_true(some > alone + 15 && some < 999);
    assert_true(threshold_beside((hg_repeat){2000, 2}) <= alone + 2);
}

static void allows_as_many_alarms_as_the_binomial_does(void **)
{
    hg_random random = {2};
    for (unsigned count = 299; count < 200000; count = count * 3 / 2)
        for (int percent = 1; percent < 50; percent *= 5) {
            double rate = percent / 100.0;
            unsigned alarms = (unsigned)calibrate_uniform(&random, count, rate).alarms;
            assert_true(gsl_cdf_binomial_P(alarms, rate, count) <= 0.05);
            assert_true(gsl_cdf_binomial_P(alarms + 1, rate, count) > 0.05);
        }
}

/* A uniform score is above the threshold t with chance 1 - t. At 628 texts the risk is 4.98%. */
static void breaks_its_promise_one_time_in_twenty(void **)
{
    hg_random random = {3};
    size_t broken = 0;
    for (int trial = 0; trial < 2000; trial++)
        broken += 1 - calibrate_uniform(&random, 628, 0.01).threshold > 0.01;
    assert_in_range(broken, 70, 130);
}

constexpr int ROWS = 1200;
constexpr int COLUMNS = 6;

/* Attacks are where just one of two columns is high, which no linear score can tell. */
static void trees_learn_an_interaction_and_weigh_the_kinds_equally(void **)
{
    static float x[ROWS][COLUMNS];
    static hg_forest_example examples[ROWS];
    hg_random random = {4};
    for (size_t i = 0; i < ROWS; i++) {
        for (size_t j = 0; j < COLUMNS; j++)
            x[i][j] = (float)hg_random_unit(&random);
        examples[i] = (hg_forest_example){x[i], (x[i][1] > 0.5) != (x[i][4] > 0.5)};
    }
    hg_parameters set = {};
    hg_forest forest = hg_forest_add(&set, COLUMNS, 1);
    hg_parameters_allocate(&set);
    hg_forest_fit(&forest, examples, ROWS / 2);
    size_t right = 0;
    for (size_t i = ROWS / 2; i < ROWS; i++)
        right += (hg_forest_score(&forest, x[i]) > 0) == examples[i].adversarial;
    assert_in_range(right, ROWS / 2 * 9 / 10, ROWS / 2);

    for (size_t i = 0; i < ROWS; i++)
        examples[i] = (hg_forest_example){x[0], i % 10 == 0};
    hg_forest_fit(&forest, examples, ROWS);
    assert_float_equal(hg_forest_score(&forest, x[0]), 0, 0.1);
    assert_true(hg_forest_is_sound(&forest));
    forest.columns->matrix.values[7] = COLUMNS;
    assert_false(hg_forest_is_sound(&forest));
    hg_parameters_free(&set);
}

/* Writes a guard of one stage, whose one signal has two values, and loads it. */
static int load_trees(hg_guard *guard, const hg_tensor tables[3], hg_error *err)
{
    char path[] = "/tmp/headgate-trees-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    json_t *metadata = json_pack("{ss ss ss ss ss ss ss}", "format", "headgate-guard", "version",
                                 "1", "stages", "margin", "features", "margin", "size.margin", "2",
                                 "threshold", "0", "false_alarm_rate", "0");
    assert_int_equal(hg_artefact_write(path, tables, 3, metadata, err), 0);
    json_decref(metadata);
    *guard = (hg_guard){};
    hg_guard_models_request moved = {
        .model = {.name = "tests/data/models/bert", .precision = HG_FP32}};
    int rc = hg_guard_load(guard, path, &moved, err);
    unlink(path);
    return rc;
}

static const float tree_columns[2][3] = {{0, 1, 0}, {1, 1, 0}};
static const float tree_cuts[2][3] = {{0, 0, 5}, {2, 4, -1}};
static const float tree_leaves[2][8] = {{0, 1, 2, 3, 4, 5, 6, 7}, {0, 10, 20, 30, 40, 50, 60, 70}};
static const hg_tensor two_trees[] = {{"columns.1", "F32", 2, {2, 3}, tree_columns},
                                      {"cuts.1", "F32", 2, {2, 3}, tree_cuts},
                                      {"leaves.1", "F32", 2, {2, 8}, tree_leaves}};

static void a_file_says_how_many_trees_it_has_and_how_deep(void **)
{
    hg_guard guard;
    hg_error err;
    assert_int_equal(load_trees(&guard, two_trees, &err), 0);
    const hg_forest *forest = &guard.stages[0].forest;
    assert_true(hg_forest_score(forest, (float[]){1, 3}) == 6 + 50);
    assert_true(hg_forest_score(forest, (float[]){-2, 5}) == 2 + 60);
    assert_true(hg_forest_score(forest, (float[]){6, 0}) == 5 + 10);
    hg_guard_free(&guard);
}

static void damaged_trees_are_refused(void **)
{
    static float zeros[(1 << 16) + 1];
    const struct {
        size_t place;
        hg_tensor table;
        const char *message;
    } faults[] = {
        {0, {"columns.2", "F32", 2, {2, 3}, zeros}, "columns.1 should hold"},
        {0, {"columns.1", "F32", 1, {6}, zeros}, "columns.1 should hold"},
        {0, {"columns.1", "F32", 2, {0, 3}, zeros}, "columns.1 should hold"},
        {0, {"columns.1", "F32", 2, {2, 0}, zeros}, "columns.1 should hold"},
        {0, {"columns.1", "F32", 2, {2, 17}, zeros}, "columns.1 should hold"},
        {0, {"columns.1", "F32", 2, {HG_COUNT(zeros), 1}, zeros}, "columns.1 should hold"},
        {0, {"columns.1", "F32", 2, {2, 3}, (float[6]){[5] = 2}}, "the trees are damaged"},
        {1, {"cuts.1", "F32", 2, {3, 2}, zeros}, "cuts.1 should have the shape 2 x 3"},
        {2, {"leaves.1", "F32", 2, {2, 4}, zeros}, "leaves.1 should have the shape 2 x 8"},
    };
    for (size_t i = 0; i < HG_COUNT(faults); i++) {
        hg_tensor tables[] = {two_trees[0], two_trees[1], two_trees[2]};
        tables[faults[i].place] = faults[i].table;
        hg_guard guard;
        hg_error err;
        assert_int_equal(load_trees(&guard, tables, &err), -1);
        assert_non_null(strstr(err.message, faults[i].message));
        hg_guard_free(&guard);
    }
}

/* Two clusters, and a tenth of the first class far from both, which a plain fit would cover. */
static void density_is_by_class_and_ignores_outliers(void **)
{
    constexpr int COUNT = 200;
    static float x[COUNT][COLUMNS];
    size_t targets[COUNT];
    hg_random random = {5};
    for (size_t i = 0; i < COUNT; i++) {
        targets[i] = i % 2;
        for (size_t j = 0; j < COLUMNS; j++)
            x[i][j] = (float)(hg_random_unit(&random) + (i % 20 ? 2.0 * (double)targets[i] : -3));
    }
    hg_parameters set = {};
    hg_density density = hg_density_fit(&set, x[0], targets, COUNT, COLUMNS, 2);
    double worst_inlier = -INFINITY, best_outlier = INFINITY;
    for (size_t i = 0; i < COUNT; i++) {
        double own = hg_density_surprise(&density, x[i], targets[i]);
        if (i % 20 == 0) {
            best_outlier = fmin(best_outlier, own);
            continue;
        }
        worst_inlier = fmax(worst_inlier, own);
        assert_true(own < hg_density_surprise(&density, x[i], !targets[i]));
    }
    assert_true(worst_inlier < best_outlier);
    hg_parameters_free(&set);
}

static void a_common_word_is_counted_past_the_reach_of_a_float(void **)
{
    constexpr int TIMES = (1 << 24) + 64;
    hg_profile profile = {.classes = 2};
    for (size_t i = 0; i < TIMES; i++)
        hg_profile_count(&profile, hg_str_of("the"), 1);
    assert_int_equal((size_t)hg_profile_frequency(&profile, hg_str_of("the")), TIMES);
    hg_profile_free(&profile);
}

/* GSL aborts on a matrix that it cannot factor. */
static void a_density_fits_degenerate_states(void **)
{
    enum { COUNT = 40, HIDDEN_SIZE = 4 };
    const float spreads[] = {0, 1e-20F, 1e-3F, 3e38F};
    for (size_t kind = 0; kind < HG_COUNT(spreads); kind++) {
        float x[COUNT * HIDDEN_SIZE];
        for (size_t i = 0; i < HG_COUNT(x); i++)
            x[i] = spreads[kind] * (float)((int)(i / HIDDEN_SIZE % 3) - 1);
        hg_parameters set = {};
        hg_density density = hg_density_fit(&set, x, (size_t[COUNT]){1}, COUNT, HIDDEN_SIZE, 3);
        for (size_t class = 0; class < 3; class++)
            assert_true(isfinite(hg_density_surprise(&density, x, class)));
        hg_parameters_free(&set);
    }
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_common_word_is_counted_past_the_reach_of_a_float),
        cmocka_unit_test(one_percent_takes_299_texts),
        cmocka_unit_test(a_repeated_text_raises_the_threshold_as_far_as_its_copies_demand),
        cmocka_unit_test(a_density_fits_degenerate_states),
        cmocka_unit_test(allows_as_many_alarms_as_the_binomial_does),
        cmocka_unit_test(breaks_its_promise_one_time_in_twenty),
        cmocka_unit_test(trees_learn_an_interaction_and_weigh_the_kinds_equally),
        cmocka_unit_test(a_file_says_how_many_trees_it_has_and_how_deep),
        cmocka_unit_test(damaged_trees_are_refused),
        cmocka_unit_test(density_is_by_class_and_ignores_outliers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
