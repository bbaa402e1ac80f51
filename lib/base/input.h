/* Buffered input from a file or pipe, gzipped or not, that can tell when its source pauses. */
#ifndef HG_BASE_INPUT_H
#define HG_BASE_INPUT_H

#include "base/error.h"
#include "base/str.h"

typedef struct hg_input hg_input;

/* A nullptr path or "-" is stdin. nullptr on failure. */
[[nodiscard]] hg_input *hg_input_open(const char *path, hg_error *err);
/* The path, or "standard input". Errors from reading leave it to the caller to say. */
const char *hg_input_name(const hg_input *input);
bool hg_input_is_terminal(const hg_input *input);
/* Converts what is read from `encoding`, an iconv name, to UTF-8. Call it before the first read. */
[[nodiscard]] int hg_input_decode(hg_input *input, const char *encoding, hg_error *err);
/* Takes a pipe's bytes as they come, even if they start like gzip. Call it before the first read.
 */
void hg_input_unpack_only_files(hg_input *input);
/* Looks at the start of a text, and if its lines end with a bare CR, has them end with LF. */
[[nodiscard]] int hg_input_settle_line_ends(hg_input *input, hg_error *err);
/* Has `call` run whenever reading is about to wait: the moment to flush what has been written. */
void hg_input_on_pause(hg_input *input, int (*call)(void *context, hg_error *err), void *context);

/* Sets *bytes to all that is buffered, valid until the next peek. That is `wanted` bytes or more,
 * unless the input has ended or, without `wait`, paused. 0 or -1. */
[[nodiscard]] int hg_input_peek(hg_input *input, size_t wanted, bool wait, hg_str *bytes,
                                hg_error *err);
void hg_input_consume(hg_input *input, size_t size);
/* Whether the source has nothing more to give beyond what is buffered. */
bool hg_input_ended(const hg_input *input);
/* The next line without its line end, valid until the next call. 1, 0 at the end, or -1, which
 * a line of over `limit` bytes also gives. */
[[nodiscard]] int hg_input_line(hg_input *input, size_t limit, hg_str *line, hg_error *err);

/* From any thread: makes present and future waits fail at once. */
void hg_input_cancel(hg_input *input);
/* Accepts nullptr. */
void hg_input_free(hg_input *input);

#endif
