#!/usr/bin/env bats
load helpers

M=$DATA/models/bert

setup_file() {
    set -o pipefail
    export HEADGATE_CACHE=$BATS_FILE_TMPDIR/cache ATTACKED=$BATS_FILE_TMPDIR/attacked.hgs
    rec-import "$ROOT/examples/reviews.tsv" | rec-select --head 40 |
        perturb --model "$M" --attack char-swap,synonym,antonym --budget 30 -o "$ATTACKED"
}

stream() { jq -c "$@" | rec-import --restore --format jsonl; }

# Four clean texts and four attacks, whose masks and scores are known.
scored() {
    stream -n 'range(4) as $i | {original: "text \($i)", confidence: 0.9, original_pred: 1, pred: 1} |
        (. + {text: .original, attack: "none", adversarial: 0, mask: [1, 1, 0, 0],
            score: [1, 2, 3, 6][$i], flagged: ($i == 3)}),
        (. + {text: "txet \($i)", edits: [[0, "text", "txet"]], attack: "swap", status: "success",
            adversarial: 1, mask: [1, 0, 1, 1], score: [4, 5, 7, 8][$i], flagged: ($i > 0),
            pred: (if $i == 0 then 0 else 1 end)})'
}

@test "rec-report: its figures are rec-eval's, in the JSON, the summary and the page" {
    rec-report --format json <"$ATTACKED" >report.json
    equal <(jq .attacks report.json) <(rec-eval attack --format json <"$ATTACKED" | jq .)
    diff <(jq .by_class.results report.json) \
        <(rec-eval attack --by label --format json <"$ATTACKED" | jq .results)
    holds '.repair == null and .detection == null' report.json
    short=$(rec-select --where attack=synonym --where 'words<=8' <"$ATTACKED" | rec-export | wc -l)
    holds --argjson short "$short" '[.by_length.results[] | select(.group and .name == "synonym")]
        | .[0].group == "0-8" and .[0].inputs == $short and (map(.inputs) | add) == 40' report.json
    worst=$(jq '.attacks.results[] | select(.name == "worst case").accuracy_under_attack.value * 100' report.json)
    printf -v worst '%.1f%%' "$worst"
    rec-report --format text <"$ATTACKED" >summary
    grep -E "^worst case +$worst" summary
    grep '^antonym .*may change the meaning' summary
    rec-report <"$ATTACKED" | grep -F "Under all attacks<b>$worst"
}

@test "rec-report: draws the ROC curve and both masks, and counts what repair restores" {
    scored >scored.hgs
    rec-report --repaired <(scored) <scored.hgs >page
    # Corners (0,0) (0,.25) (0,.5) (.25,.5) (.25,.75) (.25,1) (.5,1) on a square of side 260.
    grep -F "points='65.0,270.0 65.0,205.0 65.0,140.0 130.0,140.0 130.0,75.0 130.0,10.0 195.0,10.0 " page
    grep -F '3 of 4 heads differ' page
    grep -F '<del>text</del><ins>txet</ins> 0' page
    grep -F 'Repair restores<b>75.0%' page
    grep -F 'False alarms<b>25.0%' page
    rec-report --examples 0 <scored.hgs >page
    run -1 grep txet page
}

@test "rec-report: users' text stays text, and the page asks for nothing" {
    odd='<img src=x onerror="a()"></title></svg><script>&amp;'\'
    stream -n --arg odd "$odd" '{original: "\($odd) a\u202e", text: "\($odd) <b>\u200b\u202e",
        edits: [[($odd | length + 1), "a", "<b>\u200b"]], attack: $odd, label: $odd, words: 2,
        status: "success", original_pred: 0}' | rec-report --title "$odd"$'\xff' >page
    python3 - "$odd" <<'END'
import html.parser, sys
tags, attributes, text = set(), [], []
class Parser(html.parser.HTMLParser):
    def handle_starttag(self, tag, pairs):
        tags.add(tag)
        attributes.extend(pairs)
    def handle_data(self, data):
        text.append(data)
page = open("page", encoding="utf-8").read()
Parser().feed(page)
assert not tags & {"script", "img", "iframe", "a"}, tags
assert [pair for pair in attributes if pair[0] in ("src", "href", "onerror")] == [("href", "data:,")]
assert "url(" not in page and "@import" not in page and "\u202e" not in page
assert text.count(sys.argv[1]) >= 5 and "<b>‹U+200B›" in text, text
END
}

@test "rec-report: edits that do not fit show both texts, and long texts are shortened" {
    stream -n '{attack: "a", status: "success"} |
        (. + {original: "one", text: "two", edits: ([[9, "o", "t"]], [[0, "x", "t"]], [7], "no")}
            | .original += (.edits | tojson)),
        (. + {original: ("é" * 5000 + " end"), text: ("é" * 5000 + " edn"), edits: [[10001, "end", "edn"]]})' |
        rec-report --examples 5 >page
    [ "$(grep -c '<del>one.*</del><ins>two</ins>' page)" = 4 ]
    grep -F 'é <del>end</del><ins>edn</ins>' page | iconv -f UTF-8 | wc -c >size
    [ "$(<size)" -lt 500 ]
}

@test "rec-report: --min-robust passes at the figure, and fails above it after writing" {
    outcomes() {
        stream -n '$ARGS.positional | to_entries[] | {text: "t\(.key)", attack: "a", status: .value,
            original_pred: (.key % 2)} + '"$1" --args "${@:2}"
    }
    outcomes '{label: 1}' failed failed success skipped >labelled.hgs
    rec-report --min-robust 0.5 <labelled.hgs -o page
    run -1 rec-report --min-robust 0.51 -o written <labelled.hgs
    [ "$output" = "rec-report: accuracy in the worst case is 50.0%, below the 51% required" ]
    cmp page written
    outcomes '{}' failed failed failed success >plain.hgs
    rec-report --min-robust 0.75 <plain.hgs -o page
    run -1 rec-report --min-robust 0.76 <plain.hgs -o page
    outcomes '{original_pred: 0}' failed failed >constant.hgs
    run -1 rec-report --min-robust 0 <constant.hgs -o page
    [[ $output == *"cannot be judged"*constant* ]]
    outcomes '{alters_meaning: true}' failed failed >altered.hgs
    run -1 rec-report --min-robust 0 <altered.hgs -o page
}

@test "rec-report: unfinished searches and blank texts are undecided, and fail --min-robust" {
    rec-select --where attack=char-swap <"$ATTACKED" | rec-export --fields original |
        jq -c '{text: .original}' | rec-import |
        perturb --model "$M" --attack char-swap --budget 2 >short.hgs
    run -1 rec-report --min-robust 0.5 -o page <short.hgs
    [[ $output == *"is 0.0%, below"*"undecided ("[1-9]*" out of budget, 0 with"* ]]
    grep -F 'Undecided<b>' page
    grep -E '<th>0-8</th>.*% undecided' page
    rec-report --format text <short.hgs | grep -E '^attack +undecided +success rate$'
    printf '%s\n' '' ' ' '?!' 'a dull film' 'a good film' | rec-import --format text --keep-empty |
        perturb --model "$M" --attack char-swap >blank.hgs
    run -1 rec-report --min-robust 0.5 -o page <blank.hgs
    [[ $output == *"another 60.0% are undecided (0 out of budget, 3 with nothing to edit)" ]]
    scored >set.hgs
    run -1 rec-report --min-robust 0 -o page <set.hgs
    [[ $output == *"cannot be judged"* ]]
}

@test "rec-report: a user's own score column is not taken for a detector's" {
    printf 'text,score,flagged\nA smart and exciting film,3,yes\nA dull film,1,no\n' >own.csv
    rec-import own.csv | perturb --model "$M" --attack char-swap --keep-originals |
        rec-report --format json | holds '.attacks != null and .detection == null'
}

@test "rec-report: bad input is named, and leaves no page" {
    head -c 3000 "$ATTACKED" >cut.hgs
    run -1 rec-report -o page <cut.hgs
    [[ $output == "rec-report: standard input: "* ]]
    rec-import "$ROOT/examples/reviews.tsv" -o clean.hgs
    run -1 rec-report -o page <clean.hgs
    [[ $output == *"pipe through perturb"* ]]
    run -1 rec-report --repaired clean.hgs -o page <"$ATTACKED"
    [[ $output == *clean.hgs*bert-predict* ]]
    run -1 rec-report --scored missing.hgs -o page <"$ATTACKED"
    [[ $output == *missing.hgs* ]]
    run -2 rec-report --valid clean.hgs -o page <"$ATTACKED"
    [ ! -e page ]
}
