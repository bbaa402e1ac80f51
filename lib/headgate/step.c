#include "headgate/headgate.h"

#include "correct/records.h"
#include "guard/guard.h"
#include "model/predict.h"
#include "stream/frame.h"

/* Records at a time, so that scratch memory does not grow with the caller's count. */
constexpr int BATCH = 64;

typedef enum { CLASSIFY, CORRECT, GUARD } step_kind;

/* What copies share. Only the kind's own part is loaded. */
typedef struct {
    step_kind kind;
    hg_text_model classifier;
    hg_corrector *corrector;
    hg_guard guard;
    hg_header no_stream;
    const hg_header *header;
} loaded;

struct hg_step {
    loaded *shared;
    bool is_copy;
    hg_text_model classifier;
    hg_correcting *correcting;
    hg_extractor *extractor;
    hg_arena scratch;
};

static loaded *loaded_new(step_kind kind)
{
    loaded *shared = hg_alloc(1, sizeof *shared);
    shared->kind = kind;
    hg_header_init(&shared->no_stream);
    shared->header = &shared->no_stream;
    return shared;
}

static void loaded_free(loaded *shared)
{
    hg_guard_free(&shared->guard);
    hg_corrector_free(shared->corrector);
    hg_text_model_free(&shared->classifier);
    hg_header_free(&shared->no_stream);
    free(shared);
}

static hg_step *step_new(loaded *shared, bool is_copy)
{
    hg_step *step = hg_alloc(1, sizeof *step);
    *step = (hg_step){.shared = shared, .is_copy = is_copy};
    if (shared->kind == CLASSIFY)
        step->classifier = hg_text_model_copy(&shared->classifier);
    else if (shared->kind == CORRECT)
        step->correcting = hg_correcting_new(shared->corrector);
    else
        step->extractor = hg_extractor_new(&shared->guard.models);
    return step;
}

static hg_step *step_unless_failed(loaded *shared, bool failed)
{
    if (!failed)
        return step_new(shared, false);
    loaded_free(shared);
    return nullptr;
}

hg_step *hg_classify_step(const char *model, const char *task, hg_error *err)
{
    loaded *shared = loaded_new(CLASSIFY);
    hg_model_request request = {.name = model, .task = task, .precision = HG_BEST_PRECISION};
    return step_unless_failed(shared, hg_text_model_open(&shared->classifier, &request, err) < 0);
}

hg_step *hg_correct_step(const char *corrector, hg_error *err)
{
    loaded *shared = loaded_new(CORRECT);
    hg_corrector_request request = {.path = corrector};
    shared->corrector = hg_corrector_load(&request, err);
    return step_unless_failed(shared, !shared->corrector);
}

hg_step *hg_guard_step(const char *detector, const char *model, const char *corrector,
                       hg_error *err)
{
    loaded *shared = loaded_new(GUARD);
    hg_guard_models_request moved = {.model = {.name = model, .precision = HG_BEST_PRECISION},
                                     .corrector = corrector};
    return step_unless_failed(shared, hg_guard_load(&shared->guard, detector, &moved, err) < 0);
}

void hg_step_start(hg_step *step, hg_header *header)
{
    loaded *shared = step->shared;
    shared->header = header;
    if (shared->kind == CLASSIFY)
        hg_declare_prediction(header, shared->classifier.model);
    else if (shared->kind == CORRECT)
        hg_declare_corrections(header, shared->corrector);
    else
        hg_signals_declare(&shared->guard.signals, &shared->guard.models, header);
}

hg_step *hg_step_copy(const hg_step *step)
{
    return step_new(step->shared, true);
}

/* A stream's reader vouches for its texts, but the caller may have set these. */
static int check_texts(const hg_record *rec, hg_error *err)
{
    hg_str texts[2];
    if (hg_record_get_texts(rec, texts, err) < 0)
        return -1;
    for (size_t side = 0; side < 2 && texts[side].data; side++) {
        if (texts[side].size > HG_MAX_FRAME)
            return hg_fail(err, "the text is larger than the limit of %d MiB", HG_MAX_FRAME >> 20);
        if (hg_str_valid_utf8(texts[side]) < texts[side].size)
            return hg_fail(err, "the text is not UTF-8");
    }
    return 0;
}

static int judge(hg_step *step, hg_record **records, size_t count, hg_error *err)
{
    hg_extractor_reset(step->extractor);
    hg_guard_text *texts[BATCH];
    for (size_t i = 0; i < count; i++)
        if (!(texts[i] = hg_guard_text_new(step->extractor, records[i], err)))
            return -1;
    return hg_guard_judge(&step->shared->guard, step->extractor, (hg_guard_texts){texts, count}, 0,
                          err);
}

static int run_batch(hg_step *step, hg_record **records, size_t count, hg_error *err)
{
    const loaded *shared = step->shared;
    if (shared->kind == CLASSIFY)
        return hg_classify_records(&step->classifier, records, count, &step->scratch, err);
    if (shared->kind == CORRECT)
        return hg_correct_records(step->correcting, shared->header, records, count, &step->scratch,
                                  err);
    return judge(step, records, count, err);
}

int hg_step_run(hg_step *step, hg_record *const *records, size_t count, hg_error *err)
{
    for (size_t next = 0; next < count;) {
        hg_record *batch[BATCH];
        size_t taken = 0;
        for (; next < count && taken < BATCH; next++) {
            hg_record *rec = records[next];
            if (!hg_record_has(rec, "error")) {
                if (check_texts(rec, err) < 0)
                    return hg_context(err, "record %" PRIu64,
                                      rec->position ? rec->position : next + 1);
                batch[taken++] = rec;
            } else if (step->shared->kind == GUARD) {
                hg_guard_mark_error(rec);
            }
        }
        if (taken && run_batch(step, batch, taken, err) < 0)
            return -1;
    }
    return 0;
}

void hg_step_free(hg_step *step)
{
    if (!step)
        return;
    hg_extractor_free(step->extractor);
    hg_correcting_free(step->correcting);
    hg_text_model_free(&step->classifier);
    hg_arena_free(&step->scratch);
    if (!step->is_copy)
        loaded_free(step->shared);
    free(step);
}
