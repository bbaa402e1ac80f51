/* Trains a corrector and writes its file. */
#ifndef HG_SCRNN_TRAIN_H
#define HG_SCRNN_TRAIN_H

#include "compute/compute.h"
#include "nn/artefact.h"

#define HG_CORRECTOR_FILE ((hg_artefact){"headgate-corrector", 1, "scrnn-train"})
#define HG_PRESET_NAMES "careful|paper|pruthi"

typedef enum : int { HG_CAREFUL_PRESET, HG_PAPER_PRESET, HG_PRUTHI_PRESET } hg_preset;

/* For `paper` and `pruthi`. What is zero, nullptr or negative is left to the preset. */
typedef struct {
    size_t units, vocabulary, epochs, patience, batch_size, window;
    double learning_rate, negligible;
    const char *noise, *valid;
    hg_precision precision;
} hg_network_settings;

/* For `careful`. */
typedef struct {
    hg_strings word_lists, ngrams, misspellings;
    double text_weight;
} hg_speller_settings;

typedef struct {
    hg_preset preset;
    bool preset_given;
    const char *init; /* a corrector to start from, whose preset then holds */
    hg_network_settings network;
    hg_speller_settings speller;
    const char *network_option, *speller_option; /* one of each kind that was given, if any */
} hg_corrector_training;

/* Reads the streams that are cli's operands, or stdin, and writes cli->output. */
[[nodiscard]] int hg_corrector_train(const hg_corrector_training *training, const hg_cli *cli,
                                     hg_error *err);

/* Its two halves. `parent` may be nullptr. */
[[nodiscard]] int hg_network_train(hg_preset preset, hg_network_settings settings,
                                   const hg_tensor_file *parent, const hg_cli *cli, json_t *notes,
                                   hg_error *err);
[[nodiscard]] int hg_speller_train(const hg_speller_settings *settings,
                                   const hg_tensor_file *parent, const hg_cli *cli, json_t *notes,
                                   hg_error *err);

#endif
