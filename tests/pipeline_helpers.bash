# shellcheck shell=bash disable=SC2016

# The files in out/ that the command writes anew, on one line.
rebuilt_by() {
    touch -d '1 minute ago' mark
    find out -exec touch --no-dereference --reference=mark {} +
    "$@" >log || echo failed
    find out -maxdepth 2 -type f -newer mark ! -path '*/.settings/*' -printf '%P\n' |
        cut -d / -f 1 | LC_ALL=C sort -u | xargs
}

# Each of the pipeline's settings is in its help and in the manual.
settings_are_described() {
    local name names
    headgate "$1" --help >help
    headgate "$1" MODEL=m DATA=d --eval='names: ; @echo $(SETTINGS)' names >settings
    read -ra names <settings
    [ "${#names[@]}" -gt 10 ]
    for name in "${names[@]}"; do
        grep -qF " $name=" help || { echo "$name is not in the help" && false; }
        grep -qF "\`$name=" "$ROOT/man/headgate.1.md" || { echo "$name is not in the manual" && false; }
    done
}

# For setup_file: the data sets and corrector of a paper's smoke run, whose folder is $MADE.
prepare_smoke_run() {
    set -o pipefail
    export HEADGATE_CACHE=$BATS_FILE_TMPDIR/cache MADE=$BATS_FILE_TMPDIR/out
    cd "$BATS_FILE_TMPDIR" || return
    python3 "$ROOT/tests/task_data.py" data
    rec-import "$ROOT/examples/reviews.tsv" | scrnn-train -o careful.safetensors
}
