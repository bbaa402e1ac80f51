/* How one character gets taken for another: by the finger, or by the eye. */
#ifndef HG_WORDS_TYPING_H
#define HG_WORDS_TYPING_H

#include <stdint.h>

/* The small letters around a letter of either case on a QWERTY keyboard, or "". Without
 * `diagonals`, only those above, below and beside it when the rows are aligned on the left. */
const char *hg_key_neighbours(char letter, bool diagonals);

/* The code point of a character that looks like this ASCII one, or 0. */
int32_t hg_lookalike_of(char character);
/* The ASCII character that a look-alike beyond ASCII imitates, or 0. */
char hg_lookalike_source(int32_t code);

/* Zero-width characters, direction marks and the soft hyphen. */
bool hg_is_invisible(int32_t code);

#endif
