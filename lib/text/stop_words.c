#include "text/stop_words.h"

#include "text/words.h"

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

static hg_str fold(hg_str word, char folded[HG_LONGEST_WORD])
{
    size_t size = 0;
    for (size_t at = 0; at < word.size; at++) {
        char c = word.data[at];
        if (c == "’"[0] && hg_str_starts(hg_str_slice(word, at, word.size), "’")) {
            c = '\'';
            at += strlen("’") - 1;
        }
        folded[size++] = (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c);
    }
    return (hg_str){folded, size};
}

void hg_stop_words_add_english(hg_dictionary *stop_words)
{
    for (hg_str rest = hg_str_of(english), word; hg_str_split(&rest, ' ', &word);)
        hg_dictionary_add(stop_words, word);
}

bool hg_is_stop_word(const hg_dictionary *stop_words, hg_str word)
{
    char folded[HG_LONGEST_WORD];
    return word.size <= HG_LONGEST_WORD && hg_dictionary_find(stop_words, fold(word, folded)) >= 0;
}
