#!/bin/bash
# scale.sh CHAIN MODEL FEW MANY [FILE]: pipes FEW lines through a chain of filters, then MANY.
#
# Prints each stage's peak memory in both runs, and the CPU time of the further lines, scaled to a
# million, which leaves out the start. Fails if a line is lost or, where FEW is 100,000 or more,
# if the chain's memory grows by a tenth.
#
# CHAIN is plain, repair, detect, attack or guard; for guard, MODEL is the detector's folder. The
# lines are the first of FILE or else made up: "a", a word of the example reviews and the line's
# number. Every hundredth has any word of a dictionary for "a", so that no cache has seen it all.
set -euo pipefail

(($# == 4 || $# == 5)) || { sed -n '2,10s/^# \?//p' "$0" >&2 && exit 2; }
chain=$1 model=$2 few=$3 many=$4 file=${5:-}
root=$(realpath -- "$(dirname -- "$0")/../..")
PATH=${HEADGATE_BUILD:-$root/build}/bin:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

lines() {
    if [[ $file ]]; then
        head -n "$1" -- "$file"
    else
        awk -v lines="$1" '
            NR == FNR { for (i = 1; i < NF; i++) if ($i ~ /^[a-z]+$/) common[commons++] = $i; next }
            /^[a-z]+$/ { rare[rares++] = $0 }
            END {
                srand(1)
                for (i = 1; i <= lines; i++)
                    print (i % 100 ? "a" : rare[int(rand() * rares)]), common[int(rand() * commons)], i
            }' "$root/examples/reviews.tsv" /usr/share/dict/american-english-large
    fi
}

timed() { command time --format='%U %S %M' --output="$work/$size.$1" "$@"; }
with_model() { timed "$@" --model "$model"; }
edit() { timed perturb --attack char-swap "$@"; }
subnetworks() { with_model tokenize | with_model bert-gate-opt | with_model flip-features; }
features() { subnetworks | with_model lw-features --heads "$work/lw"; }

plain() { edit | with_model tokenize; }
repair() { edit | timed scrnn-correct | with_model tokenize; }
detect() { edit | features | timed advnet-predict --detector "$work/advnet"; }
attack() { edit --model "$model"; }
guard() { timed guard-predict --detector "$model"; }

case $chain in
plain) stages=(perturb tokenize) ;;
repair) stages=(perturb scrnn-correct tokenize) ;;
detect) stages=(perturb tokenize bert-gate-opt flip-features lw-features advnet-predict) ;;
attack) stages=(perturb) ;;
guard) stages=(guard-predict) ;;
*) echo "scale.sh: there is no chain $chain" >&2 && exit 2 ;;
esac

# Only their cost matters, so a few lines train the heads and the detector.
size=training
if [[ $chain == detect ]]; then
    rec-import "$root/examples/reviews.tsv" | rec-select --sample 16 >"$work/texts"
    with_model tokenize <"$work/texts" | lw-train --model "$model" -o "$work/lw"
    edit --keep-originals <"$work/texts" | features | advnet-train --epochs 1 -o "$work/advnet"
fi

for size in "$few" "$many"; do
    came=$(lines "$size" | timed rec-import --format text | "$chain" | timed rec-export | wc -l)
    ((came == size)) || { echo "scale.sh: $came lines came out, not $size" >&2 && exit 1; }
done

echo "| Stage | MB at $few lines | MB at $many | CPU seconds a million |"
echo '|---|---|---|---|'
for stage in rec-import "${stages[@]}" rec-export; do
    echo "$stage $(<"$work/$few.$stage") $(<"$work/$many.$stage")"
done | awk -v few="$few" -v further=$((many - few)) '
    function row(name, before, after, seconds) {
        printf "| %s | %.1f | %.1f | %.1f |\n", name, before / 1024, after / 1024, seconds * 1e6 / further
    }
    { seconds = $5 + $6 - $2 - $3; row($1, $4, $7, seconds); before += $4; after += $7; all += seconds }
    END { row("all", before, after, all); exit (few >= 100000 && after > 1.1 * before) }' ||
    { echo "scale.sh: the memory grew by more than a tenth" >&2 && exit 1; }
