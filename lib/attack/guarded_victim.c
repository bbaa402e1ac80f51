#include "attack/guarded_victim.h"

#include "guard/guard.h"
#include "nn/loss.h"

/* So small that a search first crosses the model's boundary, and then lowers the guard's score. */
constexpr double ALARM_SCALE = 1e-3;

typedef struct {
    hg_victim victim;
    hg_victim *wrapped;
    hg_guard *guard;
    bool is_copy;
    hg_extractor *extractor;
} guarded;

/* The guard costs far more than the model, so it sees only the queries that fool the model. */
static int ask(hg_victim *victim, const hg_query *queries, size_t count, hg_arena *arena,
               hg_answer *answers, hg_error *err)
{
    guarded *g = (guarded *)victim;
    if (g->wrapped->ask(g->wrapped, queries, count, arena, answers, err) < 0)
        return -1;
    victim->labels = g->wrapped->labels;
    hg_extractor *x = g->extractor;
    hg_extractor_reset(x);
    hg_guard_texts fooling = {hg_extractor_array(x, count, hg_guard_text *), 0};
    size_t *places = hg_extractor_array(x, count, size_t);
    for (size_t i = 0; victim->true_class && i < count; i++) {
        if (hg_top_class(answers[i].logits, victim->labels.count) == *victim->true_class)
            continue;
        places[fooling.count] = i;
        if (!(fooling.items[fooling.count++] = hg_guard_text_of(x, queries[i].texts, err)))
            return -1;
    }
    double *scores = hg_extractor_array(x, fooling.count, double);
    if (hg_guard_score(g->guard, x, fooling, 0, scores, err) < 0)
        return -1;
    for (size_t i = 0; i < fooling.count; i++)
        if (scores[i] > g->guard->threshold)
            answers[places[i]].alarm += (float)(ALARM_SCALE * (scores[i] - g->guard->threshold));
    return 0;
}

static int weigh(hg_victim *victim, const hg_subject *subject, size_t class_index, double *weights,
                 hg_error *err)
{
    hg_victim *wrapped = ((guarded *)victim)->wrapped;
    return wrapped->weigh(wrapped, subject, class_index, weights, err);
}

static int check(const hg_victim *victim, hg_error *err)
{
    return hg_victim_check(((const guarded *)victim)->wrapped, err);
}

static hg_victim *copy(const hg_victim *victim)
{
    guarded *g = hg_alloc(1, sizeof *g);
    *g = *(const guarded *)victim;
    g->is_copy = true;
    g->wrapped = g->wrapped->copy(g->wrapped);
    g->extractor = hg_extractor_new(&g->guard->models);
    return &g->victim;
}

static void release(hg_victim *victim)
{
    guarded *g = (guarded *)victim;
    hg_extractor_free(g->extractor);
    g->wrapped->free(g->wrapped);
    if (!g->is_copy) {
        hg_guard_free(g->guard);
        free(g->guard);
    }
    free(g);
}

hg_victim *hg_guarded_victim_open(hg_victim *wrapped, const char *path,
                                  const hg_model_request *model, hg_error *err)
{
    guarded *g = hg_alloc(1, sizeof *g);
    *g = (guarded){{.labels = wrapped->labels,
                    .unknown = wrapped->unknown,
                    .ask = ask,
                    .weigh = wrapped->weigh ? weigh : nullptr,
                    .check = check,
                    .copy = copy,
                    .free = release},
                   .wrapped = wrapped,
                   .guard = hg_alloc(1, sizeof *g->guard)};
    if (hg_guard_load(g->guard, path, &(hg_guard_models_request){.model = *model}, err) < 0) {
        release(&g->victim);
        return nullptr;
    }
    g->extractor = hg_extractor_new(&g->guard->models);
    return &g->victim;
}
