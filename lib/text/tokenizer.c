/* From texts to ids: added tokens, the model's own pieces, truncation, and the tokens around. */
#include "text/tokenizer_private.h"

#include "text/token_characters.h"

struct hg_token_scratch {
    hg_normal_text normal;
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
    hg_wordpiece_encode(&e->tokenizer->wordpiece, text, e->enough, e->pieces);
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

void hg_tokenize(const hg_tokenizer *tokenizer, const hg_str texts[2], size_t limit,
                 hg_tokens *tokens)
{
    if (!tokens->scratch)
        tokens->scratch = hg_alloc(1, sizeof *tokens->scratch);
    hg_pieces *pieces = tokens->scratch->pieces;
    bool pair = texts[1].data != NULL;
    size_t sides = pair ? 2 : 1, around = 1 + sides;
    size_t room = limit > around ? limit - around : 0, kept[2] = {0};
    for (size_t side = 0; side < sides; side++) {
        encoder e = {tokenizer, tokens->scratch, &pieces[side],
                     pair || tokenizer->cut_left ? SIZE_MAX : room};
        pieces[side].count = 0;
        encode_around(&e, &tokenizer->raw_added, texts[side], encode_normalized);
        kept[side] = pieces[side].count;
    }
    tokens->truncated = kept[0] + kept[1] > room;
    if (tokens->truncated)
        share_room(kept, room);

    empty_with_room(tokens, kept[0] + kept[1] + around);
    append(tokens, (hg_piece){.id = tokenizer->roles[HG_CLS]}, 0);
    for (size_t side = 0; side < sides; side++) {
        size_t first = tokenizer->cut_left ? pieces[side].count - kept[side] : 0;
        for (size_t i = 0; i < kept[side]; i++)
            append(tokens, pieces[side].items[first + i], (int32_t)side);
        append(tokens, (hg_piece){.id = tokenizer->roles[HG_SEP]}, (int32_t)side);
    }
}

void hg_tokens_free(hg_tokens *tokens)
{
    if (tokens->scratch) {
        hg_normal_text_free(&tokens->scratch->normal);
        free(tokens->scratch->pieces[0].items);
        free(tokens->scratch->pieces[1].items);
    }
    free(tokens->scratch);
    free(tokens->ids.items);
    free(tokens->segments.items);
    free(tokens->offsets.items);
    *tokens = (hg_tokens){0};
}

size_t hg_tokenizer_limit(const hg_tokenizer *tokenizer)
{
    return tokenizer->limit;
}

void hg_tokenizer_free(hg_tokenizer *tokenizer)
{
    if (!tokenizer)
        return;
    hg_token_table_free(&tokenizer->table);
    hg_token_table_free(&tokenizer->added_table);
    hg_added_tokens_free(&tokenizer->raw_added);
    hg_added_tokens_free(&tokenizer->normal_added);
    free(tokenizer);
}
