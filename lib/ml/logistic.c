#include "ml/logistic.h"

#include <math.h>

#include "ml/minimise.h"
#include "nn/loss.h"

constexpr int MAX_STEPS = 200;
constexpr double TOLERANCE = 1e-3;
constexpr double LEAST_DEVIATION = 1e-6;

void hg_column_scaling(const float *x, size_t rows, size_t width, float *mean, float *scale)
{
    double *sums = hg_alloc(2 * width, sizeof *sums), *squares = sums + width;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < width; j++) {
            double offset = (double)x[i * width + j] - x[j]; /* keeps a small variance exact */
            sums[j] += offset;
            squares[j] += offset * offset;
        }
    for (size_t j = 0; j < width; j++) {
        double offset = sums[j] / (double)rows;
        double deviation = sqrt(fmax(squares[j] / (double)rows - offset * offset, 0));
        mean[j] = (float)(x[j] + offset);
        scale[j] = deviation > LEAST_DEVIATION ? (float)(1 / deviation) : 1;
    }
    free(sums);
}

/* The variables are the weights, then the biases. */
typedef struct {
    hg_compute *compute;
    hg_matrix weights;
    const float *x;
    const size_t *targets;
    size_t rows, agreeing;
    double penalty;
    float *bias, *logits, *dlogits, *dweights;
} fit;

static double evaluate(void *context, const double *variables, double *gradient)
{
    fit *f = context;
    size_t classes = f->weights.rows, size = classes * f->weights.columns;
    double loss = 0;
    for (size_t i = 0; i < size; i++) {
        f->weights.values[i] = (float)variables[i];
        loss += f->penalty / 2 * variables[i] * variables[i];
    }
    for (size_t i = 0; i < classes; i++)
        f->bias[i] = (float)variables[size + i];
    hg_multiply(f->compute, hg_left_rows_of(f->compute, f->x, f->rows, f->weights.columns),
                &f->weights, f->bias, nullptr, f->logits);
    double share = 1 / (double)f->rows;
    f->agreeing = 0;
    for (size_t i = 0; i < f->rows; i++) {
        const float *logits = f->logits + i * classes;
        loss -= share * hg_log_probability(logits, classes, f->targets[i]);
        hg_cross_entropy(logits, classes, f->targets[i], share, f->dlogits + i * classes);
        f->agreeing += hg_top_class(logits, classes) == f->targets[i];
    }
    if (!gradient)
        return loss;

    memset(f->dweights, 0, size * sizeof *f->dweights);
    hg_multiply_outer(f->compute, f->dlogits, f->x, f->rows, &f->weights, f->dweights);
    for (size_t i = 0; i < size; i++)
        gradient[i] = f->dweights[i] + f->penalty * variables[i];
    memset(gradient + size, 0, classes * sizeof *gradient);
    for (size_t i = 0; i < f->rows * classes; i++)
        gradient[size + i % classes] += f->dlogits[i];
    return loss;
}

/* Makes the layer read raw columns. */
static void fold_scaling(const fit *f, const float *mean, const float *scale)
{
    for (size_t i = 0; i < f->weights.rows; i++) {
        float *row = f->weights.values + i * f->weights.columns;
        double bias = f->bias[i];
        for (size_t j = 0; j < f->weights.columns; j++) {
            row[j] *= scale[j];
            bias -= (double)row[j] * mean[j];
        }
        f->bias[i] = (float)bias;
    }
}

double hg_logistic_fit(hg_linear layer, float *x, const size_t *targets, size_t rows,
                       double penalty)
{
    size_t classes = layer.weight->matrix.rows, width = layer.weight->matrix.columns;
    hg_arena arena = {};
    float *mean = hg_arena_alloc(&arena, 2 * width, sizeof *mean), *scale = mean + width;
    hg_column_scaling(x, rows, width, mean, scale);
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < width; j++)
            x[i * width + j] = (x[i * width + j] - mean[j]) * scale[j];

    fit f = {.compute = hg_compute_new(HG_FP32), /* rounding to int16 would stall a line search */
             .weights = layer.weight->matrix,
             .x = x,
             .targets = targets,
             .rows = rows,
             .penalty = penalty,
             .bias = layer.bias->matrix.values,
             .logits = hg_arena_alloc(&arena, rows * classes, sizeof(float)),
             .dlogits = hg_arena_alloc(&arena, rows * classes, sizeof(float)),
             .dweights = hg_arena_alloc(&arena, classes * width, sizeof(float))};
    hg_objective objective = {.size = classes * (width + 1), .context = &f, .evaluate = evaluate};
    hg_descent descent = {HG_BFGS2, MAX_STEPS, .step_size = 0.1, .tolerance = TOLERANCE};
    double *variables = hg_alloc(objective.size, sizeof *variables);
    hg_minimise(&objective, &descent, variables);
    evaluate(&f, variables, nullptr); /* the last trial need not have been the best */
    fold_scaling(&f, mean, scale);

    free(variables);
    hg_compute_free(f.compute);
    hg_arena_free(&arena);
    return (double)f.agreeing / (double)rows;
}
