/* scrnn-correct: repair the spelling of each record's text. */
#include "scrnn/corrector.h"
#include "stream/filter.h"

static hg_corrector_request request;
static hg_precision precision = HG_BEST_PRECISION;
static const hg_option options[] = {
    HG_STRING("corrector", &request.path, "FILE",
              "from scrnn-train (default: \"english\", which `headgate corrector` builds)"),
    HG_CORRECTOR_OPTIONS(&request),
    HG_PRECISION_OPTION(&precision),
    HG_END,
};

static const struct {
    const char *text, *corrections;
} sides[2] = {{"text", "corrections"}, {"text2", "corrections2"}};

static const hg_header *stream_header;

typedef struct {
    hg_correcting *correcting;
    hg_arena arena;
    hg_buffer packed;
} worker;

static int start(void *context, hg_header *header, hg_error *err)
{
    (void)err;
    for (size_t side = 0; side < 2; side++)
        hg_header_declare(header, sides[side].corrections, hg_corrector_fingerprint(context).hex);
    stream_header = header;
    return 0;
}

static void *new_worker(void *context)
{
    worker *w = hg_alloc(1, sizeof *w);
    w->correcting = hg_correcting_new(context);
    return w;
}

static void free_worker(void *context)
{
    worker *w = context;
    hg_correcting_free(w->correcting);
    hg_arena_free(&w->arena);
    hg_buffer_free(&w->packed);
    free(w);
}

static int check(void *context, hg_record *rec, hg_error *err)
{
    (void)context;
    hg_str texts[2];
    return hg_record_get_texts(rec, texts, err);
}

static void write_side(worker *w, hg_record *rec, size_t side, const hg_corrected *result)
{
    w->packed.size = 0;
    hg_pack_array(&w->packed, result->count);
    for (size_t i = 0; i < result->count; i++) {
        hg_pack_array(&w->packed, 3);
        hg_pack_int(&w->packed, (int64_t)result->corrections[i].offset);
        hg_pack_text(&w->packed, result->corrections[i].before);
        hg_pack_text(&w->packed, result->corrections[i].after);
    }
    if (result->count)
        hg_record_set_text(rec, sides[side].text, result->text);
    hg_record_set_packed(rec, hg_str_of(sides[side].corrections), hg_buffer_str(&w->packed));
}

static int correct(void *context, const hg_batch *batch, hg_error *err)
{
    worker *w = context;
    hg_arena_reset(&w->arena);
    hg_str *texts = hg_arena_alloc(&w->arena, 2 * batch->count, sizeof *texts);
    hg_corrected *results = hg_arena_alloc(&w->arena, 2 * batch->count, sizeof *results);
    for (size_t i = 0; i < batch->count; i++)
        if (hg_record_get_texts(batch->records[i], texts + 2 * i, err) < 0)
            return -1;
    hg_correct(w->correcting, texts, 2 * batch->count, &w->arena, results);
    for (size_t i = 0; i < batch->count; i++) {
        if (results[2 * i].count || results[2 * i + 1].count)
            hg_header_forget_derived(stream_header, batch->records[i]);
        for (size_t side = 0; side < 2 && texts[2 * i + side].data; side++)
            write_side(w, batch->records[i], side, &results[2 * i + side]);
    }
    return 0;
}

static size_t weigh(const hg_record *rec)
{
    return 16 + hg_record_value(rec, "text").text.size + hg_record_value(rec, "text2").text.size;
}

static int run(const hg_cli *cli, hg_error *err)
{
    request.fp32 = precision == HG_FP32;
    hg_filter filter = {.context = hg_corrector_load(&request, err),
                        .start = start,
                        .new_worker = new_worker,
                        .free_worker = free_worker,
                        .each = check,
                        .batch = correct,
                        .weigh = weigh,
                        .batch_weight = 12000};
    int rc = filter.context ? hg_filter_run(&filter, cli, err) : -1;
    hg_corrector_free(filter.context);
    return rc;
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "scrnn-correct",
        .summary = "repair the spelling of each record's text",
        .options = options,
        .takes = HG_PER_RECORD,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
