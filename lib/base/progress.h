/* A count, its rate and the time left, on stderr: redrawn on a terminal, else a line at times. */
#ifndef HG_BASE_PROGRESS_H
#define HG_BASE_PROGRESS_H

#include <stdint.h>

typedef struct {
    bool enabled, shown;
    const char *unit;
    uint64_t first, done, total; /* a total of 0 is unknown */
    double started, last_shown;
} hg_progress;

/* Seconds on a clock that never goes back. */
double hg_now();
/* `done` is what an earlier run had finished. */
hg_progress hg_progress_start(bool enabled, const char *unit, uint64_t done, uint64_t total);
/* One thread at a time. */
void hg_progress_add(hg_progress *progress, uint64_t count);
void hg_progress_finish(hg_progress *progress);

#endif
