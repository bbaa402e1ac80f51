/* The report for programs and for a terminal. */
#include "report/report.h"

#include <math.h>

static bool is_named(hg_str name, const char *wanted)
{
    return name.data && hg_str_is(name, wanted);
}

const hg_column *hg_report_column(const hg_report *report, hg_report_part part, const char *group,
                                  const char *name)
{
    const hg_results *results = &report->parts[part];
    for (size_t i = 0; i < results->columns.count; i++) {
        const hg_column *column = results->columns.items[i];
        if ((group ? is_named(column->group, group) : !column->group.data) &&
            (!name || is_named(column->name, name)))
            return column;
    }
    return nullptr;
}

const hg_column *hg_report_worst_case(const hg_report *report)
{
    return hg_report_column(report, HG_REPORT_ATTACKS, nullptr, "worst case");
}

static double value_of(const hg_column *column, const char *key)
{
    return hg_column_figure(column, key)->estimate.value;
}

int hg_report_check(const hg_report *report, double least, hg_error *err)
{
    const hg_results *attacks = &report->parts[HG_REPORT_ATTACKS];
    const hg_column *worst = hg_report_worst_case(report);
    if (!worst)
        return hg_fail(err, "robustness cannot be judged: no attack keeps the meaning");
    if (attacks->warnings.count)
        return hg_fail(err, "robustness cannot be judged: %s", attacks->warnings.items[0]);
    if (!hg_column_figure(worst, "undecided"))
        return hg_fail(err, "robustness cannot be judged: perturb --keep-originals leaves out the "
                            "searches that did not succeed");
    double robust = value_of(worst, "failed") / value_of(worst, "inputs");
    if (robust >= least - 1e-12)
        return 0;
    hg_buffer undecided = {};
    if (value_of(worst, "undecided") > 0)
        hg_buffer_printf(&undecided,
                         "; another %.1f%% are undecided (%.0f out of budget, %.0f with nothing to "
                         "edit)",
                         100 * value_of(worst, "undecided"), value_of(worst, "budget"),
                         value_of(worst, "untried"));
    hg_fail(err, "%s in the worst case is %.1f%%, below the %g%% required%.*s",
            hg_column_figure(worst, "clean_accuracy") ? "accuracy"
                                                      : "the share of texts that withstood attack",
            100 * robust, 100 * least, HG_SHOW(hg_buffer_str(&undecided)));
    hg_buffer_free(&undecided);
    return -1;
}

void hg_report_json(const hg_report *report, hg_buffer *out)
{
    static const char *const keys[HG_REPORT_PARTS] = {"attacks", "by_class", "by_length",
                                                      "repair",  "restored", "detection"};
    for (size_t part = 0; part < HG_REPORT_PARTS; part++) {
        hg_buffer_printf(out, "%s\n\"%s\": ", part ? "," : "{", keys[part]);
        if (report->parts[part].columns.count) {
            hg_results_json(&report->parts[part], out);
            out->size--;
        } else {
            hg_buffer_printf(out, "null");
        }
    }
    hg_buffer_printf(out, "\n}\n");
}

constexpr int NAME_WIDTH = 24;
constexpr int CELL_WIDTH = 24;

static void pad(hg_buffer *out, size_t start, size_t width)
{
    hg_buffer_printf(out, "%*s", (int)(width - HG_MIN(width - 1, out->size - start)), "");
}

static const struct {
    const char *key, *heading;
} attack_cells[] = {
    {"accuracy_under_attack", "accuracy"},
    {"undecided", "undecided"},
    {"success_rate", "success rate"},
};

/* The column's figures, or the headings of those that it has. */
static void put_attack(hg_buffer *out, const hg_column *column, bool headings)
{
    size_t start = out->size, width = NAME_WIDTH;
    hg_buffer_add_visible(out, headings ? hg_str_of("attack") : column->name);
    for (size_t i = 0; i < HG_COUNT(attack_cells); i++) {
        const hg_figure *figure = hg_column_figure(column, attack_cells[i].key);
        if (!figure)
            continue;
        pad(out, start, width);
        start = out->size;
        width = CELL_WIDTH;
        if (headings)
            hg_buffer_printf(out, "%s", attack_cells[i].heading);
        else
            hg_figure_show(figure, out);
    }
    bool kept = headings || strcmp(hg_column_figure(column, "meaning")->text, "kept") == 0;
    hg_buffer_printf(out, "%s\n", kept ? "" : "  (may change the meaning)");
}

static void put_finding(hg_buffer *out, const char *label, const hg_column *column, const char *key)
{
    const hg_figure *figure = column ? hg_column_figure(column, key) : nullptr;
    if (!figure || isnan(figure->estimate.value))
        return;
    hg_buffer_printf(out, "%-*s", NAME_WIDTH, label);
    hg_figure_show(figure, out);
    hg_buffer_add_byte(out, '\n');
}

void hg_report_text(const hg_report *report, hg_buffer *out)
{
    const hg_results *attacks = &report->parts[HG_REPORT_ATTACKS];
    const hg_column *first = attacks->columns.items[0];
    put_finding(out, "texts", first, "inputs");
    put_finding(out, "clean accuracy", first, "clean_accuracy");
    hg_buffer_add_byte(out, '\n');
    put_attack(out, first, true);
    for (size_t i = 0; i < attacks->columns.count; i++)
        put_attack(out, attacks->columns.items[i], false);

    if (report->parts[HG_REPORT_REPAIR].columns.count ||
        report->parts[HG_REPORT_DETECTION].columns.count)
        hg_buffer_add_byte(out, '\n');
    const hg_column *detector = hg_report_column(report, HG_REPORT_DETECTION, nullptr, "score");
    put_finding(out, "repair restores", hg_report_column(report, HG_REPORT_RESTORED, "1", nullptr),
                "accuracy");
    put_finding(out, "detector catches", detector, "recall");
    put_finding(out, "with false alarms", detector, "false_alarms");
    put_finding(out, "detector's AUROC", detector, "auroc");
    put_finding(out, "confidence's AUROC",
                hg_report_column(report, HG_REPORT_DETECTION, nullptr, "confidence"), "auroc");
    for (size_t i = 0; i < attacks->notes.count; i++)
        hg_buffer_printf(out, "\nNote: %s\n", attacks->notes.items[i]);
    for (size_t i = 0; i < attacks->warnings.count; i++)
        hg_buffer_printf(out, "\nWarning: %s\n", attacks->warnings.items[i]);
}
