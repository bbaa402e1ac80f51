/* A trained detector: which fields it reads and how they were made, the network, and the score
 * from which a record is flagged. */
#ifndef HG_SUBNET_DETECTOR_H
#define HG_SUBNET_DETECTOR_H

#include "subnet/advnet_fit.h"

/* Start it zeroed. */
typedef struct {
    hg_features features;
    hg_advnet net;
    double threshold;
    bool explains; /* whether judging adds `feature_relevance` */
} hg_detector;

typedef struct {
    const char *features; /* nullptr for those that cutmix mixed, or else the paper's */
    const char *valid;    /* a stream; nullptr to set some of the training sources aside */
    hg_fit_settings fit;
} hg_detector_settings;

/* Trains on the stream at stdin, and says on stderr how it went. */
[[nodiscard]] int hg_detector_train(hg_detector *detector, const hg_detector_settings *settings,
                                    const hg_job *job, hg_error *err);
/* To job->output. */
[[nodiscard]] int hg_detector_save(const hg_detector *detector, const hg_job *job, hg_error *err);
[[nodiscard]] int hg_detector_load(hg_detector *detector, const char *path, hg_error *err);
/* Sets `score` and `flagged`. `pass` is this thread's, on the detector's net. */
[[nodiscard]] int hg_detector_judge(const hg_detector *detector, hg_advnet_pass *pass,
                                    hg_record *rec, hg_error *err);
void hg_detector_free(hg_detector *detector);

#endif
