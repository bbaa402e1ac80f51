#!/bin/bash
# The multi-task experiment of headgate-results(7): all-MiniLM-L6-v2 on seven tasks together, and
# on each alone. Run again, it goes on from where it stopped.
#
#   examples/multi-task.sh DATA_DIR OUT [ROWS]
#
# Each task trains on about ROWS rows. Nothing is chosen on the files that are reported: the last
# epoch is kept.
set -euo pipefail
if (($# < 2)); then
    echo "Usage: $0 DATA_DIR OUT [ROWS]" >&2
    exit 2
fi
data=$(realpath -- "$1") rows=${3:-2000} model=sentence-transformers/all-MiniLM-L6-v2
training=(--model "$model" --optimizer adamax --learning-rate 3e-4 --epochs 3)
mkdir -p -- "$2" && cd -- "$2"
bert-fetch $model >/dev/null

# Name, kind, training file, reported file, options of rec-import.
tasks='sst2 classification sst2-sentences/train.txt sst2/dev.tsv
cola classification cola/train.tsv cola/dev.tsv --text 4 --label 2
mrpc answer-network mrpc/train.tsv mrpc/dev.tsv --header --text 4,5 --label 1
rte answer-network rte/train.tsv rte/dev.tsv --header --text 2,3 --label 4
mnli answer-network mnli/train.tsv mnli/dev_matched.tsv --text sentence1,sentence2 --label gold_label
stsb regression stsb/train.tsv stsb/dev.tsv --text sentence1,sentence2 --label score
wikiqa ranking wikiqa/train.tsv wikiqa/test.tsv --text 1,2 --label 3 --group 1'

tokens() {
    local format=tsv
    [[ $1 == *.txt ]] && format=label-text
    rec-import --format $format "${@:2}" "$data/$1.gz" | tokenize --model $model --max-length 128
}

# train FOLDER: on FOLDER.yaml.
train() {
    [[ -f $1/config.json ]] || bert-train "${training[@]}" --tasks "$1.yaml" -o "$1"
}

: >together.yaml
while read -r name kind train_file reported_file options; do
    read -ra columns <<<"$options"
    # A sample of WikiQA counts questions, each of which brings about four usable rows.
    sample=$rows
    [[ $kind == ranking ]] && sample=$((rows / 4))
    tokens "$train_file" "${columns[@]}" | rec-select --sample "$sample" -o "$name-train.hgs"
    tokens "$reported_file" "${columns[@]}" >"$name-reported.hgs"
    case $name in cola) dropout=0.05 ;; mnli) dropout=0.3 ;; *) dropout=0.1 ;; esac
    echo "- {name: $name, kind: $kind, train: $name-train.hgs, dropout: $dropout}" |
        tee "$name.yaml" >>together.yaml
done <<<"$tasks"

train together
while read -r name _; do
    train "$name"
    for folder in "$name" together; do
        echo "== $name, by the model $folder"
        bert-predict --model "$folder" --task "$name" <"$name-reported.hgs" | rec-eval accuracy
    done
done <<<"$tasks"
