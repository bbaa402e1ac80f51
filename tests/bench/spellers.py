"""Hunspell and SymSpell as correctors of running text: the first suggestion for each unknown word.

Neither knows what a name or a contraction's piece is, so both are spared the words that hold a
digit or an apostrophe, lone letters, those before "n't", bracket tokens such as -lrb-, and words
with capitals unless they open a sentence. Each word is looked up once.
"""

import ctypes
import ctypes.util
import functools
import re
from importlib.resources import files

HUNSPELL_DICTIONARY = b"/usr/share/hunspell/en_US"
WORD = re.compile(r"(?<![\w'’])(?![lr]rb-)[A-Za-z][a-z]+(?![\w'’]| n't)")


def hunspell():
    library = ctypes.CDLL(ctypes.util.find_library("hunspell-1.7"))
    library.Hunspell_create.restype = ctypes.c_void_p
    paths = HUNSPELL_DICTIONARY + b".aff", HUNSPELL_DICTIONARY + b".dic"
    handle = ctypes.c_void_p(library.Hunspell_create(*paths))

    def suggest(word):
        # A name in lower-cased text is no misspelling.
        if any(library.Hunspell_spell(handle, form.encode()) for form in (word, word.upper())):
            return word
        found = ctypes.POINTER(ctypes.c_char_p)()
        count = library.Hunspell_suggest(handle, ctypes.byref(found), word.encode())
        first = found[0].decode() if count else word
        library.Hunspell_free_list(handle, ctypes.byref(found), count)
        return first.lower() if word.islower() else first

    return suggest


def symspell():
    from symspellpy import SymSpell, Verbosity

    speller = SymSpell(max_dictionary_edit_distance=2)
    speller.load_dictionary(files("symspellpy") / "frequency_dictionary_en_82_765.txt", 0, 1)

    def suggest(word):
        first = speller.lookup(word.lower(), Verbosity.TOP, include_unknown=True)[0].term
        return first if word.islower() else first.capitalize()

    return suggest


PEERS = {"Hunspell": hunspell, "SymSpell": symspell}


def corrector(peer):
    """Loads the peer, and returns a function from a text to its correction."""
    suggest = functools.cache(PEERS[peer]())

    def replace(match):
        opens = match.start() == 0 or match.string[: match.start()].endswith((". ", "! ", "? "))
        return suggest(match[0]) if opens or match[0].islower() else match[0]

    return lambda text: WORD.sub(replace, text)
