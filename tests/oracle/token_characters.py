"""Writes lib/tokenizer/token_characters.bin: how the reference tokenizer classes each code point.

The reference carries Unicode tables of several ages, so no system library agrees with it.
"""

from pathlib import Path

from tokenizers import AddedToken, Tokenizer, models, normalizers, pre_tokenizers

DROPPED, PUNCTUATION, ACCENT, CHINESE, IN_NFD, WORD, LETTER, NUMBER = (1 << n for n in range(8))
SURROGATES = range(0xD800, 0xE000)


def only(step):
    steps = ("clean_text", "handle_chinese_chars", "strip_accents", "lowercase")
    return normalizers.BertNormalizer(**{name: name == step for name in steps}).normalize_str


clean, pad, strip = only("clean_text"), only("handle_chinese_chars"), only("strip_accents")
nfd = normalizers.NFD().normalize_str
split = pre_tokenizers.BertPreTokenizer().pre_tokenize_str
byte_split = pre_tokenizers.ByteLevel(add_prefix_space=False).pre_tokenize_str
whole_word = Tokenizer(models.WordLevel({"other": 0}, unk_token="other"))
whole_word.add_tokens([AddedToken("ab", single_word=True)])


def flags_of(c):
    # Any combining character changes places with the highest class or with the lowest.
    between = f"\u0345{c}"
    moves = nfd(between) != between or nfd(f"{c}\u0334") != f"{c}\u0334"
    return (
        DROPPED * (clean(c) == "")
        | PUNCTUATION * (len(split(f"a{c}a")) == 3)
        | ACCENT * (strip(c) == "")
        | CHINESE * (len(pad(c)) == 3)
        | IN_NFD * moves
        | WORD * (whole_word.encode(f"ab{c}").ids == [0])
        | LETTER * (len(byte_split(f"a{c}")) == 1)
        | NUMBER * (len(byte_split(f"1{c}")) == 1)
    )


def main():
    entries, last = [], None
    for point in range(0x110000):
        flags = DROPPED if point in SURROGATES else flags_of(chr(point))
        if flags != last:
            entries.append((point << 8 | flags).to_bytes(4, "little"))
        last = flags
    path = Path(__file__).resolve().parents[2] / "lib/tokenizer/token_characters.bin"
    path.write_bytes(b"".join(entries))


if __name__ == "__main__":
    main()
