/* rec-cat: joins record streams. */
#include "cli/cli.h"
#include "stream/join.h"

static hg_join_options chosen;

static const hg_option options[] = {
    HG_FLAG("merge", &chosen.merge, "put shards back in order; refuse a missing or doubled one"),
    HG_FLAG("renumber", &chosen.renumber,
            "number the rows in seq afresh, running on over the streams"),
    HG_FLAG("gzip", &chosen.gzip, "compress the output", .letter = 'z', .incidental = true),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    return hg_join(&chosen, job, err);
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "rec-cat",
        .summary = "join record streams",
        .operands = "[FILE...]",
        .options = options,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
