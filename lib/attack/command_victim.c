/* Any program as the victim: one JSON line out for each query, and one back. */
#include "attack/victim.h"

#include <float.h>
#include <math.h>
#include <pthread.h>

#include "base/coprocess.h"
#include "base/dictionary.h"
#include "stream/json.h"

constexpr int MOST_CLASSES = 1 << 16;

/* One process serves all threads, since it may hold a large model or a whole GPU. */
typedef struct {
    pthread_mutex_t lock;
    hg_coprocess *child;
    double timeout;
    hg_dictionary classes;
    int64_t next_id;
    hg_buffer request, packed;
    bool broken;
    hg_error fault;
} connection;

typedef struct {
    hg_victim victim;
    connection *shared;
    bool is_copy;
} command_victim;

static void write_request(connection *c, const hg_query *queries, size_t count)
{
    c->request.size = 0;
    for (size_t i = 0; i < count; i++) {
        hg_buffer_printf(&c->request, "{\"id\":%" PRId64, c->next_id + (int64_t)i);
        for (size_t side = 0; side < 2 && queries[i].texts[side].data; side++) {
            hg_buffer_add(&c->request, hg_str_of(side ? ",\"text2\":" : ",\"text\":"));
            hg_text_show_json(queries[i].texts[side], &c->request);
        }
        hg_buffer_add(&c->request, hg_str_of("}\n"));
    }
}

static int by_name(const void *a, const void *b)
{
    return hg_str_compare(*(const hg_str *)a, *(const hg_str *)b);
}

/* Names are sorted, since programs often list classes in the order of their scores. */
static void learn_classes(connection *c, hg_value scores, hg_str items)
{
    hg_str *names = hg_alloc(scores.count, sizeof *names);
    for (size_t i = 0; scores.type == HG_MAP && i < scores.count; i++) {
        names[i] = hg_value_next(&items).text;
        hg_value_skip(&items);
    }
    qsort(names, scores.count, sizeof *names, by_name);
    for (size_t i = 0; i < scores.count; i++) {
        char *number = hg_format("%zu", i);
        hg_dictionary_add(&c->classes, scores.type == HG_MAP ? names[i] : hg_str_of(number));
        free(number);
    }
    free(names);
}

/* From a list in the classes' order, or an object from their names. nullptr on failure. */
static float *read_scores(connection *c, hg_str items, hg_arena *arena, hg_error *err)
{
    hg_value scores = hg_value_next(&items);
    if (scores.count < 2 || scores.count > MOST_CLASSES) {
        hg_fail(err, "expected scores for 2 to %d classes", MOST_CLASSES);
        return nullptr;
    }
    if (!c->classes.keys.count)
        learn_classes(c, scores, items);
    size_t classes = c->classes.keys.count, filled = 0;
    float *values = hg_arena_alloc(arena, classes, sizeof *values);
    for (size_t i = 0; i < classes; i++)
        values[i] = NAN;
    for (; scores.count == classes && filled < classes; filled++) {
        int32_t class = scores.type == HG_MAP
                            ? hg_dictionary_find(&c->classes, hg_value_next(&items).text)
                            : (int32_t)filled;
        hg_value score = hg_value_next(&items);
        if (class < 0 || !isnan(values[class]) || !hg_value_is_number(score) ||
            !(fabs(score.real) <= FLT_MAX))
            break;
        values[class] = (float)score.real;
    }
    if (filled == classes)
        return values;
    hg_fail(err, "expected one finite number for each of the %zu classes", classes);
    return nullptr;
}

static int take_logarithms(float *probabilities, size_t classes, hg_error *err)
{
    double sum = 0;
    for (size_t i = 0; i < classes; i++) {
        sum += probabilities[i] < 0 ? INFINITY : probabilities[i];
        probabilities[i] = logf(fmaxf(probabilities[i], FLT_MIN));
    }
    return fabs(sum - 1) <= 0.05
               ? 0
               : hg_fail(err, "probabilities must add up to 1; other scores go in \"logits\"");
}

static int read_answer(connection *c, hg_str line, hg_arena *arena, hg_answer *answer,
                       hg_error *err)
{
    c->packed.size = 0;
    if (hg_str_valid_utf8(line) != line.size)
        return hg_fail(err, "not UTF-8");
    if (hg_pack_json(&c->packed, line, err) < 0)
        return -1;
    hg_str scores = hg_buffer_str(&c->packed), cursor = scores;
    bool probabilities = true;
    *answer = (hg_answer){};
    if (hg_value_next(&cursor).type == HG_MAP) {
        const hg_record *reply = hg_record_parse(arena, scores, err);
        int64_t id = c->next_id;
        if (!reply || (hg_record_has(reply, "id") && hg_record_get_int(reply, "id", &id, err) < 0))
            return -1;
        if (id != c->next_id)
            return hg_fail(err, "expected the answer to id %" PRId64, c->next_id);
        probabilities = !hg_record_has(reply, "logits");
        const hg_field *field = hg_record_find(reply, probabilities ? "probabilities" : "logits");
        if (!field)
            return hg_fail(err, "no \"probabilities\" or \"logits\"");
        scores = field->packed;
        answer->alarm = hg_record_is_true(reply, "flagged");
    }
    float *values = read_scores(c, scores, arena, err);
    answer->logits = values;
    if (!values)
        return -1;
    return probabilities ? take_logarithms(values, c->classes.keys.count, err) : 0;
}

static int converse(connection *c, const hg_query *queries, size_t count, hg_arena *arena,
                    hg_answer *answers, hg_error *err)
{
    write_request(c, queries, count);
    hg_str rest, line;
    if (hg_coprocess_exchange(c->child, hg_buffer_str(&c->request), count, c->timeout, &rest, err) <
        0)
        return -1;
    for (size_t i = 0; i < count && hg_str_split(&rest, '\n', &line); i++, c->next_id++)
        if (read_answer(c, line, arena, &answers[i], err) < 0)
            return hg_context(err, "it answered `%.*s`", HG_BRIEF(line));
    return 0;
}

static hg_labels labels_of(const connection *c)
{
    return (hg_labels){c->classes.keys.items, c->classes.keys.count};
}

static int check_command(const hg_victim *victim, hg_error *err)
{
    const connection *c = ((const command_victim *)victim)->shared;
    if (!c->broken)
        return 0;
    *err = c->fault;
    return hg_context(err, "the victim command");
}

/* After one fault, answers could be matched to the wrong queries, so none is trusted again. */
static int ask_command(hg_victim *victim, const hg_query *queries, size_t count, hg_arena *arena,
                       hg_answer *answers, hg_error *err)
{
    connection *c = ((command_victim *)victim)->shared;
    pthread_mutex_lock(&c->lock);
    c->broken = c->broken || converse(c, queries, count, arena, answers, &c->fault) < 0;
    victim->labels = labels_of(c);
    int rc = check_command(victim, err);
    pthread_mutex_unlock(&c->lock);
    return rc;
}

static hg_victim *copy_command(const hg_victim *victim)
{
    command_victim *copy = hg_alloc(1, sizeof *copy);
    *copy = *(const command_victim *)victim;
    copy->is_copy = true;
    return &copy->victim;
}

static void free_command(hg_victim *victim)
{
    command_victim *v = (command_victim *)victim;
    connection *c = v->shared;
    if (!v->is_copy) {
        hg_coprocess_free(c->child);
        hg_dictionary_free(&c->classes);
        hg_buffer_free(&c->request);
        hg_buffer_free(&c->packed);
        pthread_mutex_destroy(&c->lock);
        free(c);
    }
    free(v);
}

static int name_classes(connection *c, const char *names, hg_error *err)
{
    size_t count = 0;
    bool valid = true;
    for (hg_str rest = hg_str_of(names), name; hg_str_split(&rest, ',', &name); count++) {
        name = hg_str_trim(name);
        valid &= name.size && hg_str_valid_utf8(name) == name.size;
        hg_dictionary_add(&c->classes, name);
    }
    return valid && count >= 2 && count == c->classes.keys.count
               ? 0
               : hg_misuse(err, "--classes takes two or more different names");
}

hg_victim *hg_command_victim_open(const hg_command_request *request, hg_error *err)
{
    connection *c = hg_alloc(1, sizeof *c);
    *c = (connection){.lock = PTHREAD_MUTEX_INITIALIZER, .timeout = request->timeout, .next_id = 1};
    command_victim *v = hg_alloc(1, sizeof *v);
    *v = (command_victim){
        {.ask = ask_command, .check = check_command, .copy = copy_command, .free = free_command},
        .shared = c};
    if ((request->classes && name_classes(c, request->classes, err) < 0) ||
        !(c->child = hg_coprocess_start(request->command, err))) {
        free_command(&v->victim);
        return nullptr;
    }
    v->victim.labels = labels_of(c);
    return &v->victim;
}
