#include "guard/profile.h"

#include "base/progress.h"
#include "base/random.h"
#include "guard/extractor.h"
#include "stream/reader.h"

/* Words are counted in every text, but the density needs no more than an even sample. */
constexpr int MOST_STATES = 4096;
constexpr int BATCH = 64;

typedef struct {
    hg_profile profile;
    hg_guard_models models;
    hg_extractor *extractor;
    hg_random random;
    size_t seen;
    float *states; /* [MOST_STATES][hidden_size] */
    size_t targets[MOST_STATES];
} training;

static void learn(training *t, const hg_guard_text *item)
{
    for (size_t i = 0; i < item->word_count; i++)
        if (item->words[i].text.size <= HG_LONGEST_WORD)
            hg_profile_count(&t->profile, item->words[i].lower, item->pred);
    const hg_shape *shape = &t->models.slots[HG_CLASSIFIER].model->shape;
    size_t slot = t->seen < MOST_STATES ? t->seen : hg_random_below(&t->random, t->seen + 1);
    t->seen++;
    if (slot >= MOST_STATES)
        return;
    memcpy(t->states + slot * shape->hidden_size, item->state, shape->hidden_size * sizeof(float));
    t->targets[slot] = item->pred;
}

/* 1 if there may be more records, 0 at the end, or -1. */
static int learn_batch(training *t, hg_reader *reader, hg_error *err)
{
    hg_guard_text *items[BATCH];
    size_t count = 0;
    int got = 1;
    hg_extractor_reset(t->extractor);
    for (hg_record *rec;
         count < BATCH && (got = hg_reader_next_good(reader, &t->extractor->arena, &rec, err)) > 0;)
        if (!(items[count++] = hg_guard_text_new(t->extractor, rec, err)))
            return hg_reader_blame(reader, rec, err);
    if (got < 0 || hg_extractor_classify(t->extractor, (hg_guard_texts){items, count}, err) < 0)
        return -1;
    for (size_t i = 0; i < count; i++)
        learn(t, items[i]);
    return got;
}

static int train(training *t, hg_reader *reader, const hg_job *job, hg_error *err)
{
    const hg_model *model = t->models.slots[HG_CLASSIFIER].model;
    t->profile.classes = model->labels.count;
    t->states = hg_alloc(MOST_STATES * model->shape.hidden_size, sizeof *t->states);
    t->extractor = hg_extractor_new(&t->models);
    hg_extractor_use_threads(t->extractor, job->threads);
    hg_progress progress = hg_progress_start(job->progress, "records", 0, 0);
    int got;
    while ((got = learn_batch(t, reader, err)) > 0)
        hg_progress_add(&progress, BATCH);
    hg_progress_finish(&progress);
    if (got < 0)
        return -1;
    if (t->seen < HG_LEAST_PER_CLASS || !t->profile.words.keys.count)
        return hg_fail(err, "a profile takes at least %d texts with words, and there are %zu",
                       HG_LEAST_PER_CLASS, t->profile.words.keys.count ? t->seen : 0);
    t->profile.density =
        hg_density_fit(&t->profile.parameters, t->states, t->targets, HG_MIN(t->seen, MOST_STATES),
                       model->shape.hidden_size, model->labels.count);
    hg_notice("%zu texts, %zu distinct words", t->seen, t->profile.words.keys.count);
    return hg_profile_save(&t->profile, model, job, err);
}

int hg_profile_train(const hg_model_request *request, const hg_job *job, hg_error *err)
{
    training *t = hg_alloc(1, sizeof *t);
    hg_reader *reader = nullptr;
    if (hg_guard_models_open(&t->models, &(hg_guard_models_request){.model = *request}, 0, err) ==
        0)
        reader = hg_reader_open(nullptr, err);
    int rc = reader ? train(t, reader, job, err) : -1;
    hg_reader_free(reader);
    hg_extractor_free(t->extractor);
    hg_guard_models_free(&t->models);
    hg_profile_free(&t->profile);
    free(t->states);
    free(t);
    return rc;
}
