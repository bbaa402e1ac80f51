/* The one encoder: for prediction, gate gradients and training, in every family. */
#ifndef HG_ENCODER_ENCODER_H
#define HG_ENCODER_ENCODER_H

#include "compute/attention.h"
#include "encoder/config.h"
#include "encoder/pass.h"
#include "nn/layer_norm.h"
#include "nn/linear.h"

/* The weights of the parts that family.h describes. */
typedef struct {
    hg_linear projection;
    hg_layer_norm norm;
    bool drops;
} hg_residual;

typedef struct {
    hg_linear query, key, value;
    hg_residual residual;
} hg_self_attention;

typedef struct {
    hg_linear intermediate;
    hg_residual residual;
} hg_feed_forward;

typedef struct {
    hg_self_attention attention;
    hg_feed_forward feed_forward;
} hg_layer;

typedef struct {
    const hg_config *config;
    hg_parameter *words, *positions, *segments; /* segments may be nullptr */
    hg_layer_norm embedding_norm;
    hg_layer *layers;
} hg_encoder;

/* Adds the encoder's parameters to the set, which also owns the layers. Borrows the config. */
hg_encoder hg_encoder_add(hg_parameters *set, const hg_config *config);

/* Which tokens' final states the head reads. The last layer works on those alone. */
typedef enum { HG_READS_FIRST, HG_READS_CHOSEN, HG_READS_ALL } hg_reading;

/* One thread's activations, from a forward pass to its backward pass. */
typedef struct hg_encoder_run hg_encoder_run;

hg_encoder_run *hg_encoder_run_new(const hg_encoder *encoder, hg_compute *compute);
void hg_encoder_run_free(hg_encoder_run *run);
/* Returns the states that are read, `*rows` of them, which last until the next pass. */
const float *hg_encoder_forward(hg_encoder_run *run, const hg_pass *pass, hg_reading reading,
                                size_t *rows);
/* Sets dgates unless it is nullptr, and adds to the gradients of unfrozen weights. Returns the word
 * embeddings' gradient, [tokens][hidden size], if the pass or the weights call for it, or else
 * nullptr. */
const float *hg_encoder_backward(hg_encoder_run *run, const float *dstates, float *dgates);

#endif
