/* rec-export: turns a record stream into JSON Lines, TSV, CSV or text. */
#include "cli/cli.h"
#include "table/export.h"

static hg_export_options chosen = {.header = true};

static const hg_option options[] = {
    HG_CHOICE("format", &chosen.format, HG_EXPORT_FORMATS,
              "what to write; csv is safe to open in a spreadsheet"),
    HG_STRING("fields", &chosen.fields, "A,B", "write only these fields, in this order"),
    HG_FLAG("header", &chosen.header,
            "begin a table with its columns' names; --no-header does not"),
    HG_FLAG("provenance", &chosen.provenance, "write the stream's header as JSON, and no records"),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    return hg_export(&chosen, job, err);
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "rec-export",
        .summary = "turn a record stream into JSON Lines, TSV, CSV or text",
        .operands = "[FILE]",
        .options = options,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
