/* What a caller asks of a run over streams, whatever the work is. */
#ifndef HG_BASE_JOB_H
#define HG_BASE_JOB_H

#include "base/error.h"
#include "base/progress.h"
#include "base/str.h"

typedef struct {
    hg_strings inputs;   /* paths; none for standard input */
    const char *output;  /* nullptr for standard output */
    const char *only_if; /* records in which this field is not true pass by */
    size_t threads, seed;
    bool keep_going;               /* a bad record becomes an error record */
    hg_progress_handler *progress; /* may be nullptr */
    hg_strings command; /* for provenance: the stage's name, then what shaped its result */
} hg_job;

#endif
