# Sharded runs through a real Slurm, and through GNU parallel and a real sshd: make test-cluster
load ../helpers
load ../shards
load daemons

SLURM=(SHARDS=3 LAUNCHER=slurm)
SSH=(SHARDS=3 LAUNCHER=parallel 'LAUNCH_FLAGS=--sshlogin node')

setup_file() {
    [[ ${HEADGATE_ISOLATED:-} ]] || { echo "run this through make test-cluster" && return 1; }
    cd "$BATS_FILE_TMPDIR" || return
    start_sshd
    start_slurm
}

teardown_file() {
    cd "$BATS_FILE_TMPDIR" || return
    stop_daemons
    [ -z "$(ss --no-header --listening --tcp)" ]
}

all_ran_by() { [[ $(sort -u ways) == "$1" ]]; }
gone() { [[ ! -e /proc/$1 ]]; }
finished() { [[ $(find out -path '*/done/*' | wc -l) == "$1" ]]; }

@test "cluster: the daemons listen on 127.0.0.1 alone" {
    ss --no-header --listening --tcp --udp --numeric | awk '{ print $5 }' | sort >addresses
    printf '127.0.0.1:%s\n' "$SSH_PORT" 6817 6818 | diff - addresses
}

@test "slurm: gives the single run's records, from more shards than an array holds" {
    watch_shards
    attack "${SLURM[@]}" SHARDS=4 LAUNCH_FLAGS=--partition=test OUT="it's a \$(folder)"
    [ "$(started)" = "0 1 2 3" ]
    all_ran_by slurm
    same_as_single_run "it's a \$(folder)"
}

@test "slurm: a job that is cancelled midway is retried" {
    watch_shards
    touch hang-1
    attack_in_background "${SLURM[@]}"
    eventually test -s hung
    scancel "$(squeue --noheader --array --format=%i | grep '_1$')"
    wait $!
    [ "$(started)" = "0 1 1 2" ]
    grep '^shard 1: .*CANCELLED' out/attacks.hgs.log
    same_as_single_run
}

@test "slurm: after a killed run, the next cancels its job and keeps its finished shards" {
    watch_shards
    touch hang-1
    attack_in_background "${SLURM[@]}"
    eventually test -s hung
    eventually finished 2
    kill -KILL -- -$!
    eventually flock --nonblock out true
    [ -e "/proc/$(<hung)" ]
    attack "${SLURM[@]}"
    eventually gone "$(<hung)"
    [ "$(started)" = "0 1 1 2" ]
    same_as_single_run
}

@test "slurm: a run that is told to stop cancels its jobs" {
    watch_shards
    touch hang-0
    attack_in_background "${SLURM[@]}" JOBS=1
    eventually test -s hung
    kill -TERM -- -$!
    eventually gone "$(<hung)"
    [ -z "$(squeue --noheader --states=pending,running)" ]
    [ "$(started)" = 0 ]
}

@test "slurm: a submission that is refused fails the run" {
    watch_shards
    run -2 attack "${SLURM[@]}" LAUNCH_FLAGS=--partition=absent
    [[ $output == *"invalid partition"*"3 of 3 shards failed"* ]]
}

@test "parallel: gives the single run's records, though one host is down" {
    watch_shards
    odd=$'a b\'c" $(touch ran) {} {/} %a\\'
    attack "${SSH[@]}" 'LAUNCH_FLAGS=--sshlogin down,node' RETRIES=0 OUT="$odd"
    [ "$(started)" = "0 1 2" ]
    all_ran_by ssh
    same_as_single_run "$odd"
    [ -z "$(find . "$BATS_FILE_TMPDIR" -name ran)" ]
}

@test "parallel: a job that is killed midway is retried" {
    watch_shards
    touch hang-1
    attack_in_background "${SSH[@]}" JOBS=2
    eventually test -s hung
    kill -KILL "$(<hung)"
    wait $!
    [ "$(started)" = "0 1 1 2" ]
    all_ran_by ssh
    same_as_single_run
}

@test "parallel: a killed run loses only the shard in flight" {
    watch_shards
    touch hang-1
    attack_in_background "${SSH[@]}"
    eventually test -s hung
    kill -KILL -- -$!
    eventually flock --nonblock out true
    attack "${SSH[@]}"
    kill "$(<hung)"
    [ "$(started)" = "0 1 1 2" ]
    same_as_single_run
}

@test "parallel: a run that is told to stop ends its jobs" {
    watch_shards
    touch hang-0
    attack_in_background "${SSH[@]}"
    eventually test -s hung
    kill -TERM -- -$!
    eventually gone "$(<hung)"
    [ "$(started)" = 0 ]
}
