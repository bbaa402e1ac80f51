/* Keeps some of a stream's records, in their order. rec-select(1) gives the rules. */
#ifndef HG_STREAM_SELECT_H
#define HG_STREAM_SELECT_H

#include "base/job.h"

constexpr size_t HG_NO_LIMIT = SIZE_MAX;

/* They apply in this order. Strings are as typed, or nullptr. */
typedef struct {
    hg_strings where;
    const char *split, *parts, *fold;
    const char *unique, *balance;
    double sample; /* a fraction, or from 1 on a count; negative for all */
    size_t head;
    const char *shard;
    size_t shards; /* unless 0, all this many go to files in the folder job->output */
    const char *fields, *drop;
} hg_selection;

/* From stdin to job->output. Balancing and a counted sample need two passes, over a spool; all else
 * flushes whenever the input pauses. */
[[nodiscard]] int hg_select(const hg_selection *selection, const hg_job *job, hg_error *err);

#endif
