/* Matrix products against sums in double. */
#include <float.h>
#include <math.h>

#include "base/random.h"
#include "nn/parameters.h"
#include "numbers.h"

typedef struct {
    size_t rows, inputs, outputs;
} shape;

static const shape shapes[] = {{1, 1, 1},      {0, 8, 8},    {5, 3, 2},
                               {7, 33, 65},    {13, 64, 64}, {6, 17, 129},
                               {40, 300, 200}, {0, 130, 8},  {135, 20, 70}};

/* A vector inside a matrix. */
typedef struct {
    const float *first;
    size_t step;
} line;

/* The int16 error is bounded relative to the two vectors' norms. */
static void assert_dot(float result, line a, line b, size_t depth, double offset)
{
    double sum = 0, a_squares = 0, b_squares = 0;
    for (size_t k = 0; k < depth; k++) {
        double x = a.first[k * a.step], y = b.first[k * b.step];
        sum += x * y;
        a_squares += x * x;
        b_squares += y * y;
    }
    sum += offset;
    assert_near(&result, &sum, 1, 1e-4 * sqrt(a_squares * b_squares) + 1e-6 * fabs(offset));
}

static hg_matrix *packed_matrix(hg_parameters *set, hg_compute *compute, shape s, float *values)
{
    hg_parameter *weight = hg_parameters_add(set, HG_MATRIX_ROLE, s.outputs, s.inputs, "weight");
    weight->matrix.values = values;
    hg_parameter_pack(weight, compute, true);
    return &weight->matrix;
}

static void check_products(hg_compute *compute, shape s, const float *x, float *w, const float *dy,
                           double offsets)
{
    hg_parameters set = {};
    const hg_matrix *weights = packed_matrix(&set, compute, s, w);
    float *bias = random_floats(s.outputs, offsets), *dx = random_floats(s.rows * s.inputs, 1);
    float *addend = random_floats(s.rows * s.outputs, offsets);
    float *y = copy_of(addend, s.rows * s.outputs);
    float *before = random_floats(s.outputs * s.inputs, offsets);
    float *dw = copy_of(before, s.outputs * s.inputs);
    hg_multiply(compute, hg_left_rows_of(compute, x, s.rows, s.inputs), weights, bias, y, y);
    hg_multiply_back(compute, hg_left_rows_of(compute, dy, s.rows, s.outputs), weights, nullptr,
                     dx);
    hg_multiply_outer(compute, dy, x, s.rows, weights, dw);

    for (size_t r = 0; r < s.rows; r++) {
        for (size_t o = 0; o < s.outputs; o++)
            assert_dot(y[r * s.outputs + o], (line){x + r * s.inputs, 1},
                       (line){w + o * s.inputs, 1}, s.inputs, bias[o] + addend[r * s.outputs + o]);
        for (size_t i = 0; i < s.inputs; i++)
            assert_dot(dx[r * s.inputs + i], (line){dy + r * s.outputs, 1}, (line){w + i, s.inputs},
                       s.outputs, 0);
    }
    for (size_t at = 0; at < s.outputs * s.inputs; at++)
        assert_dot(dw[at], (line){s.rows ? dy + at / s.inputs : dy, s.outputs},
                   (line){s.rows ? x + at % s.inputs : x, s.inputs}, s.rows, before[at]);
    hg_parameters_free(&set);
}

static void check_scaled(hg_compute *compute, shape s, double scale, double offsets)
{
    check_products(compute, s, random_floats(s.rows * s.inputs, scale),
                   random_floats(s.outputs * s.inputs, 1), random_floats(s.rows * s.outputs, 1),
                   offsets);
}

static void check_shapes(hg_compute *compute)
{
    for (size_t i = 0; i < HG_COUNT(shapes); i++)
        check_scaled(compute, shapes[i], 1, 1);
}

static void odd_shapes_match_in_both_precisions(void **)
{
    with_each_table(HG_INT16, check_shapes);
    with_each_table(HG_FP32, check_shapes);
}

/* Each side of a vector, a panel, a group of panels and a strip, and every height of tile. */
static void check_edges(hg_compute *compute)
{
    static const size_t edges[] = {1,  2,  3,  4,  5,  7,  8,  9,   15,  16,
                                   17, 31, 32, 33, 63, 64, 65, 127, 128, 129};
    for (size_t i = 0; i < HG_COUNT(edges); i++) {
        check_scaled(compute, (shape){edges[i], 5, 3}, 1, 1);
        check_scaled(compute, (shape){i + 1, 130, edges[i]}, 1, 1);
        check_scaled(compute, (shape){i % 13 + 1, edges[i], 19}, 1, 1);
        check_scaled(compute, (shape){i % 7 + 1, 6, edges[i]}, 1, 1);
    }
}

static void every_edge_of_a_tile_matches(void **)
{
    with_each_table(HG_INT16, check_edges);
}

static void check_extremes_of(hg_compute *compute, shape s)
{
    static const double scales[] = {0, 1e-25, 1e-12, 1e12, 1e25};
    for (size_t i = 0; i < HG_COUNT(scales); i++)
        check_scaled(compute, s, scales[i], 0);
    for (size_t i = 1; i < HG_COUNT(scales); i++)
        check_products(compute, s, random_floats(s.rows * s.inputs, 1 / scales[i]),
                       random_floats(s.outputs * s.inputs, scales[i]),
                       random_floats(s.rows * s.outputs, 1), 0);
    check_products(compute, s, random_floats(s.rows * s.inputs, 1),
                   random_floats(s.outputs * s.inputs, 0), random_floats(s.rows * s.outputs, 0), 1);

    float *x = random_floats(s.rows * s.inputs, 1);
    x[3] = 1e4F;
    memset(x + s.inputs, 0, s.inputs * sizeof *x);
    check_products(compute, s, x, random_floats(s.outputs * s.inputs, 1),
                   random_floats(s.rows * s.outputs, 1), 1);
}

static void check_extremes(hg_compute *compute)
{
    check_extremes_of(compute, (shape){7, 70, 20});
    check_extremes_of(compute, (shape){7, 140, 20});

    /* Equal vectors give the largest sum that int32 must hold. */
    const shape deep = {2, 4096, 2};
    float *same = random_floats(2 * deep.inputs, 1);
    check_products(compute, deep, same, same, random_floats(4, 1), 0);
}

static void extreme_values_stay_accurate(void **)
{
    with_each_table(HG_INT16, check_extremes);
}

/* Vectors that press on int16's and int32's limits: a few equal spikes, and a level whose every
 * element rounds upward. Each meets itself and its negative. */
static void check_saturation(hg_compute *compute)
{
    static const struct {
        size_t depth, filled;
    } cases[] = {{1, 1},   {2, 2},   {37, 1},  {37, 2},  {37, 3},      {137, 1},
                 {137, 2}, {137, 4}, {137, 7}, {137, 8}, {3060, 3060}, {49100, 49100}};
    for (size_t i = 0; i < HG_COUNT(cases); i++) {
        size_t depth = cases[i].depth;
        float *x = random_floats(2 * depth, 0), *y = random_floats(4, 0);
        for (size_t k = 0; k < cases[i].filled; k++) {
            x[k] = 3;
            x[depth + k] = -3;
        }
        hg_parameters set = {};
        const hg_matrix *weights = packed_matrix(&set, compute, (shape){2, depth, 2}, x);
        hg_multiply(compute, hg_left_rows_of(compute, x, 2, depth), weights, nullptr, nullptr, y);
        /* Equal elements all round the same way, by up to half a step on each side. */
        double sum = 9.0 * (double)cases[i].filled, steps = 46000 / sqrt((double)cases[i].filled);
        assert_near(y, (double[]){sum, -sum, -sum, sum}, 4, 1.01 * sum / steps);
        hg_parameters_free(&set);
    }
}

static void the_largest_integers_do_not_overflow(void **)
{
    with_each_table(HG_INT16, check_saturation);
}

/* The integers, `step` pairs apart, times the scale must give x to within half of the scale.
 * That is 0 for a vector below 1e-30, and NaN for one that is not finite. */
static void assert_quantized(line x, size_t depth, const int16_t *quantized, size_t step,
                             float scale)
{
    double largest = 0, sum = 0, squares = 0;
    for (size_t k = 0; k < depth; k++) {
        largest = fmax(largest, fabsf(x.first[k * x.step]));
        sum += x.first[k * x.step];
    }
    assert_int_equal(isnan(scale) != 0, !isfinite(sum));
    for (size_t k = 0; isfinite(sum) && k < hg_round_up(depth, 2); k++) {
        double integer = quantized[(k - k % 2) * step + k % 2];
        double error = fabs(integer * scale - (k < depth ? x.first[k * x.step] : 0));
        assert_true(largest < 1e-30 ? scale == 0 : error <= 0.51 * scale);
        squares += integer * integer;
    }
    assert_true(squares <= INT32_MAX);
    assert_true(!isfinite(sum) || scale <= largest * sqrt((double)depth) / 32766);
}

static void assert_packed(hg_packed packed, size_t vector, line x, size_t depth)
{
    const int16_t *panel = packed.panels + vector / HG_PANEL * hg_panel_size(depth);
    assert_quantized(x, depth, panel + vector % HG_PANEL * 2, HG_PANEL, packed.scales[vector]);
}

static void check_quantizing_of(hg_compute *compute, shape s, float *values)
{
    hg_parameters set = {};
    const hg_matrix *matrix = packed_matrix(&set, compute, s, values);
    hg_packed rows =
        hg_quantized_rows(compute, hg_left_rows_of(compute, values, s.outputs, s.inputs));
    for (size_t r = 0; r < s.outputs; r++) {
        line row = {values + r * s.inputs, 1};
        assert_quantized(row, s.inputs, rows.panels + r * hg_quantized_stride(s.inputs), 1,
                         rows.scales[r]);
        assert_packed(hg_packed_of(matrix, HG_BY_ROW), r, row, s.inputs);
    }
    for (size_t c = 0; c < s.inputs; c++)
        assert_packed(hg_packed_of(matrix, HG_BY_COLUMN), c, (line){values + c, s.inputs},
                      s.outputs);

    memcpy(values, random_floats(s.inputs, 1), s.inputs * sizeof *values);
    hg_matrix_repack_rows(compute, matrix, (int32_t[]){0}, 1);
    for (size_t r = 0; r < s.outputs; r++)
        assert_packed(hg_packed_of(matrix, HG_BY_ROW), r, (line){values + r * s.inputs, 1},
                      s.inputs);
    hg_parameters_free(&set);
}

static void check_quantizing(hg_compute *compute)
{
    static const double spreads[] = {0, 1e-42, 1e-31, 1e-29, 1e-15, 1, 1e15, 1e20, FLT_MAX};
    static const float oddities[] = {0, FLT_MAX, -FLT_TRUE_MIN, -INFINITY, NAN};
    const shape s = {0, 35, 17};
    for (size_t i = 0; i < HG_COUNT(spreads) * HG_COUNT(oddities); i++) {
        float *values = random_floats(s.outputs * s.inputs, spreads[i / HG_COUNT(oddities)]);
        values[s.inputs] = values[s.outputs * s.inputs - 1] = oddities[i % HG_COUNT(oddities)];
        check_quantizing_of(compute, s, values);
    }
}

static void rows_and_panels_hold_any_float_or_say_that_they_cannot(void **)
{
    with_each_table(HG_INT16, check_quantizing);
}

/* Vectors with none to eight spikes of either sign. Every other one has them in the first few
 * places, where a row's meet a column's. */
static float *with_spikes(size_t count, size_t depth, hg_random *random)
{
    float *x = random_floats(count * depth, 1);
    for (size_t i = 0; i < count; i++)
        for (size_t spike = 0; spike < i % 9; spike++)
            x[i * depth + hg_random_below(random, i % 2 ? depth : HG_MIN(depth, 12))] =
                hg_random_below(random, 2) ? 500 : -500;
    return x;
}

static void check_same_sums(hg_compute *compute, const hg_matrix *weights, const float *x,
                            size_t rows)
{
    size_t depth = weights->columns, stride = hg_quantized_stride(depth),
           size = rows * weights->rows;
    float *fast = random_floats(size, 0), *plain = random_floats(size, 1),
          *scales = random_floats(rows, 0);
    hg_multiply(compute, hg_left_rows_of(compute, x, rows, depth), weights, nullptr, nullptr, fast);
    int16_t *quantized = hg_alloc(rows * stride, sizeof *quantized);
    for (size_t r = 0; r < rows; r++)
        scales[r] = compute->kernels->quantize_row(x + r * depth, depth, quantized + r * stride);
    hg_plain_kernels.multiply(&(hg_product){quantized, scales, hg_packed_of(weights, HG_BY_ROW),
                                            rows, weights->rows, depth, nullptr, nullptr, plain},
                              0, weights->rows);
    free(quantized);
    assert_memory_equal(fast, plain, size * sizeof *fast);
}

static void check_spikes(hg_compute *compute)
{
    static const size_t depths[] = {1, 5, 127, 128, 129, 130, 131, 132, 133, 191, 192, 198, 400};
    hg_random random = {3};
    for (size_t i = 0; i < HG_COUNT(depths); i++) {
        const shape s = {9 + i, depths[i], 70};
        hg_parameters set = {};
        float *x = with_spikes(s.rows, s.inputs, &random),
              *w = with_spikes(s.outputs, s.inputs, &random);
        const hg_matrix *weights = packed_matrix(&set, compute, s, w);
        check_same_sums(compute, weights, x, s.rows);

        int32_t changed[35];
        for (size_t k = 0; k < HG_COUNT(changed); k++) {
            changed[k] = (int32_t)(2 * k);
            memcpy(w + 2 * k * s.inputs, x + k % s.rows * s.inputs, s.inputs * sizeof *w);
        }
        hg_matrix_repack_rows(compute, weights, changed, HG_COUNT(changed));
        check_same_sums(compute, weights, x, s.rows);
        check_products(compute, s, x, w, with_spikes(s.rows, s.outputs, &random), 0);
        hg_parameters_free(&set);
    }
}

static void every_table_gives_the_plain_sums_to_the_bit_whatever_the_spikes(void **)
{
    with_each_table(HG_INT16, check_spikes);
}

static void check_independence(hg_compute *compute)
{
    const shape s = {40, 300, 200};
    hg_parameters set = {};
    const hg_matrix *weights =
        packed_matrix(&set, compute, s, random_floats(s.outputs * s.inputs, 1));
    float *x = random_floats(s.rows * s.inputs, 1), *all = random_floats(s.rows * s.outputs, 0);
    float *one = random_floats(s.outputs, 0);
    x[5] = NAN;
    x[s.inputs + 299] = INFINITY;
    hg_multiply(compute, hg_left_rows_of(compute, x, s.rows, s.inputs), weights, nullptr, nullptr,
                all);
    for (size_t i = 0; i < 2 * s.outputs; i++)
        assert_true(isnan(all[i]));
    for (size_t r = 2; r < s.rows; r++) {
        hg_multiply(compute, hg_left_rows_of(compute, x + r * s.inputs, 1, s.inputs), weights,
                    nullptr, nullptr, one);
        assert_memory_equal(one, all + r * s.outputs, s.outputs * sizeof *one);
    }
    hg_parameters_free(&set);
}

static void a_row_does_not_depend_on_its_neighbours_even_if_they_are_not_finite(void **)
{
    with_each_table(HG_INT16, check_independence);
}

int main()
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odd_shapes_match_in_both_precisions),
        cmocka_unit_test(every_edge_of_a_tile_matches),
        cmocka_unit_test(extreme_values_stay_accurate),
        cmocka_unit_test(the_largest_integers_do_not_overflow),
        cmocka_unit_test(rows_and_panels_hold_any_float_or_say_that_they_cannot),
        cmocka_unit_test(every_table_gives_the_plain_sums_to_the_bit_whatever_the_spikes),
        cmocka_unit_test(a_row_does_not_depend_on_its_neighbours_even_if_they_are_not_finite),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
