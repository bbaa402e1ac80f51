/* One training step of the network: cross-entropy, its gradient and the update. */
#ifndef HG_SCRNN_LEARNER_H
#define HG_SCRNN_LEARNER_H

#include "nn/optimizer.h"
#include "scrnn/network.h"

/* Most of the network's weights are the output layer's, and in a small batch nearly all of its rows
 * get next to no gradient. A row whose probability is below `negligible` for every word of the
 * batch, and that is no word's target, sits the step out. With 0 the step is exact. */
typedef struct {
    hg_scrnn_batch batch;
    hg_optimizer *optimizer;
    float negligible;
    HG_VECTOR(int32_t) active; /* the rows that take part, unless the step is exact */
    hg_matrix active_weights;  /* those rows, gathered */
    hg_scratch memory[7];
} hg_scrnn_learner;

/* Borrows the network and the compute. */
hg_scrnn_learner *hg_scrnn_learner_new(hg_scrnn *network, hg_compute *compute, hg_adam adam,
                                       double negligible);
/* For the batch as the caller has filled it: returns the mean loss, and works out its gradient. */
double hg_scrnn_learner_gradient(hg_scrnn_learner *learner, const int32_t *targets);
/* False if the gradient is not finite. */
bool hg_scrnn_learner_update(hg_scrnn_learner *learner, double rate);
/* Accepts nullptr. */
void hg_scrnn_learner_free(hg_scrnn_learner *learner);

#endif
