load helpers
load shards

@test "rec-select --shards: writes what --shard gives, groups whole, from one pass over a pipe" {
    seq 30 | awk '{ print "text " $1 "\tg" int($1 / 4) }' | rec-import --format tsv --text 1 --group 2 >all.hgs
    rec-select --shards 3 -o new/parts < <(cat all.hgs)
    for i in 0 1 2; do
        equal <(rec-select --shard $i/3 <all.hgs | rec-export) <(rec-export new/parts/$i.hgs)
    done
    rec-cat --merge new/parts/*.hgs 2>said | rec-export | diff - <(rec-export all.hgs)
    [ ! -s said ]
}

@test "rec-select --shards: refuses what could not be merged, and leaves no shard" {
    seq 5 | rec-import --format text >five.hgs
    run -1 rec-select --shards 2 -o parts < <(rec-cat five.hgs five.hgs)
    [[ $output == *"rec-cat --renumber"* ]]
    run -1 rec-select --shards 2 -o parts < <(head -c -3 five.hgs)
    [ -z "$(ls -A parts)" ]
    run -2 rec-select --shards 2 <five.hgs
    run -2 rec-select --shards 2 --shard 0/2 -o parts <five.hgs
}

@test "shards: give the single run's records, in a folder of any name, and only once" {
    watch_shards
    odd=$'a b\'c" $(touch ran) {} %a\\'
    attack SHARDS=3 JOBS=2 OUT="$odd"
    same_as_single_run "$odd"
    [ ! -e "$odd/attacks.hgs.shards" ]
    attack SHARDS=5 OUT="$odd"
    [ "$(started)" = "0 1 2" ]
    [ -z "$(find . -name ran)" ]
}

@test "shards: one that is killed midway is retried" {
    watch_shards
    touch hang-1
    attack_in_background SHARDS=3
    eventually test -s hung
    kill -KILL "$(<hung)"
    wait $!
    [ "$(started)" = "0 1 1 2" ]
    grep '^shard 1: ended with status 137' out/attacks.hgs.log
    same_as_single_run
}

@test "shards: a killed run loses only the shard in flight" {
    watch_shards
    touch hang-2
    attack_in_background SHARDS=4
    eventually test -s hung
    kill -KILL -- -$!
    eventually flock --nonblock out true
    [ ! -e out/attacks.hgs ]
    attack SHARDS=4 THREADS=1
    [ "$(started)" = "0 1 2 2 3" ]
    same_as_single_run
}

@test "shards: one that keeps failing is named, and a changed setting voids the others" {
    watch_shards
    touch fail-1
    run -2 attack SHARDS=2 RETRIES=1 SEED=2
    [[ $output == *"no luck"*"1 of 2 shards failed, first shard 1"* ]]
    [ "$(started)" = "0 1 1" ]
    [ ! -e out/attacks.hgs ]
    rm fail-1
    attack SHARDS=2
    same_as_single_run
}

@test "shards: the merge refuses a result that is cut short or doubled" {
    watch_shards
    touch fail-2
    run -2 attack SHARDS=3 RETRIES=0
    rm fail-2
    results=$(echo out/attacks.hgs.shards/*/done)
    truncate -s -20 "$results/1.hgs"
    run -2 attack SHARDS=3
    [[ $output == *"done/1.hgs"*"remove a damaged shard"* ]]
    cp "$results"/{0,1}.hgs
    run -2 attack SHARDS=3
    [[ $output == *"shard 0/3 is given twice"* ]]
    [ ! -e out/attacks.hgs ]
    rm "$results/1.hgs"
    attack SHARDS=3
    same_as_single_run
}

@test "shards: Slurm is offered each one once, in arrays that it allows" {
    watch_shards
    printf '#!/bin/bash\n' | tee watched/bin/{scancel,scontrol} >watched/bin/sbatch
    echo 'echo "MaxArraySize            = 1001"' >>watched/bin/scontrol
    printf 'printf "%%s\\n" "$@" >>%q; exit 1\n' "$PWD/submitted" >>watched/bin/sbatch
    chmod +x watched/bin/{scancel,scontrol,sbatch}
    run -2 attack SHARDS=1100 LAUNCHER=slurm RETRIES=0 JOBS=7
    [ "$(grep -e --array= submitted | xargs)" = '--array=0-1000%7 --array=0-98%7' ]
    grep -x '[0-9]*' submitted | diff - <(seq 0 1099)
}

@test "shards: a signal to headgate alone ends the stages too, and frees the folder" {
    watch_shards
    touch hang-0
    attack_in_background SHARDS=2
    eventually test -s hung
    kill -TERM $!
    wait $! || [ $? = 143 ]
    eventually flock --nonblock out true
    [ "$(started)" = 0 ]
}

@test "shards: finished ones are void after an edit to a recipe, and no option is left on disk" {
    watch_shards
    echo 'like: char-insert' >char-delete.yaml
    touch fail-1
    run -2 attack SHARDS=2 RETRIES=0 ATTACKS=char-swap,char-delete.yaml LAUNCH_FLAGS=--process-slot-var=KEY_123
    [[ $output == *"1 of 2 shards failed"* && $output != *KEY_123* ]]
    run -1 grep -r KEY_123 out
    rm fail-1
    echo 'like: char-delete' >char-delete.yaml
    attack SHARDS=2 ATTACKS=char-swap,char-delete.yaml
    same_as_single_run
}

@test "shards: a wrong setting or option fails before any job starts" {
    watch_shards
    for setting in SHARDS=0 SHARDS=10001 'SHARDS=x[$(touch ran)]' JOBS=-1 RETRIES=08 LAUNCHER=pbs; do
        run -2 attack "$setting"
        [[ $output == *"attacks.hgs: ${setting%%=*} is no"* ]]
    done
    run -2 attack SHARDS=3 ATTACKS=no-such-attack
    [[ $output == *"perturb: "*no-such-attack* ]]
    [ ! -e started ]
}

@test "headgate detection and features: the same in shards, empty ones among them" {
    head -n 41 "$ROOT/examples/reviews.tsv" >reviews.tsv
    for shards in 1 2; do
        headgate detection MODEL="$M" DATA=reviews.tsv ATTACKS=char-swap BUDGET=10 SHARDS=$shards \
            OUT=$shards features.hgs
    done
    equal <(rec-export 1/features.hgs) <(rec-export 2/features.hgs)
    head -n 3 reviews.tsv >two.tsv
    headgate features MODEL="$M" DATA=two.tsv HEADS=1/lw.safetensors SHARDS=3
    rec-import two.tsv | tokenize --model "$M" | bert-gate-opt --model "$M" | flip-features --model "$M" |
        lw-features --model "$M" --heads 1/lw.safetensors | rec-export >single
    rec-export headgate-features/features.hgs | diff single -
    headgate features MODEL="$M" DATA=two.tsv
    rec-export headgate-features/features.hgs | holds -s 'length == 2 and all(.flip and .lw == null)'
}

@test "bench/scale.sh: has a row for each stage, and notices missing lines" {
    "$ROOT/tests/bench/scale.sh" detect "$M" 5 20 >table
    [ "$(cut -d ' ' -f 2 table | tail -n +3 | xargs)" = \
        "rec-import perturb tokenize bert-gate-opt flip-features lw-features advnet-predict rec-export all" ]
    run -1 "$ROOT/tests/bench/scale.sh" plain "$M" 5 1000 "$ROOT/examples/reviews.tsv"
    [[ $output == *"587 lines came out, not 1000"* ]]
}
