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
} hg_exhibit_word;

typedef struct {
    hg_record *rec;
    hg_str texts[2];
    hg_subject subject;
    hg_sequence sequence;
    bool truncated;
    hg_exhibit_word *words;
    size_t word_count;

    /* Once examined. */
    const float *logits;
    const float *state; /* the first token's, after the last layer */
    size_t pred, rival; /* the top class and the next */
    double margin;      /* the lead of one over the other */
} hg_exhibit;

typedef struct {
    hg_exhibit **items;
    size_t count;
} hg_exhibits;

typedef struct {
    const hg_kit *kit;
    hg_text_model classifier, tagger, hardened;
    hg_correcting *correcting;
    hg_subject subject; /* scratch memory, like the next */
    hg_buffer bytes;
    hg_arena arena; /* holds the exhibits, and all that is said about them */
} hg_examiner;

#define hg_examiner_array(x, count, type) ((type *)hg_arena_alloc(&(x)->arena, count, sizeof(type)))

hg_examiner *hg_examiner_new(const hg_kit *kit);
/* Forgets the exhibits. */
void hg_examiner_reset(hg_examiner *x);
void hg_examiner_use_threads(hg_examiner *x, size_t threads);
/* Accepts nullptr. */
void hg_examiner_free(hg_examiner *x);

/* Reads the record's texts and nothing else. nullptr if the model cannot take them. */
[[nodiscard]] hg_exhibit *hg_exhibit_new(hg_examiner *x, hg_record *rec, hg_error *err);
/* The same, in a record of its own. texts[1] may be a nullptr string. */
hg_exhibit *hg_exhibit_of(hg_examiner *x, const hg_str texts[2], hg_error *err);
/* Runs the classifier on those that it has not seen yet, and sets their records' predictions. */
[[nodiscard]] int hg_examine(hg_examiner *x, hg_exhibits all, hg_error *err);

/* Cut to the model's limit, and as lasting as the exhibits. m->tokens still holds the offsets. */
hg_sequence hg_examiner_encode(hg_examiner *x, hg_text_model *m, const hg_str texts[2]);
/* The tokens of each of the exhibit's words, among those that `m` has just encoded. */
const hg_token_span *hg_examiner_align(hg_examiner *x, const hg_text_model *m, const hg_exhibit *e);
/* Returns logits[count][classes]. */
const float *hg_examiner_predict(hg_examiner *x, hg_text_model *m, const hg_sequence *sequences,
                                 size_t count);
/* The classifier's logits for each exhibit's rewritten texts. One whose tokens stay as they were
 * costs no pass. */
const float **hg_examiner_repredict(hg_examiner *x, hg_exhibits all, hg_str (*texts)[2]);

#endif
