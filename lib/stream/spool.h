/* Records parked in an unnamed file under $TMPDIR, for work that needs two passes. */
#ifndef HG_STREAM_SPOOL_H
#define HG_STREAM_SPOOL_H

#include <stdio.h>

#include "stream/record.h"

/* Start it zeroed. Put every record before reading the first. */
typedef struct {
    FILE *file;
    uint64_t left;
    bool reading;
    hg_buffer packed;
    hg_arena arena;
} hg_spool;

[[nodiscard]] int hg_spool_put(hg_spool *spool, const hg_record *rec, hg_error *err);
/* 1 with a record that lasts until the next call, 0 at the end, or -1. */
[[nodiscard]] int hg_spool_next(hg_spool *spool, hg_record **rec, hg_error *err);
void hg_spool_free(hg_spool *spool);

/* An empty file with no name, under $TMPDIR, such as a spool keeps. nullptr on failure. */
[[nodiscard]] FILE *hg_spool_file(hg_error *err);
/* Says where such a file lies, and what errno has to say about it. Returns -1. */
int hg_spool_failure(hg_error *err);

#endif
