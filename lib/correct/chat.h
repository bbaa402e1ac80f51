/* Tells the spellings that people choose from their mistakes. Signs of chat in a text spare only
 * short words and the forms that chat is known for, so adding some hides few typos. */
#ifndef HG_CORRECT_CHAT_H
#define HG_CORRECT_CHAT_H

#include "correct/guess.h"

/* Whether it is meant so in any text, as "tbh", "wifi" and "sooo" are. */
bool hg_is_chosen_spelling(const hg_builtin_words *builtin, hg_str word);
/* What speaks for the word at `place` against its best candidate, as a cost to take off. */
float hg_chat_allowance(hg_proofreader *reader, size_t place, const hg_guess *candidate);

#endif
