/* Identifies a tokenizer or model by its contents, against mix-ups and not against forgery. */
#ifndef HG_BASE_FINGERPRINT_H
#define HG_BASE_FINGERPRINT_H

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    char hex[17];
} hg_fingerprint;

/* `hash` is hg_str_hash chained over the contents. */
static inline hg_fingerprint hg_fingerprint_of(uint64_t hash)
{
    hg_fingerprint fingerprint;
    snprintf(fingerprint.hex, sizeof fingerprint.hex, "%016" PRIx64, hash);
    return fingerprint;
}

#endif
