/* rec-import: turns text, TSV, CSV or JSON into a record stream. */
#include "cli/cli.h"
#include "table/import.h"

static hg_import_options chosen;

static const hg_option options[] = {
    HG_STRING("text", &chosen.columns.of[HG_ROLE_TEXT], "COL[,COL]",
              "the text's column, by name or number from 1; A,B is a pair and A+B joins (default: "
              "text, or sentence)"),
    HG_STRING("label", &chosen.columns.of[HG_ROLE_LABEL], "COL",
              "the label's column (default: label, if there is one)"),
    HG_STRING("id", &chosen.columns.of[HG_ROLE_ID], "COL",
              "the id's column (default: id, or the row number)"),
    HG_STRING("source", &chosen.columns.of[HG_ROLE_SOURCE], "COL",
              "rows that agree in COL stay in one split (default: those with the same text)"),
    HG_STRING("group", &chosen.columns.of[HG_ROLE_GROUP], "COL",
              "rows that agree in COL are ranked and selected together"),
    HG_CHOICE("format", &chosen.format, HG_IMPORT_FORMATS,
              "auto goes by the file's name, then its first lines"),
    HG_STRING("separator", &chosen.separator, "C",
              "between columns (default: what the header shows)"),
    HG_CHOICE("quotes", &chosen.quotes, "auto|csv|text",
              "whether quotes enclose cells or are text"),
    HG_FLAG("header", &chosen.header,
            "the table has a header, though columns are chosen by number; --no-header says it has "
            "none"),
    HG_STRING("encoding", &chosen.encoding, "NAME",
              "the files' encoding, as iconv names it (default: UTF-8)"),
    HG_FLAG("keep-empty", &chosen.keep_empty, "make a record of an empty line of plain text"),
    HG_FLAG("restore", &chosen.restore,
            "columns named like the pipeline's fields are those fields"),
    HG_END,
};

static int run(const hg_job *job, hg_error *err)
{
    chosen.header_given = hg_cli_given(&chosen.header);
    chosen.keep_going = job->keep_going;
    return hg_import(&chosen, job, err);
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "rec-import",
        .summary = "turn text, TSV, CSV or JSON into a record stream",
        .operands = "[FILE...]",
        .options = options,
        .takes = HG_TAKES_KEEP_GOING | HG_TAKES_PROGRESS,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
