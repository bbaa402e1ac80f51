/* A model family is a table of names and settings; one encoder serves them all. */
#ifndef HG_ENCODER_FAMILY_H
#define HG_ENCODER_FAMILY_H

#include "compute/rowwise.h"

typedef struct {
    const char *layers, *heads, *hidden_size, *intermediate_size, *activation;
    const char *dropout, *attention_dropout, *head_dropout;
    const char *epsilon; /* nullptr if the family's is fixed */
} hg_config_keys;

typedef struct {
    const char *stack; /* before the layer's number */
    const char *query, *key, *value, *attention_output, *attention_norm;
    const char *intermediate, *output, *output_norm;
} hg_layer_names;

typedef struct {
    const char *type; /* config.json's model_type, and the prefix of the encoder's tensors */
    const char *class_prefix; /* of transformers' class names */
    const hg_config_keys *keys;
    size_t usual_layers, usual_vocabulary; /* where config.json is silent */
    const hg_layer_names *layer;
    float usual_head_dropout; /* 0 for that of the encoder */
    bool has_segments, drops_attention_output;
    bool positions_follow_padding; /* counted from pad_token_id + 1 */

    const char *pooler, *classifier;
    hg_activation pooler_activation;
    bool drops_before_pooler;
    bool word_transform_is_gelu; /* whatever the encoder's activation */
    const char *word_transform, *word_norm, *word_decoder, *word_bias; /* the masked-word head */
} hg_family;

/* nullptr, with a message that names the type and those supported, if there is no such family. */
[[nodiscard]] const hg_family *hg_family_find(const char *type, hg_error *err);

#endif
