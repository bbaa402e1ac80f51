#include "guard/signals.h"

#include <math.h>

#include "guard/baselines.h"
#include "nn/loss.h"
#include "subnet/subnetwork.h"

static int measure_margin(hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    (void)x, (void)err;
    for (size_t i = 0; i < all.count; i++)
        hg_record_set_float(all.items[i]->rec, "margin", (float)all.items[i]->margin);
    return 0;
}

static void set_rarity(const hg_profile *profile, const hg_guard_text *item)
{
    enum { SPLIT, MOST_PIECES, UNSEEN, UNSEEN_SPLIT, UNSEEN_SHARE, LAST_ID, SHORTEST, VALUES };
    float values[VALUES] = {[SHORTEST] = HG_LONGEST_WORD};
    for (const hg_guard_word *word = item->words; word < item->words + item->word_count; word++) {
        bool unseen = hg_profile_frequency(profile, word->lower) == 0;
        bool split = word->pieces > 1 && !memchr(word->text.data, '-', word->text.size) &&
                     !memchr(word->text.data, '\'', word->text.size);
        values[SPLIT] += (float)split / (float)item->word_count;
        values[MOST_PIECES] = fmaxf(values[MOST_PIECES], split ? (float)word->pieces : 1);
        values[UNSEEN] += (float)unseen;
        values[UNSEEN_SPLIT] += (float)(unseen && split);
        values[UNSEEN_SHARE] += (float)unseen / (float)item->word_count;
        values[LAST_ID] = fmaxf(values[LAST_ID], log1pf((float)word->last_id));
        if (unseen && split)
            values[SHORTEST] =
                fminf(values[SHORTEST], (float)word->text.size / (float)word->pieces);
    }
    hg_record_set_floats(item->rec, "rarity", values, VALUES);
}

static int measure_rarity(hg_extractor *x, hg_guard_texts all, hg_error *)
{
    for (size_t i = 0; i < all.count; i++)
        set_rarity(&x->models->profile, all.items[i]);
    return 0;
}

enum { CHANGES, SUREST, UNKNOWN, MARGIN, FALL, CORRECTION_VALUES };

static void set_repair(hg_extractor *x, const hg_guard_text *item, const hg_corrected *results,
                       float *values)
{
    x->bytes.size = 0;
    hg_pack_array(&x->bytes, results[0].count + results[1].count);
    for (size_t side = 0; side < 2 && item->texts[side].data; side++) {
        const hg_corrected *result = &results[side];
        hg_record_set_text(item->rec, side ? "repaired2" : "repaired", result->text);
        values[CHANGES] += (float)result->count;
        values[UNKNOWN] += (float)result->unknown;
        for (size_t i = 0; i < result->count; i++) {
            values[SUREST] = fmaxf(values[SUREST], result->corrections[i].confidence);
            hg_pack_text(&x->bytes, result->corrections[i].before);
        }
    }
    hg_record_set_packed(item->rec, hg_str_of("misspelt"), hg_buffer_str(&x->bytes));
}

static int measure_correction(hg_extractor *x, hg_guard_texts all, hg_error *)
{
    hg_str(*texts)[2] = hg_arena_alloc(&x->arena, all.count, sizeof *texts);
    hg_corrected *results = hg_extractor_array(x, 2 * all.count, hg_corrected);
    for (size_t i = 0; i < all.count; i++)
        memcpy(texts[i], all.items[i]->texts, sizeof *texts);
    hg_correct(x->correcting, (const hg_str *)texts, 2 * all.count, &x->arena, results);
    for (size_t i = 0; i < 2 * all.count; i++)
        texts[i / 2][i % 2] = results[i].text;
    const float **logits = hg_extractor_repredict(x, all, texts);
    for (size_t i = 0; i < all.count; i++) {
        const hg_guard_text *item = all.items[i];
        double margin = hg_margin_of(logits[i], hg_extractor_classes(x), item->pred);
        float values[CORRECTION_VALUES] = {[MARGIN] = (float)margin,
                                           [FALL] = (float)(item->margin - margin)};
        set_repair(x, item, results + 2 * i, values);
        hg_record_set_floats(item->rec, "correction", values, CORRECTION_VALUES);
    }
    return 0;
}

static int measure_rde(hg_extractor *x, hg_guard_texts all, hg_error *)
{
    for (size_t i = 0; i < all.count; i++) {
        const hg_guard_text *item = all.items[i];
        hg_record_set_float(
            item->rec, "rde",
            (float)hg_density_surprise(&x->models->profile.density, item->state, item->pred));
    }
    return 0;
}

static int join_subnetwork(hg_extractor *x, const hg_record *from, hg_record *to, hg_error *err)
{
    const char *const *parts = hg_subnetwork_parts;
    size_t size = 0;
    for (size_t i = 0; i < HG_COUNT(hg_subnetwork_parts); i++)
        size += hg_record_value(from, parts[i]).count;
    float *joined = hg_extractor_array(x, size, float), *part;
    for (size_t i = 0, at = 0, count; i < HG_COUNT(hg_subnetwork_parts); i++, at += count) {
        if (hg_record_get_floats(from, parts[i], &part, &count, err) < 0)
            return -1;
        memcpy(joined + at, part, count * sizeof *part);
    }
    hg_record_set_floats(to, "subnetwork", joined, size);
    return 0;
}

/* The paper's features, by the steps and the defaults of its own programs. */
static int find_subnetworks(hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    static const hg_subnetwork_settings settings = {HG_DEFAULT_SUBNETWORK_SETTINGS};
    const hg_text_model *m = &x->slots[HG_CLASSIFIER];
    hg_sequence *sequences = hg_extractor_array(x, all.count, hg_sequence);
    hg_record **records = hg_extractor_array(x, all.count, hg_record *);
    for (size_t i = 0; i < all.count; i++) {
        sequences[i] = all.items[i]->sequence;
        records[i] = hg_record_new(&x->arena);
        records[i]->position = all.items[i]->rec->position;
    }
    for (size_t done = 0, taken; done < all.count; done += taken) {
        taken = hg_sequences_within(sequences + done, all.count - done, HG_BATCH_TOKENS / 2);
        hg_model_batch batch = {m->model,         m->session, records + done,
                                sequences + done, taken,      &x->arena};
        if (hg_subnetwork_step(&batch, &settings, err) < 0 ||
            hg_flip_step(&x->models->flip, &batch, err) < 0 ||
            hg_layerwise_step(&x->models->heads, &x->models->flip, &batch, err) < 0)
            return -1;
    }
    for (size_t i = 0; i < all.count; i++)
        if (join_subnetwork(x, records[i], all.items[i]->rec, err) < 0)
            return -1;
    return 0;
}

static int measure_subnetwork(hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    hg_guard_texts lacking = {hg_extractor_array(x, all.count, hg_guard_text *), 0};
    for (size_t i = 0; i < all.count; i++) {
        hg_record *rec = all.items[i]->rec;
        bool given = x->models->has_subnetworks;
        for (size_t j = 0; j < HG_COUNT(hg_subnetwork_parts); j++)
            given &= hg_record_has(rec, hg_subnetwork_parts[j]);
        if (!given)
            lacking.items[lacking.count++] = all.items[i];
        else if (join_subnetwork(x, rec, rec, err) < 0)
            return -1;
    }
    return find_subnetworks(x, lacking, err);
}

static const hg_signal catalogue[] = {
    {"margin", 0, measure_margin, {}},
    {"rarity", HG_USES_PROFILE, measure_rarity, {}},
    {"correction", HG_USES_CORRECTOR, measure_correction, {"misspelt", "repaired", "repaired2"}},
    {"masking", HG_USES_GRADIENTS | HG_USES_PROFILE, hg_measure_masking, {"pivotal"}},
    {"subnetwork", HG_USES_GRADIENTS | HG_USES_HEADS, measure_subnetwork, {}},
    {"rde", HG_USES_PROFILE, measure_rde, {}},
    {"fgws", HG_USES_PROFILE | HG_USES_SUBSTITUTES, hg_measure_fgws, {}},
    {"nws", HG_USES_PROFILE | HG_USES_SUBSTITUTES, hg_measure_nws, {}},
    {"disp", HG_USES_SLOT(HG_TAGGER), hg_measure_disp, {}},
    {"freelb", HG_USES_SLOT(HG_HARDENED), hg_measure_freelb, {}},
};
static_assert(HG_COUNT(catalogue) <= HG_MAX_SIGNALS, "a list must hold them all");

static int refuse(hg_str name, hg_error *err)
{
    hg_buffer names = {};
    for (size_t i = 0; i < HG_COUNT(catalogue); i++)
        hg_buffer_printf(&names, "%s%s", i ? ", " : "", catalogue[i].name);
    hg_misuse(err, "there is no signal \"%.*s\": choose from %s", HG_BRIEF(name), names.data);
    hg_buffer_free(&names);
    return -1;
}

const hg_signal *hg_signals_find(const hg_signals *signals, const char *name)
{
    for (size_t i = 0; i < signals->count; i++)
        if (strcmp(signals->items[i]->name, name) == 0)
            return signals->items[i];
    return nullptr;
}

static int add_named(hg_signals *signals, hg_str list, hg_error *err)
{
    for (hg_str name; hg_str_split(&list, ',', &name);) {
        const hg_signal *signal = catalogue;
        while (!hg_str_alike(hg_str_trim(name), hg_str_of(signal->name)))
            if (++signal == catalogue + HG_COUNT(catalogue))
                return refuse(name, err);
        if (!hg_signals_find(signals, signal->name))
            signals->items[signals->count++] = signal;
        signals->uses |= signal->uses;
    }
    return 0;
}

int hg_signals_add(hg_signals *signals, hg_str list, hg_error *err)
{
    for (hg_str name; hg_str_split(&list, ',', &name);) {
        bool all = hg_str_alike(hg_str_trim(name), hg_str_of("guard"));
        for (hg_str rest = all ? hg_str_of(HG_DEFAULT_STAGES) : name, names;
             hg_str_split(&rest, '/', &names);)
            if (add_named(signals, names, err) < 0)
                return -1;
    }
    return 0;
}

void hg_signals_declare(const hg_signals *signals, const hg_guard_models *models, hg_header *header)
{
    hg_declare_prediction(header, models->slots[HG_CLASSIFIER].model);
    hg_buffer recipe = {};
    for (size_t i = 0; i < signals->count; i++) {
        const hg_signal *signal = signals->items[i];
        recipe.size = 0;
        hg_guard_models_recipe(models, signal->uses, &recipe);
        hg_header_declare(header, signal->name, recipe.data);
        for (size_t j = 0; j < HG_COUNT(signal->also) && signal->also[j]; j++)
            hg_header_declare(header, signal->also[j], recipe.data);
    }
    hg_buffer_free(&recipe);
}

int hg_signal_measure(const hg_signal *signal, hg_extractor *x, hg_guard_texts all, hg_error *err)
{
    if (!all.count)
        return 0;
    return hg_extractor_classify(x, all, err) < 0 ? -1 : signal->measure(x, all, err);
}
