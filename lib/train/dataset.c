#include "train/dataset.h"

#include "encoder/answer_network.h"
#include "model/stage.h"
#include "stream/reader.h"
#include "words/words.h"

typedef struct {
    hg_dataset *dataset;
    const hg_model *model;
    hg_dictionary groups;
    HG_VECTOR(int32_t) group_of; /* each example's */
    hg_words words[2], tags;
    hg_buffer shown;
} loader;

static int number_label(loader *l, const hg_record *rec, hg_str label, int32_t *target,
                        hg_error *err)
{
    hg_dataset *dataset = l->dataset;
    label = hg_str_trim(label);
    if (!label.size)
        return hg_fail(err, "the label is empty");
    *target = hg_dictionary_add(&dataset->labels, label);
    if ((size_t)*target == dataset->first_seen.count)
        hg_push(&dataset->first_seen, rec->position);
    if (dataset->first_seen.count > HG_MAX_LABELS)
        return hg_fail(err, "over %d different labels: for scores, use the kind regression",
                       HG_MAX_LABELS);
    return 0;
}

static hg_str shown(loader *l, hg_value value)
{
    l->shown.size = 0;
    hg_value_show(value, &l->shown);
    return hg_buffer_str(&l->shown);
}

static void list_tags(loader *l, const hg_record *rec)
{
    hg_str rest = hg_record_find(rec, "label")->packed;
    hg_value label = hg_value_next(&rest);
    l->tags.count = 0;
    hg_split_at_spaces(hg_str_copy(rec->arena, shown(l, label)), &l->tags);
    for (size_t i = 0; label.type == HG_ARRAY && i < label.count; i++) {
        hg_str item = hg_value_skip(&rest);
        hg_push(&l->tags, hg_str_copy(rec->arena, shown(l, hg_value_next(&item))));
    }
}

/* The label has a tag for each word between spaces, which all the word's tokens take. */
static int read_tags(loader *l, const hg_record *rec, hg_example *example, hg_error *err)
{
    hg_str texts[2];
    int32_t *offsets;
    size_t count, length = example->sequence.length;
    if (hg_record_get_texts(rec, texts, err) < 0 ||
        hg_record_get_ints(rec, "offsets", &offsets, &count, err) < 0)
        return -1;
    if (count != 2 * length)
        return hg_fail(err, "\"offsets\" does not have two numbers a token");
    list_tags(l, rec);
    l->words[0].count = l->words[1].count = 0;
    hg_split_at_spaces(texts[0], &l->words[0]);
    hg_split_at_spaces(texts[1], &l->words[1]);
    if (l->tags.count != l->words[0].count + l->words[1].count)
        return hg_fail(err, "the label has %zu tags for %zu words", l->tags.count,
                       l->words[0].count + l->words[1].count);

    size_t second = texts[1].data ? hg_second_text_start(example->sequence) : length;
    size_t words_before[2] = {0, 0};
    for (size_t i = 0; i < length; i++) {
        size_t side = i >= second, *word = &words_before[side], end = (size_t)offsets[2 * i + 1];
        const hg_words *words = &l->words[side];
        while (*word < words->count && (size_t)(words->items[*word].data - texts[side].data) < end)
            ++*word;
        example->targets[i] = HG_NO_TARGET;
        if (offsets[2 * i] < offsets[2 * i + 1] && *word &&
            number_label(l, rec, l->tags.items[side * l->words[0].count + *word - 1],
                         &example->targets[i], err) < 0)
            return -1;
    }
    return 0;
}

static int read_value(loader *l, const hg_record *rec, hg_example *example, hg_error *err)
{
    double value;
    if (hg_record_get_real(rec, "label", &value, err) < 0)
        return -1;
    example->value = (float)value;
    if (l->dataset->kind != HG_RANKING)
        return 0;
    if (!hg_record_has(rec, "group"))
        return hg_fail(err, "no \"group\": pipe through rec-import --group first");
    hg_push(&l->group_of, hg_dictionary_add(&l->groups, shown(l, hg_record_value(rec, "group"))));
    return 0;
}

static size_t target_count(const hg_dataset *dataset, const hg_example *example)
{
    return dataset->kind == HG_TAGGING ? example->sequence.length
                                       : hg_kind_classifies(dataset->kind);
}

static int read_target(loader *l, const hg_record *rec, hg_example *example, hg_error *err)
{
    hg_task_kind kind = l->dataset->kind;
    if (kind == HG_MASKED_WORDS)
        return 0;
    if (hg_record_require(rec, "label", err) < 0)
        return -1;
    if (kind == HG_REGRESSION || kind == HG_RANKING)
        return read_value(l, rec, example, err);
    example->targets =
        hg_arena_alloc(&l->dataset->arena, target_count(l->dataset, example), sizeof(int32_t));
    if (kind == HG_TAGGING)
        return read_tags(l, rec, example, err);
    return number_label(l, rec, shown(l, hg_record_value(rec, "label")), example->targets, err);
}

static int read_example(loader *l, const hg_record *rec, hg_error *err)
{
    hg_dataset *dataset = l->dataset;
    hg_example example = {.ends_item = true};
    hg_sequence *sequence = &example.sequence;
    if (hg_record_get_sequence(rec, l->model, sequence, err) < 0 ||
        (dataset->kind == HG_ANSWER_NETWORK && hg_answer_network_check(*sequence, err) < 0) ||
        read_target(l, rec, &example, err) < 0)
        return -1;
    *sequence = hg_sequence_copy(&dataset->arena, *sequence);
    size_t size = sequence->length * sizeof(int32_t);
    dataset->hash = hg_str_hash((hg_str){(const char *)sequence->tokens, size}, dataset->hash);
    dataset->hash = hg_str_hash((hg_str){(const char *)sequence->segments, size}, dataset->hash);
    static const char *const used[] = {"label", "group"};
    for (size_t i = 0; i < HG_COUNT(used); i++)
        if (hg_record_has(rec, used[i]))
            dataset->hash = hg_str_hash(hg_record_find(rec, used[i])->packed, dataset->hash);
    hg_push(&dataset->examples, example);
    return 0;
}

/* Brings each query's candidates together. One with nothing to tell apart teaches nothing. */
static void gather_groups(loader *l)
{
    hg_dataset *dataset = l->dataset;
    struct {
        size_t size, relevant, next;
    } *groups = hg_alloc(l->groups.keys.count, sizeof *groups);
    for (size_t i = 0; i < l->group_of.count; i++) {
        groups[l->group_of.items[i]].size++;
        groups[l->group_of.items[i]].relevant += dataset->examples.items[i].value > 0;
    }
    size_t kept = 0, useless = 0;
    for (size_t g = 0; g < l->groups.keys.count; g++) {
        if (groups[g].relevant == 0 || groups[g].relevant == groups[g].size)
            groups[g].size = 0, useless++;
        groups[g].next = kept;
        kept += groups[g].size;
    }
    hg_example *gathered = hg_alloc(kept, sizeof *gathered);
    for (size_t i = 0; i < l->group_of.count; i++) {
        int32_t g = l->group_of.items[i];
        if (groups[g].size) {
            gathered[groups[g].next] = dataset->examples.items[i];
            gathered[groups[g].next++].ends_item = --groups[g].size == 0;
        }
    }
    if (useless)
        hg_notice("%s: left out %zu of %zu groups, whose candidates are all relevant or all not",
                  dataset->name, useless, l->groups.keys.count);
    free(dataset->examples.items);
    dataset->examples.items = gathered;
    dataset->examples.count = dataset->examples.capacity = kept;
    free(groups);
}

static int read_all(loader *l, hg_reader *reader, hg_error *err)
{
    hg_dataset *dataset = l->dataset;
    if (hg_stage_check_tokens(l->model, hg_reader_header(reader), err) < 0)
        return hg_context(err, "%s", dataset->name);
    hg_record *rec;
    int got;
    while ((got = hg_reader_next_good(reader, nullptr, &rec, err)) > 0)
        if (read_example(l, rec, err) < 0)
            return hg_reader_blame(reader, rec, err);
    if (got < 0)
        return -1;
    if (hg_reader_skipped(reader))
        hg_notice("%s: left out %" PRIu64 " error records", dataset->name,
                  hg_reader_skipped(reader));
    if (dataset->kind == HG_RANKING)
        gather_groups(l);
    hg_push(&dataset->starts, 0);
    for (size_t i = 0; i < dataset->examples.count; i++)
        if (dataset->examples.items[i].ends_item)
            hg_push(&dataset->starts, i + 1);
    return dataset->examples.count ? 0 : hg_fail(err, "%s: there are no examples", dataset->name);
}

int hg_dataset_read(hg_dataset *dataset, const char *path, hg_task_kind kind, const hg_model *model,
                    hg_error *err)
{
    *dataset = (hg_dataset){.name = path ? path : "standard input", .kind = kind};
    hg_reader *reader = hg_reader_open(path, err);
    loader l = {.dataset = dataset, .model = model};
    int rc = reader ? read_all(&l, reader, err) : -1;
    hg_reader_free(reader);
    hg_dictionary_free(&l.groups);
    hg_buffer_free(&l.shown);
    free(l.group_of.items);
    free(l.words[0].items);
    free(l.words[1].items);
    free(l.tags.items);
    return rc;
}

static int in_class_order(const void *left, const void *right)
{
    hg_str a = *(const hg_str *)left, b = *(const hg_str *)right;
    double x, y;
    bool a_numeric = hg_str_to_real(a, &x), b_numeric = hg_str_to_real(b, &y);
    if (a_numeric != b_numeric)
        return a_numeric ? -1 : 1;
    return a_numeric ? HG_ORDER(x, y) : strcasecmp(a.data, b.data);
}

hg_labels hg_dataset_classes(hg_dataset *dataset)
{
    hg_str *names = hg_arena_alloc(&dataset->arena, dataset->labels.keys.count, sizeof *names);
    size_t count = 0;
    for (size_t i = 0; i < dataset->labels.keys.count; i++) {
        size_t same = 0;
        while (same < count && in_class_order(&names[same], &dataset->labels.keys.items[i]) != 0)
            same++;
        if (same == count)
            names[count++] = dataset->labels.keys.items[i];
    }
    qsort(names, count, sizeof *names, in_class_order);
    return (hg_labels){names, count};
}

static int match_labels(const hg_dataset *dataset, hg_labels classes, size_t *indices,
                        hg_error *err)
{
    for (size_t i = 0; i < dataset->labels.keys.count; i++)
        if (hg_labels_find(classes, dataset->labels.keys.items[i], &indices[i], err) < 0)
            return hg_context(err, "%s: record %" PRIu64, dataset->name,
                              dataset->first_seen.items[i]);
    return 0;
}

bool hg_dataset_fits(const hg_dataset *dataset, hg_labels classes)
{
    size_t indices[HG_MAX_LABELS];
    hg_error ignored;
    return match_labels(dataset, classes, indices, &ignored) == 0;
}

int hg_dataset_resolve(hg_dataset *dataset, hg_labels classes, hg_error *err)
{
    size_t indices[HG_MAX_LABELS];
    if (match_labels(dataset, classes, indices, err) < 0)
        return -1;
    for (size_t i = 0; i < dataset->examples.count; i++) {
        hg_example *example = &dataset->examples.items[i];
        for (size_t row = 0; row < target_count(dataset, example); row++)
            if (example->targets[row] != HG_NO_TARGET)
                example->targets[row] = (int32_t)indices[example->targets[row]];
    }
    return 0;
}

void hg_dataset_free(hg_dataset *dataset)
{
    free(dataset->examples.items);
    free(dataset->starts.items);
    free(dataset->first_seen.items);
    hg_dictionary_free(&dataset->labels);
    hg_arena_free(&dataset->arena);
}
