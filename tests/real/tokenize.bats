load ../helpers

CORPORA=${DATA_DIR:-$ROOT/../shared/data}

setup_file() {
    [[ -d $CORPORA ]] || return 0
    cd "$BATS_FILE_TMPDIR" || return
    mkdir texts streams
    python3 "$ROOT/tests/real/corpus_texts.py" "$CORPORA" texts
    for file in texts/*; do
        rec-import --keep-empty --format jsonl --text text "$file" >"streams/${file##*/}"
    done
}

# Makes ./model from BERT's published vocabulary, with room for any text.
bert() {
    [[ -d $CORPORA ]] || skip "no data in $CORPORA"
    mkdir model
    zcat "$CORPORA/bert-vocab/bert-base-$1.txt.gz" >model/vocab.txt
    jq -n --arg kind "$1" '{do_lower_case: ($kind == "uncased")}' >model/tokenizer_config.json
    echo '{"max_position_embeddings": 1000000}' >model/config.json
}

matches_digests() {
    local name digest
    for stream in "$BATS_FILE_TMPDIR"/streams/*; do
        name=${stream##*/}
        digest=$(tokenize --model model <"$stream" | rec-export --fields tokens,offsets | sha256sum)
        echo "${digest:0:16} $(wc -l <"$BATS_FILE_TMPDIR/texts/$name") $name"
    done | sort | diff <(sort "$DATA/token-digests/$1.txt") -
}

@test "tokenize: uncased ids and offsets equal the reference's on every text" {
    bert uncased
    matches_digests bert-base-uncased
}

@test "tokenize: cased ids and offsets equal the reference's on every text" {
    bert cased
    matches_digests bert-base-cased
}

@test "tokenize: RoBERTa's ids and offsets equal the reference's on every text" {
    [[ -d $CORPORA ]] || skip "no data in $CORPORA"
    mkdir model
    cp "$(bert-fetch FacebookAI/roberta-base)/tokenizer.json" model
    echo '{"max_position_embeddings": 1000000}' >model/config.json
    matches_digests roberta-base
}

@test "tokenize: pairs equal the ids that MT-DNN published for SNLI" {
    bert uncased
    rec-import --text sentence2,sentence1 "$CORPORA/snli/test.tsv.gz" | tokenize --model model |
        rec-export | jq -c '[.tokens, .segments]' >ours
    zcat "$CORPORA/wordpiece-ids/snli_test.jsonl.gz" | jq -c '[.token_id, .type_id]' | diff - ours
}
