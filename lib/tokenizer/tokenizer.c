/* From texts to ids: added tokens, the model's own pieces, truncation, and the tokens around. */
#include "tokenizer/private.h"

#include "tokenizer/token_characters.h"

struct hg_token_scratch {
    hg_word_cache *cache;
    uint64_t cached_for; /* a tokenizer's serial */
    hg_normal_text normal;
    hg_bpe_scratch bpe;
    hg_pieces pieces[2];
};

typedef struct {
    const hg_tokenizer *tokenizer;
    struct hg_token_scratch *scratch;
    hg_pieces *pieces;
    size_t enough; /* more pieces than this need not be counted */
} encoder;

typedef void span_encoder(const encoder *e, hg_str text);

/* Takes the added tokens out of `text`, and has `encode` do what lies between them. */
static void encode_around(const encoder *e, const hg_added_tokens *added, hg_str text,
                          span_encoder *encode)
{
    hg_pieces *pieces = e->pieces;
    for (uint32_t at = 0; at < text.size && pieces->count <= e->enough;) {
        hg_piece found = hg_added_tokens_find(added, text, at);
        size_t first = pieces->count;
        if (found.begin > at)
            encode(e, hg_str_slice(text, at, found.begin));
        for (size_t i = first; at && i < pieces->count; i++) {
            pieces->items[i].begin += at;
            pieces->items[i].end += at;
        }
        if (found.id >= 0)
            hg_push(pieces, found);
        at = found.end;
    }
}

static void encode_words(const encoder *e, hg_str text)
{
    hg_wordpiece_encode(&e->tokenizer->wordpiece, text, e->enough, e->scratch->cache, e->pieces);
}

static void encode_normalized(const encoder *e, hg_str text)
{
    hg_normal_text *normal = &e->scratch->normal;
    size_t first = e->pieces->count;
    hg_bert_normalize(e->tokenizer->normalizer, text, normal);
    encode_around(e, &e->tokenizer->normal_added, hg_buffer_str(&normal->text), encode_words);
    for (size_t i = first; i < e->pieces->count; i++) {
        hg_piece *piece = &e->pieces->items[i];
        uint32_t last = normal->origins.items[piece->end - 1];
        piece->begin = normal->origins.items[piece->begin];
        piece->end = last + hg_utf8_char_at(text, last).size;
    }
}

static void encode_byte_pairs(const encoder *e, hg_str text)
{
    hg_bpe_encode(&e->tokenizer->bpe, text, e->enough, e->scratch->cache, &e->scratch->bpe,
                  e->pieces);
}

static void encode_unnormalized(const encoder *e, hg_str text)
{
    encode_around(e, &e->tokenizer->normal_added, text, encode_byte_pairs);
}

/* Empty if the table has no such id. */
static hg_str text_in(const hg_token_table *table, int32_t id)
{
    return (size_t)id < table->texts.count ? table->texts.items[id] : (hg_str){"", 0};
}

static bool spells_space(hg_str token, size_t at)
{
    int32_t point = hg_utf8_char_at(token, at).point;
    return point == HG_BPE_SPACE || hg_is_white_space(point);
}

static bool is_visible_ascii(char byte)
{
    return byte > ' ' && byte <= '~';
}

/* Narrows a piece by as many characters as its token has spaces at either end. */
static hg_piece trim(const hg_tokenizer *tokenizer, hg_str text, hg_piece piece, bool first)
{
    /* Most pieces settle it without a look at the vocabulary. */
    uint32_t visible = piece.begin + (text.data[piece.begin] == ' ');
    if (!tokenizer->bpe.add_prefix_space && !tokenizer->keep_first_space && visible < piece.end &&
        is_visible_ascii(text.data[visible]) && is_visible_ascii(text.data[piece.end - 1]))
        return (hg_piece){piece.id, visible, piece.end};

    hg_str token = text_in(&tokenizer->added_table, piece.id).size
                       ? hg_str_slice(text, piece.begin, piece.end)
                       : text_in(&tokenizer->table, piece.id);
    size_t leading = 0;
    for (size_t at = 0; at < token.size && spells_space(token, at); leading++)
        at += hg_utf8_char_at(token, at).size;
    if (leading == 1 && tokenizer->keep_first_space && (first || piece.begin == 0))
        leading = 0;
    for (; leading > 0 && piece.begin < piece.end; leading--)
        piece.begin = HG_MIN(piece.end, piece.begin + hg_utf8_char_at(text, piece.begin).size);
    for (size_t at = token.size; at > 0 && piece.begin < piece.end;) {
        if (!spells_space(token, at = hg_utf8_back(token, at)))
            break;
        piece.end = HG_MAX(piece.begin, (uint32_t)hg_utf8_back(text, piece.end));
    }
    return piece;
}

/* The reference's "longest first": the shorter text keeps up to half of the room. */
static void share_room(size_t kept[2], size_t room)
{
    size_t shorter = kept[0] > kept[1];
    kept[shorter] = HG_MIN(kept[shorter], room / 2);
    kept[!shorter] = room - kept[shorter];
}

/* The vectors have room. */
static void append(hg_tokens *tokens, hg_piece piece, int32_t segment)
{
    tokens->ids.items[tokens->ids.count++] = piece.id;
    tokens->segments.items[tokens->segments.count++] = segment;
    tokens->offsets.items[tokens->offsets.count++] = (int32_t)piece.begin;
    tokens->offsets.items[tokens->offsets.count++] = (int32_t)piece.end;
}

static void empty_with_room(hg_tokens *tokens, size_t count)
{
    tokens->ids.count = tokens->segments.count = tokens->offsets.count = 0;
    hg_reserve(&tokens->ids, count);
    hg_reserve(&tokens->segments, count);
    hg_reserve(&tokens->offsets, 2 * count);
}

static void prepare_scratch(hg_tokens *tokens, const hg_tokenizer *tokenizer)
{
    if (!tokens->scratch) {
        tokens->scratch = hg_alloc(1, sizeof *tokens->scratch);
        tokens->scratch->cache = hg_alloc_aligned(1, sizeof(hg_word_cache));
    }
    if (tokens->scratch->cached_for != tokenizer->serial)
        memset(tokens->scratch->cache, 0, sizeof(hg_word_cache));
    tokens->scratch->cached_for = tokenizer->serial;
}

void hg_tokenize(const hg_tokenizer *tokenizer, const hg_str texts[2], size_t limit,
                 hg_tokens *tokens)
{
    prepare_scratch(tokens, tokenizer);
    hg_pieces *pieces = tokens->scratch->pieces;
    bool pair = texts[1].data != nullptr;
    size_t sides = pair ? 2 : 1, around = 1 + sides + (pair && tokenizer->byte_level);
    size_t room = limit > around ? limit - around : 0, kept[2] = {};
    for (size_t side = 0; side < sides; side++) {
        encoder e = {tokenizer, tokens->scratch, &pieces[side],
                     pair || tokenizer->cut_left ? SIZE_MAX : room};
        pieces[side].count = 0;
        encode_around(&e, &tokenizer->raw_added, texts[side],
                      tokenizer->byte_level ? encode_unnormalized : encode_normalized);
        kept[side] = pieces[side].count;
    }
    tokens->truncated = kept[0] + kept[1] > room;
    if (tokens->truncated)
        share_room(kept, room);

    empty_with_room(tokens, kept[0] + kept[1] + around);
    append(tokens, (hg_piece){.id = tokenizer->roles[HG_CLS]}, 0);
    for (size_t side = 0; side < sides; side++) {
        hg_piece separator = {.id = tokenizer->roles[HG_SEP]};
        int32_t segment = side && !tokenizer->byte_level;
        if (side && tokenizer->byte_level)
            append(tokens, separator, segment);
        size_t first = tokenizer->cut_left ? pieces[side].count - kept[side] : 0;
        for (size_t i = 0; i < kept[side]; i++) {
            hg_piece piece = pieces[side].items[first + i];
            if (tokenizer->trim_offsets)
                piece = trim(tokenizer, texts[side], piece, i == 0);
            append(tokens, piece, segment);
        }
        append(tokens, separator, segment);
    }
}

void hg_tokens_free(hg_tokens *tokens)
{
    if (tokens->scratch) {
        free(tokens->scratch->cache);
        hg_normal_text_free(&tokens->scratch->normal);
        hg_bpe_scratch_free(&tokens->scratch->bpe);
        free(tokens->scratch->pieces[0].items);
        free(tokens->scratch->pieces[1].items);
    }
    free(tokens->scratch);
    free(tokens->ids.items);
    free(tokens->segments.items);
    free(tokens->offsets.items);
    *tokens = (hg_tokens){};
}

size_t hg_tokenizer_limit(const hg_tokenizer *tokenizer)
{
    return tokenizer->limit;
}

size_t hg_tokenizer_size(const hg_tokenizer *tokenizer)
{
    return HG_MAX(tokenizer->table.texts.count, tokenizer->added_table.texts.count);
}

int32_t hg_tokenizer_mask(const hg_tokenizer *tokenizer)
{
    return tokenizer->roles[HG_MASK];
}

int32_t hg_tokenizer_unknown(const hg_tokenizer *tokenizer)
{
    return tokenizer->roles[HG_UNKNOWN];
}

bool hg_token_is_special(const hg_tokenizer *tokenizer, int32_t id)
{
    for (size_t i = 0; i < tokenizer->special.count; i++)
        if (tokenizer->special.items[i] == id)
            return true;
    return false;
}

/* The size of the "##" or the space that a token of the vocabulary starts with, or 0. */
static size_t mark_size(const hg_tokenizer *tokenizer, hg_str token)
{
    if (tokenizer->byte_level)
        return token.size && spells_space(token, 0) ? hg_utf8_char_at(token, 0).size : 0;
    size_t size = strlen(HG_CONTINUATION);
    return token.size > size && hg_str_starts(token, HG_CONTINUATION) ? size : 0;
}

bool hg_token_begins_word(const hg_tokenizer *tokenizer, int32_t id)
{
    bool marked = mark_size(tokenizer, text_in(&tokenizer->table, id)) > 0;
    return text_in(&tokenizer->added_table, id).size || marked == tokenizer->byte_level;
}

void hg_token_text(const hg_tokenizer *tokenizer, int32_t id, hg_buffer *text)
{
    hg_str added = text_in(&tokenizer->added_table, id), token = text_in(&tokenizer->table, id);
    token = hg_str_slice(token, mark_size(tokenizer, token), token.size);
    if (!added.size && tokenizer->byte_level)
        hg_bpe_decode(token, text);
    else
        hg_buffer_add(text, added.size ? added : token);
}

void hg_tokenizer_free(hg_tokenizer *tokenizer)
{
    if (!tokenizer)
        return;
    hg_token_table_free(&tokenizer->table);
    hg_token_table_free(&tokenizer->added_table);
    hg_added_tokens_free(&tokenizer->raw_added);
    hg_added_tokens_free(&tokenizer->normal_added);
    hg_bpe_free(&tokenizer->bpe);
    free(tokenizer->special.items);
    free(tokenizer);
}
