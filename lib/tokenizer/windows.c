/* From a stretch of pieces to a model's input, as the post-processor describes it. */
#include "tokenizer/windows.h"

#include "tokenizer/private.h"

static bool is_visible_ascii(char byte)
{
    return byte > ' ' && byte <= '~';
}

/* Narrows a piece by as many characters as its token has spaces at either end. */
static hg_piece trim(const hg_tokenizer *tokenizer, hg_str text, hg_piece piece, bool first)
{
    /* Most pieces settle it without a look at the vocabulary. */
    uint32_t visible = piece.begin + (text.data[piece.begin] == ' ');
    if (!tokenizer->add_prefix_space && !tokenizer->keep_first_space && visible < piece.end &&
        is_visible_ascii(text.data[visible]) && is_visible_ascii(text.data[piece.end - 1]))
        return (hg_piece){piece.id, visible, piece.end};

    hg_str token = hg_token_table_text(&tokenizer->added_table, piece.id).size
                       ? hg_str_slice(text, piece.begin, piece.end)
                       : hg_token_table_text(&tokenizer->table, piece.id);
    size_t leading = 0;
    for (size_t at = 0; at < token.size && hg_bpe_spells_space(token, at); leading++)
        at += hg_utf8_char_at(token, at).size;
    if (leading == 1 && tokenizer->keep_first_space && (first || piece.begin == 0))
        leading = 0;
    for (; leading > 0 && piece.begin < piece.end; leading--)
        piece.begin = HG_MIN(piece.end, piece.begin + hg_utf8_char_at(text, piece.begin).size);
    for (size_t at = token.size; at > 0 && piece.begin < piece.end;) {
        if (!hg_bpe_spells_space(token, at = hg_utf8_back(token, at)))
            break;
        piece.end = HG_MAX(piece.begin, (uint32_t)hg_utf8_back(text, piece.end));
    }
    return piece;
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

size_t hg_window_overhead(const hg_tokenizer *tokenizer, bool pair)
{
    return pair ? 3 + tokenizer->kind->post_processor->doubles_separator : 2;
}

void hg_cut_window(const hg_tokenizer *tokenizer, const hg_str texts[2],
                   const hg_stretch stretches[2], hg_tokens *tokens)
{
    const hg_post_processor *layout = tokenizer->kind->post_processor;
    const hg_pieces *pieces = tokens->scratch->pieces;
    bool pair = texts[1].data != nullptr;
    size_t kept = stretches[0].count + stretches[1].count;
    tokens->truncated = kept < pieces[0].count + pieces[1].count;
    empty_with_room(tokens, kept + hg_window_overhead(tokenizer, pair));
    append(tokens, (hg_piece){.id = tokenizer->roles[HG_CLS]}, 0);
    for (size_t side = 0; side <= pair; side++) {
        hg_piece separator = {.id = tokenizer->roles[HG_SEP]};
        hg_stretch stretch = stretches[side];
        int32_t segment = side ? layout->second_segment : 0;
        if (side && layout->doubles_separator)
            append(tokens, separator, segment);
        for (size_t i = 0; i < stretch.count; i++) {
            hg_piece piece = pieces[side].items[stretch.first + i];
            if (tokenizer->trim_offsets)
                piece = trim(tokenizer, texts[side], piece, i == 0);
            append(tokens, piece, segment);
        }
        append(tokens, separator, segment);
    }
}
