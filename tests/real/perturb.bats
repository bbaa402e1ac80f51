#!/usr/bin/env bats
# The attacks that lean on real models, and the public word lists and logs.
load ../helpers
load ../perturb_helpers

SST2=distilbert/distilbert-base-uncased-finetuned-sst-2-english
SHARED=${DATA_DIR:-$ROOT/../shared/data}

@test "real perturb: bae offers what BERT expects, wherever earlier edits have moved the word" {
    printf '%s\n' the capital of france is >stop.txt
    texts 'The capital of France is Lyon.' | perturb --attack bae --neighbours 1 --no-same-part \
        --min-similarity 0 --stop-words stop.txt | every '.text == "The capital of France is Paris."'
}

@test "real perturb: the similarity limit lets a paraphrase through, and no other word" {
    echo '{"film": ["movie", "sandwich"]}' >lists.json
    texts 'a fine film' 'a fine film' 'a fine film' 'a fine film' 'a fine film' >in
    perturb --attack embedding --vectors lists.json --min-similarity 0.8 <in |
        every '.text == "a fine movie"'
}

@test "real perturb: textfooler and textbugger fool a real model again after export" {
    export MODEL=$SST2
    printf 'text\tlabel\na gripping , clever thriller .\t1\nthe plot is thin .\t0\n' |
        rec-import --format tsv | perturb --model $SST2 --attack textfooler,textbugger --budget 80 |
        rec-select --where status=success | fool_again csv
}

@test "real perturb: the public vectors, neighbour lists and misspellings load" {
    [[ -d $SHARED/glove ]] || skip "no data"
    # NumPy's four nearest.
    diff <(outcomes money --attack embedding --neighbours 4 --vectors "$SHARED"/glove/*.txt.gz) \
        <(printf '%s\n' cash funds pay paying)
    outcomes film --attack embedding --vectors "$SHARED"/counterfitted/*.json.gz | grep -x movie
    for list in birkbeck.dat norvig-spell-errors.txt wikipedia.txt; do
        outcomes receive --attack misspell --misspellings "$SHARED/misspellings/$list.gz" |
            grep -x recieve
    done
}

@test "real perturb: TextAttack's published logs give their published counts" {
    [[ -d $SHARED/attack-logs ]] || skip "no data"
    local name counts
    for name in sst2-textfooler:872:767 agnews-pwws:1000:539 mnli-textfooler:1000:774; do
        rec-import --format textattack "$SHARED/attack-logs/bert-${name%%:*}.csv.gz" >in
        counts=$(rec-eval attack --format json <in | jq -r '.results[0] | "\(.inputs):\(.success)"')
        [[ $counts == "${name#*:}" ]]
        every '[.text, .text2, .original, .original2] | join(" ") | test("\\[\\[|>>>>") | not' <in
    done
}

@test "real perturb: the gradient points at the word that carries the sentiment" {
    texts 'yesterday afternoon we watched a dreadful documentary downtown' |
        perturb --model $SST2 --attack word-delete --rank gradient --edits 1 --budget 3 |
        every '.edits[0][1] == " dreadful"'
}
