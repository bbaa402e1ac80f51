/* What a loaded tokenizer answers: a text's one window, and what its tokens are. */
#include "tokenizer/private.h"

#include "tokenizer/windows.h"

/* The reference's "longest first": the shorter text keeps up to half of the room. */
static void share_room(size_t kept[2], size_t room)
{
    size_t shorter = kept[0] > kept[1];
    kept[shorter] = HG_MIN(kept[shorter], room / 2);
    kept[!shorter] = room - kept[shorter];
}

void hg_tokenize(const hg_tokenizer *tokenizer, const hg_str texts[2], size_t limit,
                 hg_tokens *tokens)
{
    bool pair = texts[1].data != nullptr;
    size_t room = limit - HG_MIN(limit, hg_window_overhead(tokenizer, pair)), counts[2];
    hg_encode_pieces(tokenizer, texts, pair || tokenizer->cut_left ? SIZE_MAX : room, tokens,
                     counts);
    size_t kept[2] = {counts[0], counts[1]};
    if (kept[0] + kept[1] > room)
        share_room(kept, room);
    hg_stretch stretches[2];
    for (size_t side = 0; side < 2; side++)
        stretches[side] =
            (hg_stretch){tokenizer->cut_left ? counts[side] - kept[side] : 0, kept[side]};
    hg_cut_window(tokenizer, texts, stretches, tokens);
}

void hg_tokens_free(hg_tokens *tokens)
{
    if (tokens->scratch) {
        free(tokens->scratch->cache);
        hg_normal_text_free(&tokens->scratch->normal);
        hg_buffer_free(&tokens->scratch->prefixed);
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

bool hg_token_begins_word(const hg_tokenizer *tokenizer, int32_t id)
{
    return hg_token_table_text(&tokenizer->added_table, id).size ||
           tokenizer->kind->model->begins_word(hg_token_table_text(&tokenizer->table, id));
}

void hg_token_text(const hg_tokenizer *tokenizer, int32_t id, hg_buffer *text)
{
    hg_str added = hg_token_table_text(&tokenizer->added_table, id);
    if (added.size)
        hg_buffer_add(text, added);
    else
        tokenizer->kind->model->decode(hg_token_table_text(&tokenizer->table, id), text);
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
