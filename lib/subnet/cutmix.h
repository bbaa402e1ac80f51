/* CutMix: new examples whose vectors are stretches of others', each left in its place. */
#ifndef HG_SUBNET_CUTMIX_H
#define HG_SUBNET_CUTMIX_H

#include "stream/header.h"

constexpr int HG_MAX_PIECES = 64;

typedef struct {
    const char *features;
    double ratio; /* mixed records for each one read */
    size_t pieces;
} hg_cutmix_settings;

/* Copies the stream at stdin to job->output, and adds the mixed records. */
[[nodiscard]] int hg_cutmix_run(const hg_cutmix_settings *settings, const hg_job *job,
                                hg_error *err);
/* The list of features that the stream's labels were mixed over, or an empty string. */
hg_str hg_cutmix_noted(const hg_header *header);

#endif
