#include "encoder/family.h"

static const hg_config_keys bert_keys = {
    .layers = "num_hidden_layers",
    .heads = "num_attention_heads",
    .hidden_size = "hidden_size",
    .intermediate_size = "intermediate_size",
    .activation = "hidden_act",
    .dropout = "hidden_dropout_prob",
    .attention_dropout = "attention_probs_dropout_prob",
    .head_dropout = "classifier_dropout",
    .epsilon = "layer_norm_eps",
};

static const hg_config_keys distilbert_keys = {
    .layers = "n_layers",
    .heads = "n_heads",
    .hidden_size = "dim",
    .intermediate_size = "hidden_dim",
    .activation = "activation",
    .dropout = "dropout",
    .attention_dropout = "attention_dropout",
    .head_dropout = "seq_classif_dropout",
};

static const hg_embedding_spec bert_embedding = {
    .words = "embeddings.word_embeddings",
    .positions = "embeddings.position_embeddings",
    .segments = "embeddings.token_type_embeddings",
    .norm = "embeddings.LayerNorm",
};

static const hg_block_spec bert_block = {
    .stack = "encoder.layer",
    .attention = {.position_type = "absolute",
                  .query = "attention.self.query",
                  .key = "attention.self.key",
                  .value = "attention.self.value",
                  .residual = {"attention.output.dense", "attention.output.LayerNorm",
                               .drops = true}},
    .feed_forward = {.intermediate = "intermediate.dense",
                     .residual = {"output.dense", "output.LayerNorm", .drops = true}},
};

static const hg_block_spec distilbert_block = {
    .stack = "transformer.layer",
    .attention = {.position_type = "absolute",
                  .query = "attention.q_lin",
                  .key = "attention.k_lin",
                  .value = "attention.v_lin",
                  .residual = {"attention.out_lin", "sa_layer_norm", .drops = false}},
    .feed_forward = {.intermediate = "ffn.lin1",
                     .residual = {"ffn.lin2", "output_layer_norm", .drops = true}},
};

#define BASE_SIZES .heads = 12, .hidden_size = 768, .intermediate_size = 3072, .positions = 512

static const hg_family families[] = {
    {
        .type = "bert",
        .tensor_prefix = "bert",
        .class_prefix = "Bert",
        .keys = &bert_keys,
        .defaults = {.shape = {BASE_SIZES, .layers = 12, .vocabulary = 30522, .segment_types = 2},
                     .epsilon = 1e-12F,
                     .dropout = 0.1F},
        .embedding = &bert_embedding,
        .numbering = HG_POSITIONS_FROM_ZERO,
        .block = &bert_block,
        .classifier = {.pooler = "bert.pooler.dense",
                       .output = "classifier",
                       .activation = HG_TANH},
        .masked_words = {.transform = "cls.predictions.transform.dense",
                         .norm = "cls.predictions.transform.LayerNorm",
                         .decoder = "cls.predictions.decoder",
                         .bias = "cls.predictions.bias"},
    },
    {
        .type = "distilbert",
        .tensor_prefix = "distilbert",
        .class_prefix = "DistilBert",
        .keys = &distilbert_keys,
        .defaults = {.shape = {BASE_SIZES, .layers = 6, .vocabulary = 30522},
                     .epsilon = 1e-12F,
                     .dropout = 0.1F,
                     .head_dropout = 0.2F},
        .embedding = &bert_embedding,
        .numbering = HG_POSITIONS_FROM_ZERO,
        .block = &distilbert_block,
        .classifier = {.pooler = "pre_classifier", .output = "classifier", .activation = HG_RELU},
        .masked_words = {.transform = "vocab_transform",
                         .norm = "vocab_layer_norm",
                         .decoder = "vocab_projector",
                         .bias = "vocab_projector.bias"},
    },
    {
        .type = "roberta",
        .tensor_prefix = "roberta",
        .class_prefix = "Roberta",
        .keys = &bert_keys,
        .defaults = {.shape = {BASE_SIZES, .layers = 12, .vocabulary = 50265, .segment_types = 2},
                     .epsilon = 1e-12F,
                     .dropout = 0.1F},
        .embedding = &bert_embedding,
        .numbering = HG_POSITIONS_AFTER_PADDING,
        .block = &bert_block,
        .classifier = {.pooler = "classifier.dense",
                       .output = "classifier.out_proj",
                       .activation = HG_TANH,
                       .drops_before_pooler = true},
        .masked_words = {.transform = "lm_head.dense",
                         .norm = "lm_head.layer_norm",
                         .decoder = "lm_head.decoder",
                         .bias = "lm_head.bias",
                         .always_gelu = true},
    },
};

const hg_family *hg_family_find(const char *type, hg_error *err)
{
    for (size_t i = 0; i < HG_COUNT(families); i++)
        if (strcmp(families[i].type, type) == 0)
            return &families[i];
    hg_buffer known = {};
    for (size_t i = 0; i < HG_COUNT(families); i++)
        hg_buffer_printf(&known, "%s%s", i ? ", " : "", families[i].type);
    hg_fail(err, "the model type \"%s\" is not supported (these are: %s)", type, known.data);
    hg_buffer_free(&known);
    return nullptr;
}
