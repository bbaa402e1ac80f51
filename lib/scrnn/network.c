#include "scrnn/network.h"

#include <math.h>

static void add_layers(hg_scrnn *network)
{
    for (size_t way = 0; way < network->directions; way++)
        network->lstm[way] = hg_lstm_add(&network->parameters, 3 * network->alphabet.count,
                                         network->units, way ? "backward" : "forward");
    network->output = hg_linear_add(&network->parameters, network->directions * network->units,
                                    network->vocabulary.keys.count, "output");
}

void hg_scrnn_build(hg_scrnn *network, uint64_t seed)
{
    add_layers(network);
    for (size_t i = 0; i < network->parameters.list.count; i++) {
        hg_parameter *parameter = network->parameters.list.items[i];
        bool output = parameter == network->output.weight || parameter == network->output.bias;
        size_t width = network->units * (output ? network->directions : 1);
        hg_parameter_draw_uniform(&network->parameters, parameter, 1 / sqrt((double)width),
                                  hg_seed_for(seed, i));
    }
}

void hg_scrnn_inherit(hg_scrnn *network, const hg_scrnn *parent)
{
    for (size_t i = 0; i < parent->parameters.list.count; i++) {
        const hg_parameter *old = parent->parameters.list.items[i];
        memcpy(network->parameters.list.items[i]->matrix.values, old->matrix.values,
               hg_parameter_size(old) * sizeof(float));
    }
    /* Until now the new words were unknown ones, so each starts from a share of that output. */
    size_t known = parent->vocabulary.keys.count, count = network->vocabulary.keys.count;
    size_t width = network->output.weight->matrix.columns;
    float *weights = network->output.weight->matrix.values;
    float *bias = network->output.bias->matrix.values;
    for (size_t word = known; word < count; word++) {
        memcpy(weights + word * width, weights, width * sizeof *weights);
        bias[word] = bias[HG_UNKNOWN_WORD] - logf((float)(count - known + 1));
    }
}

static int load_alphabet(hg_scrnn *network, const hg_tensor_file *file, hg_error *err)
{
    if (strcmp(hg_tensor_file_metadata(file, "alphabet"), "paper") == 0) {
        network->alphabet = hg_paper_alphabet();
        return 0;
    }
    const hg_tensor *codes = hg_tensor_file_find(file, "alphabet");
    size_t count = codes && strcmp(codes->type, "I32") == 0 ? hg_tensor_elements(codes) : 0;
    if (!count || count > HG_LARGEST_ALPHABET)
        return hg_fail(err, "%s: it has no usable alphabet", file->path);
    for (size_t i = 0; i < count; i++) {
        int32_t code;
        memcpy(&code, (const char *)codes->data + i * sizeof code, sizeof code);
        hg_alphabet_add(&network->alphabet, code);
    }
    return 0;
}

int hg_scrnn_load(hg_scrnn *network, const hg_tensor_file *file, hg_error *err)
{
    const hg_tensor *words = hg_tensor_file_find(file, "vocabulary");
    const hg_tensor *recurrent = hg_tensor_file_find(file, "forward.recurrent.weight");
    hg_str rest = words ? hg_tensor_bytes(words) : (hg_str){};
    if (!words || hg_str_valid_utf8(rest) < rest.size || !recurrent || recurrent->rank != 2 ||
        !recurrent->shape[1] || recurrent->shape[1] > HG_MOST_UNITS)
        return hg_fail(err, "%s: it holds no usable network", file->path);
    hg_dictionary_add(&network->vocabulary, hg_str_of(""));
    for (hg_str word; hg_str_split(&rest, '\n', &word);)
        hg_dictionary_add(&network->vocabulary, word);
    network->units = recurrent->shape[1];
    network->directions = hg_tensor_file_find(file, "backward.recurrent.weight") ? 2 : 1;
    network->lower_case = strcmp(hg_tensor_file_metadata(file, "case"), "lower") == 0;
    if (load_alphabet(network, file, err) < 0)
        return -1;
    add_layers(network);
    return hg_parameters_load(&network->parameters, file, err);
}

int hg_scrnn_save(const hg_scrnn *network, const char *path, json_t *metadata, hg_error *err)
{
    hg_buffer words = {};
    for (size_t i = 1; i < network->vocabulary.keys.count; i++) {
        hg_buffer_add(&words, network->vocabulary.keys.items[i]);
        hg_buffer_add_byte(&words, '\n');
    }
    const hg_tensor extra[] = {
        {"alphabet", "I32", 1, {network->alphabet.count}, network->alphabet.codes},
        {"vocabulary", "U8", 1, {words.size}, hg_buffer_str(&words).data},
    };
    json_object_set_new(metadata, "alphabet",
                        json_string(network->alphabet.has_marks ? "paper" : "text"));
    json_object_set_new(metadata, "case", json_string(network->lower_case ? "lower" : "kept"));
    int rc = hg_parameters_save(&network->parameters, extra, HG_COUNT(extra), path, metadata, err);
    hg_buffer_free(&words);
    return rc;
}

void hg_scrnn_free(hg_scrnn *network)
{
    hg_dictionary_free(&network->vocabulary);
    hg_parameters_free(&network->parameters);
}
