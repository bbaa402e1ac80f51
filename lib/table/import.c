#include "table/import.h"

#include <inttypes.h>

#include "base/progress.h"
#include "stream/writer.h"
#include "table/mapping.h"

constexpr int MAX_QUOTED_ROW = 1 << 16;

typedef struct {
    hg_import_options options;
    const hg_job *job;
    hg_writer *writer;
    hg_mapping mapping;
    hg_arena arena;
    hg_buffer frame;
    hg_progress progress;
    uint64_t rejected;
} importer;

static int blame(const hg_rows *rows, hg_error *err)
{
    if (rows->item)
        hg_context(err, "item %" PRIu64, rows->item);
    return hg_context(err, "%s: line %" PRIu64, hg_input_name(rows->input), rows->line);
}

static void set_visible(hg_record *rec, const char *name, hg_str text)
{
    hg_buffer visible = {};
    hg_buffer_add_visible(&visible, text);
    hg_record_set_text(rec, name, hg_buffer_str(&visible));
    hg_buffer_free(&visible);
}

static int frame_error_record(importer *im, const hg_rows *rows, void *state, uint64_t number,
                              hg_error *err)
{
    hg_record *rec = hg_record_new(&im->arena);
    hg_record_set_int(rec, "id", (int64_t)number);
    if (im->mapping.format->salvage_id)
        im->mapping.format->salvage_id(state, rows, rec);
    hg_record_set_seq(rec, (hg_seq){number, 0});
    hg_context(err, "%s", im->job->command.items[0]);
    set_visible(rec, "error", hg_str_of(err->message));
    set_visible(rec, "input", (hg_str){rows->raw.data, HG_MIN(rows->raw.size, MAX_QUOTED_ROW)});
    im->rejected++;
    return hg_frame_record(rec, &im->frame, err);
}

static int import_rows(importer *im, hg_rows *rows, void *state, hg_error *err)
{
    for (;;) {
        hg_arena_reset(&im->arena);
        im->frame.size = 0;
        hg_record *row, *rec;
        uint64_t number = im->progress.done + 1;
        int got = im->mapping.format->next(state, rows, &im->arena, &row, err);
        if (got == 0)
            return 0;
        char separator = rows->dialect.separator;
        bool csv = !im->mapping.format->typed && separator != '\t' && separator != '\n';
        if (got < 0 || hg_mapping_apply(&im->mapping, row, csv, number, &rec, err) < 0 ||
            hg_frame_record(rec, &im->frame, err) < 0) {
            blame(rows, err);
            if (rows->broken || err->misuse || !im->options.keep_going ||
                frame_error_record(im, rows, state, number, err) < 0)
                return -1;
        }
        if (hg_writer_put_frames(im->writer, hg_buffer_str(&im->frame), 1, err) < 0)
            return -1;
        hg_progress_add(&im->progress, 1);
    }
}

static int flush(void *writer, hg_error *err)
{
    return hg_writer_flush(writer, err);
}

static int import_input(importer *im, hg_rows *rows, hg_error *err)
{
    if (im->options.encoding && hg_input_decode(rows->input, im->options.encoding, err) < 0)
        return -1;
    hg_input_on_pause(rows->input, flush, im->writer);
    const hg_table_format *format = hg_table_format_for(&im->options, rows, err);
    if (!format)
        return blame(rows, err);
    hg_mapping_start(&im->mapping, format);
    void *state = format->open ? format->open(&im->options) : nullptr;
    int rc = import_rows(im, rows, state, err);
    if (format->close)
        format->close(state);
    return rc;
}

static int import_file(importer *im, const char *path, hg_error *err)
{
    hg_rows rows = {.input = hg_input_open(path, err), .line = 1};
    int rc = rows.input ? import_input(im, &rows, err) : -1;
    hg_input_free(rows.input);
    free(rows.row.cells.items);
    return rc;
}

static int import_files(importer *im, hg_error *err)
{
    const hg_strings *paths = &im->job->inputs;
    for (size_t i = 0; i < HG_MAX(paths->count, 1); i++)
        if (import_file(im, paths->count ? paths->items[i] : nullptr, err) < 0)
            return -1;
    /* JSON may leave a column out of some rows, but a name that no row has is a mistake. */
    for (hg_role role = 0; role < HG_ROLE_COUNT && im->progress.done > im->rejected; role++)
        if (im->options.columns.of[role] && !im->mapping.used[role])
            return hg_fail(err, "--%s: no row has a column \"%s\"", hg_role_names[role],
                           im->options.columns.of[role]);
    if (im->rejected)
        hg_notice("%" PRIu64 " of %" PRIu64 " rows became error records", im->rejected,
                  im->progress.done);
    return hg_writer_finish(im->writer, err);
}

static int check_options(hg_import_options *options, hg_error *err)
{
    const char *separator = options->separator;
    if (separator && (strcmp(separator, "tab") == 0 || strcmp(separator, "\\t") == 0))
        options->separator = "\t";
    else if (separator &&
             (strlen(separator) != 1 || *separator & 0x80 || strchr("\"\r\n", *separator)))
        return hg_misuse(err, "--separator takes one ASCII character, or \"tab\"");
    if (options->header_given && !options->header && !hg_choice_is_numbered(&options->columns))
        return hg_misuse(err, "with --no-header, choose columns by number, as in --text 1");
    return 0;
}

int hg_import(const hg_import_options *options, const hg_job *job, hg_error *err)
{
    importer im = {.options = *options, .job = job, .mapping.options = &im.options};
    if (check_options(&im.options, err) < 0)
        return -1;
    hg_header header;
    hg_header_init(&header);
    im.writer = hg_writer_open(job, &header, false, err);
    im.progress = hg_progress_start(job->progress, "rows", 0, 0);
    int rc = im.writer ? import_files(&im, err) : -1;
    hg_progress_finish(&im.progress);
    hg_writer_free(im.writer);
    hg_header_free(&header);
    hg_mapping_free(&im.mapping);
    hg_arena_free(&im.arena);
    hg_buffer_free(&im.frame);
    return rc;
}
