#include "attack/victim.h"

constexpr int REMEMBERED_ANSWERS = 1 << 16;

typedef struct {
    hg_victim victim;
    hg_victim *wrapped;
    hg_corrector *corrector;
    bool is_copy;
    hg_correcting *correcting;
    /* Most candidates are corrected to the same few texts, and each of those is asked once. */
    hg_dictionary asked; /* by 128 bits of hash */
    HG_VECTOR(hg_answer) answers;
    hg_arena kept, scratch;
} corrected_victim;

static void forget_answers(corrected_victim *c)
{
    hg_dictionary_clear(&c->asked);
    hg_arena_reset(&c->kept);
}

static size_t number_of(corrected_victim *c, hg_query query)
{
    uint64_t hashes[2];
    return (size_t)hg_dictionary_add(&c->asked, hg_query_key(query, hashes));
}

static int ask_corrected(hg_victim *victim, const hg_query *queries, size_t count, hg_arena *arena,
                         hg_answer *answers, hg_error *err)
{
    corrected_victim *c = (corrected_victim *)victim;
    if (c->asked.keys.count > REMEMBERED_ANSWERS)
        forget_answers(c);
    hg_arena_reset(&c->scratch);
    hg_str *texts = hg_arena_alloc(&c->scratch, 2 * count, sizeof *texts);
    hg_corrected *results = hg_arena_alloc(&c->scratch, 2 * count, sizeof *results);
    hg_query *unasked = hg_arena_alloc(&c->scratch, count, sizeof *unasked);
    size_t *numbers = hg_arena_alloc(&c->scratch, count, sizeof *numbers);
    for (size_t i = 0; i < 2 * count; i++)
        texts[i] = queries[i / 2].texts[i % 2];
    hg_correct(c->correcting, texts, 2 * count, &c->scratch, results);

    size_t known = c->asked.keys.count, fresh = 0;
    for (size_t i = 0; i < count; i++) {
        unasked[fresh] = (hg_query){{results[2 * i].text, results[2 * i + 1].text}};
        numbers[i] = number_of(c, unasked[fresh]);
        fresh += numbers[i] == known + fresh;
    }
    hg_reserve(&c->answers, known + fresh);
    if (fresh &&
        c->wrapped->ask(c->wrapped, unasked, fresh, &c->kept, c->answers.items + known, err) < 0) {
        forget_answers(c);
        return -1;
    }
    victim->labels = c->wrapped->labels;
    for (size_t i = 0; i < count; i++) {
        answers[i] = c->answers.items[numbers[i]];
        float *logits = hg_arena_alloc(arena, victim->labels.count, sizeof *logits);
        answers[i].logits =
            memcpy(logits, answers[i].logits, victim->labels.count * sizeof *logits);
    }
    return 0;
}

static int check_wrapped(const hg_victim *victim, hg_error *err)
{
    return hg_victim_check(((const corrected_victim *)victim)->wrapped, err);
}

static void free_corrected(hg_victim *victim)
{
    corrected_victim *c = (corrected_victim *)victim;
    c->wrapped->free(c->wrapped);
    hg_correcting_free(c->correcting);
    if (!c->is_copy)
        hg_corrector_free(c->corrector);
    hg_dictionary_free(&c->asked);
    free(c->answers.items);
    hg_arena_free(&c->kept);
    hg_arena_free(&c->scratch);
    free(c);
}

static hg_victim *copy_corrected(const hg_victim *victim);

static hg_victim *wrap(hg_victim *wrapped, hg_corrector *corrector, bool is_copy)
{
    corrected_victim *c = hg_alloc(1, sizeof *c);
    *c = (corrected_victim){.victim = {.labels = wrapped->labels,
                                       .unknown = wrapped->unknown,
                                       .ask = ask_corrected,
                                       .check = check_wrapped,
                                       .copy = copy_corrected,
                                       .free = free_corrected},
                            .wrapped = wrapped,
                            .corrector = corrector,
                            .is_copy = is_copy,
                            .correcting = hg_correcting_new(corrector)};
    return &c->victim;
}

static hg_victim *copy_corrected(const hg_victim *victim)
{
    const corrected_victim *c = (const corrected_victim *)victim;
    return wrap(c->wrapped->copy(c->wrapped), c->corrector, true);
}

hg_victim *hg_corrected_victim_open(hg_victim *victim, const hg_corrector_request *request,
                                    hg_error *err)
{
    hg_corrector *corrector = hg_corrector_load(request, err);
    if (corrector)
        return wrap(victim, corrector, false);
    victim->free(victim);
    return nullptr;
}
