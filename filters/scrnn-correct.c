/* scrnn-correct: repair the spelling of each record's text. */
#include "cli/model_options.h"
#include "correct/records.h"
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

static const hg_header *stream_header;

typedef struct {
    hg_correcting *correcting;
    hg_arena arena;
} worker;

static int start(void *context, hg_header *header, hg_error *)
{
    hg_declare_corrections(header, context);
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
    free(w);
}

static int check(void *, hg_record *rec, hg_error *err)
{
    hg_str texts[2];
    return hg_record_get_texts(rec, texts, err);
}

static int correct(void *context, const hg_batch *batch, hg_error *err)
{
    worker *w = context;
    return hg_correct_records(w->correcting, stream_header, batch->records, batch->count, &w->arena,
                              err);
}

static size_t weigh(const hg_record *rec)
{
    return 16 + hg_record_value(rec, "text").text.size + hg_record_value(rec, "text2").text.size;
}

static int run(const hg_job *job, hg_error *err)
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
    int rc = filter.context ? hg_filter_run(&filter, job, err) : -1;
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
