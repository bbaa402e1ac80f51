/* Runs a list of attacks over a stream, and writes a record for each text and attack. */
#ifndef HG_ATTACK_CAMPAIGN_H
#define HG_ATTACK_CAMPAIGN_H

#include "attack/judge.h"

typedef struct {
    const hg_recipes *recipes;
    const hg_resources *resources;
    const hg_victim *victim; /* nullptr to edit blindly */
    hg_edited_field field;
    size_t budget, batch;
    double min_confidence;
    bool keep_originals;
} hg_campaign;

/* In bytes, of a text or pair that is searched. Blind edits take any text. */
constexpr int HG_LONGEST_SEARCHED_TEXT = 1 << 18;

/* From stdin to job->output. */
[[nodiscard]] int hg_campaign_run(const hg_campaign *campaign, const hg_job *job, hg_error *err);

#endif
