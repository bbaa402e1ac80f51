/* CSV and TSV: finds the header, which settles the separator, and reads the rows under it. */
#include <inttypes.h>

#include "base/utf8.h"
#include "table/format.h"
#include "table/layout.h"
#include "table/quotes.h"

constexpr int MAX_TITLE_LINES = 100;

typedef struct {
    const hg_import_options *options;
    const char *separators; /* to try, in this order */
    hg_dialect dialect;
    bool started, quotes_settled;
    bool padded; /* the header has a space after each separator, so the rows have one too */
    bool crlf;   /* the file's own line end, which inside a cell then stands for LF */
    HG_VECTOR(hg_field) columns;
    hg_roles roles;
    size_t needed;      /* the columns up to the last that has a name */
    size_t width_above; /* of the widest line passed over that was not prose */
    hg_str header;      /* as written, or empty */
    hg_arena names;
    hg_buffer scratch;
} table;

static hg_str unescaped(table *t, hg_str text)
{
    if (!memchr(text.data, '"', text.size) && !(t->crlf && memchr(text.data, '\r', text.size)))
        return text;
    char *plain = hg_buffer_room(&t->scratch, text.size);
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        i += text.data[i] == '"' || (t->crlf && text.data[i] == '\r' && text.data[i + 1] == '\n');
        plain[size++] = text.data[i];
    }
    return (hg_str){plain, size};
}

/* Valid until the next call. */
static inline hg_str cell_text(table *t, hg_str text, bool quoted)
{
    return quoted ? unescaped(t, text) : text;
}

static hg_str numbered_name(table *t, size_t place)
{
    hg_buffer name = {};
    hg_buffer_printf(&name, "column%zu", place + 1);
    hg_str copy = hg_str_copy(&t->names, hg_buffer_str(&name));
    hg_buffer_free(&name);
    return copy;
}

/* In a TSV whose quotes are text, two stray ones that pair up across rows have a tab between. */
static bool may_be_stray_quotes(const table *t, const hg_row *row)
{
    for (size_t i = 0; t->dialect.separator == '\t' && !t->options->quotes && i < row->cells.count;
         i++)
        if (memchr(row->cells.items[i].text.data, '\t', row->cells.items[i].text.size))
            return true;
    return false;
}

static int read_again(hg_rows *rows, hg_dialect dialect, hg_error *err)
{
    hg_rows_again(rows);
    return hg_rows_next(rows, dialect, err);
}

/* Cuts the row that starts at the present line, with its quotes as text if they do not pair up. */
static int read_first_row(table *t, hg_rows *rows, hg_error *err)
{
    if (read_again(rows, HG_WHOLE_LINES, err) < 0)
        return -1;
    hg_row_state state = hg_row_scan(&rows->row, rows->raw, true, t->dialect);
    if (state == HG_ROW_UNFINISHED) {
        if (read_again(rows, t->dialect, err) > 0 && !may_be_stray_quotes(t, &rows->row))
            return 0;
        if (rows->broken || read_again(rows, HG_WHOLE_LINES, err) < 0)
            return -1;
    }
    if (state != HG_ROW_WHOLE)
        hg_row_scan(&rows->row, rows->raw, true, (hg_dialect){t->dialect.separator, false});
    return 0;
}

/* Takes the present row's cells for the names of the columns. */
static int name_columns(table *t, hg_rows *rows, char separator, hg_error *err)
{
    t->dialect = (hg_dialect){separator, t->options->quotes != HG_QUOTES_TEXT};
    if (read_first_row(t, rows, err) < 0)
        return -1;
    t->crlf = rows->crlf;
    hg_arena_reset(&t->names);
    t->columns.count = t->needed = 0;
    for (size_t i = 0; i < rows->row.cells.count; i++) {
        hg_cell cell = rows->row.cells.items[i];
        hg_str name = hg_str_trim(cell_text(t, cell.text, cell.quoted));
        t->needed = name.size ? i + 1 : t->needed;
        name = name.size ? hg_str_copy(&t->names, name) : numbered_name(t, i);
        hg_push(&t->columns, (hg_field){.name = name});
    }
    return 0;
}

/* 1 if some separator gives the present row the chosen columns, 0 or -1. If none does, the
 * complaint is about the widest reading so far, which is most likely the header that was meant. */
static int find_separator(table *t, hg_rows *rows, size_t *widest, hg_error *complaint,
                          hg_error *err)
{
    bool numbered = hg_choice_is_numbered(&t->options->columns);
    char lone = 0; /* a separator that leaves the line in one piece */
    for (const char *separator = t->separators; *separator; separator++) {
        if (name_columns(t, rows, *separator, err) < 0)
            return -1;
        if (hg_roles_find(&t->roles, &t->options->columns, t->columns.items, t->columns.count,
                          false, err) == 0) {
            if (!numbered || t->columns.count > 1)
                return 1;
            if (!lone)
                lone = *separator;
        } else if (t->columns.count > *widest) {
            *widest = t->columns.count;
            *complaint = *err;
            if (t->needed > 1 && !hg_str_starts(rows->row.cells.items[1].text, " "))
                t->width_above = t->needed;
        }
    }
    if (!lone)
        return read_again(rows, HG_WHOLE_LINES, err) < 0 ? -1 : 0;
    return name_columns(t, rows, lone, err) < 0 ? -1 : 1;
}

static bool sounds_like_header(const table *t)
{
    bool usual = false;
    double number;
    for (size_t i = 0; i < t->columns.count; i++) {
        if (hg_str_to_real(t->columns.items[i].name, &number))
            return false;
        usual |= hg_name_is_among(t->columns.items[i].name, HG_USUAL_NAMES);
    }
    return usual;
}

/* 1, 0 or -1. With columns chosen by number, only the rows themselves can show it. */
static int has_header(table *t, hg_rows *rows, hg_error *err)
{
    if (t->options->header_given)
        return t->options->header;
    if (!hg_choice_is_numbered(&t->options->columns))
        return 1;
    hg_str sample;
    bool last;
    hg_rows_again(rows);
    if (hg_rows_sample(rows, HG_LAYOUT_SAMPLE, &sample, &last, err) < 0)
        return -1;
    bool header = sounds_like_header(t) || hg_heads_numbers(sample, last, t->dialect);
    if (header)
        hg_notice("%s: taking line %" PRIu64 " for a header: --no-header says that it is data",
                  hg_input_name(rows->input), rows->line);
    return read_first_row(t, rows, err) < 0 ? -1 : header;
}

static int settle_header(table *t, hg_rows *rows, hg_error *err)
{
    const hg_import_options *options = t->options;
    int header = has_header(t, rows, err);
    if (header < 0)
        return -1;
    bool quoted_names = false;
    t->padded = header && t->columns.count > 1;
    for (size_t i = 0; i < t->columns.count; i++) {
        hg_cell cell = rows->row.cells.items[i];
        quoted_names |= header && cell.quoted;
        t->padded &= i == 0 || hg_str_starts(cell.text, " ");
        if (!header)
            t->columns.items[i].name = numbered_name(t, i);
    }
    t->quotes_settled = t->dialect.separator != '\t' || options->quotes || quoted_names;
    t->dialect.quoting &= t->quotes_settled;
    if (header && t->needed > 1)
        t->header = hg_str_copy(&t->names, rows->raw);
    if (!header)
        hg_rows_again(rows);
    return 1;
}

/* A cell "text" under a row of the same width is a value, as in a column of message types. */
static bool is_data(const table *t)
{
    size_t named = 0;
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++)
        named += t->roles.of[role].count;
    return !t->options->columns.of[HG_ROLE_TEXT] && named == 1 && t->needed &&
           t->needed == t->width_above;
}

static int find_header(table *t, hg_rows *rows, hg_error *err)
{
    hg_error complaint = {};
    uint64_t complaint_line = 0;
    size_t widest = 0, titles = 0;
    int got = 1;
    for (; titles <= MAX_TITLE_LINES && (got = hg_rows_next_line(rows, err)) > 0; titles++) {
        hg_error latest = {};
        bool plausible = widest > 1;
        if ((got = find_separator(t, rows, &widest, &latest, err)) < 0)
            return -1;
        if (got && !hg_row_is_blank(&rows->row, 0) && !is_data(t)) {
            if (titles)
                hg_notice("%s: the table starts at line %" PRIu64 "; what is above it is left out",
                          hg_input_name(rows->input), rows->line);
            return settle_header(t, rows, err);
        }
        if (latest.message[0] && !plausible) {
            complaint = latest;
            complaint_line = rows->line;
        }
    }
    if (got < 0 || !complaint_line)
        return got < 0 ? -1 : 0;
    *err = complaint;
    rows->line = complaint_line;
    return -1;
}

/* At the first row with a quote. The sample is what has arrived, so that no row is held back. */
static int settle_quotes(table *t, hg_rows *rows, hg_error *err)
{
    hg_str sample;
    bool last;
    hg_rows_again(rows);
    if (hg_rows_sample(rows, HG_MAX(HG_QUOTE_SAMPLE, rows->row.size), &sample, &last, err) < 0)
        return -1;
    hg_quote_verdict verdict = hg_judge_quotes(sample, last, t->needed);
    if (verdict.doubtful)
        hg_notice("%s: line %" PRIu64
                  ": quotes from here on may be text or a spreadsheet's quoting; "
                  "reading them as --quotes %s",
                  hg_input_name(rows->input), rows->line,
                  verdict.quoting ? "csv (or use --quotes text)" : "text (or use --quotes csv)");
    t->dialect.quoting = verdict.quoting;
    t->quotes_settled = true;
    return 0;
}

/* Passes over empty rows, and over the header where joined files repeat it. */
static int next_filled(table *t, hg_rows *rows, hg_error *err)
{
    for (;;) {
        int got = hg_rows_next(rows, t->dialect, err);
        if (got <= 0)
            return got;
        if (!t->quotes_settled && memchr(rows->raw.data, '"', rows->raw.size)) {
            if (settle_quotes(t, rows, err) < 0)
                return -1;
        } else if (!hg_row_is_blank(&rows->row, 0) &&
                   !hg_str_equal(hg_without_byte_order_mark(rows->raw), t->header)) {
            return 1;
        }
    }
}

static hg_record *pack_row(table *t, const hg_rows *rows, hg_arena *arena)
{
    hg_record *rec = hg_record_new(arena);
    rec->count = rec->capacity = t->columns.count;
    rec->fields = hg_arena_alloc(arena, rec->count, sizeof *rec->fields);
    size_t room = rows->raw.size + rec->count * 8; /* enough that packing never grows the buffer */
    hg_buffer packed = {hg_arena_alloc(arena, room, 1), 0, room};
    for (size_t i = 0; i < rec->count; i++) {
        bool present = i < rows->row.cells.count;
        bool quoted = present && rows->row.cells.items[i].quoted;
        hg_str text = present ? rows->row.cells.items[i].text : hg_str_of("");
        if (t->padded && i && !quoted && text.size && text.data[0] == ' ')
            text = hg_str_slice(text, 1, text.size);
        size_t start = packed.size;
        /* An empty cell under no name comes from a separator at the line's end, and is no value. */
        if (i < t->needed || text.size)
            hg_pack_text(&packed, cell_text(t, text, quoted));
        rec->fields[i] =
            (hg_field){t->columns.items[i].name, {packed.data + start, packed.size - start}};
    }
    return rec;
}

static int next_row(void *state, hg_rows *rows, hg_arena *arena, hg_record **row, hg_error *err)
{
    table *t = state;
    int got = t->started ? 1 : find_header(t, rows, err);
    t->started = true;
    rows->broken = got < 0;
    if (got <= 0 || (got = next_filled(t, rows, err)) <= 0)
        return got;
    size_t count = rows->row.cells.count;
    if (count < t->needed || !hg_row_is_blank(&rows->row, t->columns.count))
        return hg_fail(err, "%zu column%s where the table has %zu%s", count, count == 1 ? "" : "s",
                       t->columns.count,
                       !t->dialect.quoting && memchr(rows->raw.data, '"', rows->raw.size)
                           ? ": if cells are quoted, use --quotes csv"
                           : "");
    *row = pack_row(t, rows, arena);
    return 1;
}

/* In a row of the wrong width, only the first cell is surely in its column. */
static void salvage_id(void *state, const hg_rows *rows, hg_record *rec)
{
    table *t = state;
    size_t place = t->roles.of[HG_ROLE_ID].places[0], count = rows->row.cells.count;
    if (t->roles.of[HG_ROLE_ID].count != 1 || (count != t->columns.count && (place || count < 2)))
        return;
    hg_cell cell = rows->row.cells.items[place];
    hg_str id = cell_text(t, cell.text, cell.quoted);
    if (id.size && cell.text.data + cell.text.size <= rows->raw.data + rows->raw.size &&
        hg_str_valid_utf8(id) == id.size)
        hg_record_set_text(rec, "id", id);
}

static void *open_table(const hg_import_options *options, const char *separators)
{
    table *t = hg_alloc(1, sizeof *t);
    t->options = options;
    t->separators = options->separator ? options->separator : separators;
    return t;
}

static void *open_tsv(const hg_import_options *options)
{
    return open_table(options, "\t,;|");
}

static void *open_csv(const hg_import_options *options)
{
    return open_table(options, ",;\t|");
}

static void close_table(void *state)
{
    table *t = state;
    free(t->columns.items);
    hg_arena_free(&t->names);
    hg_buffer_free(&t->scratch);
    free(t);
}

const hg_table_format hg_tsv_format = {"tsv",
                                       ".tsv|.tab",
                                       .open = open_tsv,
                                       .next = next_row,
                                       .salvage_id = salvage_id,
                                       .close = close_table};
const hg_table_format hg_csv_format = {"csv",
                                       ".csv",
                                       .open = open_csv,
                                       .next = next_row,
                                       .salvage_id = salvage_id,
                                       .close = close_table};
