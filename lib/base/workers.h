/* Runs jobs on several threads and hands them over in the order they were taken. */
#ifndef HG_BASE_WORKERS_H
#define HG_BASE_WORKERS_H

#include <stddef.h>

#include "base/error.h"
#include "base/team.h"

constexpr int HG_LAST_AT_HAND = 2;

typedef struct {
    void *context;
    size_t threads;
    size_t job_size; /* jobs start zeroed and are reused */

    /* One thread at a time. 1 with a job, HG_LAST_AT_HAND with one that the next will be slow to
     * follow, 0 at the end, or -1. */
    int (*take)(void *context, void *job, hg_error *err);
    /* In parallel; `thread` counts from 0. */
    int (*work)(void *context, void *job, size_t thread, hg_error *err);
    /* One thread at a time, in order. A job whose work failed is still given, for what it
     * finished, and is the last. */
    int (*give)(void *context, void *job, hg_error *err);
    /* After a failure: wakes a `take` that waits for input. May be nullptr. */
    void (*interrupt)(void *context);
    void (*release)(void *job);
} hg_workers;

/* Returns when all is given, or with the first failure in the jobs' order. */
[[nodiscard]] int hg_workers_run(const hg_workers *workers, hg_error *err);
/* Lends the caller's job its share of the threads that can get no job just now. Returns the largest
 * size that such a team can have, or 0 if the caller is no worker. */
size_t hg_workers_renew_team();
/* The caller's, until the next renewal or the end of its job. */
hg_team *hg_workers_team();

#endif
