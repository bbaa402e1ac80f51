#!/usr/bin/env bats
load helpers

# The programs are built already, and other test files are using them.
in_checkout() {
    make -s -C "$ROOT" --old-file=all BUILD="${HEADGATE_BUILD:-build}" DESTDIR="$PWD/a root" PREFIX=/opt "$@"
}

@test "install: the pipelines and the manual work from the prefix, and uninstall leaves no file" {
    in_checkout install
    prefix="$PWD/a root/opt"
    grep -q '^\.TH "perturb" "1"' "$prefix/share/man/man1/perturb.1"
    env -u HEADGATE_BUILD PATH=/usr/bin:/bin "$prefix/bin/headgate" detection OUT=run clean.hgs \
        MODEL="$DATA/models/bert" DATA="$prefix/share/headgate/examples/reviews.tsv"
    [[ -s run/clean.hgs ]]
    in_checkout uninstall
    [[ -z $(find "a root" -type f) ]]
}
