#include "stream/shard.h"

#define SHARD_KEY "shard"

hg_share hg_header_shard(const hg_header *header)
{
    const hg_field *field = hg_record_find(header->metadata, SHARD_KEY);
    hg_str rest = field ? field->packed : hg_str_of("");
    hg_value pair = hg_value_next(&rest);
    int64_t index = hg_value_next(&rest).integer, count = hg_value_next(&rest).integer;
    bool valid = pair.type == HG_ARRAY && index >= 0 && index < count && count <= HG_MAX_SHARES;
    return valid ? (hg_share){(uint64_t)index, (uint64_t)count} : (hg_share){0, 1};
}

void hg_header_set_shard(hg_header *header, hg_share shard)
{
    if (shard.count == 1)
        hg_record_remove(header->metadata, hg_str_of(SHARD_KEY));
    else
        hg_record_set_ints(header->metadata, SHARD_KEY,
                           (int32_t[]){(int32_t)shard.index, (int32_t)shard.count}, 2);
}
