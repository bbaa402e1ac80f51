#include "scrnn/learner.h"

#include <math.h>

#include "compute/rowwise.h"

enum { LOGITS, DSTATES, LARGEST, DACTIVE, WEIGHTS, GRADIENT, DBIAS };

/* The output layer's two parameters end the list. */
static size_t output_place(const hg_scrnn_learner *learner)
{
    return learner->optimizer->set->list.count - 2;
}

hg_scrnn_learner *hg_scrnn_learner_new(hg_scrnn *network, hg_compute *compute, hg_adam adam,
                                       double negligible)
{
    hg_scrnn_learner *learner = hg_alloc(1, sizeof *learner);
    *learner = (hg_scrnn_learner){.batch = {.network = network, .compute = compute},
                                  .optimizer = hg_optimizer_new(&network->parameters, adam),
                                  .negligible = (float)negligible};
    learner->optimizer->resting[output_place(learner)] = negligible > 0;
    /* Each step repacks what is packed here, and no gradient goes back to the inputs. */
    hg_parameters_pack(&network->parameters, compute, false);
    for (size_t i = 0; i < network->directions; i++)
        hg_parameter_pack(network->lstm[i].recurrent.weight, compute, true);
    hg_parameter_pack(network->output.weight, compute, negligible <= 0);
    return learner;
}

HG_VECTORISED static void keep_larger(float *restrict largest, const float *x, size_t count)
{
    for (size_t i = 0; i < count; i++)
        largest[i] = x[i] > largest[i] ? x[i] : largest[i];
}

/* Probabilities too small to count would become subnormal numbers, which are slow. */
HG_VECTORISED static void scale_all(float *x, float factor, size_t count)
{
    for (size_t i = 0; i < count; i++)
        x[i] = fabsf(x[i]) < 1e-12F ? 0 : x[i] * factor;
}

static void choose_rows(hg_scrnn_learner *learner, const float *errors, const int32_t *targets)
{
    size_t classes = learner->batch.network->vocabulary.keys.count;
    float *largest = hg_scratch_floats(&learner->memory[LARGEST], classes);
    memset(largest, 0, classes * sizeof *largest);
    for (size_t row = 0; row < learner->batch.rows; row++) {
        keep_larger(largest, errors + row * classes, classes);
        largest[targets[row]] = INFINITY;
    }
    learner->active.count = 0;
    for (size_t word = 0; word < classes; word++)
        if (largest[word] >= learner->negligible)
            hg_push(&learner->active, (int32_t)word);
}

/* The backward pass of a smaller layer, made of the active rows. */
static void back_through_active(hg_scrnn_learner *learner, const float *states, const float *errors,
                                float *dstates)
{
    hg_compute *compute = learner->batch.compute;
    hg_linear output = learner->batch.network->output;
    hg_scratch *memory = learner->memory;
    const int32_t *active = learner->active.items;
    size_t rows = learner->batch.rows, count = learner->active.count;
    size_t width = output.weight->matrix.columns, classes = output.weight->matrix.rows;
    float *dactive = hg_scratch_floats(&memory[DACTIVE], rows * count);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < count; i++)
            dactive[row * count + i] = errors[row * classes + (size_t)active[i]];
    scale_all(dactive, 1 / (float)rows, rows * count);

    hg_matrix *smaller = &learner->active_weights;
    smaller->values = hg_scratch_floats(&memory[WEIGHTS], count * width);
    smaller->rows = count;
    smaller->columns = width;
    hg_gather_rows(compute, output.weight->matrix.values, width, active, count, nullptr,
                   smaller->values);
    hg_matrix_pack(compute, smaller, HG_BY_COLUMN);

    hg_parameter weight = {.matrix = *smaller,
                           .gradient = hg_scratch_floats(&memory[GRADIENT], count * width)};
    hg_parameter bias = {.gradient = hg_scratch_floats(&memory[DBIAS], count)};
    hg_clear(compute, weight.gradient, count * width);
    hg_clear(compute, bias.gradient, count);
    hg_linear_backward(compute, (hg_linear){&weight, &bias}, states, dactive, rows, nullptr,
                       dstates);
    hg_scatter_rows(compute, bias.gradient, 1, active, count, output.bias->gradient);
}

double hg_scrnn_learner_gradient(hg_scrnn_learner *learner, const int32_t *targets)
{
    hg_compute *compute = learner->batch.compute;
    hg_linear output = learner->batch.network->output;
    size_t rows = learner->batch.rows, classes = output.weight->matrix.rows;
    const float *states = hg_scrnn_read(&learner->batch);
    float *errors = hg_scratch_floats(&learner->memory[LOGITS], rows * classes);
    hg_linear_forward(compute, output, states, rows, nullptr, errors);
    hg_softmax(compute, errors, errors, rows, classes);
    double loss = 0;
    for (size_t row = 0; row < rows; row++) {
        float *target = errors + row * classes + targets[row];
        loss -= log(*target + 1e-35);
        *target -= 1;
    }
    float *dstates =
        hg_scratch_floats(&learner->memory[DSTATES], rows * output.weight->matrix.columns);
    if (learner->negligible > 0) {
        choose_rows(learner, errors, targets);
        back_through_active(learner, states, errors, dstates);
    } else {
        scale_all(errors, 1 / (float)rows, rows * classes);
        hg_linear_backward(compute, output, states, errors, rows, nullptr, dstates);
    }
    hg_scrnn_read_back(&learner->batch, dstates);
    return loss / (double)rows;
}

bool hg_scrnn_learner_update(hg_scrnn_learner *learner, double rate)
{
    hg_compute *compute = learner->batch.compute;
    if (!hg_optimizer_step(learner->optimizer, compute, rate))
        return false;
    if (learner->negligible > 0)
        hg_optimizer_step_rows(learner->optimizer, compute, rate, output_place(learner),
                               learner->active.items, learner->active.count,
                               learner->memory[GRADIENT].data);
    return true;
}

void hg_scrnn_learner_free(hg_scrnn_learner *learner)
{
    if (!learner)
        return;
    hg_scrnn_batch_free(&learner->batch);
    hg_optimizer_free(learner->optimizer);
    hg_scratch_free(learner->memory, HG_COUNT(learner->memory));
    hg_matrix_free_packings(&learner->active_weights);
    free(learner->active.items);
    free(learner);
}
