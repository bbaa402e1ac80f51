#include "stream/select.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "base/dictionary.h"
#include "base/file.h"
#include "base/random.h"
#include "stream/condition.h"
#include "stream/reader.h"
#include "stream/shard.h"
#include "stream/spool.h"
#include "stream/writer.h"

constexpr int MAX_BALANCED_VALUES = 1 << 16;

/* Counts records, and a run of records of one group as one. */
typedef struct {
    uint64_t count, group;
} unit_counter;

/* Draws exactly `wanted` of the `left` items to come, each as likely as any other. */
typedef struct {
    uint64_t wanted, left;
} quota;

typedef struct {
    hg_condition condition;
    bool met_field;
} test;

typedef struct {
    const hg_selection *chosen;
    const hg_job *job;
    hg_reader *reader;
    HG_VECTOR(hg_writer *) writers; /* of the shards from shard.index on */
    hg_arena arena;
    hg_buffer scratch;
    hg_random random;

    HG_VECTOR(test) tests;
    uint64_t dropped_errors; /* by the tests */
    hg_split split;
    hg_share shard, earlier_shard;
    uint64_t last_row;
    hg_dictionary named_fields;

    hg_dictionary seen, values; /* of --unique, and of --balance */
    HG_VECTOR(quota) quotas;    /* by value */
    hg_spool to_balance, to_sample;
    unit_counter sampled, passed;
} selector;

static bool is_error(const hg_record *rec)
{
    return hg_record_has(rec, "error");
}

/* Valid until the scratch buffer is next used. */
static hg_str key_of(selector *s, const hg_record *rec, const char *field)
{
    s->scratch.size = 0;
    hg_value_show(hg_record_value(rec, field), &s->scratch);
    return hg_buffer_str(&s->scratch);
}

/* 0 for a record without a group. */
static uint64_t group_of(selector *s, const hg_record *rec)
{
    hg_str group = key_of(s, rec, "group");
    return group.size ? hg_str_hash(group, 0) >> 1 | UINT64_C(1) << 63 : 0;
}

static bool starts_unit(selector *s, unit_counter *units, const hg_record *rec)
{
    uint64_t group = group_of(s, rec);
    bool starts = !group || group != units->group;
    units->group = group;
    units->count += starts;
    return starts;
}

static bool draw(selector *s, quota *q)
{
    bool drawn = hg_random_below(&s->random, q->left--) < q->wanted;
    q->wanted -= drawn;
    return drawn;
}

static bool passes_tests(selector *s, const hg_record *rec)
{
    bool passes = true;
    for (test *t = s->tests.items; t != s->tests.items + s->tests.count; t++) {
        t->met_field = t->met_field || hg_record_has(rec, t->condition.field);
        passes = passes && hg_condition_holds(&t->condition, rec, &s->scratch);
    }
    s->dropped_errors += !passes && is_error(rec);
    return passes;
}

/* 1, 0 or -1. */
static int in_split(selector *s, const hg_record *rec, hg_error *err)
{
    if (!s->split.count)
        return 1;
    hg_str key = key_of(s, rec, hg_record_has(rec, "group") ? "group" : "source");
    if (!key.size && !is_error(rec))
        return hg_fail(err, "no \"source\" to split by: rec-import makes it");
    if (!key.size) /* so that an unreadable row is counted in just one part */
        hg_value_show((hg_value){.type = HG_INT, .integer = (int64_t)hg_record_seq(rec).row},
                      &s->scratch);
    return hg_split_wants(&s->split, hg_buffer_str(&s->scratch));
}

static bool in_fraction(selector *s, const hg_record *rec)
{
    uint64_t group = group_of(s, rec);
    hg_seq seq = hg_record_seq(rec);
    hg_random random = {
        hg_seed_for(s->job->seed, group ? group : hg_seed_for(seq.row, seq.variant))};
    return hg_random_unit(&random) < s->chosen->sample;
}

/* Shard j of M within shard i of N is shard i + N j of N M. */
static uint64_t shard_of(selector *s, const hg_record *rec)
{
    uint64_t group = group_of(s, rec), key = group ? group : hg_record_seq(rec).row - 1;
    return key / s->earlier_shard.count % s->shard.count;
}

static bool keeps_field(const selector *s, hg_str name)
{
    bool named = hg_dictionary_find(&s->named_fields, name) >= 0;
    return s->chosen->drop ? !named : named;
}

static void strip(const selector *s, hg_record *rec)
{
    size_t kept = 0;
    for (size_t i = 0; i < rec->count; i++)
        if (keeps_field(s, rec->fields[i].name))
            rec->fields[kept++] = rec->fields[i];
    rec->count = kept;
}

/* The merge would find this too, but only after all the work on the shards. */
static int check_order(selector *s, const hg_record *rec, hg_error *err)
{
    uint64_t before = s->last_row;
    s->last_row = hg_record_seq(rec).row;
    if (!hg_record_has(rec, "seq"))
        return hg_fail(err, "no \"seq\" to merge the shards by");
    return s->last_row < before ? hg_fail(err, HG_OUT_OF_ORDER) : 0;
}

static int emit(selector *s, hg_record *rec, hg_error *err)
{
    if (s->chosen->head != HG_NO_LIMIT)
        starts_unit(s, &s->passed, rec);
    uint64_t place = s->shard.count > 1 ? shard_of(s, rec) - s->shard.index : 0;
    if (s->passed.count > s->chosen->head || place >= s->writers.count)
        return 0;
    if (s->named_fields.keys.count)
        strip(s, rec);
    if (s->chosen->shards && check_order(s, rec, err) < 0)
        return -1;
    return hg_writer_put(s->writers.items[place], rec, err);
}

static int sample(selector *s, hg_record *rec, hg_error *err)
{
    if (s->chosen->sample >= 1) {
        starts_unit(s, &s->sampled, rec);
        return hg_spool_put(&s->to_sample, rec, err);
    }
    return s->chosen->sample < 0 || in_fraction(s, rec) ? emit(s, rec, err) : 0;
}

static quota *quota_of(selector *s, const hg_record *rec)
{
    s->scratch.size = 0;
    hg_field_key(rec, s->chosen->balance, &s->scratch);
    size_t value = (size_t)hg_dictionary_add(&s->values, hg_buffer_str(&s->scratch));
    if (value == s->quotas.count)
        hg_push(&s->quotas, (quota){});
    return &s->quotas.items[value];
}

/* A record without the field is a copy of no other. */
static bool is_first(selector *s, const hg_record *rec)
{
    if (!s->chosen->unique || !hg_record_has(rec, s->chosen->unique))
        return true;
    size_t known = s->seen.keys.count;
    return (size_t)hg_dictionary_add(&s->seen, key_of(s, rec, s->chosen->unique)) == known;
}

static int balance(selector *s, hg_record *rec, hg_error *err)
{
    const char *field = s->chosen->balance;
    if (!field)
        return sample(s, rec, err);
    if (!is_error(rec)) {
        hg_str unused;
        if (!hg_record_has(rec, field))
            return hg_record_get_text(rec, field, &unused, err); /* for its message */
        quota_of(s, rec)->left++;
    }
    if (s->quotas.count > MAX_BALANCED_VALUES)
        return hg_fail(err, "\"%s\" has more than the limit of %d values to balance", field,
                       MAX_BALANCED_VALUES);
    return hg_spool_put(&s->to_balance, rec, err);
}

static int finish_balance(selector *s, hg_error *err)
{
    uint64_t rarest = UINT64_MAX;
    for (size_t i = 0; i < s->quotas.count; i++)
        rarest = HG_MIN(rarest, s->quotas.items[i].left);
    for (size_t i = 0; i < s->quotas.count; i++)
        s->quotas.items[i].wanted = rarest;
    if (s->quotas.count == 1)
        hg_notice("nothing to balance: every record has the same \"%s\"", s->chosen->balance);
    hg_record *rec;
    int got;
    while ((got = hg_spool_next(&s->to_balance, &rec, err)) > 0)
        if ((is_error(rec) || draw(s, quota_of(s, rec))) && sample(s, rec, err) < 0)
            return -1;
    return got;
}

static int finish_sample(selector *s, hg_error *err)
{
    quota q = {(uint64_t)HG_MAX(s->chosen->sample, 0), s->sampled.count};
    unit_counter units = {};
    bool drawn = false;
    hg_record *rec;
    int got;
    while ((got = hg_spool_next(&s->to_sample, &rec, err)) > 0) {
        if (starts_unit(s, &units, rec))
            drawn = draw(s, &q);
        if (drawn && emit(s, rec, err) < 0)
            return -1;
    }
    return got;
}

static void report_tests(const selector *s)
{
    if (s->dropped_errors)
        hg_notice("--where dropped %" PRIu64 " error record%s", s->dropped_errors,
                  s->dropped_errors == 1 ? "" : "s");
    for (size_t i = 0; i < s->tests.count; i++) {
        const hg_condition *condition = &s->tests.items[i].condition;
        const char *maker = hg_field_maker(hg_str_of(condition->field));
        if (s->tests.items[i].met_field || strcmp(condition->field, "error") == 0)
            continue;
        if (maker)
            hg_notice("no record has \"%s\": pipe through %s first", condition->field, maker);
        else
            hg_notice("no record has \"%s\"", condition->field);
    }
}

static char *shard_path(const selector *s, size_t index)
{
    return hg_format("%s/%zu.hgs", s->job->output, index);
}

/* An earlier run's last shard goes first. If this run then stops, the folder lacks a shard, and
 * cannot pass for a whole set while it holds some of each run. */
static int finish_writers(selector *s, hg_error *err)
{
    if (s->writers.count > 1) {
        char *last = shard_path(s, s->writers.count - 1);
        int rc =
            unlink(last) < 0 && errno != ENOENT ? hg_fail(err, "%s: %s", last, strerror(errno)) : 0;
        free(last);
        if (rc < 0)
            return -1;
    }
    for (size_t i = 0; i < s->writers.count; i++)
        if (hg_writer_finish(s->writers.items[i], err) < 0)
            return -1;
    return 0;
}

static int select_records(selector *s, hg_error *err)
{
    hg_record *rec;
    int got;
    bool any = false;
    while ((got = hg_reader_next(s->reader, nullptr, &rec, err)) > 0) {
        any = true;
        int wanted = passes_tests(s, rec) ? in_split(s, rec, err) : 0;
        if (wanted < 0 || (wanted && is_first(s, rec) && balance(s, rec, err) < 0))
            return hg_reader_blame(s->reader, rec, err);
        if (!s->chosen->shards && hg_reader_paused(s->reader) &&
            hg_writer_flush(s->writers.items[0], err) < 0)
            return -1;
    }
    if (got < 0 || finish_balance(s, err) < 0 || finish_sample(s, err) < 0)
        return -1;
    if (any)
        report_tests(s);
    return finish_writers(s, err);
}

static int parse_split(selector *s, hg_error *err)
{
    const hg_selection *chosen = s->chosen;
    hg_share fold;
    if (chosen->parts && (chosen->fold || !chosen->split))
        return hg_misuse(err, "--parts goes with --split, and not with --fold");
    if (!chosen->fold)
        return chosen->split
                   ? hg_split_by_parts(&s->split, chosen->split,
                                       chosen->parts ? chosen->parts : HG_DEFAULT_PARTS, err)
                   : 0;
    if (hg_share_parse(&fold, chosen->fold, err) < 0)
        return hg_context(err, "--fold");
    return hg_split_by_fold(&s->split, chosen->split ? chosen->split : "test", fold, err);
}

static int parse_selection(selector *s, hg_error *err)
{
    const hg_selection *chosen = s->chosen;
    hg_reserve(&s->tests, chosen->where.count);
    for (; s->tests.count < chosen->where.count; s->tests.count++) {
        test *t = &s->tests.items[s->tests.count];
        t->met_field = false;
        if (hg_condition_parse(&t->condition, chosen->where.items[s->tests.count], &s->arena, err) <
            0)
            return hg_context(err, "--where");
    }
    if (chosen->sample > 1 && chosen->sample != floor(chosen->sample))
        return hg_misuse(err, "--sample takes a fraction below 1 or a whole number of records");
    if (chosen->shard && hg_share_parse(&s->shard, chosen->shard, err) < 0)
        return hg_context(err, "--shard");
    if (chosen->shards && (chosen->shard || !s->job->output || strcmp(s->job->output, "-") == 0))
        return hg_misuse(err, "--shards goes with -o FOLDER, and not with --shard");
    if (chosen->shards)
        s->shard.count = chosen->shards;
    if (chosen->drop && chosen->fields)
        return hg_misuse(err, "give --drop or --fields, not both");
    const char *names = chosen->drop ? chosen->drop : chosen->fields;
    for (hg_str rest = {names, names ? strlen(names) : 0}, name; hg_str_split(&rest, ',', &name);)
        hg_dictionary_add(&s->named_fields, hg_str_trim(name));
    if (chosen->fields)
        hg_dictionary_add(&s->named_fields, hg_str_of("error"));
    return parse_split(s, err);
}

/* A nullptr path is stdout. */
static int add_writer(selector *s, hg_header *header, const char *path, hg_error *err)
{
    hg_share outer = s->earlier_shard;
    uint64_t index = s->shard.index + s->writers.count;
    hg_header_set_shard(
        header, (hg_share){outer.index + outer.count * index, outer.count * s->shard.count});
    hg_job job = *s->job;
    job.output = path;
    hg_writer *writer = hg_writer_open(&job, header, false, err);
    if (!writer)
        return -1;
    header->stages.count--; /* the next writer adds this stage again */
    hg_push(&s->writers, writer);
    return 0;
}

static int open_writers(selector *s, hg_header *header, hg_error *err)
{
    if (!s->chosen->shards)
        return add_writer(s, header, s->job->output, err);
    hg_allow_many_files();
    int rc = hg_make_folders(s->job->output, err);
    for (size_t i = 0; rc == 0 && i < s->chosen->shards; i++) {
        char *path = shard_path(s, i);
        rc = add_writer(s, header, path, err);
        free(path);
    }
    return rc;
}

static int select_stream(selector *s, hg_error *err)
{
    if (parse_selection(s, err) < 0 || !(s->reader = hg_reader_open(nullptr, err)))
        return -1;
    hg_header *header = hg_reader_header(s->reader);
    s->earlier_shard = hg_header_shard(header);
    if (s->earlier_shard.count * s->shard.count > HG_MAX_SHARES)
        return hg_fail(err, "the stream is a shard already, and the limit is %d in all",
                       HG_MAX_SHARES);
    if (s->named_fields.keys.count)
        strip(s, header->derived);
    return open_writers(s, header, err) < 0 ? -1 : select_records(s, err);
}

int hg_select(const hg_selection *selection, const hg_job *job, hg_error *err)
{
    selector s = {.chosen = selection, .job = job, .random = {job->seed}, .shard = {0, 1}};
    int rc = select_stream(&s, err);
    for (size_t i = 0; i < s.writers.count; i++)
        hg_writer_free(s.writers.items[i]);
    free(s.writers.items);
    hg_reader_free(s.reader);
    hg_arena_free(&s.arena);
    hg_buffer_free(&s.scratch);
    hg_dictionary_free(&s.named_fields);
    hg_dictionary_free(&s.seen);
    hg_dictionary_free(&s.values);
    hg_spool_free(&s.to_balance);
    hg_spool_free(&s.to_sample);
    free(s.tests.items);
    free(s.quotas.items);
    return rc;
}
