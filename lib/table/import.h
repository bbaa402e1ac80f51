/* Tables and text files in, a record stream out. */
#ifndef HG_TABLE_IMPORT_H
#define HG_TABLE_IMPORT_H

#include "base/job.h"
#include "table/columns.h"

/* "auto", then the table in format.c, in its order. */
#define HG_IMPORT_FORMATS "auto|text|tsv|csv|jsonl|label-text|textattack|json"

typedef enum : int { HG_QUOTES_AUTO, HG_QUOTES_CSV, HG_QUOTES_TEXT } hg_quotes;

typedef struct {
    hg_column_choice columns;
    int format;            /* a place in HG_IMPORT_FORMATS */
    const char *separator; /* one byte or "tab"; nullptr lets the header settle it */
    const char *encoding;  /* for iconv; nullptr is UTF-8 */
    hg_quotes quotes;
    bool header, header_given;
    bool keep_empty; /* an empty line of plain text is a record */
    bool keep_going; /* a bad row is an error record */
    bool restore;    /* columns named like the pipeline's fields are those fields */
} hg_import_options;

/* From job->inputs, or stdin, to job->output. Flushes whenever the input pauses. */
[[nodiscard]] int hg_import(const hg_import_options *options, const hg_job *job, hg_error *err);

#endif
