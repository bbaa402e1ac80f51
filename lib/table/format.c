#include "table/format.h"

#include "stream/frame.h"

static const hg_table_format *const formats[] = {
    &hg_text_format,       &hg_tsv_format,        &hg_csv_format, &hg_jsonl_format,
    &hg_label_text_format, &hg_textattack_format, nullptr,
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
    if (!hg_str_ends((hg_str){line.data, rows->taken}, "\n") && memchr(line.data, '\r', line.size))
        return hg_fail(err, "lines end with a bare CR: pipe the file through tr '\\r' '\\n'");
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

static bool looks_like_json(hg_str line)
{
    size_t at = 0;
    while (at < line.size && (line.data[at] == '[' || line.data[at] == ' '))
        at++;
    hg_str rest = hg_str_slice(line, at, line.size);
    if (!hg_str_starts(rest, "{"))
        return false;
    rest = hg_str_trim(hg_str_slice(rest, 1, rest.size));
    return !rest.size || rest.data[0] == '"';
}

/* Whether the line is a header that needs no --text. Prose that has the word "text" is not. */
static bool looks_like_header(hg_str line)
{
    static const char *const names[] = {"text", "sentence", "text2", "label", "id", "seq"};
    for (const char *separator = "\t,;"; *separator; separator++) {
        size_t known = 0;
        for (hg_str rest = line, cell; hg_str_split(&rest, *separator, &cell);) {
            cell = hg_str_trim(cell);
            if (cell.size > 1 && cell.data[0] == '"')
                cell = hg_str_slice(cell, 1, cell.size - 1);
            for (size_t i = 0; i < HG_COUNT(names); i++)
                known += hg_str_alike(cell, hg_str_of(names[i]));
        }
        if (known > 1)
            return true;
    }
    return false;
}

static const hg_table_format *by_contents(const hg_import_options *options, const hg_rows *rows)
{
    if (looks_like_json(rows->raw))
        return &hg_jsonl_format;
    bool table = options->separator || options->header || looks_like_header(rows->raw);
    for (hg_role role = 0; role < HG_ROLE_COUNT; role++)
        table |= options->columns.of[role] != nullptr;
    if (!table && memchr(rows->raw.data, '\t', rows->raw.size))
        hg_say("%s: taking each whole line as a text: for a table, choose a column with --text",
               hg_input_name(rows->input));
    return table ? &hg_tsv_format : &hg_text_format; /* which tries the other separators too */
}

const hg_table_format *hg_table_format_for(const hg_import_options *options, hg_rows *rows,
                                           hg_error *err)
{
    /* A bad first line is met again, and reported, by the format. A server of lines
     * must outlive whatever line comes first. */
    int got = options->keep_empty ? hg_rows_next(rows, HG_WHOLE_LINES, err)
                                  : hg_rows_next_line(rows, err);
    bool any_line = options->keep_going && options->format &&
                    (options->keep_empty || formats[options->format - 1] == &hg_text_format);
    if (rows->broken || (got != 0 && !any_line && refuse_foreign(rows, err) < 0))
        return nullptr;
    hg_rows_again(rows);
    if (options->format)
        return formats[options->format - 1];
    const hg_table_format *format = by_suffix(hg_str_of(hg_input_name(rows->input)));
    return format ? format : by_contents(options, rows);
}
