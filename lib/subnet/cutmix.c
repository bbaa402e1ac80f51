#include "subnet/cutmix.h"

#include <inttypes.h>
#include <math.h>

#include "base/random.h"
#include "ml/examples.h"
#include "stream/reader.h"
#include "stream/writer.h"

typedef struct {
    const hg_cutmix_settings *settings;
    hg_reader *reader;
    hg_writer *writer;
    hg_features features;
    hg_examples examples;
    uint64_t last_row;
    hg_arena arena; /* of one mixed record */
    hg_buffer text;
} mixer;

hg_str hg_cutmix_noted(const hg_header *header)
{
    hg_value noted = hg_record_value(header->metadata, "cutmix");
    return noted.type == HG_TEXT ? noted.text : hg_str_of("");
}

/* Draws `count` different numbers below `bound`, in rising order. */
static void draw_distinct(hg_random *random, size_t bound, size_t count, size_t *drawn)
{
    for (size_t i = 0; i < count; i++) {
        size_t number = hg_random_below(random, bound - i), place = 0;
        while (place < i && drawn[place] <= number) {
            number++;
            place++;
        }
        memmove(drawn + place + 1, drawn + place, (i - place) * sizeof *drawn);
        drawn[place] = number;
    }
}

static hg_record *mix(mixer *m, uint64_t number, hg_random random)
{
    size_t pieces = m->settings->pieces, width = m->features.width;
    size_t parents[HG_MAX_PIECES], last_places[HG_MAX_PIECES];
    draw_distinct(&random, m->examples.list.count, pieces, parents);
    hg_random_shuffle(&random, parents, pieces, sizeof *parents);
    draw_distinct(&random, width - 1, pieces - 1, last_places);
    last_places[pieces - 1] = width - 1;

    hg_arena_reset(&m->arena);
    hg_record *rec = hg_record_new(&m->arena);
    m->text.size = 0;
    hg_buffer_printf(&m->text, "mix-%" PRIu64, number);
    hg_record_set_text(rec, "id", hg_buffer_str(&m->text));
    hg_record_set_seq(rec, (hg_seq){m->last_row + number, 0});

    float *vector = hg_arena_alloc(&m->arena, width, sizeof *vector);
    double label = 0;
    m->text.size = 0;
    hg_pack_array(&m->text, pieces);
    for (size_t i = 0, begin = 0; i < pieces; begin = last_places[i++] + 1) {
        const hg_examples_entry *parent = &m->examples.list.items[parents[i]];
        size_t length = last_places[i] + 1 - begin;
        memcpy(vector + begin, m->examples.vectors.items + parents[i] * width + begin,
               length * sizeof *vector);
        label += parent->label * (double)length;
        hg_buffer_add(&m->text, parent->sources);
    }
    hg_record_set_packed(rec, hg_str_of(HG_MIXED_FROM), hg_buffer_str(&m->text));
    hg_record_set_float(rec, "adversarial", (float)(label / (double)width));
    hg_features_set(&m->features, rec, vector);
    return rec;
}

static int copy_records(mixer *m, hg_error *err)
{
    hg_record *rec;
    int got;
    while ((got = hg_reader_next(m->reader, nullptr, &rec, err)) > 0) {
        int rc = 0;
        if (hg_record_has(rec, HG_MIXED_FROM))
            rc = hg_fail(err, "it is mixed already: run cutmix once, with a larger --ratio");
        else if (!hg_record_has(rec, "error"))
            rc = hg_examples_add(&m->examples, &m->features, rec, err);
        if (rc < 0)
            return hg_reader_blame(m->reader, rec, err);
        m->last_row = HG_MAX(m->last_row, hg_record_seq(rec).row);
        if (hg_writer_put(m->writer, rec, err) < 0 ||
            (hg_reader_paused(m->reader) && hg_writer_flush(m->writer, err) < 0))
            return -1;
    }
    return got;
}

static int add_mixed(mixer *m, uint64_t seed, hg_error *err)
{
    size_t count = m->examples.list.count, pieces = m->settings->pieces;
    uint64_t wanted = (uint64_t)llround(m->settings->ratio * (double)count);
    if (wanted && (count < pieces || m->features.width < pieces))
        return hg_fail(err, "%zu pieces need as many records and values, and there are %zu and %zu",
                       pieces, count, m->features.width);
    for (uint64_t i = 1; i <= wanted; i++)
        if (hg_writer_put(m->writer, mix(m, i, (hg_random){hg_seed_for(seed, i)}), err) < 0)
            return -1;
    return 0;
}

static int run(mixer *m, const hg_job *job, hg_error *err)
{
    hg_str list = hg_str_of(m->settings->features);
    if (hg_features_name(&m->features, list, err) < 0)
        return hg_context(err, "--features");
    if (!(m->reader = hg_reader_open(nullptr, err)))
        return -1;
    hg_header *header = hg_reader_header(m->reader);
    hg_record_set_text(header->metadata, "cutmix", list);
    if (!(m->writer = hg_writer_open(job, header, false, err)) || copy_records(m, err) < 0 ||
        add_mixed(m, job->seed, err) < 0)
        return -1;
    return hg_writer_finish(m->writer, err);
}

int hg_cutmix_run(const hg_cutmix_settings *settings, const hg_job *job, hg_error *err)
{
    mixer m = {.settings = settings};
    int rc = run(&m, job, err);
    hg_writer_free(m.writer);
    hg_reader_free(m.reader);
    hg_features_free(&m.features);
    hg_examples_free(&m.examples);
    hg_arena_free(&m.arena);
    hg_buffer_free(&m.text);
    return rc;
}
