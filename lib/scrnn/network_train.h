/* The two papers' training recipes. */
#ifndef HG_SCRNN_NETWORK_TRAIN_H
#define HG_SCRNN_NETWORK_TRAIN_H

#include "compute/compute.h"
#include "nn/artefact.h"

/* What is zero, nullptr or negative is left to the preset. */
typedef struct {
    size_t units, vocabulary, epochs, patience, batch_size, window;
    double learning_rate, negligible;
    const char *noise, *valid;
    hg_precision precision;
} hg_network_settings;

/* By the paper's recipe, or else by Pruthi et al.'s. `parent` may be nullptr. */
[[nodiscard]] int hg_network_train(bool paper, hg_network_settings settings,
                                   const hg_tensor_file *parent, const hg_job *job,
                                   json_t *metadata, hg_error *err);

#endif
