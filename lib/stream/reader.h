/* Reads a stream. Errors name the file and the record. One thread at a time. */
#ifndef HG_STREAM_READER_H
#define HG_STREAM_READER_H

#include "stream/header.h"

typedef struct hg_reader hg_reader;

/* Reads up to the first record. A nullptr path or "-" is stdin. nullptr on failure. */
[[nodiscard]] hg_reader *hg_reader_open(const char *path, hg_error *err);
/* Lives as long as the reader. A stage changes it in place before writing it on. */
hg_header *hg_reader_header(hg_reader *reader);
/* 1 with *rec in `arena`; 0 once the end frame is verified; -1, which a cut stream also gives.
 * With a nullptr arena, the record lasts until the next call. */
[[nodiscard]] int hg_reader_next(hg_reader *reader, hg_arena *arena, hg_record **rec,
                                 hg_error *err);
/* The same, but passes over error records, which hg_reader_skipped counts. */
[[nodiscard]] int hg_reader_next_good(hg_reader *reader, hg_arena *arena, hg_record **rec,
                                      hg_error *err);
uint64_t hg_reader_skipped(const hg_reader *reader);
/* Whether hg_reader_next would have to wait: the moment to flush what has been written. */
bool hg_reader_paused(hg_reader *reader);
/* Whether the next frame is the end frame and has arrived. */
bool hg_reader_at_end(hg_reader *reader);
/* Prefixes err with the file, unless it is stdin, and the record's position. Returns -1. */
int hg_reader_blame(const hg_reader *reader, const hg_record *rec, hg_error *err);
/* From any thread: makes a waiting hg_reader_next fail. */
void hg_reader_cancel(hg_reader *reader);
/* Accepts nullptr. */
void hg_reader_free(hg_reader *reader);

#endif
