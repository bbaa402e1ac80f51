/* A shell command that answers lines with lines. It is read while it is written to, so neither side
 * can block the other. One thread at a time. */
#ifndef HG_BASE_COPROCESS_H
#define HG_BASE_COPROCESS_H

#include "base/buffer.h"

typedef struct hg_coprocess hg_coprocess;

/* The command shares this process's stderr. nullptr on failure. */
[[nodiscard]] hg_coprocess *hg_coprocess_start(const char *command, hg_error *err);
/* Writes `request`, and sets *reply to the next `lines` lines, which last until the next call.
 * Fails if the command ends, says more than that, or lets `timeout` seconds pass without a line. */
[[nodiscard]] int hg_coprocess_exchange(hg_coprocess *child, hg_str request, size_t lines,
                                        double timeout, hg_str *reply, hg_error *err);
/* Closes the command's input, waits a moment, and kills whatever is left of it. Accepts nullptr. */
void hg_coprocess_free(hg_coprocess *child);

#endif
