#include "base/progress.h"

static void report(const hg_progress *progress, hg_progress_event event)
{
    if (progress->handler)
        progress->handler(progress, event);
}

hg_progress hg_progress_start(hg_progress_handler *handler, const char *unit, uint64_t done,
                              uint64_t total)
{
    hg_progress progress = {handler, unit, done, total};
    report(&progress, HG_STARTED);
    return progress;
}

void hg_progress_add(hg_progress *progress, uint64_t count)
{
    progress->done += count;
    report(progress, HG_ADVANCED);
}

void hg_progress_finish(const hg_progress *progress)
{
    report(progress, HG_FINISHED);
}
