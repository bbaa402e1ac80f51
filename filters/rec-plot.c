/* rec-plot: a stream as one SVG file. */
#include "base/output.h"
#include "cli/cli.h"
#include "report/plot.h"

static hg_plot_settings settings = {
    .bins = 40, .sample = 1000, .perplexity = 30, .bootstrap.resamples = 1000};
static enum : int { SVG, JSON } format;

static const hg_option options[] = {
    HG_STRING("x", &settings.x, "FIELD", "the number along the bottom, or a bar's name"),
    HG_STRING("y", &settings.y, "FIELD", "the number up the side, or a bar's length"),
    HG_STRING("field", &settings.field, "FIELD", "tsne, masks: a list of numbers (default: mask)"),
    HG_STRING("by", &settings.by, "FIELD", "a colour for each value"),
    HG_STRING("panel", &settings.panel, "FIELD", "a panel for each value"),
    HG_STRING("line", &settings.line, "FIELD", "lines: a line for each value, within a colour"),
    HG_STRING("shape", &settings.shape, "FIELD", "scatter, tsne: a marker for each value"),
    HG_STRING("low", &settings.low, "FIELD", "lines, bars: the lower end of a given interval"),
    HG_STRING("high", &settings.high, "FIELD", "its upper end"),
    HG_FLAG("stack", &settings.stack, "bars: put the colours end to end"),
    HG_SIZE("bins", &settings.bins, 1, 1000, "histogram: the most bins"),
    HG_SIZE("heads", &settings.heads, 1, 4096, "masks: cells in a row (default: the model's)"),
    HG_SIZE("sample", &settings.sample, 1, HG_MAX_PLOT_SAMPLE, "scatter, tsne: the most points"),
    HG_REAL("perplexity", &settings.perplexity, 1, 1000, "tsne: about how many neighbours count"),
    HG_SIZE("resamples", &settings.bootstrap.resamples, 0, 1e5,
            "draws of the bootstrap; 0 leaves its intervals out"),
    HG_STRING("title", &settings.title, "TEXT", "the heading"),
    HG_STRING("note", &settings.note, "TEXT", "small print under it (default: the record count)"),
    HG_STRING("x-label", &settings.x_label, "TEXT", "the title of the axis of --x"),
    HG_STRING("y-label", &settings.y_label, "TEXT", "the title of the other axis"),
    HG_STRING("x-range", &settings.x_range, "LOW,HIGH", "the ends of the axis of --x"),
    HG_STRING("y-range", &settings.y_range, "LOW,HIGH", "the ends of the other axis"),
    HG_STRING("mark", &settings.marks, "X[,X...]", "draw dashed lines at these values of --x"),
    HG_FLAG("percent", &settings.percent, "show --y as a percentage"),
    HG_CHOICE("format", &format, "svg|json", "the picture, or its numbers"),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    settings.kind = job->inputs.count == 1 ? job->inputs.items[0] : nullptr;
    settings.bootstrap.seed = job->seed;
    settings.json = format == JSON;
    hg_buffer text = {};
    hg_output *output = hg_output_open(job->output, err);
    int rc = output ? hg_plot(&settings, &text, err) : -1;
    if (rc == 0)
        rc = hg_output_write(output, hg_buffer_str(&text), err);
    if (rc == 0)
        rc = hg_output_commit(output, err);
    hg_output_free(output);
    hg_buffer_free(&text);
    return rc;
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "rec-plot",
        .summary = "draw a stream's fields as an SVG file",
        .operands = HG_PLOT_KINDS,
        .options = options,
        .takes = HG_TAKES_SEED,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
