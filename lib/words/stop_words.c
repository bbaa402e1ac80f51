#include "words/stop_words.h"

#include "base/utf8.h"
#include "words/word_lists.h"

/* A small letter can take a byte more than its capital. */
constexpr int FOLDED_SIZE = 2 * HG_LONGEST_WORD;

static const char english[] =
    /* determiners */
    "a an the this that these those each every either neither both all any some such other "
    "another few more most own same "
    /* pronouns */
    "i me my mine myself we us our ours ourselves you your yours yourself yourselves he him his "
    "himself she her hers herself it its itself they them their theirs themselves who whom whose "
    "which what "
    /* auxiliaries */
    "be am is are was were been being have has had having do does did doing will would shall "
    "should can could may might must "
    /* prepositions */
    "about above across after against along among around at before behind below between by down "
    "during for from in into of off on onto out over through to toward towards under until up upon "
    "with within without "
    /* conjunctions and linking adverbs */
    "and or but if as because although though while whether than so then when where why how here "
    "there now once again also just only too very "
    /* negations */
    "no not nor never cannot ain't aren't can't couldn't didn't doesn't don't hadn't hasn't "
    "haven't isn't mustn't needn't shouldn't wasn't weren't won't wouldn't "
    /* contractions, and what tokenized corpora leave of them and of brackets */
    "i'm i've i'd i'll we're we've we'd we'll you're you've you'd you'll he's he'd he'll she's "
    "she'd she'll it's it'll they're they've they'd they'll that's there's what's who's let's "
    "n't s t d m ll re ve ca wo lrb rrb";

/* Empty if the word is too long. */
static hg_str fold(hg_str word, uint8_t folded[FOLDED_SIZE])
{
    size_t size = 0;
    for (size_t at = 0; at < word.size && word.size <= HG_LONGEST_WORD;) {
        int32_t code = hg_utf8_next(word, &at);
        if (code < 0x80)
            folded[size++] = (uint8_t)(code >= 'A' && code <= 'Z' ? code | 0x20 : code);
        else
            size += (size_t)utf8proc_encode_char(code == 0x2019 ? '\'' : utf8proc_tolower(code),
                                                 folded + size);
    }
    return (hg_str){(const char *)folded, size};
}

void hg_stop_words_add_english(hg_dictionary *stop_words)
{
    for (hg_str rest = hg_str_of(english), word; hg_str_split(&rest, ' ', &word);)
        hg_dictionary_add(stop_words, word);
}

int hg_stop_words_load(hg_dictionary *stop_words, const char *path, hg_error *err)
{
    if (hg_word_set_load(stop_words, path, err) < 0)
        return -1;
    uint8_t folded[FOLDED_SIZE];
    for (size_t i = 0, count = stop_words->keys.count; i < count; i++)
        hg_dictionary_add(stop_words, fold(stop_words->keys.items[i], folded));
    return 0;
}

bool hg_is_stop_word(const hg_dictionary *stop_words, hg_str word)
{
    uint8_t folded[FOLDED_SIZE];
    word = fold(word, folded);
    return word.size && hg_dictionary_find(stop_words, word) >= 0;
}
