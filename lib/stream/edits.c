#include "stream/edits.h"

void hg_pack_edit(hg_buffer *packed, hg_text_edit edit)
{
    hg_pack_array(packed, 3);
    hg_pack_int(packed, (int64_t)edit.offset);
    hg_pack_text(packed, edit.before);
    hg_pack_text(packed, edit.after);
}

bool hg_edit_next(hg_str *cursor, hg_text_edit *edit)
{
    hg_value list = hg_value_next(cursor);
    if (list.type != HG_ARRAY || list.count != 3)
        return false;
    hg_value offset = hg_value_next(cursor);
    hg_value before = hg_value_next(cursor);
    hg_value after = hg_value_next(cursor);
    *edit = (hg_text_edit){(size_t)offset.integer, before.text, after.text};
    return offset.type == HG_INT && before.type == HG_TEXT && after.type == HG_TEXT;
}
