/* Row operations and attention against plain versions in double, and their gradients against
 * finite differences of those. */
#include <math.h>

#include "compute/attention.h"
#include "compute/convolution.h"
#include "nn/optimizer.h"
#include "numbers.h"

constexpr double STEP = 1e-5;

static void check_activations(hg_compute *compute)
{
    constexpr int COUNT = 501;
    for (hg_activation kind = HG_GELU; kind <= HG_SIGMOID; kind++) {
        float *x = random_floats(COUNT, 8), *y = random_floats(COUNT, 0),
              *dy = random_floats(COUNT, 1);
        x[0] = -1e4F;
        x[1] = 200;
        double values[COUNT], slopes[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            values[i] = plain_activation(kind, x[i]);
            slopes[i] =
                dy[i] *
                (plain_activation(kind, x[i] + STEP) - plain_activation(kind, x[i] - STEP)) /
                (2 * STEP);
        }
        hg_activate(compute, kind, x, y, COUNT);
        hg_activate_back(compute, kind, x, dy, COUNT);
        assert_near(y, values, COUNT, 2e-6);
        assert_near(dy, slopes, COUNT, 5e-6);
    }
}

static void activations_and_their_slopes(void **)
{
    with_each_table(HG_INT16, check_activations);
}

/* A function of `inputs`, weighted by `weights` into one number. It may also store its outputs. */
typedef double weighted(const double *inputs, const float *weights, double *outputs);

static double *widened(const float *values, size_t count)
{
    double *wide = hg_alloc(count, sizeof *wide);
    for (size_t i = 0; i < count; i++)
        wide[i] = values[i];
    return wide;
}

/* Checks the outputs, and every `stride`th gradient. */
static void assert_matches(weighted *plain, const float *inputs, const float *gradient,
                           size_t count, size_t stride, const float *weights, const float *outputs,
                           size_t output_count)
{
    double *wide = widened(inputs, count), *expected = widened(outputs, output_count);
    plain(wide, weights, expected);
    assert_near(outputs, expected, output_count, 5e-6);
    for (size_t i = count - 1; i<count; i -= i + 8> count ? 1 : stride) {
        wide[i] = inputs[i] + STEP;
        double above = plain(wide, weights, expected);
        wide[i] = inputs[i] - STEP;
        double slope = (above - plain(wide, weights, expected)) / (2 * STEP);
        wide[i] = inputs[i];
        assert_near(gradient + i, &slope, 1, 5e-5);
    }
    free(wide);
    free(expected);
}

/* The inputs are the rows, then the scale, then the shift. */
constexpr int NORM_WIDTH = 37;
constexpr int NORM_SIZE = 3 * NORM_WIDTH;
constexpr int NORM_INPUTS = NORM_SIZE + 2 * NORM_WIDTH;

static double plain_norm(const double *x, const float *weights, double *y)
{
    const double *scale = x + NORM_SIZE, *shift = scale + NORM_WIDTH;
    double total = 0;
    for (size_t row = 0; row < NORM_SIZE; row += NORM_WIDTH) {
        double mean = 0, variance = 0;
        for (size_t i = 0; i < NORM_WIDTH; i++)
            mean += x[row + i] / NORM_WIDTH;
        for (size_t i = 0; i < NORM_WIDTH; i++)
            variance += pow(x[row + i] - mean, 2) / NORM_WIDTH;
        for (size_t i = 0; i < NORM_WIDTH; i++) {
            y[row + i] = (x[row + i] - mean) / sqrt(variance + 0.01) * scale[i] + shift[i];
            total += y[row + i] * weights[row + i];
        }
    }
    return total;
}

static void check_norm(hg_compute *compute)
{
    float *x = random_floats(NORM_INPUTS, 1), *y = random_floats(NORM_SIZE, 0);
    float *weights = random_floats(NORM_SIZE, 1), *gradient = random_floats(NORM_INPUTS, 0);
    hg_norm norm = {x + NORM_SIZE, x + NORM_SIZE + NORM_WIDTH, NORM_WIDTH, 0.01F};
    hg_normalise(compute, norm, x, y, 3);
    memcpy(gradient, weights, NORM_SIZE * sizeof *weights);
    hg_normalise_back(compute, norm, x, gradient, 3, gradient + NORM_SIZE,
                      gradient + NORM_SIZE + NORM_WIDTH);
    assert_matches(plain_norm, x, gradient, NORM_INPUTS, 1, weights, y, NORM_SIZE);
}

static void layer_norm_and_its_gradients(void **)
{
    with_each_table(HG_INT16, check_norm);
}

/* Three sequences: one longer than a block of queries, one with a single query, one with none.
 * The inputs are the queries, keys, values and score gates. */
constexpr int HEADS = 2;
constexpr int SIZE = 19;
constexpr int WIDTH = HEADS * SIZE;
constexpr int QUERIES = 54 * WIDTH;
constexpr int KEYS = 61 * WIDTH;
constexpr int GATES_AT = QUERIES + 2 * KEYS;
constexpr int ATTENTION_INPUTS = GATES_AT + 3 * HEADS;
static const int32_t key_starts[] = {0, 53, 58, 61}, query_starts[] = {0, 53, 54, 54};

static void plain_head(const double *query, const double *keys, size_t count, double gate,
                       double *y)
{
    double total = 0;
    memset(y, 0, SIZE * sizeof *y);
    for (const double *key = keys; key < keys + count * WIDTH; key += WIDTH) {
        double score = 0;
        for (size_t i = 0; i < SIZE; i++)
            score += query[i] * key[i];
        double weight = exp(gate * score / sqrt(SIZE));
        total += weight;
        for (size_t i = 0; i < SIZE; i++)
            y[i] += weight * key[KEYS + i];
    }
    for (size_t i = 0; i < SIZE; i++)
        y[i] /= total;
}

static double plain_attention(const double *x, const float *weights, double *y)
{
    double total = 0;
    for (size_t at = 0; at < QUERIES; at += SIZE) {
        size_t sequence = at / WIDTH >= (size_t)query_starts[1],
               first = (size_t)key_starts[sequence];
        plain_head(x + at, x + QUERIES + first * WIDTH + at % WIDTH,
                   (size_t)key_starts[sequence + 1] - first,
                   x[GATES_AT + sequence * HEADS + at / SIZE % HEADS], y + at);
    }
    for (size_t i = 0; i < QUERIES; i++)
        total += y[i] * weights[i];
    return total;
}

static hg_attention attention_on(const float *x, hg_dropout dropout)
{
    return (hg_attention){.batch = {3, HEADS, WIDTH, key_starts, query_starts, HEADS},
                          .queries = x,
                          .keys = x + QUERIES,
                          .values = x + QUERIES + KEYS,
                          .score_gates = x + GATES_AT,
                          .dropout = dropout};
}

static float *attend_both_ways(hg_compute *compute, hg_attention attention, const float *weights,
                               float *y)
{
    float *d = random_floats(ATTENTION_INPUTS, 1);
    hg_attend(compute, &attention, y);
    hg_attend_back(compute, &attention, weights,
                   &(hg_attention_gradients){d, d + QUERIES, d + QUERIES + KEYS, d + GATES_AT});
    return d;
}

static void check_attention(hg_compute *compute)
{
    float *x = random_floats(ATTENTION_INPUTS, 1.5), *y = random_floats(QUERIES, 1);
    float *weights = random_floats(QUERIES, 1);
    float *gradient = attend_both_ways(compute, attention_on(x, (hg_dropout){}), weights, y);
    assert_matches(plain_attention, x, gradient, ATTENTION_INPUTS, 199, weights, y, QUERIES);
}

static void attention_and_its_gradients(void **)
{
    with_each_table(HG_INT16, check_attention);
}

/* The mask has no plain twin, so the forward pass itself is differenced, along the gradient. */
static void check_attention_dropout(hg_compute *compute)
{
    const hg_dropout dropout = {0.3F, 5};
    float *x = random_floats(ATTENTION_INPUTS, 1), *y = random_floats(QUERIES, 0);
    float *weights = random_floats(QUERIES, 1), *moved = random_floats(ATTENTION_INPUTS, 0);
    float *gradient = attend_both_ways(compute, attention_on(x, dropout), weights, y);
    double slope = 0, step = 0.01;
    for (int sign = -1; sign <= 1; sign += 2) {
        for (size_t i = 0; i < ATTENTION_INPUTS; i++)
            moved[i] = x[i] + (float)(sign * step) * gradient[i];
        hg_attention attention = attention_on(moved, dropout);
        hg_attend(compute, &attention, y);
        slope += (float)sign * compute->kernels->dot(y, weights, QUERIES) / (2 * step);
    }
    float squares = compute->kernels->dot(gradient, gradient, ATTENTION_INPUTS);
    assert_near(&squares, &slope, 1, 2e-3 * slope);
}

static void attention_drops_the_same_scores_in_both_directions(void **)
{
    with_each_table(HG_INT16, check_attention_dropout);
}

static void check_dropout(hg_compute *compute)
{
    constexpr int COUNT = 100003;
    float *x = random_floats(COUNT, 1), *first = copy_of(x, COUNT), *second = copy_of(x, COUNT);
    hg_drop(compute, (hg_dropout){0.2F, hg_seed_for(1, 0)}, x, nullptr, first, COUNT);
    hg_drop(compute, (hg_dropout){0.2F, hg_seed_for(1, 1)}, x, nullptr, second, COUNT);
    size_t dropped = 0, in_both = 0, in_a_row = 0;
    for (size_t i = 1; i < COUNT; i++) {
        assert_true(first[i] == 0 || first[i] == x[i] * 1.25F);
        dropped += first[i] == 0;
        in_both += first[i] == 0 && second[i] == 0;
        in_a_row += first[i] == 0 && first[i - 1] == 0;
    }
    assert_in_range(dropped, 19500, 20500);
    assert_in_range(in_both, 3700, 4300);
    assert_in_range(in_a_row, 3700, 4300);
}

static void dropout_masks_have_their_rate_and_are_independent(void **)
{
    with_each_table(HG_INT16, check_dropout);
}

constexpr int MAPS = 2;
constexpr int POSITIONS = 10;
constexpr int CHANNELS = 16;
constexpr int OUTPUTS = 48;
constexpr int TAPS = 3;
constexpr int WINDOWS = POSITIONS - TAPS + 1;
constexpr int WINDOW = TAPS * CHANNELS;
constexpr int CONVOLVED = MAPS * WINDOWS * OUTPUTS;
constexpr int FILTERS_AT = MAPS * POSITIONS * CHANNELS;
constexpr int BIAS_AT = FILTERS_AT + OUTPUTS * WINDOW;

static double plain_convolution(const double *inputs, const float *weights, double *outputs)
{
    double sum = 0;
    for (size_t i = 0; i < CONVOLVED; i++) {
        size_t output = i % OUTPUTS, window = i / OUTPUTS % WINDOWS, map = i / OUTPUTS / WINDOWS;
        outputs[i] = inputs[BIAS_AT + output];
        for (size_t k = 0; k < WINDOW; k++)
            outputs[i] += inputs[(map * POSITIONS + window) * CHANNELS + k] *
                          inputs[FILTERS_AT + output * WINDOW + k];
        sum += outputs[i] * weights[i];
    }
    return sum;
}

static void check_convolution(hg_compute *compute)
{
    float *inputs = random_floats(BIAS_AT + OUTPUTS, 0.5),
          *gradient = random_floats(BIAS_AT + OUTPUTS, 0);
    float *y = random_floats(CONVOLVED, 1), *dy = random_floats(CONVOLVED, 1);
    hg_convolution c = {MAPS, POSITIONS,           CHANNELS,        OUTPUTS,
                        TAPS, inputs + FILTERS_AT, inputs + BIAS_AT};
    hg_convolve(compute, c, inputs, y);
    hg_convolve_learn(compute, c, inputs, dy, gradient + FILTERS_AT, gradient + BIAS_AT);
    hg_convolve_back(compute, c, dy, gradient);
    assert_matches(plain_convolution, inputs, gradient, BIAS_AT + OUTPUTS, 101, dy, y, CONVOLVED);
}

static void convolution_and_its_gradients(void **)
{
    with_each_table(HG_FP32, check_convolution);
}

static void check_divergence(hg_compute *compute)
{
    static const float last_gradients[] = {1, INFINITY, NAN};
    for (size_t i = 0; i < 4 * HG_COUNT(last_gradients); i++) {
        hg_parameters set = {};
        hg_parameter *weight = hg_parameters_add(&set, HG_MATRIX_ROLE, 70, 5, "weight");
        hg_parameter_draw_uniform(&set, weight, 1, 1);
        hg_parameters_pack(&set, compute, true);
        hg_adam adam = HG_STANDARD_ADAM;
        adam.clip = i % 2 ? 1 : 0;
        adam.beta1 = i / 2 % 2 ? 0.9 : 0;
        hg_optimizer *optimizer = hg_optimizer_new(&set, adam);
        weight->gradient[hg_parameter_size(weight) - 1] = last_gradients[i / 4];
        assert_int_equal(hg_optimizer_step(optimizer, compute, 0.1), i / 4 == 0);
        hg_optimizer_free(optimizer);
        hg_parameters_free(&set);
    }
}

static void a_step_notices_a_gradient_that_is_not_finite(void **)
{
    with_each_table(HG_INT16, check_divergence);
    with_each_table(HG_FP32, check_divergence);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(activations_and_their_slopes),
        cmocka_unit_test(layer_norm_and_its_gradients),
        cmocka_unit_test(convolution_and_its_gradients),
        cmocka_unit_test(a_step_notices_a_gradient_that_is_not_finite),
        cmocka_unit_test(attention_and_its_gradients),
        cmocka_unit_test(attention_drops_the_same_scores_in_both_directions),
        cmocka_unit_test(dropout_masks_have_their_rate_and_are_independent),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
