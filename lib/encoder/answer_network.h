/* MT-DNN's stochastic answer network. A state that starts as a summary of the second text (the
 * hypothesis) attends over the first (the premise) for five steps. The result is the mean of the
 * steps' answers. */
#ifndef HG_ENCODER_ANSWER_NETWORK_H
#define HG_ENCODER_ANSWER_NETWORK_H

#include "encoder/head.h"

/* Makes `head` one, adding its parameters under `prefix`. */
void hg_answer_network_add(hg_parameters *set, hg_head *head, const char *prefix);
/* Where the second text begins, or the sequence's length if there is none. */
size_t hg_second_text_start(hg_sequence sequence);
/* Refuses a single text. */
[[nodiscard]] int hg_answer_network_check(hg_sequence sequence, hg_error *err);

#endif
