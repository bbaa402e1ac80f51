#include "text/bpe.h"

#include "text/json_scan.h"
#include "text/token_characters.h"

#define NONE UINT32_MAX

enum { FIRST_STAND_IN = 256 };

struct hg_bpe_merge {
    uint32_t rank;
    int32_t id;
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

void hg_bpe_init(hg_bpe *model, const hg_token_table *table)
{
    model->table = table;
    model->merges_whole = hg_alloc(table->texts.count, sizeof *model->merges_whole);
    for (int32_t byte = 0, stand_in = FIRST_STAND_IN; byte < 256; byte++) {
        char *text = model->bytes[byte].text;
        size_t size =
            (size_t)utf8proc_encode_char(spells_itself(byte) ? byte : stand_in++, (uint8_t *)text);
        model->bytes[byte].size = (uint8_t)size;
        model->bytes[byte].id = hg_token_table_find(table, (hg_str){text, size});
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
    size_t number = (size_t)hg_dictionary_add(&model->pairs, (hg_str){(char *)pair, sizeof pair});
    hg_reserve(&model->merges, number + 1);
    model->merges.count = model->pairs.keys.count;
    model->merges.items[number] = merge;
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
    hg_dictionary_free(&model->pairs);
    free(model->merges.items);
    free(model->merges_whole);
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
    int32_t pair[2] = {symbol->id, symbols[symbol->next].id};
    int32_t number = hg_dictionary_find(&model->pairs, (hg_str){(char *)pair, sizeof pair});
    if (number >= 0) {
        symbol->with_next = model->merges.items[number];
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
        int32_t id = model->bytes[(uint8_t)word.data[place]].id;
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

/* The token that spells the whole word, or -1. */
static int32_t whole_token(const hg_bpe *model, hg_str word)
{
    if (word.size > model->table->longest)
        return -1;
    char spelling[2 * HG_MAX_TOKEN_BYTES];
    size_t size = 0;
    for (size_t i = 0; i < word.size; i++) {
        uint8_t byte = (uint8_t)word.data[i];
        memcpy(spelling + size, model->bytes[byte].text, 2);
        size += model->bytes[byte].size;
    }
    return hg_token_table_find(model->table, (hg_str){spelling, size});
}

static void add_word(const hg_bpe *model, hg_str text, uint32_t begin, uint32_t end,
                     hg_bpe_scratch *scratch, hg_pieces *pieces)
{
    hg_str word = hg_str_slice(text, begin, end);
    int32_t whole = whole_token(model, word);
    if (whole >= 0 && atomic_load_explicit(&model->merges_whole[whole], memory_order_relaxed)) {
        hg_push(pieces, (hg_piece){whole, begin, end});
        return;
    }
    for (uint32_t place = merge_word(model, word, scratch); place != NONE;) {
        const struct hg_bpe_symbol *symbol = &scratch->symbols.items[place];
        if (symbol->id == whole && place == 0 && symbol->end == word.size)
            atomic_store_explicit(&model->merges_whole[whole], true, memory_order_relaxed);
        hg_piece piece = {symbol->id, begin + (uint32_t)hg_utf8_back(word, place + 1),
                          begin + symbol->end};
        while (piece.end < end && hg_utf8_continues(text.data[piece.end]))
            piece.end++;
        hg_push(pieces, piece);
        place = symbol->next;
    }
}

typedef enum { LETTER, NUMBER, SPACE, OTHER } kind;

/* Of the character at *at, which it moves past. */
static inline kind take_kind(hg_str text, size_t *at)
{
    hg_utf8_char c = hg_utf8_char_at(text, *at);
    *at += c.size;
    if ((unsigned)((c.point | 0x20) - 'a') < 26)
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
    for (size_t next = end; end < text.size && take_kind(text, &next) == run; end = next)
        last = end;
    /* White space leaves its last character to what follows. */
    return run == SPACE && end < text.size && last > begin ? last : end;
}

void hg_bpe_encode(const hg_bpe *model, hg_str text, size_t enough, hg_bpe_scratch *scratch,
                   hg_pieces *pieces)
{
    size_t first = pieces->count;
    hg_str spaced = text;
    if (model->add_prefix_space && text.size && *text.data != ' ') {
        scratch->prefixed.size = 0;
        hg_buffer_add_byte(&scratch->prefixed, ' ');
        hg_buffer_add(&scratch->prefixed, text);
        spaced = hg_buffer_str(&scratch->prefixed);
    }
    for (size_t begin = 0, end; begin < spaced.size && pieces->count <= enough; begin = end) {
        end = word_end(spaced, begin);
        add_word(model, spaced, (uint32_t)begin, (uint32_t)end, scratch, pieces);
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
