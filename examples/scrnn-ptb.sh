#!/bin/bash
# Measures a corrector as Sakaguchi et al. do: every word of four characters or more gets one kind
# of noise. `shuffle` is their jumble, `drop` their delete and `add` their insert.
#
#   examples/scrnn-ptb.sh CORRECTOR TEXT_FILE [OPTION OF rec-eval...]
set -euo pipefail
if (($# < 2)); then
    echo "Usage: $0 CORRECTOR TEXT_FILE [OPTION OF rec-eval...]" >&2
    exit 2
fi

rec-import --format text -- "$2" |
    perturb --attack shuffle,drop,add --min-length 4 --edit-stop-words --edits 1000 |
    scrnn-correct --corrector "$1" | rec-eval repair --by attack "${@:3}"
