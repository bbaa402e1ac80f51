/* Buffered output to stdout, or to a file that appears whole or not at all. */
#ifndef HG_BASE_OUTPUT_H
#define HG_BASE_OUTPUT_H

#include "base/error.h"
#include "base/str.h"

typedef struct hg_output hg_output;

/* A nullptr path or "-" is stdout. Devices and pipes are written in place. nullptr on failure. */
[[nodiscard]] hg_output *hg_output_open(const char *path, hg_error *err);
/* Gzips everything written. Call it before the first write. */
void hg_output_compress(hg_output *output);
bool hg_output_is_terminal(const hg_output *output);
[[nodiscard]] int hg_output_write(hg_output *output, hg_str bytes, hg_error *err);
[[nodiscard]] int hg_output_flush(hg_output *output, hg_error *err);
/* Flushes, syncs and gives the file its name. */
[[nodiscard]] int hg_output_commit(hg_output *output, hg_error *err);
/* Discards the file unless it was committed. Accepts nullptr. */
void hg_output_free(hg_output *output);

/* Open, write and commit in one. */
[[nodiscard]] int hg_output_whole(const char *path, hg_str bytes, hg_error *err);

#endif
