#include "stream/writer.h"

#include "base/claims.h"
#include "base/output.h"
#include "stream/frame.h"

struct hg_writer {
    hg_output *output;
    hg_buffer frame;
    uint64_t records;
};

/* Returns where the frame starts; its payload is packed next. */
static size_t begin_frame(hg_buffer *frames)
{
    size_t start = frames->size;
    hg_buffer_room(frames, HG_FRAME_HEAD_SIZE);
    frames->size += HG_FRAME_HEAD_SIZE;
    return start;
}

static int end_frame(hg_buffer *frames, size_t start, hg_error *err)
{
    hg_str payload = hg_str_slice(hg_buffer_str(frames), start + HG_FRAME_HEAD_SIZE, frames->size);
    if (payload.size > HG_MAX_FRAME) {
        frames->size = start;
        return hg_fail(err, "the record is larger than the limit of %d MiB", HG_MAX_FRAME >> 20);
    }
    hg_store_u32(frames->data + start, (uint32_t)payload.size);
    hg_store_u32(frames->data + start + 4, hg_frame_checksum(payload));
    return 0;
}

static int write_header(hg_writer *writer, const hg_header *header, hg_error *err)
{
    char preamble[HG_PREAMBLE_SIZE] = HG_MAGIC;
    hg_store_u32(preamble + HG_MAGIC_SIZE, HG_FORMAT_VERSION);
    hg_buffer_add(&writer->frame, (hg_str){preamble, sizeof preamble});
    size_t start = begin_frame(&writer->frame);
    hg_header_pack(header, &writer->frame);
    if (end_frame(&writer->frame, start, err) < 0 ||
        hg_output_write(writer->output, hg_buffer_str(&writer->frame), err) < 0)
        return -1;
    return hg_output_flush(writer->output, err); /* the next stage can start loading its model */
}

hg_writer *hg_writer_open(const hg_job *job, hg_header *header, bool gzip, hg_error *err)
{
    if (hg_claim_output(job->output, err) < 0) /* a shard is not the -o that hg_main has seen */
        return nullptr;
    hg_output *output = hg_output_open(job->output, err);
    if (!output)
        return nullptr;
    hg_writer *writer = hg_alloc(1, sizeof *writer);
    writer->output = output;
    if (gzip)
        hg_output_compress(output);
    hg_header_add_stage(header, job);
    if (hg_output_is_terminal(output))
        hg_misuse(err, "a record stream is binary: pipe it to rec-export, or use -o FILE");
    else if (write_header(writer, header, err) == 0)
        return writer;
    hg_writer_free(writer);
    return nullptr;
}

int hg_frame_record(const hg_record *rec, hg_buffer *frames, hg_error *err)
{
    if (rec->count > HG_MAX_FIELDS)
        return hg_fail(err, "the record has more than the limit of %d fields", HG_MAX_FIELDS);
    if (rec->count == 1 && hg_str_is(rec->fields[0].name, HG_END_KEY))
        return hg_fail(err, "a record cannot hold only a field named " HG_END_KEY);
    size_t start = begin_frame(frames);
    hg_record_pack(rec, frames);
    return end_frame(frames, start, err);
}

void hg_cut_to_frame(hg_record *rec)
{
    static const char *const names[] = {"id", "seq", "source", "group", "label", "text", "text2"};
    hg_field kept[HG_COUNT(names)];
    size_t count = 0, room = HG_MAX_FRAME / 2;
    for (size_t i = 0; i < HG_COUNT(names); i++) {
        const hg_field *field = hg_record_find(rec, names[i]);
        if (field && field->packed.size <= room) {
            room -= field->packed.size;
            kept[count++] = *field;
        }
    }
    memcpy(rec->fields, kept, count * sizeof *kept);
    rec->count = count;
}

int hg_writer_put_frames(hg_writer *writer, hg_str frames, uint64_t count, hg_error *err)
{
    writer->records += count;
    return hg_output_write(writer->output, frames, err);
}

int hg_writer_put(hg_writer *writer, const hg_record *rec, hg_error *err)
{
    writer->frame.size = 0;
    if (hg_frame_record(rec, &writer->frame, err) < 0)
        return -1;
    return hg_writer_put_frames(writer, hg_buffer_str(&writer->frame), 1, err);
}

int hg_writer_flush(hg_writer *writer, hg_error *err)
{
    return hg_output_flush(writer->output, err);
}

int hg_writer_finish(hg_writer *writer, hg_error *err)
{
    hg_buffer *frame = &writer->frame;
    frame->size = 0;
    size_t start = begin_frame(frame);
    hg_pack_map(frame, 1);
    hg_pack_text(frame, hg_str_of(HG_END_KEY));
    hg_pack_int(frame, (int64_t)writer->records);
    if (end_frame(frame, start, err) < 0 ||
        hg_output_write(writer->output, hg_buffer_str(frame), err) < 0)
        return -1;
    return hg_output_commit(writer->output, err);
}

void hg_writer_free(hg_writer *writer)
{
    if (!writer)
        return;
    hg_output_free(writer->output);
    hg_buffer_free(&writer->frame);
    free(writer);
}
