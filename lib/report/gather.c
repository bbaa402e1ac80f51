/* Reads each stream once for what only a page shows, then once for each evaluation. */
#include "report/report.h"

#include <stdio.h>

#include "base/file.h"
#include "base/input.h"
#include "stream/spool.h"

/* Bands of length end at 8, 16, 32… words. */
constexpr int FIRST_BAND = 8;

/* A stream that can be read again and again. */
typedef struct {
    const char *name, *path;
    char copy_path[32];
    FILE *copy;
    hg_reader *reader; /* kept, since it owns the labels */
    hg_labels labels;
    bool has_scores, has_classes, has_words;
} source;

static int copy_input(hg_input *input, FILE *copy, hg_error *err)
{
    if (hg_input_is_terminal(input))
        return hg_misuse(err, "pipe in the output of perturb --model");
    for (hg_str bytes;; hg_input_consume(input, bytes.size)) {
        if (hg_input_peek(input, 1, true, &bytes, err) < 0)
            return -1;
        if (bytes.size ? fwrite(bytes.data, bytes.size, 1, copy) != 1 : fflush(copy) != 0)
            return hg_spool_failure(err);
        if (!bytes.size)
            return 0;
    }
}

static int keep_copy(source *s, const char *path, hg_error *err)
{
    if (!(s->copy = hg_spool_file(err)))
        return -1;
    snprintf(s->copy_path, sizeof s->copy_path, "/dev/fd/%d", fileno(s->copy));
    s->path = s->copy_path;
    hg_input *input = hg_input_open(path, err);
    int rc = input ? copy_input(input, s->copy, err) : -1;
    hg_input_free(input);
    return rc;
}

/* Errors name the copy, which the user has never heard of. */
static int blame(const source *s, hg_error *err)
{
    hg_error cause = *err;
    if (s->copy && hg_str_starts(hg_str_of(cause.message), s->copy_path))
        hg_error_set(err, cause.misuse, "%s%s", s->name, cause.message + strlen(s->copy_path));
    return -1;
}

static int open_source(source *s, const char *path, hg_error *err)
{
    s->name = path ? path : "standard input";
    s->path = path;
    if (!(path && hg_is_file(path)) && keep_copy(s, path, err) < 0)
        return -1;
    if (!(s->reader = hg_reader_open(s->path, err)))
        return blame(s, err);
    s->labels = hg_header_labels(hg_reader_header(s->reader));
    return 0;
}

static void close_source(source *s)
{
    hg_reader_free(s->reader);
    if (s->copy)
        fclose(s->copy);
}

/* rec-import keeps a copy of a user's own column of that name, by which it is known. */
static bool is_scored(const hg_record *rec)
{
    const hg_field *score = hg_record_find(rec, "score"), *own = hg_record_find(rec, "input_score");
    return score && hg_record_has(rec, "flagged") &&
           !(own && hg_str_equal(own->packed, score->packed));
}

static int survey(source *s, hg_gallery *edits, hg_gallery *masks, hg_error *err)
{
    hg_record *rec;
    int got;
    while ((got = hg_reader_next_good(s->reader, nullptr, &rec, err)) > 0) {
        s->has_scores |= is_scored(rec);
        s->has_classes |= hg_record_has(rec, "original_pred");
        s->has_words |= hg_record_has(rec, "words");
        if (edits)
            hg_gallery_offer_edits(edits, s->labels, rec);
        if (masks)
            hg_gallery_offer_masks(masks, hg_reader_header(s->reader), rec);
    }
    return got < 0 ? blame(s, err) : 0;
}

static void describe_stage(hg_report *report, hg_str packed, hg_arena *arena)
{
    hg_error ignored;
    const hg_record *stage = hg_record_parse(arena, packed, &ignored);
    const hg_field *command = stage ? hg_record_find(stage, "command") : nullptr;
    if (!command)
        return;
    hg_str cursor = command->packed, previous = {};
    hg_value words = hg_value_next(&cursor);
    for (size_t i = 0; words.type == HG_ARRAY && i < words.count; i++) {
        hg_str word = hg_value_next(&cursor).text;
        hg_buffer_add(&report->commands, word);
        hg_buffer_add_byte(&report->commands, i + 1 < words.count ? ' ' : '\n');
        if (hg_str_is(previous, "--model")) {
            report->model.size = 0;
            hg_buffer_add(&report->model, word);
        }
        previous = word;
    }
}

static void set_class(const source *s, hg_record *rec, const char *field, size_t class)
{
    if (class < s->labels.count)
        hg_record_set_text(rec, field, s->labels.names[class]);
    else
        hg_record_set_int(rec, field, (int64_t)class);
}

static void set_original_class(const source *s, hg_record *rec, const char *field)
{
    int64_t class;
    hg_error absent;
    if (hg_record_get_int(rec, "original_pred", &class, &absent) == 0)
        set_class(s, rec, field, (size_t)class);
}

static void derive_class(const void *context, hg_record *rec)
{
    const source *s = context;
    size_t class;
    hg_error absent;
    hg_value label = hg_record_value(rec, "label");
    if (hg_labels_match(s->labels, rec, &class, &absent) == 0)
        set_class(s, rec, "class", class);
    else if (hg_value_is_number(label) || hg_str_trim(label.text).size)
        hg_record_set_packed(rec, hg_str_of("class"), hg_record_find(rec, "label")->packed);
    else
        set_original_class(s, rec, "class");
}

static void derive_length(const void *, hg_record *rec)
{
    int64_t words = 0, most = FIRST_BAND;
    hg_error absent;
    bool known = hg_record_get_int(rec, "words", &words, &absent) == 0;
    while (known && most < words && most < INT32_MAX)
        most *= 2;
    hg_record_set_int(rec, "length", most);
}

/* Repair succeeds when the model again says what it said of the original, label or no label. */
static void derive_label(const void *context, hg_record *rec)
{
    set_original_class(context, rec, "label");
}

/* The bands were numbers so far, to be in order. */
static void name_bands(hg_results *results)
{
    for (size_t i = 0; i < results->columns.count; i++) {
        hg_column *column = results->columns.items[i];
        double most;
        if (!column->group.data || !hg_str_to_real(column->group, &most))
            continue;
        char *name = hg_format("%.0f-%.0f", most > FIRST_BAND ? most / 2 + 1 : 0, most);
        column->group = hg_str_copy(&results->arena, hg_str_of(name));
        free(name);
    }
}

typedef struct {
    const hg_report_settings *settings;
    hg_report *report;
    source attacks, repaired, scored;
} gathering;

static int evaluate(gathering *g, hg_report_part part, const source *s, hg_eval_settings how,
                    hg_error *err)
{
    how.path = s->path;
    how.bootstrap = g->settings->bootstrap;
    how.preparation.context = s;
    return hg_eval(&how, &g->report->parts[part], err) < 0 ? blame(s, err) : 0;
}

static int gather_attacks(gathering *g, hg_error *err)
{
    source *s = &g->attacks;
    hg_report *report = g->report;
    if (open_source(s, nullptr, err) < 0 ||
        survey(s, &report->edits, g->settings->scored ? nullptr : &report->masks, err) < 0)
        return -1;
    hg_header *header = hg_reader_header(s->reader);
    for (size_t i = 0; i < header->stages.count; i++)
        describe_stage(report, header->stages.items[i], &header->arena);

    hg_eval_settings by_class = {
        .mode = "attack", .by = "class", .preparation.apply = derive_class};
    hg_eval_settings by_length = {
        .mode = "attack", .by = "length", .preparation.apply = derive_length};
    if (evaluate(g, HG_REPORT_ATTACKS, s, (hg_eval_settings){.mode = "attack"}, err) < 0 ||
        (s->has_classes && s->labels.count <= HG_MAX_GROUPS &&
         evaluate(g, HG_REPORT_BY_CLASS, s, by_class, err) < 0) ||
        (s->has_words && evaluate(g, HG_REPORT_BY_LENGTH, s, by_length, err) < 0))
        return -1;
    name_bands(&report->parts[HG_REPORT_BY_LENGTH]);
    return 0;
}

static int gather_repair(gathering *g, hg_error *err)
{
    source *s = &g->repaired;
    hg_eval_settings how = {.mode = "accuracy", .by = "attack", .preparation.apply = derive_label};
    if (open_source(s, g->settings->repaired, err) < 0 ||
        evaluate(g, HG_REPORT_REPAIR, s, how, err) < 0)
        return -1;
    how.by = "adversarial";
    return evaluate(g, HG_REPORT_RESTORED, s, how, err);
}

static int gather_detection(gathering *g, hg_error *err)
{
    const hg_report_settings *settings = g->settings;
    source *s = settings->scored ? &g->scored : &g->attacks;
    if (settings->scored && (open_source(s, settings->scored, err) < 0 ||
                             survey(s, nullptr, &g->report->masks, err) < 0))
        return -1;
    if (!settings->scored && !s->has_scores)
        return settings->valid ? hg_misuse(err, "--valid needs a stream with scores") : 0;
    const char *score = s->has_scores ? "score" : "confidence";
    hg_eval_settings how = {
        .mode = "detection", .by = "attack", .scores = {&score, 1, 1}, .valid = settings->valid};
    return evaluate(g, HG_REPORT_DETECTION, s, how, err);
}

int hg_report_gather(const hg_report_settings *settings, hg_report *report, hg_error *err)
{
    gathering g = {.settings = settings, .report = report};
    report->edits.each = settings->examples;
    report->masks.each = HG_MIN(settings->examples, 1);
    int rc = gather_attacks(&g, err);
    if (rc == 0 && settings->repaired)
        rc = gather_repair(&g, err);
    if (rc == 0)
        rc = gather_detection(&g, err);
    close_source(&g.attacks);
    close_source(&g.repaired);
    close_source(&g.scored);
    return rc;
}

void hg_report_free(hg_report *report)
{
    for (size_t part = 0; part < HG_REPORT_PARTS; part++)
        hg_results_free(&report->parts[part]);
    hg_gallery_free(&report->edits);
    hg_gallery_free(&report->masks);
    hg_buffer_free(&report->commands);
    hg_buffer_free(&report->model);
}
