#include "attack/similarity.h"

#include <math.h>

static double cosine(const float *a, const float *b, size_t hidden_size)
{
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < hidden_size; i++) {
        ab += (double)a[i] * b[i];
        aa += (double)a[i] * a[i];
        bb += (double)b[i] * b[i];
    }
    return ab / sqrt(aa * bb);
}

void hg_sentence_similarity(hg_text_model *m, const hg_str *texts, size_t count, hg_arena *arena,
                            double *cosines)
{
    hg_sequence *sequences = hg_arena_alloc(arena, count + 1, sizeof *sequences);
    for (size_t i = 0; i <= count; i++)
        sequences[i] = hg_sequence_copy(arena, hg_text_model_encode(m, (hg_str[2]){texts[i]}));
    size_t hidden_size = m->model->head->outputs;
    float *vectors = hg_alloc((count + 1) * hidden_size, sizeof *vectors);
    hg_session_predict(m->session, sequences, count + 1, vectors);
    for (size_t i = 0; i < count; i++)
        cosines[i] = cosine(vectors, vectors + (i + 1) * hidden_size, hidden_size);
    free(vectors);
}
