#!/usr/bin/env bats
# Every program that has threads gives the same bytes with one and with several. `make test-threads`
# runs this under ThreadSanitizer.
load helpers
load programs

setup_file() { prepare_programs 60; }

# same_on_any_threads INPUT COMMAND [OPTION...]
same_on_any_threads() {
    echo "${*:2}"
    rm -rf 1 3
    for threads in 1 3; do
        launch "${@:2}" --threads $threads -o $threads <"$1"
    done
    diff -rq 1 3
}

has_threads() { [[ $("${1%% *}" --help) == *--threads* ]]; }

@test "threads: filters, on many batches and on a lone record that a team shares" {
    use_programs
    rec-cat --renumber all.hgs all.hgs all.hgs -o many.hgs
    rec-select --head 9 <all.hgs | rec-export --format text | paste -sd " " | rec-import --format text |
        tokenize --model model | bert-gate-opt --model model | flip-features --model model |
        lw-features --model model --heads heads -o lone.hgs
    for command in "${FILTERS[@]}"; do
        has_threads "$command" || continue
        same_on_any_threads many.hgs "$command"
        same_on_any_threads lone.hgs "$command"
    done
    same_on_any_threads many.hgs scrnn-correct --corrector "$DATA/format-1/network.safetensors"
}

@test "threads: trainers" {
    use_programs
    for command in "${TRAINERS[@]}"; do
        if has_threads "$command"; then same_on_any_threads all.hgs "$command"; fi
    done
    same_on_any_threads all.hgs 'scrnn-train --preset paper --units 32 --epochs 1'
    same_on_any_threads clean.hgs 'bert-train --model model --epochs 1 --batch 64 --freelb'
    same_on_any_threads clean.hgs 'bert-train --model model --epochs 1 --batch 64 --kind masked-words'
}

@test "threads: attacks that share word lists, neighbours, a corrector, a detector or a command" {
    use_programs
    rec-select --head 24 <clean.hgs >few.hgs
    attack='perturb --model model --budget 12'
    same_on_any_threads few.hgs "$attack --attack synonym,embedding,misspell,frugal,textfooler --encoder model"
    same_on_any_threads few.hgs "$attack --attack char-swap --rank gradient"
    same_on_any_threads few.hgs "$attack --attack char-swap --corrector careful"
    same_on_any_threads few.hgs "$attack --attack char-swap --evade guard"
    same_on_any_threads few.hgs 'perturb --attack char-swap --budget 12 --classes negative,positive' \
        --victim-cmd 'rec-import --format jsonl | tokenize --model model | bert-predict --model model |
            rec-export --fields logits'
}

@test "threads: OpenBLAS starts none, and the program keeps all its processors" {
    use_programs
    mkfifo held out
    # Once a header comes out, the program is in main(). It then waits for the rest of its input.
    scrnn-correct --corrector careful --threads 1 <held >out &
    pid=$!
    exec {feed}>held {result}<out
    head -c -1 clean.hgs >&"$feed"
    head -c 1 <&"$result" >/dev/null
    grep -E '^(Threads|Cpus_allowed):' "/proc/$pid/status" >seen
    tail -c 1 clean.hgs >&"$feed"
    exec {feed}>&-
    cat <&"$result" >/dev/null
    wait "$pid"
    grep -xF "$(grep '^Cpus_allowed:' /proc/self/status)" seen
    # ThreadSanitizer has a thread of its own.
    ldd "$(command -v scrnn-correct)" | grep -q libtsan || grep -xP 'Threads:\t1' seen
}

@test "threads: records that come one at a time start no team for each worker" {
    use_programs
    mkfifo lines tokens predicted replies
    rec-import --format text <lines | tokenize --model model >tokens &
    bert-predict --model model --threads 16 <tokens >predicted &
    pid=$!
    rec-export --fields pred <predicted >replies &
    exec {feed}>lines {reply}<replies
    for _ in {1..100}; do
        echo 'a fine film' >&"$feed"
        read -r -t 30 -u "$reply"
    done
    threads=("/proc/$pid/task"/*)
    exec {feed}>&-
    wait "$pid"
    echo "${#threads[@]} threads"
    ((${#threads[@]} > 16))
    ((${#threads[@]} <= 3 * 16))
}

@test "threads: a bad record stops every worker, also one that waits for input" {
    use_programs
    mkfifo pipe
    exec {open}<>pipe
    { seq -f '{"text":"%g"}' 300 && echo '{"other":1}'; } | rec-import --restore | head -c -17 >&$open
    run -1 timeout 60 tokenize --model model --threads 3 -o out <pipe
    [[ $output == *'record 301: no "text"' ]]
}
