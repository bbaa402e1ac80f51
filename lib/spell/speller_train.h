/* Builds the careful corrector from text, word lists, language models and misspellings. */
#ifndef HG_SPELL_SPELLER_TRAIN_H
#define HG_SPELL_SPELLER_TRAIN_H

#include "nn/artefact.h"

typedef struct {
    hg_strings word_lists, ngrams, misspellings;
    double text_weight;
} hg_speller_settings;

/* `parent` may be nullptr. */
[[nodiscard]] int hg_speller_train(const hg_speller_settings *settings,
                                   const hg_tensor_file *parent, const hg_job *job,
                                   json_t *metadata, hg_error *err);

#endif
