/* The command line that every program shares. */
#ifndef HG_BASE_CLI_H
#define HG_BASE_CLI_H

#include "base/options.h"

#define HG_VERSION "0.1.0"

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
    const char *output; /* nullptr for stdout */
    const char *only_if;
    size_t threads, seed;
    bool progress, keep_going;
    hg_strings operands;
    hg_strings command; /* for provenance: the name, the options given that matter, the operands */
    hg_option_list given;
} hg_cli;

typedef struct {
    const char *name, *summary;
    const char *operands;    /* as help shows them; nullptr if there are none */
    const char *output_help; /* when -o is not simply "instead of stdout" */
    const hg_option *options;
    unsigned takes;
    int (*run)(const hg_cli *cli, hg_error *err); /* 0 or -1 */
} hg_program;

/* Parses, runs and reports. Returns the exit status: 0, 1 for a failure, 2 for wrong usage. */
int hg_main(const hg_program *program, int argc, char **argv);
/* Whether the command line or its config file set the option that stores into `value`. */
bool hg_cli_given(const hg_cli *cli, const void *value);

#endif
