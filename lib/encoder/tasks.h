/* Which heads a model folder has: those its config.json lists under "headgate_tasks", or else the
 * one that transformers would give it. */
#ifndef HG_ENCODER_TASKS_H
#define HG_ENCODER_TASKS_H

#include "encoder/checkpoint.h"
#include "encoder/head.h"

typedef HG_VECTOR(hg_task_spec) hg_task_list;

/* The list may come back empty. Strings are borrowed from the config, or put in the arena. */
[[nodiscard]] int hg_tasks_read(const hg_config *config, const hg_checkpoint *checkpoint,
                                hg_arena *arena, hg_task_list *tasks, hg_error *err);
/* The inverse: a copy of the config's tree that describes these heads instead. */
json_t *hg_tasks_config(const hg_config *config, hg_head *const *heads, size_t count);
/* Names become parts of tensors' names, so they are short and plain. */
[[nodiscard]] int hg_task_check_name(const char *name, hg_error *err);

#endif
