/* BERT's words: white space parts them, and each mark of punctuation is one. */
#include "tokenizer/stages.h"

#include "tokenizer/token_characters.h"

static bool is_ascii_alphanumeric(char byte)
{
    return (unsigned)((byte | 0x20) - 'a') < 26 || (unsigned)(byte - '0') < 10;
}

static size_t split(hg_str text, uint32_t *from, hg_word_cache *cache,
                    hg_word_place places[static HG_WORDS_AT_ONCE])
{
    uint32_t begin = *from, at = begin;
    size_t count = 0;
    while (begin < text.size && count + 2 <= HG_WORDS_AT_ONCE) {
        while (at < text.size && is_ascii_alphanumeric(text.data[at]))
            at++;
        hg_utf8_char c = at < text.size ? hg_utf8_char_at(text, at) : (hg_utf8_char){' ', 0};
        bool space = hg_is_white_space(c.point);
        if (space || (hg_char_flags(c.point) & HG_CHAR_PUNCTUATION)) {
            if (at > begin)
                hg_word_cache_locate(cache, text, (hg_word_span){begin, at}, &places[count++]);
            if (!space)
                hg_word_cache_locate(cache, text, (hg_word_span){at, at + c.size},
                                     &places[count++]);
            begin = at + c.size;
        }
        at += c.size;
    }
    *from = begin;
    return count;
}

const hg_pre_tokenizer hg_bert_pre_tokenizer = {.type = "BertPreTokenizer", .split = split};
