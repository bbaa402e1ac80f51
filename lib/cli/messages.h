/* All that a program writes to standard error. */
#ifndef HG_CLI_MESSAGES_H
#define HG_CLI_MESSAGES_H

#include "base/progress.h"

/* Writes "program: message" as one line, with control characters made visible. */
[[gnu::format(printf, 1, 2)]] void hg_say(const char *format, ...);
/* The count, its rate and the time left: redrawn on a terminal, else a line at times. */
hg_progress_handler hg_show_progress;

#endif
