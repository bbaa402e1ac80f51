/* An input's attention subnetwork: the heads whose gates rose fastest, and enough of them to give
 * the whole model's answer. */
#ifndef HG_SUBNET_SUBNETWORK_H
#define HG_SUBNET_SUBNETWORK_H

#include "subnet/gates.h"

/* What is compared with β times its largest value: the gate g, or p - 0.5. */
typedef enum : int { HG_BY_GATE, HG_BY_DISPLACEMENT } hg_mask_rule;
#define HG_THRESHOLD_NAMES "gate|displacement"

typedef struct {
    hg_gate_settings gates;
    hg_mask_rule threshold;
    double beta;
    bool trace;
} hg_subnetwork_settings;

#define HG_DEFAULT_SUBNETWORK_SETTINGS HG_DEFAULT_GATE_SETTINGS, .beta = 0.8

/* The options that shape `gates`, and those that shape only `mask`. */
#define HG_GATE_OPTIONS(settings)                                                                  \
    HG_CHOICE("optimizer", &(settings)->gates.minimiser, HG_MINIMISER_NAMES,                       \
              "the minimiser; all but adam take one record at a time, in fp32"),                   \
        HG_SIZE("steps", &(settings)->gates.steps, 1, 1000,                                        \
                "steps of the minimiser, the paper's eta"),                                        \
        HG_REAL("learning-rate", &(settings)->gates.learning_rate, 1e-6, 1,                        \
                "how far the first step moves each p"),                                            \
        HG_REAL("alpha", &(settings)->gates.alpha, 0.01, 100, "steepness of the gate"),            \
        HG_CHOICE("gating", &(settings)->gates.gating, HG_GATING_NAMES,                            \
                  "what a gate scales: the head's output, or its attention scores"),               \
        HG_REAL("clip", &(settings)->gates.clip, 0, 1e9,                                           \
                "largest norm of a record's gradient under adam, or 0 for any"),                   \
        HG_REAL("epsilon", &(settings)->gates.epsilon, 1e-30, 1, "what adam adds to its divisor")
#define HG_MASK_OPTIONS(settings)                                                                  \
    HG_CHOICE("threshold", &(settings)->threshold, HG_THRESHOLD_NAMES,                             \
              "what beta applies to: the gate, or how far p has risen"),                           \
        HG_REAL("beta", &(settings)->beta, 0, 1,                                                   \
                "keep heads that reach this share of the largest")

/* Sets mask[layers][heads] to 0 or 1. A layer that would be empty keeps its head of largest p. */
void hg_mask_of(const hg_subnetwork_settings *settings, const hg_shape *shape, const float *p,
                double beta, float *mask);

/* Declares the fields below. */
void hg_declare_subnetwork(hg_header *header, const hg_model *model,
                           hg_subnetwork_settings settings);
/* Sets each record's prediction, `gates`, `mask`, `beta` and, if asked, `trace`. */
[[nodiscard]] int hg_subnetwork_step(const hg_model_batch *batch,
                                     const hg_subnetwork_settings *settings, hg_error *err);

#endif
