#include "attack/campaign.h"

#include "attack/search.h"
#include "stream/filter.h"

static const char *const status_names[] = {
    [HG_ATTACK_SUCCESS] = "success",
    [HG_ATTACK_FAILED] = "failed",
    [HG_ATTACK_BUDGET] = "budget",
    [HG_ATTACK_SKIPPED] = "skipped",
};

static const struct {
    const char *text, *original, *edits;
} sides[2] = {{"text", "original", "edits"}, {"text2", "original2", "edits2"}};

/* What an earlier search may have left, and this stage may not write again. */
static const char *const search_fields[] = {
    "status",
    "queries",
    "adversarial",
    "original_pred",
    "attacked_pred",
    "original_confidence",
    "attacked_confidence",
};

typedef struct {
    const hg_campaign *campaign;
    const hg_header *header;
    uint64_t seed;
} stage;

typedef struct {
    const stage *stage;
    const hg_campaign *campaign;
    hg_subject subject;
    hg_editor editor;
    hg_judge judge;
    hg_arena arena;
    hg_buffer bytes;
} attacker;

static int start(void *context, hg_header *header, hg_error *)
{
    stage *s = context;
    s->header = header;
    if (s->campaign->victim && s->campaign->victim->labels.count)
        hg_header_set_labels(header, s->campaign->victim->labels);
    return 0;
}

static void *new_attacker(void *context)
{
    attacker *a = hg_alloc(1, sizeof *a);
    a->stage = context;
    const hg_campaign *campaign = a->campaign = a->stage->campaign;
    a->editor = hg_editor_new(campaign->resources, campaign->field, &a->arena);
    a->judge = (hg_judge){.budget = campaign->budget,
                          .batch = campaign->batch,
                          .min_confidence = campaign->min_confidence};
    if (campaign->victim)
        a->judge.victim = campaign->victim->copy(campaign->victim);
    return a;
}

static void free_attacker(void *worker)
{
    attacker *a = worker;
    if (a->judge.victim)
        a->judge.victim->free(a->judge.victim);
    hg_judge_free(&a->judge);
    hg_editor_free(&a->editor);
    free(a->subject.words.items);
    free(a->subject.kinds.items);
    hg_arena_free(&a->arena);
    hg_buffer_free(&a->bytes);
    free(a);
}

static void write_draft(attacker *a, const hg_draft *draft, const hg_recipe *recipe, hg_record *rec)
{
    if (draft->words_changed)
        hg_header_forget_derived(a->stage->header, rec);
    hg_record_set_text(rec, "attack", hg_str_of(recipe ? recipe->name : "none"));
    for (size_t side = 0; side < 2 && a->subject.original.texts[side].data; side++) {
        hg_record_set_text(rec, sides[side].original, a->subject.original.texts[side]);
        a->bytes.size = 0;
        hg_draft_write(draft, nullptr, side, &a->bytes);
        hg_record_set_text(rec, sides[side].text, hg_buffer_str(&a->bytes));
        a->bytes.size = 0;
        hg_draft_pack_edits(draft, side, &a->bytes);
        hg_record_set_packed(rec, hg_str_of(sides[side].edits), hg_buffer_str(&a->bytes));
    }
    hg_record_set_int(rec, "words", (int64_t)a->subject.words.count);
    hg_record_set_int(rec, "words_changed", (int64_t)draft->words_changed);
    hg_record_set_bool(rec, "alters_meaning", recipe && recipe->alters_meaning);
}

/* Keeps the field's place, so that all records have the same columns. */
static void set_nil(hg_record *rec, const char *name)
{
    hg_record_set_packed(rec, hg_str_of(name), hg_str_of("\xc0"));
}

static void write_verdicts(const hg_judge *judge, hg_record *rec)
{
    if (hg_judge_is_running(judge))
        set_nil(rec, "status");
    else
        hg_record_set_text(rec, "status", hg_str_of(status_names[judge->status]));
    hg_record_set_int(rec, "queries", (int64_t)judge->queries);
    hg_record_set_int(rec, "original_pred", (int64_t)judge->original.pred);
    hg_record_set_float(rec, "original_confidence", (float)judge->original.confidence);
    hg_record_set_int(rec, "attacked_pred", (int64_t)judge->verdict.pred);
    hg_record_set_float(rec, "attacked_confidence", (float)judge->verdict.confidence);
}

static void write_original(attacker *a, hg_record *rec)
{
    hg_draft untouched = hg_draft_new(&a->subject, &a->arena);
    write_draft(a, &untouched, nullptr, rec);
    if (a->judge.victim) {
        hg_judge_begin(&a->judge, &a->subject, &a->arena);
        rec->dropped = a->judge.status == HG_ATTACK_SKIPPED;
        write_verdicts(&a->judge, rec);
    }
    hg_record_set_int(rec, "adversarial", 0);
}

static void attack_blindly(attacker *a, hg_record *rec)
{
    hg_draft draft = hg_draft_new(&a->subject, &a->arena);
    hg_editor_edit_blindly(&a->editor, &draft);
    write_draft(a, &draft, a->editor.recipe, rec);
    if (a->campaign->keep_originals) {
        hg_record_set_int(rec, "adversarial", 1);
        rec->dropped = !draft.words_changed;
    }
}

static int attack_victim(attacker *a, hg_record *rec)
{
    hg_judge_begin(&a->judge, &a->subject, &a->arena);
    hg_search(&a->editor, &a->judge);
    if (a->judge.status == HG_ATTACK_ERROR)
        return -1;
    write_draft(a, &a->judge.best, a->editor.recipe, rec);
    write_verdicts(&a->judge, rec);
    /* A failed attack is not clean text either, so it must never train a detector as a 0. */
    if (a->judge.status == HG_ATTACK_SUCCESS) {
        hg_record_set_int(rec, "adversarial", 1);
    } else {
        set_nil(rec, "adversarial");
        rec->dropped = a->campaign->keep_originals;
    }
    return 0;
}

static bool has_label(const hg_record *rec)
{
    hg_value label = hg_record_value(rec, "label");
    return label.type != HG_NIL && (label.type != HG_TEXT || hg_str_trim(label.text).size);
}

static int read_subject(attacker *a, const hg_record *rec, hg_error *err)
{
    hg_query query;
    if (hg_record_get_texts(rec, query.texts, err) < 0)
        return -1;
    if (a->campaign->field == HG_EDIT_TEXT2 && !query.texts[1].data)
        return hg_fail(err, "no \"text2\" to edit: import a pair with rec-import --text A,B");
    if (a->judge.victim && query.texts[0].size + query.texts[1].size > HG_LONGEST_SEARCHED_TEXT)
        return hg_fail(err, "a search takes texts of up to %d bytes", HG_LONGEST_SEARCHED_TEXT);
    hg_subject_set_for_editing(&a->subject, query);
    if (!a->judge.victim)
        return 0;
    if (hg_judge_set_subject(&a->judge, &a->subject, err) < 0)
        return -1;
    return has_label(rec) ? hg_labels_match(a->judge.victim->labels, rec, &a->judge.true_class, err)
                          : 0;
}

/* The record itself becomes the original, and each attack gets a fork of it. */
static int attack_record(void *worker, hg_record *rec, hg_error *err)
{
    attacker *a = worker;
    const hg_recipe *recipes = a->campaign->recipes->list.items;
    size_t count = a->campaign->recipes->list.count;
    if (read_subject(a, rec, err) < 0)
        return -1;
    if (hg_record_has(rec, "attack"))
        for (size_t i = 0; i < HG_COUNT(search_fields); i++)
            hg_record_remove(rec, hg_str_of(search_fields[i]));

    uint64_t seed = hg_record_seed(rec, a->stage->seed);
    hg_seq seq = hg_record_seq(rec);
    seq.variant *= count + 1;
    for (size_t i = 0; i < count; i++) {
        hg_record *variant = hg_record_fork(rec);
        hg_record_set_seq(variant, (hg_seq){seq.row, seq.variant + i + 1});
        hg_arena_reset(&a->arena);
        a->editor.recipe = &recipes[i];
        a->editor.seed = hg_str_hash(hg_str_of(recipes[i].name), seed);
        if (!a->judge.victim)
            attack_blindly(a, variant);
        else if (attack_victim(a, variant) < 0)
            return -1;
    }
    rec->dropped = !a->campaign->keep_originals;
    if (!rec->dropped) {
        hg_record_set_seq(rec, seq);
        write_original(a, rec);
    }
    return 0;
}

/* --keep-going forgives bad records, but not a victim that has stopped answering. */
static int finish(void *context, hg_error *err)
{
    const hg_victim *victim = ((const stage *)context)->campaign->victim;
    return victim ? hg_victim_check(victim, err) : 0;
}

int hg_campaign_run(const hg_campaign *campaign, const hg_job *job, hg_error *err)
{
    if (campaign->victim && !campaign->victim->weigh &&
        campaign->recipes->needs & HG_NEEDS_GRADIENTS)
        return hg_misuse(err, "this victim has no gradients: choose another --rank");
    stage s = {.campaign = campaign, .seed = job->seed};
    hg_filter filter = {.context = &s,
                        .start = start,
                        .new_worker = new_attacker,
                        .free_worker = free_attacker,
                        .each = attack_record,
                        .finish = finish,
                        .batch_weight = campaign->victim ? 1 : 0};
    return hg_filter_run(&filter, job, err);
}
