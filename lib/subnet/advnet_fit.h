/* Trains AdvNet with Adam, and stops when the validation loss no longer falls. */
#ifndef HG_SUBNET_ADVNET_FIT_H
#define HG_SUBNET_ADVNET_FIT_H

#include "ml/examples.h"
#include "subnet/advnet.h"

typedef struct {
    size_t epochs, patience, batch_size;
    double learning_rate;
    bool balance; /* weigh the two classes equally, whatever their counts */
    bool scale;   /* standardise each input value */
} hg_fit_settings;

typedef struct {
    size_t epochs, best_epoch;
    double loss; /* on the validation examples, at the best epoch */
} hg_fit_result;

/* Draws the shaped net's weights and leaves it with those of its best epoch. Each set must hold
 * both classes, but `valid` may be empty: then every epoch is run and the last is kept. */
[[nodiscard]] int hg_advnet_fit(hg_advnet *net, const hg_examples *train, const hg_examples *valid,
                                const hg_fit_settings *settings, const hg_job *job,
                                hg_fit_result *result, hg_error *err);

#endif
