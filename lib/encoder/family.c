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

static const hg_layer_names bert_layer = {
    .stack = "encoder.layer",
    .query = "attention.self.query",
    .key = "attention.self.key",
    .value = "attention.self.value",
    .attention_output = "attention.output.dense",
    .attention_norm = "attention.output.LayerNorm",
    .intermediate = "intermediate.dense",
    .output = "output.dense",
    .output_norm = "output.LayerNorm",
};

static const hg_layer_names distilbert_layer = {
    .stack = "transformer.layer",
    .query = "attention.q_lin",
    .key = "attention.k_lin",
    .value = "attention.v_lin",
    .attention_output = "attention.out_lin",
    .attention_norm = "sa_layer_norm",
    .intermediate = "ffn.lin1",
    .output = "ffn.lin2",
    .output_norm = "output_layer_norm",
};

static const hg_family families[] = {
    {
        .type = "bert",
        .class_prefix = "Bert",
        .usual_layers = 12,
        .usual_vocabulary = 30522,
        .keys = &bert_keys,
        .layer = &bert_layer,
        .has_segments = true,
        .drops_attention_output = true,
        .pooler = "bert.pooler.dense",
        .classifier = "classifier",
        .pooler_activation = HG_TANH,
        .word_transform = "cls.predictions.transform.dense",
        .word_norm = "cls.predictions.transform.LayerNorm",
        .word_decoder = "cls.predictions.decoder",
        .word_bias = "cls.predictions.bias",
    },
    {
        .type = "distilbert",
        .class_prefix = "DistilBert",
        .usual_layers = 6,
        .usual_vocabulary = 30522,
        .usual_head_dropout = 0.2F,
        .keys = &distilbert_keys,
        .layer = &distilbert_layer,
        .pooler = "pre_classifier",
        .classifier = "classifier",
        .pooler_activation = HG_RELU,
        .word_transform = "vocab_transform",
        .word_norm = "vocab_layer_norm",
        .word_decoder = "vocab_projector",
        .word_bias = "vocab_projector.bias",
    },
    {
        .type = "roberta",
        .class_prefix = "Roberta",
        .usual_layers = 12,
        .usual_vocabulary = 50265,
        .keys = &bert_keys,
        .layer = &bert_layer,
        .has_segments = true,
        .drops_attention_output = true,
        .positions_follow_padding = true,
        .pooler = "classifier.dense",
        .classifier = "classifier.out_proj",
        .pooler_activation = HG_TANH,
        .drops_before_pooler = true,
        .word_transform = "lm_head.dense",
        .word_norm = "lm_head.layer_norm",
        .word_decoder = "lm_head.decoder",
        .word_bias = "lm_head.bias",
        .word_transform_is_gelu = true,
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
