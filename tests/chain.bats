# The filters of the detection chain, together.
load helpers

M=$DATA/models/bert

setup_file() {
    set -o pipefail
    export HEADGATE_CACHE=$BATS_FILE_TMPDIR/cache
    cd "$BATS_FILE_TMPDIR" || return
    head -n 151 "$ROOT/examples/reviews.tsv" >reviews.tsv

    bert-fetch "$M"
    rec-import --text sentence --label label reviews.tsv >clean.hgs
    rec-select --split train <clean.hgs | tokenize --model "$M" | lw-train --model "$M" -o lw.safetensors
    perturb --model "$M" --attack char-swap,synonym --keep-originals <clean.hgs |
        tokenize --model "$M" | bert-gate-opt --model "$M" | flip-features --model "$M" |
        lw-features --model "$M" --heads lw.safetensors >features.hgs
    rec-select --split train <features.hgs | cutmix |
        advnet-train --valid <(rec-select --split valid <features.hgs) -o advnet.safetensors
    rec-select --split test <features.hgs | advnet-predict --detector advnet.safetensors |
        rec-eval detection >metrics.txt

    rec-select --head 30 <clean.hgs >few.hgs
}

STAGES=(perturb tokenize bert-gate-opt flip-features lw-features advnet-predict)

# stage NAME [OPTION...] replaces the shell that calls it, so that a test can know its process.
stage() {
    case $1 in
    tokenize) exec "$@" --model "$M" ;;
    perturb) exec "$@" --model "$M" --precision int16 --attack char-swap,synonym --keep-originals ;;
    lw-features) exec "$@" --model "$M" --precision int16 --heads "$BATS_FILE_TMPDIR/lw.safetensors" ;;
    advnet-predict) exec "$@" --detector "$BATS_FILE_TMPDIR/advnet.safetensors" ;;
    *) exec "$@" --model "$M" --precision int16 ;;
    esac
}

score() {
    stage tokenize "$@" | stage bert-gate-opt "$@" | stage flip-features "$@" |
        stage lw-features "$@" | stage advnet-predict "$@"
}

chain() { stage perturb "$@" | score "$@"; }

@test "chain: the pipeline of the manual runs as written, and its detector beats chance" {
    grep -E '^ +score +confidence +score - confidence$' "$BATS_FILE_TMPDIR/metrics.txt"
    grep '^auroc ' "$BATS_FILE_TMPDIR/metrics.txt" | awk '{ exit !($2 > 0.6) }'
}

@test "chain: threads, order and shards do not change a record" {
    few=$BATS_FILE_TMPDIR/few.hgs
    chain --threads 1 <"$few" | rec-export >one
    [ "$(jq -s 'map(select(.adversarial == 1 and .score != null)) | length' one)" -gt 5 ]
    chain --threads 2 <"$few" | rec-export | cmp - one

    for shard in 0 1 2; do rec-select --shard $shard/3 <"$few" | chain >$shard.hgs; done
    rec-cat --merge 2.hgs 0.hgs 1.hgs | rec-export | cmp - one

    rec-export <"$few" | tac | /usr/bin/python3 "$ROOT/tests/write_stream.py" '{}' | chain |
        rec-export >reversed
    run -1 cmp reversed one
    equal <(sort reversed) <(sort one)
}

@test "chain: scores come from the text alone" {
    (stage perturb) <"$BATS_FILE_TMPDIR/few.hgs" >attacked.hgs
    score <attacked.hgs | rec-export --fields text,score >whole
    [ "$(jq -s 'map(.score) | unique | length' whole)" -gt 20 ]
    rec-select --fields text <attacked.hgs | score | rec-export --fields text,score | cmp - whole
}

@test "chain: when any stage is killed, every later one fails" {
    count=${#STAGES[@]}
    for ((victim = 0; victim < count; victim++)); do
        rm -f pipe* seen
        mkfifo "pipe"{0..6}
        pids=()
        for ((i = 0; i < count; i++)); do
            stage "${STAGES[i]}" <pipe$i >pipe$((i + 1)) 2>err$i 3>&- &
            pids+=($!)
        done
        rec-export <"pipe$count" >seen 2>"err$count" 3>&- &
        pids+=($!)

        # The input stays open, without its end frame, until records have come all the way through.
        exec 8>pipe0
        head -c -5 "$BATS_FILE_TMPDIR/few.hgs" >&8
        timeout 60 bash -c 'until [ -s seen ]; do sleep 0.02; done'
        kill -KILL "${pids[victim]}"
        tail -c 5 "$BATS_FILE_TMPDIR/few.hgs" | cat >&8 || true
        exec 8>&-

        for ((i = 0; i <= count; i++)); do
            code=0
            wait "${pids[i]}" || code=$?
            if ((i > victim)); then
                [ "$code" = 1 ]
                grep -E 'truncated|cut' err$i
            fi
        done
    done
}
