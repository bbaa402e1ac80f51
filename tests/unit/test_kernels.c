/* The kernels on floats, in every table, against plain loops in double: at each length around the
 * vector widths, and on extreme values. The int16 kernels are in test_products.c. */
#include <float.h>
#include <math.h>

#include "numbers.h"

constexpr int LONGEST = 67;
constexpr float UNTOUCHED = 12345;

/* Random values, and one after them that assert_ends_at looks for. */
static float *guarded(size_t count, double spread)
{
    float *values = random_floats(count + 1, spread);
    values[count] = UNTOUCHED;
    return values;
}

static void assert_ends_at(const float *values, size_t count)
{
    assert_true(values[count] == UNTOUCHED);
}

/* Within `tolerance` of the expected value's size, or of 1 if that is larger. */
static void assert_like(float value, double expected, double tolerance)
{
    if (isnan(expected))
        assert_true(isnan(value));
    else if (value != expected)
        assert_near(&value, &expected, 1, tolerance * fmin(fmax(fabs(expected), 1), FLT_MAX));
}

static void check_activation(const hg_kernels *kernels, hg_activation kind, const float *x,
                             size_t count)
{
    float *y = guarded(count, 1), *dy = guarded(count, 1), *given = copy_of(dy, count);
    kernels->activate(kind, x, y, count);
    kernels->activate_back(kind, x, dy, count);
    for (size_t i = 0; i < count; i++) {
        assert_like(y[i], plain_activation(kind, x[i]), 1e-6);
        double step = 1e-6 * fmax(fabsf(x[i]), 1);
        double rise = plain_activation(kind, x[i] + step) - plain_activation(kind, x[i] - step);
        double slope = kind == HG_RELU ? x[i] > 0 : rise / (2 * step);
        assert_like(dy[i], given[i] * slope, 5e-6);
    }
    assert_ends_at(y, count);
    assert_ends_at(dy, count);
}

static void check_activations(hg_compute *compute)
{
    static const float sizes[] = {0,     FLT_TRUE_MIN, FLT_MIN, 1e-20F, 12.6F, 12.7F, 40,
                                  79.9F, 80.1F,        89,      1e7F,   1e13F, 2e19F, FLT_MAX};
    for (hg_activation kind = HG_GELU; kind <= HG_SIGMOID; kind++) {
        for (size_t count = 0; count <= LONGEST; count++)
            check_activation(compute->kernels, kind, random_floats(count, 6), count);
        for (size_t i = 0; i < HG_COUNT(sizes); i++)
            check_activation(compute->kernels, kind, (float[]){sizes[i], -sizes[i]}, 2);

        float x[] = {INFINITY, -INFINITY, NAN}, y[3];
        compute->kernels->activate(kind, x, y, 3);
        assert_like(y[0], plain_activation(kind, x[0]), 0);
        assert_like(y[1], plain_activation(kind, x[1]), 0);
        assert_true(isnan(y[2]));
    }
}

static void check_norm_of(const hg_kernels *kernels, const float *x, size_t width, float epsilon)
{
    hg_norm norm = {random_floats(width, 1), random_floats(width, 1), width, epsilon};
    float *y = guarded(width, 1), *dx = guarded(width, 1), *dy = copy_of(dx, width);
    float *products = guarded(width, 1);
    kernels->normalise(norm, x, y);
    kernels->normalise_back(norm, x, dx, products);

    double n = (double)width, mean = 0, variance = 0, sum = 0, along = 0;
    for (size_t i = 0; i < width; i++)
        mean += x[i] / n;
    for (size_t i = 0; i < width; i++)
        variance += pow(x[i] - mean, 2) / n;
    double deviation = sqrt(variance + epsilon);
    for (size_t i = 0; i < width; i++) {
        sum += dy[i] * norm.scale[i] / n;
        along += dy[i] * norm.scale[i] * (x[i] - mean) / deviation / n;
    }
    for (size_t i = 0; i < width; i++) {
        double unit = (x[i] - mean) / deviation;
        assert_like(y[i], unit * norm.scale[i] + norm.shift[i], 1e-5);
        assert_like(products[i], dy[i] * unit, 1e-5);
        assert_like((float)(dx[i] * deviation), dy[i] * norm.scale[i] - sum - unit * along, 1e-5);
    }
    assert_ends_at(y, width);
    assert_ends_at(dx, width);
    assert_ends_at(products, width);
}

static void check_norms(hg_compute *compute)
{
    static const double spreads[] = {0, 1e-42, 1e-20, 1e-6, 1e6, 1e18, 1e20, 1e30};
    for (size_t width = 1; width <= LONGEST; width++)
        check_norm_of(compute->kernels, random_floats(width, 1), width, 0.01F);
    for (size_t i = 0; i < HG_COUNT(spreads); i++)
        check_norm_of(compute->kernels, random_floats(37, spreads[i]), 37, 1e-12F);
    check_norm_of(compute->kernels, (float[]){8, 8, 8, 8, 8}, 5, 1e-12F);
    check_norm_of(compute->kernels, (float[]){1, 2, INFINITY}, 3, 1e-12F);
    check_norm_of(compute->kernels, (float[]){1, NAN, 2}, 3, 1e-12F);
}

static void plain_softmax(double *x, size_t count)
{
    double top = -INFINITY, sum = 0;
    for (size_t i = 0; i < count; i++)
        top = fmax(top, x[i]);
    for (size_t i = 0; i < count; i++)
        sum += x[i] = exp(x[i] - top);
    for (size_t i = 0; i < count; i++)
        x[i] /= sum;
}

static void check_softmax_of(const hg_kernels *kernels, const float *x, float scale, size_t count)
{
    float *y = guarded(count, 1);
    double expected[LONGEST];
    for (size_t i = 0; i < count; i++)
        expected[i] = (double)x[i] * scale;
    plain_softmax(expected, count);
    kernels->softmax(x, scale, y, count);
    for (size_t i = 0; i < count; i++) {
        assert_like(y[i], expected[i], 1e-6);
        if (expected[i] > 1e-30)
            assert_like((float)(y[i] / expected[i]), 1, 2e-5);
    }
    assert_ends_at(y, count);
}

static void check_softmax(hg_compute *compute)
{
    static const double spreads[] = {0, 1e-42, 4, 100, FLT_MAX};
    static const float scales[] = {1, 0.125F, 0, -1}, oddities[] = {-INFINITY, INFINITY, NAN};
    for (size_t count = 0; count <= LONGEST; count++) {
        for (size_t i = 0; i < HG_COUNT(spreads); i++)
            check_softmax_of(compute->kernels, random_floats(count, spreads[i]),
                             scales[(count + i) % HG_COUNT(scales)], count);
        for (size_t i = 0; count && i < HG_COUNT(oddities); i++) {
            float *x = random_floats(count, 4);
            x[count % 2 ? count - 1 : 0] = oddities[i];
            check_softmax_of(compute->kernels, x, 1, count);
        }
    }
    /* The lanes past the end must not outweigh these. */
    check_softmax_of(compute->kernels, (float[]){-1000, -1001, -1002}, 1, 3);
}

static void check_sums_of(const hg_kernels *kernels, const float *x, size_t count)
{
    float *other = random_floats(count, 1), *added = guarded(count, 1), *scaled = guarded(count, 1);
    kernels->scale_add(x, 0.3F, other, added, count);
    kernels->scale_add(x, 0.3F, nullptr, scaled, count);
    double sum = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        assert_like(added[i], x[i] * 0.3F + other[i], 0);
        assert_like(scaled[i], x[i] * 0.3F, 0);
        sum += (double)x[i] * other[i];
        size += fabs((double)x[i] * other[i]);
    }
    assert_ends_at(added, count);
    assert_ends_at(scaled, count);
    float dot = kernels->dot(x, other, count);
    if (isfinite(sum))
        assert_near(&dot, &sum, 1, 1e-6 * size + (double)count * FLT_TRUE_MIN);
    else
        assert_like(dot, sum, 0);
}

static void check_sums(hg_compute *compute)
{
    static const double spreads[] = {0, 1e-42, 1, 1e36};
    for (size_t count = 0; count <= LONGEST; count++)
        for (size_t i = 0; i < HG_COUNT(spreads); i++)
            check_sums_of(compute->kernels, random_floats(count, spreads[i]), count);
    check_sums_of(compute->kernels, (float[]){1, -INFINITY, 2}, 3);
    check_sums_of(compute->kernels, (float[]){1, 2, NAN}, 3);
}

/* Any part of the array must get the mask that the plain table gives the whole. */
static void check_dropout(hg_compute *compute)
{
    static const float rates[] = {0, 0.3F, 0.999F};
    float *x = random_floats(LONGEST, 1), *addend = random_floats(LONGEST, 1), whole[LONGEST];
    memcpy(x + 20, (float[]){FLT_TRUE_MIN, FLT_MAX, -INFINITY, NAN, 0}, 5 * sizeof *x);
    for (size_t r = 0; r < HG_COUNT(rates); r++) {
        hg_dropout dropout = {rates[r], UINT64_MAX - r};
        hg_plain_kernels.drop(dropout, 0, x, nullptr, whole, LONGEST);
        for (size_t i = 0; i < LONGEST; i++)
            if (whole[i] != 0 || rates[r] == 0)
                assert_like(whole[i], x[i] / (1 - rates[r]), 2e-7);
        for (size_t first = 0, count = LONGEST; first <= LONGEST; first++, count--) {
            float *y = guarded(count, 1);
            compute->kernels->drop(dropout, first, x + first, addend + first, y, count);
            for (size_t i = 0; i < count; i++)
                assert_like(y[i], whole[first + i] + addend[first + i], 0);
            assert_ends_at(y, count);
        }
    }
}

constexpr int MOST_KEYS = 97;
constexpr int GAP = 3;

/* What attention gives. The gaps between rows belong to other heads. */
typedef struct {
    float *head_outputs, *dqueries, *dkeys, *dvalues;
    double dgate;
} attended;

static void add_plain_query(const hg_head_job *job, const float *dhead_outputs, size_t at,
                            attended *out)
{
    double raw[MOST_KEYS] = {}, weights[MOST_KEYS], dweights[MOST_KEYS] = {}, expected = 0;
    double unit = 1 / sqrt((double)job->size);
    for (size_t k = 0; k < job->key_count; k++) {
        for (size_t i = 0; i < job->size; i++) {
            raw[k] += unit * job->queries[at + i] * job->keys[k * job->stride + i];
            dweights[k] += (double)dhead_outputs[at + i] * job->values[k * job->stride + i];
        }
        weights[k] = raw[k] * job->score_gate;
    }
    plain_softmax(weights, job->key_count);
    for (size_t k = 0; k < job->key_count; k++)
        expected += weights[k] * dweights[k];
    for (size_t k = 0; k < job->key_count; k++) {
        double dscore = weights[k] * (dweights[k] - expected),
               draw = dscore * job->score_gate * unit;
        out->dgate += dscore * raw[k];
        for (size_t i = 0, key = k * job->stride; i < job->size; i++, key++) {
            out->head_outputs[at + i] += (float)(weights[k] * job->values[key]);
            out->dvalues[key] += (float)(weights[k] * dhead_outputs[at + i]);
            out->dqueries[at + i] += (float)(draw * job->keys[key]);
            out->dkeys[key] += (float)(draw * job->queries[at + i]);
        }
    }
}

static float *rows_with_gaps(const hg_head_job *job, size_t rows, double spread, float gap)
{
    float *values = random_floats(rows * job->stride, spread);
    for (size_t i = 0; i < rows * job->stride; i++)
        if (i % job->stride >= job->size)
            values[i] = gap;
    return values;
}

static attended new_attended(const hg_head_job *job, double spread)
{
    return (attended){rows_with_gaps(job, job->query_count, spread, UNTOUCHED),
                      rows_with_gaps(job, job->query_count, spread, UNTOUCHED),
                      rows_with_gaps(job, job->key_count, spread, UNTOUCHED),
                      rows_with_gaps(job, job->key_count, spread, UNTOUCHED), 0};
}

/* The other heads and the scratch hold NaN, which must reach no result. */
static void check_head(const hg_kernels *kernels, hg_head_job job, double spread)
{
    job.stride = job.size + GAP;
    job.queries = rows_with_gaps(&job, job.query_count, spread, NAN);
    job.keys = rows_with_gaps(&job, job.key_count, spread, NAN);
    job.values = rows_with_gaps(&job, job.key_count, 1, NAN);
    const float *dhead_outputs = rows_with_gaps(&job, job.query_count, 1, NAN);
    size_t scratch_size = hg_head_scratch_size(job.key_count, job.size);
    job.scratch = guarded(scratch_size, 0);
    memset(job.scratch, 0xff, scratch_size * sizeof *job.scratch);

    attended fast = new_attended(&job, 1), plain = new_attended(&job, 0);
    kernels->attend(&job, fast.head_outputs);
    float dgate =
        kernels->attend_back(&job, dhead_outputs, fast.dqueries, fast.dkeys, fast.dvalues);
    for (size_t row = 0; row < job.query_count; row++)
        add_plain_query(&job, dhead_outputs, row * job.stride, &plain);
    for (size_t i = 0; i < job.query_count * job.stride; i++) {
        assert_like(fast.head_outputs[i], plain.head_outputs[i], 5e-6);
        assert_like(fast.dqueries[i], plain.dqueries[i], 2e-5);
    }
    for (size_t i = 0; i < job.key_count * job.stride; i++) {
        assert_like(fast.dkeys[i], plain.dkeys[i], 2e-5);
        assert_like(fast.dvalues[i], plain.dvalues[i], 2e-5);
    }
    assert_like(dgate, plain.dgate, 5e-5);
    assert_ends_at(job.scratch, scratch_size);
}

static hg_head_job head_of(size_t queries, size_t keys, size_t size, float gate)
{
    return (hg_head_job){
        .query_count = queries, .key_count = keys, .size = size, .score_gate = gate};
}

static void check_attention(hg_compute *compute)
{
    static const size_t edges[] = {1,  2,  3,  4,  5,  7,  8,  9,  15, 16, 17,
                                   31, 32, 33, 47, 48, 49, 63, 64, 65, 96, MOST_KEYS};
    const hg_kernels *kernels = compute->kernels;
    for (size_t i = 0; i < HG_COUNT(edges); i++) {
        check_head(kernels, head_of(edges[i], edges[i], 3, 0.7F), 1);
        check_head(kernels, head_of(i % 8, 7, edges[i], 1), 1);
    }
    /* Scores that are all equal, and scores so far apart that one key takes all. */
    static const double spreads[] = {0, 1e-42, 1e-20, 1e6, 1e17};
    for (size_t i = 0; i < HG_COUNT(spreads); i++)
        check_head(kernels, head_of(7, 19, 9, 1), spreads[i]);
    check_head(kernels, head_of(7, 19, 9, 0), 1);
}

typedef struct {
    void (*check)(hg_compute *compute);
} kernel_test;

static void in_each_table(void **state)
{
    with_each_table(HG_INT16, ((const kernel_test *)*state)->check);
}

#define KERNEL_TEST(name, check)                                                                   \
    {                                                                                              \
        name, in_each_table, nullptr, nullptr, &(kernel_test)                                      \
        {                                                                                          \
            check                                                                                  \
        }                                                                                          \
    }

int main()
{
    const struct CMUnitTest tests[] = {
        KERNEL_TEST("activate and activate_back", check_activations),
        KERNEL_TEST("normalise and normalise_back", check_norms),
        KERNEL_TEST("softmax", check_softmax),
        KERNEL_TEST("scale_add and dot", check_sums),
        KERNEL_TEST("drop", check_dropout),
        KERNEL_TEST("attend and attend_back", check_attention),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
