/* What the encoder's forward pass leaves for its backward pass. Private to the two. */
#ifndef HG_ENCODER_ENCODER_RUN_H
#define HG_ENCODER_ENCODER_RUN_H

#include "base/random.h"
#include "encoder/encoder.h"

/* A layer's activations, in the order they are made. */
enum hg_layer_buffer {
    HG_QUERY_INPUT, /* the rows that are read, gathered, in a narrowed last layer */
    HG_QUERIES,
    HG_KEYS,
    HG_VALUES,
    HG_HEAD_OUTPUTS, /* the heads' outputs, before any gate */
    HG_ATTENDED,     /* projected, plus the residual */
    HG_NORMED,
    HG_INTERMEDIATE, /* before the activation, if a backward pass follows */
    HG_FEED_FORWARD, /* the feed-forward output, plus the residual */
    HG_OUTPUT,
    HG_LAYER_BUFFERS
};

typedef struct {
    hg_scratch buffers[HG_LAYER_BUFFERS];
    const float *input, *query_input;
    size_t rows;
    bool narrowed;
    hg_attention attention;
} hg_layer_run;

/* Memory that all layers use in turn. */
enum hg_shared_buffer {
    HG_EMBEDDED, /* before LayerNorm */
    HG_FIRST_INPUT,
    HG_STATES, /* stands in for the buffers above that need not be kept */
    HG_GATED,
    HG_ACTIVATED,
    HG_READ_STATES,
    HG_D_STATES,
    HG_D_WIDENED,
    HG_D_DROPPED,
    HG_D_INTERMEDIATE,
    HG_D_HEAD_OUTPUTS,
    HG_D_QUERIES,
    HG_D_KEYS,
    HG_D_VALUES,
    HG_SHARED_BUFFERS
};

typedef HG_VECTOR(int32_t) hg_indices;

struct hg_encoder_run {
    const hg_encoder *encoder;
    hg_compute *compute;
    hg_pass pass;
    hg_reading reading;
    bool first_layer_kept; /* its attention would be the same under other gates */
    hg_indices tokens, positions, segments, starts;
    hg_indices read_rows, read_starts;
    hg_scratch shared[HG_SHARED_BUFFERS];
    hg_layer_run *layers;
};

enum hg_dropout_site {
    HG_ON_EMBEDDINGS,
    HG_ON_SCORES,
    HG_ON_ATTENDED,
    HG_ON_FEED_FORWARD,
    HG_SITES
};

static inline hg_dropout hg_dropout_at(const hg_encoder_run *run, size_t layer,
                                       enum hg_dropout_site site)
{
    const hg_config *config = run->encoder->config;
    if (!run->pass.dropout || (site == HG_ON_ATTENDED && !config->family->drops_attention_output))
        return (hg_dropout){};
    return (hg_dropout){site == HG_ON_SCORES ? config->attention_dropout : config->dropout,
                        hg_seed_for(run->pass.dropout_seed, layer * HG_SITES + site)};
}

static inline float *hg_shared_rows(hg_encoder_run *run, enum hg_shared_buffer buffer, size_t rows)
{
    const hg_shape *shape = &run->encoder->config->shape;
    bool intermediate = buffer == HG_ACTIVATED || buffer == HG_D_INTERMEDIATE;
    return hg_scratch_floats(&run->shared[buffer],
                             rows * (intermediate ? shape->intermediate_size : shape->hidden_size));
}

/* The layer's gates if the pass applies them this way, or else nullptr. */
static inline const float *hg_layer_gates(const hg_encoder_run *run, size_t layer, hg_gating gating)
{
    const hg_pass *pass = &run->pass;
    size_t heads = run->encoder->config->shape.heads;
    return pass->gates && pass->gating == gating ? pass->gates + layer * heads : nullptr;
}

/* What the layer's output projection reads. */
const float *hg_gated_heads(hg_encoder_run *run, size_t layer, const hg_layer_run *memory);

#endif
