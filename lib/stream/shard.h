/* Which shard a stream is, as its header says. Filters drop and fork rows, so gaps in `seq` could
 * never show that a shard is missing. */
#ifndef HG_STREAM_SHARD_H
#define HG_STREAM_SHARD_H

#include "stream/header.h"
#include "stream/split.h"

#define HG_OUT_OF_ORDER                                                                            \
    "out of order: streams that are joined and then sharded need rec-cat --renumber"

constexpr int HG_MAX_SHARD_FILES = 10000;

/* A stream that is no shard is 0 of 1. */
hg_share hg_header_shard(const hg_header *header);
/* 0 of 1 removes the entry. */
void hg_header_set_shard(hg_header *header, hg_share shard);

#endif
