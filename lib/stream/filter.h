/* The driver of every stream-to-stream filter: batches, ordered workers, flushing, error records,
 * --only-if, progress and the end frame. A filter supplies its step. */
#ifndef HG_STREAM_FILTER_H
#define HG_STREAM_FILTER_H

#include "stream/header.h"

typedef struct {
    hg_record **records;
    size_t count;
} hg_batch;

/* Every member is optional. Steps change records in place, and may fork or drop them. They never
 * see error records or those that --only-if passes by. */
typedef struct {
    void *context;
    /* Once, before the header is written: check it, and declare what this stage adds. */
    int (*start)(void *context, hg_header *header, hg_error *err);
    /* One thread's own state. Without it, the steps' `worker` is the context. */
    void *(*new_worker)(void *context);
    void (*free_worker)(void *worker);

    /* A failure here is the record's fault: --keep-going turns it into an error record. */
    int (*each)(void *worker, hg_record *rec, hg_error *err);
    /* Then, on the records that `each` accepted. After a failure here, --keep-going takes each of
     * them through both steps again alone, and those that fail then become error records. */
    int (*batch)(void *worker, const hg_batch *batch, hg_error *err);
    /* On each error record, whether it came as one or became one here. */
    void (*mark_error)(hg_record *rec);
    /* After the last record, before the end frame. */
    int (*finish)(void *context, hg_error *err);

    /* A batch closes at this weight, at 256 records, or when the input pauses. By default a record
     * weighs 1. Cap it at what takes a second or so, to keep all threads busy. */
    size_t batch_weight;
    size_t (*weigh)(const hg_record *rec);
} hg_filter;

/* From stdin to job->output. With one thread, steps run in the stream's order. */
[[nodiscard]] int hg_filter_run(const hg_filter *filter, const hg_job *job, hg_error *err);

#endif
