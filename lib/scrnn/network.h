/* The semi-character recurrent network (ScRNN): an LSTM that reads a vector for each word, and a
 * softmax over the words it may have been. */
#ifndef HG_SCRNN_NETWORK_H
#define HG_SCRNN_NETWORK_H

#include "nn/lstm.h"
#include "scrnn/characters.h"

constexpr int HG_UNKNOWN_WORD = 0;
constexpr int HG_MOST_UNITS = 4096;
constexpr int HG_MOST_OUTPUTS = 1000000;

/* Start it zeroed, fill in the first group and call hg_scrnn_build; or load it. */
typedef struct {
    hg_alphabet alphabet;
    hg_dictionary vocabulary; /* numbered as the outputs; the unknown word is "" */
    size_t units, directions;
    bool lower_case;

    hg_parameters parameters;
    hg_lstm lstm[2];
    hg_linear output;
} hg_scrnn;

/* Draws the weights as PyTorch would. */
void hg_scrnn_build(hg_scrnn *network, uint64_t seed);
/* Takes over the weights of a network of the same shape whose vocabulary begins this one's. */
void hg_scrnn_inherit(hg_scrnn *network, const hg_scrnn *parent);
/* Free it after a failure too. */
[[nodiscard]] int hg_scrnn_load(hg_scrnn *network, const hg_tensor_file *file, hg_error *err);
[[nodiscard]] int hg_scrnn_save(const hg_scrnn *network, const char *path, json_t *metadata,
                                hg_error *err);
void hg_scrnn_free(hg_scrnn *network);

/* One thread's batch. Start it zeroed but for the first two members. */
typedef struct {
    const hg_scrnn *network;
    hg_compute *compute;

    hg_timeline timeline;
    size_t rows;
    float *inputs; /* [rows][3 * alphabet], for the caller to fill */
    HG_VECTOR(size_t) starts;
    HG_VECTOR(int32_t) previous, mirror, row_of_word;
    hg_lstm_run runs[2];
    hg_scratch memory[5];
} hg_scrnn_batch;

/* Lays out whole sentences. Counting words through all of them, word i has row_of_word[i]. */
void hg_scrnn_arrange(hg_scrnn_batch *batch, const size_t *lengths, size_t count);
/* For one direction: lays out `lanes` streams that go on from the last batch, a row at
 * step * lanes + lane. Set a row's `previous` to 0 to start a sentence there. */
void hg_scrnn_arrange_lanes(hg_scrnn_batch *batch, size_t lanes, size_t steps);

static inline float *hg_scrnn_input(const hg_scrnn_batch *batch, size_t row)
{
    return batch->inputs + row * 3 * batch->network->alphabet.count;
}

/* Returns what the output layer reads: [rows][directions * units]. */
const float *hg_scrnn_read(hg_scrnn_batch *batch);
/* Adds to the LSTMs' gradients, given the gradient of what hg_scrnn_read returned. */
void hg_scrnn_read_back(hg_scrnn_batch *batch, const float *dstates);
/* Sets words[rows] to the likeliest outputs. */
void hg_scrnn_predict(hg_scrnn_batch *batch, int32_t *words);
/* Leaves the network and the compute to their owners. */
void hg_scrnn_batch_free(hg_scrnn_batch *batch);

#endif
