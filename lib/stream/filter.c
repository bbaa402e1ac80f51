#include "stream/filter.h"

#include <inttypes.h>

#include "base/progress.h"
#include "base/workers.h"
#include "stream/reader.h"
#include "stream/writer.h"

/* These bound memory however little the records weigh. */
constexpr int MAX_BATCH_RECORDS = 256;
constexpr int MAX_BATCH_BYTES = 1 << 18;

typedef struct {
    hg_arena arena;
    HG_VECTOR(hg_record *) records, accepted;
    hg_buffer frames;
    uint64_t written, rejected;
} batch_slot;

typedef struct {
    const hg_filter *filter;
    const hg_job *job;
    hg_reader *reader;
    hg_writer *writer;
    void **workers;
    hg_progress progress;
    uint64_t rejected;
    bool saw_condition; /* the field of --only-if, in any record */
    bool read_failed;   /* reported after the records that came before the fault */
    hg_error read_error;
} driver;

static bool passes_by(const driver *d, const hg_record *rec)
{
    return hg_record_has(rec, "error") ||
           (d->job->only_if && !hg_record_is_true(rec, d->job->only_if));
}

static size_t bytes_in(const hg_record *rec)
{
    size_t bytes = 0;
    for (size_t i = 0; i < rec->count; i++)
        bytes += rec->fields[i].name.size + rec->fields[i].packed.size;
    return bytes;
}

static int take_batch(void *context, void *slot, hg_error *err)
{
    driver *d = context;
    const hg_filter *filter = d->filter;
    batch_slot *j = slot;
    hg_arena_reset(&j->arena);
    j->records.count = 0;
    bool starved = false;
    size_t limit = filter->batch_weight ? filter->batch_weight : SIZE_MAX;
    for (size_t weight = 0, bytes = 0; !d->read_failed && !starved && weight < limit &&
                                       bytes < MAX_BATCH_BYTES &&
                                       j->records.count < MAX_BATCH_RECORDS;) {
        hg_record *rec;
        int got = hg_reader_next(d->reader, &j->arena, &rec, &d->read_error);
        d->read_failed = got < 0;
        if (got <= 0)
            break;
        hg_push(&j->records, rec);
        bytes += bytes_in(rec);
        d->saw_condition |= d->job->only_if && hg_record_find(rec, d->job->only_if);
        if (!passes_by(d, rec))
            weight += filter->weigh ? filter->weigh(rec) : 1;
        starved = hg_reader_paused(d->reader) || hg_reader_at_end(d->reader);
    }
    if (j->records.count)
        return starved ? HG_LAST_AT_HAND : 1;
    *err = d->read_error;
    return d->read_failed ? -1 : 0;
}

static void reject(batch_slot *j, hg_record *rec, const char *program, const hg_error *why)
{
    hg_buffer message = {};
    hg_buffer_printf(&message, "%s: ", program);
    hg_buffer_add_visible(&message, hg_str_of(why->message));
    hg_record_set_text(rec, "error", hg_buffer_str(&message));
    hg_buffer_free(&message);
    rec->dropped = false;
    rec->next = nullptr;
    j->rejected++;
}

/* On a failure, cuts the batch short at the bad record, so that those before it still go out. */
static int step_each(const driver *d, batch_slot *j, void *worker, hg_error *err)
{
    for (size_t i = 0; i < j->records.count; i++) {
        hg_record *rec = j->records.items[i];
        if (passes_by(d, rec))
            continue;
        if (!d->filter->each || d->filter->each(worker, rec, err) == 0) {
            hg_push(&j->accepted, rec);
        } else if (d->job->keep_going) {
            reject(j, rec, d->job->command.items[0], err);
        } else {
            j->records.count = i;
            return hg_reader_blame(d->reader, rec, err);
        }
    }
    return 0;
}

/* A copy that no change to the record reaches: values are replaced, never written over. */
static hg_record snapshot(const hg_record *rec)
{
    hg_record copy = *rec;
    copy.capacity = rec->count;
    copy.fields = hg_arena_alloc(rec->arena, rec->count, sizeof *copy.fields);
    for (size_t i = 0; i < rec->count; i++)
        copy.fields[i] = rec->fields[i];
    return copy;
}

/* To keep going after a failure, puts the records back as they came and runs each alone. */
static int step_together(const driver *d, batch_slot *j, void *worker, hg_error *err)
{
    const hg_filter *filter = d->filter;
    hg_batch batch = {j->accepted.items, j->accepted.count};
    if (!d->job->keep_going)
        return filter->batch(worker, &batch, err);
    hg_record *before = hg_arena_alloc(&j->arena, batch.count, sizeof *before);
    for (size_t i = 0; i < batch.count; i++)
        before[i] = snapshot(batch.records[i]);
    if (filter->batch(worker, &batch, err) == 0)
        return 0;
    for (size_t i = 0; i < batch.count; i++) {
        hg_record *rec = batch.records[i];
        *rec = snapshot(&before[i]);
        if ((filter->each && filter->each(worker, rec, err) < 0) ||
            filter->batch(worker, &(hg_batch){&rec, 1}, err) < 0) {
            *rec = before[i];
            reject(j, rec, d->job->command.items[0], err);
        }
    }
    return 0;
}

static int mark_and_frame(const driver *d, batch_slot *j, hg_record *rec, hg_error *err)
{
    if (d->filter->mark_error && hg_record_has(rec, "error"))
        d->filter->mark_error(rec);
    return rec->dropped ? 0 : hg_frame_record(rec, &j->frames, err);
}

/* A record within the limits can pass them with what the stage adds. */
static int frame_result(const driver *d, batch_slot *j, hg_record *rec, hg_error *err)
{
    int rc = mark_and_frame(d, j, rec, err);
    if (rc == 0 || !d->job->keep_going)
        return rc;
    hg_record stub = *rec; /* so that its forks are still written */
    hg_cut_to_frame(&stub);
    reject(j, &stub, d->job->command.items[0], err);
    return mark_and_frame(d, j, &stub, err);
}

static int work_on_batch(void *context, void *slot, size_t thread, hg_error *err)
{
    driver *d = context;
    const hg_filter *filter = d->filter;
    batch_slot *j = slot;
    if (!d->workers[thread] && filter->new_worker)
        d->workers[thread] = filter->new_worker(filter->context);
    void *worker = filter->new_worker ? d->workers[thread] : filter->context;
    j->accepted.count = j->frames.size = j->written = j->rejected = 0;

    int rc = step_each(d, j, worker, err);
    if (filter->batch && j->accepted.count && step_together(d, j, worker, err) < 0)
        return -1;
    for (size_t i = 0; i < j->records.count; i++)
        for (hg_record *rec = j->records.items[i]; rec; rec = rec->next) {
            if (frame_result(d, j, rec, err) < 0)
                return hg_reader_blame(d->reader, rec, err);
            j->written += !rec->dropped;
        }
    return rc;
}

static int give_batch(void *context, void *slot, hg_error *err)
{
    driver *d = context;
    const batch_slot *j = slot;
    d->rejected += j->rejected;
    hg_progress_add(&d->progress, j->records.count);
    if (hg_writer_put_frames(d->writer, hg_buffer_str(&j->frames), j->written, err) < 0)
        return -1;
    return hg_writer_flush(d->writer, err);
}

static void stop_reading(void *context)
{
    hg_reader_cancel(((driver *)context)->reader);
}

static void release_slot(void *slot)
{
    batch_slot *j = slot;
    hg_arena_free(&j->arena);
    hg_buffer_free(&j->frames);
    free(j->records.items);
    free(j->accepted.items);
}

static int drive(driver *d, hg_error *err)
{
    const hg_filter *filter = d->filter;
    if (!(d->reader = hg_reader_open(nullptr, err)))
        return -1;
    hg_header *header = hg_reader_header(d->reader);
    if (filter->start && filter->start(filter->context, header, err) < 0)
        return -1;
    if (d->job->only_if && header->redeclared)
        return hg_fail(err, "--only-if would mix this stage's \"%s\" with another model's",
                       header->redeclared);
    if (!(d->writer = hg_writer_open(d->job, header, false, err)))
        return -1;

    d->progress = hg_progress_start(d->job->progress, "records", 0, 0);
    hg_workers workers = {
        d,          d->job->threads, sizeof(batch_slot), take_batch, work_on_batch,
        give_batch, stop_reading,    release_slot};
    int rc = hg_workers_run(&workers, err);
    hg_progress_finish(&d->progress);
    if (rc < 0 || (filter->finish && filter->finish(filter->context, err) < 0))
        return -1;
    if (d->job->only_if && d->progress.done && !d->saw_condition)
        hg_notice("no record has \"%s\", so --only-if passed them all by", d->job->only_if);
    if (d->rejected)
        hg_notice("%" PRIu64 " of %" PRIu64 " records became error records", d->rejected,
                  d->progress.done);
    return hg_writer_finish(d->writer, err);
}

int hg_filter_run(const hg_filter *filter, const hg_job *job, hg_error *err)
{
    driver d = {.filter = filter, .job = job, .workers = hg_alloc(job->threads, sizeof(void *))};
    int rc = drive(&d, err);
    for (size_t i = 0; i < job->threads; i++)
        if (d.workers[i])
            filter->free_worker(d.workers[i]);
    free(d.workers);
    hg_writer_free(d.writer);
    hg_reader_free(d.reader);
    return rc;
}
