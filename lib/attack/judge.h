/* Stands between a search and its victim. It batches queries, asks about no text twice, keeps to
 * the budget, remembers the best draft and ends the search at the first success. */
#ifndef HG_ATTACK_JUDGE_H
#define HG_ATTACK_JUDGE_H

#include "attack/editor.h"
#include "attack/victim.h"

constexpr int HG_LARGEST_BATCH = 256;

typedef enum {
    HG_ATTACK_RUNNING,
    HG_ATTACK_SUCCESS,
    HG_ATTACK_FAILED,
    HG_ATTACK_BUDGET,
    HG_ATTACK_SKIPPED,
    HG_ATTACK_ERROR,
} hg_attack_status;

typedef struct {
    size_t pred;
    double confidence;
    double score; /* log odds against the true class: what searches raise */
    bool fooled;
} hg_verdict;

typedef struct {
    const hg_draft *base;
    hg_change change;
    double score; /* -INFINITY if it was not scored */
    bool is_new;  /* no earlier trial of this attack gave the same text */
} hg_trial;

/* One a thread. Start it zeroed, and set the first group of members. */
typedef struct {
    hg_victim *victim;
    size_t budget, batch;
    double min_confidence; /* that a wrong class must reach */
    size_t true_class;     /* once the original has been asked about */

    hg_attack_status status;
    size_t queries;               /* distinct texts in this attack, the original included */
    hg_verdict original, verdict; /* the second is of `best` */
    hg_draft best;

    /* A subject's attacks share answers, but each counts the queries that it would need alone. */
    hg_dictionary asked; /* hashes of texts */
    HG_VECTOR(struct hg_judge_memo) memos;
    size_t attack_number;
    hg_arena answers, texts;
    hg_buffer text;
    hg_error *err;
} hg_judge;

void hg_judge_free(hg_judge *judge);

/* Forgets the last subject, asks about this one, and takes its prediction for the true class.
 * Later failures go to `err` too, and set the status to HG_ATTACK_ERROR. */
[[nodiscard]] int hg_judge_set_subject(hg_judge *judge, const hg_subject *subject, hg_error *err);
/* Starts an attack. It is skipped if the victim is wrong already. */
void hg_judge_begin(hg_judge *judge, const hg_subject *subject, hg_arena *arena);

static inline bool hg_judge_is_running(const hg_judge *judge)
{
    return judge->status == HG_ATTACK_RUNNING;
}

/* The score at which an attack on two classes succeeds. */
double hg_judge_goal(const hg_judge *judge);

/* Scores the trials in order, for as long as the attack runs. */
void hg_judge_try(hg_judge *judge, hg_trial *trials, size_t count);
/* The same for changes that only measure, and can be neither a success nor the best draft. */
void hg_judge_probe(hg_judge *judge, hg_trial *trials, size_t count);
/* Scores a finished draft, and makes it the result whatever its score. */
void hg_judge_settle(hg_judge *judge, const hg_draft *draft);

/* After a success: undoes each edit that it can do without, while the budget lasts. `scratch` is
 * any other draft of the subject. */
void hg_judge_trim(hg_judge *judge, hg_draft *scratch);
/* Has the victim weigh the original's words, which counts as one query. False if it could not. */
bool hg_judge_weigh(hg_judge *judge, double *weights);

#endif
