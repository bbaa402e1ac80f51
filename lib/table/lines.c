/* The formats with one text to a line. */
#include "table/format.h"

static void *open_text(const hg_import_options *options)
{
    return (void *)options;
}

static int next_text(void *state, hg_rows *rows, hg_arena *arena, hg_record **row, hg_error *err)
{
    const hg_import_options *options = state;
    int got = options->keep_empty ? hg_rows_next(rows, HG_WHOLE_LINES, err)
                                  : hg_rows_next_line(rows, err);
    if (got > 0)
        hg_record_set_text(*row = hg_record_new(arena), "text", rows->raw);
    return got;
}

const hg_table_format hg_text_format = {"text", "", .open = open_text, .next = next_text};

static int next_labelled(void *, hg_rows *rows, hg_arena *arena, hg_record **row, hg_error *err)
{
    int got = hg_rows_next_line(rows, err);
    if (got <= 0)
        return got;
    hg_str line = rows->raw;
    size_t start = (size_t)(hg_str_trim(line).data - line.data), end = start;
    while (end < line.size && line.data[end] != ' ' && line.data[end] != '\t')
        end++;
    if (end == line.size)
        return hg_fail(err, "expected a label, a space and a text");
    *row = hg_record_new(arena);
    hg_record_set_text(*row, "label", hg_str_slice(line, start, end));
    hg_record_set_text(*row, "text", hg_str_slice(line, end + 1, line.size));
    return 1;
}

const hg_table_format hg_label_text_format = {"label-text", "", .next = next_labelled};
