#!/bin/bash
# page.sh manual|tables: prints headgate-papers(7), or papers.md, from the result files in this folder.
# After a run of `headgate reproduce PAPER`, copy its results/*.json and *.svg to PAPER/PROFILE, and
# run `make papers-page`.
set -euo pipefail
here=$(dirname -- "$(realpath -- "$0")")
scripts=$here/../../pipelines/reproduce

of_both_papers() {
    jq -rn -L "$scripts" -L "$scripts/ias" -f "$scripts/ias/page.jq" --arg part "$1" \
        --slurpfile small <(cat "$here"/ias/small/*.json) --slurpfile base <(cat "$here"/ias/base/*.json)
    jq -rs -L "$scripts" -f "$scripts/mtdnn/page.jq" --arg part "$1" "$here"/mtdnn/small/*.json
}

if [[ $1 == tables ]]; then
    cat <<'END'
Both papers' tables, as `make papers-page` writes them from the files in this folder. Shares are in
percent, and square brackets hold 95% intervals. [headgate-papers(7)](../headgate-papers.7.md) has the
method.

END
    of_both_papers tables
    exit
fi

cat <<'END'
title: headgate-papers
section: 7

# NAME

headgate-papers - the two papers reproduced: which of their claims held

# CLAIMS

Each figure is the lead, loss or share that the claim is about, in points. The runs are far smaller
than the papers', on subsets of most data sets, so a claim that fails here may hold at full size.

| Claim | Paper | Ours | Outcome |
|---|---|---|---|
END
of_both_papers claims
cat <<'END'

A claim *held* if the figure's 95% interval lies wholly on its side, *did not hold* if wholly on the
other, and is otherwise *not settled*. `make papers-page` computes these verdicts from the results of
`headgate reproduce`. It also writes [man/results/papers.md](results/papers.md) in the sources, which
has every interval and bar, and the papers' own tables and figures.

END
of_both_papers method
printf '# SEE ALSO\n\nheadgate(1), headgate-tasks(5), headgate-results(7)\n'
