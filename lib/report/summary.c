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

int hg_report_check(const hg_report *report, double least, hg_error *err)
{
    const hg_results *attacks = &report->parts[HG_REPORT_ATTACKS];
    const hg_column *worst = hg_report_worst_case(report);
    if (!worst)
        return hg_fail(err, "robustness cannot be judged: no attack keeps the meaning");
    if (attacks->warnings.count)
        return hg_fail(err, "robustness cannot be judged: %s", attacks->warnings.items[0]);
    const hg_figure *accuracy = hg_column_figure(worst, "accuracy_under_attack");
    double robust = accuracy ? accuracy->estimate.value
                             : 1 - hg_column_figure(worst, "success_rate")->estimate.value;
    if (robust >= least - 1e-12)
        return 0;
    return hg_fail(err, "%s in the worst case is %.1f%%, below the %g%% required",
                   accuracy ? "accuracy" : "the share of unchanged predictions", 100 * robust,
                   100 * least);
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

static void put_attack(hg_buffer *out, const hg_column *column, bool with_accuracy)
{
    size_t start = out->size;
    hg_buffer_add_visible(out, column->name);
    pad(out, start, NAME_WIDTH);
    if (with_accuracy) {
        start = out->size;
        hg_figure_show(hg_column_figure(column, "accuracy_under_attack"), out);
        pad(out, start, CELL_WIDTH);
    }
    start = out->size;
    hg_figure_show(hg_column_figure(column, "success_rate"), out);
    const hg_figure *unfinished = hg_column_figure(column, "budget");
    if (unfinished && unfinished->estimate.value > 0) {
        pad(out, start, CELL_WIDTH);
        hg_figure_show(unfinished, out);
        hg_buffer_printf(out, " out of budget");
    }
    bool kept = strcmp(hg_column_figure(column, "meaning")->text, "kept") == 0;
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
    bool labelled = hg_column_figure(first, "clean_accuracy");
    put_finding(out, "texts", first, "inputs");
    put_finding(out, "clean accuracy", first, "clean_accuracy");
    hg_buffer_printf(out, "\n%-*s%-*ssuccess rate\n", NAME_WIDTH, "attack",
                     labelled ? CELL_WIDTH : 0, labelled ? "accuracy" : "");
    for (size_t i = 0; i < attacks->columns.count; i++)
        put_attack(out, attacks->columns.items[i], labelled);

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
    for (size_t i = 0; !labelled && i < attacks->notes.count; i++)
        hg_buffer_printf(out, "\nNote: %s\n", attacks->notes.items[i]);
    for (size_t i = 0; i < attacks->warnings.count; i++)
        hg_buffer_printf(out, "\nWarning: %s\n", attacks->warnings.items[i]);
}
