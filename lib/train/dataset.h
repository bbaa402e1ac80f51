/* A task's examples, read from a tokenized stream and held in memory. */
#ifndef HG_TRAIN_DATASET_H
#define HG_TRAIN_DATASET_H

#include "model/model.h"

constexpr int HG_NO_TARGET = -1;
constexpr int HG_MAX_LABELS = 4096;

typedef struct {
    hg_sequence sequence;
    int32_t *targets; /* a class for each row of the head's output, or HG_NO_TARGET */
    float value;      /* the score to regress, or a candidate's relevance */
    bool ends_item;
} hg_example;

/* An item is what shuffling keeps together: one example, or one query's candidates. */
typedef struct {
    const char *name; /* for messages */
    hg_task_kind kind;
    HG_VECTOR(hg_example) examples;
    HG_VECTOR(size_t) starts; /* of each item, and lastly the number of examples */
    hg_dictionary labels;     /* as they were spelt; targets count these until they are resolved */
    HG_VECTOR(uint64_t) first_seen; /* each label's record */
    uint64_t hash;                  /* of all that training will use */
    hg_arena arena;
} hg_dataset;

static inline size_t hg_dataset_items(const hg_dataset *dataset)
{
    return dataset->starts.count ? dataset->starts.count - 1 : 0;
}

/* A nullptr path is stdin. Free the dataset after a failure too. */
[[nodiscard]] int hg_dataset_read(hg_dataset *dataset, const char *path, hg_task_kind kind,
                                  const hg_model *model, hg_error *err);
/* The distinct labels, in numeric order if all are numbers and else alphabetical. */
hg_labels hg_dataset_classes(hg_dataset *dataset);
/* Whether every label is one of these classes. */
bool hg_dataset_fits(const hg_dataset *dataset, hg_labels classes);
/* Turns the targets into indices of these classes. */
[[nodiscard]] int hg_dataset_resolve(hg_dataset *dataset, hg_labels classes, hg_error *err);
void hg_dataset_free(hg_dataset *dataset);

#endif
