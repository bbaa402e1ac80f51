#!/bin/bash
# sharded.sh TARGET INPUT [PREREQUISITE...] STEP: the recipe behind $(SHARDED) in sharded.mk.
#
# Cuts INPUT into shards, has a launcher run STEP on each, and merges the results. All state is in
# TARGET.shards/KEY: a shard is finished exactly when its file is in done/, whatever a launcher says.
set -efuo pipefail

target=$1 input=$2 prerequisites=("${@:2:$#-2}") step=${!#}
read -ra flags <<<"$LAUNCH_FLAGS"

say() { printf 'headgate: %s: %s\n' "$target" "$1" >&2; }
fail() { say "$1" && exit 1; }
digest() { sha256sum | cut -c -16; }
run_step() { bash -efuo pipefail -c "$step"' -o "$1"' step "$1"; }

# Each launcher runs `bash job I` for the shards given, and returns when all have ended.

launch_local() {
    printf '%s\n' "$@" | xargs --max-args=1 --max-procs="${JOBS:-1}" "${flags[@]}" bash "$work/job"
}

# The folder's name goes in as data, which parallel quotes for the other host's shell. Its jobs
# outlive a SIGKILL, so they must not hold headgate's lock, which is descriptor 9.
launch_parallel() {
    printf '%s\0' "${@/#/"$work/"}" |
        parallel --null --filter-hosts --jobs "${JOBS:-1}" "${flags[@]}" bash '{//}/job' '{/}' 9<&-
}

# Slurm limits an array's highest index and the length of its description. So each array counts
# from 0, and gets its shards as arguments.
submit_array() {
    local index
    rm -rf -- "$work/slurm"
    mkdir -- "$work/slurm"
    sbatch --wait --quiet --job-name="$name" --array="0-$(($# - 1))${JOBS:+%$JOBS}" --chdir="$work" \
        --output=slurm/%a "${flags[@]}" "$work/job" --array "$@"
    find "$work/slurm" -type f ! -empty -printf '%f\n' | while read -r index; do
        cat -- "$work/slurm/$index" >>"$work/log/${*:index+1:1}"
    done
}

# Slurm's jobs outlive us. Their name lets the next run cancel those of a run that was killed.
launch_slurm() {
    local name most first
    name=headgate-$(digest <<<"$PWD/$target")
    most=$(scontrol show config | awk '$1 == "MaxArraySize" { print $3 }') || return
    ((most)) || fail "this Slurm cluster takes no job arrays"
    cancel=(scancel --me --name="$name")
    "${cancel[@]}" || return
    for ((first = 1; first <= $#; first += most)); do
        submit_array "${@:first:most}"
    done
    cancel=(:)
}

check_settings() {
    [[ $SHARDS =~ ^([1-9][0-9]{0,3}|10000)$ ]] || fail "SHARDS is not a number from 1 to 10000"
    [[ $JOBS =~ ^([1-9][0-9]{0,4})?$ ]] || fail "JOBS is not a number from 1 to 99999"
    [[ $RETRIES =~ ^[1-9]?[0-9]$ ]] || fail "RETRIES is not a number from 0 to 99"
    case $LAUNCHER in
    local) ;;
    parallel) type parallel &>/dev/null || fail "LAUNCHER=parallel needs GNU parallel" ;;
    slurm) type sbatch &>/dev/null || fail "LAUNCHER=slurm needs Slurm's sbatch" ;;
    *) fail "LAUNCHER is none of local, parallel and slurm" ;;
    esac
}

# Shards are kept for as long as make would keep the target: until a prerequisite changes.
cut_input() {
    work=$PWD/$target.shards/$SHARDS-$(stat -Lc '%n %s %.Y' -- "${prerequisites[@]}" | digest)
    [[ ! -d $work/done ]] || return 0
    rm -rf -- "$target.shards"
    rec-select --shards "$SHARDS" -o "$work/in" <"$input"
    mkdir -- "$work"/{log,draft,done}
}

# The job carries its settings, since ssh passes no environment. Tokens for the hub stay here.
# Options may hold a key, so the file is private, and goes when the run ends.
write_job() (
    umask 077
    read -ra names <<<"$HEADGATE_SETTINGS"
    {
        printf '#!/bin/bash\nset -efuo pipefail\n'
        for name in "${names[@]}" "${!HEADGATE_@}" PATH WNSEARCHDIR XDG_CACHE_HOME \
            HF_HOME HF_HUB_CACHE HUGGINGFACE_HUB_CACHE; do
            [[ ! -v $name ]] || printf 'export %s=%q\n' "$name" "${!name}"
        done
        printf 'folder=%q work=%q step=%q\n' "$PWD" "$work" "$step"
        declare -f run_step
        cat <<'END'
[[ $1 != --array ]] || shift $((SLURM_ARRAY_TASK_ID + 1))
shard=$1
draft=$work/draft/$shard.$HOSTNAME.$$
cd -- "$folder"
exec <"$work/in/$shard.hgs" &>>"$work/log/$shard"
run_step "$draft" || { echo "ended with status $? on $HOSTNAME" && exit 1; }
mv -- "$draft" "$work/done/$shard.hgs"
END
    } >"$work/job.new"
    mv -- "$work/job.new" "$work/job"
)

# A wrong option then fails once, not in every job, and the model's weights are packed once.
try_on_no_records() {
    local said
    said=$(rec-select --head 0 <"$work/in/0.hgs" | run_step /dev/null 2>&1) ||
        { printf '%s\n' "$said" >&2 && exit 1; }
}

# Reading the folder, unlike asking for each name, sees past what an NFS client has cached.
find_unfinished() {
    mapfile -t unfinished < <(seq 0 $((SHARDS - 1)) |
        grep -vxFf <(find "$work/done" -name '*.hgs' -printf '%f\n' | cut -d . -f 1))
    ((${#unfinished[@]}))
}

run_shards() {
    local attempt
    for ((attempt = 0; attempt <= RETRIES; attempt++)); do
        find_unfinished || return 0
        say "$( ((attempt)) && echo retrying || echo running) ${#unfinished[@]} of $SHARDS shards"
        "launch_$LAUNCHER" "${unfinished[@]}" || :
    done
    find_unfinished || return 0
    local log=$work/log/${unfinished[0]}
    if [[ -s $log ]]; then
        say "from $log:"
        tail -n 5 -- "$log" >&2
    fi
    fail "${#unfinished[@]} of $SHARDS shards failed, first shard ${unfinished[0]}; a new run does only those"
}

merge() (
    set +f
    cd -- "$work"
    rec-cat --merge -o "$OLDPWD/$target" done/*.hgs ||
        fail "remove a damaged shard from $work/done, and a new run makes it again"
)

# shellcheck disable=SC2016
keep_messages() {
    find "$work/log" -type f -printf '%f\n' | sort -n |
        env --chdir="$work/log" xargs -r awk '{ print "shard " FILENAME ": " $0 }' >"$target.log"
    if [[ -s $target.log ]]; then say "the shards' messages are in $target.log"; else rm -- "$target.log"; fi
}

check_settings
if [[ $SHARDS == 1 && $LAUNCHER == local ]]; then
    run_step "$target" <"$input"
    rm -f -- "$target.log"
else
    cancel=(:)
    cut_input
    trap 'trap "" HUP INT TERM; "${cancel[@]}" || :; rm -f -- "$work/job"' EXIT
    try_on_no_records
    unset HEADGATE_READS # the jobs read no more than that did
    write_job
    run_shards
    merge
    keep_messages
fi
rm -rf -- "$target.shards"
