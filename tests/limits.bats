#!/usr/bin/env bats
# The limits that headgate(7) states. Input past one is refused in little time and memory, and input
# just within one takes no more of either than its size calls for.
load helpers

# capped MIB COMMAND...: with that much address space, and CPU time that only a loop gone quadratic
# could use up. A sanitizer reserves terabytes, so it runs without the caps. Each thread
# reserves memory too, so there is one, whatever the number of cores.
capped() (
    grep -qa '__[at]san_init' "$(command -v "$2")" || ulimit -t 5 -v $(($1 << 10))
    OPENBLAS_NUM_THREADS=1 exec "${@:2}"
)

# refused MIB MESSAGE COMMAND...
refused() {
    run -1 capped "$1" "${@:3}" -o /dev/null
    [[ $output == *"$2"* ]]
}

# repeat TEXT COUNT
repeat() {
    python3 -c 'import sys; sys.stdout.write(sys.argv[1] * int(sys.argv[2]))' "$@"
}

# bomb START BYTE: gzip that holds START, and then 4 GiB of that byte.
bomb() {
    python3 - "$@" <<'END'
import gzip, os, sys
start, byte = map(os.fsencode, sys.argv[1:])
sys.stdout.buffer.write(gzip.compress(start) + gzip.compress(byte * 2**20) * 2**12)
END
}

# stream EXPRESSION: a stream of one record, with the payload that Python makes of it.
stream() {
    python3 - "$1" <<'END'
import struct, sys, zlib
payloads = b"\x81\xa6stages\x90", eval(sys.argv[1]), b"\x81\xa4$end\x01"
frames = (struct.pack("<II", len(p), zlib.crc32(p)) + p for p in payloads)
sys.stdout.buffer.write(b"\x89HGS\x01\0\0\0" + b"".join(frames))
END
}

# model [JQ]: a copy of a tiny model in ./model, with its config.json changed so.
model() {
    rm -rf model && cp -r "$DATA/models/bert" model
    jq "${1:-.}" "$DATA/models/bert/config.json" >model/config.json
    echo 'a fine film' | rec-import -o text.hgs
    tokenize --model "$DATA/models/bert" -o tokens.hgs <text.hgs
}

PERTURB=(perturb --threads 1 --attack)
PREDICT=(bert-predict --model model --threads 1)
TOKENIZE=(tokenize --model model --threads 1)

@test "limits: a record's size, fields and levels" {
    rec-import -o none </dev/null
    { head -c -15 none && printf '\x01\0\0\x040000'; } >large
    refused 150 'limit of 64 MiB' rec-cat large
    stream 'b"\x81\xa1a" + b"\x91" * 31 + b"\0"' | capped 150 rec-cat -o /dev/null
    stream 'b"\xde\x10\x00" + b"\xa1a\0" * 4096' | capped 150 rec-cat -o /dev/null
    for payload in 'b"\x81\xa1a" + b"\x91" * 32 + b"\0"' 'b"\x81\xa1a" + b"\x91" * 10**6' \
        'b"\xde\x10\x01" + b"\xa1a\0" * 4097' 'b"\x81\xa1a\xdd\xff\xff\xff\xff"'; do
        refused 150 'at most 4096 fields and 32 levels' rec-cat < <(stream "$payload")
    done
}

@test "limits: a row's size, columns and levels" {
    refused 150 'limit of 16 MiB' rec-import < <(tr '\0' a </dev/zero)
    refused 150 'limit of 16 MiB' rec-import < <(printf 'text,label\n"' && yes)
    refused 150 'limit of 4096 columns' rec-import < <(echo text,label && seq -s, 4097)
    refused 150 'limit of 32 levels' rec-import < <(printf '{"text":' && repeat '[' 1000000)
    refused 150 'limit of 16 MiB' rec-import < <(printf '[{"text":"' && yes)
    refused 150 'no column "text"' rec-import --format csv < <(yes 'a title')
}

@test "limits: what gzip unpacks is held to the limit of its kind" {
    model
    bomb '' a >a.gz
    bomb '{' ' ' >space.json.gz
    refused 150 'limit of 16 MiB' rec-import a.gz
    refused 150 'limit of 64 MiB' rec-cat < <(head -c 8 text.hgs | gzip && cat a.gz)
    refused 150 'limit of 1048576 bytes' rec-cat --config a.gz
    refused 300 'limit of 1048576 bytes' "${PERTURB[@]}" char-swap --stop-words a.gz <text.hgs
    refused 300 'limit of 1048576 bytes' "${PERTURB[@]}" embedding --vectors a.gz <text.hgs
    refused 600 'limit of 256 MiB' "${PERTURB[@]}" embedding --vectors space.json.gz <text.hgs
}

@test "limits: YAML's size, levels, aliases and tag directives" {
    model
    { echo 'a0: &a0 [x, x]' && for i in {1..40}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done; } >laughs.yaml
    repeat '[' 1000000 >deep.yaml
    repeat '- ' 500000 >indented.yaml
    { echo 'like: char-swap' && repeat '#' 1048576; } >large.yaml
    { seq -f '%%TAG !%g! x' 70000 && echo '--- {}'; } >directives.yaml
    { printf '%%TAG ! %s\n--- [' "$(repeat x 100000)" && repeat '!a b,' 150000 && echo ']'; } >tags.yaml
    for case in 'laughs:aliases are not supported' 'deep:limit of 32 levels' 'indented:limit of 32 levels' \
        'large:limit of 1048576 bytes' 'directives:%TAG is not supported' 'tags:%TAG is not supported'; do
        refused 300 "${case#*:}" "${PERTURB[@]}" "${case%%:*}.yaml" <text.hgs
    done
}

@test "limits: a tensor file's header and shapes" {
    model
    header() { python3 -c 'import struct, sys; sys.stdout.buffer.write(struct.pack("<Q", int(sys.argv[1])))' "$1"; }
    tensor() { header $((${#1} + 57)) && printf '{"a":{"dtype":"F32","shape":[%s],"data_offsets":[0,4]}}%4s0000' "$1" ''; }
    { header $((16 * 2 ** 20 + 1)) && echo '{'; } >model/model.safetensors
    refused 300 'limit of 16 MiB' "${PREDICT[@]}" <tokens.hgs
    { header 1000005 && printf '{"a":' && repeat '[' 1000000; } >model/model.safetensors
    refused 300 'maximum parsing depth' "${PREDICT[@]}" <tokens.hgs
    for shape in 4294967296,4294967296 4611686018427387905 1,1,1,1,1,1,1,1,1; do
        tensor $shape >model/model.safetensors
        refused 300 'shape and offsets do not agree' "${PREDICT[@]}" <tokens.hgs
    done
}

@test "limits: config.json's size and dimensions, which the weights must bear out" {
    for case in num_hidden_layers=257 hidden_size=65537 intermediate_size=65537 vocab_size=4194305 \
        max_position_embeddings=4194305; do
        model ".$case"
        refused 300 "from 1 to $((${case#*=} - 1))" "${PREDICT[@]}" <tokens.hgs
    done
    model '.num_hidden_layers=256 | .intermediate_size=65536 | .vocab_size=4194304'
    for precision in fp32 int16; do
        refused 300 'should have the shape' "${PREDICT[@]}" --precision $precision <tokens.hgs
    done
    model
    truncate -s 17M model/config.json
    refused 300 'limit of 16 MiB' bert-train --model model --threads 1 <tokens.hgs
}

@test "limits: a tokenizer's files, ids and tokens" {
    model
    repeat a 1025 >>model/vocab.txt
    refused 150 'over 1024 bytes' "${TOKENIZE[@]}" <text.hgs
    truncate -s 257M model/vocab.txt
    refused 400 'over 256 MiB' "${TOKENIZE[@]}" <text.hgs
    model
    echo '{"far": 4194304}' >model/added_tokens.json
    refused 150 'from 0 to 4194303' "${TOKENIZE[@]}" <text.hgs
    { echo '{}' && repeat ' ' $((16 << 20)); } >model/added_tokens.json
    refused 150 'limit of 16 MiB' "${TOKENIZE[@]}" <text.hgs
    model '.max_position_embeddings=1048577'
    rm model/tokenizer_config.json
    refused 150 'to 1048576' "${TOKENIZE[@]}" <text.hgs
}

@test "limits: the counts in word vectors and WordNet are never taken on trust" {
    model
    { printf 'fine ' && seq -s ' ' 8193; } >wide.txt
    refused 300 'more than 8192 numbers' "${PERTURB[@]}" embedding --vectors wide.txt <text.hgs
    printf '4000000000 8000\nfine 1 2\nnice 1 2\n' >vectors.txt
    [[ $(capped 300 "${PERTURB[@]}" embedding --vectors vectors.txt <text.hgs | rec-export) == *'a nice film'* ]]
    mkdir wordnet
    touch wordnet/{{index,data}.{noun,verb,adj,adv},{noun,verb,adj,adv}.exc,cntlist.rev}
    echo 'fine a 99999999999999 0 1 0 00000000' >wordnet/index.adj
    echo '00000000 00 a ff fine 0 nice 0' >wordnet/data.adj
    [[ $(WNSEARCHDIR=wordnet capped 300 "${PERTURB[@]}" synonym <text.hgs | rec-export) == *'a nice film'* ]]
}

@test "within the limits: the widest tables, under the most titles" {
    names=$(seq -s, -f 'name%g' 4000) cells=$(repeat ,1 4000)
    { yes "$names" | head -100 || true; } >wide.csv
    { echo "text,$names" && repeat "a$cells"$'\n' 100; } >>wide.csv
    capped 150 rec-import wide.csv | capped 150 rec-export | capped 150 rec-import |
        capped 150 rec-select --drop name7 | capped 150 rec-export --format csv >out.csv
    [[ $(wc -l <out.csv) == 101 ]]
    {
        echo "original_text,perturbed_text,ground_truth_output,num_queries,original_output,perturbed_output,result_type,$names"
        repeat "a,b,0,1,0,1,Failed$cells"$'\n' 1000
    } >log.csv
    [[ $(capped 150 rec-import --format textattack log.csv | rec-export --fields name4000 | wc -l) == 1000 ]]
}

@test "within the limits: a JSON array on one line that is larger than memory" {
    item="{\"text\":\"a\",\"more\":\"$(repeat a 1000)\"}"
    { printf '[' && repeat "$item," 100000 && printf '%s]' "$item"; } | capped 80 rec-import | rec-export --fields id >ids
    [[ $(wc -l <ids) == 100001 ]]
}

@test "limits: a record that a stage takes past one is an error record under --keep-going" {
    model
    jq -cn '{id: "wide", text: "a"} + ([range(4091) | {"k\(.)": 0}] | add), {id: "next", text: "b"}' |
        rec-import -o wide.hgs
    refused 150 'limit of 4096 fields' "${TOKENIZE[@]}" <wide.hgs
    "${TOKENIZE[@]}" --keep-going <wide.hgs | rec-export | holds -s 'map([.id, .text, .error, has("tokens")]) ==
        [["wide", "a", "tokenize: the record has more than the limit of 4096 fields", false], ["next", "b", null, true]]'
}

@test "within the limits: one very long word, run of accents or run of spaces" {
    for unit in a $'\xcc\x81\xcc\xa3' ' ' '<mas' '[[a'; do
        printf 'a%sb\n' "$(repeat "$unit" 400000)"
    done | capped 150 rec-import --format text -o long.hgs
    for tokenizer in uncased roberta; do
        [[ $(capped 300 tokenize --threads 1 --model "$DATA/tokenizers/$tokenizer" <long.hgs | rec-export --fields id | wc -l) == 5 ]]
    done
    [[ $(capped 300 "${PERTURB[@]}" char-swap <long.hgs | rec-export --fields id | wc -l) == 5 ]]
}

@test "within the limits: a list that gives one long misspelling for many words" {
    model
    { echo 'fien->fine' && repeat a 500000 && printf -- '->' && repeat b, 250000; } >list.txt
    [[ $(capped 300 "${PERTURB[@]}" misspell --misspellings list.txt <text.hgs | rec-export) == *'a fien film'* ]]
}

@test "within the limits: YAML with many keys, tasks or labels" {
    model
    seq -f 'k%g: 1' 100000 >keys.yaml
    run -2 capped 300 "${PERTURB[@]}" keys.yaml <text.hgs
    [[ $output == *'no setting "k1"'* ]]
    { seq -f '- {name: %g,train: a}' 40000 && echo '- {name: 1,train: a}'; } >tasks.yaml
    refused 300 'task 1 is also named' bert-train --model model --threads 1 --tasks tasks.yaml
    printf 'a,1\nb,2\n' | rec-import --format csv --text 1 --label 2 | "${TOKENIZE[@]}" -o tokens.hgs
    echo "labels: $(seq -s, 150000)" >labels.yaml
    run -2 capped 300 bert-train --model model --threads 1 --config labels.yaml -o out <tokens.hgs
    [[ $output == *'limit of 4096 labels'* ]]
}
