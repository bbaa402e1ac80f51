/* Whatever a search attacks: anything that gives class scores for texts. A defence is a victim
 * that wraps another, and changes the queries on their way in or the answers on their way out. */
#ifndef HG_ATTACK_VICTIM_H
#define HG_ATTACK_VICTIM_H

#include "bert/model.h"

typedef struct {
    hg_str texts[2]; /* the second is a NULL string unless it is a pair */
} hg_query;

typedef struct {
    const float *logits; /* finite, one a class; log probabilities will do */
    /* Above 0 if a detector flags the text, which then cannot be a success. Searches try to lower
     * it, and weigh one unit like one of log odds. */
    float alarm;
} hg_answer;

/* The first member of each kind's own struct. One thread uses a victim at a time. */
typedef struct hg_victim hg_victim;
struct hg_victim {
    hg_labels labels; /* may be empty until the first answer */
    /* An answer may depend on its query alone. Its logits last as long as `arena`. */
    int (*ask)(hg_victim *victim, const hg_query *queries, size_t count, hg_arena *arena,
               hg_answer *answers, hg_error *err);
    /* The same victim for another thread. Copies are freed before what they were made from. */
    hg_victim *(*copy)(const hg_victim *victim);
    void (*free)(hg_victim *victim);
};

/* A local classifier behind its own tokenizer. NULL on failure. */
HG_MUST_USE hg_victim *hg_model_victim_open(const hg_model_request *request, hg_error *err);

#endif
