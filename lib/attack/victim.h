/* Whatever a search attacks: anything that gives class scores for texts. A defence is a victim
 * that wraps another, and changes the queries on their way in or the answers on their way out. */
#ifndef HG_ATTACK_VICTIM_H
#define HG_ATTACK_VICTIM_H

#include "correct/corrector.h"
#include "model/model.h"
#include "model/subject.h"

typedef struct {
    const float *logits; /* finite, one a class; log probabilities will do */
    /* Above 0 if a detector flags the text, which then cannot be a success. Searches try to lower
     * it, and weigh one unit like one of log odds. */
    float alarm;
} hg_answer;

/* The first member of each kind's own struct. One thread uses a victim at a time. */
typedef struct hg_victim hg_victim;
struct hg_victim {
    hg_labels labels;    /* may be empty until the first answer */
    const char *unknown; /* what it takes for an unknown word; nullptr for "[UNK]" */
    /* What the present search leads away from; nullptr while the original is asked about. A costly
     * detector need not look at queries that stay in this class. */
    const size_t *true_class;
    /* An answer may depend on its query and that class alone. Its logits live in `arena`. */
    int (*ask)(hg_victim *victim, const hg_query *queries, size_t count, hg_arena *arena,
               hg_answer *answers, hg_error *err);
    /* Optional. Sets how much the class depends on each of the subject's words, by the gradient. */
    int (*weigh)(hg_victim *victim, const hg_subject *subject, size_t class_index, double *weights,
                 hg_error *err);
    /* Optional, at the end of a run: fails if the victim broke down, whichever copy saw it. */
    int (*check)(const hg_victim *victim, hg_error *err);
    /* The same victim for another thread. Copies are freed before what they were made from. */
    hg_victim *(*copy)(const hg_victim *victim);
    void (*free)(hg_victim *victim);
};

static inline int hg_victim_check(const hg_victim *victim, hg_error *err)
{
    return victim->check ? victim->check(victim, err) : 0;
}

/* A local classifier behind its own tokenizer. It can weigh words if it was loaded for gradients.
 * nullptr on failure. */
[[nodiscard]] hg_victim *hg_model_victim_open(const hg_model_request *request, hg_error *err);

typedef struct {
    const char *command; /* for the shell */
    const char *classes; /* their names, with commas between; nullptr to go by the answers */
    double timeout;      /* in seconds, for each answer */
} hg_command_request;

/* A program that answers JSON Lines, as perturb(1) describes. nullptr on failure. */
[[nodiscard]] hg_victim *hg_command_victim_open(const hg_command_request *request, hg_error *err);

/* `victim` as it is behind a spelling corrector. Takes it over, and frees it on failure. The attack
 * goes on editing its own text, so no round starts from a corrected one. nullptr on failure. */
[[nodiscard]] hg_victim *
hg_corrected_victim_open(hg_victim *victim, const hg_corrector_request *request, hg_error *err);

#endif
