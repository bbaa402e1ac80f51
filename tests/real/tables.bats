# Public data sets, as published, import with their published row counts.
load ../helpers

TABLES=${DATA_DIR:-$ROOT/../shared/data}

# Each line of stdin: FILE=ROWS words, a bar, then rec-import's options.
check_counts() {
    [[ -d $TABLES ]] || skip "no data: set DATA_DIR"
    local files words options entry count
    while IFS='|' read -r files words; do
        read -ra options <<<"$words"
        for entry in $files; do
            count=$(rec-import "${options[@]}" "$TABLES/${entry%=*}.gz" | rec-export | wc -l)
            echo "$entry: $count"
            [[ $count == "${entry#*=}" ]]
        done
    done
}

@test "tables with a header" {
    check_counts <<'END'
sst2/train.tsv=67349 sst2/dev.tsv=872 yelp/train.tsv=4008 imdb/train.tsv=1915 imdb/dev.tsv=1998 |
snli/train.tsv=27865 snli/dev.tsv=9842 snli/test.tsv=9824 | --text sentence1,sentence2 --label gold_label
mnli/train.tsv=12807 mnli/dev_matched.tsv=9815 mnli/dev_mismatched.tsv=9832 | --text sentence1,sentence2
mrpc/train.tsv=3668 mrpc/dev.tsv=408 mrpc/test.tsv=1725 | --text 4,5 --label quality
rte/train.tsv=2490 rte/dev.tsv=277 | --text sentence1,sentence2 --id index
stsb/train.tsv=5749 stsb/dev.tsv=1500 | --text sentence1,sentence2 --label score
sms-spam/train.csv=3611 jigsaw/train.csv=1000 germeval2018/train.csv=5009 hatecheck/en.csv=3728 hatecheck/es.csv=3745 |
prompt-injections/train.csv=546 prompt-injections/test.csv=116 prompt-injections/notinject.csv=339 |
noisyhate/pairs.csv=627 attack-ratings/mozes2021.csv=850 attack-ratings/tonni2024.csv=1260 | --text perturbed
misspellings/toefl-spell.csv=6233 | --text misspelled
qnli/dev.tsv=5463 | --text question,sentence
qqp/train.tsv=23464 qqp/dev.tsv=7600 | --text question1,question2 --label is_duplicate
trecqa/train.csv=4718 trecqa/dev.csv=1148 trecqa/test.csv=1517 | --text qtext,atext --group qtext
attack-logs/bert-sst2-textfooler.csv=872 attack-logs/bert-sst2-tfadjusted.csv=872 | --text perturbed_text
attack-logs/bert-imdb-textfooler.csv=1000 attack-logs/bert-imdb-tfadjusted.csv=1000 | --text perturbed_text
attack-logs/bert-agnews-pwws.csv=1000 attack-logs/bert-mnli-textfooler.csv=1000 | --text perturbed_text
END
}

@test "tables without one, and lines" {
    check_counts <<'END'
scitail/train.tsv=2857 scitail/dev.tsv=1304 scitail/test.tsv=2126 | --text 1,2 --label 3
wikiqa/train.tsv=20360 wikiqa/dev.tsv=2733 wikiqa/test.tsv=6165 | --text 1,2 --label 3 --group 1
cola/train.tsv=8551 cola/dev.tsv=1043 | --text 4 --label 2
agnews/train.csv=11666 agnews/test.csv=7600 | --text 2+3 --label 1
sst2-sentences/train.txt=6920 sst2-sentences/dev.txt=872 sst2-sentences/test.txt=1821 | --format label-text
yelp/test.txt=1000 | --format label-text
ptb/ptb.train.txt=42068 ptb/ptb.valid.txt=3370 ptb/ptb.test.txt=3761 |
ptb/ptb-cased.valid.txt=1700 ptb/ptb-cased.test.txt=2416 misspellings/wikipedia.txt=4188 |
bea60k-sample/clean.txt=502 bea60k-sample/misspelled.txt=502 bea4660/clean.txt=2270 bea4660/misspelled.txt=2270 |
glove/glove.6B.50d-subset.txt=8453 | --format label-text
snli/dev.jsonl=10000 snli/test.jsonl=10000 | --text sentence1,sentence2 --label gold_label
wordpiece-ids/snli_test.jsonl=9824 wordpiece-ids/scitail_dev.jsonl=1304 | --text uid
wordpiece-ids/scitail_test.jsonl=2126 | --text uid
END
}

@test "lists of words, a line each" {
    check_counts <<'END'
bert-vocab/bert-base-uncased.txt=30522 bert-vocab/bert-base-cased.txt=28996 | --format text
misspellings/norvig-spell-errors.txt=7841 misspellings/holbrook-tagged.dat=1529 | --keep-empty
misspellings/norvig-testset1.txt=141 misspellings/norvig-testset2.txt=363 misspellings/birkbeck.dat=42267 |
END
}

@test "single JSON objects, once jq has made lines of them" {
    [[ -d $TABLES ]] || skip "no data: set DATA_DIR"
    for entry in sst2=148 qqp=78 mnli=121 mnli-mm=162 qnli=148 rte=81; do
        [[ $(gzip -dc "$TABLES/advglue/dev.json.gz" | jq -c --arg task "${entry%=*}" '.[$task][]' |
            rec-import --text 3 | rec-export | wc -l) == "${entry#*=}" ]]
    done
    [[ $(gzip -dc "$TABLES/counterfitted/counterfitted_neighbors.json.gz" | jq -c 'to_entries[]' |
        rec-import --text key | rec-export | wc -l) == 49975 ]]
}

@test "no table passes for lines of text on standard input" {
    [[ -d $TABLES ]] || skip "no data: set DATA_DIR"
    find -L "$TABLES" -name '*.[ct]sv.gz' | grep . >files
    while read -r file; do
        run --separate-stderr rec-import -o out <"$file"
        [[ $status == 1 && $stderr == *'--format text'* ]] || rec-export out | cmp - <(rec-import "$file" | rec-export)
    done <files
}

@test "these tests name every file of the data sets" {
    [[ -d $TABLES ]] || skip "no data: set DATA_DIR"
    find -L "$TABLES" -name '*.gz' ! -name 'LICENSE*' -printf '%P\n' | grep . >files
    while read -r file; do
        grep -qF -e "${file%.gz}=" -e "/$file" "$BATS_TEST_FILENAME" || echo "$file"
    done <files | diff /dev/null -
}

@test "the attention-subnetwork benchmark" {
    check_counts <<'END'
ias/sst2/adv.tsv=953 ias/agnews/adv.tsv=2383 ias/imdb/adv.tsv=477 ias/yelp/adv.tsv=462 | --text 2 --label label
ias/mrpc/adv.tsv=2631 ias/rte/adv.tsv=477 ias/snli/adv.tsv=1890 | --text 2,3 --label label
ias/mnli/adv.tsv=1000 ias/qnli/adv.tsv=395 ias/qqp/adv.tsv=804 | --text 2,3 --label label
ias/sst2/test.tsv=840 ias/agnews/test.tsv=7600 ias/imdb/test.tsv=981 |
ias/mrpc/test.tsv=1408 ias/rte/test.tsv=654 ias/snli/test.tsv=718 | --text 2,3 --label label
ias/mnli/test.tsv=679 ias/qnli/test.tsv=998 ias/qqp/test.tsv=1000 | --text 2,3 --label label
END
}

@test "every cell is what Python's csv module reads, told which files quote their cells" {
    [[ -d $TABLES ]] || skip "no data: set DATA_DIR"
    python3 - "$TABLES" <<'END'
import csv, gzip, json, subprocess, sys
from pathlib import Path

paths = sorted(Path(sys.argv[1]).rglob("*.[ct]sv.gz"))
assert paths
wrong = []
for path in paths:
    tabs = ".tsv" in path.suffixes
    plain = tabs and not {"ias", "qqp"} & set(path.parts[-3:])
    quoting = csv.QUOTE_NONE if plain else csv.QUOTE_MINIMAL
    with gzip.open(path, "rt", encoding="utf-8-sig", newline="") as lines:
        expected = list(csv.reader(lines, delimiter="\t" if tabs else ",", quoting=quoting))
    script = 'rec-import --text 1 --no-header "$0" | rec-export'
    ours = subprocess.check_output(["bash", "-o", "pipefail", "-c", script, path])
    if [list(json.loads(line).values())[3:] for line in ours.splitlines()] != expected:
        wrong.append(path)
assert not wrong, wrong
END
}
