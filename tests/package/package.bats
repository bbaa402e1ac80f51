#!/usr/bin/env bats
# The last commit, as a stranger gets it: cloned and installed, and from its tarball into a .deb.
# The sources are gone before anything runs. It is compiled once, without optimisation.
load ../helpers

build() { make -s CFLAGS='-O0 -g' "$@"; }

setup_file() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
    cp -r "$DATA/models/bert" model
    git clone --quiet --depth 1 "file://$ROOT" clone
    build -C clone install dist PREFIX="$PWD/prefix"
    mv clone/build/headgate-*.tar.gz first.tar.gz
    git -C clone ls-files -z | xargs -0 env -C clone touch -d 2001-01-01
    (umask 077 && build -C clone dist)
    mv clone/build/headgate-*.tar.gz second.tar.gz

    tar -xzf first.tar.gz
    diff -r -x .git -x build clone headgate-*/
    mv clone/build headgate-*/
    mkdir no-git
    printf '#!/bin/sh\ntouch "%s/git-ran"\nexit 1\n' "$PWD" >no-git/git
    chmod +x no-git/git
    PATH=$PWD/no-git:$PATH build -C headgate-*/ deb
    mv headgate-*/build/headgate_*.deb .
    rm -r clone headgate-*/
}

# audit PREFIX SETTING...
audit() {
    env -i PATH="$1/bin:/usr/bin:/bin" HOME="$PWD" headgate audit MODEL="$BATS_FILE_TMPDIR/model" \
        DATA="$1/share/headgate/examples/reviews.tsv" SAMPLE=20 BUDGET=20 "${@:2}"
    grep -F 'Robustness audit' headgate-audit/report.html
    rec-export headgate-audit/repaired.hgs | holds -s 'any(.corrections | length > 0)'
}

@test "package: installed from a clone, headgate audit runs" {
    PATH=$BATS_FILE_TMPDIR/prefix/bin:$PATH
    rec-import "$BATS_FILE_TMPDIR/prefix/share/headgate/examples/reviews.tsv" | scrnn-train -o corrector
    audit "$BATS_FILE_TMPDIR/prefix" CORRECTOR=corrector
}

@test "package: from the .deb, headgate audit runs and builds the default corrector" {
    dpkg-deb --extract "$BATS_FILE_TMPDIR"/headgate_*.deb root
    PATH=$PWD/root/usr/bin:$PATH
    audit "$PWD/root/usr"
    [ -s .cache/headgate/corrector/english.safetensors ]
}

@test "package: the .deb is stripped, and depends on whatever owns a file that headgate names" {
    dpkg-deb --raw-extract "$BATS_FILE_TMPDIR"/headgate_*.deb root
    (cd root && md5sum --quiet --check DEBIAN/md5sums)
    objdump -t root/usr/bin/perturb | grep -x 'no symbols'
    sed -n 's/^Depends: //p' root/DEBIAN/control | tr , '\n' | awk '{ print $1 }' | sort -u >depends
    grep -x libopenblas0 depends
    grep -rhaoE '/usr/(share|lib/python3)/[[:alnum:]/._-]+' root/usr/{bin,share/headgate/pipelines} |
        sort -u >paths
    grep -x /usr/share/wordnet paths
    while read -r path; do
        echo "$path"
        dpkg-query --search "$path" | cut -d : -f 1 | sed 's/, /\n/g' | grep -xFf depends
    done <paths
}

@test "package: nothing installed leads into the compiler's folder, or needs a library from it" {
    dpkg-deb --extract "$BATS_FILE_TMPDIR"/headgate_*.deb root
    own=$(realpath "$(cc -print-file-name=include)")
    for prefix in root/usr "$BATS_FILE_TMPDIR/prefix"; do
        find "$prefix"/{bin,lib} -type f ! -name headgate ! -name '*.a' ! -name '*.pc' -exec objdump -p {} + >needs
        grep -q 'NEEDED *libc.so' needs
        run -1 grep -E 'R(UN)?PATH|NEEDED *lib(gcc_s|atomic|stdc)' needs
        run -1 grep -rlF -e "${own%/include}" -e "$(cc -print-file-name=include)" "$prefix"
    done
}

@test "package: the tarball is the same each time, and needs no git" {
    cmp "$BATS_FILE_TMPDIR"/{first,second}.tar.gz
    [ ! -e "$BATS_FILE_TMPDIR/git-ran" ]
}
