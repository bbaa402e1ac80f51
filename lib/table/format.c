#include "table/format.h"

#include <ctype.h>

#include "stream/frame.h"
#include "table/layout.h"

static const hg_table_format *const formats[] = {
    &hg_text_format,       &hg_tsv_format,        &hg_csv_format,  &hg_jsonl_format,
    &hg_label_text_format, &hg_textattack_format, &hg_json_format, nullptr,
};

#define PANDAS(reading, header)                                                                    \
    "convert it with python3 -c 'import pandas, sys; pandas." reading                              \
    ".to_csv(sys.argv[2], index=False" header ")' FILE FILE.csv"
#define FRAME(reader) PANDAS(reader "(sys.argv[1])", "")
/* Cell by cell, or pandas would take a title for the header, "NA" for no text and 007 for 7. */
#define WORKBOOK                                                                                   \
    PANDAS("read_excel(sys.argv[1], header=None, dtype=str, na_filter=False)", ", header=False")

/* None of these starts can be a line of text. */
static const struct {
    const char *start, *advice;
} foreign_files[] = {
    {"PAR1\x15", "this is Parquet: " FRAME("read_parquet")},
    {"PK\x03\x04", "this is an xlsx workbook or a zip archive: unzip it, or " WORKBOOK},
    {"\xd0\xcf\x11\xe0", "this is an xls workbook: " WORKBOOK},
    {"\x80\x04\x95", "this is a pickle: if you trust it, " FRAME("read_pickle")},
    {"\x80\x05\x95", "this is a pickle: if you trust it, " FRAME("read_pickle")},
    {"\x28\xb5\x2f\xfd", "this is compressed with zstd: pipe it through zstdcat"},
    {"\xfd\x37zXZ", "this is compressed with xz: pipe it through xzcat"},
    {"BZh91AY&SY", "this is compressed with bzip2: pipe it through bzcat"},
    {"\xff\xfe", "this is UTF-16: use --encoding utf-16"},
    {"\xfe\xff", "this is UTF-16: use --encoding utf-16"},
    {HG_MAGIC, "this is already a record stream: rec-cat reads it"},
};

static int refuse_foreign(const hg_rows *rows, hg_error *err)
{
    hg_str line = rows->raw;
    for (size_t i = 0; i < HG_COUNT(foreign_files); i++)
        if (hg_str_starts(line, foreign_files[i].start))
            return hg_fail(err, "%s", foreign_files[i].advice);
    if (line.size > 3 && ((!line.data[0] && !line.data[2]) || (!line.data[1] && !line.data[3])))
        return hg_fail(err, "this looks like UTF-16: use --encoding utf-16le or utf-16be");
    return 0;
}

static const hg_table_format *by_suffix(hg_str path)
{
    path.size -= hg_str_ends(path, ".gz") ? strlen(".gz") : 0;
    for (size_t i = 0; formats[i]; i++)
        for (hg_str rest = hg_str_of(formats[i]->suffixes), end; hg_str_split(&rest, '|', &end);)
            if (end.size && end.size < path.size &&
                hg_str_alike(hg_str_slice(path, path.size - end.size, path.size), end))
                return formats[i];
    return nullptr;
}

/* 1 if the input starts with these marks, white space aside; 0 or -1.
 * Reads no further than it must, since an array can be one endless line. */
static int starts_with_marks(hg_rows *rows, const char *marks, hg_error *err)
{
    hg_str bytes = {};
    for (size_t at = 0; *marks && at < HG_LAYOUT_SAMPLE; at++) {
        while (at == bytes.size) {
            if (hg_rows_peek(rows, at + 1, true, &bytes, err) < 0)
                return -1;
            if (at == bytes.size && hg_input_ended(rows->input))
                return 0;
        }
        if (bytes.data[at] == *marks)
            marks++;
        else if (!isspace((unsigned char)bytes.data[at]))
            return 0;
    }
    return !*marks;
}

/* Whether the line is an object's start, rather than prose in braces. */
static bool opens_object(hg_str line)
{
    if (!hg_str_starts(line, "{"))
        return false;
    line = hg_str_trim(hg_str_slice(line, 1, line.size));
    return !line.size || line.data[0] == '"';
}

/* Even one that is empty, or not of objects, is no text. */
static bool opens_array(hg_str line)
{
    return hg_str_among(line, "[ []") || hg_str_starts(line, "[{\"") ||
           (hg_str_starts(line, "[\"") && hg_str_ends(line, "]"));
}

/* On what has arrived, so that no line is held back but one that may start a table. */
static int find_layout(hg_rows *rows, hg_layout *layout, hg_error *err)
{
    for (;;) {
        hg_str sample;
        bool last;
        if (hg_rows_sample(rows, HG_LAYOUT_SAMPLE, &sample, &last, err) < 0)
            return -1;
        *layout = hg_judge_layout(sample, last);
        if (*layout != HG_LAYOUT_LONE_ROW || last || sample.size == HG_LAYOUT_SAMPLE)
            return 0;
        if (hg_rows_peek(rows, sample.size + 1, true, &sample, err) < 0)
            return -1;
    }
}

static const hg_table_format *by_contents(const hg_import_options *options, hg_rows *rows,
                                          hg_error *err)
{
    bool table = options->separator || options->header;
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++)
        table |= options->columns.of[role] != nullptr;
    hg_layout layout = HG_LAYOUT_TABLE;
    if (!table && find_layout(rows, &layout, err) < 0)
        return nullptr;
    if (layout == HG_LAYOUT_COLUMNS)
        hg_fail(err, "this looks like a table: choose the text's column with --text, by name or "
                     "number, or give --format text if each whole line is a text");
    else if (layout == HG_LAYOUT_LABELLED)
        hg_fail(err, "each line seems to start with a label: give --format label-text, or --format "
                     "text if it is part of the text");
    else if (layout == HG_LAYOUT_JSON)
        hg_fail(err,
                "this looks like JSON but for its first line: remove that, or give --format text");
    else /* TSV tries the other separators too */
        return layout == HG_LAYOUT_TABLE ? &hg_tsv_format : &hg_text_format;
    return nullptr;
}

/* `known` is what an option or the file's name says, or nullptr. */
static const hg_table_format *by_first_line(const hg_import_options *options,
                                            const hg_table_format *known, hg_rows *rows,
                                            hg_error *err)
{
    /* A bad first line is met again, and reported, by the format. */
    int got = options->keep_empty ? hg_rows_next(rows, HG_WHOLE_LINES, err)
                                  : hg_rows_next_line(rows, err);
    bool any_line =
        options->keep_going && options->format && (options->keep_empty || known == &hg_text_format);
    if (rows->broken || (got != 0 && !any_line && refuse_foreign(rows, err) < 0))
        return nullptr;
    hg_rows_again(rows);
    if (options->format || (known && !known->typed))
        return known;
    hg_str line = hg_str_trim(rows->raw);
    if (!known && opens_array(line))
        return &hg_json_format;
    if (!opens_object(line))
        return known ? known : by_contents(options, rows, err);
    bool goes_on = line.size == 1 || (known != &hg_jsonl_format && hg_str_ends(line, ","));
    return goes_on ? &hg_json_format : &hg_jsonl_format;
}

const hg_table_format *hg_table_format_for(const hg_import_options *options, hg_rows *rows,
                                           hg_error *err)
{
    const hg_table_format *known = options->format
                                       ? formats[options->format - 1]
                                       : by_suffix(hg_str_of(hg_input_name(rows->input)));
    /* A server owes each request a reply, so the first has no say in how the rest are read. */
    if (options->format && known == &hg_jsonl_format && options->keep_empty &&
        options->keep_going) {
        hg_input_unpack_only_files(rows->input);
        return known;
    }
    if (known == &hg_json_format ||
        (!options->format && !options->keep_empty && (!known || known->typed))) {
        int array = starts_with_marks(rows, known == &hg_json_format ? "[" : "[{\"", err);
        if (array)
            return array < 0 ? nullptr : &hg_json_format;
    }
    return hg_input_settle_line_ends(rows->input, err) < 0
               ? nullptr
               : by_first_line(options, known, rows, err);
}
