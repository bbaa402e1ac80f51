/* Trains a corrector and writes its file. */
#ifndef HG_CORRECT_TRAIN_H
#define HG_CORRECT_TRAIN_H

#include "scrnn/network_train.h"
#include "spell/speller_train.h"

#define HG_CORRECTOR_FILE ((hg_artefact){"headgate-corrector", 1, "scrnn-train"})
#define HG_PRESET_NAMES "careful|paper|pruthi"

typedef enum : int { HG_CAREFUL_PRESET, HG_PAPER_PRESET, HG_PRUTHI_PRESET } hg_preset;

typedef struct {
    hg_preset preset;
    bool preset_given;
    const char *init; /* a corrector to start from, whose preset then holds */
    hg_network_settings network;
    hg_speller_settings speller;
    const char *network_option, *speller_option; /* one of each kind that was given, if any */
} hg_corrector_training;

/* Reads the streams that are the job's inputs, or stdin, and writes job->output. */
[[nodiscard]] int hg_corrector_train(const hg_corrector_training *training, const hg_job *job,
                                     hg_error *err);

#endif
