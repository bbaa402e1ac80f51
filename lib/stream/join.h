/* Several streams into one: end to end, or shards back into their order. */
#ifndef HG_STREAM_JOIN_H
#define HG_STREAM_JOIN_H

#include "base/job.h"

typedef struct {
    bool merge;    /* the inputs are all the shards of one run */
    bool renumber; /* rows run on from one input to the next */
    bool gzip;
} hg_join_options;

/* From job->inputs, or stdin, to job->output. Refuses streams whose fields came from different
 * models before it writes anything. */
[[nodiscard]] int hg_join(const hg_join_options *options, const hg_job *job, hg_error *err);

#endif
