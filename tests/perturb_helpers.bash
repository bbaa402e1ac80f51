# For the tests of perturb.
# shellcheck shell=bash disable=SC2034,SC2154
MODEL=$DATA/models/distilbert

texts() {
    printf '%s\n' "$@" | rec-import --format text --keep-empty
}

reviews() {
    rec-import "$ROOT/examples/reviews.tsv" | rec-select --head "$1"
}

# outcomes TEXT OPTIONS...: the distinct texts that blind edits make of TEXT, over many draws.
outcomes() {
    local text=$1 i
    shift
    for ((i = 0; i < 600; i++)); do printf '%s\n' "$text"; done | rec-import --format text |
        perturb "$@" | rec-export --format text | LC_ALL=C sort -u
}

# every FILTER: there are records on stdin, and jq's FILTER holds for each.
every() {
    rec-export | jq -s "if length == 0 then \"no records\" else .[] | select(($1) | not) end" |
        diff /dev/null -
}

# Replaying each record's edits on its original gives its text.
edits_replay() {
    rec-export | python3 -c '
import json, sys
records = [json.loads(line) for line in sys.stdin]
assert any(r["words_changed"] for r in records)
for r in records:
    for side in ("", "2")[: 1 + ("text2" in r)]:
        text = r["original" + side].encode()
        for offset, old, new in reversed(r["edits" + side]):
            assert text[offset:].startswith(old.encode()), r
            text = text[:offset] + new.encode() + text[offset + len(old.encode()) :]
        assert text.decode() == r["text" + side], r
'
}

# The records on stdin, exported and imported again as FORMAT, are all misclassified.
fool_again() {
    rec-export --format "$1" --fields text,label >"again.$1"
    rec-import "again.$1" | tokenize --model "$MODEL" | bert-predict --model "$MODEL" |
        every '.pred_label != .label'
}
