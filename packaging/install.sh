#!/usr/bin/env bash
# make install and make uninstall: packaging/install.mk sets the variables.
#
#   install.sh install | uninstall
#
# Each file and folder that it makes is listed in a manifest, relative to the prefix. Both goals
# start by removing what that lists, so neither leaves a file of an older version behind.
set -euo pipefail
umask 022

absolute() { realpath --canonicalize-missing --no-symlinks -- "${1/#\~\//$HOME/}/"; }

prefix=$(absolute "${PREFIX?}")
lib=$(realpath -ms --relative-to="$prefix" -- "$(absolute "$LIBDIR")")
target=$DESTDIR${prefix%/}
manifest=$target/share/headgate/manifest
made=()

remove_installed() {
    local paths path
    mapfile -t paths < <(tac -- "$manifest")
    for path in "${paths[@]}"; do
        if [[ $path != */ ]]; then
            rm -f -- "$target/$path"
        elif [[ -d $target/$path ]]; then
            rmdir --ignore-fail-on-non-empty -- "$target/$path"
            [[ ! -d $target/$path ]] || made=("$path" "${made[@]}")
        fi
    done
}

make_folder() {
    [[ ! -d $target/$1 ]] || return 0
    [[ $1 != */* ]] || make_folder "${1%/*}"
    mkdir -- "$target/$1"
    made+=("$1/")
}

# put MODE PATH <CONTENTS
put() {
    make_folder "${2%/*}"
    install -m "$1" -T /dev/stdin "$target/$2"
    made+=("$2")
}

# link TO PATH
link() {
    ln -sfT -- "$1" "$target/$2"
    made+=("$2")
}

install_programs() {
    local program completions=share/bash-completion/completions
    put 755 bin/headgate <pipelines/headgate
    put 644 $completions/headgate \
        <<<"$(<packaging/completion.bash)"$'\n'"complete -F _headgate_program $PROGRAM_NAMES"
    for program in $PROGRAM_NAMES; do
        put 755 "bin/$program" <"$BUILD/bin/$program"
        link headgate "$completions/$program"
    done
}

install_data() {
    local file files
    files=$(find pipelines examples -type f ! -path pipelines/headgate ! -path '*/__pycache__/*')
    while IFS= read -r file; do
        put "$([[ -x $file ]] && echo 755 || echo 644)" "share/headgate/$file" <"$file"
    done <<<"$files"
    link ../../../bin/headgate share/headgate/pipelines/headgate
}

install_manual() {
    local file page roff date
    date=$(date -uI -d "@$SOURCE_DATE_EPOCH")
    for file in man/*.[1-8].md; do
        page=$(basename "$file" .md)
        roff=$(lowdown -s -Tman -m "source=headgate $VERSION" -m "date=$date" "$file")
        put 644 "share/man/man${page##*.}/$page" <<<"$roff"
    done
}

install_library() {
    local header path
    put 644 "$lib/libheadgate.a" <"$BUILD/lib/libheadgate.a"
    put 644 "$lib/libheadgate.so.$VERSION" <"$BUILD/lib/libheadgate.so"
    link "libheadgate.so.$VERSION" "$lib/$SONAME"
    link "$SONAME" "$lib/libheadgate.so"
    # Names such as base/error.h must not compete with those of the user's project.
    for header in $PUBLIC_HEADERS; do
        path=${header#lib/}
        put 644 "include/headgate/${path#headgate/}" \
            <<<"$(sed -E 's|^#include "(.*)"|#include <headgate/\1>|' "$header")"
    done
    put 644 "$lib/pkgconfig/headgate.pc" <<END
prefix=$(printf %s "${prefix%/}" | sed 's/[ \\"'\''#]/\\&/g')
libdir=\${prefix}/$lib
includedir=\${prefix}/include

Name: headgate
Description: Classify, correct and guard texts with BERT-family models
Version: $VERSION
Requires.private: jansson
Cflags: -I\${includedir}
Libs: -L\${libdir} -lheadgate
Libs.private: $PRIVATE_LIBS
END
}

case ${1:-} in
install)
    [[ ! -f $manifest ]] || remove_installed
    mkdir -p -- "$target/"
    make_folder share/headgate
    # Also after a failure, so that half an installation can be removed.
    trap 'printf "%s\n" "${made[@]}" >"$manifest"' EXIT
    made+=(share/headgate/manifest)
    install_programs
    install_data
    install_manual
    install_library
    echo "headgate $VERSION is installed under $target/"
    ;;
uninstall)
    if [[ ! -f $manifest ]]; then
        echo "There is no $manifest: give the PREFIX and DESTDIR that make install had." >&2
        exit 1
    fi
    remove_installed
    ;;
*) echo "Usage: make install, or make uninstall" >&2 && exit 2 ;;
esac
