#!/usr/bin/env bats
# The task files of `headgate reproduce`, from DATA_DIR and from a mirror on loopback.
load helpers
load pipeline_helpers

COLA=dl.fbaipublicfiles.com/glue/data/CoLA.zip

# The mirror's small files have other checksums, so the tests run a copy of the pipelines.
setup_file() {
    export SITE=$BATS_FILE_TMPDIR HEADGATE_BUILD=${HEADGATE_BUILD:-$ROOT/build} no_proxy='*'
    cd "$SITE" || return
    mkfifo port
    python3 "$ROOT/tests/task_server.py" >log 2>&1 3>&- &
    export SERVER=$!
    SERVED=http://127.0.0.1:$(timeout 20 cat port)
    export SERVED
    python3 "$ROOT/tests/task_data.py" local
    cp -r "$ROOT/pipelines" .
    (cd mirror && find . -type f -printf '%P\0' | xargs -0 sha256sum) >pipelines/tasks/downloads.sha256
}

teardown_file() {
    kill "$SERVER"
}

teardown() {
    rm -f "$SITE"/{fault,requests}
}

downloaded() {
    "$SITE/pipelines/headgate" reproduce mtdnn -s MIRROR="$SERVED" OUT=out "$@"
}

fault() {
    echo "$1" >"$SITE/fault"
}

# The offsets that the server was asked to start from.
requests() {
    cut -d ' ' -f 2 "$SITE/requests" | xargs
}

# rows FOLDER TASK PART[,PART]
rows() {
    local part
    for part in ${3//,/ }; do
        rec-export --format tsv --fields label,text,text2 --no-header "$1/data/$2.$part.hgs" 2>/dev/null || return
    done | tr '[:upper:]' '[:lower:]' | sort
}

leave_part() {
    mkdir -p "$HEADGATE_CACHE/downloads/${COLA%/*}"
    cat >"$HEADGATE_CACHE/downloads/$COLA.part"
}

cola_is_cached() {
    cmp "$SITE/mirror/$COLA" "$HEADGATE_CACHE/downloads/$COLA"
    [ "$(rec-export "${1:-out}/data/cola.test.hgs" | wc -l)" = 120 ]
}

@test "data: each task's download gives the rows of its local files" {
    local streams task cuts parts
    mapfile -t streams < <(basename -s .mk "$ROOT"/pipelines/tasks/*.mk |
        sed 's|.*|data/&.train.hgs\ndata/&.valid.hgs\ndata/&.test.hgs|')
    [ "${#streams[@]}" = 42 ]
    downloaded "${streams[@]}" data/neighbours.json.gz
    headgate reproduce mtdnn -s DATA_DIR="$SITE/local" OUT=local "${streams[@]}" data/neighbours.json.gz
    for task in $(basename -s .mk "$ROOT"/pipelines/tasks/*.mk); do
        case $task in
        imdb | yelp) cuts=('train,valid' test) ;; # Marks for line breaks change a source, and so its part.
        qnli) cuts=('train,valid,test') ;;        # DATA_DIR has one file, which is cut in three.
        *) cuts=(train valid test) ;;
        esac
        for parts in "${cuts[@]}"; do
            echo "$task $parts"
            rows local "$task" "$parts" >expected
            rows out "$task" "$parts" >found
            [ "$(wc -l <found)" -gt 5 ]
            diff expected found
        done
    done
    [ "$(rec-export out/data/qnli.test.hgs | wc -l)" = 120 ]
    zcmp {local,out}/data/neighbours.json.gz

    # Each listed file was fetched once, and nothing else was unpacked.
    equal <(awk '{ print "/" $2, 0 }' "$ROOT/pipelines/tasks/downloads.sha256" | sort) <(sort "$SITE/requests")
    [ -z "$(find . -name stray.txt)" ]
}

@test "data: without MIRROR, curl is given the published address" {
    mkdir bin
    printf '#!/bin/bash\necho "${@: -1}" >"%s"; exit 6\n' "$PWD/asked" >bin/curl
    chmod +x bin/curl
    PATH=$PWD/bin:$PATH run -2 headgate reproduce mtdnn -s OUT=out data/cola.test.hgs
    [ "$(<asked)" = "https://$COLA" ]
    [[ $output == *"cannot download https://$COLA"*DATA_DIR* ]]
}

@test "data: a download that keeps dropping is resumed" {
    fault drops
    downloaded data/cola.test.hgs
    cola_is_cached
    [[ $(requests) == '0 2000 4000 '* ]]
}

@test "data: a server that dies leaves no stream, and the next run goes on" {
    fault dies
    run -2 downloaded data/cola.test.hgs
    [[ $output == *"cannot download $SERVED/$COLA"* ]]
    [ ! -e out/data/cola.test.hgs ]
    [ ! -e "$HEADGATE_CACHE/downloads/$COLA" ]
    fault none
    downloaded data/cola.test.hgs
    cola_is_cached
    [ "$(requests)" = '0 2000 2000' ]
}

@test "data: a corrupt or absent download is refused, and nothing of it is kept" {
    fault corrupt
    run -2 downloaded data/cola.test.hgs
    [[ $output == *"$SERVED/$COLA is not the published file"* ]]
    fault absent
    run -2 downloaded data/cola.test.hgs
    [[ $output == *404*"cannot download $SERVED/$COLA"* ]]
    [ -z "$(find "$HEADGATE_CACHE" out/data -type f ! -name '*.lock')" ]
}

@test "data: it starts again from a damaged part or file, or where the server cannot resume" {
    local size
    size=$(wc -c <"$SITE/mirror/$COLA")
    head -c 100 /dev/zero | leave_part
    downloaded data/cola.test.hgs
    cola_is_cached

    rm -r out "$HEADGATE_CACHE"
    head -c "$size" /dev/zero | leave_part
    downloaded data/cola.test.hgs
    cola_is_cached

    rm -r out
    echo more >>"$HEADGATE_CACHE/downloads/$COLA"
    fault no-ranges
    head -c 200 "$SITE/mirror/$COLA" | leave_part
    downloaded data/cola.test.hgs
    cola_is_cached
    [ "$(requests)" = "100 0 $size 0 200 0" ]
}

@test "data: two runs at once fetch a file once" {
    fault slow
    downloaded OUT=other data/cola.test.hgs &
    downloaded data/cola.test.hgs
    wait $!
    cola_is_cached
    cola_is_cached other
    [ "$(requests)" = 0 ]
}

@test "data: a missing local file is named, and a changed one is read again" {
    mkdir -p "my 'data'/rte"
    local file="$PWD/my 'data'/rte/dev.tsv"
    local make=(headgate reproduce mtdnn -s DATA_DIR="my 'data'" OUT=out data/rte.test.hgs)
    run -2 "${make[@]}"
    [[ $output == "headgate: DATA_DIR has no readable file $file.gz"* ]]

    zcat "$SITE/local/rte/dev.tsv.gz" >"$file"
    "${make[@]}"
    [ "$(rec-export out/data/rte.test.hgs | wc -l)" = 120 ]
    touch "$file"
    [ "$(rebuilt_by "${make[@]}")" = '' ]
    sed -i 2d "$file"
    touch -d '1 year ago' "$file"
    [ "$(rebuilt_by "${make[@]}")" = data ]
    [ "$(rec-export out/data/rte.test.hgs | wc -l)" = 119 ]
}

@test "data: the manual names every local file and every host" {
    local name
    sed -nE 's/^[a-z0-9]+\.(train|valid|test) := //p' "$ROOT"/pipelines/tasks/*.mk | grep -v qnli/train >names
    while read -r name; do
        grep "^| \`${name%/*}/" "$ROOT/man/headgate-tasks.5.md" | grep -F "$(basename "$name" .gz)"
    done <names
    while read -r _ name; do
        grep -qF "${name%%/*}" "$ROOT/man/headgate-tasks.5.md"
    done <"$ROOT/pipelines/tasks/downloads.sha256"
}

@test "reproduce: needs no locks, and neither shows nor keeps a mirror's password" {
    run -0 without_locks downloaded MIRROR="${SERVED/:\/\//://me:sesame@}" data/cola.train.hgs
    [[ $output == *"downloading $SERVED/$COLA"* && $output != *sesame* ]]
    run -1 grep -r sesame out
}
