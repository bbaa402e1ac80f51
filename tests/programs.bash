# For tests that hold for every program: a way to run each on one stream that suits them all.
# shellcheck shell=bash disable=SC2034

M=$DATA/models/bert
PARTS='--model model --profile profile --heads heads --corrector careful'

# Each runs in the folder of prepare_programs, with all.hgs on its standard input.
FILTERS=(
    rec-cat
    'rec-select --sample 50'
    'tokenize --model model'
    'bert-predict --model model'
    'perturb --model model --attack char-swap --budget 5'
    'scrnn-correct --corrector careful'
    'bert-gate-opt --model model --steps 1'
    'flip-features --model model'
    'lw-features --model model --heads heads'
    "signal-features $PARTS --signals guard"
    cutmix
    'advnet-predict --detector advnet'
    'guard-predict --detector guard'
)
PRINTERS=(
    rec-export
    'rec-export --format csv'
    'rec-eval accuracy --resamples 0'
    'rec-report --resamples 0'
    'rec-plot cdf --x confidence --by attack'
)
TRAINERS=(
    'scrnn-train'
    'scrnn-train --preset pruthi --units 4 --vocabulary 50 --epochs 1'
    'lw-train --model model'
    'signal-train --model model'
    'advnet-train --epochs 1'
    "guard-train $PARTS"
)

# prepare_programs TEXTS: makes those files in the file's folder, from so many example reviews.
prepare_programs() {
    set -o pipefail
    export HEADGATE_CACHE=$BATS_FILE_TMPDIR/cache
    mkdir "$BATS_FILE_TMPDIR/run" && cd "$BATS_FILE_TMPDIR/run" || return
    ln -s "$M" model
    rec-import "$ROOT/examples/reviews.tsv" | rec-select --head "$1" | tokenize --model model -o clean.hgs
    scrnn-train -o careful <clean.hgs
    lw-train --model model -o heads <clean.hgs
    signal-train --model model -o profile <clean.hgs
    perturb --model model --attack char-swap,char-delete --budget 20 <clean.hgs |
        rec-select --where status=success -o attacks.hgs
    perturb --model model --attack char-swap --budget 1 --keep-originals <clean.hgs |
        rec-cat --renumber - attacks.hgs | tokenize --model model | bert-gate-opt --model model |
        flip-features --model model | lw-features --model model --heads heads |
        launch "signal-features $PARTS --signals guard" | bert-predict --model model -o all.hgs
    advnet-train --epochs 1 -o advnet <all.hgs
    launch "guard-train $PARTS" -o guard <all.hgs
}

use_programs() { cp -a "$BATS_FILE_TMPDIR"/run/* .; }

# launch COMMAND [OPTION...]: one of the commands above.
launch() {
    local words
    read -ra words <<<"$1"
    "${words[@]}" "${@:2}"
}
