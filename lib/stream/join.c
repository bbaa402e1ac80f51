#include "stream/join.h"

#include <inttypes.h>

#include "base/file.h"
#include "stream/reader.h"
#include "stream/shard.h"
#include "stream/writer.h"

typedef struct {
    const char *path;
    hg_reader *reader;
    hg_header *header;
    hg_share shard;
    hg_record *rec; /* the next to be merged; nullptr at the end */
    hg_seq seq;
} input;

typedef struct {
    const hg_join_options *options;
    input *inputs;
    size_t count;
    hg_writer *writer;
} joiner;

static int open_inputs(joiner *j, const hg_strings *paths, hg_error *err)
{
    hg_allow_many_files(); /* every header is read before any record is written */
    for (size_t i = 0; i < j->count; i++) {
        input *in = &j->inputs[i];
        in->path = paths->count ? paths->items[i] : "-";
        if (!(in->reader = hg_reader_open(in->path, err)))
            return -1;
        in->header = hg_reader_header(in->reader);
        in->shard = hg_header_shard(in->header);
    }
    return 0;
}

static int by_shard(const void *a, const void *b)
{
    uint64_t left = ((const input *)a)->shard.index, right = ((const input *)b)->shard.index;
    return HG_ORDER(left, right);
}

static int check_shards(joiner *j, hg_error *err)
{
    qsort(j->inputs, j->count, sizeof *j->inputs, by_shard);
    const input *first = j->inputs;
    uint64_t count = first->shard.count;
    for (const input *in = first; in < first + j->count; in++) {
        if (in->shard.count == 1 && j->count > 1)
            return hg_fail(err, "%s is not a shard: rec-select --shard I/N makes them", in->path);
        if (in->shard.count != count)
            return hg_fail(err, "%s is one of %" PRIu64 " shards, but %s is one of %" PRIu64,
                           first->path, count, in->path, in->shard.count);
        if (in > first && in->shard.index == in[-1].shard.index)
            return hg_fail(err, "shard %" PRIu64 "/%" PRIu64 " is given twice: %s and %s",
                           in->shard.index, count, in[-1].path, in->path);
    }
    uint64_t missing = 0;
    while (missing < j->count && j->inputs[missing].shard.index == missing)
        missing++;
    if (missing < count)
        return hg_fail(err, "shard %" PRIu64 "/%" PRIu64 " is missing", missing, count);
    return 0;
}

/* Adds what `from` has to `into`. Returns a field on which they disagree, or nullptr. */
static const hg_field *unite(hg_record *into, const hg_record *from)
{
    for (size_t i = 0; i < from->count; i++) {
        const hg_field *field = &from->fields[i];
        const hg_field *own = hg_record_find(into, hg_str_copy(into->arena, field->name).data);
        if (own && !hg_str_equal(own->packed, field->packed))
            return field;
        hg_record_set_packed(into, field->name, field->packed);
    }
    return nullptr;
}

static bool is_sharding(hg_str stage)
{
    return memmem(stage.data, stage.size, "\xa7--shard", strlen("\xa7--shard")) != nullptr;
}

static bool same_stages(const hg_header *a, const hg_header *b)
{
    bool same = a->stages.count == b->stages.count;
    for (size_t i = 0; same && i < a->stages.count; i++)
        same = hg_str_equal(a->stages.items[i], b->stages.items[i]) ||
               (is_sharding(a->stages.items[i]) && is_sharding(b->stages.items[i]));
    return same;
}

static int add_header(const joiner *j, hg_header *joined, const input *in, hg_error *err)
{
    const input *first = j->inputs;
    const hg_field *clash = unite(joined->derived, in->header->derived);
    if (clash)
        return hg_fail(err,
                       "%s: its \"%.*s\" came from another model than in the streams before it",
                       in->path, HG_BRIEF(clash->name));
    if (j->options->merge && (in->header->derived->count != joined->derived->count ||
                              first->header->derived->count != joined->derived->count))
        return hg_fail(err, "%s and %s have not been through the same stages", first->path,
                       in->path);
    hg_header_set_shard(in->header, (hg_share){0, 1});
    if ((clash = unite(joined->metadata, in->header->metadata)))
        return hg_fail(err, "%s: its header's \"%.*s\" is not that of the streams before it",
                       in->path, HG_BRIEF(clash->name));
    if (in != first && same_stages(first->header, in->header))
        return 0;
    if (in != first && j->options->merge)
        hg_notice("%s and %s were made by different commands: see rec-export --provenance",
                  first->path, in->path);
    for (size_t i = 0; i < in->header->stages.count; i++)
        hg_push(&joined->stages, in->header->stages.items[i]);
    return 0;
}

static int next_record(joiner *j, input *in, hg_error *err)
{
    if (hg_reader_paused(in->reader) && hg_writer_flush(j->writer, err) < 0)
        return -1;
    int got = hg_reader_next(in->reader, nullptr, &in->rec, err);
    if (got <= 0)
        in->rec = nullptr;
    return got;
}

static int concatenate(joiner *j, hg_error *err)
{
    uint64_t rows = 0;
    for (input *in = j->inputs; in < j->inputs + j->count; in++) {
        int got;
        while ((got = next_record(j, in, err)) > 0) {
            if (j->options->renumber) {
                hg_seq seq = hg_record_seq(in->rec);
                rows += seq.row != in->seq.row || seq.variant <= in->seq.variant;
                hg_record_set_seq(in->rec, (hg_seq){rows, seq.variant});
                in->seq = seq;
            }
            if (hg_writer_put(j->writer, in->rec, err) < 0)
                return -1;
        }
        if (got < 0)
            return -1;
    }
    return 0;
}

static bool precedes(hg_seq a, hg_seq b)
{
    return a.row != b.row ? a.row < b.row : a.variant < b.variant;
}

static int advance(joiner *j, input *in, hg_error *err)
{
    int got = next_record(j, in, err);
    if (got <= 0)
        return got;
    hg_seq before = in->seq;
    in->seq = hg_record_seq(in->rec);
    if (!hg_record_has(in->rec, "seq"))
        hg_fail(err, "no \"seq\" to merge by");
    else if (in->seq.row < before.row)
        hg_fail(err, HG_OUT_OF_ORDER);
    else
        return 0;
    return hg_reader_blame(in->reader, in->rec, err);
}

static bool comes_first(const input *a, const input *b)
{
    return a->rec && (!b->rec || precedes(a->seq, b->seq));
}

/* The inputs form a binary heap, with finished ones last. */
static void sift_down(joiner *j, size_t at)
{
    input *heap = j->inputs;
    for (size_t child; (child = 2 * at + 1) < j->count; at = child) {
        child += child + 1 < j->count && comes_first(&heap[child + 1], &heap[child]);
        if (!comes_first(&heap[child], &heap[at]))
            return;
        input held = heap[at];
        heap[at] = heap[child];
        heap[child] = held;
    }
}

static int merge(joiner *j, hg_error *err)
{
    for (size_t i = j->count; i-- > 0;) {
        if (advance(j, &j->inputs[i], err) < 0)
            return -1;
        sift_down(j, i);
    }
    for (input *first = j->inputs; first->rec; sift_down(j, 0))
        if (hg_writer_put(j->writer, first->rec, err) < 0 || advance(j, first, err) < 0)
            return -1;
    return 0;
}

static int join_streams(joiner *j, hg_header *joined, const hg_job *job, hg_error *err)
{
    bool merging = j->options->merge;
    if (merging && j->options->renumber)
        return hg_misuse(err, "give --merge or --renumber, not both");
    if (open_inputs(j, &job->inputs, err) < 0 || (merging && check_shards(j, err) < 0))
        return -1;
    for (size_t i = 0; i < j->count; i++)
        if (add_header(j, joined, &j->inputs[i], err) < 0)
            return -1;
    if (j->count == 1 && !j->options->renumber)
        hg_header_set_shard(joined, j->inputs->shard);
    if (!(j->writer = hg_writer_open(job, joined, j->options->gzip, err)) ||
        (merging ? merge(j, err) : concatenate(j, err)) < 0)
        return -1;
    return hg_writer_finish(j->writer, err);
}

int hg_join(const hg_join_options *options, const hg_job *job, hg_error *err)
{
    joiner j = {.options = options, .count = HG_MAX(job->inputs.count, 1)};
    j.inputs = hg_alloc(j.count, sizeof *j.inputs);
    hg_header joined;
    hg_header_init(&joined);
    int rc = join_streams(&j, &joined, job, err);
    hg_writer_free(j.writer);
    hg_header_free(&joined);
    for (size_t i = 0; i < j.count; i++)
        hg_reader_free(j.inputs[i].reader);
    free(j.inputs);
    return rc;
}
