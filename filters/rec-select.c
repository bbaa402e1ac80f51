/* rec-select: keeps some of a stream's records or fields. */
#include "cli/cli.h"
#include "stream/select.h"
#include "stream/shard.h"

static hg_selection chosen = {.sample = -1, .head = HG_NO_LIMIT};

static const hg_option options[] = {
    HG_LIST(
        "where", &chosen.where, "FIELD=VALUE",
        "keep records that match; also !=, <, <=, >, >=, or FIELD alone for true; may be repeated"),
    HG_STRING("split", &chosen.split, "PART[,PART]",
              "keep train, valid or test, cut by source whatever the seed"),
    HG_STRING("parts", &chosen.parts, "NAME=SIZE,...",
              "the parts that --split picks from (default: " HG_DEFAULT_PARTS ")"),
    HG_STRING("fold", &chosen.fold, "I/N",
              "keep fold I, from 0, of N; with --split train, the other folds"),
    HG_STRING("unique", &chosen.unique, "FIELD", "keep the first record of each value of FIELD"),
    HG_STRING("balance", &chosen.balance, "FIELD",
              "keep equally many records of each value of FIELD"),
    HG_REAL("sample", &chosen.sample, 0, 1e15,
            "keep X records at random or, below 1, that fraction"),
    HG_SIZE("head", &chosen.head, 0, 1e15,
            "keep the first N records, and read the rest to its end"),
    HG_STRING("shard", &chosen.shard, "I/N",
              "keep shard I, from 0, of N; rec-cat --merge joins them"),
    HG_SIZE("shards", &chosen.shards, 1, HG_MAX_SHARD_FILES,
            "write all N shards in one pass, as 0.hgs, 1.hgs... in the folder that -o names"),
    HG_STRING("fields", &chosen.fields, "A,B", "keep only these fields"),
    HG_STRING("drop", &chosen.drop, "A,B", "remove these fields"),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    return hg_select(&chosen, job, err);
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "rec-select",
        .summary = "keep some of a stream's records or fields",
        .options = options,
        .takes = HG_TAKES_SEED,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
