#include "table/rows.h"

#include "base/utf8.h"
#include "stream/record.h"

static const char *find(const char *at, const char *end, char byte)
{
    const char *found = memchr(at, byte, (size_t)(end - at));
    return found ? found : end;
}

static const char *skip_spaces(const char *at, const char *end, char separator)
{
    while (at < end && *at == ' ' && separator != '\t' && separator != ' ')
        at++;
    return at;
}

static const char *closing_quote(const char *at, const char *end)
{
    while ((at = find(at, end, '"')) < end && at + 1 < end && at[1] == '"')
        at += 2;
    return at;
}

hg_row_state hg_row_scan(hg_row *row, hg_str bytes, bool last, hg_dialect dialect)
{
    const char *at = bytes.data, *end = at + bytes.size, *line_end = find(at, end, '\n');
    row->cells.count = row->breaks = 0;
    for (;; at++) {
        hg_cell cell = {{at, 0}, false};
        const char *first = dialect.quoting ? skip_spaces(at, end, dialect.separator) : end;
        if (first < end && *first == '"') {
            if ((at = closing_quote(first + 1, end)) == end)
                return HG_ROW_UNFINISHED;
            for (; line_end < at; row->breaks++)
                line_end = find(line_end + 1, end, '\n');
            cell = (hg_cell){{first + 1, (size_t)(at - first - 1)}, true};
            at = skip_spaces(at + 1, line_end, dialect.separator);
            at += at + 1 == line_end && *at == '\r';
        } else {
            at = find(at, line_end, dialect.separator);
            cell.text.size = (size_t)(at - cell.text.data);
            cell.text.size -= at == line_end && cell.text.size && at[-1] == '\r';
        }
        if (line_end == end && !last)
            return HG_ROW_UNFINISHED;
        if (row->cells.count == HG_MAX_FIELDS)
            return HG_ROW_TOO_WIDE;
        hg_push(&row->cells, cell);
        if (at == line_end)
            break;
        if (*at != dialect.separator)
            return HG_ROW_STRAY_QUOTE;
    }
    row->size = (size_t)(line_end - bytes.data) + (line_end < end);
    return HG_ROW_WHOLE;
}

bool hg_row_is_blank(const hg_row *row, size_t first)
{
    for (size_t i = first; i < row->cells.count; i++)
        if (row->cells.items[i].quoted || hg_str_trim(row->cells.items[i].text).size)
            return false;
    return true;
}

int hg_rows_peek(hg_rows *rows, size_t wanted, bool wait, hg_str *bytes, hg_error *err)
{
    if ((rows->broken = hg_input_peek(rows->input, wanted, wait, bytes, err) < 0))
        return -1;
    if (rows->line == 1) {
        hg_str text = hg_without_byte_order_mark(*bytes);
        hg_input_consume(rows->input, bytes->size - text.size);
        *bytes = text;
    }
    return 0;
}

int hg_rows_sample(hg_rows *rows, size_t limit, hg_str *sample, bool *last, hg_error *err)
{
    if (hg_rows_peek(rows, limit + 1, false, sample, err) < 0)
        return -1;
    *last = sample->size <= limit && hg_input_ended(rows->input);
    sample->size = HG_MIN(sample->size, limit);
    return 0;
}

int hg_rows_leave(hg_rows *rows, hg_error *err)
{
    hg_input_consume(rows->input, rows->taken);
    rows->line += rows->lines_taken;
    rows->taken = rows->lines_taken = 0;
    rows->raw = hg_str_of("");
    for (hg_str bytes; rows->overlong;) {
        if (hg_rows_peek(rows, 1, true, &bytes, err) < 0)
            return -1;
        size_t size = (size_t)(find(bytes.data, bytes.data + bytes.size, '\n') - bytes.data);
        rows->overlong = size && size == bytes.size;
        hg_input_consume(rows->input, HG_MIN(size + 1, bytes.size));
    }
    return 0;
}

static void take(hg_rows *rows, hg_str bytes, size_t size, size_t lines)
{
    rows->taken = size;
    rows->lines_taken = lines;
    size -= size && bytes.data[size - 1] == '\n';
    rows->crlf = size && bytes.data[size - 1] == '\r';
    rows->raw = (hg_str){bytes.data, size - rows->crlf};
}

int hg_rows_take(hg_rows *rows, hg_str bytes, size_t size, size_t lines, hg_error *err)
{
    take(rows, bytes, size, lines);
    if (hg_str_valid_utf8(rows->raw) < rows->raw.size)
        return hg_fail(err, "the text is not UTF-8: name its encoding, as in --encoding "
                            "windows-1252 or --encoding utf-16");
    return 1;
}

static int refuse_row(hg_rows *rows, hg_str bytes, hg_row_state state, hg_error *err)
{
    const char *line_end = memchr(bytes.data, '\n', bytes.size);
    take(rows, bytes, line_end ? (size_t)(line_end + 1 - bytes.data) : bytes.size, 1);
    rows->overlong = !line_end;
    if (state == HG_ROW_TOO_WIDE)
        return hg_fail(err, "more than the limit of %d columns", HG_MAX_FIELDS);
    if (state == HG_ROW_STRAY_QUOTE)
        return hg_fail(err, "text follows a closing quote: if quotes are text, use --quotes text");
    if (bytes.size > HG_MAX_ROW)
        return hg_fail(err, "the row is longer than the limit of %d MiB", HG_MAX_ROW >> 20);
    return hg_fail(err, "a quote is never closed: if quotes are text, use --quotes text");
}

int hg_rows_next(hg_rows *rows, hg_dialect dialect, hg_error *err)
{
    if (hg_rows_leave(rows, err) < 0)
        return -1;
    hg_str bytes = {};
    hg_row_state state = HG_ROW_UNFINISHED;
    for (bool last = false; state == HG_ROW_UNFINISHED && !last && bytes.size <= HG_MAX_ROW;) {
        /* Doubling what is held keeps the scans of a long row linear. */
        size_t held = bytes.size;
        if (hg_rows_peek(rows, held + 1, true, &bytes, err) < 0 ||
            (held > 1 << 16 &&
             hg_rows_peek(rows, HG_MIN(2 * held, HG_MAX_ROW), false, &bytes, err) < 0))
            return -1;
        if ((last = hg_input_ended(rows->input)) && !bytes.size)
            return 0;
        state = hg_row_scan(&rows->row, bytes, last, dialect);
    }
    if (state != HG_ROW_WHOLE || rows->row.size > HG_MAX_ROW)
        return refuse_row(rows, bytes, state, err);
    rows->dialect = dialect;
    return hg_rows_take(rows, bytes, rows->row.size, rows->row.breaks + 1, err);
}

int hg_rows_next_line(hg_rows *rows, hg_error *err)
{
    int got;
    do
        got = hg_rows_next(rows, HG_WHOLE_LINES, err);
    while (got > 0 && hg_row_is_blank(&rows->row, 0));
    return got;
}

void hg_rows_again(hg_rows *rows)
{
    rows->taken = rows->lines_taken = 0;
    rows->overlong = false;
}
