/* bert-fetch: downloads models into the Hugging Face cache and prints their folders. */
#include "base/output.h"
#include "cli/cli.h"
#include "model/fetch.h"

static hg_fetch_settings settings = {.retries = 4};
static const hg_option options[] = {
    HG_SIZE("retries", &settings.retries, 0, 100,
            "how often in a row to try again when a request breaks off with nothing new"),
    HG_END,
};

static int fetch(const char *name, hg_output *output, hg_error *err)
{
    char *folder = hg_fetch_model(name, settings, err);
    if (!folder)
        return -1;
    hg_buffer line = {};
    (hg_output_is_terminal(output) ? hg_buffer_add_visible : hg_buffer_add)(&line,
                                                                            hg_str_of(folder));
    hg_buffer_add_byte(&line, '\n');
    int rc = hg_output_write(output, hg_buffer_str(&line), err);
    hg_buffer_free(&line);
    free(folder);
    return rc < 0 ? -1 : hg_output_flush(output, err);
}

static int run(const hg_job *job, hg_error *err)
{
    if (!job->inputs.count)
        return hg_misuse(err, "name a model to fetch, such as google-bert/bert-base-uncased");
    settings.progress = job->progress;
    hg_output *output = hg_output_open(job->output, err);
    int rc = output ? 0 : -1;
    for (size_t i = 0; rc == 0 && i < job->inputs.count; i++)
        rc = fetch(job->inputs.items[i], output, err);
    if (rc == 0)
        rc = hg_output_commit(output, err);
    hg_output_free(output);
    return rc;
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "bert-fetch",
        .summary = "download models into the Hugging Face cache and print their folders",
        .operands = "NAME[@REVISION]...",
        .options = options,
        .takes = HG_TAKES_PROGRESS,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
