/* Private to the encoder: its parts, and what a forward pass leaves for the backward pass. */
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
    HG_HEAD_OUTPUTS,  /* the heads' outputs, before any gate */
    HG_ATTENTION_SUM, /* projected, plus the residual */
    HG_ATTENDED,      /* that, normalised */
    HG_INTERMEDIATE,  /* before the activation, if a backward pass follows */
    HG_FEED_FORWARD_SUM,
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
    HG_D_ALL_ROWS,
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
    HG_ON_ATTENTION,
    HG_ON_FEED_FORWARD,
    HG_SITES
};

static inline hg_dropout hg_dropout_at(const hg_encoder_run *run, size_t layer,
                                       enum hg_dropout_site site)
{
    const hg_config *config = run->encoder->config;
    if (!run->pass.dropout)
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

/* With nothing to keep, the later layers share one set of buffers, which stays in cache. */
static inline hg_layer_run *hg_layer_memory(const hg_encoder_run *run, size_t layer)
{
    return &run->layers[run->pass.backward_follows ? layer : HG_MIN(layer, 1)];
}

/* Room to write one of a layer's activations, and what was written there. */
float *hg_layer_rows(hg_encoder_run *run, hg_layer_run *memory, enum hg_layer_buffer buffer);

static inline const float *hg_kept_rows(const hg_layer_run *memory, enum hg_layer_buffer buffer)
{
    return memory->buffers[buffer].data;
}

/* From all rows to those that the head reads, and a gradient back again. */
const float *hg_gather_read_rows(hg_encoder_run *run, const float *states, float *into);
float *hg_scatter_read_rows(hg_encoder_run *run, const float *d);

/* Each part adds its weights to a set, and runs both ways. A backward pass turns `d`, the gradient
 * of the part's output, into that of its input. An output may take the place of the input. */

void hg_embedding_add(hg_parameters *set, hg_encoder *encoder);
/* Lists the pass's tokens, and fills HG_FIRST_INPUT. */
void hg_embedding_forward(hg_encoder_run *run);
void hg_embedding_backward(hg_encoder_run *run, float *d);

hg_self_attention hg_self_attention_add(hg_parameters *set, const hg_config *config,
                                        const char *prefix);
/* The forward pass is in two halves, of which output gates change only the second. */
void hg_self_attention_heads(hg_encoder_run *run, size_t layer, const float *input);
const float *hg_self_attention_output(hg_encoder_run *run, size_t layer);
/* Returns the input's gradient, which is only made if `to_input`. */
float *hg_self_attention_backward(hg_encoder_run *run, size_t layer, float *d, float *dgates,
                                  bool to_input);

hg_feed_forward hg_feed_forward_add(hg_parameters *set, const hg_config *config,
                                    const char *prefix);
const float *hg_feed_forward_forward(hg_encoder_run *run, size_t layer, const float *input);
void hg_feed_forward_backward(hg_encoder_run *run, size_t layer, float *d);

/* One sublayer's end, and what it uses of the run. */
typedef struct {
    const hg_residual *residual;
    enum hg_dropout_site dropout;
    enum hg_layer_buffer sum, output;
} hg_residual_site;

hg_residual hg_residual_add(hg_parameters *set, const hg_config *config, size_t inputs,
                            const char *prefix, hg_residual_spec spec);
const float *hg_residual_forward(hg_encoder_run *run, size_t layer, hg_residual_site site,
                                 hg_left_rows x, const float *input);
/* Sets dx, and leaves in `d` the gradient along the residual branch. Reads x only to learn. */
void hg_residual_backward(hg_encoder_run *run, size_t layer, hg_residual_site site, const float *x,
                          float *d, float *dx);

#endif
