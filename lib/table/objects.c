/* The formats whose rows are JSON objects: one to a line, or in arrays and laid out in any way. */
#include <inttypes.h>

#include "stream/json.h"
#include "table/format.h"

/* Finds where a value ends, by its quotes and brackets alone, so also that of a faulty one. */
typedef struct {
    size_t size, depth, breaks;
    bool in_string, escaped;
} extent;

typedef struct {
    const hg_import_options *options;
    hg_buffer packed;
    enum { OUTSIDE, AT_FIRST_ITEM, AT_ITEM, AFTER_ITEM } place; /* in an array */
    uint64_t items;
} object_reader;

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\n' || byte == '\r' || byte == '\t';
}

/* Whether the value that starts `bytes` ends within them. If not, call again once there are more.
 */
static bool measure(extent *e, hg_str bytes)
{
    while (e->size < bytes.size) {
        char byte = bytes.data[e->size];
        if (!e->depth && !e->in_string && e->size && (is_space(byte) || strchr(",]}", byte)))
            return true;
        e->size++;
        e->breaks += byte == '\n';
        if (e->escaped) {
            e->escaped = false;
        } else if (e->in_string) {
            e->escaped = byte == '\\';
            e->in_string = byte != '"';
            if (!e->in_string && !e->depth)
                return true;
        } else if (byte == '"') {
            e->in_string = true;
        } else if (byte == '{' || byte == '[') {
            e->depth++;
        } else if (byte == '}' || byte == ']') {
            if (e->depth <= 1)
                return true;
            e->depth--;
        }
    }
    return false;
}

/* Moves *rest past `mark` and the value after it. An empty string if either is missing. */
static hg_str value_after(char mark, hg_str *rest)
{
    hg_str text = hg_str_trim(*rest);
    if (!text.size || text.data[0] != mark)
        return (hg_str){};
    text = hg_str_trim(hg_str_slice(text, 1, text.size));
    extent e = {};
    if (!measure(&e, text))
        return (hg_str){};
    *rest = hg_str_slice(text, e.size, text.size);
    return hg_str_slice(text, 0, e.size);
}

/* Nil unless `json` is valid. The result lasts until the next call. */
static hg_value parse(object_reader *r, hg_str json)
{
    hg_error invalid;
    r->packed.size = 0;
    if (hg_str_valid_utf8(json) < json.size || hg_pack_json(&r->packed, json, &invalid) < 0)
        return (hg_value){};
    hg_str packed = hg_buffer_str(&r->packed);
    return hg_value_next(&packed);
}

static void salvage_id(void *state, const hg_rows *rows, hg_record *rec)
{
    object_reader *r = state;
    const char *chosen = r->options->columns.of[HG_ROLE_ID];
    hg_str wanted = hg_str_of(chosen ? chosen : "id"), rest = rows->raw, key, value;
    for (char mark = '{';
         (key = value_after(mark, &rest)).size && (value = value_after(':', &rest)).size;
         mark = ',') {
        hg_field column = {.name = parse(r, key).text};
        if (hg_column_find(&column, 1, wanted) < 0)
            continue;
        bool exact = hg_str_equal(column.name, wanted);
        hg_type type = parse(r, value).type;
        if (type != HG_NIL && type < HG_ARRAY)
            hg_record_set_packed(rec, hg_str_of("id"), hg_buffer_str(&r->packed));
        if (exact)
            return;
    }
}

static int parse_row(object_reader *r, const hg_rows *rows, hg_arena *arena, hg_record **row,
                     hg_error *err)
{
    r->packed.size = 0;
    if (hg_pack_json(&r->packed, rows->raw, err) < 0)
        return -1;
    hg_str head = hg_buffer_str(&r->packed);
    if (hg_value_next(&head).count > HG_MAX_FIELDS)
        return hg_fail(err, "more than the limit of %d keys", HG_MAX_FIELDS);
    return (*row = hg_record_parse(arena, hg_buffer_str(&r->packed), err)) ? 1 : -1;
}

static int next_line(void *state, hg_rows *rows, hg_arena *arena, hg_record **row, hg_error *err)
{
    object_reader *r = state;
    int got = r->options->keep_empty ? hg_rows_next(rows, HG_WHOLE_LINES, err)
                                     : hg_rows_next_line(rows, err);
    if (got <= 0)
        return got;
    hg_str line = hg_str_trim(rows->raw);
    if (!line.size)
        return hg_fail(err, "expected one JSON object a line, not an empty line");
    if (line.data[0] != '{' || line.size == 1)
        return hg_fail(err, "expected one JSON object a line%s",
                       line.data[0] == '[' || line.data[0] == '{'
                           ? ": --format json reads other layouts"
                           : "");
    return parse_row(r, rows, arena, row, err);
}

/* Whether `byte` is the mark of an array that may stand here, which then moves the place on. */
static bool pass_mark(object_reader *r, char byte)
{
    if (byte == '[' && r->place == OUTSIDE)
        r->place = AT_FIRST_ITEM;
    else if (byte == ',' && r->place == AFTER_ITEM)
        r->place = AT_ITEM;
    else if (byte == ']' && (r->place == AT_FIRST_ITEM || r->place == AFTER_ITEM))
        r->place = OUTSIDE;
    else
        return false;
    return true;
}

/* 1 with *bytes at the start of an item, 0 at the end, or -1. */
static int find_item(object_reader *r, hg_rows *rows, hg_str *bytes, hg_error *err)
{
    if (hg_rows_leave(rows, err) < 0)
        return -1;
    for (size_t at = 0;; at = 0) {
        if (hg_rows_peek(rows, 1, true, bytes, err) < 0)
            return -1;
        if (!bytes->size && hg_input_ended(rows->input))
            return r->place == OUTSIDE
                       ? 0
                       : hg_fail(err, "the array is never closed: is the file cut short?");
        for (; at < bytes->size && (is_space(bytes->data[at]) || pass_mark(r, bytes->data[at]));
             at++)
            rows->line += bytes->data[at] == '\n';
        hg_input_consume(rows->input, at);
        if ((*bytes = hg_str_slice(*bytes, at, bytes->size)).size)
            break;
    }
    if (r->place == AFTER_ITEM)
        return hg_fail(err, "not valid JSON: expected a comma or \"]\" after item %" PRIu64,
                       r->items);
    if (bytes->data[0] != '{' && (r->place == OUTSIDE || strchr(",]}", bytes->data[0])))
        return hg_fail(err, "not valid JSON: expected an object");
    r->place = r->place == OUTSIDE ? OUTSIDE : AFTER_ITEM;
    r->items++;
    return 1;
}

static int read_item(hg_rows *rows, hg_str *bytes, extent *e, hg_error *err)
{
    while (!measure(e, *bytes) && e->size <= HG_MAX_ROW) {
        if (hg_input_ended(rows->input))
            return hg_fail(err, "the object is never closed: is the file cut short?");
        if (hg_rows_peek(rows, bytes->size + 1, true, bytes, err) < 0)
            return -1;
    }
    if (e->size > HG_MAX_ROW)
        return hg_fail(err, "the object is longer than the limit of %d MiB", HG_MAX_ROW >> 20);
    return 1;
}

static int next_item(void *state, hg_rows *rows, hg_arena *arena, hg_record **row, hg_error *err)
{
    object_reader *r = state;
    hg_str bytes;
    extent e = {};
    int got = find_item(r, rows, &bytes, err);
    if (got > 0)
        got = read_item(rows, &bytes, &e, err);
    rows->broken = got < 0; /* there is no telling where the next item starts */
    rows->item = got > 0 ? r->items : 0;
    if (got <= 0 || (got = hg_rows_take(rows, bytes, e.size, e.breaks, err)) < 0)
        return got;
    return bytes.data[0] == '{' ? parse_row(r, rows, arena, row, err)
                                : hg_fail(err, "expected an object");
}

static void *open_objects(const hg_import_options *options)
{
    object_reader *r = hg_alloc(1, sizeof *r);
    r->options = options;
    return r;
}

static void close_objects(void *state)
{
    hg_buffer_free(&((object_reader *)state)->packed);
    free(state);
}

const hg_table_format hg_jsonl_format = {
    "jsonl",           ".jsonl|.ndjson",         .typed = true,         .open = open_objects,
    .next = next_line, .salvage_id = salvage_id, .close = close_objects};
const hg_table_format hg_json_format = {"json",
                                        ".json",
                                        .typed = true,
                                        .open = open_objects,
                                        .next = next_item,
                                        .salvage_id = salvage_id,
                                        .close = close_objects};
