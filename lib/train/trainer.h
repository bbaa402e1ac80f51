/* Fine-tunes a model on one task or many, into a Hugging Face folder. */
#ifndef HG_TRAIN_TRAINER_H
#define HG_TRAIN_TRAINER_H

#include "nn/optimizer.h"
#include "train/learner.h"
#include "train/task.h"

typedef struct {
    hg_model_request model;
    size_t epochs, batch_size;
    hg_adam adam;
    double rate, warmup;
    double dropout; /* for the encoder and the heads, or HG_UNSAID for the model's own rates */
    double mask_rate;
    hg_freelb freelb;
    bool shuffle;
    double checkpoint_seconds;
} hg_training;

/* Takes the output folder, seed, threads and progress from `job`. With int16, the weights are the
 * same for any thread count, and however often the run is killed and resumed. */
[[nodiscard]] int hg_train(const hg_training *settings, const hg_task_request *requests,
                           size_t count, const hg_job *job, hg_error *err);

#endif
