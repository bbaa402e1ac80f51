/* An input's attention subnetwork: the heads whose gates rose fastest, and enough of them to give
 * the whole model's answer. */
#ifndef HG_DETECT_SUBNETWORK_H
#define HG_DETECT_SUBNETWORK_H

#include "detect/gates.h"

/* What is compared with β times its largest value: the gate g, or p - 0.5. */
typedef enum { HG_BY_GATE, HG_BY_DISPLACEMENT } hg_threshold;
#define HG_THRESHOLD_NAMES "gate|displacement"

typedef struct {
    hg_gate_settings gates;
    hg_threshold threshold;
    double beta;
    bool trace;
} hg_subnetwork_settings;

/* Sets mask[layers][heads] to 0 or 1. A layer that would be empty keeps its head of largest p. */
void hg_mask_of(const hg_subnetwork_settings *settings, const hg_shape *shape, const float *p,
                double beta, float *mask);

/* Declares the fields below. The tables hold the options that shape `gates` and `mask`. */
void hg_declare_subnetwork(hg_header *header, const hg_model *model, const hg_option *gate_options,
                           const hg_option *mask_options, bool trace);
/* Sets each record's prediction, `gates`, `mask`, `beta` and, if asked, `trace`. */
HG_MUST_USE int hg_subnetwork_step(const hg_model_batch *batch,
                                   const hg_subnetwork_settings *settings, hg_error *err);

#endif
