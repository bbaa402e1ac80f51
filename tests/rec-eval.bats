load helpers

CLASSES='{"labels": ["Negative", "Positive"]}'

# stream [NOTES]: JSON Lines to a stream. Debian's Python is the one with msgpack.
stream() { /usr/bin/python3 "$ROOT/tests/write_stream.py" "${1:-"{}"}"; }
sample() { zcat "$DATA/eval/$1.jsonl.gz" | stream "${2:-}"; }
result_is() { holds "$1" out.json; }

# Fails, showing them, if any of scikit-learn's and SciPy's figures differ from those in out.json.
matches_goldens() {
    jq -cn --slurpfile found out.json --slurpfile goldens "$DATA/eval/$1.golden" '
        def near($a; $b; $slack): $b == null or ($a != null and ($a - $b | fabs) <= $slack);
        $goldens[] as [$group, $name, $key, $value, $low, $high, $slack]
        | ([$found[0].results[] | select(.group == $group and .name == $name)][0][$key]) as $got
        | if near($got.value; $value; 1e-7) and near($got.low; $low; $slack)
             and near($got.high; $high; $slack)
          then "same" else [$group, $name, $key, $value, $low, $high, $got] end' >verdicts
    [ "$(sort -u verdicts | tee /dev/stderr)" = '"same"' ]
}

# attempt ROW ATTACK STATUS WORDS_CHANGED QUERIES [ALTERS_MEANING]
attempt() {
    printf '{"seq":[%d,1],"source":%d,"label":0,"original_pred":%d,"attack":"%s","status":"%s",' \
        "$1" "$1" $(($1 % 2)) "$2" "$3"
    printf '"words":10,"words_changed":%d,"queries":%d,"alters_meaning":%s}\n' "$4" "$5" "${6:-false}"
}

attempts() {
    attempt 1 swap success 2 10
    attempt 1 synonym success 1 30
    attempt 2 swap failed 9 20
    attempt 2 synonym success 3 40
    attempt 3 swap budget 9 60
    attempt 3 synonym failed 9 50
    attempt 4 swap skipped 0 1
    attempt 4 synonym skipped 0 1
    for row in 1 2 3; do attempt $row antonym success 1 5 true; done
    attempt 4 antonym skipped 0 1 true
}

@test "rec-eval accuracy: classification agrees with scikit-learn, also by group" {
    for name in two-classes four-classes; do
        sample $name | rec-eval accuracy --by part --resamples 4000 --format json >out.json
        matches_goldens $name
        result_is '[.results[].group] == [null, "9", "10"] and .warnings == []'
    done
    result_is '.results[0] | has("f1") | not'
}

@test "rec-eval accuracy: regression agrees with SciPy" {
    sample regression '{"task_kind": "regression"}' |
        rec-eval accuracy --resamples 4000 --format json >out.json
    matches_goldens regression
}

@test "rec-eval accuracy: ranking agrees with scikit-learn, and counts groups with no positive" {
    sample ranking '{"task_kind": "ranking"}' |
        rec-eval accuracy --resamples 4000 --format json >out.json
    matches_goldens ranking
    empty=$(zcat "$DATA/eval/ranking.jsonl.gz" |
        jq -s 'group_by(.group) | map(select(all(.label == 0))) | length')
    result_is ".results[0].groups_without_positive == $empty and $empty > 0"
}

@test "rec-eval accuracy: labels match by name or index, and a stranger is refused" {
    printf '{"pred":1,"label":%s}\n' '"positive"' 1 '"1.0"' '" NEGATIVE"' | stream "$CLASSES" |
        rec-eval accuracy --format json >out.json
    result_is '.results[0] | .records == 4 and .correct == 3'
    printf '{"pred":1,"label":%s}\n' 1 '"neutral"' | stream "$CLASSES" >in.hgs
    run -1 rec-eval accuracy <in.hgs
    [[ $output == *"record 2"*neutral*Negative*Positive* ]]
    echo '{"pred":2,"label":1}' | stream "$CLASSES" >in.hgs
    run -1 rec-eval accuracy <in.hgs
    [[ $output == *"classes run from 0 to 1"* ]]
}

@test "rec-eval: a model whose output is constant gets a warning" {
    printf '{"pred":1,"logits":[0.1],"group":1,"label":%s}\n' 1 0 0 >in.jsonl
    for kind in classification ranking regression; do
        stream "{\"task_kind\": \"$kind\"}" <in.jsonl | rec-eval accuracy --format json >out.json 2>err
        result_is '.warnings[0] | contains("constant")'
        grep 'warning: .*constant' err
    done
    result_is '.results[0].pearson.value == null'
    for row in 2 4 6; do attempt $row swap failed 1 9; done | stream | rec-eval attack >table
    grep '^Warning: .*constant' table
}

@test "rec-eval attack: each attack, the worst case, and meaning-changing attacks apart" {
    attempts | stream | rec-eval attack --format json >out.json
    result_is '[.results[] | [.name, .meaning, .success, .failed, .budget, .skipped]] == [
        ["swap", "kept", 1, 1, 1, 1], ["synonym", "kept", 2, 1, 0, 1],
        ["worst case", "kept", 2, 0, 1, 1], ["antonym", "may change", 3, 0, 0, 1]]'
    result_is '[.results[] | [.clean_accuracy, .accuracy_under_attack, .success_rate, .words_changed,
        .queries | .value * 100 | round]] == [[75, 25, 33, 20, 3000], [75, 25, 67, 20, 4000],
        [75, 0, 67, 20, 7000], [75, 0, 100, 10, 500]]'
    result_is '[.results[].undecided.value] == [0.25, 0, 0.25, 0] and .warnings == []'
    attempts | jq -c 'del(.label)' | stream | rec-eval attack --format json >out.json
    result_is '.results[0] | has("success_rate") and (has("clean_accuracy") | not)'
}

@test "rec-eval attack: a text with nothing to edit is undecided, unless another attack tried it" {
    {
        attempt 1 swap failed 0 1 && attempt 1 synonym failed 0 1
        attempt 2 swap failed 1 9 && attempt 2 synonym failed 0 1
    } | stream | rec-eval attack --format json >out.json
    result_is '[.results[] | [.name, .untried, .accuracy_under_attack.value, .undecided.value]] ==
        [["swap", 1, 0.5, 0.5], ["synonym", 2, 0, 1], ["worst case", 1, 0.5, 0.5]]'
}

@test "rec-eval: labels in another order than the model's draw a warning, and a poor model none" {
    # judged MODE PREDICTION [FIELDS]
    judged() {
        jq -nc "range(60) | {label: (. % 3), pred: ($2), original_pred: ($2)} + {${3:-}}" |
            stream '{"labels": ["a", "b", "c"]}' | rec-eval "$1" --format json >out.json
    }
    judged accuracy '2 - . % 3'
    result_is '.warnings[0] | contains("label 0 is mostly its 2 (c), label 2 is mostly its 0 (a)")'
    judged attack '2 - . % 3' 'attack: "swap", status: "skipped"'
    result_is '.warnings[0] | contains("would be 100.0%, not 33.3%")'
    judged accuracy '2 - . % 3' 'attack: "swap"'
    result_is '.warnings == []'
    judged accuracy '. / 7 | floor % 3'
    result_is '.warnings == []'
}

@test "rec-eval attack: a detection set is not taken for attacks that never fail" {
    { for row in 1 2 3 4; do attempt $row none none 0 1; done && attempt 1 swap success 1 9; } |
        stream | rec-eval attack --format json >out.json
    result_is '.results[0] | .success_rate.value == 0.25 and (has("clean_accuracy") | not)'
    echo '{"attack":"swap"}' | stream >blind.hgs
    run -1 rec-eval attack <blind.hgs
    [[ $output == *"accuracy --by attack"* ]]
}

@test "rec-eval detection: agrees with scikit-learn, with each attack against all clean records" {
    sample detection-valid >valid.hgs
    sample detection | rec-eval detection --score score,-other --valid valid.hgs --by attack \
        --resamples 2000 --format json >out.json
    matches_goldens detection
    result_is '[.results[] | select(.name == "score") | [.group, .clean, .threshold]]
        == ([null, "swap", "synonym"] | map([., 400, "from validation"]))'
    result_is '.warnings == []'
}

@test "rec-eval detection: says where each threshold comes from" {
    sample detection >in.hgs
    rec-eval detection --format json <in.hgs >out.json
    result_is '[.results[].threshold] == ["from these records", "from these records", null]'
    result_is '.notes[0] | contains("hindsight")'
    sample detection | rec-eval detection --valid in.hgs --format json >out.json
    result_is '.warnings[0] | contains("share a source")'
    zcat "$DATA/eval/detection.jsonl.gz" | jq -c '.flagged = (.attack == "swap")' | stream |
        rec-eval detection --by attack --format json >out.json
    result_is '[.results[] | select(.name == "score") | .recall.value][1:] == [1, 0]'
    result_is '.results[0].threshold | contains("own")'
}

@test "rec-eval detection: each score may bring verdicts of its own" {
    zcat "$DATA/eval/detection.jsonl.gz" | jq -c '.other_flagged = (.attack == "swap")' | stream |
        rec-eval detection --score score,other --by attack --folds 3 --format json >out.json
    result_is '[.results[] | select(.name == "other") | .recall.value][1:] == [1, 0]'
    result_is '[.results[:2][].threshold] == ["from the other folds", "the detector\u0027s own"]'
}

@test "rec-eval detection: --folds gives a record no say in its own threshold" {
    # In hindsight a threshold can be put just under the one attack that scores low.
    jq -nc 'range(40) | {source: ., confidence: 1, adversarial: (. % 2), score: (. % 2 * 10)}
        | if .source == 1 then .score = 1 else . end' | stream >in.hgs
    rec-eval detection --format json <in.hgs >out.json
    result_is '.results[0].recall.value == 1'
    rec-eval detection --folds 5 --format json <in.hgs >out.json
    result_is '.results[0] | .recall.value == 0.95 and .false_alarms.value == 0'
    run -2 rec-eval detection --folds 5 --valid other.hgs <in.hgs
}

@test "rec-eval detection: the baseline needs only confidence, and cannot be left out" {
    printf '{"adversarial":%s,"score":1,"confidence":%s}\n' 0 1 0 0.7 1 0.8 1 0.6 >in.jsonl
    stream <in.jsonl | rec-eval detection --format json >out.json
    result_is '[.results[].auroc.value] == [0.5, 0.75, -0.25]'
    result_is '.warnings == ["\"score\" is constant over these records"]'
    jq -c 'del(.confidence)' in.jsonl | stream >in.hgs
    run -1 rec-eval detection <in.hgs
    [[ $output == *'no "confidence": pipe through bert-predict'* ]]
}

@test "rec-eval detection: refuses mixed records, and warns of a missing kind" {
    echo '{"adversarial":0.4,"score":1,"confidence":1}' | stream >in.hgs
    run -1 rec-eval detection <in.hgs
    [[ $output == *cutmix* ]]
    sample detection | rec-select --where adversarial=0 >clean.hgs
    rec-eval detection --format json <clean.hgs >out.json
    result_is '.results[0].auroc.value == null and (.warnings[0] | contains("no adversarial"))'
    sample detection >in.hgs
    run -1 rec-eval detection --valid clean.hgs <in.hgs
    [[ $output == *"both clean and adversarial"* ]]
}

@test "rec-eval: the records' order changes nothing, and the seed only intervals" {
    sample detection | rec-eval detection --by attack >forward
    zcat "$DATA/eval/detection.jsonl.gz" | tac | stream | rec-eval detection --by attack >backward
    cmp forward backward
    sample detection | rec-eval detection --by attack --seed 2 >reseeded
    run -1 cmp forward reseeded
    equal <(sed 's/ *\[[^]]*\] */ /g' forward) <(sed 's/ *\[[^]]*\] */ /g' reseeded)
}

@test "rec-eval: the table counts error records and keeps users' text harmless" {
    printf '%s\n' '{"pred":1,"label":1,"k":"\u001b[2J"}' '{"error":"bad"}' '{"pred":0,"label":1}' |
        stream | rec-eval accuracy --by k -o table
    grep -F 'accuracy: 2 records, 1 errors' table
    grep -E '^ +all +k=\\x1[bB]\[2J +k=\(none\)$' table
    grep -E '^accuracy +50.0% \[9.5, 90.5\] +100.0% \[20.7, 100.0\] +0.0% \[0.0, 79.3\]$' table
}

@test "rec-eval: refuses wrong usage, cut and empty streams, and groups it cannot form" {
    sample two-classes >in.hgs
    run -2 rec-eval <in.hgs
    run -2 rec-eval precision <in.hgs
    run -2 rec-eval accuracy --score a <in.hgs
    head -c -3 in.hgs >cut.hgs
    run -1 rec-eval accuracy -o table <cut.hgs
    [ ! -e table ]
    stream </dev/null >empty.hgs
    run -1 rec-eval accuracy <empty.hgs
    [[ $output == *"no records"* ]]
    run -1 rec-eval accuracy --by typo <in.hgs
    [[ $output == *'no record has "typo"'* ]]
    printf '{"pred":0,"label":0,"id":%d}\n' {0..1000} | stream >many.hgs
    run -1 rec-eval accuracy --by id <many.hgs
    [[ $output == *"up to 1000 groups"* ]]
}
