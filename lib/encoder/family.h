/* A model family is a row of a table: the names and settings of each part of its network. One
 * encoder serves them all. Tensors are named as transformers names them, without ".weight". */
#ifndef HG_ENCODER_FAMILY_H
#define HG_ENCODER_FAMILY_H

#include "compute/rowwise.h"

typedef struct {
    size_t layers, heads, hidden_size, intermediate_size;
    size_t vocabulary, segment_types;
    size_t positions; /* the most tokens it takes */
} hg_shape;

typedef struct {
    const char *layers, *heads, *hidden_size, *intermediate_size, *activation;
    const char *dropout, *attention_dropout, *head_dropout;
    const char *epsilon; /* nullptr if the family's is fixed */
} hg_config_keys;

/* What holds where config.json is silent. */
typedef struct {
    hg_shape shape; /* no segment types if the family has no table of them */
    float epsilon, dropout;
    float head_dropout; /* 0 for that of the encoder */
} hg_config_defaults;

/* How a token's row in the table of positions is found. */
typedef enum {
    HG_POSITIONS_FROM_ZERO,
    HG_POSITIONS_AFTER_PADDING, /* from pad_token_id + 1, passing over padding tokens */
} hg_position_numbering;

/* The sum of a row from each table, normalised: see embedding.c. */
typedef struct {
    const char *words, *positions, *segments, *norm;
} hg_embedding_spec;

/* How a sublayer ends: a projection, the residual, and then the norm. See residual.c. */
typedef struct {
    const char *projection, *norm;
    bool drops; /* dropout follows the projection */
} hg_residual_spec;

/* See self_attention.c. */
typedef struct {
    /* The position_embedding_type that it implements. With "absolute", every token attends to all
     * others, and scores get neither a bias nor a rotation. */
    const char *position_type;
    const char *query, *key, *value;
    hg_residual_spec residual;
} hg_attention_spec;

/* A projection to the intermediate size, and the activation: see feed_forward.c. */
typedef struct {
    const char *intermediate;
    hg_residual_spec residual;
} hg_feed_forward_spec;

/* Every layer is one such block. Each of its projections has a bias. */
typedef struct {
    const char *stack; /* before the layer's number */
    hg_attention_spec attention;
    hg_feed_forward_spec feed_forward;
} hg_block_spec;

/* The head on the first token. */
typedef struct {
    const char *pooler, *output;
    hg_activation activation; /* the pooler's */
    bool drops_before_pooler;
} hg_classifier_spec;

/* The masked-word head. */
typedef struct {
    const char *transform, *norm, *decoder;
    const char *bias; /* a tensor's whole name */
    bool always_gelu; /* whatever the encoder's activation */
} hg_masked_words_spec;

typedef struct {
    const char *type;          /* config.json's model_type */
    const char *tensor_prefix; /* of the embedding's and the blocks' names */
    const char *class_prefix;  /* of transformers' class names */
    const hg_config_keys *keys;
    hg_config_defaults defaults;
    const hg_embedding_spec *embedding;
    hg_position_numbering numbering;
    const hg_block_spec *block;
    hg_classifier_spec classifier;
    hg_masked_words_spec masked_words;
} hg_family;

/* nullptr, with a message that names the type and those supported, if there is no such family. */
[[nodiscard]] const hg_family *hg_family_find(const char *type, hg_error *err);

#endif
