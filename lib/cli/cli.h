/* The command line that every program shares. */
#ifndef HG_CLI_CLI_H
#define HG_CLI_CLI_H

#include "base/job.h"
#include "base/options.h"
#include "cli/messages.h"

/* The shared options a program takes beyond --help, --version, --config and -o. */
enum : unsigned {
    HG_TAKES_THREADS = 1,
    HG_TAKES_SEED = 2,
    HG_TAKES_PROGRESS = 4,
    HG_TAKES_ONLY_IF = 8,
    HG_TAKES_KEEP_GOING = 16,
    HG_NEEDS_OUTPUT = 32, /* -o is required, and is tried before the work */
    HG_PER_RECORD = HG_TAKES_THREADS | HG_TAKES_PROGRESS | HG_TAKES_ONLY_IF | HG_TAKES_KEEP_GOING,
};

typedef struct {
    const char *name, *summary;
    const char *operands;    /* as help shows them; nullptr if there are none */
    const char *output_help; /* when -o is not simply "instead of stdout" */
    const hg_option *options;
    unsigned takes;
    int (*run)(const hg_job *job, hg_error *err); /* 0 or -1 */
} hg_program;

/* Parses, runs and reports. Returns the exit status: 0, 1 for a failure, 2 for wrong usage. */
int hg_main(const hg_program *program, int argc, char **argv);
/* Within `run`: whether the command line or its config file set the option that stores into
 * `value`. */
bool hg_cli_given(const void *value);

#endif
