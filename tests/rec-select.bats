load helpers

# The ids that rec-select keeps of a.hgs, one a line.
kept() {
    rec-select "$@" <a.hgs | rec-export --format text --fields id
}

joined() {
    kept "$@" | paste -sd' '
}

@test "--where compares numbers as numbers and the rest as text" {
    rec-import --restore -o a.hgs <<'END'
{"text":"a","n":9,"flagged":true,"big":9007199254740993}
{"text":"b c","n":"10.0","flagged":false,"big":9007199254740992}
{"text":"c"}
END
    [[ $(joined --where n=10) == 2 && $(joined --where 'n!=10') == '1 3' ]]
    [[ $(joined --where 'n<10') == 1 && $(joined --where 'n>=9' --where 'text = b c') == 2 ]]
    [[ $(joined --where flagged) == 1 && $(joined --where flagged=0) == 2 ]]
    [[ $(joined --where n=) == 3 && $(joined --where 'text>b') == '2 3' ]]
    [[ $(joined --where big=9007199254740993) == 1 ]]
    run -0 kept --where pred=1
    [[ $output == *'no record has "pred": pipe through bert-predict first' ]]
}

@test "--where tests error records like others and counts those it drops; each falls in one part" {
    printf '%s\n' '{"text":"a","flagged":false}' bad '{"text":"b","flagged":true}' |
        rec-import --restore --keep-going -o a.hgs
    run -0 --separate-stderr kept --where flagged=false
    [[ $output == 1 && $stderr == *'--where dropped 1 error record' ]]
    [[ $(joined --where 'flagged!=false') == '2 3' ]]
    [[ $(joined --where error) == 2 && $(joined --where error=) == '1 3' ]]
    [[ $(for part in train valid test; do kept --split $part; done | sort | paste -sd' ') == '1 2 3' ]]
}

@test "--split cuts 70:10:20 by source, whatever the seed" {
    { seq -f 'text %g' 5000 && seq -f 'TEXT, %g!' 5000; } | rec-import -o a.hgs
    for part in train:7000 valid:1000 test:2000; do
        kept --split "${part%:*}" >ids
        kept --split "${part%:*}" --seed 9 | cmp - ids
        off=$(($(wc -l <ids) - ${part#*:}))
        ((off > -200 && off < 200))
        [[ -z $(awk '{ print $1 % 5000 }' ids | sort | uniq -u) ]]
        cat ids >>all
    done
    sort -n all | cmp - <(seq 10000)
    [[ $(kept --split train,valid,test | wc -l) == 10000 ]]
}

@test "named parts and folds partition the stream, also within a part" {
    seq 3000 | rec-import | rec-select --split train -o a.hgs
    kept >all
    kept --parts fit=1,check=2 --split fit >ids
    kept --parts fit=1,check=2 --split check | sort -n - ids | cmp - all
    (($(wc -l <ids) > 620 && $(wc -l <ids) < 780))
    for fold in 0 1 2; do
        kept --fold $fold/3 >held$fold
        (($(wc -l <held$fold) > 620))
        kept --fold $fold/3 --split train | sort -n - held$fold | cmp - all
    done
    sort -n held? | cmp - all
}

@test "--head reads its input to the end, and notices a fault there" {
    seq 100000 | rec-import | rec-select --head 2 -o a.hgs
    [[ $(joined) == '1 2' && $(joined --head 0) == '' ]]
    run -1 rec-select --head 1 -o out < <(head -c -1 a.hgs)
}

@test "--sample draws a count or a fraction, in order, by the seed" {
    seq 2000 | rec-import -o a.hgs
    kept --sample 500 >ids
    sort -cnu ids
    [[ $(wc -l <ids) == 500 && $(kept --sample 5000 | wc -l) == 2000 ]]
    (($(sed -n 250p ids) > 850 && $(sed -n 250p ids) < 1150))
    kept --sample 500 | cmp - ids
    [[ $(kept --sample 500 --seed 2) != "$(<ids)" ]]
    count=$(kept --sample 0.1 | wc -l)
    ((count > 150 && count < 250))
}

@test "--balance keeps the rarest value's count of each" {
    { seq -f '0 %g' 90 && seq -f '1 %g' 5 && seq -f '1.0 %g' 5; } | rec-import --format label-text -o a.hgs
    [[ $(kept --balance label | awk '{ n[$1 > 90]++ } END { print n[0], n[1] }') == '10 10' ]]
    [[ $(kept --balance label --sample 7 | wc -l) == 7 ]]
    run -1 rec-select --balance adversarial -o out <a.hgs
    [[ $output == *'record 1: no "adversarial": pipe through perturb'* ]]
}

@test "a group is kept or left whole" {
    seq 0 299 | awk '{ print int($1 / 3) "," $1 }' | rec-import --text 2 --group 1 -o a.hgs
    for option in --split=test --fold=1/4 --shard=1/2 --sample=0.3 --sample=10 --head=10; do
        rec-select $option <a.hgs | rec-export --format text --fields group | uniq -c >counts
        [[ $(awk '{ print $1 }' counts | sort -u) == 3 ]]
        (($(wc -l <counts) < 70))
    done
}

@test "--drop and --fields remove fields and their declarations" {
    echo fine | rec-import | tokenize --model "$DATA/models/bert" >a.hgs
    [[ $(rec-select --fields text <a.hgs | rec-export) == '{"text":"fine"}' ]]
    rec-select --drop tokens,id <a.hgs >b.hgs
    rec-export b.hgs | holds -s 'length == 1 and all(.offsets and (.tokens or .id | not))'
    rec-export --provenance b.hgs | holds -s 'length == 1 and all(.derived | .offsets and (.tokens | not))'
}

@test "--unique keeps the first of a text's copies, before a sample is drawn" {
    printf '%s\n' Hello 'hello!' other HELLO hello last | rec-import --format text >a.hgs
    [ "$(joined --unique source --sample 3)" = "1 3 6" ]
    [ "$(joined --unique absent)" = "1 2 3 4 5 6" ]
}

@test "a selection that makes no sense is wrong usage" {
    for options in '--shard 2/2' '--shard 1' '--where =1' '--where a!b' '--split dev' '--sample 1.5' \
        '--parts a=1' '--split a --parts a=1,a=2' '--fold 0/2 --split all' '--drop a --fields b'; do
        read -ra words <<<"$options"
        run -2 rec-select "${words[@]}"
    done
}
