#include "base/progress.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

constexpr double REDRAW_SECONDS = 0.5;
constexpr double LOG_SECONDS = 10;

double hg_now()
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

hg_progress hg_progress_start(bool enabled, const char *unit, uint64_t done, uint64_t total)
{
    double now = hg_now();
    return (hg_progress){enabled, false, unit, done, done, total, now, now};
}

static void show(hg_progress *progress, bool final)
{
    progress->last_shown = hg_now();
    progress->shown = true;
    double rate = (double)(progress->done - progress->first) /
                  (progress->last_shown - progress->started + 1e-9);
    char of_total[32] = "", left[48] = "";
    if (progress->total)
        snprintf(of_total, sizeof of_total, " of %" PRIu64, progress->total);
    if (progress->total > progress->done && rate > 0 && !final) {
        long seconds = (long)((double)(progress->total - progress->done) / rate);
        snprintf(left, sizeof left, ", %ld:%02ld left", seconds / 60, seconds % 60);
    }
    /* The cursor rests at the line's start, so any other message simply replaces the count. */
    bool terminal = isatty(STDERR_FILENO);
    fprintf(stderr, "%s%s: %" PRIu64 "%s %s, %.1f a second%s%c", terminal ? "\033[K" : "",
            program_invocation_short_name, progress->done, of_total, progress->unit, rate, left,
            terminal && !final ? '\r' : '\n');
}

void hg_progress_add(hg_progress *progress, uint64_t count)
{
    progress->done += count;
    if (!progress->enabled)
        return;
    double waited = hg_now() - progress->last_shown;
    if (waited >= LOG_SECONDS || (waited >= REDRAW_SECONDS && isatty(STDERR_FILENO)))
        show(progress, false);
}

void hg_progress_finish(hg_progress *progress)
{
    if (progress->enabled && (progress->shown || !isatty(STDERR_FILENO)))
        show(progress, true);
}
