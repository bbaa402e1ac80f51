#!/usr/bin/env bats
# Whatever goes wrong gives the right result or a clear error, and never a bad file that looks good.
# bert-fetch.bats has the faults of a server, bert-predict.bats those of the packed weights, and
# stream.bats and shards.bats those of one stage among many.
load helpers
load programs

setup_file() { prepare_programs 60; }

sweep() { python3 "$ROOT/tests/sweep.py" "$@"; }

@test "faults: the tests of every program do name every program" {
    for source in "$ROOT"/filters/*.c; do basename "$source" .c; done | sort >programs
    printf '%s\n' "${FILTERS[@]%% *}" "${PRINTERS[@]%% *}" "${TRAINERS[@]%% *}" \
        bert-fetch bert-train rec-import | sort -u | diff programs -
}

@test "faults: every program refuses a stream that lacks its end, or has a changed byte" {
    use_programs
    rec-select --head 3 <all.hgs >few.hgs
    head -c -15 few.hgs >cut.hgs
    { head -c -100 few.hgs && tail -c 100 few.hgs | tr '\0-\377' '\1-\377\0' | head -c 1 &&
        tail -c 99 few.hgs; } >changed.hgs
    for command in "${FILTERS[@]}" "${PRINTERS[@]}" "${TRAINERS[@]}" 'bert-train --model model'; do
        run -1 launch "$command" -o out <cut.hgs
        [[ $output == *truncated* && ! -e out ]]
        run -1 launch "$command" -o out <changed.hgs
        [[ $output == *checksum* && ! -e out ]]
    done
}

@test "faults: a gzipped stream cut or changed at any byte is refused, or reads the same" {
    echo a | rec-import | rec-cat -z -o whole
    python3 - <<'END'
import subprocess
whole = open("whole", "rb").read()
def outcome(data):
    run = subprocess.run(["rec-export"], input=data, capture_output=True)
    return run.stdout if run.returncode == 0 else run.returncode
expected = outcome(whole)
for at in range(len(whole)):
    assert outcome(whole[:at]) == 1, at
    assert outcome(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :]) in (1, expected), at
END
}

limited() (
    ulimit -f "$1"
    launch "${@:2}"
)

@test "faults: every program reports a full disk, and leaves the old file" {
    use_programs
    mkdir folder
    echo old >folder/out
    for command in "${FILTERS[@]}" "${PRINTERS[@]}" "${TRAINERS[@]}"; do
        run -1 launch "$command" -o /dev/full <all.hgs
        [[ $output == *"/dev/full: cannot write: No space left on device" ]]
        run -1 limited 0 "$command" -o folder/out <all.hgs
        [[ $output == *"File too large" && $(ls -A folder) == out && $(<folder/out) == old ]]
    done
}

@test "faults: a spool that is full, or has no folder, is named" {
    use_programs
    rec-select --head 2 --fields text,adversarial <all.hgs >small.hgs # fails only when it is flushed
    for command in 'rec-select --sample 1' 'rec-select --balance adversarial' \
        'rec-export --format tsv' rec-report; do
        for stream in all.hgs small.hgs; do
            run -1 limited 0 "$command" -o /dev/null < <(cat $stream)
            [[ $output == *'$TMPDIR'*"File too large" ]]
        done
        TMPDIR=absent run -1 launch "$command" -o /dev/null < <(cat all.hgs)
        [[ $output == *'absent ($TMPDIR): No such file or directory' ]]
    done
}

@test "faults: a kill or a full disk at any write of a stream, a table or a trained file" {
    use_programs
    mkdir folder
    for command in 'rec-cat -z' 'rec-export --format csv' 'rec-report --resamples 0' \
        'lw-train --model model' scrnn-train; do
        echo old >folder/out
        read -ra words <<<"$command"
        sweep folder 'cat folder/out' "${words[@]}" -o folder/out <all.hgs
    done
}

@test "faults: a kill or a full disk at any write of shards never mixes two runs" {
    seq 9 | rec-import | rec-select --shards 3 -o shards
    seq 11 19 | rec-import |
        sweep shards 'rec-cat --merge shards/*.hgs' rec-select --shards 3 -o shards
}

@test "faults: a kill or a full disk at any write of a checkpoint or a model never mixes two models" {
    small=$DATA/format-1
    train=(bert-train --model "$small/classifier" --valid "$small/pairs.hgs" --learning-rate 0.01 --threads 1)
    "${train[@]}" --labels yes,no,maybe -o folder/model <"$small/pairs.hgs"
    sweep folder 'cd folder/model && cat config.json model.safetensors vocab.txt losses.tsv' \
        "${train[@]}" --epochs 2 --checkpoint-seconds 0 -o folder/model <"$small/mislabelled.hgs"
}

@test "faults: a kill or a full disk at any write of the packed weights changes no result" {
    use_programs
    mkdir cache
    rec-select --head 2 <all.hgs |
        sweep cache true bert-gate-opt --model model --precision int16 --steps 1
}

@test "faults: a killed pipeline leaves no half of a target" {
    cat >half.mk <<'END'
include pipelines/common.mk
target:
	{ echo half; kill -KILL $$PPID $$$$; } $(INTO_TARGET)
END
    run -137 make -f half.mk -I "$ROOT" target
    [[ $(<target.part) == half && ! -e target ]]
    run -1 grep -rnE '[^:] +> ?\$@( |;|$)|cp \$< \$@' "$ROOT/pipelines" --include='*.mk' --exclude=common.mk
}

@test "faults: a closed pipe ends a chain whose input is endless" {
    chain='yes fine 2>/dev/null | rec-import | tokenize --model "$0" --threads 2 | rec-select | rec-cat |
        rec-export | head -n 1 >/dev/null; echo "${PIPESTATUS[@]:1:5}"'
    run -0 env --default-signal=PIPE timeout 60 bash -c "$chain" "$M"
    [[ $output == '141 141 141 141 141' ]]
    run -0 --separate-stderr env --ignore-signal=PIPE timeout 60 bash -c "$chain" "$M"
    [[ $output == '1 1 1 1 1' && $(grep -c 'cannot write: Broken pipe$' <<<"$stderr") == 5 ]]
}

@test "faults: with a standard descriptor closed, messages stay out of the file" {
    printf 'A title\ntext,label\nfine,1\n' >a.csv
    bash -c 'rec-import -o a.hgs a.csv 2>&-'
    [[ $(rec-export --format text a.hgs) == fine ]]
    run -1 bash -c 'rec-export <a.hgs >&-'
    [[ $output == *"standard output: cannot write: Bad file descriptor" ]]
    run -1 bash -c 'rec-import -o b.hgs <&-'
    [[ $output == *"standard input"*"Bad file descriptor" && ! -e b.hgs ]]
}

@test "faults: every program that runs a model refuses one with NaN, in both precisions" {
    use_programs
    rm model && cp -r "$M" model
    python3 "$ROOT/tests/edit_weights.py" model poke bert.encoder.layer.2.output.dense.weight nan
    for command in "${FILTERS[@]}" "${TRAINERS[@]}" 'bert-train --model model'; do
        [[ $command == *'--model model'* && $command != tokenize* ]] || continue
        for precision in int16 fp32; do
            run -1 launch "$command" --precision $precision -o out <all.hgs
            [[ $output == *"layer.2.output.dense.weight holds NaN"* && ! -e out ]]
        done
    done
}

# Overwrites the first value in a tensor file.
poke_nan() {
    printf '\0\0\300\177' |
        dd of="$1" bs=1 seek=$((8 + $(od -An -N8 -tu8 "$1"))) conv=notrunc status=none
}

@test "faults: every trained file is refused once it holds NaN, or is cut" {
    for check in 'heads:lw-features --model model --heads heads' 'advnet:advnet-predict --detector advnet' \
        'careful:scrnn-correct --corrector careful' 'network:scrnn-correct --corrector network' \
        {guard,profile,heads,careful}':guard-predict --detector guard' \
        'out.training/checkpoint.safetensors:bert-train --model model'; do
        use_programs
        rm -rf out.training && cp -r "$DATA/format-1/stopped.training" out.training
        cp "$DATA/format-1/paper.safetensors" network
        file=${check%%:*}
        poke_nan "$file"
        run -1 launch "${check#*:}" -o out <all.hgs
        [[ $output == *"$file: the file is damaged"* && ! -e out ]]
        truncate -s -1 "$file"
        run -1 launch "${check#*:}" -o out <all.hgs
        [[ $output == *"$file: "*truncated* && ! -e out ]]
    done
}

# Small stand-ins for the default corrector's sources.
build_corrector() {
    headgate corrector WORDNET=. AMERICAN=words BRITISH=words NAMES=words NGRAMS=model MISSPELLINGS=slips
}

corrector_sources() {
    echo '0001 | we recommend it' | tee data.{noun,verb,adj,adv} >/dev/null
    echo colour >words
    echo 'teh->the' >slips
    printf '%s\n' '\1-grams:' '-1 the' "\\end\\" >model
}

repaired() { echo 'we recomend it' | rec-import | scrnn-correct | rec-export --format text; }

@test "faults: two runs that build the default corrector take turns, and build it once" {
    corrector_sources
    mkdir -p cache/corrector
    exec {held}<cache/corrector
    flock $held
    for i in 1 2; do
        build_corrector &>log$i {held}<&- 3>&- &
        jobs+=($!)
        until grep -qs waiting log$i; do kill -0 $! && sleep 0.05; done
    done
    exec {held}<&-
    for job in "${jobs[@]}"; do wait "$job"; done
    [[ $(cat log1 log2 | grep -c 'Building the English corrector') == 1 && $(repaired) == 'we recommend it' ]]
}

@test "faults: a damaged default corrector says how to mend it, and that works" {
    corrector_sources
    build_corrector
    poke_nan cache/corrector/english.safetensors
    run -1 repaired
    [[ $output == *'damaged'*'`headgate corrector` builds it again'* ]]
    build_corrector
    [[ $(repaired) == 'we recommend it' ]]
}

@test "faults: a read-only cache serves what it has, and names what it cannot take" {
    corrector_sources
    echo fine | rec-import | tokenize --model "$M" -o in.hgs
    HEADGATE_CACHE=other bert-predict --model "$M" -o expected <in.hgs
    mkdir -m 555 cache
    obeying_permissions bert-predict --model "$M" <in.hgs | cmp - expected
    run -1 obeying_permissions headgate corrector
    [[ $output == *cache/corrector*"Permission denied" && -z $(ls -A cache) ]]
    chmod u+w cache
    build_corrector
    bert-predict --model "$M" -o /dev/null <in.hgs
    poke_nan cache/packed/*
    chmod -R a-w cache
    obeying_permissions bert-predict --model "$M" <in.hgs | cmp - expected
    obeying_permissions scrnn-correct -o /dev/null <in.hgs
    chmod -R u+w cache
}
