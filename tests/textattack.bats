#!/usr/bin/env bats
# rec-import --format textattack.
load helpers
load perturb_helpers

log() {
    echo '"original_text","perturbed_text","original_score","perturbed_score","original_output","perturbed_output","ground_truth_output","num_queries","result_type"'
    printf '%s\n' "$@"
}

@test "textattack: a log becomes perturb's records, which rec-eval can score" {
    log '"a [[fine]], ""true"" film<SPLIT>[sic]","a [[okay]], ""true"" film<SPLIT>[sic]",0.1,0.8,1.0,0.0,1.0,30.0,"Successful"' \
        '"so [[dull]]","so [[dim]]",0.1,0.2,0,0,0,10,"Failed"' \
        '"odd","odd",0.9,0.9,0,0,1,1,"Skipped"' >log.csv
    rec-import --format textattack log.csv >in
    rec-export --fields text,original,label,status,queries,words,words_changed,adversarial <in >out
    diff <(jq -c '[.[]]' out) - <<'END'
["a okay, \"true\" film\n[sic]","a fine, \"true\" film\n[sic]",1,"success",30,5,1,1]
["so dim","so dull",0,"failed",10,2,1,null]
["odd","odd",1,"skipped",1,1,0,null]
END
    rec-eval attack --format json <in | holds -s 'select(length == 1)[0].results[0] |
        .success_rate.value == 0.5 and .queries.value == 20 and .words_changed.value == 0.2'
}

@test "textattack: pairs are split, in each style that it has written" {
    log '"[[[[Premise]]]]: A dog runs.<SPLIT>[[[[Hypothesis]]]]: It [[moves]].","[[[[Premise]]]]: A dog runs.<SPLIT>[[[[Hypothesis]]]]: It [[goes]].",0,1,0,1,0,9,"Successful"' \
        '"[[[[Premise]]]]: A dog runs.>>>>[[[[Hypothesis]]]]: It [[moves]].","[[[[Premise]]]]: A dog runs.>>>>[[[[Hypothesis]]]]: It [[goes]].",0,1,0,1,0,9,"Successful"' \
        '"Premise: A dog runs.<SPLIT>Hypothesis: It moves.","Premise: A dog runs.<SPLIT>Hypothesis: It goes.",0,1,0,1,0,9,"Successful"' |
        rec-import --format textattack |
        every '[.text, .text2, .original2, .words_changed] == ["A dog runs.", "It goes.", "It moves.", 1]'
}

@test "textattack: a result shares its source with the original, so splits keep them together" {
    diff <(log '"a [[fine]] film","a [[okay]] film",0,1,1,0,1,3,"Successful"' |
        rec-import --format textattack | rec-export --fields source) \
        <(texts 'a fine film' | rec-export --fields source)
}

@test "textattack: other files are refused by line and cause" {
    log '"a","b",0,1,"ein","eine","ein",3,"Successful"' >log.csv
    run -1 rec-import --format textattack -o out log.csv
    [[ $output == *'log.csv: line 2'*'attacks on classifiers'* ]]
    log '"a","b",0,1,0,1,0,3,"Won"' >log.csv
    run -1 rec-import --format textattack -o out log.csv
    [[ $output == *'line 2: "Won" is no result_type'* ]]
    run -1 rec-import --format textattack -o out "$ROOT/examples/reviews.tsv"
    [[ $output == *perturbed_text* ]]
}
