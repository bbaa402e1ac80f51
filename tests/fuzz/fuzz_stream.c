/* Record streams. An input that starts like a stream, or like gzip, is read as it is. Any other is
 * payloads with "\xc1\xc1" between them, which get their lengths and checksums here. */
#include "fuzz.h"

#include "eval/eval.h"
#include "stream/condition.h"
#include "stream/frame.h"
#include "stream/join.h"
#include "stream/json.h"
#include "stream/labels.h"
#include "stream/reader.h"
#include "stream/shard.h"
#include "table/export.h"

static void add_number(hg_buffer *stream, uint32_t number)
{
    hg_store_u32(hg_buffer_room(stream, sizeof number), number);
    stream->size += sizeof number;
}

static const char *write_stream(hg_str input)
{
    if (hg_str_starts(input, "\x89H") || hg_str_starts(input, "\x1f"))
        return fuzz_write("stream", input);
    hg_buffer stream = {};
    hg_buffer_add(&stream, hg_str_of(HG_MAGIC));
    add_number(&stream, HG_FORMAT_VERSION);
    for (hg_str payload; fuzz_split(&input, "\xc1\xc1", &payload);) {
        add_number(&stream, (uint32_t)payload.size);
        add_number(&stream, hg_frame_checksum(payload));
        hg_buffer_add(&stream, payload);
    }
    const char *path = fuzz_write("stream", hg_buffer_str(&stream));
    hg_buffer_free(&stream);
    return path;
}

/* What we show as JSON is JSON to jansson too, and our own parser takes it back. */
static void check_json(hg_str packed)
{
    hg_buffer json = {}, again = {};
    hg_error err;
    hg_value_show_json(&packed, &json);
    EXPECT(packed.size == 0);
    json_error_t fault;
    json_t *tree = json_loadb(json.data, json.size,
                              JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    EXPECT(tree || json_error_code(&fault) == json_error_null_byte_in_key);
    EXPECT(hg_pack_json(&again, hg_buffer_str(&json), &err) == 0);
    EXPECT(hg_value_check(hg_buffer_str(&again)) == again.size);
    json_decref(tree);
    hg_buffer_free(&json);
    hg_buffer_free(&again);
}

static void read_field(const hg_record *rec, const char *name, hg_buffer *scratch)
{
    hg_error err;
    int64_t whole;
    int32_t *ints;
    float *floats;
    size_t count;
    if (hg_record_get_int(rec, name, &whole, &err) == 0)
        EXPECT(hg_record_has(rec, name));
    if (hg_record_get_ints(rec, name, &ints, &count, &err) == 0)
        EXPECT(hg_record_get_floats(rec, name, &floats, &count, &err) == 0);
    hg_condition condition;
    EXPECT(hg_condition_parse(&condition, rec->position % 2 ? "x<0.5" : "x=a", rec->arena, &err) ==
           0);
    condition.field = name;
    hg_condition_holds(&condition, rec, scratch);
    hg_record_is_true(rec, name);
    hg_field_key(rec, name, scratch);
}

/* The number of records, or -1. */
static int64_t read_stream(const char *path)
{
    hg_error err;
    hg_reader *reader = hg_reader_open(path, &err);
    if (!reader)
        return -1;
    hg_header *header = hg_reader_header(reader);
    hg_labels labels = hg_header_labels(header);
    hg_share shard = hg_header_shard(header);
    EXPECT(shard.index < shard.count);
    if (hg_header_expect(header, "tokens", "0123456789abcdef", &err) < 0)
        EXPECT(hg_record_has(header->derived, "tokens"));
    hg_buffer scratch = {};
    hg_record *rec;
    int64_t count = 0, got;
    for (; (got = hg_reader_next(reader, nullptr, &rec, &err)) > 0; count++) {
        for (size_t i = 0; i < rec->count; i++) {
            check_json(rec->fields[i].packed);
            read_field(rec, hg_str_copy(rec->arena, rec->fields[i].name).data, &scratch);
        }
        size_t class_index;
        if (hg_labels_match(labels, rec, &class_index, &err) == 0)
            EXPECT(class_index < labels.count);
        else
            hg_reader_blame(reader, rec, &err);
        hg_record_seed(rec, 1);
        hg_header_forget_derived(header, rec);
    }
    hg_buffer_free(&scratch);
    hg_reader_free(reader);
    return got < 0 ? -1 : count;
}

/* rec-eval takes classes, counts and places in the text from the records. */
static void evaluate(const char *path)
{
    static const char *const modes[] = {"accuracy", "attack", "detection", "repair"};
    for (size_t i = 0; i < HG_COUNT(modes); i++) {
        hg_error err;
        hg_buffer text = {};
        hg_results results = {};
        if (hg_eval(&(hg_eval_settings){.mode = modes[i], .path = path}, &results, &err) == 0)
            hg_results_table(&results, &text);
        hg_results_free(&results);
        hg_buffer_free(&text);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = write_stream((hg_str){(const char *)data, size});
    int64_t count = read_stream(path);
    hg_error err;

    hg_job job = fuzz_job(&path, "/dev/null");
    hg_export_options export = {.format = size % 4, .header = true, .provenance = size % 7 == 0};
    EXPECT(hg_export(&export, &job, &err) < 0 || count >= 0);

    if (count > 0)
        evaluate(path);

    job.output = fuzz_path("joined");
    hg_join_options join = {.merge = size % 3 == 1, .renumber = size % 3 == 2};
    if (count >= 0 && hg_join(&join, &job, &err) == 0)
        EXPECT(read_stream(job.output) == count);
    fuzz_clear();
    return 0;
}
