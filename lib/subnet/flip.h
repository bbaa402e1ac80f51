/* The mutated subnetwork: an input's mask with some layers inverted. */
#ifndef HG_SUBNET_FLIP_H
#define HG_SUBNET_FLIP_H

#include "subnet/gates.h"

/* Start it zeroed. */
typedef struct {
    bool *layers;     /* which are inverted */
    hg_gating gating; /* as the stream's masks were made */
    hg_buffer recipe; /* theirs, then the layers */
    bool with_target; /* whether a step also sets `flip_target` */
} hg_flip;

/* `layers` is as in "0,4-7", or empty for the middle third. Refuses masks of another model. */
[[nodiscard]] int hg_flip_start(hg_flip *flip, const hg_model *model, const hg_header *header,
                                hg_str layers, hg_error *err);
/* Refuses a record whose `mask` or `pred` is missing or does not fit the model. */
[[nodiscard]] int hg_flip_check(const hg_model *model, const hg_record *rec, hg_error *err);

typedef struct {
    const float *logits; /* as hg_session_forward returns them */
    const size_t *targets;
} hg_flipped;

/* Runs each record's mutated subnetwork. `first_tokens` is as in hg_pass. */
[[nodiscard]] int hg_flip_run(const hg_flip *flip, const hg_model_batch *batch, float *first_tokens,
                              hg_flipped *result, hg_error *err);
/* Sets each record's `flip`: the class, the target, the confidence, and whether they agree. */
[[nodiscard]] int hg_flip_step(const hg_flip *flip, const hg_model_batch *batch, hg_error *err);
void hg_flip_free(hg_flip *flip);

#endif
