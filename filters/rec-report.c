/* rec-report: attacks, repair and detection on one page. */
#include "base/output.h"
#include "cli/cli.h"
#include "report/report.h"

static hg_report_settings settings = {.examples = 3, .bootstrap.resamples = 1000};
static enum : int { HTML, JSON, TEXT } format;
static const char *title = "Robustness report";
static double min_robust = -1;

static const hg_option options[] = {
    HG_STRING("repaired", &settings.repaired, "FILE",
              "originals and successes, corrected and predicted again"),
    HG_STRING("scored", &settings.scored, "FILE",
              "originals and successes with a detector's scores (default: the input, if scored)"),
    HG_STRING("valid", &settings.valid, "FILE", "pick the detectors' thresholds on this stream"),
    HG_CHOICE("format", &format, "html|json|text", "the page, its figures, or a summary"),
    HG_STRING("title", &title, "TEXT", "the page's heading"),
    HG_SIZE("examples", &settings.examples, 0, 1000, "successes to show of each attack"),
    HG_REAL("min-robust", &min_robust, 0, 1, "fail if accuracy in the worst case is below this"),
    HG_SIZE("resamples", &settings.bootstrap.resamples, 0, 1e5,
            "draws of the bootstrap; 0 leaves its intervals out"),
    HG_END,
};

static int write_report(const hg_report *report, hg_output *output, hg_error *err)
{
    hg_buffer text = {};
    if (format == HTML)
        hg_report_html(report, title, &text);
    else
        (format == JSON ? hg_report_json : hg_report_text)(report, &text);
    int rc = hg_output_write(output, hg_buffer_str(&text), err);
    hg_buffer_free(&text);
    return rc < 0 ? -1 : hg_output_commit(output, err);
}

static int run(const hg_job *job, hg_error *err)
{
    settings.bootstrap.seed = job->seed;
    hg_report report = {};
    hg_output *output = hg_output_open(job->output, err);
    int rc = output ? hg_report_gather(&settings, &report, err) : -1;
    if (rc == 0)
        rc = write_report(&report, output, err);
    if (rc == 0 && min_robust >= 0)
        rc = hg_report_check(&report, min_robust, err);
    hg_output_free(output);
    hg_report_free(&report);
    return rc;
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "rec-report",
        .summary = "report on attacks, repair and detection in one HTML page",
        .options = options,
        .takes = HG_TAKES_SEED,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
