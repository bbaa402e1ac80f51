#include "stream/shard.h"

hg_share hg_shard_noted(const hg_header *header)
{
    const hg_field *note = hg_record_find(header->notes, HG_SHARD_NOTE);
    hg_str rest = note ? note->packed : hg_str_of("");
    hg_value pair = hg_value_next(&rest);
    int64_t index = hg_value_next(&rest).integer, count = hg_value_next(&rest).integer;
    bool valid = pair.type == HG_ARRAY && index >= 0 && index < count && count <= HG_MAX_SHARES;
    return valid ? (hg_share){(uint64_t)index, (uint64_t)count} : (hg_share){0, 1};
}

void hg_shard_note(hg_header *header, hg_share shard)
{
    if (shard.count == 1)
        hg_record_remove(header->notes, hg_str_of(HG_SHARD_NOTE));
    else
        hg_record_set_ints(header->notes, HG_SHARD_NOTE,
                           (int32_t[]){(int32_t)shard.index, (int32_t)shard.count}, 2);
}
