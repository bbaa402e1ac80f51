#include "bert/config.h"

constexpr int MAX_LAYERS = 256;
constexpr int MAX_WIDTH = 1 << 16;
constexpr int MAX_ROWS = 1 << 22;

static const struct {
    const char *name;
    hg_activation kind;
} activations[] = {
    {"gelu", HG_GELU},           {"gelu_python", HG_GELU},
    {"gelu_new", HG_GELU_TANH},  {"gelu_pytorch_tanh", HG_GELU_TANH},
    {"gelu_fast", HG_GELU_TANH}, {"relu", HG_RELU},
};

static int read_size(const json_t *tree, const char *key, json_int_t most, size_t *size,
                     hg_error *err)
{
    json_int_t value = json_integer_value(json_object_get(tree, key));
    if (value < 1 || value > most)
        return hg_fail(err, "\"%s\" must be a whole number from 1 to %lld", key, most);
    *size = (size_t)value;
    return 0;
}

static int read_fraction(const json_t *tree, const char *key, float usual, float *fraction,
                         hg_error *err)
{
    const json_t *value = json_object_get(tree, key);
    *fraction = json_is_number(value) ? (float)json_number_value(value) : usual;
    if (*fraction < 0 || *fraction >= 1 ||
        (value && !json_is_number(value) && !json_is_null(value)))
        return hg_fail(err, "\"%s\" must be a number from 0 to below 1", key);
    return 0;
}

static const char *text_or(const json_t *tree, const char *key, const char *usual)
{
    const char *text = json_string_value(json_object_get(tree, key));
    return text ? text : usual;
}

static int read_shape(hg_config *config, hg_error *err)
{
    const json_t *tree = config->tree;
    const hg_config_keys *keys = config->family->keys;
    hg_shape *shape = &config->shape;
    if (read_size(tree, keys->layers, MAX_LAYERS, &shape->layers, err) < 0 ||
        read_size(tree, keys->heads, MAX_WIDTH, &shape->heads, err) < 0 ||
        read_size(tree, keys->width, MAX_WIDTH, &shape->width, err) < 0 ||
        read_size(tree, keys->inner_width, MAX_WIDTH, &shape->inner_width, err) < 0 ||
        read_size(tree, "vocab_size", MAX_ROWS, &shape->vocabulary, err) < 0 ||
        read_size(tree, "max_position_embeddings", MAX_ROWS, &shape->positions, err) < 0 ||
        (config->family->has_segments &&
         read_size(tree, "type_vocab_size", MAX_ROWS, &shape->segment_types, err) < 0))
        return -1;
    if (shape->width % shape->heads)
        return hg_fail(err, "\"%s\" is not a multiple of \"%s\"", keys->width, keys->heads);

    bool offset = config->family->positions_follow_padding;
    const json_t *given = json_object_get(tree, "pad_token_id");
    json_int_t padding = json_is_integer(given) ? json_integer_value(given) : offset;
    if (padding > MAX_ROWS || (offset && (padding < 0 || (size_t)padding + 1 >= shape->positions)))
        return hg_fail(err, "\"pad_token_id\" is out of range");
    config->padding_token = (int32_t)HG_MAX(padding, -1);
    config->first_position = offset ? config->padding_token + 1 : 0;
    shape->positions -= (size_t)config->first_position;
    return 0;
}

static int read_settings(hg_config *config, hg_error *err)
{
    const json_t *tree = config->tree;
    const hg_config_keys *keys = config->family->keys;
    const char *positions = text_or(tree, "position_embedding_type", "absolute");
    if (strcmp(positions, "absolute") != 0)
        return hg_fail(err, "\"%s\" position embeddings are not supported", positions);
    if (json_is_true(json_object_get(tree, "is_decoder")))
        return hg_fail(err, "the model is a decoder, and only encoders are supported");
    if (json_object_size(json_object_get(tree, "pruned_heads")))
        return hg_fail(err, "models with pruned heads are not supported");
    if (read_fraction(tree, "layer_norm_eps", 1e-12F, &config->epsilon, err) < 0 ||
        read_fraction(tree, keys->dropout, 0.1F, &config->dropout, err) < 0 ||
        read_fraction(tree, keys->attention_dropout, 0.1F, &config->attention_dropout, err) < 0 ||
        read_fraction(tree, keys->head_dropout, config->dropout, &config->head_dropout, err) < 0)
        return -1;

    const char *activation = text_or(tree, keys->activation, "gelu");
    for (size_t i = 0; i < HG_COUNT(activations); i++)
        if (strcmp(activations[i].name, activation) == 0) {
            config->activation = activations[i].kind;
            return 0;
        }
    return hg_fail(err, "the activation \"%s\" is not supported", activation);
}

int hg_config_load(hg_config *config, const char *folder, hg_error *err)
{
    char *path = hg_format("%s/config.json", folder);
    *config = (hg_config){.tree = hg_json_load(path, err)};
    int rc = config->tree ? 0 : -1;
    if (rc == 0) {
        config->family = hg_family_find(text_or(config->tree, "model_type", ""), err);
        if (!config->family || read_shape(config, err) < 0 || read_settings(config, err) < 0)
            rc = hg_context(err, "%s", path);
    }
    free(path);
    return rc;
}
