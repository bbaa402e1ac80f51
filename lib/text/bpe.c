#include "text/bpe.h"

#include "text/json_scan.h"
#include "text/token_characters.h"

#define NONE UINT32_MAX

enum { FIRST_STAND_IN = 256 };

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
};

static bool spells_itself(int32_t byte)
{
    return (byte > ' ' && byte <= '~') || (byte > 0xa0 && byte <= 0xff && byte != 0xad);
}

static uint64_t pair_of(int32_t left, int32_t right)
{
    return ((uint64_t)left + 1) << 32 | (uint32_t)right;
}

/* The pair's slot, or the empty one where it belongs. */
static struct hg_bpe_rule *rule_for(const hg_bpe *model, uint64_t pair)
{
    for (size_t at = (pair * 0x9e3779b97f4a7c15U) >> 32;; at++) {
        struct hg_bpe_rule *rule = &model->rules[at & (model->rule_slots - 1)];
        if (!rule->pair || rule->pair == pair)
            return rule;
    }
}

static void make_room_for_rules(hg_bpe *model, size_t count)
{
    struct hg_bpe_rule *old = model->rules;
    size_t old_slots = model->rule_slots;
    if (2 * count < old_slots)
        return;
    for (model->rule_slots = 64; model->rule_slots <= 2 * count;)
        model->rule_slots *= 2;
    model->rules = hg_alloc(model->rule_slots, sizeof *old);
    for (size_t i = 0; i < old_slots; i++)
        if (old[i].pair)
            *rule_for(model, old[i].pair) = old[i];
    free(old);
}

void hg_bpe_init(hg_bpe *model, const hg_token_table *table)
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

void hg_bpe_decode(hg_str token, hg_buffer *bytes)
{
    for (size_t at = 0; at < token.size;) {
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

/* `joined` is the two tokens end to end, and the first has `split` bytes. */
static int add_merge(hg_bpe *model, hg_str joined, size_t split, hg_error *err)
{
    int32_t pair[2] = {hg_token_table_find(model->table, hg_str_slice(joined, 0, split)),
                       hg_token_table_find(model->table, hg_str_slice(joined, split, joined.size))};
    struct hg_bpe_merge merge = {model->ranks++, hg_token_table_find(model->table, joined)};
    if (pair[0] < 0 || pair[1] < 0 || merge.id < 0)
        return hg_fail(err, "merge %u: the vocabulary lacks \"%.*s\" or a part of it", model->ranks,
                       HG_BRIEF(joined));
    make_room_for_rules(model, model->ranks);
    uint64_t key = pair_of(pair[0], pair[1]);
    *rule_for(model, key) = (struct hg_bpe_rule){key, merge};
    return 0;
}

static int add_merge_line(hg_bpe *model, hg_str line, hg_buffer *joined, hg_error *err)
{
    const char *space = memchr(line.data, ' ', line.size);
    if (!space)
        return hg_fail(err, "merge %u is not two tokens with a space between", model->ranks + 1);
    size_t split = (size_t)(space - line.data);
    joined->size = 0;
    hg_buffer_add(joined, hg_str_slice(line, 0, split));
    hg_buffer_add(joined, hg_str_slice(line, split + 1, line.size));
    return add_merge(model, hg_buffer_str(joined), split, err);
}

int hg_bpe_read_lines(hg_bpe *model, hg_str text, hg_error *err)
{
    hg_buffer joined = {0};
    int rc = 0;
    for (hg_str line; rc == 0 && hg_str_split(&text, '\n', &line);)
        if ((line = hg_str_trim(line)).size && !hg_str_starts(line, "#version"))
            rc = add_merge_line(model, line, &joined, err);
    hg_buffer_free(&joined);
    return rc;
}

static int read_json_merge(hg_bpe *model, hg_str *cursor, hg_buffer *decoded, hg_buffer *joined,
                           hg_error *err)
{
    bool pair = hg_scan_byte(cursor, '[');
    hg_str token;
    if (hg_scan_string(cursor, decoded, &token)) {
        if (!pair)
            return add_merge_line(model, token, joined, err);
        size_t split = token.size;
        joined->size = 0;
        hg_buffer_add(joined, token);
        if (hg_scan_byte(cursor, ',') && hg_scan_string(cursor, decoded, &token) &&
            hg_scan_byte(cursor, ']')) {
            hg_buffer_add(joined, token);
            return add_merge(model, hg_buffer_str(joined), split, err);
        }
    }
    return hg_fail(err, "merge %u is neither a string nor a pair of them", model->ranks + 1);
}

int hg_bpe_read_json(hg_bpe *model, hg_str text, hg_error *err)
{
    hg_buffer decoded = {0}, joined = {0};
    int rc = hg_scan_byte(&text, '[') ? 0 : hg_fail(err, "the merges are not a list");
    while (rc == 0 && !hg_scan_byte(&text, ']'))
        rc = model->ranks && !hg_scan_byte(&text, ',')
                 ? hg_fail(err, "no comma follows merge %u", model->ranks)
                 : read_json_merge(model, &text, &decoded, &joined, err);
    hg_buffer_free(&decoded);
    hg_buffer_free(&joined);
    return rc;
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

static void consider_merge(const hg_bpe *model, hg_bpe_scratch *scratch, uint32_t place)
{
    struct hg_bpe_symbol *symbols = scratch->symbols.items, *symbol = &symbols[place];
    symbol->with_next.rank = NONE;
    if (symbol->next == NONE)
        return;
    const struct hg_bpe_rule *rule = rule_for(model, pair_of(symbol->id, symbols[symbol->next].id));
    if (rule->pair) {
        symbol->with_next = rule->merge;
        enqueue(scratch, (uint64_t)symbol->with_next.rank << 32 | place);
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
        symbols[place] = (struct hg_bpe_symbol){id, place + 1, NONE, first, {0}};
        if (first != NONE)
            symbols[first].previous = place;
        consider_merge(model, scratch, first = place);
    }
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
        consider_merge(model, scratch, place);
        if (left->previous != NONE)
            consider_merge(model, scratch, left->previous);
    }
    return first;
}

static void add_word(const hg_bpe *model, hg_str text, uint32_t begin, uint32_t end,
                     hg_bpe_scratch *scratch, hg_pieces *pieces)
{
    hg_str word = hg_str_slice(text, begin, end);
    for (uint32_t place = merge_word(model, word, scratch); place != NONE;) {
        const struct hg_bpe_symbol *symbol = &scratch->symbols.items[place];
        hg_piece piece = {symbol->id, begin + (uint32_t)hg_utf8_back(word, place + 1),
                          begin + symbol->end};
        while (piece.end < end && hg_utf8_continues(text.data[piece.end]))
            piece.end++;
        hg_push(pieces, piece);
        place = symbol->next;
    }
}

typedef enum { LETTER, NUMBER, SPACE, OTHER } kind;

static bool is_ascii_letter(int32_t point)
{
    return (unsigned)((point | 0x20) - 'a') < 26;
}

/* Of the character at *at, which it moves past. */
static inline kind take_kind(hg_str text, size_t *at)
{
    hg_utf8_char c = hg_utf8_char_at(text, *at);
    *at += c.size;
    if (is_ascii_letter(c.point))
        return LETTER;
    if (hg_is_white_space(c.point))
        return SPACE;
    unsigned flags = hg_char_flags(c.point);
    return flags & HG_CHAR_LETTER ? LETTER : flags & HG_CHAR_NUMBER ? NUMBER : OTHER;
}

/* A word is a contraction's ending, or a run of one kind of character after an optional space. */
static size_t word_end(hg_str text, size_t begin)
{
    static const char *const endings[] = {"'s", "'t", "'re", "'ve", "'m", "'ll", "'d"};
    for (size_t i = 0; text.data[begin] == '\'' && i < HG_COUNT(endings); i++)
        if (hg_str_starts(hg_str_slice(text, begin, text.size), endings[i]))
            return begin + strlen(endings[i]);

    size_t last = begin + (text.data[begin] == ' ' && begin + 1 < text.size), end = last;
    kind run = take_kind(text, &end);
    while (run == LETTER && end < text.size && is_ascii_letter((uint8_t)text.data[end]))
        end++;
    for (size_t next = end; end < text.size && take_kind(text, &next) == run; end = next)
        last = end;
    /* White space leaves its last character to what follows. */
    return run == SPACE && end < text.size && last > begin ? last : end;
}

void hg_bpe_encode(const hg_bpe *model, hg_str text, size_t enough, hg_word_cache *cache,
                   hg_bpe_scratch *scratch, hg_pieces *pieces)
{
    size_t first = pieces->count;
    hg_str spaced = text;
    if (model->add_prefix_space && text.size && *text.data != ' ') {
        scratch->prefixed.size = 0;
        hg_buffer_add_byte(&scratch->prefixed, ' ');
        hg_buffer_add(&scratch->prefixed, text);
        spaced = hg_buffer_str(&scratch->prefixed);
    }
    for (uint32_t begin = 0, end; begin < spaced.size && pieces->count <= enough; begin = end) {
        end = (uint32_t)word_end(spaced, begin);
        hg_word_place place;
        if (hg_word_cache_recall(cache, spaced, begin, end, pieces, &place))
            continue;
        add_word(model, spaced, begin, end, scratch, pieces);
        hg_word_cache_keep(&place, pieces);
    }
    /* A space that was put in front counts as part of the first character. */
    for (size_t i = first; spaced.size > text.size && i < pieces->count; i++) {
        hg_piece *piece = &pieces->items[i];
        piece->begin -= piece->begin > 0;
        piece->end = piece->end > 1 ? piece->end - 1 : hg_utf8_char_at(text, 0).size;
    }
}

void hg_bpe_scratch_free(hg_bpe_scratch *scratch)
{
    free(scratch->symbols.items);
    free(scratch->queue.items);
    hg_buffer_free(&scratch->prefixed);
}
