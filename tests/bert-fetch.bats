load helpers

COMMIT=cccccccccccccccccccccccccccccccccccccccc

setup_file() {
    export HUB=$BATS_FILE_TMPDIR
    cd "$HUB" || return
    mkfifo port
    python3 "$ROOT/tests/hub_server.py" >log 2>&1 3>&- &
    export SERVER=$!
    HF_ENDPOINT=http://127.0.0.1:$(timeout 20 cat port)
    export HF_ENDPOINT no_proxy='*'
    unset HF_HUB_CACHE HUGGINGFACE_HUB_CACHE HF_HUB_OFFLINE TRANSFORMERS_OFFLINE HF_TOKEN \
        HUGGING_FACE_HUB_TOKEN HF_TOKEN_PATH HF_HUB_DISABLE_IMPLICIT_TOKEN
}

teardown_file() {
    kill "$SERVER"
}

# Starts the hub afresh, with a whole model and no fault, and an empty cache.
publish() {
    rm -rf "$HUB"/{repository,fault,commit,etag,requests,limited-*}
    cp -r "$DATA/models/bert" "$HUB/repository"
    export HF_HOME=$PWD/home
    CACHED=$HF_HOME/hub/models--org--model
    SNAPSHOT=$CACHED/snapshots/$COMMIT
    WEIGHTS=$HUB/repository/model.safetensors
    BLOB=$CACHED/blobs/$(sha256sum <"$WEIGHTS" | cut -c-64)
}

fault() {
    echo "$1" >"$HUB/fault"
}

# The ranges that storage was asked for.
downloads() {
    awk '$1 == "storage" { printf "%s%s", gap, $4; gap = " " }' "$HUB/requests"
}

leave_partial() {
    mkdir -p "$CACHED/blobs"
    cat >"$BLOB.incomplete"
}

@test "bert-fetch: takes only the files that headgate reads, into the standard layout" {
    publish
    touch "$HUB"/repository/{README.md,pytorch_model.bin,tf_model.h5}
    run -0 bert-fetch org/model
    [[ $output == "$SNAPSHOT" ]]
    diff -r "$DATA/models/bert" "$SNAPSHOT"
    printf %s "$COMMIT" | cmp - "$CACHED/refs/main"
    [[ $(readlink "$SNAPSHOT/model.safetensors") == "../../blobs/${BLOB##*/}" ]]
    rec-import <<<'a fine film' | tokenize --model org/model | rec-export |
        holds -s 'map(.tokens | length > 2) == [true]'
}

@test "bert-fetch: works on a file system without locks" {
    publish
    without_locks bert-fetch org/model
    diff -r "$DATA/models/bert" "$SNAPSHOT"
}

@test "bert-fetch: a second run downloads nothing, unless the cache is damaged" {
    publish
    bert-fetch org/model
    : >"$HUB/requests"
    bert-fetch org/model
    run -1 grep GET "$HUB/requests"
    printf damage | dd of="$BLOB" bs=1 seek=999 conv=notrunc status=none
    bert-fetch org/model
    cmp "$WEIGHTS" "$SNAPSHOT/model.safetensors"
}

@test "bert-fetch: the cache follows HF_HUB_CACHE, then HF_HOME, then XDG_CACHE_HOME" {
    publish
    # shellcheck disable=SC2088
    run -0 env HOME="$PWD" PART=b HF_HUB_CACHE='~/a/${PART}' bert-fetch org/model
    [[ $output == "$PWD/a/b/models--org--model/snapshots/$COMMIT" ]]
    run -0 env -u HF_HOME XDG_CACHE_HOME="$PWD/x" bert-fetch org/model
    [[ $output == "$PWD/x/huggingface/hub/models--org--model/snapshots/$COMMIT" ]]
}

@test "bert-fetch: revisions, renamed models and folders" {
    publish
    run -0 bert-fetch org/model@refs/pr/1 "org/model@$COMMIT" old/name "$DATA/models/bert"
    [[ ${lines[*]} == "$SNAPSHOT $SNAPSHOT ${SNAPSHOT/org--model/old--name} $DATA/models/bert" ]]
    [[ $(cd "$CACHED/refs" && find . -type f) == ./refs/pr/1 ]]
    rec-import <<<'a fine film' | tokenize --model org/model@refs/pr/1 >tokens.hgs
    run -1 bert-fetch "org/model@${COMMIT//c/d}"
    [[ $output == *"another commit"* ]]
}

@test "bert-fetch: a download that keeps dropping carries on where it stopped" {
    publish
    fault drops
    bert-fetch --retries 0 org/model
    cmp "$WEIGHTS" "$BLOB"
    [[ $(downloads) == "- bytes=50000- bytes=100000-"* ]]
}

@test "bert-fetch: a failed run leaves the model unknown, and the next one resumes" {
    publish
    fault dies
    run -1 bert-fetch --retries 1 org/model
    [[ $output == *"model.safetensors: stopped at byte 50000"* ]]
    run -1 tokenize --model org/model
    [[ $output == *"run bert-fetch org/model" ]]
    fault none
    : >"$HUB/requests"
    bert-fetch org/model
    [[ $(downloads) == bytes=50000- ]]
    cmp "$WEIGHTS" "$BLOB"
}

@test "bert-fetch: a failed update leaves the earlier model in use" {
    publish
    bert-fetch org/model
    echo "${COMMIT//c/d}" >"$HUB/commit"
    echo more >>"$WEIGHTS"
    fault corrupt
    run -1 bert-fetch org/model
    run -0 env HF_HUB_OFFLINE=1 bert-fetch org/model
    [[ $output == "$SNAPSHOT" ]]
}

@test "bert-fetch: starts again if the part it has is wrong, or the server cannot resume" {
    publish
    for size in 1000 9000000; do
        rm -rf home
        head -c "$size" /dev/zero | leave_partial
        bert-fetch org/model
        cmp "$WEIGHTS" "$BLOB"
    done
    publish
    rm -rf home
    head -c 1000 "$WEIGHTS" | leave_partial
    fault no-ranges
    bert-fetch org/model
    cmp "$WEIGHTS" "$BLOB"
    [[ $(downloads) == bytes=1000- ]]
}

@test "bert-fetch: wrong bytes never enter the cache" {
    publish
    while read -r kind message; do
        rm -rf home
        head -c 1000 "$WEIGHTS" | leave_partial
        fault "$kind"
        run -1 bert-fetch org/model
        [[ $output == *"$message"* ]]
        [[ ! -e $BLOB && ! -e $SNAPSHOT/model.safetensors && ! -e $CACHED/refs/main ]]
    done <<'END'
corrupt model.safetensors: the download is corrupt
corrupt-text config.json: the download is corrupt
too-long sent more than
wrong-range another part
to-file Protocol "file"
loop more than 10 redirects
200 is that a Hugging Face hub?
END
}

@test "bert-fetch: the token goes to the hub and nowhere else" {
    publish
    for kind in other-port other-name; do
        rm -rf home
        fault "$kind"
        HF_TOKEN=secret bert-fetch old/name
    done
    [[ $(cut -d' ' -f1,5- "$HUB/requests" | sort -u) == $'hub Bearer secret\nstorage -' ]]
}

@test "bert-fetch: reads a saved token, sends none if told not to, and never shows or splits one" {
    publish
    mkdir home
    echo ' saved ' >home/token
    bert-fetch org/model
    grep -qx 'hub HEAD config.json - Bearer saved' "$HUB/requests"
    rm "$HUB/requests"
    HF_HUB_DISABLE_IMPLICIT_TOKEN=1 bert-fetch org/model
    HF_HUB_DISABLE_IMPLICIT_TOKEN=yes HF_TOKEN=secret bert-fetch org/model
    [[ $(cut -d' ' -f5- "$HUB/requests" | sort -u) == - ]]
    run -1 env HF_TOKEN=$'secret\r\nX-Other: 1' bert-fetch org/model
    [[ $output == *"token holds"* && $output != *secret* ]]
}

@test "bert-fetch: explains a refusal, and outlasts a busy server" {
    publish
    run -1 bert-fetch org/other
    [[ $output == *"org/other: no such model"* ]]
    fault 401
    run -1 bert-fetch org/model
    [[ $output == *"HTTP 401"*HF_TOKEN* && ! -e home ]]
    fault busy-once
    bert-fetch org/model
}

@test "bert-fetch: offline, it uses the cache or names the missing file" {
    publish
    run -1 env HF_HUB_OFFLINE=1 bert-fetch org/model
    [[ $output == *"HF_HUB_OFFLINE is set"*"config.json is missing" && ! -e $HUB/requests ]]
    HF_HUB_OFFLINE=0 bert-fetch org/model
    rm "$HUB/requests"
    run -0 env HF_HUB_OFFLINE=True bert-fetch org/model
    [[ $output == "$SNAPSHOT" ]]
    rm "$BLOB"
    run -1 env TRANSFORMERS_OFFLINE=yes bert-fetch org/model
    [[ $output == *"model.safetensors is missing" && ! -e $HUB/requests ]]
}

@test "bert-fetch: with the hub down, it uses the cache or names the missing file" {
    publish
    # A port that is ours but takes no connection.
    local unreachable='import os, socket, subprocess, sys
closed = socket.socket()
closed.bind(("127.0.0.1", 0))
os.environ["HF_ENDPOINT"] = "http://%s:%d" % closed.getsockname()
sys.exit(subprocess.call(sys.argv[1:]))'
    run -1 timeout 10 python3 -c "$unreachable" bert-fetch --retries 100 org/model
    [[ $output == *"config.json is missing" ]]
    bert-fetch org/model
    run -0 --separate-stderr python3 -c "$unreachable" bert-fetch org/model
    [[ $output == "$SNAPSHOT" && $stderr == *"using the cached copy"* ]]
    fault 503
    run -0 --separate-stderr bert-fetch --retries 0 org/model
    [[ $output == "$SNAPSHOT" && $stderr == *"HTTP 503"* ]]
}

@test "bert-fetch: two at once download the weights once" {
    publish
    fault slow
    bert-fetch org/model >first &
    local first=$!
    bert-fetch org/model >second
    wait "$first"
    cmp first second
    diff -r "$HUB/repository" "$SNAPSHOT"
    [[ $(downloads) == - ]]
}

@test "bert-fetch: a kill or a full disk at any write leaves the old model or the new" {
    publish
    bert-fetch org/model
    cp "$DATA"/models/distilbert/{config.json,model.safetensors} "$HUB/repository"
    tr c d <<<$COMMIT >"$HUB/commit"
    python3 "$ROOT/tests/sweep.py" home 'cat "$(HF_HUB_OFFLINE=1 bert-fetch org/model)"/*' \
        bert-fetch org/model </dev/null
}

@test "bert-fetch: changed weights are noticed offline too, and a read-only cache serves" {
    publish
    bert-fetch org/model
    chmod -R a-w home
    [[ $(obeying_permissions bert-fetch org/model) == "$SNAPSHOT" ]]
    chmod u+w "$BLOB"
    printf x | dd of="$BLOB" bs=1 seek=100000 conv=notrunc status=none
    HF_HUB_OFFLINE=1 run -1 bert-fetch org/model
    [[ $output == *"model.safetensors is damaged"* ]]
    run -1 obeying_permissions bert-fetch org/model
    [[ $output == *"Permission denied" ]]
    chmod -R u+w home
    bert-fetch org/model
    cmp "$BLOB" "$WEIGHTS"
}

@test "bert-fetch: names from the user or the server cannot lead out of the cache" {
    publish
    for name in ../up a/b/c org/model@../up 'org/a b' org--model org/ ''; do
        run -2 bert-fetch "$name"
    done
    fault bad-commit
    run -1 bert-fetch org/model
    [[ $output == *'"../../../escaped" is not a hash' && ! -e home ]]
    fault none
    jq '.transformers_weights = "../a.safetensors"' "$DATA/models/bert/config.json" >"$HUB/repository/config.json"
    run -1 bert-fetch org/model
    [[ $output == *"must be the plain name"* ]]
    publish
    rm -r "$WEIGHTS" home
    for name in ../a.safetensors /a.safetensors 'a?b.safetensors' config.json; do
        jq -n --arg name "$name" '{weight_map: {a: $name}}' >"$WEIGHTS.index.json"
        run -1 bert-fetch org/model
        [[ $output == *"is not a plain safetensors file name" ]]
    done
}

@test "bert-fetch: a mirror's ETag may be another hash, which is checked, or any text" {
    for kind in ../../../escaped sha1 md5; do
        publish
        rm -rf home
        echo $kind >"$HUB/etag"
        # Files of one size and ETag must not share a blob.
        echo '{"a": 1}' >"$HUB/repository/added_tokens.json"
        echo '{"b": 1}' >"$HUB/repository/special_tokens_map.json"
        bert-fetch org/model
        diff -r "$HUB/repository" "$SNAPSHOT"
        [[ -z $(find . -name 'escaped*') ]]
    done
    [[ -f $CACHED/blobs/$(md5sum <"$SNAPSHOT/vocab.txt" | cut -c-32) ]]
    rm -r home
    fault corrupt-text
    run -1 bert-fetch org/model
    [[ $output == *"config.json: the download is corrupt"* ]]
}

@test "bert-fetch: weights in the store that Xet shares among models are whole until changed" {
    publish
    bert-fetch org/model
    local shared=blobs/cc/$COMMIT${COMMIT:16}
    mkdir -p home/hub/blobs/cc
    mv "$BLOB" "home/hub/$shared"
    ln -s "../../$shared" "$BLOB"
    [[ $(HF_HUB_OFFLINE=1 bert-fetch org/model) == "$SNAPSHOT" ]]
    printf x | dd of="home/hub/$shared" bs=1 seek=100000 conv=notrunc status=none
    HF_HUB_OFFLINE=1 run -1 bert-fetch org/model
    [[ $output == *"model.safetensors is damaged"* ]]
    bert-fetch org/model
    cmp "$WEIGHTS" "$SNAPSHOT/model.safetensors"
}

@test "bert-fetch: waits as long as a rate limit asks, unless that is too long" {
    for limit in 'config.json Retry-After 1' 'model.safetensors RateLimit "resolvers";r=0;t=1'; do
        publish
        rm -rf home
        fault "limit $limit"
        run -0 --separate-stderr bert-fetch --retries 1 org/model
        [[ $output == "$SNAPSHOT" && $stderr == *"waiting 1 s"* ]]
    done
    rm -r home
    publish
    fault 'limit config.json Retry-After 7200'
    run -1 bert-fetch org/model
    [[ $output == *"HTTP 429"*"wait of 7200 s" && $(wc -l <"$HUB/requests") == 1 ]]
}

@test "bert-fetch: a whole cache serves whatever the hub refuses" {
    publish
    bert-fetch org/model
    for refusal in 401 403 404 'limit config.json Retry-After 500' 'limit vocab.txt Retry-After 7200'; do
        publish
        fault "$refusal"
        run -0 --separate-stderr timeout 60 bert-fetch org/model
        [[ $output == "$SNAPSHOT" && $stderr == *"using the cached copy"*"HTTP 4"* ]]
    done
    rm "$BLOB"
    for code in 401 503; do
        fault $code
        run -1 bert-fetch --retries 1 org/model
        [[ $output == *"HTTP $code"*"model.safetensors is missing" ]]
    done
}

@test "bert-fetch: takes the weights that config.json names, and refuses an adapter" {
    publish
    mv "$WEIGHTS" "$HUB/repository/tuned.safetensors"
    jq '.transformers_weights = "tuned.safetensors"' "$DATA/models/bert/config.json" >"$HUB/repository/config.json"
    bert-fetch org/model
    diff -r "$HUB/repository" "$SNAPSHOT"
    rec-import <<<'a fine film' | tokenize --model org/model >in.hgs
    bert-predict --model org/model -o out.hgs <in.hgs

    echo '{"peft_type": "LORA"}' >"$HUB/repository/adapter_config.json"
    run -1 bert-fetch org/model
    [[ $output == *"holds an adapter"*merge_and_unload* ]]
    run -1 bert-predict --model org/model -o out.hgs <in.hgs
    [[ $output == *"holds an adapter"* ]]
    rm -r home "$HUB/repository/config.json"
    run -1 bert-fetch org/model
    [[ $output == *"is only an adapter"*merge_and_unload* ]]
}

@test "bert-fetch: sharded weights" {
    publish
    split -n 2 -d --additional-suffix .safetensors "$WEIGHTS" "$HUB/repository/part"
    rm "$WEIGHTS"
    jq -n '{weight_map: ({a: 0, b: 1, c: 0} | map_values("part0\(.).safetensors"))}' \
        >"$WEIGHTS.index.json"
    bert-fetch org/model
    diff -r "$HUB/repository" "$SNAPSHOT"
    rm "$SNAPSHOT/part01.safetensors"
    run -1 env HF_HUB_OFFLINE=1 bert-fetch org/model
    [[ $output == *"part01.safetensors is missing" ]]
}

@test "bert-fetch: says what to do about a model with only a pickle, and leaves that alone" {
    publish
    mv "$WEIGHTS" "$HUB/repository/pytorch_model.bin"
    run -1 bert-fetch org/model
    [[ $output == *"only pytorch_model.bin"*"hf download org/model"*save_file* && -z $(downloads) ]]
}

@test "bert-fetch: no other program can use the network" {
    for source in "$ROOT"/filters/*.c; do
        readelf -d "$(command -v "$(basename "$source" .c)")" >needs
        if grep -qE 'libcurl|libcrypto' needs; then basename "$source" .c; fi
    done >found
    [[ $(<found) == bert-fetch ]]
}
