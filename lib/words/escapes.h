/* Characters that a text spells out, as web pages and programs do: &#39; &eacute; \n \u00e9 */
#ifndef HG_WORDS_ESCAPES_H
#define HG_WORDS_ESCAPES_H

#include "base/utf8.h"

/* The character that an entity or a backslash escape at the start of `text` stands for, with a size
 * of 0 if there is none. A named letter reads as some letter beyond ASCII, and a rare name as
 * U+FFFD. */
hg_utf8_char hg_escape_read(hg_str text);

#endif
