/* Which items each step trains on. A batch holds one task's, and each epoch shuffles all tasks'
 * batches together, as MT-DNN does. */
#ifndef HG_TRAIN_SCHEDULE_H
#define HG_TRAIN_SCHEDULE_H

#include "train/task.h"

typedef struct {
    size_t task;
    const size_t *items;
    size_t count;
} hg_step_plan;

typedef struct {
    const hg_training_task *tasks;
    size_t task_count, batch_size;
    bool shuffle;
    uint64_t seed;

    size_t planned_epoch; /* from 1 */
    HG_VECTOR(hg_step_plan) steps;
    hg_arena arena;
} hg_schedule;

/* Set the first five members and zero the rest. Afterwards steps.count is an epoch's length. */
void hg_schedule_start(hg_schedule *schedule);
/* Steps count from 0, on through the epochs. The plan lasts until another epoch is asked for. */
hg_step_plan hg_schedule_step(hg_schedule *schedule, size_t step);
void hg_schedule_free(hg_schedule *schedule);

/* The share of the peak rate: up from 0 over the first `warmup` of the steps, then down to 0. */
double hg_rate_share(size_t step, size_t total_steps, double warmup);

#endif
