/* Evidence of an attack. Each signal is one field of a record, made from its text alone. */
#ifndef HG_GUARD_SIGNALS_H
#define HG_GUARD_SIGNALS_H

#include "guard/extractor.h"

/* Sets the field of each text's record. They have been classified, and there is at least one. */
typedef int hg_measure_signal(hg_extractor *x, hg_guard_texts all, hg_error *err);

typedef struct {
    const char *name;
    unsigned uses; /* HG_USES_… */
    hg_measure_signal *measure;
    const char *also[3]; /* other fields that it writes */
} hg_signal;

/* The default detector's, by stage. In a list, the name "guard" stands for them all. */
#define HG_DEFAULT_STAGES "margin,rarity,correction/masking/subnetwork"

constexpr int HG_MAX_SIGNALS = 16;

/* Start it zeroed. */
typedef struct {
    const hg_signal *items[HG_MAX_SIGNALS];
    size_t count;
    unsigned uses; /* of all of them */
} hg_signals;

/* Adds those in a list such as "margin,rarity" that it lacks. */
[[nodiscard]] int hg_signals_add(hg_signals *signals, hg_str list, hg_error *err);
/* nullptr if it is not among them. */
const hg_signal *hg_signals_find(const hg_signals *signals, const char *name);
/* Declares their fields and the prediction's. */
void hg_signals_declare(const hg_signals *signals, const hg_guard_models *models,
                        hg_header *header);
/* Classifies the texts, if need be, and measures the signal. */
[[nodiscard]] int hg_signal_measure(const hg_signal *signal, hg_extractor *x, hg_guard_texts all,
                                    hg_error *err);

hg_measure_signal hg_measure_masking;

#endif
