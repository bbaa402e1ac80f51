/* A record stream in, JSON Lines, a table or plain text out. */
#ifndef HG_TABLE_EXPORT_H
#define HG_TABLE_EXPORT_H

#include "base/job.h"

#define HG_EXPORT_FORMATS "jsonl|tsv|csv|text"

typedef enum : int {
    HG_EXPORT_JSONL,
    HG_EXPORT_TSV,
    HG_EXPORT_CSV,
    HG_EXPORT_TEXT
} hg_export_format;

typedef struct {
    hg_export_format format;
    const char *fields; /* "A,B"; nullptr for all */
    bool header;        /* a table's first row names its columns */
    bool provenance;    /* write the stream's header in place of its records */
} hg_export_options;

/* From the one input, or stdin, to job->output. Flushes whenever the input pauses, except that a
 * table of all fields must see every record before it knows its columns. */
[[nodiscard]] int hg_export(const hg_export_options *options, const hg_job *job, hg_error *err);

#endif
