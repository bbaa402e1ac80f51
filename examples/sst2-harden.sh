#!/bin/bash
# The hardening experiment of headgate-results(7). Later settings override those below.
#
#   examples/sst2-harden.sh TRAIN_FILE TEST_FILE [SETTING=VALUE...]
#
# Each line of the two files, gzipped or not, is a label (0 or 1), a space and a sentence.
set -euo pipefail
if (($# < 2)); then
    echo "Usage: $0 TRAIN_FILE TEST_FILE [SETTING=VALUE...]" >&2
    exit 2
fi
root=$(dirname -- "$(realpath -- "$0")")/..
PATH=$root/pipelines:${HEADGATE_BUILD:-$root/build}/bin:$PATH

encoder=sentence-transformers/all-MiniLM-L6-v2
if [[ ! -f minilm-sst2/config.json ]]; then
    bert-fetch $encoder
    rec-import --format label-text -- "$1" | tokenize --model $encoder |
        bert-train --model $encoder --labels negative,positive --learning-rate 1e-4 --epochs 2 \
            -o minilm-sst2
fi

headgate harden MODEL=minilm-sst2 DATA="$1" TEST="$2" IMPORT_FLAGS='--format label-text' \
    ROUNDS=2 SAMPLE=400 CLEAN=2000 NOISY=6000 BUDGET=12 ATTACK_FLAGS='--rank gradient --places 1' \
    TRAIN_FLAGS='--learning-rate 1e-4' UNSEEN=char-insert,synonym \
    TEST_SAMPLE=200 TEST_BUDGET=40 TEST_FLAGS='--rank gradient' OUT=headgate-sst2-harden "${@:3}"
