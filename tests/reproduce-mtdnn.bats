#!/usr/bin/env bats
# headgate reproduce mtdnn: the smoke profile, and the rules behind its figures and verdicts.
load helpers
load pipeline_helpers

SCRIPTS=$ROOT/pipelines/reproduce

smoke() {
    headgate reproduce mtdnn -s PROFILE=smoke ENCODER="$DATA/models/bert" THREADS=1 \
        DATA_DIR="$BATS_FILE_TMPDIR/data" CORRECTOR="$BATS_FILE_TMPDIR/careful.safetensors" "$@"
}

# with MODULE FILTER [OPTION...]
with() {
    jq -c -L "$SCRIPTS" "${@:3}" "include \"mtdnn/$1\"; $2"
}

page() {
    jq -rs -L "$SCRIPTS" -f "$SCRIPTS/mtdnn/page.jq" "$@"
}

setup_file() {
    prepare_smoke_run
    smoke OUT=out table-1
    touch table-1-done
    smoke OUT=out table-2 table-3
    smoke OUT=out
}

@test "mtdnn: Table 1 has every cell, from a model that learnt and searches that hurt it" {
    holds '[.accuracy[][][][]] | length == 100 and all(.low <= .value and .value <= .high)' "$MADE/results/table-1.json"
    holds '.accuracy | ([.random[][][].count] | unique) == [40] and ([.worst[][][].count] | unique) == [10]
        and .random.scitail.multi.clean.value > 0.7
        and (.worst.scitail.multi | .["typo-2"].value < .clean.value)
        and all(.worst[][]; .clean.value >= .["swap-1"].value and .["swap-1"].value >= .["swap-2"].value)' \
        "$MADE/results/table-1.json"
    [ "$(grep -cE '^\| (SNLI|SciTail) ' "$MADE/results/table-1.md")" = 40 ]
    grep -qF '| 91.60 / 54.96 / 49.55 |' "$MADE/results/table-1.md"
    grep -qF 'The ScRNN has 32 units, not 650.' "$MADE/results/table-1.md"
}

@test "mtdnn: the worst-case cells are those of a search for one edit, and for two" {
    local edits
    for edits in 1 2; do
        perturb --model "$MADE/models/scitail.multi" --corrector "$MADE/correctors/scitail.safetensors" \
            --attack swap --edits $edits <"$MADE/texts/scitail.worst.hgs" | rec-export >tuned.$edits
        perturb --model "$MADE/models/scitail.single" --attack swap --edits $edits \
            <"$MADE/texts/scitail.worst.hgs" | rec-export >single.$edits
    done
    for name in {tuned,single}.{1,2}; do
        diff <(jq -sc 'map(if .status == "failed" then 1 else 0 end)' "$name") \
            <(jq -c ".right[\"swap-${name#*.}\"]" "$MADE/answers/scitail.${name%.*}.worst.json")
    done
}

@test "mtdnn: two swaps in one word are not taken for one edit" {
    with cases '[("siwmming", "wsimmign", "siwmmnig", "simwming") | {attack: "swap", words_changed: 1,
        edits: [], edits2: [[0, "swimming", .]]} | is_one_edit]' -n >found
    [ "$(<found)" = '[true,false,false,false]' ]
}

@test "mtdnn: differences are paired, and a verdict follows its interval" {
    # 30 pairs gained and 10 lost of 200: with one more of each, 20/202 ± 1.96 √(42 - 20²/202)/202.
    with figures 'def run($value; $count): [range($count) | $value];
        {a: {right: {x: (run(1; 130) + run(0; 70))}}, b: {right: {x: (run(0; 30) + run(1; 110) + run(0; 60))}}}
        | contrast([[1, "a", "x"], [-1, "b", "x"]])' -n >found
    [ "$(<found)" = '{"count":200,"value":0.1,"low":0.0376,"high":0.1604}' ]

    jq '.contrasts.random |= (.snli.clean_lead = {value: 0.02, low: 0.001, high: 0.04}
        | .scitail.clean_lead = {value: 0.02, low: -0.001, high: 0.04}
        | .snli.clean_cost = {value: 0.02, low: 0.011, high: 0.04}
        | .scitail.clean_cost = {value: 0, low: -0.009, high: 0.009})' "$MADE/results/claims.json" >claims.json
    page "$MADE"/results/{settings,table-?}.json claims.json >page.md
    grep -qxF -- '- SNLI **held**, 2.0 [0.1, 4.0]; SciTail **not settled**, 2.0 [-0.1, 4.0].' page.md
    grep -qxF -- '- SNLI **did not hold**, 2.0 [1.1, 4.0]; SciTail **held**, 0.0 [-0.9, 0.9].' page.md
}

@test "mtdnn: the examples are pairs of the run, and their text stays text" {
    holds '[.fooled[][]] | length > 0 and all(.label != .answer and .clean != .typed)' "$MADE/results/table-2.json"
    holds '[.unsaved[][]] | length == 6 and all(.label != .answer and .clean != .typed)' \
        "$ROOT/man/results/mtdnn/small/table-3.json"
    with tables '{fooled: {scitail: [], snli: [{swaps: 1, label: "<b>", answer: "a|b",
        clean: ["a *fine* film", "x_y"], typed: ["a *fnie* film", "x_y"]}]}} | table_2' -nr >table.md
    grep -qxF '| SNLI | a **\*fnie\*** film / x\_y | 1 | \<b\> | a\|b |' table.md
}

@test "mtdnn: the page comes from the JSON files alone, and the committed ones are the small profile's" {
    page "$MADE"/results/*.json | cmp - "$MADE/results/README.md"
    page "$ROOT"/man/results/mtdnn/small/*.json >page.md
    [ "$(grep -cE '^\| (SNLI|SciTail) .*\]' page.md)" = 40 ]
    headgate reproduce mtdnn OUT=out values \
        --eval='values: ; @printf "%s\n" $(foreach name,$(STATED),$(name)=$($(name)))' >defaults
    jq -r '.settings | del(.local_data) | to_entries[] | "\(.key)=\(.value)"' \
        "$ROOT/man/results/mtdnn/small/settings.json" | diff - defaults
}

@test "mtdnn: the later targets trained and searched nothing again, and nothing was deleted" {
    diff /dev/null <(find "$MADE" -type f -newer "$BATS_FILE_TMPDIR/table-1-done" |
        grep -vE '/(results/|\.settings/|texts/ptb.words)')
    [ "$(find "$MADE/searched" -name '*.hgs' | wc -l)" = 20 ]
}

@test "mtdnn: a second run does nothing, and a changed cap redoes only what it touches" {
    cp -a "$MADE" out
    [ "$(rebuilt_by smoke OUT=out)" = '' ]
    [ "$(rebuilt_by smoke OUT=out WORST_ROWS=6 table-2)" = 'answers edited results searched texts' ]
}

@test "mtdnn: the help gives every setting, and each profile's defaults" {
    local name names profile back=2
    headgate reproduce mtdnn --help >help
    headgate reproduce mtdnn OUT=out --eval='names: ; @echo $(SETTINGS)' names >settings
    read -ra names <settings
    for name in "${names[@]}"; do grep -qF " $name=" help; done
    for profile in small base full; do
        headgate reproduce mtdnn OUT=out PROFILE=$profile values \
            --eval='values: ; @printf "%s\n" $(foreach name,$(CAPS) $(NUMBERS),$(name)=$($(name)))' | sort >used
        awk -v back=$back 'NF > 3 && /  (all|[0-9e-]+)$/ { print $1 $(NF - back) }' help |
            sed 's/=all$/=/' | sort | diff - used
        back=$((back - 1))
    done
}
