/* Splits one loop over threads: for training, and for a lone record's latency. */
#ifndef HG_BASE_TEAM_H
#define HG_BASE_TEAM_H

#include <stddef.h>

typedef struct hg_team hg_team;

/* Does items [begin, end). `member` counts threads from 0, to pick scratch memory by. */
typedef void hg_loop_body(void *context, size_t begin, size_t end, size_t member);
#define HG_LOOP_BODY(name)                                                                         \
    void name(void *context, size_t begin, size_t end, [[maybe_unused]] size_t member)

/* The caller is one of the threads. nullptr, a team of one, is valid everywhere. */
hg_team *hg_team_new(size_t threads);
size_t hg_team_size(const hg_team *team);
/* Covers [0, count) with ranges that start at multiples of `grain`, and waits for all of them.
 * One thread may call it at a time, and never from within a task. */
void hg_team_run(hg_team *team, size_t count, size_t grain, hg_loop_body *task, void *context);
void hg_team_free(hg_team *team);

#endif
