/* Scores each record's features with a trained detector. */
#include "cli/cli.h"
#include "stream/filter.h"
#include "subnet/detector.h"

static const char *path;
static double threshold = -1;
static hg_detector detector;

static const hg_option options[] = {
    HG_STRING("detector", &path, "FILE", "the detector that advnet-train wrote", .required = true),
    HG_REAL("threshold", &threshold, 0, 1, "flag scores from this up (default: the detector's)"),
    HG_FLAG("relevance", &detector.explains, "also write Grad-CAM's relevance of each feature"),
    HG_END,
};

static int start(void *, hg_header *header, hg_error *err)
{
    return hg_features_expect(&detector.features, header, "the detector", err);
}

static void *new_worker(void *context)
{
    return hg_advnet_pass_new(context);
}

static void free_worker(void *pass)
{
    hg_advnet_pass_free(pass);
}

static int judge(void *pass, hg_record *rec, hg_error *err)
{
    return hg_detector_judge(&detector, pass, rec, err);
}

static int run(const hg_job *job, hg_error *err)
{
    const hg_filter filter = {&detector.net, start, new_worker, free_worker, .each = judge};
    int rc = hg_detector_load(&detector, path, err);
    if (hg_cli_given(&threshold))
        detector.threshold = threshold;
    if (rc == 0)
        rc = hg_filter_run(&filter, job, err);
    hg_detector_free(&detector);
    return rc;
}

int main(int argc, char **argv)
{
    const hg_program program = {.name = "advnet-predict",
                                .summary = "score records and flag those that look attacked",
                                .options = options,
                                .takes = HG_PER_RECORD,
                                .run = run};
    return hg_main(&program, argc, argv);
}
