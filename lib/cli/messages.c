#include "cli/messages.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/clock.h"

constexpr double REDRAW_SECONDS = 0.5;
constexpr double LOG_SECONDS = 10;

void hg_say(const char *format, ...)
{
    char message[2048];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);

    hg_buffer line = {};
    hg_buffer_printf(&line, "%s: ", program_invocation_short_name);
    hg_buffer_add_visible(&line, hg_str_of(message));
    hg_buffer_add_byte(&line, '\n');
    fwrite(line.data, 1, line.size, stderr);
    hg_buffer_free(&line);
}

/* Of the count in hand. */
static struct meter {
    uint64_t first;
    double started, last_shown;
    bool terminal, shown;
} meter;

static void draw(const hg_progress *progress, bool final)
{
    meter.last_shown = hg_now();
    meter.shown = true;
    double rate =
        (double)(progress->done - meter.first) / (meter.last_shown - meter.started + 1e-9);
    char of_total[32] = "", left[48] = "";
    if (progress->total)
        snprintf(of_total, sizeof of_total, " of %" PRIu64, progress->total);
    if (progress->total > progress->done && rate > 0 && !final) {
        long seconds = (long)((double)(progress->total - progress->done) / rate);
        snprintf(left, sizeof left, ", %ld:%02ld left", seconds / 60, seconds % 60);
    }
    /* The cursor rests at the line's start, so any other message simply replaces the count. */
    fprintf(stderr, "%s%s: %" PRIu64 "%s %s, %.1f a second%s%c", meter.terminal ? "\033[K" : "",
            program_invocation_short_name, progress->done, of_total, progress->unit, rate, left,
            meter.terminal && !final ? '\r' : '\n');
}

void hg_show_progress(const hg_progress *progress, hg_progress_event event)
{
    double now = hg_now();
    if (event == HG_STARTED)
        meter = (struct meter){progress->done, now, now, .terminal = isatty(STDERR_FILENO)};
    else if (event == HG_FINISHED
                 ? meter.shown || !meter.terminal
                 : now - meter.last_shown >= (meter.terminal ? REDRAW_SECONDS : LOG_SECONDS))
        draw(progress, event == HG_FINISHED);
}
