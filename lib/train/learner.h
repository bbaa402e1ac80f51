/* One batch's loss and gradient, in passes of bounded memory, with or without FreeLB. */
#ifndef HG_TRAIN_LEARNER_H
#define HG_TRAIN_LEARNER_H

#include "model/session.h"
#include "train/objective.h"

/* Zhu et al. 2020: each batch is also attacked, by shifting its word embeddings uphill. */
typedef struct {
    bool enabled;
    size_t steps;
    double rate, start, bound; /* norms of a step, of the first shift, and of any (0: no bound) */
} hg_freelb;

/* Set the first four members and zero the rest. */
typedef struct {
    hg_session *session;
    const hg_tokenizer *tokenizer; /* for masked words only */
    double mask_rate;
    hg_freelb freelb;

    HG_VECTOR(hg_example) batch;
    hg_arena arena;
    hg_scratch shift;
} hg_learner;

void hg_learner_begin_batch(hg_learner *learner);
/* Masks are drawn from `seed` and the item's number. */
void hg_learner_add_item(hg_learner *learner, const hg_head *head, const hg_dataset *dataset,
                         size_t item, uint64_t seed);
/* Returns the batch's mean loss, and adds its gradient to the weights'. */
double hg_learner_learn(hg_learner *learner, const hg_head *head, uint64_t seed);
/* Without dropout, and always with the same masks. */
hg_tally hg_learner_validate(hg_learner *learner, const hg_head *head, const hg_dataset *dataset);
/* Leaves the session and the tokenizer alone. */
void hg_learner_free(hg_learner *learner);

#endif
