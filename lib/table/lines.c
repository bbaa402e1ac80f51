/* The formats with one row to a line. */
#include "stream/json.h"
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

typedef struct {
    bool keep_empty;
    hg_buffer packed;
} jsonl;

static void *open_jsonl(const hg_import_options *options)
{
    jsonl *j = hg_alloc(1, sizeof *j);
    j->keep_empty = options->keep_empty;
    return j;
}

static int next_jsonl(void *state, hg_rows *rows, hg_arena *arena, hg_record **row, hg_error *err)
{
    jsonl *j = state;
    int got =
        j->keep_empty ? hg_rows_next(rows, HG_WHOLE_LINES, err) : hg_rows_next_line(rows, err);
    if (got <= 0)
        return got;
    hg_str line = hg_str_trim(rows->raw);
    if (!line.size)
        return hg_fail(err, "expected one JSON object a line, not an empty line");
    if (line.data[0] != '{' || line.size == 1)
        return hg_fail(err, "expected one JSON object a line%s",
                       line.data[0] == '['   ? ": convert a list with jq -c '.[]'"
                       : line.data[0] == '{' ? ": convert the file with jq -c ."
                                             : "");
    hg_buffer *packed = &j->packed;
    packed->size = 0;
    if (hg_pack_json(packed, rows->raw, err) < 0)
        return -1;
    return (*row = hg_record_parse(arena, hg_buffer_str(packed), err)) ? 1 : -1;
}

static void close_jsonl(void *state)
{
    hg_buffer_free(&((jsonl *)state)->packed);
    free(state);
}

const hg_table_format hg_jsonl_format = {"jsonl",
                                         ".jsonl|.ndjson|.json",
                                         .typed = true,
                                         .open = open_jsonl,
                                         .next = next_jsonl,
                                         .close = close_jsonl};
