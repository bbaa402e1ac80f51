load helpers

CASES=$DATA/tokenizers

# What a folder's tokenizer makes of the texts behind the goldens.
encode() {
    {
        rec-import --keep-empty --text text "$CASES/singles.jsonl" | tokenize --model "$1" --max-length 24 |
            rec-export --fields tokens,segments,offsets,truncated
        rec-import --keep-empty --text text,text2 "$CASES/pairs.jsonl" | tokenize --model "$1" --max-length 24 |
            rec-export --fields tokens,segments,offsets,truncated
    } | jq -c .
}

# copy NAME [FILE FILTER]: a copy of that folder as ./model, with one JSON file changed by jq.
copy() {
    rm -rf model
    cp -r "$CASES/$1" model
    if (($# > 1)); then jq "$3" "$CASES/$1/$2" >"model/$2"; fi
}

refuses() {
    run -1 tokenize --model model
    [[ $output == "tokenize: model"*"$1"* ]]
}

long_text() {
    printf 'the %.0s' {1..600} | rec-import --format text
}

length() {
    long_text | tokenize --model model | rec-export | jq '.tokens | length'
}

fingerprint() {
    rec-import <<<a | tokenize --model "$1" | rec-export --provenance |
        holds -sr '.[0].derived.tokens'
}

@test "tokenize: ids, segments, offsets and cuts are those of transformers" {
    for golden in "$CASES"/*.golden; do
        encode "${golden%.golden}" | diff "$golden" -
    done
}

@test "tokenize: marks and counts the records that it cuts" {
    { printf 'the %.0s' {1..600} && printf '\nfine\n'; } | rec-import --format text >in.hgs
    run -0 tokenize --model "$CASES/uncased" -o out.hgs <in.hgs
    [[ $output == "tokenize: 1 record was truncated to 512 tokens" ]]
    run -0 jq -c '[.truncated, (.tokens | length, last)]' <(rec-export <out.hgs)
    [[ ${lines[*]} == "[true,512,3] [false,3,3]" ]]
}

@test "tokenize: the limit is the lesser of the positions and model_max_length" {
    copy uncased tokenizer_config.json '.model_max_length = 40'
    [[ $(length) == 40 ]]
    echo '{"max_position_embeddings": 30}' >model/config.json
    [[ $(length) == 30 ]]
    echo '{"max_position_embeddings": 550}' >model/config.json
    echo '{"model_max_length": 1000000000000000019884624838656}' >model/tokenizer_config.json
    [[ $(length) == 550 ]]
    echo '{"model_max_length": Infinity}' >model/tokenizer_config.json
    [[ $(length) == 550 ]]
    run -2 tokenize --model model --max-length 551
    [[ $output == *"at most 550 tokens"* ]]
}

@test "tokenize: the fingerprint follows the files' contents, not their place" {
    copy uncased
    original=$(fingerprint "$CASES/uncased")
    [[ $(fingerprint model) == "$original" ]]
    copy uncased tokenizer_config.json '.do_lower_case = false'
    cased=$(fingerprint model)
    copy uncased
    echo another >>model/vocab.txt
    longer=$(fingerprint model)
    [[ $cased != "$original" && $longer != "$original" ]]
}

@test "tokenize: the same records for any number of threads" {
    for _ in 1 2 3 4 5 6; do cat "$ROOT/examples/reviews.tsv"; done | rec-import --format text >in.hgs
    tokenize --model "$DATA/models/bert" --threads 1 <in.hgs >one.hgs
    tokenize --model "$DATA/models/bert" --threads 3 <in.hgs | cmp - one.hgs
}

@test "tokenize: files saved on Windows, or laid out otherwise, read the same" {
    copy uncased
    sed -i -e '1s/^/\xef\xbb\xbf/' -e 's/$/\r/' model/*
    encode model | diff "$CASES/uncased.golden" -
    copy saved
    jq --ascii-output --sort-keys --compact-output . "$CASES/saved/tokenizer.json" >model/tokenizer.json
    encode model | diff "$CASES/saved.golden" -
}

@test "tokenize: tokenizer.json outranks vocab.txt" {
    copy saved
    tac "$CASES/uncased/vocab.txt" >model/vocab.txt
    encode model | diff "$CASES/saved.golden" -
}

@test "tokenize: an absent setting takes its class's default, whatever tokenizer.json says" {
    while read -r name key default change; do
        copy "$name" tokenizer_config.json ".$key = $default"
        jq "$change" "$CASES/$name/tokenizer.json" >model/tokenizer.json
        encode model >expected
        jq "del(.$key)" "$CASES/$name/tokenizer_config.json" >model/tokenizer_config.json
        encode model | diff expected -
    done <<'END'
saved do_lower_case true .
saved strip_accents null .normalizer.strip_accents = true
saved tokenize_chinese_chars true .normalizer.handle_chinese_chars = false
roberta-saved add_prefix_space false .
END
}

# The values are those in streams of the first release, which let tokenizer.json have its way.
@test "tokenize: a fingerprint stays for as long as the tokens do" {
    [[ $(fingerprint "$CASES/saved") == 8ddfd02d4905af25 ]]
    [[ $(fingerprint "$CASES/roberta-saved") == 0543c24bacf72e99 ]]
    copy saved
    echo '{}' >model/tokenizer_config.json
    overruled=$(fingerprint model)
    [[ $overruled != ecd8b6485e45e695 ]]
}

@test "tokenize: a special token may be named by any key that ends in _token" {
    for settings in '.gap_token = "plot"' '.extra_special_tokens = {gap_token: "plot"}'; do
        copy uncased tokenizer_config.json "$settings"
        rec-import <<<'aplot' | tokenize --model model | rec-export |
            holds -s 'map(.offsets) == [[0, 0, 0, 1, 1, 5, 0, 0]]'
    done
    # One that the vocabulary lacks takes the model's first spare row.
    copy uncased tokenizer_config.json '.gap_token = "<new>"'
    echo '{"vocab_size": 200}' >model/config.json
    rec-import --format text <<<'<new>' | tokenize --model model | rec-export |
        holds -s --argjson next "$(wc -l <model/vocab.txt)" 'map(.tokens) == [[2, $next, 3]]'
}

@test "tokenize: refuses by name what it cannot reproduce" {
    copy uncased tokenizer_config.json '.tokenizer_class = "BertJapaneseTokenizer"'
    refuses "BertJapaneseTokenizer is not supported"
    for key in auto_map fast_tokenizer_files; do
        copy uncased tokenizer_config.json ".$key = [\"own\"]"
        refuses "\"$key\" is not supported"
    done
    while IFS='|' read -r change message; do
        copy generic tokenizer.json "$change"
        refuses "$message"
    done <<'END'
.model.type = "Unigram"|the model Unigram
.normalizer.type = "NFKC"|the normalizer NFKC
.pre_tokenizer = null|no pre_tokenizer
.model.continuing_subword_prefix = "@@"|continuing_subword_prefix
.model.max_input_chars_per_word = 1e9|max_input_chars_per_word
.post_processor.pair[3].Sequence.type_id = 0|post_processor
.model.vocab.a = 1e9|the id of "a"
.model.vocab.a = "b"|not a JSON object of tokens
.added_tokens[-1].id = 1e30|the id of "cat"
del(.model)|no vocabulary
END
}

@test "tokenize: byte pairs: merges in either form, and RoBERTa's positions" {
    copy roberta-saved tokenizer.json '.model.merges |= map(join(" "))'
    encode model | diff "$CASES/roberta-saved.golden" -
    copy roberta
    sed -i 's/$/\r/' model/merges.txt
    encode model | diff "$CASES/roberta.golden" -
    echo '{"model_type": "roberta", "max_position_embeddings": 66}' >model/config.json
    [[ $(length) == 64 ]]
}

@test "tokenize: byte pairs: refuses what it cannot reproduce" {
    while IFS='|' read -r change message; do
        copy roberta-saved tokenizer.json "$change"
        refuses "$message"
    done <<'END'
.normalizer = {type: "NFC"}|the normalizer NFC
.pre_tokenizer.type = "Metaspace"|the pre_tokenizer Metaspace
.model.dropout = 0.1|dropout
.model.ignore_merges = true|ignore_merges
.model.merges[2] = ["q", "z"]|merge 3: the vocabulary lacks "qz"
.model.merges[2] = 7|merge 3 is neither
END
    copy roberta tokenizer_config.json '.tokenizer_class = "BertTokenizer"'
    refuses "vocab.json is not a BertTokenizer's"
    copy roberta
    : >model/merges.txt
    refuses "merges.txt: it lists no merges"
    rm model/merges.txt
    refuses "needs merges.txt"
}

@test "tokenize: says what is wrong with a folder" {
    copy uncased
    echo '<html>' >model/vocab.txt
    refuses 'vocab.txt: the vocabulary lacks the cls_token "[CLS]"'
    echo 'version https://git-lfs.github.com/spec/v1' >model/vocab.txt
    refuses "vocab.txt: a Git LFS pointer"
    printf 'caf\xe9\n' >model/vocab.txt
    refuses "vocab.txt: not UTF-8"
    rm model/vocab.txt
    refuses "has no tokenizer.json or vocab.txt"
    copy uncased
    ln -sf gone model/tokenizer_config.json
    refuses "tokenizer_config.json: No such file"
    copy saved
    truncate -s -100 model/tokenizer.json
    refuses "tokenizer.json"
}

@test "tokenize: a model that was never fetched is named at once" {
    run -1 env HF_HUB_CACHE="$PWD" tokenize --model org/model
    [[ $output == *"run bert-fetch org/model" ]]
    run -1 tokenize --model ./missing
    [[ $output == *"./missing: no such model folder" ]]
}

@test "tokenize: a record without text fails, or with --keep-going becomes an error record" {
    rec-import <<<a | rec-select --drop text >in.hgs
    run -1 tokenize --model "$CASES/uncased" -o out.hgs <in.hgs
    [[ $output == *'"text"'* && ! -e out.hgs ]]
    tokenize --model "$CASES/uncased" --keep-going <in.hgs | rec-export |
        holds -s 'map(has("error")) == [true]'
}
