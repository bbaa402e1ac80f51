/* One thread's view of a batch of texts: their words, tokens and predictions, which all signals
 * share and which are worked out once. */
#ifndef HG_GUARD_EXTRACTOR_H
#define HG_GUARD_EXTRACTOR_H

#include "guard/models.h"
#include "words/words.h"

typedef struct {
    hg_str text, lower;
    size_t side;        /* which text of a pair */
    size_t pieces;      /* its tokens, even if it stands past the cut */
    int32_t last_id;    /* the highest of their ids: vocabularies put rarer pieces later */
    hg_token_span span; /* in the model's input */
} hg_guard_word;

typedef struct {
    hg_record *rec;
    hg_str texts[2];
    hg_subject subject;
    hg_sequence sequence;
    bool truncated;
    hg_guard_word *words;
    size_t word_count;

    /* Once classified. */
    const float *logits;
    const float *state;     /* the first token's, after the last layer */
    size_t pred, runner_up; /* the top class and the next */
    double margin;          /* the difference of their logits */
} hg_guard_text;

typedef struct {
    hg_guard_text **items;
    size_t count;
} hg_guard_texts;

typedef struct {
    const hg_guard_models *models;
    hg_text_model slots[HG_SLOT_COUNT];
    hg_correcting *correcting;
    hg_subject subject; /* scratch memory, like the next */
    hg_buffer bytes;
    hg_arena arena; /* holds the texts, and all that is said about them */
} hg_extractor;

#define hg_extractor_array(x, count, type)                                                         \
    ((type *)hg_arena_alloc(&(x)->arena, count, sizeof(type)))

static inline size_t hg_extractor_classes(const hg_extractor *x)
{
    return x->slots[HG_CLASSIFIER].model->labels.count;
}

hg_extractor *hg_extractor_new(const hg_guard_models *models);
/* Forgets the texts. */
void hg_extractor_reset(hg_extractor *x);
void hg_extractor_use_threads(hg_extractor *x, size_t threads);
/* Accepts nullptr. */
void hg_extractor_free(hg_extractor *x);

/* Reads the record's texts and nothing else. nullptr if the model cannot take them. */
[[nodiscard]] hg_guard_text *hg_guard_text_new(hg_extractor *x, hg_record *rec, hg_error *err);
/* The same, in a record of its own. texts[1] may be a nullptr string. */
hg_guard_text *hg_guard_text_of(hg_extractor *x, const hg_str texts[2], hg_error *err);
/* Runs the classifier on those that it has not seen yet, and sets their records' predictions. */
[[nodiscard]] int hg_extractor_classify(hg_extractor *x, hg_guard_texts all, hg_error *err);

/* Cut to the model's limit, and as lasting as the texts. m->tokens still holds the offsets. */
hg_sequence hg_extractor_encode(hg_extractor *x, hg_text_model *m, const hg_str texts[2]);
/* The tokens of each of the text's words, among those that `m` has just encoded. */
const hg_token_span *hg_extractor_align(hg_extractor *x, const hg_text_model *m,
                                        const hg_guard_text *item);
/* Returns logits[count][classes]. */
const float *hg_extractor_predict(hg_extractor *x, hg_text_model *m, const hg_sequence *sequences,
                                  size_t count);
/* The classifier's logits for each text's rewritten texts. One whose tokens stay as they were
 * costs no pass. */
const float **hg_extractor_repredict(hg_extractor *x, hg_guard_texts all, hg_str (*texts)[2]);

#endif
