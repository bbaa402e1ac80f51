#include "ml/density.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_sort.h>
#include <math.h>

constexpr int CONCENTRATION_STEPS = 20;
constexpr int EXAMPLES_PER_COMPONENT = 4;
constexpr int LANES = 8;
constexpr double RIDGE = 1e-6;
constexpr double LEAST_VARIANCE = 1e-12;

hg_density hg_density_add(hg_parameters *set, size_t hidden_size, size_t classes, size_t landmarks,
                          size_t components)
{
    hg_density density;
    density.landmarks = hg_parameters_add(set, HG_TABLE_ROLE, landmarks, hidden_size, "landmarks");
    density.projection = hg_parameters_add(set, HG_TABLE_ROLE, components, landmarks, "projection");
    density.means = hg_parameters_add(set, HG_TABLE_ROLE, classes, components, "means");
    density.factors =
        hg_parameters_add(set, HG_TABLE_ROLE, classes * components, components, "factors");
    return density;
}

/* The radial kernel, at scikit-learn's default width. */
static double kernel(const float *a, const float *b, size_t hidden_size)
{
    float sums[LANES] = {};
    size_t i = 0;
    for (; i + LANES <= hidden_size; i += LANES)
        for (size_t j = 0; j < LANES; j++)
            sums[j] += (a[i + j] - b[i + j]) * (a[i + j] - b[i + j]);
    double squares = 0;
    for (; i < hidden_size; i++)
        squares += (double)(a[i] - b[i]) * (a[i] - b[i]);
    for (size_t j = 0; j < LANES; j++)
        squares += sums[j];
    return exp(-squares / (double)hidden_size);
}

/* The centring of the kernel only shifts the result, so it is left to the means. */
static void project(const hg_density *density, const float *x, double *z)
{
    const hg_matrix *landmarks = &density->landmarks->matrix, *axes = &density->projection->matrix;
    double near[HG_MAX_LANDMARKS];
    for (size_t i = 0; i < axes->columns; i++)
        near[i] = kernel(x, landmarks->values + i * landmarks->columns, landmarks->columns);
    for (size_t c = 0; c < axes->rows; c++) {
        z[c] = 0;
        for (size_t i = 0; i < axes->columns; i++)
            z[c] += axes->values[c * axes->columns + i] * near[i];
    }
}

static gsl_matrix *centred_kernel(const hg_matrix *x)
{
    size_t n = x->rows;
    gsl_matrix *k = gsl_matrix_alloc(n, n);
    double *means = hg_alloc(n, sizeof *means), mean = 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++) {
            double value =
                kernel(x->values + i * x->columns, x->values + j * x->columns, x->columns);
            gsl_matrix_set(k, i, j, value);
            means[i] += value / (double)n;
            mean += value / (double)(n * n);
        }
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            *gsl_matrix_ptr(k, i, j) += mean - means[i] - means[j];
    free(means);
    return k;
}

static void find_components(const hg_density *density)
{
    const hg_matrix *axes = &density->projection->matrix;
    size_t n = axes->columns;
    gsl_matrix *k = centred_kernel(&density->landmarks->matrix), *vectors = gsl_matrix_alloc(n, n);
    gsl_vector *values = gsl_vector_alloc(n);
    gsl_eigen_symmv_workspace *work = gsl_eigen_symmv_alloc(n);
    gsl_eigen_symmv(k, values, vectors, work);
    gsl_eigen_symmv_sort(values, vectors, GSL_EIGEN_SORT_VAL_DESC);
    for (size_t c = 0; c < axes->rows; c++) {
        double value = gsl_vector_get(values, c), scale = value > 1e-9 ? 1 / sqrt(value) : 0;
        for (size_t i = 0; i < n; i++)
            axes->values[c * n + i] = (float)(gsl_matrix_get(vectors, i, c) * scale);
    }
    gsl_eigen_symmv_free(work);
    gsl_vector_free(values);
    gsl_matrix_free(vectors);
    gsl_matrix_free(k);
}

typedef struct {
    size_t size;
    float *mean, *factor;
} gaussian;

static gaussian gaussian_of(const hg_density *density, size_t class_index)
{
    size_t size = density->means->matrix.columns;
    return (gaussian){size, density->means->matrix.values + class_index * size,
                      density->factors->matrix.values + class_index * size * size};
}

static double squared_distance(gaussian g, const double *z)
{
    double white[HG_MAX_COMPONENTS], squares = 0;
    for (size_t i = 0; i < g.size; i++) {
        double rest = z[i] - g.mean[i];
        for (size_t j = 0; j < i; j++)
            rest -= g.factor[i * g.size + j] * white[j];
        white[i] = rest / g.factor[i * g.size + i];
        squares += white[i] * white[i];
    }
    return squares;
}

static void fit_gaussian(gaussian g, const double *z, const size_t *rows, size_t count)
{
    gsl_matrix *centred = gsl_matrix_alloc(count, g.size);
    gsl_matrix *spread = gsl_matrix_calloc(g.size, g.size);
    for (size_t j = 0; j < g.size; j++) {
        double mean = 0;
        for (size_t i = 0; i < count; i++)
            mean += z[rows[i] * g.size + j] / (double)count;
        for (size_t i = 0; i < count; i++)
            gsl_matrix_set(centred, i, j, z[rows[i] * g.size + j] - mean);
        g.mean[j] = (float)mean;
    }
    gsl_blas_dsyrk(CblasLower, CblasTrans, 1 / (double)count, centred, 0, spread);
    gsl_vector_view variances = gsl_matrix_diagonal(spread);
    gsl_vector_add_constant(&variances.vector,
                            RIDGE * gsl_vector_max(&variances.vector) + LEAST_VARIANCE);
    gsl_linalg_cholesky_decomp1(spread);
    for (size_t i = 0; i < g.size; i++)
        for (size_t j = 0; j <= i; j++)
            g.factor[i * g.size + j] = (float)gsl_matrix_get(spread, i, j);
    gsl_matrix_free(spread);
    gsl_matrix_free(centred);
}

/* Rousseeuw and Van Driessen's steps toward the minimum covariance determinant: each fits the half
 * of the rows that the last fit found nearest. */
static void concentrate(gaussian g, const double *z, const size_t *rows, size_t count)
{
    size_t half = HG_MIN(count, (count + g.size + 1) / 2);
    size_t *nearest = hg_alloc(count, sizeof *nearest);
    double *distances = hg_alloc(count, sizeof *distances);
    fit_gaussian(g, z, rows, count);
    for (int step = 0; step < CONCENTRATION_STEPS; step++) {
        for (size_t i = 0; i < count; i++)
            distances[i] = squared_distance(g, z + rows[i] * g.size);
        gsl_sort_index(nearest, distances, 1, count);
        for (size_t i = 0; i < half; i++)
            nearest[i] = rows[nearest[i]];
        fit_gaussian(g, z, nearest, half);
    }
    free(distances);
    free(nearest);
}

static size_t rows_of_class(const size_t *targets, size_t count, size_t class_index, size_t *rows)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        if (targets[i] == class_index)
            rows[found++] = i;
    if (found >= HG_LEAST_PER_CLASS)
        return found;
    for (size_t i = 0; i < count; i++)
        rows[i] = i;
    return count;
}

hg_density hg_density_fit(hg_parameters *set, const float *x, const size_t *targets, size_t count,
                          size_t hidden_size, size_t classes)
{
    size_t *rows = hg_alloc(count, sizeof *rows), size = HG_MAX_COMPONENTS;
    for (size_t c = 0; c < classes; c++) {
        size_t supported = rows_of_class(targets, count, c, rows) / EXAMPLES_PER_COMPONENT;
        size = HG_MIN(size, supported);
    }
    size_t landmarks = HG_MIN(count, HG_MAX_LANDMARKS);
    hg_density density = hg_density_add(set, hidden_size, classes, landmarks, size);
    hg_parameters_allocate(set);
    for (size_t i = 0; i < landmarks; i++)
        memcpy(density.landmarks->matrix.values + i * hidden_size,
               x + i * count / landmarks * hidden_size, hidden_size * sizeof *x);
    find_components(&density);

    double *z = hg_alloc(count * size, sizeof *z);
    for (size_t i = 0; i < count; i++)
        project(&density, x + i * hidden_size, z + i * size);
    for (size_t c = 0; c < classes; c++)
        concentrate(gaussian_of(&density, c), z, rows, rows_of_class(targets, count, c, rows));
    free(z);
    free(rows);
    return density;
}

double hg_density_surprise(const hg_density *density, const float *x, size_t class_index)
{
    gaussian g = gaussian_of(density, class_index);
    double z[HG_MAX_COMPONENTS] = {};
    project(density, x, z);
    double surprise = (squared_distance(g, z) + (double)g.size * log(2 * M_PI)) / 2;
    for (size_t i = 0; i < g.size; i++)
        surprise += log((double)g.factor[i * g.size + i]);
    return surprise;
}
