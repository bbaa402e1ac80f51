#include "attack/judge.h"

#include <math.h>

#include "nn/loss.h"

struct hg_judge_memo {
    hg_answer answer;
    size_t counted_in, tried_in; /* the last attack that paid for it, and that made it a trial */
};

void hg_judge_free(hg_judge *judge)
{
    hg_dictionary_free(&judge->asked);
    free(judge->memos.items);
    hg_arena_free(&judge->answers);
    hg_arena_free(&judge->texts);
    hg_buffer_free(&judge->text);
}

static double log_odds_against(const float *logits, size_t classes, size_t target)
{
    double log_p = hg_log_probability(logits, classes, target);
    return log(fmax(-expm1(log_p), 1e-300)) - log_p;
}

double hg_judge_goal(const hg_judge *judge)
{
    return judge->min_confidence > 0.5 ? log(judge->min_confidence / (1 - judge->min_confidence))
                                       : 0;
}

/* With a least confidence, the runner-up must gain: the true class losing is not enough. */
static double score_of(const hg_judge *judge, const float *logits, size_t classes)
{
    if (judge->min_confidence <= 0)
        return log_odds_against(logits, classes, judge->true_class);
    return -log_odds_against(logits, classes, hg_runner_up(logits, classes, judge->true_class));
}

static hg_verdict verdict_on(const hg_judge *judge, size_t memo)
{
    hg_answer answer = judge->memos.items[memo].answer;
    size_t classes = judge->victim->labels.count;
    hg_verdict verdict = {.pred = hg_top_class(answer.logits, classes)};
    verdict.confidence = hg_probability(answer.logits, classes, verdict.pred);
    verdict.score = score_of(judge, answer.logits, classes);
    verdict.fooled = verdict.pred != judge->true_class &&
                     verdict.confidence >= judge->min_confidence && answer.alarm <= 0;
    if (answer.alarm > 0) /* going further past the boundary earns nothing while it is flagged */
        verdict.score = fmin(verdict.score, hg_judge_goal(judge)) - answer.alarm;
    return verdict;
}

static hg_query write_query(hg_judge *judge, const hg_draft *draft, const hg_change *change)
{
    hg_query query = {};
    for (size_t side = 0; side < 2 && draft->subject->original.texts[side].data; side++) {
        judge->text.size = 0;
        hg_draft_write(draft, change, side, &judge->text);
        query.texts[side] = hg_str_copy(&judge->texts, hg_buffer_str(&judge->text));
    }
    return query;
}

typedef struct {
    hg_query queries[HG_LARGEST_BATCH];
    size_t count;
} pending_queries;

/* Finds or makes the query's memo. False if the budget cannot pay for it. */
static bool charge_query(hg_judge *judge, hg_query query, pending_queries *unasked, size_t *memo)
{
    uint64_t hashes[2];
    hg_str key = hg_query_key(query, hashes);
    int32_t found = hg_dictionary_find(&judge->asked, key);
    bool paid = found >= 0 && judge->memos.items[found].counted_in == judge->attack_number;
    if (!paid && judge->queries >= judge->budget)
        return false;
    if (found < 0) {
        found = hg_dictionary_add(&judge->asked, key);
        hg_push(&judge->memos, (struct hg_judge_memo){});
        unasked->queries[unasked->count++] = query;
    }
    judge->queries += !paid;
    judge->memos.items[found].counted_in = judge->attack_number;
    *memo = (size_t)found;
    return true;
}

static int ask(hg_judge *judge, const pending_queries *unasked)
{
    hg_answer answers[HG_LARGEST_BATCH];
    if (unasked->count && judge->victim->ask(judge->victim, unasked->queries, unasked->count,
                                             &judge->answers, answers, judge->err) < 0) {
        judge->status = HG_ATTACK_ERROR;
        return -1;
    }
    for (size_t i = 0; i < unasked->count; i++)
        judge->memos.items[judge->memos.count - unasked->count + i].answer = answers[i];
    hg_arena_reset(&judge->texts);
    return 0;
}

int hg_judge_set_subject(hg_judge *judge, const hg_subject *subject, hg_error *err)
{
    hg_dictionary_clear(&judge->asked);
    hg_arena_reset(&judge->answers);
    judge->memos.count = judge->queries = 0;
    judge->err = err;
    judge->victim->true_class = nullptr;
    pending_queries unasked;
    unasked.count = 0;
    size_t memo;
    if (!charge_query(judge, subject->original, &unasked, &memo))
        return hg_fail(err, "the budget allows no query");
    if (ask(judge, &unasked) < 0)
        return -1;
    judge->true_class =
        hg_top_class(judge->memos.items[memo].answer.logits, judge->victim->labels.count);
    return 0;
}

void hg_judge_begin(hg_judge *judge, const hg_subject *subject, hg_arena *arena)
{
    judge->memos.items[0].counted_in = judge->memos.items[0].tried_in = ++judge->attack_number;
    judge->queries = 1;
    judge->victim->true_class = &judge->true_class;
    judge->original = judge->verdict = verdict_on(judge, 0);
    judge->best = hg_draft_new(subject, arena);
    judge->status =
        judge->original.pred == judge->true_class ? HG_ATTACK_RUNNING : HG_ATTACK_SKIPPED;
}

static void consider(hg_judge *judge, const hg_trial *trial, hg_verdict verdict)
{
    if (!hg_judge_is_running(judge) || (!verdict.fooled && verdict.score <= judge->verdict.score))
        return;
    hg_draft_assign(&judge->best, trial->base);
    hg_draft_apply(&judge->best, &trial->change);
    judge->verdict = verdict;
    if (verdict.fooled)
        judge->status = HG_ATTACK_SUCCESS;
}

static void score_batch(hg_judge *judge, hg_trial *trials, size_t count, bool probing)
{
    pending_queries unasked;
    unasked.count = 0;
    size_t memos[HG_LARGEST_BATCH], paid = 0;
    while (paid < count &&
           charge_query(judge, write_query(judge, trials[paid].base, &trials[paid].change),
                        &unasked, &memos[paid]))
        paid++;
    if (ask(judge, &unasked) < 0)
        return;
    for (size_t i = 0; i < paid; i++) {
        hg_verdict verdict = verdict_on(judge, memos[i]);
        trials[i].score = verdict.score;
        if (probing)
            continue;
        trials[i].is_new = judge->memos.items[memos[i]].tried_in != judge->attack_number;
        judge->memos.items[memos[i]].tried_in = judge->attack_number;
        consider(judge, &trials[i], verdict);
    }
    if (paid < count && hg_judge_is_running(judge))
        judge->status = HG_ATTACK_BUDGET;
}

static void score(hg_judge *judge, hg_trial *trials, size_t count, bool probing)
{
    for (size_t i = 0; i < count; i++)
        trials[i].score = -INFINITY;
    for (size_t done = 0; done < count && hg_judge_is_running(judge); done += judge->batch)
        score_batch(judge, trials + done, HG_MIN(count - done, judge->batch), probing);
}

void hg_judge_try(hg_judge *judge, hg_trial *trials, size_t count)
{
    score(judge, trials, count, false);
}

void hg_judge_probe(hg_judge *judge, hg_trial *trials, size_t count)
{
    score(judge, trials, count, true);
}

/* False if the budget is spent or the victim fails. */
static bool score_draft(hg_judge *judge, const hg_draft *draft, hg_verdict *verdict)
{
    pending_queries unasked;
    unasked.count = 0;
    size_t memo;
    if (!charge_query(judge, write_query(judge, draft, nullptr), &unasked, &memo) ||
        ask(judge, &unasked) < 0)
        return false;
    *verdict = verdict_on(judge, memo);
    return true;
}

void hg_judge_settle(hg_judge *judge, const hg_draft *draft)
{
    if (score_draft(judge, draft, &judge->verdict)) {
        hg_draft_assign(&judge->best, draft);
        judge->status = judge->verdict.fooled ? HG_ATTACK_SUCCESS : HG_ATTACK_FAILED;
    } else if (hg_judge_is_running(judge)) {
        judge->status = HG_ATTACK_BUDGET;
    }
}

void hg_judge_trim(hg_judge *judge, hg_draft *scratch)
{
    const hg_words *words = &scratch->subject->words;
    for (size_t word = 0; word < words->count && judge->status == HG_ATTACK_SUCCESS; word++) {
        if (!judge->best.forms[word].data)
            continue;
        hg_draft_assign(scratch, &judge->best);
        hg_draft_apply(scratch, &(hg_change){word, words->items[word], word});
        hg_verdict verdict;
        if (score_draft(judge, scratch, &verdict) && verdict.fooled) {
            hg_draft_assign(&judge->best, scratch);
            judge->verdict = verdict;
        }
    }
}

bool hg_judge_weigh(hg_judge *judge, double *weights)
{
    if (judge->queries >= judge->budget)
        return false;
    judge->queries++;
    hg_victim *victim = judge->victim;
    if (victim->weigh(victim, judge->best.subject, judge->true_class, weights, judge->err) < 0)
        judge->status = HG_ATTACK_ERROR;
    return hg_judge_is_running(judge);
}
