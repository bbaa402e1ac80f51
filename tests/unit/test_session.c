/* The encoder against transformers and PyTorch autograd (tests/oracle/encoder.py), and against
 * itself. `test_session MODEL GOLDEN` makes the first comparison for any model. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>

#include <cmocka.h>

#include "base/json.h"
#include "model/session.h"

static const char *const gating_names[] = {[HG_GATE_OUTPUTS] = "outputs",
                                           [HG_GATE_SCORES] = "scores"};

/* One model at one precision, with all its golden cases as one ragged batch. */
typedef struct {
    hg_model *model;
    hg_session *session;
    json_t *cases;
    hg_arena arena;
    hg_pass pass;
    size_t classes, gates, states; /* numbers a case */
    bool exact;                    /* int16, whose results do not depend on the batch */
} fixture;

typedef struct {
    float *logits, *first_tokens, *dgates;
} result;

static float *new_floats(fixture *f, size_t each)
{
    return hg_arena_alloc(&f->arena, f->pass.count * each, sizeof(float));
}

/* The arrays called `name` in every case, or in its member `part`, end to end. */
static float *golden(fixture *f, const char *part, const char *name, size_t each)
{
    float *values = new_floats(f, each);
    for (size_t i = 0; i < f->pass.count; i++) {
        json_t *item = json_array_get(f->cases, i);
        json_t *array = json_object_get(part ? json_object_get(item, part) : item, name);
        assert_int_equal(json_array_size(array), each);
        for (size_t j = 0; j < each; j++)
            values[i * each + j] = (float)json_number_value(json_array_get(array, j));
    }
    return values;
}

static const int32_t *ids(fixture *f, const json_t *array)
{
    int32_t *values = hg_arena_alloc(&f->arena, json_array_size(array), sizeof *values);
    for (size_t i = 0; i < json_array_size(array); i++)
        values[i] = (int32_t)json_integer_value(json_array_get(array, i));
    return values;
}

static void read_sequences(fixture *f)
{
    hg_error err = {};
    f->pass.count = json_array_size(f->cases);
    assert_true(f->pass.count > 1);
    hg_sequence *sequences = hg_arena_alloc(&f->arena, f->pass.count, sizeof *sequences);
    for (size_t i = 0; i < f->pass.count; i++) {
        const json_t *item = json_array_get(f->cases, i);
        const json_t *tokens = json_object_get(item, "tokens");
        sequences[i] = (hg_sequence){.tokens = ids(f, tokens),
                                     .segments = ids(f, json_object_get(item, "segments")),
                                     .length = json_array_size(tokens)};
        if (hg_model_check_sequence(f->model, sequences[i], &err) < 0)
            fail_msg("case %zu: %s", i, err.message);
    }
    f->pass.sequences = sequences;
}

typedef void check(fixture *f);

static void check_model(check *run, const char *name, const char *cases, hg_precision precision)
{
    hg_error err = {};
    hg_model_request request = {.name = name, .precision = precision, .backward = true};
    fixture f = {.model = hg_model_load(&request, &err), .exact = precision == HG_INT16};
    if (!f.model || !(f.cases = hg_json_load(cases, &err))) {
        fail_msg("%s", err.message);
        return;
    }
    f.session = hg_session_new(f.model);
    f.classes = f.model->labels.count;
    f.gates = f.model->shape.layers * f.model->shape.heads;
    f.states = f.model->shape.layers * f.model->shape.hidden_size;
    read_sequences(&f);
    f.pass.gates = golden(&f, nullptr, "gates", f.gates);
    for (f.pass.gating = HG_GATE_OUTPUTS; f.pass.gating <= HG_GATE_SCORES; f.pass.gating++)
        run(&f);
    hg_session_free(f.session);
    hg_model_free(f.model);
    json_decref(f.cases);
    hg_arena_free(&f.arena);
}

static void check_precisions(check *run, const char *name, const char *cases)
{
    check_model(run, name, cases, HG_FP32);
    check_model(run, name, cases, HG_INT16);
}

static void check_small_models(check *run)
{
    check_precisions(run, "tests/data/models/bert", "tests/data/encoder/bert.json");
    check_precisions(run, "tests/data/models/distilbert", "tests/data/encoder/distilbert.json");
    check_precisions(run, "tests/data/models/bert-pairs", "tests/data/encoder/bert-pairs.json");
}

static float *forward(fixture *f, hg_pass pass)
{
    const float *logits = hg_session_forward(f->session, &pass);
    return memcpy(new_floats(f, f->classes), logits, pass.count * f->classes * sizeof *logits);
}

static const float *golden_dlogits(fixture *f)
{
    return golden(f, gating_names[f->pass.gating], "dlogits", f->classes);
}

/* `pass` holds the cases from `first` on. */
static result both_ways(fixture *f, hg_pass pass, size_t first)
{
    result r = {.first_tokens = new_floats(f, f->states), .dgates = new_floats(f, f->gates)};
    pass.backward_follows = true;
    pass.first_tokens = r.first_tokens;
    r.logits = forward(f, pass);
    hg_session_backward(f->session, golden_dlogits(f) + first * f->classes, r.dgates);
    return r;
}

/* Unlike fmax, keeps a NaN, which then fails every bound. */
static double worse(double a, double b)
{
    return a > b || isnan(a) ? a : b;
}

static double largest_difference(const float *a, const float *b, size_t count)
{
    double worst = 0;
    for (size_t i = 0; i < count; i++)
        worst = worse(worst, fabs((double)a[i] - b[i]));
    return worst;
}

typedef struct {
    double relative, cosine_gap;
} gradient_error;

/* Of the case that is furthest off. */
static gradient_error compare_gradients(const fixture *f, const float *found, const float *wanted)
{
    gradient_error worst = {};
    for (size_t i = 0; i < f->pass.count; i++) {
        double ff = 0, fw = 0, ww = 0, dd = 0;
        for (size_t j = i * f->gates; j < (i + 1) * f->gates; j++) {
            double x = found[j], y = wanted[j];
            ff += x * x, fw += x * y, ww += y * y, dd += (x - y) * (x - y);
        }
        worst.relative = worse(worst.relative, sqrt(dd / ww));
        worst.cosine_gap = worse(worst.cosine_gap, 1 - fw / sqrt(ff * ww));
    }
    return worst;
}

static void expect_within(double error, double bound, const char *what)
{
    if (!(error <= bound))
        fail_msg("%s: off by %g, and %g is allowed", what, error, bound);
}

static void expect_near(const fixture *f, const float *found, const float *wanted, size_t each)
{
    double error = largest_difference(found, wanted, f->pass.count * each);
    expect_within(error, f->exact ? 0.03 : 1e-3, "against transformers");
}

static void expect_same(const fixture *f, const float *a, const float *b, size_t count)
{
    expect_within(largest_difference(a, b, count), f->exact ? 0 : 1e-4, "against another pass");
}

/* `part` holds `count` of the cases in `whole`, from `first` on. */
static void expect_same_result(const fixture *f, result part, result whole, size_t first,
                               size_t count)
{
    expect_same(f, part.logits, whole.logits + first * f->classes, count * f->classes);
    expect_same(f, part.first_tokens, whole.first_tokens + first * f->states, count * f->states);
    expect_same(f, part.dgates, whole.dgates + first * f->gates, count * f->gates);
}

static void check_ungated(fixture *f)
{
    float *logits = new_floats(f, f->classes), *ones = new_floats(f, f->gates);
    hg_session_predict(f->session, f->pass.sequences, f->pass.count, logits);
    expect_near(f, logits, golden(f, nullptr, "logits", f->classes), f->classes);

    hg_pass open = f->pass;
    for (size_t i = 0; i < f->pass.count * f->gates; i++)
        ones[i] = 1;
    open.gates = ones;
    expect_same(f, forward(f, open), logits, f->pass.count * f->classes);
}

static void check_autograd(fixture *f)
{
    const char *gating = gating_names[f->pass.gating];
    result r = both_ways(f, f->pass, 0);
    expect_near(f, r.logits, golden(f, gating, "logits", f->classes), f->classes);
    gradient_error error = compare_gradients(f, r.dgates, golden(f, gating, "dgates", f->gates));
    print_message("# %s, %s gated: gradient off by %.2g, cosine %.7f\n",
                  f->exact ? "int16" : "fp32", gating, error.relative, 1 - error.cosine_gap);
    expect_within(error.cosine_gap, 1e-3, "gradient's cosine");
    expect_within(error.relative, f->exact ? 0.05 : 1e-3, "gradient");
}

static void check_states(fixture *f)
{
    const float *wanted = golden(f, gating_names[f->pass.gating], "first_tokens", f->states);
    expect_near(f, both_ways(f, f->pass, 0).first_tokens, wanted, f->states);
}

static void check_finite_differences(fixture *f)
{
    if (f->exact)
        return; /* rounding to int16 is a step function */
    const float step = 1.0F / 64, *dlogits = golden_dlogits(f);
    float *gates = golden(f, nullptr, "gates", f->gates), *slopes = new_floats(f, f->gates);
    hg_pass moved = f->pass;
    moved.gates = gates;
    memset(slopes, 0, f->pass.count * f->gates * sizeof *slopes);
    for (size_t gate = 0; gate < f->gates; gate++) {
        /* The five-point rule: score gating curves too much for the two-point one. */
        const float places[] = {-2, -1, 1, 2}, weights[] = {1, -8, 8, -1};
        for (size_t k = 0; k < HG_COUNT(places); k++) {
            for (size_t at = gate; at < f->pass.count * f->gates; at += f->gates)
                gates[at] = f->pass.gates[at] + places[k] * step;
            const float *logits = hg_session_forward(f->session, &moved);
            for (size_t i = 0; i < f->pass.count * f->classes; i++)
                slopes[i / f->classes * f->gates + gate] +=
                    weights[k] * dlogits[i] * logits[i] / (12 * step);
        }
        memcpy(gates, f->pass.gates, f->pass.count * f->gates * sizeof *gates);
    }
    /* As one vector: a case with almost no gradient has only the logits' rounding to show. */
    fixture whole = {.pass.count = 1, .gates = f->pass.count * f->gates};
    gradient_error error = compare_gradients(&whole, both_ways(f, f->pass, 0).dgates, slopes);
    expect_within(error.relative, 0.005, "finite differences");
}

static void check_shortcuts(fixture *f)
{
    hg_pass plain = f->pass;
    plain.skip_nothing = true;
    result whole = both_ways(f, plain, 0);
    expect_same_result(f, both_ways(f, f->pass, 0), whole, 0, f->pass.count);
    /* Heads that are off can be left out only when no gradient is wanted. */
    expect_same(f, forward(f, f->pass), whole.logits, f->pass.count * f->classes);
}

static void check_reuse(fixture *f)
{
    result fresh = both_ways(f, f->pass, 0);
    float *closed = new_floats(f, f->gates);
    memset(closed, 0, f->pass.count * f->gates * sizeof *closed);
    hg_pass again = f->pass;
    again.same_sequences = true;
    /* Whatever the pass before it did, skipped or kept. */
    for (unsigned kind = 0; kind < 8; kind++) {
        hg_pass before = f->pass;
        before.gates = kind & 1U ? closed : nullptr;
        before.gating = kind & 2U ? HG_GATE_SCORES : HG_GATE_OUTPUTS;
        before.backward_follows = kind & 4U;
        forward(f, before);
        expect_same_result(f, both_ways(f, again, 0), fresh, 0, f->pass.count);
        expect_same(f, forward(f, again), fresh.logits, f->pass.count * f->classes);
    }
}

static void check_alone(fixture *f)
{
    result together = both_ways(f, f->pass, 0);
    for (size_t i = 0; i < f->pass.count; i++) {
        hg_pass alone = f->pass;
        alone.sequences += i;
        alone.gates += i * f->gates;
        alone.count = 1;
        expect_same_result(f, both_ways(f, alone, i), together, i, 1);
    }
}

static void check_threads(fixture *f)
{
    result one = both_ways(f, f->pass, 0);
    hg_compute_use_threads(hg_session_compute(f->session), 3);
    expect_same_result(f, both_ways(f, f->pass, 0), one, 0, f->pass.count);
    hg_compute_use_threads(hg_session_compute(f->session), 1);
}

static void on_small_models(void **state)
{
    check_small_models(*(check **)*state);
}

static void given_model_matches_autograd(void **state)
{
    char **argv = *state;
    check_precisions(check_autograd, argv[1], argv[2]);
}

#define CHECK(title, function)                                                                     \
    {                                                                                              \
        .name = (title),                                                                           \
        .test_func = on_small_models,                                                              \
        .initial_state = (check *[]){function},                                                    \
    }

int main(int argc, char **argv)
{
    const struct CMUnitTest given[] = {
        cmocka_unit_test_prestate(given_model_matches_autograd, argv)};
    const struct CMUnitTest small[] = {
        CHECK("logits match transformers, and open gates change nothing", check_ungated),
        CHECK("gated logits and gate gradients match autograd", check_autograd),
        CHECK("each layer's first token matches transformers", check_states),
        CHECK("gate gradients match finite differences", check_finite_differences),
        CHECK("shortcuts change nothing", check_shortcuts),
        CHECK("reusing the first layer changes nothing", check_reuse),
        CHECK("a sequence gives the same alone as in a batch", check_alone),
        CHECK("threads change nothing", check_threads),
    };
    return argc == 3 ? cmocka_run_group_tests(given, nullptr, nullptr)
                     : cmocka_run_group_tests(small, nullptr, nullptr);
}
