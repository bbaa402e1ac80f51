#!/bin/bash
# Prints headgate-papers(7) from the result files in this folder, or in the one given. After a run of
# `headgate reproduce PAPER`, copy its results/*.json and *.svg to PAPER/PROFILE, and run `make papers-page`.
set -euo pipefail
here=$(dirname -- "$(realpath -- "$0")")
results=${1:-$here} scripts=$here/../../pipelines/reproduce

cat <<'END'
title: headgate-papers
section: 7

# NAME

headgate-papers - the two papers reproduced: which of their claims held

# DESCRIPTION

`make papers-page` writes this page from the files in `man/results`, which are those of `headgate
reproduce`: see headgate(1). Every verdict is computed from the figures. Shares are in percent, and
square brackets hold 95% intervals. The runs are far smaller than the papers', on subsets of most
data sets, so a claim that fails here may hold at full size. Each part ends with its deviations.

END
jq -rn -L "$scripts" -L "$scripts/ias" -f "$scripts/ias/page.jq" \
    --slurpfile small <(cat "$results"/ias/small/*.json) --slurpfile base <(cat "$results"/ias/base/*.json)
jq -rs -L "$scripts" -f "$scripts/mtdnn/page.jq" "$results"/mtdnn/small/*.json
printf '\n# SEE ALSO\n\nheadgate(1), headgate-tasks(5), headgate-results(7)\n'
