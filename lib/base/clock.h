/* Seconds on a clock that never goes back. */
#ifndef HG_BASE_CLOCK_H
#define HG_BASE_CLOCK_H

#include <time.h>

static inline double hg_now()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

#endif
