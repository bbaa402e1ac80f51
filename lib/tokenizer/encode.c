/* From texts to pieces: the added tokens, and between them the normaliser, pre-tokenizer and model.
 */
#include "tokenizer/private.h"

#include "tokenizer/windows.h"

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
    const hg_tokenizer_kind *kind = e->tokenizer->kind;
    hg_pieces *pieces = e->pieces;
    size_t enough = e->enough;
    for (uint32_t at = 0; at < text.size && pieces->count <= enough;) {
        hg_word_place places[HG_WORDS_AT_ONCE];
        size_t count = kind->pre_tokenizer->split(text, &at, e->scratch->cache, places);
        for (hg_word_place *place = places; place < places + count && pieces->count <= enough;
             place++)
            if (!hg_word_cache_recall(place, pieces)) {
                kind->model->encode_word(e->tokenizer, text, place->word, e->scratch, pieces);
                hg_word_cache_keep(place, pieces);
            }
    }
}

/* A space that is put in front counts as part of the first character. */
static void encode_after_space(const encoder *e, hg_str text)
{
    hg_buffer *prefixed = &e->scratch->prefixed;
    size_t first = e->pieces->count;
    prefixed->size = 0;
    if (*text.data != ' ')
        hg_buffer_add_byte(prefixed, ' ');
    hg_buffer_add(prefixed, text);
    encode_words(e, hg_buffer_str(prefixed));
    for (size_t i = first; prefixed->size > text.size && i < e->pieces->count; i++) {
        hg_piece *piece = &e->pieces->items[i];
        piece->begin -= piece->begin > 0;
        piece->end = piece->end > 1 ? piece->end - 1 : hg_utf8_char_at(text, 0).size;
    }
}

static void encode_as_it_is(const encoder *e, hg_str text)
{
    encode_around(e, &e->tokenizer->normal_added, text,
                  e->tokenizer->add_prefix_space ? encode_after_space : encode_words);
}

static void encode_normalized(const encoder *e, hg_str text)
{
    hg_normal_text *normal = &e->scratch->normal;
    size_t first = e->pieces->count;
    e->tokenizer->kind->normalizer->normalize(e->tokenizer, text, normal);
    encode_as_it_is(e, hg_buffer_str(&normal->text));
    for (size_t i = first; i < e->pieces->count; i++) {
        hg_piece *piece = &e->pieces->items[i];
        uint32_t last = normal->origins.items[piece->end - 1];
        piece->begin = normal->origins.items[piece->begin];
        piece->end = last + hg_utf8_char_at(text, last).size;
    }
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

void hg_encode_pieces(const hg_tokenizer *tokenizer, const hg_str texts[2], size_t enough,
                      hg_tokens *tokens, size_t counts[2])
{
    prepare_scratch(tokens, tokenizer);
    for (size_t side = 0; side < 2; side++) {
        encoder e = {tokenizer, tokens->scratch, &tokens->scratch->pieces[side], enough};
        e.pieces->count = 0;
        if (texts[side].data)
            encode_around(&e, &tokenizer->raw_added, texts[side],
                          tokenizer->kind->normalizer ? encode_normalized : encode_as_it_is);
        counts[side] = e.pieces->count;
    }
}
