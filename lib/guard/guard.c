#include "guard/guard.h"

int hg_guard_plan(hg_guard *guard, hg_str plan, hg_error *err)
{
    for (hg_str list; hg_str_split(&plan, '/', &list);) {
        size_t before = guard->signals.count;
        if (guard->stage_count == HG_MAX_STAGES)
            return hg_misuse(err, "a cascade has at most %d stages", HG_MAX_STAGES);
        if (hg_signals_add(&guard->signals, list, err) < 0)
            return -1;
        if (guard->signals.count == before)
            return hg_misuse(err, "stage %zu adds no signal", guard->stage_count + 1);
        guard->stages[guard->stage_count++].signal_count = guard->signals.count;
    }
    if (guard->signals.uses &
        (HG_USES_SUBSTITUTES | HG_USES_SLOT(HG_TAGGER) | HG_USES_SLOT(HG_HARDENED)))
        return hg_misuse(err, "fgws, nws, disp and freelb are baselines, and join no cascade");
    return 0;
}

/* Takes the algorithm off the recipe. Empty if it named none. */
static hg_str cut_algorithm(hg_str *recipe)
{
    const char *at =
        memmem(recipe->data, recipe->size, HG_ALGORITHM_SETTING, strlen(HG_ALGORITHM_SETTING));
    size_t kept = at ? (size_t)(at - recipe->data) : recipe->size;
    hg_str algorithm = hg_str_slice(*recipe, kept, recipe->size);
    recipe->size = kept;
    return algorithm;
}

int hg_guard_bind(hg_guard *guard, hg_error *err)
{
    hg_header ours;
    hg_header_init(&ours);
    hg_signals_declare(&guard->signals, &guard->models, &ours);
    for (size_t i = 0; i < guard->features.count; i++) {
        hg_feature *f = &guard->features.items[i];
        hg_str present = hg_header_fingerprint(&ours, f->name);
        if (f->recipe.size)
            guard->outdated |= !hg_str_equal(cut_algorithm(&f->recipe), cut_algorithm(&present));
    }
    int rc = hg_features_expect(&guard->features, &ours, "the detector", err);
    hg_features_adopt(&guard->features, &ours);
    hg_header_free(&ours);
    return rc < 0 ? hg_context(err, "a part of the detector has changed since it was trained") : 0;
}

void hg_guard_set_widths(hg_guard *guard)
{
    for (hg_guard_stage *stage = guard->stages; stage < guard->stages + guard->stage_count; stage++)
        for (size_t i = 0; i < stage->signal_count; i++)
            stage->width += guard->features.items[i].size;
}

int hg_guard_expect(const hg_guard *guard, const hg_header *header, hg_measured *measured,
                    hg_error *err)
{
    *measured = 0;
    for (size_t i = 0; i < guard->features.count; i++) {
        const hg_feature *f = &guard->features.items[i];
        if (hg_str_equal(hg_header_fingerprint(header, f->name), f->recipe))
            *measured |= 1U << i;
    }
    if (*measured &&
        hg_header_expect(header, "pred", guard->models.slots[HG_CLASSIFIER].model->fingerprint.hex,
                         err) < 0)
        return -1;
    return hg_features_expect(&guard->features, header, "the detector", err);
}

/* A field that the header does not vouch for came with the text, from whoever wrote it. */
static void distrust(const hg_guard *guard, hg_measured measured, hg_record *rec)
{
    for (size_t i = 0; i < guard->signals.count; i++) {
        const hg_signal *signal = guard->signals.items[i];
        if (measured & 1U << i)
            continue;
        hg_record_remove(rec, hg_str_of(signal->name));
        for (size_t j = 0; j < HG_COUNT(signal->also) && signal->also[j]; j++)
            hg_record_remove(rec, hg_str_of(signal->also[j]));
    }
}

static int complete(const hg_signal *signal, hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    hg_guard_texts lacking = {hg_extractor_array(x, all.count, hg_guard_text *), 0};
    for (size_t i = 0; i < all.count; i++)
        if (!hg_record_has(all.items[i]->rec, signal->name))
            lacking.items[lacking.count++] = all.items[i];
    return hg_signal_measure(signal, x, lacking, err);
}

static int run_stage(const hg_guard *guard, size_t number, hg_extractor *x, hg_guard_texts open,
                     const size_t *places, double *scores, hg_error *err)
{
    const hg_guard_stage *stage = &guard->stages[number];
    for (size_t i = 0; i < stage->signal_count; i++)
        if (complete(guard->signals.items[i], x, open, err) < 0)
            return -1;
    hg_features known = guard->features;
    known.count = stage->signal_count;
    float *vector = hg_extractor_array(x, stage->width, float);
    for (size_t i = 0; i < open.count; i++) {
        hg_record *rec = open.items[i]->rec;
        if (hg_features_get(&known, rec, vector, err) < 0)
            return hg_context(err, "record %" PRIu64, rec->position);
        scores[places[i]] = hg_forest_score(&stage->forest, vector);
        hg_record_set_int(rec, "stage", (int64_t)number + 1);
    }
    return 0;
}

int hg_guard_score(const hg_guard *guard, hg_extractor *x, hg_guard_texts all, hg_measured measured,
                   double *scores, hg_error *err)
{
    hg_guard_texts open = {hg_extractor_array(x, all.count, hg_guard_text *), all.count};
    size_t *places = hg_extractor_array(x, all.count, size_t);
    for (size_t i = 0; i < all.count; i++) {
        distrust(guard, measured, all.items[i]->rec);
        open.items[i] = all.items[i];
        places[i] = i;
    }
    for (size_t number = 0; number < guard->stage_count; number++) {
        if (run_stage(guard, number, x, open, places, scores, err) < 0)
            return -1;
        const hg_guard_stage *stage = &guard->stages[number];
        size_t left = 0;
        for (size_t i = 0; i < open.count; i++)
            if (scores[places[i]] > stage->uncertain_from &&
                scores[places[i]] < stage->uncertain_to) {
                open.items[left] = open.items[i];
                places[left++] = places[i];
            }
        open.count = left;
    }
    return 0;
}

static void add_words(hg_dictionary *words, const hg_record *rec, const char *name)
{
    if (hg_record_value(rec, name).type != HG_ARRAY)
        return;
    hg_str cursor = hg_record_find(rec, name)->packed;
    for (size_t left = hg_value_next(&cursor).count; left; left--) {
        hg_str item = hg_value_skip(&cursor);
        hg_value word = hg_value_next(&item);
        if (word.type == HG_TEXT)
            hg_dictionary_add(words, word.text);
    }
}

/* The words that the prediction hangs on, then those that the corrector would change. */
static void set_suspects(const hg_guard *guard, hg_extractor *x, hg_record *rec)
{
    hg_dictionary words = {};
    if (hg_record_is_true(rec, "flagged") && hg_signals_find(&guard->signals, "masking"))
        add_words(&words, rec, "pivotal");
    if (hg_record_is_true(rec, "flagged") && hg_signals_find(&guard->signals, "correction"))
        add_words(&words, rec, "misspelt");
    x->bytes.size = 0;
    hg_pack_array(&x->bytes, words.keys.count);
    for (size_t i = 0; i < words.keys.count; i++)
        hg_pack_text(&x->bytes, words.keys.items[i]);
    hg_record_set_packed(rec, hg_str_of("suspects"), hg_buffer_str(&x->bytes));
    hg_dictionary_free(&words);
}

int hg_guard_judge(const hg_guard *guard, hg_extractor *x, hg_guard_texts all, hg_measured measured,
                   hg_error *err)
{
    double *scores = hg_extractor_array(x, all.count, double);
    if (hg_guard_score(guard, x, all, measured, scores, err) < 0)
        return -1;
    hg_guard_texts flagged = {hg_extractor_array(x, all.count, hg_guard_text *), 0};
    for (size_t i = 0; i < all.count; i++) {
        bool passes = scores[i] <= guard->threshold;
        hg_record_set_float(all.items[i]->rec, "score", (float)scores[i]);
        hg_record_set_bool(all.items[i]->rec, "flagged", !passes);
        if (!passes)
            flagged.items[flagged.count++] = all.items[i];
    }
    const hg_signal *masking = hg_signals_find(&guard->signals, "masking");
    if (masking && complete(masking, x, flagged, err) < 0)
        return -1;
    for (size_t i = 0; i < all.count; i++)
        set_suspects(guard, x, all.items[i]->rec);
    return 0;
}

void hg_guard_mark_error(hg_record *rec)
{
    static const char *const verdicts[] = {"pred_label", "score",     "suspects",
                                           "repaired",   "repaired2", "truncated"};
    for (size_t i = 0; i < HG_COUNT(verdicts); i++)
        hg_record_remove(rec, hg_str_of(verdicts[i]));
    hg_record_set_bool(rec, "flagged", true);
}

void hg_guard_free(hg_guard *guard)
{
    hg_guard_models_free(&guard->models);
    hg_features_free(&guard->features);
    hg_parameters_free(&guard->parameters);
    hg_arena_free(&guard->arena);
}
