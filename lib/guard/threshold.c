#include "guard/threshold.h"

#include <math.h>

constexpr int BATCH = 64;

int hg_threshold_read(hg_threshold *t, const hg_guard_settings *settings, hg_error *err)
{
    t->settings = settings;
    if (hg_census_take(&t->clean, settings->calibrate, err) < 0)
        return hg_context(err, "--calibrate");
    if (settings->traffic && hg_census_take(&t->traffic, settings->traffic, err) < 0)
        return hg_context(err, "--traffic");
    return 0;
}

/* To two digits, so that it can be given back as the rate. */
static double round_up(double rate)
{
    double unit = pow(10, floor(log10(rate)) - 1);
    return ceil(rate / unit) * unit;
}

int hg_threshold_choose(hg_threshold *t, const hg_kin *trained, hg_error *err)
{
    hg_kin chosen = {};
    t->fresh.count = t->overlapping = 0;
    for (size_t i = 0; i < t->clean.entries.count; i++) {
        const hg_census_entry *entry = &t->clean.entries.items[i];
        if (hg_kin_has(trained, entry->kinship))
            t->overlapping++;
        else if (!hg_kin_has(&chosen, entry->kinship))
            hg_push(&t->fresh, entry);
        hg_kin_add(&chosen, entry->kinship);
    }
    hg_kin_free(&chosen);
    size_t count = t->fresh.count, needed = hg_texts_for_rate(t->settings->rate);
    if (count >= needed)
        return 0;
    double supported = count ? round_up(hg_rate_for_texts(count)) : 1;
    hg_buffer offer = {};
    if (supported <= HG_HIGHEST_RATE)
        hg_buffer_printf(&offer, ", which support a rate of %g", supported);
    hg_fail(err,
            "a false-alarm rate of %g takes %zu distinct clean texts that training has not seen, "
            "and there are %zu%.*s",
            t->settings->rate, needed, count, HG_SHOW(hg_buffer_str(&offer)));
    hg_buffer_free(&offer);
    return -1;
}

/* Adds to reached[HG_MAX_STAGES] how many got to each stage. */
static int score(const hg_guard *guard, hg_extractor *x, const hg_census_entry *const *entries,
                 size_t count, double *scores, size_t *reached, hg_error *err)
{
    for (size_t done = 0; done < count; done += BATCH) {
        hg_guard_text *items[BATCH];
        hg_guard_texts batch = {items, HG_MIN(count - done, BATCH)};
        hg_extractor_reset(x);
        for (size_t i = 0; i < batch.count; i++)
            if (!(items[i] = hg_guard_text_of(x, entries[done + i]->texts, err)))
                return -1;
        if (hg_guard_score(guard, x, batch, 0, scores + done, err) < 0)
            return -1;
        for (size_t i = 0; i < batch.count; i++)
            for (int64_t stage = hg_record_value(items[i]->rec, "stage").integer; stage--;)
                reached[stage]++;
    }
    return 0;
}

/* The caller frees traffic->repeats. */
static int score_repeats(const hg_guard *guard, hg_extractor *x, const hg_census *census,
                         hg_traffic *traffic, hg_error *err)
{
    HG_VECTOR(const hg_census_entry *) repeated = {};
    for (size_t i = 0; i < census->entries.count; i++)
        if (hg_kin_has(&census->repeated, census->entries.items[i].kinship))
            hg_push(&repeated, &census->entries.items[i]);
    *traffic =
        (hg_traffic){hg_alloc(repeated.count, sizeof(hg_repeat)), repeated.count, census->records};
    double *scores = hg_alloc(repeated.count, sizeof *scores);
    int rc =
        score(guard, x, repeated.items, repeated.count, scores, (size_t[HG_MAX_STAGES]){}, err);
    for (size_t i = 0; i < repeated.count; i++)
        traffic->repeats[i] = (hg_repeat){scores[i], repeated.items[i]->copies};
    free(scores);
    free(repeated.items);
    return rc;
}

int hg_threshold_set(hg_threshold *t, hg_guard *guard, size_t threads, hg_error *err)
{
    hg_extractor *x = hg_extractor_new(&guard->models);
    hg_extractor_use_threads(x, threads);
    double *scores = hg_alloc(t->fresh.count, sizeof *scores);
    hg_traffic traffic = {};
    int rc = score(guard, x, t->fresh.items, t->fresh.count, scores, t->reached, err);
    if (rc == 0)
        rc = score_repeats(guard, x, t->settings->traffic ? &t->traffic : &t->clean, &traffic, err);
    if (rc == 0) {
        t->found = hg_calibrate(scores, t->fresh.count, traffic, t->settings->rate);
        guard->threshold = t->found.threshold;
        guard->rate = t->settings->rate;
    }
    free(traffic.repeats);
    free(scores);
    hg_extractor_free(x);
    return rc;
}

void hg_threshold_free(hg_threshold *t)
{
    hg_census_free(&t->clean);
    hg_census_free(&t->traffic);
    free(t->fresh.items);
}
