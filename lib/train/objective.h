/* Each kind of head's loss, and the figure that validation judges it by. */
#ifndef HG_TRAIN_OBJECTIVE_H
#define HG_TRAIN_OBJECTIVE_H

#include "tokenizer/tokenizer.h"
#include "train/dataset.h"

/* Start it zeroed. A term is what has a loss of its own: a text, token or query. */
typedef struct {
    double loss, terms, correct;
    double x, y, xx, yy, xy; /* sums over predicted and true scores */
} hg_tally;

/* Hides `rate` of the ordinary tokens, and at least one, as BERT was trained: 80% become the mask,
 * 10% a random token, and 10% stay. The result's memory is the arena's. */
hg_example hg_mask_words(hg_example example, const hg_tokenizer *tokenizer, size_t vocabulary,
                         double rate, uint64_t seed, hg_arena *arena);
size_t hg_loss_terms(const hg_head *head, const hg_example *examples, size_t count);
/* Takes whole items. Adds to the tally, and sets dlogits to the gradient of their summed losses
 * times `weight`. */
void hg_add_losses(const hg_head *head, const hg_example *examples, size_t count,
                   const float *logits, double weight, float *dlogits, hg_tally *tally);
/* Pearson's correlation for regression; otherwise the share of terms whose top answer is right. */
double hg_tally_score(const hg_tally *tally, hg_task_kind kind);

#endif
