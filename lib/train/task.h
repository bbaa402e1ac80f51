/* A task to train: what the user asked for, its data and its head. */
#ifndef HG_TRAIN_TASK_H
#define HG_TRAIN_TASK_H

#include "train/dataset.h"

constexpr int HG_UNSAID = -1;

typedef struct {
    const char *name;          /* "" for a model's only task */
    const char *train, *valid; /* tokenized streams: nullptr for stdin, and for none */
    int kind;            /* an hg_task_kind, or HG_UNSAID: the earlier head's, or classification */
    const char *labels;  /* "a,b,c", or nullptr: the earlier head's if they fit, or the data's */
    double dropout;      /* the head's, or HG_UNSAID */
    const char *earlier; /* the name of the model's head to go on from, if it has one */
} hg_task_request;

typedef HG_VECTOR(hg_task_request) hg_task_requests;

#define HG_KIND_OPTION(request)                                                                    \
    HG_CHOICE("kind", &(request)->kind, HG_TASK_KINDS,                                             \
              "the head to train (default: the model's own, or classification)")
#define HG_LABELS_OPTION(request)                                                                  \
    HG_STRING("labels", &(request)->labels, "A,B", "the classes' names, in order")

/* Reads a YAML list of tasks, whose paths are relative to the file. Strings go to the arena. */
[[nodiscard]] int hg_task_requests_load(const char *path, hg_arena *arena,
                                        hg_task_requests *requests, hg_error *err);

typedef struct {
    hg_head *head;
    hg_dataset train, valid; /* `valid` may be empty */
} hg_training_task;

/* Reads the data and gives the model a head for it, new or the earlier one. Borrows the request's
 * strings. Free the task after a failure too, but only once the model is no longer used. */
[[nodiscard]] int hg_training_task_open(hg_training_task *task, const hg_task_request *request,
                                        hg_model *model, uint64_t seed, hg_error *err);
void hg_training_task_free(hg_training_task *task);

#endif
