/* The folder OUTPUT.training, which lets a killed run go on exactly where it was. */
#ifndef HG_TRAIN_RESUME_H
#define HG_TRAIN_RESUME_H

#include "base/fingerprint.h"
#include "nn/optimizer.h"

/* Random draws follow from the step's number, so this and the optimiser are the whole state. */
typedef struct {
    double steps, best_epoch, best_score, best_loss; /* an epoch of 0 means none yet */
} hg_standing;

typedef struct {
    char *folder, *checkpoint, *best;
    int lock;
    hg_fingerprint run; /* of the model, data and settings */
    hg_optimizer *optimizer;
    hg_standing standing;
    float *losses; /* one a step */
    size_t total_steps;
} hg_resumable;

/* Makes and locks the folder, and restores its checkpoint if it has one, refusing another run's.
 * Close it after a failure too. */
[[nodiscard]] int hg_resumable_open(hg_resumable *state, const char *output, hg_fingerprint run,
                                    hg_optimizer *optimizer, size_t total_steps, hg_error *err);
[[nodiscard]] int hg_resumable_save(const hg_resumable *state, hg_error *err);
/* The weights alone, of the best epoch so far. */
[[nodiscard]] int hg_resumable_save_best(const hg_resumable *state, hg_error *err);
[[nodiscard]] int hg_resumable_load_best(const hg_resumable *state, hg_error *err);
/* Removes the folder if the run has finished, or if it holds nothing. Accepts a zeroed state. */
void hg_resumable_close(hg_resumable *state, bool finished);

#endif
