/* Matrix products against sums in double. */
#include <math.h>

#include "nn/parameters.h"
#include "numbers.h"

typedef struct {
    size_t rows, inputs, outputs;
} shape;

static const shape shapes[] = {{1, 1, 1},    {0, 8, 8},    {5, 3, 2},     {7, 33, 65},
                               {13, 64, 64}, {6, 17, 129}, {40, 300, 200}};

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
    hg_parameter_pack(set, weight, compute, true);
    return &weight->matrix;
}

static void check_products(hg_compute *compute, shape s, const float *x, float *w, const float *dy,
                           double offsets)
{
    hg_parameters set = {0};
    const hg_matrix *weights = packed_matrix(&set, compute, s, w);
    float *bias = random_floats(s.outputs, offsets), *dx = random_floats(s.rows * s.inputs, 1);
    float *addend = random_floats(s.rows * s.outputs, offsets);
    float *y = copy_of(addend, s.rows * s.outputs);
    float *before = random_floats(s.outputs * s.inputs, offsets);
    float *dw = copy_of(before, s.outputs * s.inputs);
    hg_multiply(compute, hg_left_rows_of(compute, x, s.rows, s.inputs), weights, bias, y, y);
    hg_multiply_back(compute, hg_left_rows_of(compute, dy, s.rows, s.outputs), weights, NULL, dx);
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

static void odd_shapes_match_in_both_precisions(void **state)
{
    (void)state;
    with_each_table(HG_INT16, check_shapes);
    with_each_table(HG_FP32, check_shapes);
}

static void check_extremes(hg_compute *compute)
{
    const shape s = {7, 70, 20};
    static const double scales[] = {0, 1e-25, 1e-12, 1e12, 1e25};
    for (size_t i = 0; i < HG_COUNT(scales); i++)
        check_scaled(compute, s, scales[i], 0);

    float *x = random_floats(s.rows * s.inputs, 1);
    x[3] = 1e4F;
    memset(x + s.inputs, 0, s.inputs * sizeof *x);
    check_products(compute, s, x, random_floats(s.outputs * s.inputs, 1),
                   random_floats(s.rows * s.outputs, 1), 1);

    /* Equal vectors give the largest sum that int32 must hold. */
    const shape deep = {2, 4096, 2};
    float *same = random_floats(2 * deep.inputs, 1);
    check_products(compute, deep, same, same, random_floats(4, 1), 0);
}

static void extreme_values_stay_accurate(void **state)
{
    (void)state;
    with_each_table(HG_INT16, check_extremes);
}

static void check_independence(hg_compute *compute)
{
    const shape s = {40, 300, 200};
    hg_parameters set = {0};
    const hg_matrix *weights =
        packed_matrix(&set, compute, s, random_floats(s.outputs * s.inputs, 1));
    float *x = random_floats(s.rows * s.inputs, 1), *all = random_floats(s.rows * s.outputs, 0);
    float *one = random_floats(s.outputs, 0);
    x[5] = NAN;
    x[s.inputs + 299] = INFINITY;
    hg_multiply(compute, hg_left_rows_of(compute, x, s.rows, s.inputs), weights, NULL, NULL, all);
    for (size_t i = 0; i < 2 * s.outputs; i++)
        assert_true(isnan(all[i]));
    for (size_t r = 2; r < s.rows; r++) {
        hg_multiply(compute, hg_left_rows_of(compute, x + r * s.inputs, 1, s.inputs), weights, NULL,
                    NULL, one);
        assert_memory_equal(one, all + r * s.outputs, s.outputs * sizeof *one);
    }
    hg_parameters_free(&set);
}

static void a_row_does_not_depend_on_its_neighbours_even_if_they_are_not_finite(void **state)
{
    (void)state;
    with_each_table(HG_INT16, check_independence);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(odd_shapes_match_in_both_precisions),
        cmocka_unit_test(extreme_values_stay_accurate),
        cmocka_unit_test(a_row_does_not_depend_on_its_neighbours_even_if_they_are_not_finite),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
