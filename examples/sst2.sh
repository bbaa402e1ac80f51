#!/bin/bash
# The SST-2 detection experiment of headgate-results(7). Later settings override those below.
#
#   examples/sst2.sh DEV_FILE TEST_FILE [SETTING=VALUE...]
#
# Each line of the two files, gzipped or not, is a label (0 or 1), a space and a sentence.
set -euo pipefail
if (($# < 2)); then
    echo "Usage: $0 DEV_FILE TEST_FILE [SETTING=VALUE...]" >&2
    exit 2
fi
PATH=$(dirname -- "$(realpath -- "$0")")/../pipelines:$PATH

sentences=$(mktemp)
trap 'rm -f "$sentences"' EXIT
gzip -dcf -- "$1" "$2" >"$sentences"

headgate detection MODEL=distilbert/distilbert-base-uncased-finetuned-sst-2-english \
    DATA="$sentences" IMPORT_FLAGS='--format label-text' ATTACKS=char-swap,synonym \
    SAMPLE=1700 BUDGET=40 OUT=headgate-sst2 "${@:3}"
