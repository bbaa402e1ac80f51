#include "table/export.h"

#include <inttypes.h>

#include "base/dictionary.h"
#include "base/output.h"
#include "stream/head.h"
#include "stream/json.h"
#include "stream/reader.h"
#include "stream/spool.h"
#include "table/formula.h"

typedef struct {
    const hg_export_options *options;
    hg_reader *reader;
    hg_output *output;
    bool terminal;
    hg_dictionary columns;
    bool *seen;     /* by column */
    hg_str *cells;  /* by column: the present record's packed values */
    uint64_t signs; /* a bit for each column's name, which rules most other names out */
    hg_buffer line, shown, visible;
    hg_spool spool;
    uint64_t records, hidden_errors, flattened, shielded;
} exporter;

static void add_member(hg_buffer *line, hg_str name, hg_str packed)
{
    if (line->size > 1)
        hg_buffer_add_byte(line, ',');
    hg_text_show_json(name, line);
    hg_buffer_add_byte(line, ':');
    hg_value_show_json(&packed, line);
}

static void add_object(exporter *ex, const hg_record *rec)
{
    hg_buffer_add_byte(&ex->line, '{');
    for (size_t i = 0; i < ex->columns.keys.count; i++)
        if (ex->cells[i].size)
            add_member(&ex->line, ex->columns.keys.items[i], ex->cells[i]);
    for (size_t i = 0; !ex->options->fields && i < rec->count; i++)
        add_member(&ex->line, rec->fields[i].name, rec->fields[i].packed);
    hg_buffer_add_byte(&ex->line, '}');
}

static bool holds_any(hg_str text, const char *bytes)
{
    for (; *bytes; bytes++)
        if (memchr(text.data, *bytes, text.size))
            return true;
    return false;
}

static inline hg_sixteen call_for_quotes(hg_sixteen bytes, bool csv)
{
    hg_sixteen found = (bytes == '"') | (bytes == '\n') | (bytes == '\r') | (bytes == '\t');
    return csv ? found | (bytes == ',') | (bytes == ';') : found;
}

static bool needs_quotes(hg_str text, bool csv)
{
    hg_sixteen last = {};
    if (text.size >= sizeof last)
        last = hg_sixteen_bytes(text.data + text.size - sizeof last);
    else if (text.size)
        memcpy(&last, text.data, text.size);
    hg_sixteen found = call_for_quotes(last, csv);
    for (size_t at = 0; at + sizeof last < text.size; at += sizeof last)
        found |= call_for_quotes(hg_sixteen_bytes(text.data + at), csv);
    return hg_any_of(found);
}

static size_t cell_count(const exporter *ex)
{
    bool lone_text =
        ex->options->format == HG_EXPORT_TEXT && !ex->options->fields && !ex->cells[1].size;
    return lone_text ? 1 : ex->columns.keys.count;
}

static void add_flat(exporter *ex, hg_str text)
{
    size_t start = ex->line.size;
    hg_buffer_add(&ex->line, text);
    const char *breaks = cell_count(ex) > 1 ? "\n\r\t" : "\n\r";
    if (!holds_any(text, breaks))
        return;
    ex->flattened++;
    for (char *at = ex->line.data + start; at < ex->line.data + ex->line.size; at++)
        if (*at && strchr(breaks, *at))
            *at = ' ';
}

static void add_cell(exporter *ex, hg_str text)
{
    hg_buffer *line = &ex->line;
    if (ex->terminal) {
        ex->visible.size = 0;
        hg_buffer_add_visible(&ex->visible, text);
        text = hg_buffer_str(&ex->visible);
    }
    if (ex->options->format == HG_EXPORT_TEXT) {
        add_flat(ex, text);
        return;
    }
    /* Some spreadsheets split CSV at semicolons, and a lone blank cell would be an empty row. */
    bool csv = ex->options->format == HG_EXPORT_CSV;
    bool quoted =
        needs_quotes(text, csv) || (ex->columns.keys.count == 1 && !hg_str_trim(text).size);
    if (quoted)
        hg_buffer_add_byte(line, '"');
    if (csv && hg_is_formula(text)) {
        hg_buffer_add_byte(line, '\'');
        ex->shielded++;
    }
    for (hg_str part; quoted && hg_str_split(&text, '"', &part);) {
        hg_buffer_add(line, part);
        hg_buffer_add(line, hg_str_of(text.data ? "\"\"" : "\""));
    }
    hg_buffer_add(line, text);
}

static hg_str cell_text(exporter *ex, hg_str packed)
{
    hg_str cursor = packed, text = hg_text_in(packed);
    if (text.data)
        return text;
    hg_value value = hg_value_next(&cursor);
    ex->shown.size = 0;
    if (value.type >= HG_ARRAY)
        hg_value_show_json(&packed, &ex->shown);
    else
        hg_value_show(value, &ex->shown);
    return hg_buffer_str(&ex->shown);
}

static void add_row(exporter *ex, bool names)
{
    for (size_t i = 0, count = cell_count(ex); i < count; i++) {
        if (i)
            hg_buffer_add_byte(&ex->line, ex->options->format == HG_EXPORT_CSV ? ',' : '\t');
        add_cell(ex, names ? ex->columns.keys.items[i] : cell_text(ex, ex->cells[i]));
    }
}

static int end_line(exporter *ex, hg_error *err)
{
    hg_buffer_add_byte(&ex->line, '\n');
    hg_str line = hg_buffer_str(&ex->line);
    ex->line.size = 0;
    return hg_output_write(ex->output, line, err);
}

static uint64_t sign_of(hg_str name)
{
    return (uint64_t)1 << (name.size ? (uint8_t)name.data[0] * (size_t)5 + name.size : 0) % 64;
}

static void add_column(exporter *ex, hg_str name)
{
    hg_dictionary_add(&ex->columns, name);
    ex->signs |= sign_of(name);
}

/* Most records have their fields in the columns' order, so `guess` usually saves the hashing. */
static inline int32_t column_of(const exporter *ex, hg_str name, size_t guess)
{
    if (!(ex->signs & sign_of(name)))
        return -1;
    if (guess < ex->columns.keys.count && hg_str_equal(ex->columns.keys.items[guess], name))
        return (int32_t)guess;
    return hg_dictionary_find(&ex->columns, name);
}

static int write_record(exporter *ex, const hg_record *rec, hg_error *err)
{
    size_t count = ex->columns.keys.count;
    for (size_t i = 0; i < count; i++)
        ex->cells[i] = hg_str_of("");
    for (size_t i = 0, guess = 0; count && i < rec->count; i++) {
        int32_t column = column_of(ex, rec->fields[i].name, guess);
        if (column >= 0) {
            guess = (size_t)column + 1;
            ex->cells[column] = rec->fields[i].packed;
            ex->seen[column] = true;
        } else if (hg_str_is(rec->fields[i].name, "error")) {
            ex->hidden_errors += hg_record_has(rec, "error");
        }
    }
    ex->records++;
    if (ex->options->format == HG_EXPORT_JSONL)
        add_object(ex, rec);
    else
        add_row(ex, false);
    return end_line(ex, err);
}

static int gather_columns(exporter *ex, hg_error *err)
{
    hg_record *rec;
    int got;
    while ((got = hg_reader_next(ex->reader, nullptr, &rec, err)) > 0) {
        for (size_t i = 0; i < rec->count; i++)
            if (column_of(ex, rec->fields[i].name, i) < 0)
                add_column(ex, rec->fields[i].name);
        if (ex->columns.keys.count > HG_MAX_FIELDS)
            return hg_fail(err, "more than the limit of %d columns: choose with --fields",
                           HG_MAX_FIELDS);
        if (hg_spool_put(&ex->spool, rec, err) < 0)
            return -1;
    }
    return got;
}

static int choose_columns(exporter *ex, hg_error *err)
{
    const hg_export_options *options = ex->options;
    const char *fields = options->fields;
    if (!fields && options->format == HG_EXPORT_TEXT)
        fields = "text,text2";
    for (hg_str rest = {fields, fields ? strlen(fields) : 0}, name;
         hg_str_split(&rest, ',', &name);) {
        if (!(name = hg_str_trim(name)).size || hg_str_valid_utf8(name) < name.size)
            return hg_misuse(err, "--fields takes names with commas between them");
        add_column(ex, name);
    }
    if (fields && options->format == HG_EXPORT_JSONL)
        add_column(ex, hg_str_of("error")); /* or it would pass for a result */
    return fields || options->format == HG_EXPORT_JSONL ? 0 : gather_columns(ex, err);
}

/* Whether a field such as text2 was chosen beside its first side, in case there are pairs. */
static bool is_second_side(const exporter *ex, hg_str name)
{
    return hg_str_ends(name, "2") &&
           hg_dictionary_find(&ex->columns, hg_str_slice(name, 0, name.size - 1)) >= 0;
}

static void report_omissions(const exporter *ex)
{
    for (size_t i = 0; ex->options->fields && ex->records && i < ex->columns.keys.count; i++) {
        hg_str name = ex->columns.keys.items[i];
        if (!ex->seen[i] && !hg_str_is(name, "error") && !is_second_side(ex, name))
            hg_notice("no record has the field \"%s\"", name.data);
    }
    if (ex->hidden_errors)
        hg_notice("%" PRIu64 " of %" PRIu64 " records are error records: add \"error\" to --fields",
                  ex->hidden_errors, ex->records);
    if (ex->shielded && hg_dictionary_find(&ex->columns, hg_str_of("seq")) < 0)
        hg_notice("an apostrophe shields %" PRIu64
                  " cell%s from spreadsheets: rec-import --restore removes it",
                  ex->shielded, ex->shielded == 1 ? "" : "s");
    if (ex->flattened)
        hg_notice("line breaks or tabs became spaces in %" PRIu64
                  " texts: the other formats keep them",
                  ex->flattened);
}

static int next_record(exporter *ex, hg_record **rec, hg_error *err)
{
    if (ex->spool.left)
        return hg_spool_next(&ex->spool, rec, err);
    if (hg_reader_paused(ex->reader) && hg_output_flush(ex->output, err) < 0)
        return -1;
    return hg_reader_next(ex->reader, nullptr, rec, err);
}

static int write_records(exporter *ex, hg_error *err)
{
    if (choose_columns(ex, err) < 0)
        return -1;
    size_t count = ex->columns.keys.count;
    ex->seen = hg_alloc(count, sizeof *ex->seen);
    ex->cells = hg_alloc(count, sizeof *ex->cells);
    bool table = ex->options->format == HG_EXPORT_TSV || ex->options->format == HG_EXPORT_CSV;
    if (table && ex->options->header && count) {
        add_row(ex, true);
        if (end_line(ex, err) < 0)
            return -1;
    }
    hg_record *rec;
    int got;
    while ((got = next_record(ex, &rec, err)) > 0)
        if (write_record(ex, rec, err) < 0)
            return -1;
    if (got == 0)
        report_omissions(ex);
    return got;
}

/* Reads to the end, so that a cut stream is still an error and no earlier stage loses its pipe. */
static int write_provenance(exporter *ex, hg_error *err)
{
    hg_header_pack(hg_reader_header(ex->reader), &ex->shown);
    hg_str packed = hg_buffer_str(&ex->shown);
    hg_value_show_json(&packed, &ex->line);
    hg_record *rec;
    int got = end_line(ex, err) < 0 ? -1 : 1;
    while (got > 0)
        got = next_record(ex, &rec, err);
    return got;
}

static int export_stream(exporter *ex, const hg_job *job, hg_error *err)
{
    if (job->inputs.count > 1)
        return hg_misuse(err, "one stream is read: join several with rec-cat");
    if (!(ex->reader = hg_reader_open(job->inputs.count ? job->inputs.items[0] : nullptr, err)) ||
        !(ex->output = hg_output_open(job->output, err)))
        return -1;
    ex->terminal = hg_output_is_terminal(ex->output);
    if ((ex->options->provenance ? write_provenance(ex, err) : write_records(ex, err)) == 0)
        return hg_output_commit(ex->output, err);
    hg_error second; /* the records before a fault are good, and show how far the run came */
    if (hg_output_flush(ex->output, &second) < 0)
        hg_notice("%s", second.message);
    return -1;
}

int hg_export(const hg_export_options *options, const hg_job *job, hg_error *err)
{
    exporter ex = {.options = options};
    int rc = export_stream(&ex, job, err);
    hg_reader_free(ex.reader);
    hg_output_free(ex.output);
    hg_dictionary_free(&ex.columns);
    hg_spool_free(&ex.spool);
    hg_buffer_free(&ex.line);
    hg_buffer_free(&ex.shown);
    hg_buffer_free(&ex.visible);
    free(ex.seen);
    free(ex.cells);
    return rc;
}
