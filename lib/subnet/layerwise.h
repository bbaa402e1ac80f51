/* Layer-wise heads: a linear classifier on the first token of each layer but the last. */
#ifndef HG_SUBNET_LAYERWISE_H
#define HG_SUBNET_LAYERWISE_H

#include "nn/linear.h"
#include "subnet/flip.h"

/* Start it zeroed. */
typedef struct {
    hg_parameters parameters;
    HG_VECTOR(hg_linear) layers;
} hg_layer_heads;

/* Fits the heads to the model's own predictions on the stream at stdin. Unless `agreement` is
 * nullptr, adds to it how often each head then gives that prediction. */
[[nodiscard]] int hg_layer_heads_train(hg_layer_heads *heads, const hg_model *model, double penalty,
                                       const hg_job *job, hg_buffer *agreement, hg_error *err);
/* To job->output. */
[[nodiscard]] int hg_layer_heads_save(const hg_layer_heads *heads, const hg_model *model,
                                      const hg_job *job, hg_error *err);
/* Refuses another model's heads. */
[[nodiscard]] int hg_layer_heads_load(hg_layer_heads *heads, const hg_model *model,
                                      const char *path, hg_error *err);
hg_fingerprint hg_layer_heads_fingerprint(const hg_layer_heads *heads);
void hg_layer_heads_free(hg_layer_heads *heads);

/* Gives the heads their shapes, and no values. Fails unless the model has two layers or more. */
[[nodiscard]] int hg_layer_heads_shape(hg_layer_heads *heads, const hg_model *model, hg_error *err);
void hg_declare_layerwise(hg_header *header, const hg_layer_heads *heads, const hg_flip *flip);
/* Sets each record's `lw`: the heads' classes on the mutated subnetwork, how many of them equal the
 * target, and how many differ from the one before. */
[[nodiscard]] int hg_layerwise_step(const hg_layer_heads *heads, const hg_flip *flip,
                                    const hg_model_batch *batch, hg_error *err);

#endif
