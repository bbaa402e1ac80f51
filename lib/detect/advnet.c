#include "detect/advnet.h"

#include <math.h>

#include "base/random.h"
#include "compute/rowwise.h"
#include "nn/loss.h"

enum { TAPS = 3, CONVOLUTIONS = 2, LAST = HG_ADVNET_LAYERS - 1 };
static const float DROPOUT = 0.1F;
static const float FARTHEST = 1e6F; /* an input beyond this could overflow a later sum */

static const struct {
    const char *name;
    size_t outputs;
} PLAN[HG_ADVNET_LAYERS] = {
    {"conv1", 32}, {"conv2", 16}, {"dense1", 32}, {"dense2", 16}, {"output", HG_ADVNET_CLASSES},
};

struct hg_advnet_pass {
    const hg_advnet *net;
    hg_compute *compute;
    size_t count;
    uint64_t dropout_seed;
    hg_scratch inputs[HG_ADVNET_LAYERS], sums[HG_ADVNET_LAYERS];
    hg_scratch maps, windows; /* a convolution's input before and after unfolding, or gradients */
    hg_scratch gradients[2];
};

static size_t padded_width(const hg_advnet *net)
{
    return HG_MAX(net->width, 1 + CONVOLUTIONS * (TAPS - 1));
}

/* The rows that one input has in a layer's output. */
static size_t positions(const hg_advnet *net, size_t layer)
{
    return layer < CONVOLUTIONS ? padded_width(net) - (layer + 1) * (TAPS - 1) : 1;
}

static size_t channels_into(size_t layer)
{
    return layer ? PLAN[layer - 1].outputs : 1;
}

static hg_activation activation_of(size_t layer)
{
    return layer < CONVOLUTIONS ? HG_RELU : HG_SIGMOID;
}

void hg_advnet_shape(hg_advnet *net, size_t width)
{
    net->width = width;
    net->mean = hg_parameters_add(&net->parameters, HG_VECTOR_ROLE, 1, width, "input.mean");
    net->scale = hg_parameters_add(&net->parameters, HG_VECTOR_ROLE, 1, width, "input.scale");
    for (size_t i = 0; i < HG_ADVNET_LAYERS; i++) {
        size_t inputs = channels_into(i) * (i < CONVOLUTIONS ? TAPS : positions(net, i - 1));
        net->layers[i] =
            hg_linear_add(&net->parameters, inputs, PLAN[i].outputs, "%s", PLAN[i].name);
    }
}

void hg_advnet_draw(hg_advnet *net, uint64_t seed)
{
    hg_parameters *set = &net->parameters;
    hg_parameters_allocate(set);
    for (size_t i = 0; i < net->width; i++)
        net->scale->matrix.values[i] = 1;
    for (size_t i = 0; i < HG_ADVNET_LAYERS; i++) {
        hg_linear layer = net->layers[i];
        double spread = 1 / sqrt((double)layer.weight->matrix.columns);
        hg_parameter_draw_uniform(set, layer.weight, spread, hg_seed_for(seed, 2 * i));
        hg_parameter_draw_uniform(set, layer.bias, spread, hg_seed_for(seed, 2 * i + 1));
    }
}

void hg_advnet_free(hg_advnet *net)
{
    hg_parameters_free(&net->parameters);
}

hg_advnet_pass *hg_advnet_pass_new(const hg_advnet *net)
{
    hg_advnet_pass *pass = hg_alloc(1, sizeof *pass);
    pass->net = net;
    pass->compute = hg_compute_new(HG_FP32);
    return pass;
}

hg_compute *hg_advnet_compute(hg_advnet_pass *pass)
{
    return pass->compute;
}

void hg_advnet_pass_free(hg_advnet_pass *pass)
{
    if (!pass)
        return;
    for (size_t i = 0; i < HG_ADVNET_LAYERS; i++) {
        free(pass->inputs[i].data);
        free(pass->sums[i].data);
    }
    free(pass->maps.data);
    free(pass->windows.data);
    free(pass->gradients[0].data);
    free(pass->gradients[1].data);
    hg_compute_free(pass->compute);
    free(pass);
}

static void scale_inputs(hg_advnet_pass *pass, const float *x)
{
    const hg_advnet *net = pass->net;
    const float *mean = net->mean->matrix.values, *scale = net->scale->matrix.values;
    size_t padded = padded_width(net);
    float *scaled = hg_scratch_floats(&pass->maps, pass->count * padded);
    for (size_t i = 0; i < pass->count; i++, x += net->width)
        for (size_t j = 0; j < padded; j++) {
            float value = j < net->width ? (x[j] - mean[j]) * scale[j] : 0;
            *scaled++ = HG_MAX(-FARTHEST, HG_MIN(FARTHEST, value));
        }
}

/* Where a convolution's window number `row` starts in the maps that it reads. */
static size_t window_start(size_t row, size_t windows_each, size_t channels)
{
    return (row + row / windows_each * (TAPS - 1)) * channels;
}

static void unfold(hg_advnet_pass *pass, size_t layer)
{
    size_t each = positions(pass->net, layer), rows = pass->count * each;
    size_t channels = channels_into(layer), size = TAPS * channels;
    const float *maps = pass->maps.data;
    float *windows = hg_scratch_floats(&pass->inputs[layer], rows * size);
    for (size_t row = 0; row < rows; row++)
        memcpy(windows + row * size, maps + window_start(row, each, channels), size * sizeof *maps);
}

static void fold(hg_advnet_pass *pass, size_t layer, const float *dwindows, float *dmaps)
{
    size_t each = positions(pass->net, layer), rows = pass->count * each;
    size_t channels = channels_into(layer), size = TAPS * channels;
    memset(dmaps, 0, window_start(rows, each, channels) * sizeof *dmaps);
    for (size_t row = 0; row < rows; row++) {
        float *window = dmaps + window_start(row, each, channels);
        for (size_t i = 0; i < size; i++)
            window[i] += dwindows[row * size + i];
    }
}

static void drop(hg_advnet_pass *pass, size_t layer, float *values, size_t size)
{
    if (pass->dropout_seed && layer >= CONVOLUTIONS)
        hg_drop(pass->compute, (hg_dropout){DROPOUT, hg_seed_for(pass->dropout_seed, layer)},
                values, NULL, values, size);
}

const float *hg_advnet_forward(hg_advnet_pass *pass, const float *x, size_t count,
                               uint64_t dropout_seed)
{
    pass->count = count;
    pass->dropout_seed = dropout_seed;
    scale_inputs(pass, x);
    for (size_t i = 0;; i++) {
        size_t rows = count * positions(pass->net, i), size = rows * PLAN[i].outputs;
        if (i < CONVOLUTIONS)
            unfold(pass, i);
        float *sums = hg_scratch_floats(&pass->sums[i], size);
        hg_linear_forward(pass->compute, pass->net->layers[i], pass->inputs[i].data, rows, NULL,
                          sums);
        if (i == LAST)
            return sums;
        hg_scratch *next = i + 1 < CONVOLUTIONS ? &pass->maps : &pass->inputs[i + 1];
        hg_activate(pass->compute, activation_of(i), sums, hg_scratch_floats(next, size), size);
        drop(pass, i, next->data, size);
    }
}

/* From the gradient of a layer's sums to that of the activations below it. */
static float *back_through_layer(hg_advnet_pass *pass, size_t layer, const float *dsums)
{
    const hg_advnet *net = pass->net;
    size_t rows = pass->count * positions(net, layer);
    size_t size = pass->count * positions(net, layer - 1) * channels_into(layer);
    float *below = hg_scratch_floats(&pass->gradients[layer % 2], size), *dinputs = below;
    if (layer < CONVOLUTIONS)
        dinputs = hg_scratch_floats(&pass->windows, rows * TAPS * channels_into(layer));
    hg_linear_backward(pass->compute, net->layers[layer], pass->inputs[layer].data, dsums, rows,
                       NULL, dinputs);
    if (layer < CONVOLUTIONS)
        fold(pass, layer, dinputs, below);
    return below;
}

/* The gradient of the sums of layer `to`. */
static const float *back_to_sums(hg_advnet_pass *pass, const float *dlogits, size_t to)
{
    const float *dsums = dlogits;
    for (size_t i = LAST; i > to; i--) {
        size_t size = pass->count * positions(pass->net, i - 1) * channels_into(i);
        float *below = back_through_layer(pass, i, dsums);
        drop(pass, i - 1, below, size);
        hg_activate_back(pass->compute, activation_of(i - 1), pass->sums[i - 1].data, below, size);
        dsums = below;
    }
    return dsums;
}

void hg_advnet_backward(hg_advnet_pass *pass, const float *dlogits)
{
    hg_linear_backward(pass->compute, pass->net->layers[0], pass->inputs[0].data,
                       back_to_sums(pass, dlogits, 0), pass->count * positions(pass->net, 0), NULL,
                       NULL);
}

void hg_advnet_relevance(hg_advnet_pass *pass, float *relevance)
{
    /* Training shapes only the difference of the logits; their sum is as it was drawn. */
    static const float log_odds[HG_ADVNET_CLASSES] = {-1, 1};
    const float *dmaps =
        back_through_layer(pass, CONVOLUTIONS, back_to_sums(pass, log_odds, CONVOLUTIONS));
    const float *maps = pass->inputs[CONVOLUTIONS].data;
    size_t places = positions(pass->net, CONVOLUTIONS - 1), channels = channels_into(CONVOLUTIONS);
    double *weights = hg_alloc(channels, sizeof *weights);
    for (size_t i = 0; i < places * channels; i++)
        weights[i % channels] += dmaps[i] / (double)places;

    const size_t reach = CONVOLUTIONS * (TAPS - 1) / 2;
    for (size_t i = 0; i < pass->net->width; i++) {
        size_t place = HG_MIN(i > reach ? i - reach : 0, places - 1);
        double sum = 0;
        for (size_t k = 0; k < channels; k++)
            sum += weights[k] * maps[place * channels + k];
        relevance[i] = (float)fmax(sum, 0);
    }
    free(weights);
}

double hg_advnet_loss(const float *logits, double label, const double *weights, float *dlogits)
{
    double loss = 0, shares[] = {weights[0] * (1 - label), weights[1] * label};
    dlogits[0] = dlogits[1] = 0;
    for (size_t i = 0; i < HG_ADVNET_CLASSES; i++) {
        float part[HG_ADVNET_CLASSES];
        hg_cross_entropy(logits, HG_ADVNET_CLASSES, i, shares[i], part);
        loss -= shares[i] * hg_log_probability(logits, HG_ADVNET_CLASSES, i);
        dlogits[0] += part[0];
        dlogits[1] += part[1];
    }
    return loss;
}

float hg_advnet_score(hg_advnet_pass *pass, const float *vector)
{
    return (float)hg_probability(hg_advnet_forward(pass, vector, 1, 0), HG_ADVNET_CLASSES, 1);
}
