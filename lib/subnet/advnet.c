#include "subnet/advnet.h"

#include <math.h>

#include "base/random.h"
#include "compute/convolution.h"
#include "compute/rowwise.h"
#include "nn/loss.h"

constexpr int TAPS = 3;
constexpr int CONVOLUTIONS = 2;
constexpr int LAST = HG_ADVNET_LAYERS - 1;
constexpr float DROPOUT = 0.1F;
constexpr float FARTHEST = 1e6F; /* an input beyond this could overflow a later sum */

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
    hg_scratch_free(pass->inputs, HG_COUNT(pass->inputs));
    hg_scratch_free(pass->sums, HG_COUNT(pass->sums));
    hg_scratch_free(pass->gradients, HG_COUNT(pass->gradients));
    hg_compute_free(pass->compute);
    free(pass);
}

static void scale_inputs(hg_advnet_pass *pass, const float *x)
{
    const hg_advnet *net = pass->net;
    const float *mean = net->mean->matrix.values, *scale = net->scale->matrix.values;
    size_t padded = padded_width(net);
    float *scaled = hg_scratch_floats(&pass->inputs[0], pass->count * padded);
    for (size_t i = 0; i < pass->count; i++, x += net->width)
        for (size_t j = 0; j < padded; j++) {
            float value = j < net->width ? (x[j] - mean[j]) * scale[j] : 0;
            *scaled++ = HG_MAX(-FARTHEST, HG_MIN(FARTHEST, value));
        }
}

static hg_convolution convolution_of(const hg_advnet_pass *pass, size_t layer)
{
    hg_linear filters = pass->net->layers[layer];
    return (hg_convolution){pass->count,
                            positions(pass->net, layer) + TAPS - 1,
                            channels_into(layer),
                            PLAN[layer].outputs,
                            TAPS,
                            filters.weight->matrix.values,
                            filters.bias->matrix.values};
}

/* ReLU's output tells its slope as well as its input does, so it takes the input's place. */
static hg_scratch *sums_of(hg_advnet_pass *pass, size_t layer)
{
    return activation_of(layer) == HG_RELU ? &pass->inputs[layer + 1] : &pass->sums[layer];
}

static void drop(hg_advnet_pass *pass, size_t layer, float *values, size_t size)
{
    if (pass->dropout_seed && layer >= CONVOLUTIONS)
        hg_drop(pass->compute, (hg_dropout){DROPOUT, hg_seed_for(pass->dropout_seed, layer)},
                values, nullptr, values, size);
}

const float *hg_advnet_forward(hg_advnet_pass *pass, const float *x, size_t count,
                               uint64_t dropout_seed)
{
    pass->count = count;
    pass->dropout_seed = dropout_seed;
    scale_inputs(pass, x);
    for (size_t i = 0;; i++) {
        size_t size = count * positions(pass->net, i) * PLAN[i].outputs;
        float *sums = hg_scratch_floats(sums_of(pass, i), size);
        if (i < CONVOLUTIONS)
            hg_convolve(pass->compute, convolution_of(pass, i), pass->inputs[i].data, sums);
        else
            hg_linear_forward(pass->compute, pass->net->layers[i], pass->inputs[i].data, count,
                              nullptr, sums);
        if (i == LAST)
            return sums;
        float *next = hg_scratch_floats(&pass->inputs[i + 1], size);
        hg_activate(pass->compute, activation_of(i), sums, next, size);
        drop(pass, i, next, size);
    }
}

static void learn_filters(hg_advnet_pass *pass, size_t layer, const float *dsums)
{
    hg_linear filters = pass->net->layers[layer];
    hg_convolve_learn(pass->compute, convolution_of(pass, layer), pass->inputs[layer].data, dsums,
                      filters.weight->gradient, filters.bias->gradient);
}

/* From the gradient of a layer's sums to that of the activations below it. */
static float *back_through_layer(hg_advnet_pass *pass, size_t layer, const float *dsums)
{
    const hg_advnet *net = pass->net;
    size_t size = pass->count * positions(net, layer - 1) * channels_into(layer);
    float *below = hg_scratch_floats(&pass->gradients[layer % 2], size);
    if (layer < CONVOLUTIONS) {
        learn_filters(pass, layer, dsums);
        hg_convolve_back(pass->compute, convolution_of(pass, layer), dsums, below);
    } else {
        hg_linear_backward(pass->compute, net->layers[layer], pass->inputs[layer].data, dsums,
                           pass->count, nullptr, below);
    }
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
        hg_activate_back(pass->compute, activation_of(i - 1), sums_of(pass, i - 1)->data, below,
                         size);
        dsums = below;
    }
    return dsums;
}

void hg_advnet_backward(hg_advnet_pass *pass, const float *dlogits)
{
    learn_filters(pass, 0, back_to_sums(pass, dlogits, 0));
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
