#!/usr/bin/env bats
# Searches against a model.
load helpers
load perturb_helpers

FIVE=char-swap,char-delete,char-insert,char-substitute,synonym

@test "search: every success fools the model again after export and import" {
    reviews 40 | perturb --model "$MODEL" --attack $FIVE | rec-select --where status=success >won
    [[ $(rec-export <won | jq -r .attack | sort -u | wc -l) == 5 ]]
    every '.adversarial == 1 and .attacked_pred != .original_pred' <won
    every '.words_changed <= (.words * 0.3 | ceil)' <won
    edits_replay <won
    fool_again tsv <won
    fool_again csv <won
    fool_again jsonl <won
}

@test "search: the confidences are those of bert-predict" {
    reviews 10 | perturb --model "$MODEL" --attack char-swap | tokenize --model "$MODEL" |
        bert-predict --model "$MODEL" |
        every '.pred == .attacked_pred and (.confidence - .attacked_confidence | fabs) < 1e-4'
}

@test "search: never goes over budget, says so, and goes on" {
    local long
    long=$(printf 'wonderful excellent superb %.0s' {1..10})
    texts "$long" 'an unputdownably overdirected melodrama' "$long" >in
    perturb --model "$MODEL" --attack $FIVE --budget 5 <in >out
    every '.queries <= 5' <out
    rec-select --where words=30 <out |
        every '.status == "budget" and .queries == 5 and .adversarial == null'
    [[ $(rec-export <out | wc -l) == 15 ]]
    perturb --model "$MODEL" --attack char-swap --budget 1 <in |
        every '.status == "budget" and .queries == 1 and .text == .original'
}

@test "search: a text with nothing to edit fails after one query" {
    texts '<<<<< >>>>>' 'the' '' | perturb --model "$MODEL" --attack char-swap |
        every '.status == "failed" and .queries == 1'
}

@test "search: a misclassified text is skipped, but attacked if it has no label" {
    printf 'text\tlabel\nA wonderful film.\tnegative\nA wonderful film.\t\n' >in.tsv
    rec-import in.tsv | perturb --model "$MODEL" --attack char-insert | rec-export >out
    holds -s '.[0] | .status == "skipped" and .text == .original and .queries == 1' out
    holds -s '.[1] | .status != "skipped" and .original_pred == 1 and .queries > 1' out
}

@test "search: a label that the model lacks is refused, or becomes an error record" {
    printf 'text\tlabel\nfine\tneutral\ndull\tnegative\n' | rec-import --format tsv >in
    run -1 perturb --model "$MODEL" --attack char-swap -o out <in
    [[ $output == *'record 1'*neutral*'0 negative, 1 positive'* ]]
    perturb --model "$MODEL" --attack char-swap --keep-going <in |
        every 'has("error") == (.text == "fine")'
}

@test "search: --keep-originals gives each correct original once, and each success" {
    { head -n 30 "$ROOT/examples/reviews.tsv" && printf 'A wonderful film.\tnegative\n'; } >in.tsv
    rec-import in.tsv >in
    perturb --model "$MODEL" --attack char-swap,synonym <in >all
    perturb --model "$MODEL" --attack char-swap,synonym --keep-originals <in >kept
    diff <(rec-select --where adversarial=1 <kept | rec-export) \
        <(rec-select --where status=success <all | rec-export)
    diff <(rec-select --where adversarial=0 <kept | rec-export --format text) \
        <(rec-export <all | jq -r 'select(.attack == "synonym" and .status != "skipped").original')
    every '(.attack == "none") == (.adversarial == 0) and .adversarial != null' <kept
}

@test "search: threads, shards and other attacks change no record" {
    reviews 20 >in
    local attack=(perturb --model "$MODEL" --attack "char-insert,synonym")
    "${attack[@]}" --threads 1 <in | rec-export >single
    "${attack[@]}" --threads 3 <in | rec-export | diff single -
    rec-select --shard 0/2 <in | "${attack[@]}" >first
    rec-select --shard 1/2 <in | "${attack[@]}" >second
    rec-cat --merge second first | rec-export | diff single -
    perturb --model "$MODEL" --attack synonym <in | rec-export | jq -c 'del(.seq)' |
        diff <(jq -c 'select(.attack == "synonym") | del(.seq)' single) -
}

@test "search: a pair is attacked as a pair" {
    local pairs=$DATA/models/bert-pairs
    printf 'a\tb\nThe staff were friendly\tGreat service and lovely food\n' |
        rec-import --format tsv --text a,b |
        perturb --model "$pairs" --attack $FIVE --field text2 | tokenize --model "$pairs" |
        bert-predict --model "$pairs" |
        every '.text == .original and .queries > 1 and .pred == .attacked_pred and
            (.confidence - .attacked_confidence | fabs) < 1e-4'
}

@test "search: an overlong text is refused" {
    head -c 300000 /dev/zero | tr '\0' a | rec-import --format text >in
    run -1 perturb --model "$MODEL" --attack char-swap -o out <in
    [[ $output == *'up to 262144 bytes'* ]]
}

@test "search: every named attack keeps its budget, and its successes fool the model again" {
    python3 "$ROOT/tests/word_vectors.py" "$DATA/models/bert" masked
    local names
    names=$(perturb --list | sed '/^Transformations/,$d' | grep -oE '^[a-z-]+ ' | xargs | tr ' ' ,)
    reviews 16 | perturb --model "$MODEL" --attack "$names" --budget 150 --masked-model masked \
        --encoder "$DATA/models/bert-bare" --min-word-similarity 0 --min-similarity 0.5 >out
    every '.queries <= 150' <out
    edits_replay <out
    rec-select --where status=success <out >won
    # This tokenizer drops invisible characters, and so small a model ignores word order.
    diff <(tr , '\n' <<<"$names" | grep -vxE 'invisible|word-swap' | sort) \
        <(rec-export <won | jq -r .attack | sort -u)
    fool_again csv <won
    fool_again tsv <won
}

@test "search: ranking by gradient costs one query" {
    texts 'wonderful excellent superb brilliant' >in
    local attack=(perturb --model "$MODEL" --attack word-delete --edits 1)
    # No deletion helps, so all four are tried.
    "${attack[@]}" --rank length <in | every '.queries == 5'
    "${attack[@]}" --rank gradient <in | every '.queries == 6'
    "${attack[@]}" --rank unknown <in | every '.queries == 9'
}

@test "search: frugal ends with its edits, however many words are left" {
    texts "superb good $(printf 'film %.0s' {1..50000})" >in
    (ulimit -t 20 && perturb --victim-cmd "python3 $ROOT/tests/toy_victim.py" --attack frugal \
        --edits 1 <in) | every '.status == "failed" and .words_changed == 1'
}

@test "search: frugal keeps the limits, though it replaces and undoes its edits" {
    reviews 30 | perturb --model "$MODEL" --attack frugal,word-swap,word-delete --search frugal \
        --edits 2 --max-distance 14 >out
    every '.words_changed <= (if .attack == "word-swap" then 4 else 2 end)' <out
    every '[.edits[] | (.[1] | ltrimstr(" ") | rtrimstr(" ") | length) - (.[2] | length) | fabs] |
        (add // 0) <= 14' <out
    edits_replay <out
    rec-select --where status=success <out | fool_again jsonl
}
