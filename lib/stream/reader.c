#include "stream/reader.h"

#include <inttypes.h>

#include "base/input.h"
#include "stream/frame.h"

struct hg_reader {
    hg_input *input;
    hg_header header;
    hg_arena arena;
    uint64_t records, skipped;
    bool standard, ended;
};

static int truncated(hg_error *err)
{
    return hg_fail(err, "the stream is truncated: an earlier stage failed, or the file was cut");
}

/* 1 with the whole next frame, head included; 0 if it has not all come; or -1. */
static int peek_frame(hg_reader *reader, bool wait, hg_str *frame, hg_error *err)
{
    if (hg_input_peek(reader->input, HG_FRAME_HEAD_SIZE, wait, frame, err) < 0)
        return -1;
    if (frame->size < HG_FRAME_HEAD_SIZE)
        return 0;
    size_t size = HG_FRAME_HEAD_SIZE + (size_t)hg_load_u32(frame->data);
    if (size > HG_FRAME_HEAD_SIZE + HG_MAX_FRAME)
        return hg_fail(err, "the stream is damaged: a frame claims more than the limit of %d MiB",
                       HG_MAX_FRAME >> 20);
    if (frame->size < size && hg_input_peek(reader->input, size, wait, frame, err) < 0)
        return -1;
    if (frame->size < size)
        return 0;
    frame->size = size;
    return 1;
}

/* The payload lasts until the input is next read. */
static int read_frame(hg_reader *reader, hg_str *payload, hg_error *err)
{
    hg_str frame;
    int got = peek_frame(reader, true, &frame, err);
    if (got <= 0)
        return got < 0 ? -1 : truncated(err);
    *payload = hg_str_slice(frame, HG_FRAME_HEAD_SIZE, frame.size);
    if (hg_frame_checksum(*payload) != hg_load_u32(frame.data + 4))
        return hg_fail(err, "the stream is damaged: a checksum does not match");
    hg_input_consume(reader->input, frame.size);
    return 0;
}

static int read_header(hg_reader *reader, hg_error *err)
{
    if (hg_input_is_terminal(reader->input))
        return hg_misuse(err, "expected a record stream, not a terminal: pipe in rec-import");
    hg_str start, payload;
    if (hg_input_peek(reader->input, HG_PREAMBLE_SIZE, true, &start, err) < 0)
        return -1;
    if (memcmp(start.data, HG_MAGIC, HG_MIN(start.size, HG_MAGIC_SIZE)) != 0)
        return hg_fail(err, "not a record stream: pipe text through rec-import first");
    if (start.size < HG_PREAMBLE_SIZE)
        return truncated(err);
    uint32_t version = hg_load_u32(start.data + HG_MAGIC_SIZE);
    if (version != HG_FORMAT_VERSION)
        return hg_fail(err, "the stream has format version %" PRIu32 "; this release reads %d",
                       version, HG_FORMAT_VERSION);
    hg_input_consume(reader->input, HG_PREAMBLE_SIZE);
    if (read_frame(reader, &payload, err) < 0 || hg_header_parse(&reader->header, payload, err) < 0)
        return hg_context(err, "header");
    return 0;
}

static int name_file(const hg_reader *reader, hg_error *err)
{
    return reader->standard ? -1 : hg_context(err, "%s", hg_input_name(reader->input));
}

hg_reader *hg_reader_open(const char *path, hg_error *err)
{
    hg_input *input = hg_input_open(path, err);
    if (!input)
        return nullptr;
    hg_reader *reader = hg_alloc(1, sizeof *reader);
    reader->input = input;
    reader->standard = !path || strcmp(path, "-") == 0;
    hg_header_init(&reader->header);
    if (read_header(reader, err) == 0)
        return reader;
    name_file(reader, err);
    hg_reader_free(reader);
    return nullptr;
}

hg_header *hg_reader_header(hg_reader *reader)
{
    return &reader->header;
}

static bool is_end_frame(hg_str payload)
{
    return hg_str_starts(payload, "\x81\xa4" HG_END_KEY); /* a map of one, a key of four bytes */
}

static int verify_end(hg_reader *reader, const hg_record *end, hg_error *err)
{
    hg_value count = hg_record_value(end, HG_END_KEY);
    if (count.type != HG_INT || (uint64_t)count.integer != reader->records)
        return hg_fail(err, "the stream is damaged: its end frame counts %" PRId64 " records",
                       count.integer);
    hg_str rest;
    if (hg_input_peek(reader->input, 1, true, &rest, err) < 0)
        return -1;
    if (rest.size)
        return hg_fail(err, "data follows the end of the stream: join streams with rec-cat");
    reader->ended = true;
    return 0;
}

static int read_record(hg_reader *reader, hg_arena *arena, hg_record **rec, hg_error *err)
{
    hg_str payload;
    if (read_frame(reader, &payload, err) < 0 || !(*rec = hg_record_parse(arena, payload, err)))
        return -1;
    if (is_end_frame(payload))
        return verify_end(reader, *rec, err);
    (*rec)->position = ++reader->records;
    return 1;
}

int hg_reader_next(hg_reader *reader, hg_arena *arena, hg_record **rec, hg_error *err)
{
    if (reader->ended)
        return 0;
    if (!arena)
        hg_arena_reset(arena = &reader->arena);
    int got = read_record(reader, arena, rec, err);
    if (got >= 0)
        return got;
    if (reader->records)
        hg_context(err, "after record %" PRIu64, reader->records);
    return name_file(reader, err);
}

int hg_reader_next_good(hg_reader *reader, hg_arena *arena, hg_record **rec, hg_error *err)
{
    int got;
    while ((got = hg_reader_next(reader, arena, rec, err)) > 0 && hg_record_has(*rec, "error"))
        reader->skipped++;
    return got;
}

uint64_t hg_reader_skipped(const hg_reader *reader)
{
    return reader->skipped;
}

bool hg_reader_paused(hg_reader *reader)
{
    hg_str frame;
    hg_error met_again_by_next;
    return peek_frame(reader, false, &frame, &met_again_by_next) == 0 &&
           !hg_input_ended(reader->input);
}

bool hg_reader_at_end(hg_reader *reader)
{
    hg_str frame;
    hg_error met_again_by_next;
    return peek_frame(reader, false, &frame, &met_again_by_next) > 0 &&
           is_end_frame(hg_str_slice(frame, HG_FRAME_HEAD_SIZE, frame.size));
}

int hg_reader_blame(const hg_reader *reader, const hg_record *rec, hg_error *err)
{
    hg_buffer id = {};
    hg_value_show(hg_record_value(rec, "id"), &id);
    double number;
    hg_str shown = hg_buffer_str(&id);
    if (!id.size || (hg_str_to_real(shown, &number) && number == (double)rec->position))
        hg_context(err, "record %" PRIu64, rec->position);
    else
        hg_context(err, "record %" PRIu64 " (id %.*s)", rec->position, HG_BRIEF(shown));
    hg_buffer_free(&id);
    return name_file(reader, err);
}

void hg_reader_cancel(hg_reader *reader)
{
    hg_input_cancel(reader->input);
}

void hg_reader_free(hg_reader *reader)
{
    if (!reader)
        return;
    hg_input_free(reader->input);
    hg_header_free(&reader->header);
    hg_arena_free(&reader->arena);
    free(reader);
}
