# What every program owes to the stream, the command line and its output file.
load helpers

TOKENIZE=(tokenize --model "$DATA/models/bert")

@test "a stream cut or changed at any byte is refused" {
    printf 'a\nb\n' | rec-import -o whole
    python3 - <<'END'
import subprocess
whole = open("whole", "rb").read()
def outcome(data):
    run = subprocess.run(["rec-cat"], input=data, capture_output=True)
    assert run.returncode == 1 and b"$end" not in run.stdout, data
    return run.stderr
for at in range(len(whole)):
    assert b"truncated" in outcome(whole[:at])
    assert outcome(whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :])
END
}

@test "a lost frame, a second stream, cut gzip and plain text are each named" {
    echo a | rec-import -o one
    rec-import -o none </dev/null
    run -1 rec-export < <(head -c -15 none && tail -c 15 one)
    [[ $output == *"end frame counts 1 records"* ]]
    run -1 rec-export < <(cat one one)
    [[ $output == *rec-cat* ]]
    run -1 rec-export < <(gzip <one | head -c -1)
    [[ $output == *"gzip data is truncated"* ]]
    run -1 rec-export <<<'some text'
    [[ $output == *rec-import* ]]
    run -1 rec-export < <(head -c 8 one && printf '\xff\xff\xff\xff0000')
    [[ $output == *"limit of 64 MiB"* ]]
}

@test "the Python example reads what we write, and refuses a cut stream" {
    echo '{"text":"é","n":[-70000,0.5,null]}' | rec-import | rec-select --drop source -o a.hgs
    run -0 /usr/bin/python3 "$ROOT/examples/read_stream.py" <a.hgs
    [[ $output == "made by rec-import | rec-select
{'id': 1, 'seq': [1, 0], 'text': 'é', 'n': [-70000, 0.5, None]}" ]]
    run -1 /usr/bin/python3 "$ROOT/examples/read_stream.py" < <(head -c -15 a.hgs)
}

@test "a chain answers each line before the next is sent" {
    for first_lines in '' $'text\tlabel\n' $'text,label\n'; do
        coproc chain {
            rec-import | rec-select --where 'text!=skip' | "${TOKENIZE[@]}" --threads 2 | rec-cat -z |
                rec-export --format text --fields text
        }
        pid=$chain_PID to=${chain[1]} separator=${first_lines:4:1}
        printf %s "$first_lines" >&"$to"
        for text in a 'b "c' d; do
            echo "$text${separator:+${separator}1}" >&"$to"
            read -r -t 30 reply <&"${chain[0]}"
            [[ $reply == "$text" ]]
        done
        exec {to}>&-
        wait "$pid"
    done
}

@test "killing a stage makes every later stage fail, and leaves no file" {
    for victim in 0 1 2; do
        mkdir $victim && cd $victim
        mkfifo p0 p1 p2 p3 replies
        rec-import <p0 >p1 3>&- &
        pids=($!)
        "${TOKENIZE[@]}" <p1 >p2 3>&- &
        pids+=($!)
        rec-select <p2 >p3 3>&- &
        pids+=($!)
        tee >(rec-export >replies) <p3 3>&- | rec-cat -o out 3>&- &
        pids+=($!)
        exec {to}>p0
        echo fine >&"$to"
        read -r _ <replies
        kill -9 "${pids[victim]}"
        for pid in "${pids[@]:victim+1}"; do
            status=0
            wait "$pid" || status=$?
            ((status == 1))
        done
        exec {to}>&-
        [[ $(find . -type f) == '' ]]
        cd ..
    done
}

@test "a filter keeps the order on any threads, and passes or makes error records" {
    seq 5000 | rec-import >a.hgs
    "${TOKENIZE[@]}" --threads 1 <a.hgs | cmp - <("${TOKENIZE[@]}" --threads 4 <a.hgs)
    printf '%s\n' '{"text":"a","go":1}' '{"go":1}' '{"text":"b"}' '{"error":"old"}' | rec-import --restore >b.hgs
    run -1 "${TOKENIZE[@]}" -o out <b.hgs
    [[ $output == 'tokenize: record 2: no "text"' ]]
    "${TOKENIZE[@]}" --keep-going --only-if go <b.hgs | rec-export | jq -c '[has("tokens"), .error]' >out
    [[ $(paste -sd' ' out) == '[true,null] [false,"tokenize: no \"text\""] [false,null] [false,"old"]' ]]
    "${TOKENIZE[@]}" --only-if misspelt <b.hgs 2>&1 >/dev/null | grep 'no record has "misspelt"'
}

@test "-o is whole or absent: a failure or a kill leaves the old file and nothing else" {
    mkdir folder
    echo old >folder/out
    chmod 600 folder/out
    run -1 rec-import -o folder/out < <(seq 50000 && printf '\xff\n')
    mkfifo pipe
    rec-import -o folder/out <pipe 3>&- &
    pid=$!
    exec {to}>pipe
    seq 400000 >&"$to" # more than a pipe holds, so writing has begun
    kill -9 $pid
    wait $pid || true
    [[ $(ls -A folder) == out && $(<folder/out) == old ]]
    echo a | rec-import -o folder/out
    rec-select -o folder/out < <(cat folder/out)
    [[ $(rec-export --format text folder/out) == a && $(stat -c %a folder/out) == 600 ]]
}

@test "a trainer tries -o before it reads a record" {
    for program in advnet-train scrnn-train {lw,signal,guard}'-train --model absent'; do
        read -ra words <<<"$program"
        run -1 "${words[@]}" -o no/such/folder </dev/null
        [[ $output == *'no/such/folder: cannot write'* ]]
        run -2 "${words[@]}" </dev/null
        [[ $output == *'-o FILE is required'* ]]
    done
}

@test "a full pipe is waited for, even if it does not block" {
    seq 20000 >lines
    python3 - <<'END' | rec-export --format text | cmp - lines
import os, select, subprocess, sys, time
reading, writing = os.pipe()
os.set_blocking(writing, False)
child = subprocess.Popen(["rec-import", "--format", "text", "lines"], stdout=writing)
while select.select([], [writing], [], 0)[1] and child.poll() is None:
    time.sleep(0.01)
os.close(writing)
sys.stdout.buffer.write(open(reading, "rb").read())
sys.exit(child.wait())
END
}

@test "a full disk is an error" {
    seq 2000 | tee lines | rec-import -o a.hgs
    for command in 'rec-import lines' rec-export rec-select 'rec-cat -z' 'rec-export --help'; do
        run -1 bash -c "$command <a.hgs >/dev/full"
        [[ $output == *"No space left on device" ]]
    done
    run -1 bash -c 'ulimit -f 8; rec-cat -o out a.hgs'
    [[ $output == *"out: cannot write: File too large" && ! -e out ]]
    run -1 bash -c 'ulimit -f 8; rec-select --sample 5 <a.hgs >/dev/null'
    [[ $output == *TMPDIR*"File too large" ]]
}

@test "a stream is neither written to a terminal nor read from one" {
    echo a >lines
    run -2 script -qec 'rec-import lines' /dev/null
    [[ $output == *"pipe it to rec-export"* ]]
    run -2 script -qec rec-export /dev/null
    [[ $output == *"pipe in rec-import"* ]]
}

@test "YAML gives the same run as flags, which override it" {
    seq 9 | rec-import -o a.hgs
    printf 'where: [id>2, id<8]\ndrop: [seq, source]\nhead: 2\n' >options.yaml
    rec-select --config options.yaml --head 3 <a.hgs |
        cmp - <(rec-select --head=3 --drop seq,source --where 'id>2' --where 'id<8' <a.hgs)
    run -2 rec-select --config <(echo 'tail: 3')
    [[ $output == *'no option "tail"'* ]]
    run -2 rec-select --config <(echo 'head: many')
    run -1 rec-select --config absent.yaml
}

@test "wrong usage exits with 2, on stderr alone" {
    for command in 'rec-import --texts a' 'rec-import --format xml' 'rec-select --head' \
        'rec-select --head -1' 'rec-select a.hgs' 'rec-cat -x' 'rec-export a b' tokenize; do
        run -2 --separate-stderr bash -c "$command"
        [[ $output == '' && $stderr == "${command%% *}: "*'(see --help)' ]]
    done
    run -0 rec-cat --version
    [[ $output == 'headgate '[0-9]* ]]
}

# Sanitizers reserve address space.
# bats test_tags=unsanitized
@test "memory does not grow with the stream" {
    seq -f '%0400g' 200000 | (ulimit -d 30000 && rec-import | rec-select --sample 199999 | rec-cat |
        rec-export --format csv) | wc -l >count
    [[ $(<count) == 200000 ]]
}
