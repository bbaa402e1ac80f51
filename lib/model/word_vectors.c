#include "model/word_vectors.h"

#include "words/words.h"

void hg_text_model_add_vectors(const hg_text_model *m, hg_vectors *vectors)
{
    const float *table = hg_model_word_vectors(m->model);
    size_t hidden_size = hg_text_model_hidden_size(m);
    hg_buffer text = {};
    /* A cased vocabulary has "Fine" and "fine": the second is the one to keep. */
    for (int capitals = 0; capitals < 2; capitals++)
        for (size_t id = 0; id < hg_tokenizer_size(m->tokenizer); id++) {
            hg_str word = hg_text_model_word(m, (int32_t)id, &text);
            if (word.size && (hg_case_of(word) != HG_LOWER_CASE) == capitals)
                hg_vectors_add(vectors, word, table + id * hidden_size, hidden_size);
        }
    hg_buffer_free(&text);
}
