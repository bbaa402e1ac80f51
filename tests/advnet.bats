#!/usr/bin/env bats
# cutmix, advnet-train and advnet-predict, on made-up features.
load helpers

# $1 records from id $2 on, every $3th an attack. Values are uniform noise, and an attack's first
# `gates` is raised by $4: by 1, the classes are apart; by 0.5, they half overlap.
examples() {
    python3 - "$@" <<'EOF' | rec-import --restore 2>/dev/null
import json, random, sys
count, first, every, shift = *map(int, sys.argv[1:4]), float(sys.argv[4])
random.seed(first)
for i in range(first, first + count):
    attack = int(i % every == 0)
    values = [random.random() for _ in range(12)]
    values[0] += shift * attack
    gates = [0.5 + value / 100 for value in values[:5]]
    print(json.dumps({"id": i, "text": f"text {i}", "adversarial": attack, "gates": gates,
                      "flip": values[5:9], "lw": values[9:], "noise": random.random()}))
EOF
}

records() {
    rec-export | holds -s "$@"
}

# The share of each class that the detector flags, for jq.
RATES='group_by(.adversarial) | map((map(select(.flagged)) | length) / length)'

@test "cutmix: keeps the records, then splices others and weighs labels by length" {
    examples 20 1 2 1 >in.hgs
    for pieces in 2 3 12; do
        cutmix --ratio 2.5 --pieces $pieces <in.hgs >out.hgs
        rec-select --head 20 <out.hgs | rec-export | diff <(rec-export <in.hgs) -
        records --argjson pieces $pieces 'def vector: .gates + .flip + .lw;
            .[:20] as $plain | .[20:] | length == 50 and (map(.seq) | unique | length) == 50
            and all(.[]; . as $mix
                | [vector | to_entries[] | . as $at
                    | $plain[] | select(vector[$at.key] - $at.value | fabs < 1e-7)] as $owners
                | ($owners | length) == 12 and ($owners | map(.id) | unique | length) == $pieces
                and ($owners | map(.source) | unique) == ($mix.mixed_from | sort)
                and (($owners | map(.adversarial) | add) / 12 - $mix.adversarial | fabs) < 1e-6)' <out.hgs
    done
}

@test "cutmix: the seed decides the draws, and every cut point comes up" {
    examples 40 1 2 1 >in.hgs
    equal <(cutmix <in.hgs) <(cutmix <in.hgs)
    run -1 cmp <(cutmix <in.hgs | rec-export) <(cutmix --seed 2 <in.hgs | rec-export)
    cutmix --features flip --ratio 5 <in.hgs |
        records '.[40:] | (map(.adversarial) | unique) == [0, 0.25, 0.5, 0.75, 1] and all(.[]; .gates == null)'
}

@test "cutmix: refuses too little to cut, a second mixing and a missing field" {
    run -1 cutmix -o out < <(examples 1 1 2 1)
    [[ $output == *"2 pieces need as many records"* ]]
    run -1 cutmix -o out < <(examples 4 1 2 1 | cutmix)
    [[ $output == *"record 5 (id mix-1): it is mixed already"* ]]
    run -1 cutmix -o out < <(examples 4 1 2 1 | rec-select --drop adversarial)
    [[ $output == *'no "adversarial": pipe through perturb --keep-originals first' ]]
    run -2 cutmix --features gates,gates -o out </dev/null
    [[ $output == *"named twice"* && ! -e out ]]
}

@test "advnet: learns a rule that holds on new records, with --valid a pipe" {
    examples 300 1 2 1 | cutmix | advnet-train --epochs 30 --valid <(examples 60 1000 2 1) -o net
    examples 200 2000 2 1 | advnet-predict --detector net |
        records "($RATES | .[0] < 0.1 and .[1] > 0.9) and all(.[]; .flagged == (.score >= 0.5))"
}

@test "advnet: rare attacks are still flagged, unless classes are left unweighted" {
    examples 900 1 12 0.5 >train.hgs
    examples 600 1000 12 0.5 >valid.hgs
    examples 1200 2000 2 0.5 >test.hgs
    advnet-train --features gates --epochs 12 --valid valid.hgs -o net <train.hgs
    advnet-predict --detector net <test.hgs | records "$RATES | .[1] > 0.55 and .[1] - .[0] > 0.35"
    advnet-train --features gates --epochs 12 --valid valid.hgs --no-balance -o net <train.hgs
    advnet-predict --detector net <test.hgs | records "$RATES | .[1] < 0.55"
}

@test "advnet-train: stops early and keeps the best epoch's weights" {
    examples 100 1 2 0 >train.hgs
    examples 100 1000 2 0 >valid.hgs
    run -0 advnet-train --valid valid.hgs --patience 4 -o stopped <train.hgs
    [[ $output =~ kept\ epoch\ ([0-9]+)\ of\ ([0-9]+) ]]
    best=${BASH_REMATCH[1]}
    ((BASH_REMATCH[2] == best + 4))
    advnet-train --valid valid.hgs --epochs "$best" -o exact <train.hgs
    diff <(advnet-predict --detector stopped <valid.hgs | rec-export) \
        <(advnet-predict --detector exact <valid.hgs | rec-export)
}

@test "advnet-train: without --valid it sets sources aside, and no mixed record validates" {
    examples 200 1 2 1 >in.hgs
    counts() { advnet-train --epochs 1 -o net 2>&1 | grep -oE 'of [0-9]+ (attacks|originals)'; }
    counts <in.hgs >plain
    cutmix <in.hgs | counts | diff plain -
    awk '{ total += $2 } END { exit !(total > 12 && total < 40) }' plain
    run -0 advnet-train --epochs 1 -o net < <(examples 2 1 2 1)
    [[ $output == *"will not stop early" ]]
    run -0 advnet-train --epochs 1 --valid in.hgs -o net < <(examples 200 1 2 1)
    [[ $output == *"200 validation records share a source"* ]]
}

@test "advnet-train: takes cutmix's features and refuses others" {
    examples 40 1 2 1 | cutmix --features flip,noise >in.hgs
    run -1 advnet-train --features flip -o net <in.hgs
    [[ $output == *"cutmix weighted its labels over flip,noise"* ]]
    advnet-train --epochs 1 --features noise,flip -o net <in.hgs
    advnet-train --epochs 1 -o net <in.hgs
    examples 5 1 2 1 | rec-select --fields flip,noise | advnet-predict --detector net |
        records 'length == 5 and all(.[]; .score > 0 and .score < 1)'
}

@test "advnet-train: refuses answers as features, one class, and a cut stream" {
    examples 20 1 2 1 >in.hgs
    run -2 advnet-train --features gates,adversarial -o net <in.hgs
    [[ $output == *'"adversarial" is an answer'* ]]
    run -1 advnet-train -o net < <(examples 5 1 1 1)
    [[ $output == *"training stream needs both originals and attacks, and has only attacks" ]]
    run -1 advnet-train --valid <(examples 5 1 9 1) -o net <in.hgs
    [[ $output == *"validation stream needs both"*"only originals" ]]
    run -1 advnet-train --valid <(examples 9 50 2 1 | head -c -3) -o net <in.hgs
    [[ $output == *truncated* && ! -e net ]]
}

@test "advnet: the same bits for any run, threads or shards" {
    examples 700 1 2 1 >in.hgs
    advnet-train --epochs 2 -o net <in.hgs
    advnet-train --epochs 2 -o again <in.hgs
    cmp net again
    advnet-predict --detector net --threads 1 <in.hgs | rec-export >wanted
    advnet-predict --detector net --threads 2 <in.hgs | rec-export | diff wanted -
    rec-cat --merge <(rec-select --shard 1/2 <in.hgs | advnet-predict --detector net) \
        <(rec-select --shard 0/2 <in.hgs | advnet-predict --detector net) | rec-export | diff wanted -
}

@test "advnet-predict: --threshold, extreme values, wrong sizes and a damaged file" {
    examples 40 1 2 1 >in.hgs
    advnet-train --epochs 1 --features flip -o net <in.hgs
    advnet-predict --detector net --threshold 0 <in.hgs | records 'all(.[]; .flagged)'
    advnet-predict --detector net --threshold 1 <in.hgs | records 'any(.[]; .flagged) | not'
    printf '{"text": "a", "flip": %s}\n' '[3e38, -3e38, 3e38, 0]' '[1, 2]' | rec-import --restore |
        advnet-predict --detector net --keep-going |
        records '.[0].score > 0 and (.[1].error | test("2 values, not 4"))'
    LC_ALL=C sed 's/"size.flip":"4"/"size.flip":"9"/' net >resized
    run -1 advnet-predict --detector resized -o out <in.hgs
    [[ $output == *resized* ]]
    run -1 advnet-predict --detector "$DATA/models/bert/model.safetensors" -o out <in.hgs
    [[ $output == *advnet-train* ]]
}

@test "advnet-predict: --relevance points at the telling feature, and changes nothing else" {
    examples 300 1 2 1 | advnet-train --epochs 30 --valid <(examples 60 1000 2 1) -o net
    examples 40 2000 2 1 >in.hgs
    advnet-predict --detector net --relevance <in.hgs >out.hgs
    equal <(rec-select --drop feature_relevance <out.hgs | rec-export) <(advnet-predict --detector net <in.hgs | rec-export)
    records 'all(.feature_relevance | length == 12 and min >= 0)
        and (group_by(.adversarial) | map(map(.feature_relevance[0]) | add) | .[1] > 2 * .[0])' <out.hgs
}
