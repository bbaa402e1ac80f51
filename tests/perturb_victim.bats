#!/usr/bin/env bats
# --victim-cmd, and the searches against a victim whose weak spots are known.
load helpers
load perturb_helpers

TOY="python3 -S $ROOT/tests/toy_victim.py"

@test "victim: every search takes the words that matter, and asks about no text twice" {
    local search
    texts 'plain nice words then superb good stuff' >in
    for search in importance weighted greedy beam frugal; do
        rm -f asked.txt
        perturb --victim-cmd "$TOY" --attack char-swap --max-share 1 --search $search <in >out
        every '.status == "success" and .words_changed == 3 and
            ([.edits[][1]] | contains(["superb", "good"]))' <out
        [[ $(sort -u asked.txt | wc -l) == $(wc -l <asked.txt) ]]
        every ".queries == $(wc -l <asked.txt)" <out
    done
}

@test "victim: a search stops at its first success" {
    texts 'long-winded but superb stuff' >in
    local rank
    for rank in delete unknown; do
        perturb --victim-cmd "$TOY" --attack pruthi --batch 1 --rank $rank <in |
            every '.status == "success" and .queries == 5'
    done
    perturb --victim-cmd "$TOY" --attack pruthi --batch 1 --rank length <in | every '.queries > 40'
}

@test "victim: the worst case fails only after every edit within --edits" {
    texts 'superb good' >in
    perturb --victim-cmd "$TOY" --attack drop --rank length <in |
        every '.status == "failed" and .queries == 6 and .edits[0][1] == "superb"'
    perturb --victim-cmd "$TOY" --attack drop --edits 2 <in |
        every '.status == "success" and .words_changed == 2'
}

@test "victim: a beam finds what a greedy search misses" {
    texts 'good px zq' >in
    local attack=(perturb --victim-cmd "$TOY" --attack char-delete --edits 2 --stop-words stop)
    echo good >stop
    "${attack[@]}" --search greedy <in | every '.status == "failed"'
    "${attack[@]}" --search beam --beam 2 <in | every '.status == "success" and .text == "good x z"'
}

@test "victim: --min-confidence pushes past the boundary" {
    texts 'superb plain' >in
    local attack=(perturb --victim-cmd "$TOY" --attack char-swap --max-share 1)
    "${attack[@]}" <in | every '.words_changed == 1 and .attacked_confidence < 0.7'
    "${attack[@]}" --min-confidence 0.75 <in |
        every '.status == "success" and .words_changed == 2 and .attacked_confidence >= 0.75'
    "${attack[@]}" --min-confidence 0.9 <in | every '.status == "failed"'
}

@test "victim: --search random makes the blind edits and asks once" {
    texts superb 'superb good' 'superb stuff' >in
    perturb --victim-cmd "$TOY" --attack swap --search random <in >out
    equal <(rec-export --format text <out) <(perturb --attack swap <in | rec-export --format text)
    every '.queries == 2 and (.status == "success") == (.text | test("superb|good") | not)' <out
}

@test "victim: every form of answer gives the same attack, and labels match by name" {
    printf 'text\tlabel\nsuperb good\tyes\ndull\tno\nsuperb\tno\n' | rec-import --format tsv >in
    local style fields=(rec-export --fields "text,status,queries,attacked_pred")
    perturb --victim-cmd "$TOY named" --attack drop --edits 2 <in | "${fields[@]}" >expected
    [[ $(jq -r .status expected | xargs) == 'success failed skipped' ]]
    for style in list bare logits named; do
        perturb --victim-cmd "$TOY $style" --classes no,yes --attack drop --edits 2 --threads 3 <in |
            "${fields[@]}" | diff expected -
    done
}

@test "victim: a flagged text is no success" {
    texts 'good stuff' >in
    perturb --victim-cmd "$TOY logits" --attack drop <in | every '.status == "success"'
    perturb --victim-cmd "$TOY guarded" --attack drop <in | every '.status == "failed"'
}

@test "victim: headgate's own pipeline behind --victim-cmd is the same victim as --model" {
    reviews 6 >in
    local pipeline="rec-import --format jsonl | tokenize --model $MODEL |
        bert-predict --model $MODEL | rec-export --fields id,logits"
    diff <(perturb --model "$MODEL" --attack deepwordbug <in | rec-export) \
        <(perturb --victim-cmd "$pipeline" --classes negative,positive --attack deepwordbug <in |
            rec-export)
}

@test "victim: batches larger than a pipe do not block either side" {
    texts "$(printf 'word%s ' {a..t}) $(head -c 100000 /dev/zero | tr '\0' .)" >in
    perturb --victim-cmd "jq -c --unbuffered '{probabilities: [1, 0], text}'" --attack drop \
        --batch 20 --budget 45 --victim-timeout 20 <in | every '.status == "budget"'
}

breaks() {
    run -1 perturb --victim-cmd "$1" --attack drop -o out "${@:3}" <in
    [[ $output == *"the victim command: "*"$2"* && ! -e out ]]
}

@test "victim: a command that ends, stalls or talks nonsense fails the run" {
    texts 'good stuff' 'more stuff' >in
    breaks 'exit 3' 'ended without an answer, with status 3'
    breaks 'exit 3' 'with status 3' --keep-going
    breaks 'sleep 600 | cat' 'no answer in 0.2 s' --victim-timeout 0.2
    breaks 'read -r _; echo Loading' 'it answered `Loading`'
    breaks 'read -r _; printf "[1,0]\n[1,0]\n"' 'more lines than it was given'
    breaks 'read -r _; echo "[3,-2]"' 'must add up to 1'
    breaks 'read -r _; echo "[NaN,1]"' 'one finite number for each'
    breaks 'read -r _; echo "{\"id\":7,\"logits\":[1,0]}"' 'expected the answer to id 1'
    breaks 'read -r _; echo "[0.5,0.2,0.3]"' 'each of the 2 classes' --classes a,b
    run -2 perturb --victim-cmd cat --attack drop --rank gradient -o out <in
    [[ $output == *'no gradients'* ]]
}

@test "victim: a key in the command reaches no stream, report or message" {
    texts 'good stuff' >in
    perturb --victim-cmd "API_KEY=hunter2 $TOY" --attack drop <in >flag.hgs
    echo "victim-cmd: API_KEY=hunter3 $TOY" >config.yaml
    perturb --config config.yaml --attack drop <in >config.hgs
    rec-report -o report.html <flag.hgs
    {
        run -2 perturb --victim-command=API_KEY=hunter2 && echo "$output"
        run -2 perturb --victim-cmd env API_KEY=hunter2 ask && echo "$output"
        run -1 perturb --victim-cmd 'API_KEY=hunter2 false' --attack drop -o out <in && echo "$output"
    } >messages
    [[ $(wc -l <messages) == 3 ]]
    run -1 grep hunter flag.hgs config.hgs report.html messages
    # Runs against different commands can still be told apart.
    [[ $(grep -ahoE 'digest:[0-9a-f]{8}' flag.hgs config.hgs | sort -u | wc -l) == 2 ]]
}
