/* Counts work as it is done, for a caller who wants to show it. */
#ifndef HG_BASE_PROGRESS_H
#define HG_BASE_PROGRESS_H

#include <stdint.h>

typedef enum { HG_STARTED, HG_ADVANCED, HG_FINISHED } hg_progress_event;

typedef struct hg_progress hg_progress;
/* Called by one thread at a time, and for one count at a time. */
typedef void hg_progress_handler(const hg_progress *progress, hg_progress_event event);

struct hg_progress {
    hg_progress_handler *handler; /* may be nullptr */
    const char *unit;
    uint64_t done, total; /* a total of 0 is unknown */
};

/* `done` is what an earlier run had finished. */
hg_progress hg_progress_start(hg_progress_handler *handler, const char *unit, uint64_t done,
                              uint64_t total);
void hg_progress_add(hg_progress *progress, uint64_t count);
void hg_progress_finish(const hg_progress *progress);

#endif
