#include "encoder/config.h"

#include "base/file.h"
#include "tokenizer/files.h"

constexpr int MAX_LAYERS = 256;
constexpr int MAX_SIZE = 1 << 16;
constexpr int MAX_ROWS = 1 << 22;

static const struct {
    const char *name;
    hg_activation kind;
} activations[] = {
    {"gelu", HG_GELU},
    {"gelu_python", HG_GELU},
    {"gelu_new", HG_GELU_TANH},
    {"gelu_pytorch_tanh", HG_GELU_TANH},
    {"gelu_fast", HG_GELU_TANH},
    {"gelu_python_tanh", HG_GELU_TANH},
    {"gelu_accurate", HG_GELU_TANH},
    {"relu", HG_RELU},
};

/* Keys with which transformers computes something that this encoder does not. */
static const struct {
    const char *key, *meaning;
} unsupported[] = {
    {"auto_map", "the model is defined by Python code of its own"},
    {"is_decoder", "the model is a decoder"},
    {"is_causal", "its tokens attend only to earlier ones"},
    {"pruned_heads", "the model has pruned heads"},
    {"per_layer_config", "its layers have settings of their own"},
    {"quantization_config", "the weights are quantized"},
    {"configuration_files", "the settings depend on the version of transformers"},
};

static int read_size(const json_t *tree, const char *key, size_t usual, json_int_t most,
                     size_t *size, hg_error *err)
{
    const json_t *given = json_object_get(tree, key);
    json_int_t value = given ? json_integer_value(given) : (json_int_t)usual;
    if (value < 1 || value > most)
        return hg_fail(err, "\"%s\" must be a whole number from 1 to %lld", key, most);
    *size = (size_t)value;
    return 0;
}

static int read_fraction(const json_t *tree, const char *key, float usual, float *fraction,
                         hg_error *err)
{
    const json_t *value = key ? json_object_get(tree, key) : nullptr;
    *fraction = json_is_number(value) ? (float)json_number_value(value) : usual;
    if (*fraction < 0 || *fraction >= 1 ||
        (value && !json_is_number(value) && !json_is_null(value)))
        return hg_fail(err, "\"%s\" must be a number from 0 to below 1", key);
    return 0;
}

static const char *text_or(const json_t *tree, const char *key, const char *usual)
{
    const json_t *value = json_object_get(tree, key);
    return hg_json_is_set(value) ? hg_json_str(value).data : usual;
}

/* Three of BERT's keys hold for every family, and outrank its own. */
static const char *key_in_use(const json_t *tree, const char *common, const char *own)
{
    return json_object_get(tree, common) ? common : own;
}

static int read_shape(hg_config *config, hg_error *err)
{
    const json_t *tree = config->tree;
    const hg_family *family = config->family;
    const char *layers = key_in_use(tree, "num_hidden_layers", family->keys->layers);
    const char *heads = key_in_use(tree, "num_attention_heads", family->keys->heads);
    const char *hidden_size = key_in_use(tree, "hidden_size", family->keys->hidden_size);
    const hg_shape *usual = &family->defaults.shape;
    hg_shape *shape = &config->shape;
    if (read_size(tree, layers, usual->layers, MAX_LAYERS, &shape->layers, err) < 0 ||
        read_size(tree, heads, usual->heads, MAX_SIZE, &shape->heads, err) < 0 ||
        read_size(tree, hidden_size, usual->hidden_size, MAX_SIZE, &shape->hidden_size, err) < 0 ||
        read_size(tree, family->keys->intermediate_size, usual->intermediate_size, MAX_SIZE,
                  &shape->intermediate_size, err) < 0 ||
        read_size(tree, "vocab_size", usual->vocabulary, MAX_ROWS, &shape->vocabulary, err) < 0 ||
        read_size(tree, "max_position_embeddings", usual->positions, MAX_ROWS, &shape->positions,
                  err) < 0 ||
        (usual->segment_types && read_size(tree, "type_vocab_size", usual->segment_types, MAX_ROWS,
                                           &shape->segment_types, err) < 0))
        return -1;
    if (shape->hidden_size % shape->heads)
        return hg_fail(err, "\"%s\" is not a multiple of \"%s\"", hidden_size, heads);

    bool offset = family->numbering == HG_POSITIONS_AFTER_PADDING;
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
    const char *implemented = config->family->block->attention.position_type;
    const char *positions = text_or(tree, "position_embedding_type", implemented);
    if (strcmp(positions, implemented) != 0)
        return hg_fail(err, "\"%s\" position embeddings are not supported", positions);
    for (size_t i = 0; i < HG_COUNT(unsupported); i++)
        if (hg_json_is_set(json_object_get(tree, unsupported[i].key)))
            return hg_fail(err, "\"%s\" is not supported: %s", unsupported[i].key,
                           unsupported[i].meaning);
    const hg_config_defaults *usual = &config->family->defaults;
    if (read_fraction(tree, keys->epsilon, usual->epsilon, &config->epsilon, err) < 0 ||
        read_fraction(tree, keys->dropout, usual->dropout, &config->dropout, err) < 0 ||
        read_fraction(tree, keys->attention_dropout, usual->dropout, &config->attention_dropout,
                      err) < 0 ||
        read_fraction(tree, keys->head_dropout,
                      usual->head_dropout > 0 ? usual->head_dropout : config->dropout,
                      &config->head_dropout, err) < 0)
        return -1;

    const char *activation = text_or(tree, keys->activation, "gelu");
    for (size_t i = 0; i < HG_COUNT(activations); i++)
        if (strcmp(activations[i].name, activation) == 0) {
            config->activation = activations[i].kind;
            return 0;
        }
    return hg_fail(err, "the activation \"%s\" is not supported", activation);
}

int hg_refuse_adapter(const char *folder, hg_error *err)
{
    char *path = hg_format("%s/" HG_ADAPTER_CONFIG, folder);
    bool present = hg_is_file(path);
    free(path);
    return present ? hg_fail(err, "%s holds " HG_ADAPTER_ADVICE, folder) : 0;
}

int hg_config_load(hg_config *config, const char *folder, hg_error *err)
{
    *config = (hg_config){};
    if (hg_refuse_adapter(folder, err) < 0)
        return -1;
    char *path = hg_format("%s/config.json", folder);
    int rc = (config->tree = hg_json_load(path, err)) ? 0 : -1;
    if (rc == 0) {
        config->family = hg_family_find(text_or(config->tree, "model_type", ""), err);
        if (!config->family || read_settings(config, err) < 0 || read_shape(config, err) < 0)
            rc = hg_context(err, "%s", path);
    }
    free(path);
    return rc < 0 ? -1 : hg_tokenizer_sends_segments(folder, &config->reads_segments, err);
}
