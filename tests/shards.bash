# Shared by the tests of sharded runs, here and on a cluster.
# shellcheck shell=bash

M=$DATA/models/bert

# Puts a wrapper before perturb that lists the shards it starts on in `started`. A file fail-I makes
# shard I fail; hang-I makes it stop once, half way through its input, and write its pid to `hung`.
watch_shards() {
    local bin
    bin=$(dirname "$(command -v perturb)")
    head -n 41 "$ROOT/examples/reviews.tsv" >reviews.tsv
    mkdir -p watched/bin
    ln -s "$bin"/* watched/bin
    rm watched/bin/perturb
    {
        printf '#!/bin/bash\nperturb=%q here=%q\n' "$bin/perturb" "$PWD"
        cat <<'END'
input=$(readlink /proc/$$/fd/0) shard=$(basename "$input" .hgs)
[[ $input == */in/*.hgs ]] || exec "$perturb" "$@"
echo "$shard" >>"$here/started"
echo "${SLURM_JOB_ID:+slurm}${SSH_CONNECTION:+ssh}" >>"$here/ways"
[[ ! -e $here/fail-$shard ]] || { echo "no luck" >&2 && exit 3; }
rm "$here/hang-$shard" 2>/dev/null || exec "$perturb" "$@"
exec "$perturb" "$@" < <(head -c $(($(stat -c %s "$input") / 2)) "$input"
    echo $$ >"$here/hung"
    exec tail --pid=$$ --sleep-interval=0.1 -f /dev/null)
END
    } >watched/bin/perturb
    chmod +x watched/bin/perturb
    export HEADGATE_BUILD=$PWD/watched
}

ATTACK=(headgate attack "MODEL=$M" DATA=reviews.tsv 'ATTACKS=char-swap,char-delete' BUDGET=10 OUT=out)

attack() { "${ATTACK[@]}" "$@"; }

# In a process group of its own, whose number is then in $!.
attack_in_background() { setsid "${ATTACK[@]}" "$@" &>log 3>&- & }

started() { sort -n started | xargs; }

eventually() {
    local deadline=$((SECONDS + 60))
    while ((SECONDS < deadline)); do
        "$@" && return
        sleep 0.1
    done
    return 1
}

# Compares a run's result with that of the bare filters.
same_as_single_run() {
    rec-import reviews.tsv | perturb --model "$M" --attack char-swap,char-delete --budget 10 |
        rec-export >single
    [ "$(wc -l <single)" = 80 ]
    rec-export <"${1:-out}/attacks.hgs" | diff single -
}
