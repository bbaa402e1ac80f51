#include "train/schedule.h"

#include <math.h>

#include "base/random.h"

static void plan_epoch(hg_schedule *schedule, size_t epoch)
{
    hg_random random = {hg_seed_for(schedule->seed, epoch)};
    schedule->planned_epoch = epoch;
    schedule->steps.count = 0;
    hg_arena_reset(&schedule->arena);
    for (size_t task = 0; task < schedule->task_count; task++) {
        const hg_dataset *data = &schedule->tasks[task].train;
        size_t count = hg_dataset_items(data);
        size_t *items = hg_arena_alloc(&schedule->arena, count, sizeof *items);
        for (size_t i = 0; i < count; i++)
            items[i] = i;
        if (schedule->shuffle)
            hg_random_shuffle(&random, items, count, sizeof *items);
        /* As many queries as hold a batch of candidates on average. */
        size_t size = HG_MAX(1, schedule->batch_size * count / data->examples.count);
        for (size_t first = 0; first < count; first += size)
            hg_push(&schedule->steps,
                    (hg_step_plan){task, items + first, HG_MIN(size, count - first)});
    }
    if (schedule->shuffle)
        hg_random_shuffle(&random, schedule->steps.items, schedule->steps.count,
                          sizeof(hg_step_plan));
}

void hg_schedule_start(hg_schedule *schedule)
{
    plan_epoch(schedule, 1);
}

hg_step_plan hg_schedule_step(hg_schedule *schedule, size_t step)
{
    size_t epoch = step / schedule->steps.count + 1, place = step % schedule->steps.count;
    if (epoch != schedule->planned_epoch)
        plan_epoch(schedule, epoch);
    return schedule->steps.items[place];
}

void hg_schedule_free(hg_schedule *schedule)
{
    free(schedule->steps.items);
    hg_arena_free(&schedule->arena);
}

double hg_rate_share(size_t step, size_t total_steps, double warmup)
{
    double now = (double)step, total = (double)total_steps, rising = ceil(warmup * total);
    return now < rising ? now / rising : (total - now) / (total - rising);
}
