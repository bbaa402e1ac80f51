#include "tokenizer/bpe.h"

#include "tokenizer/json_scan.h"
#include "tokenizer/private.h"

constexpr uint32_t NONE = UINT32_MAX;

constexpr int FIRST_STAND_IN = 256;
constexpr int MERGES_AT_ONCE = 32;

struct hg_bpe_merge {
    uint32_t rank;
    int32_t id;
};

struct hg_bpe_rule {
    uint64_t pair; /* 0 marks an empty slot */
    struct hg_bpe_merge merge;
};

/* A word is a linked list of these, in an array by first byte. */
struct hg_bpe_symbol {
    int32_t id;
    uint32_t end, previous, next;
    struct hg_bpe_merge with_next;
    uint64_t pair; /* its first, until that is looked up */
};

static bool spells_itself(int32_t byte)
{
    return (byte > ' ' && byte <= '~') || (byte > 0xa0 && byte <= 0xff && byte != 0xad);
}

static uint64_t pair_of(int32_t left, int32_t right)
{
    return ((uint64_t)left + 1) << 32 | (uint32_t)right;
}

static size_t hash_of(uint64_t pair)
{
    return (pair * 0x9e3779b97f4a7c15U) >> 32;
}

static struct hg_bpe_rule *home_of(const hg_bpe *model, uint64_t pair)
{
    return &model->rules[hash_of(pair) & (model->rule_slots - 1)];
}

/* The pair's slot, or the empty one where it belongs. */
static struct hg_bpe_rule *rule_for(const hg_bpe *model, uint64_t pair)
{
    for (size_t at = hash_of(pair);; at++) {
        struct hg_bpe_rule *rule = &model->rules[at & (model->rule_slots - 1)];
        if (!rule->pair || rule->pair == pair)
            return rule;
    }
}

static size_t mark_of(uint64_t pair)
{
    return hash_of(pair) >> (32 - HG_BPE_MARK_BITS);
}

static bool may_merge(const hg_bpe *model, uint64_t pair)
{
    return model->marks[mark_of(pair) / 8] >> mark_of(pair) % 8 & 1;
}

static void make_room_for_rules(hg_bpe *model, size_t count)
{
    struct hg_bpe_rule *old = model->rules;
    size_t old_slots = model->rule_slots;
    if (2 * count < old_slots)
        return;
    for (model->rule_slots = 64; model->rule_slots <= 2 * count;)
        model->rule_slots *= 2;
    model->rules = hg_alloc_aligned(model->rule_slots, sizeof *old);
    memset(model->rules, 0, model->rule_slots * sizeof *old);
    for (size_t i = 0; i < old_slots; i++)
        if (old[i].pair)
            *rule_for(model, old[i].pair) = old[i];
    free(old);
}

/* Borrows the table, which must be complete. */
static void start(hg_bpe *model, const hg_token_table *table)
{
    model->table = table;
    make_room_for_rules(model, table->ids.count);
    for (int32_t byte = 0, stand_in = FIRST_STAND_IN; byte < 256; byte++) {
        char text[4];
        size_t size =
            (size_t)utf8proc_encode_char(spells_itself(byte) ? byte : stand_in++, (uint8_t *)text);
        model->byte_ids[byte] = hg_token_table_find(table, (hg_str){text, size});
    }
}

static bool begins_word(hg_str token)
{
    return token.size && hg_bpe_spells_space(token, 0);
}

static void decode(hg_str token, hg_buffer *bytes)
{
    for (size_t at = begins_word(token) ? hg_utf8_char_at(token, 0).size : 0; at < token.size;) {
        hg_utf8_char c = hg_utf8_char_at(token, at);
        int32_t byte = c.point;
        if (c.point >= FIRST_STAND_IN) {
            int32_t stand_in = FIRST_STAND_IN;
            for (byte = 0; byte < 256 && (spells_itself(byte) || stand_in++ != c.point);)
                byte++;
        }
        if (byte < 256)
            hg_buffer_add_byte(bytes, (char)byte);
        else
            hg_buffer_add(bytes, hg_str_slice(token, at, at + c.size));
        at += c.size;
    }
}

/* Merges that are read, and whose tokens are yet to be looked up. */
typedef struct {
    hg_bpe *model;
    hg_buffer tokens, decoded;
    size_t ends[2 * MERGES_AT_ONCE + 1]; /* in `tokens`, after a 0 */
    size_t count;
} merge_reader;

static unsigned next_number(const merge_reader *r)
{
    return r->model->ranks + (unsigned)r->count / 2 + 1;
}

static int add_merges(merge_reader *r, hg_error *err)
{
    hg_bpe *model = r->model;
    hg_str all = hg_buffer_str(&r->tokens), tokens[3 * MERGES_AT_ONCE] = {};
    int32_t numbers[HG_COUNT(tokens)];
    size_t count = r->count / 2;
    r->tokens.size = r->count = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t *ends = r->ends + 2 * i;
        tokens[3 * i] = hg_str_slice(all, ends[0], ends[1]);
        tokens[3 * i + 1] = hg_str_slice(all, ends[1], ends[2]);
        tokens[3 * i + 2] = hg_str_slice(all, ends[0], ends[2]);
    }
    hg_dictionary_find_all(&model->table->tokens, tokens, 3 * count, numbers);
    make_room_for_rules(model, model->ranks + count);
    struct hg_bpe_rule rules[MERGES_AT_ONCE];
    for (size_t i = 0; i < count; i++) {
        const int32_t *n = numbers + 3 * i, *ids = model->table->ids.items;
        uint32_t rank = model->ranks++;
        if (n[0] < 0 || n[1] < 0 || n[2] < 0)
            return hg_fail(err, "merge %u: the vocabulary lacks \"%.*s\" or a part of it",
                           model->ranks, HG_BRIEF(tokens[3 * i + 2]));
        rules[i] = (struct hg_bpe_rule){pair_of(ids[n[0]], ids[n[1]]), {rank, ids[n[2]]}};
        __builtin_prefetch(home_of(model, rules[i].pair));
    }
    for (const struct hg_bpe_rule *rule = rules; rule < rules + count; rule++) {
        *rule_for(model, rule->pair) = *rule;
        model->marks[mark_of(rule->pair) / 8] |= 1 << mark_of(rule->pair) % 8;
    }
    return 0;
}

static int add_token(merge_reader *r, hg_str token, hg_error *err)
{
    hg_buffer_add(&r->tokens, token);
    r->ends[++r->count] = r->tokens.size;
    return r->count + 1 < HG_COUNT(r->ends) ? 0 : add_merges(r, err);
}

/* A fault in the merges that wait comes before the one that `rc` reports. */
static int finish_reading(merge_reader *r, int rc, hg_error *err)
{
    rc = add_merges(r, err) < 0 ? -1 : rc;
    hg_buffer_free(&r->tokens);
    hg_buffer_free(&r->decoded);
    return rc;
}

static int read_merge_line(merge_reader *r, hg_str line, hg_error *err)
{
    hg_str first;
    if (!hg_str_split(&line, ' ', &first) || !line.data)
        return hg_fail(err, "merge %u is not two tokens with a space between", next_number(r));
    return add_token(r, first, err) < 0 ? -1 : add_token(r, line, err);
}

/* merges.txt: two tokens a line, in order of rank. */
static int read_merge_lines(hg_bpe *model, hg_str text, hg_error *err)
{
    merge_reader r = {.model = model};
    int rc = 0;
    for (hg_str line; rc == 0 && hg_str_split(&text, '\n', &line);)
        if ((line = hg_str_trim(line)).size && !hg_str_starts(line, "#version"))
            rc = read_merge_line(&r, line, err);
    return finish_reading(&r, rc, err);
}

static int read_json_merge(merge_reader *r, hg_str *cursor, hg_error *err)
{
    bool pair = hg_scan_byte(cursor, '[');
    hg_str token;
    if (hg_scan_string(cursor, &r->decoded, &token)) {
        if (!pair)
            return read_merge_line(r, token, err);
        if (add_token(r, token, err) == 0 && hg_scan_byte(cursor, ',') &&
            hg_scan_string(cursor, &r->decoded, &token) && hg_scan_byte(cursor, ']'))
            return add_token(r, token, err);
    }
    return hg_fail(err, "merge %u is neither a string nor a pair of them", next_number(r));
}

/* A JSON array of such lines, or of pairs. */
static int read_json_merges(hg_bpe *model, hg_str text, hg_error *err)
{
    merge_reader r = {.model = model};
    int rc = hg_scan_byte(&text, '[') ? 0 : hg_fail(err, "the merges are not a list");
    while (rc == 0 && !hg_scan_byte(&text, ']'))
        rc = next_number(&r) > 1 && !hg_scan_byte(&text, ',')
                 ? hg_fail(err, "no comma follows merge %u", next_number(&r) - 1)
                 : read_json_merge(&r, &text, err);
    return finish_reading(&r, rc, err);
}

static int set_up(hg_tokenizer *t, const hg_tokenizer_source *source, hg_error *err)
{
    static const char *const unsupported[] = {"dropout", "continuing_subword_prefix",
                                              "end_of_word_suffix", "byte_fallback",
                                              "ignore_merges"};
    for (size_t i = 0; i < HG_COUNT(unsupported); i++) {
        const json_t *value = hg_pipeline_setting(source, "model", unsupported[i]);
        if (json_is_true(value) || json_number_value(value) > 0 || hg_json_str(value).size)
            return hg_fail(err, "tokenizer.json: %s is not supported", unsupported[i]);
    }
    if (hg_token_table_read(&t->table, source, err) < 0)
        return -1;
    start(&t->bpe, &t->table);
    int rc = source->merges_file == HG_MERGES_TXT ? read_merge_lines(&t->bpe, source->merges, err)
                                                  : read_json_merges(&t->bpe, source->merges, err);
    if (rc == 0 && !t->bpe.ranks)
        rc = hg_fail(err, "it lists no merges");
    return rc < 0 ? hg_context(err, "%s", hg_tokenizer_files[source->merges_file]) : 0;
}

void hg_bpe_free(hg_bpe *model)
{
    free(model->rules);
}

/* A binary heap of rank and place, so that a word of any length merges in n log n. */
static void enqueue(hg_bpe_scratch *scratch, uint64_t entry)
{
    size_t at = scratch->queue.count;
    hg_push(&scratch->queue, entry);
    uint64_t *heap = scratch->queue.items;
    for (; at > 0 && heap[(at - 1) / 2] > entry; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static uint64_t dequeue(hg_bpe_scratch *scratch)
{
    uint64_t *heap = scratch->queue.items, least = heap[0];
    size_t count = --scratch->queue.count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && heap[child + 1] < heap[child];
        if (heap[child] >= heap[count])
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return least;
}

/* Of the symbol and the next, with the rule on its way to the cache. 0 if there is no rule. */
static inline uint64_t pair_at(const hg_bpe *model, const struct hg_bpe_symbol *symbols,
                               uint32_t place)
{
    if (place == NONE || symbols[place].next == NONE)
        return 0;
    uint64_t pair = pair_of(symbols[place].id, symbols[symbols[place].next].id);
    pair &= -(uint64_t)may_merge(model, pair);
    __builtin_prefetch(home_of(model, pair));
    return pair;
}

static void consider_merge(const hg_bpe *model, hg_bpe_scratch *scratch, uint32_t place,
                           uint64_t pair)
{
    struct hg_bpe_merge *with_next = &scratch->symbols.items[place].with_next;
    const struct hg_bpe_rule *rule = pair ? rule_for(model, pair) : nullptr;
    with_next->rank = NONE;
    if (rule && rule->pair) {
        *with_next = rule->merge;
        enqueue(scratch, (uint64_t)with_next->rank << 32 | place);
    }
}

/* Returns the place of the first symbol. */
static uint32_t merge_word(const hg_bpe *model, hg_str word, hg_bpe_scratch *scratch)
{
    hg_reserve(&scratch->symbols, word.size);
    struct hg_bpe_symbol *symbols = scratch->symbols.items;
    uint32_t first = NONE;
    for (uint32_t place = (uint32_t)word.size; place-- > 0;) {
        int32_t id = model->byte_ids[(uint8_t)word.data[place]];
        if (id < 0)
            continue;
        symbols[place] = (struct hg_bpe_symbol){id, place + 1, NONE, first, {}, 0};
        if (first != NONE)
            symbols[first].previous = place;
        symbols[place].pair = pair_at(model, symbols, first = place);
    }
    for (uint32_t place = first; place != NONE; place = symbols[place].next)
        consider_merge(model, scratch, place, symbols[place].pair);
    while (scratch->queue.count) {
        uint64_t entry = dequeue(scratch);
        uint32_t place = (uint32_t)entry;
        struct hg_bpe_symbol *left = &symbols[place];
        if (left->with_next.rank != entry >> 32)
            continue;
        struct hg_bpe_symbol *right = &symbols[left->next];
        left->id = left->with_next.id;
        left->end = right->end;
        left->next = right->next;
        right->with_next.rank = NONE;
        if (left->next != NONE)
            symbols[left->next].previous = place;
        uint64_t before = pair_at(model, symbols, left->previous);
        consider_merge(model, scratch, place, pair_at(model, symbols, place));
        if (left->previous != NONE)
            consider_merge(model, scratch, left->previous, before);
    }
    return first;
}

/* Each piece is widened to whole characters. */
static void encode_word(const hg_tokenizer *tokenizer, hg_str text, hg_word_span word,
                        struct hg_token_scratch *scratch, hg_pieces *pieces)
{
    hg_str bytes = hg_str_slice(text, word.begin, word.end);
    for (uint32_t place = merge_word(&tokenizer->bpe, bytes, &scratch->bpe); place != NONE;) {
        const struct hg_bpe_symbol *symbol = &scratch->bpe.symbols.items[place];
        hg_piece piece = {symbol->id, word.begin + (uint32_t)hg_utf8_back(bytes, place + 1),
                          word.begin + symbol->end};
        while (piece.end < word.end && hg_utf8_continues(text.data[piece.end]))
            piece.end++;
        hg_push(pieces, piece);
        place = symbol->next;
    }
}

void hg_bpe_scratch_free(hg_bpe_scratch *scratch)
{
    free(scratch->symbols.items);
    free(scratch->queue.items);
}

const hg_token_model hg_bpe_model = {
    .type = "BPE",
    .has_merges = true,
    .set_up = set_up,
    .encode_word = encode_word,
    .begins_word = begins_word,
    .decode = decode,
};
