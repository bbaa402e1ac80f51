/* Weights packed for int16, kept on disk so that all stages of a pipe map one copy. A cache file is
 * never trusted: one that is stale, damaged or cannot be written only costs time. */
#ifndef HG_ENCODER_WEIGHT_CACHE_H
#define HG_ENCODER_WEIGHT_CACHE_H

#include "encoder/checkpoint.h"

typedef struct {
    hg_tensor_file *forward, *backward; /* nullptr where the weights are in memory instead */
    hg_fingerprint fingerprint;         /* the checkpoint's */
} hg_weight_cache;

/* Gives every parameter now in the set what an int16 pass needs. Close it after the set's last use,
 * and after a failure too. */
[[nodiscard]] int hg_weight_cache_open(hg_weight_cache *cache, const hg_checkpoint *checkpoint,
                                       hg_parameters *set, bool backward, hg_error *err);
void hg_weight_cache_close(hg_weight_cache *cache);

#endif
