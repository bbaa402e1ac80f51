/* The report as one HTML page, with no script and no request. */
#include "report/report.h"

#include <math.h>

#include "base/version.h"
#include "report/markup.h"
#include "report/svg.h"

static const char head[] = {
#embed "page_head.html"
};
static const char style_sheet[] = {
#embed "page.css"
};

typedef HG_VECTOR(hg_bar) bars;

typedef struct {
    const char *key, *heading;
} heading;

static void put_figure(hg_buffer *out, const hg_figure *figure)
{
    hg_buffer shown = {};
    if (figure)
        hg_figure_show(figure, &shown);
    hg_str text = hg_buffer_str(&shown);
    const char *bracket = memchr(text.data, '[', text.size);
    size_t split = bracket ? (size_t)(bracket - text.data) : text.size;
    hg_markup_text(out, hg_str_slice(text, 0, split));
    if (bracket)
        hg_markup_element(out, "small", hg_str_slice(text, split, text.size));
    hg_buffer_free(&shown);
}

static void put_cell(hg_buffer *out, const hg_column *column, const char *key)
{
    hg_buffer_printf(out, "<td>");
    put_figure(out, column ? hg_column_figure(column, key) : nullptr);
}

static void begin_table(hg_buffer *out, const char *corner)
{
    hg_buffer_printf(out, "<div class=wide><table><thead><tr><th>%s", corner);
}

static void begin_row(hg_buffer *out, hg_str name, bool first)
{
    hg_buffer_printf(out, "%s\n<tr>", first ? "<tbody>" : "");
    hg_markup_element(out, "th", name);
}

static void end_table(hg_buffer *out)
{
    hg_buffer_printf(out, "</table></div>\n");
}

/* The methods as the page names them. */
static hg_str method_name(hg_str name)
{
    return hg_str_is(name, "score")                ? hg_str_of("detector")
           : hg_str_is(name, "score - confidence") ? hg_str_of("difference")
                                                   : name;
}

/* A row for each method over all records, under the headings that the first has figures for. */
static void put_table(hg_buffer *out, const hg_results *results, const char *corner,
                      const heading *headings, size_t count)
{
    const hg_column *first = results->columns.items[0];
    begin_table(out, corner);
    for (size_t h = 0; h < count; h++)
        if (hg_column_figure(first, headings[h].key))
            hg_buffer_printf(out, "<th>%s", headings[h].heading);
    for (size_t i = 0; i < results->columns.count && !results->columns.items[i]->group.data; i++) {
        begin_row(out, method_name(results->columns.items[i]->name), i == 0);
        for (size_t h = 0; h < count; h++)
            if (hg_column_figure(first, headings[h].key))
                put_cell(out, results->columns.items[i], headings[h].key);
    }
    end_table(out);
}

static void put_remarks(hg_buffer *out, const char *style, char *const *texts, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        hg_buffer_printf(out, "<p class=%s><small>%s: ", style,
                         strcmp(style, "note") == 0 ? "Note" : "Warning");
        hg_markup_text(out, hg_str_of(texts[i]));
        hg_buffer_printf(out, ".</small></p>\n");
    }
}

static void add_bar(bars *list, hg_str label, const hg_column *column, const char *key, int colour)
{
    const hg_figure *figure = hg_column_figure(column, key);
    if (figure)
        hg_push(list, (hg_bar){label, figure->estimate, colour});
}

/* Frees the list. */
static void put_bars(hg_buffer *out, const char *title, bars list)
{
    if (list.count) {
        hg_buffer_printf(out, "<figure><figcaption>%s</figcaption>", title);
        hg_svg_bars(out, title, list.items, list.count);
        hg_buffer_printf(out, "</figure>\n");
    }
    free(list.items);
}

static void put_card(hg_buffer *out, const char *label, const hg_column *column, const char *key)
{
    const hg_figure *figure = column ? hg_column_figure(column, key) : nullptr;
    if (!figure || isnan(figure->estimate.value))
        return;
    hg_buffer_printf(out, "<div class=card>%s<b>", label);
    put_figure(out, figure);
    hg_buffer_printf(out, "</b></div>\n");
}

static const hg_column *first_attack(const hg_report *report)
{
    return report->parts[HG_REPORT_ATTACKS].columns.items[0];
}

static bool has_accuracy(const hg_report *report)
{
    return hg_column_figure(first_attack(report), "clean_accuracy");
}

static const char *main_key(const hg_report *report)
{
    return has_accuracy(report) ? "accuracy_under_attack" : "success_rate";
}

static void put_headlines(hg_buffer *out, const hg_report *report, const char *title)
{
    hg_markup_element(out, "h1", hg_str_of(title));
    hg_buffer_printf(out, "\n<p>");
    if (report->model.size) {
        hg_markup_element(out, "code", hg_buffer_str(&report->model));
        hg_buffer_printf(out, " on ");
    }
    put_figure(out, hg_column_figure(first_attack(report), "inputs"));
    hg_buffer_printf(out, " texts. Brackets and whiskers are 95%% intervals.</p>\n");
    const hg_results *attacks = &report->parts[HG_REPORT_ATTACKS];
    put_remarks(out, "warning", attacks->warnings.items, attacks->warnings.count);

    const hg_column *detector = hg_report_column(report, HG_REPORT_DETECTION, nullptr, "score");
    hg_buffer_printf(out, "<div class=row>");
    put_card(out, "Clean accuracy", first_attack(report), "clean_accuracy");
    put_card(out, has_accuracy(report) ? "Under all attacks" : "Fooled by some attack",
             hg_report_worst_case(report), main_key(report));
    put_card(out, "Undecided", hg_report_worst_case(report), "undecided");
    put_card(out, "Repair restores", hg_report_column(report, HG_REPORT_RESTORED, "1", nullptr),
             "accuracy");
    put_card(out, "Detector catches", detector, "recall");
    put_card(out, "False alarms", detector, "false_alarms");
    hg_buffer_printf(out, "</div>\n");
}

static void put_attacks(hg_buffer *out, const hg_report *report)
{
    static const heading headings[] = {
        {"accuracy_under_attack", "Accuracy"},
        {"undecided", "Undecided"},
        {"success_rate", "Success rate"},
        {"words_changed", "Words changed"},
        {"queries", "Queries"},
        {"budget", "Out of budget"},
        {"meaning", "Meaning"},
    };
    const hg_results *attacks = &report->parts[HG_REPORT_ATTACKS];
    bars list = {};
    add_bar(&list, hg_str_of("clean"), first_attack(report), "clean_accuracy", HG_GREY);
    for (size_t i = 0; i < attacks->columns.count; i++) {
        const hg_column *column = attacks->columns.items[i];
        add_bar(&list, column->name, column, main_key(report),
                column == hg_report_worst_case(report) ? HG_ORANGE : HG_BLUE);
    }
    hg_buffer_printf(out, "<h2>Attacks</h2>\n<p>In the worst case a text falls if any attack "
                          "breaks it, and stands only if every search of it ran to its end. The "
                          "rest are undecided.</p>\n<div class=row>");
    put_bars(out, has_accuracy(report) ? "Accuracy under attack" : "Success rate", list);
    hg_buffer_printf(out, "</div>\n");
    put_table(out, attacks, "Attack", headings, HG_COUNT(headings));
    put_remarks(out, "note", attacks->notes.items, attacks->notes.count);
}

/* The columns of one group lie together, from `start`. */
static const hg_column *in_group(const hg_results *results, size_t start, hg_str name)
{
    hg_column *const *all = results->columns.items;
    for (size_t i = start; i < results->columns.count; i++) {
        if (!hg_str_equal(all[i]->group, all[start]->group))
            break;
        if (hg_str_equal(all[i]->name, name))
            return all[i];
    }
    return nullptr;
}

static void put_outcome(hg_buffer *out, const hg_report *report, const hg_column *column)
{
    put_cell(out, column, main_key(report));
    const hg_figure *undecided = column ? hg_column_figure(column, "undecided") : nullptr;
    if (undecided && undecided->estimate.value > 0)
        hg_buffer_printf(out, "<br><small>%.1f%% undecided</small>",
                         100 * undecided->estimate.value);
}

static void put_breakdown(hg_buffer *out, const hg_report *report, hg_report_part part,
                          const char *title, const char *corner)
{
    const hg_results *results = &report->parts[part], *attacks = &report->parts[HG_REPORT_ATTACKS];
    if (!results->columns.count)
        return;
    hg_buffer_printf(out, "<h2>%s by %s</h2>\n", has_accuracy(report) ? "Accuracy" : "Success rate",
                     title);
    begin_table(out, corner);
    hg_buffer_printf(out, "<th>Texts%s", has_accuracy(report) ? "<th>Clean" : "</th>");
    for (size_t a = 0; a < attacks->columns.count; a++)
        hg_markup_element(out, "th", attacks->columns.items[a]->name);
    const hg_column *row = nullptr;
    for (size_t i = 0; i < results->columns.count; i++) {
        const hg_column *column = results->columns.items[i];
        if (!column->group.data || (row && hg_str_equal(row->group, column->group)))
            continue;
        begin_row(out, column->group, !row);
        row = column;
        put_cell(out, row, "inputs");
        if (has_accuracy(report))
            put_cell(out, row, "clean_accuracy");
        for (size_t a = 0; a < attacks->columns.count; a++)
            put_outcome(out, report, in_group(results, i, attacks->columns.items[a]->name));
    }
    end_table(out);
}

static void put_repair(hg_buffer *out, const hg_report *report)
{
    const hg_results *repair = &report->parts[HG_REPORT_REPAIR];
    if (!repair->columns.count)
        return;
    hg_buffer_printf(out,
                     "<h2>Repair</h2>\n<p>How often the model gives its original answer once the "
                     "spelling is corrected: on attacks that had fooled it, and on clean texts. "
                     "An attacker who knew of the corrector would do better.</p>\n"
                     "<div class=row>");
    begin_table(out, "Attack");
    hg_buffer_printf(out, "<th>Texts<th>Original answer");
    bars list = {};
    for (size_t i = 1; i < repair->columns.count; i++) {
        const hg_column *column = repair->columns.items[i];
        bool clean = hg_str_is(column->group, "none");
        hg_str name = clean ? hg_str_of("clean texts") : column->group;
        add_bar(&list, name, column, "accuracy", clean ? HG_GREY : HG_GREEN);
        begin_row(out, name, i == 1);
        put_cell(out, column, "records");
        put_cell(out, column, "accuracy");
    }
    end_table(out);
    put_bars(out, "Original answer after repair", list);
    hg_buffer_printf(out, "</div>\n");
}

static void put_curves(hg_buffer *out, const hg_results *detection)
{
    hg_chart chart = {HG_LINES,
                      "ROC curves",
                      .x = {"false-alarm rate", .high = 1},
                      .y = {"attacks caught", .high = 1},
                      .plain_lines = true,
                      .diagonal = true};
    for (size_t i = 0; i < detection->columns.count; i++) {
        const hg_column *column = detection->columns.items[i];
        if (!column->corners)
            continue;
        hg_point *points = hg_arena_alloc(&chart.arena, column->corners, sizeof *points);
        for (size_t j = 0; j < column->corners; j++)
            points[j] = (hg_point){column->curve[j][0], .y = {column->curve[j][1], NAN, NAN}};
        hg_style style = {.colour = hg_str_is(column->name, "score") ? HG_BLUE : HG_ORANGE};
        hg_push(
            &chart.traces,
            (hg_trace){.series = i, .style = style, .points = points, .count = column->corners});
        hg_push(&chart.keys, (hg_key){method_name(column->name), style});
    }
    if (chart.traces.count) {
        hg_buffer_printf(out, "<figure><figcaption>%s</figcaption>", chart.title);
        hg_svg_chart(out, &chart);
        hg_buffer_printf(out, "</figure>\n");
    }
    hg_chart_free(&chart);
}

static void put_detection(hg_buffer *out, const hg_report *report)
{
    static const heading headings[] = {
        {"clean", "Clean"},         {"adversarial", "Attacks"},
        {"recall", "Caught"},       {"false_alarms", "False alarms"},
        {"auroc", "AUROC"},         {"recall_at_5pct_fpr", "Caught at 5% false alarms"},
        {"threshold", "Threshold"},
    };
    const hg_results *detection = &report->parts[HG_REPORT_DETECTION];
    if (!detection->columns.count)
        return;
    hg_str method = detection->columns.items[0]->name;
    bool alone = !hg_str_is(method, "score");
    hg_buffer_printf(out,
                     "<h2>Detection</h2>\n<p>%s Attacks that stop as soon as the answer "
                     "changes are the easiest to catch.</p>\n",
                     alone ? "There was no detector, so this is the free baseline alone: flagging "
                             "the texts on which the model has low confidence."
                           : "The detector stands beside a free baseline, the model's own "
                             "confidence. It is better only if the difference's interval is "
                             "clear of 0.");
    put_remarks(out, "warning", detection->warnings.items, detection->warnings.count);
    bars list = {};
    for (size_t i = 0; i < detection->columns.count; i++) {
        const hg_column *column = detection->columns.items[i];
        if (column->group.data && hg_str_equal(column->name, method))
            add_bar(&list, column->group, column, "recall", alone ? HG_ORANGE : HG_BLUE);
    }
    hg_buffer_printf(out, "<div class=row>");
    put_curves(out, detection);
    put_bars(out, alone ? "Caught by confidence" : "Caught by the detector", list);
    hg_buffer_printf(out, "</div>\n");
    put_table(out, detection, "Method", headings, HG_COUNT(headings));
    put_remarks(out, "note", detection->notes.items, detection->notes.count);
}

static void put_galleries(hg_buffer *out, const hg_report *report)
{
    if (report->masks.html.size) {
        hg_buffer_printf(out, "<h2>Gate masks</h2>\n<p>The attention heads that each prediction "
                              "keeps are filled, with the first layer at the top. Orange heads "
                              "differ from the original's.</p>\n");
        hg_buffer_add(out, hg_buffer_str(&report->masks.html));
    }
    if (report->edits.html.size) {
        hg_buffer_printf(out, "<h2>Examples</h2>\n<p>The first successes of each attack, with "
                              "<del>old</del> and <ins>new</ins> words. Read them: an edit that "
                              "changed the meaning is no fault of the model's.</p>\n");
        begin_table(out, "Attack<th>Text<th>Before<th>After<tbody>\n");
        hg_buffer_add(out, hg_buffer_str(&report->edits.html));
        end_table(out);
    }
}

void hg_report_html(const hg_report *report, const char *title, hg_buffer *out)
{
    hg_buffer_printf(out, "%.*s<style>\n%.*s</style>\n", (int)sizeof head, head,
                     (int)sizeof style_sheet, style_sheet);
    hg_markup_element(out, "title", hg_str_of(title));
    hg_buffer_printf(out, "\n<body>\n");
    put_headlines(out, report, title);
    put_attacks(out, report);
    put_breakdown(out, report, HG_REPORT_BY_CLASS, "class", "Class");
    put_breakdown(out, report, HG_REPORT_BY_LENGTH, "length", "Words");
    put_repair(out, report);
    put_detection(out, report);
    put_galleries(out, report);
    hg_buffer_printf(out, "<h2>Commands behind the attacks</h2>\n");
    hg_markup_element(out, "pre", hg_buffer_str(&report->commands));
    hg_buffer_printf(out, "\n<p><small>Made by headgate " HG_VERSION ".</small></p>\n</html>\n");
}
