#!/bin/bash
# aarch64.sh BUILD SYSROOT PACKAGE...: cross-builds for 64-bit Arm and runs the tests of the numbers
# and the tokenizer under qemu-user. `make test-aarch64` runs this. The packages' arm64 versions are
# unpacked in SYSROOT by an apt with lists of its own, so the host needs no second architecture.
set -euo pipefail
build=$(realpath -m -- "$1") sysroot=$2 packages=("${@:3}")
cd "$(dirname -- "$0")/.."

UNITS=(kernels products operations tokenizer session)
PROGRAMS=(rec-import rec-export tokenize bert-predict bert-gate-opt)
GOLDENS="give transformers' logits|those of transformers|^masks: with output"

unpack() {
    local new=$sysroot.new deb link
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "APT::Sandbox::User=$(id -un)" -o "Dir::State=$new/apt" -o "Dir::Cache=$new/apt"
        -o "Dir::State::status=$new/apt/status")
    rm -rf -- "$new"
    mkdir -p "$new"/apt/{lists,archives}/partial
    : >"$new/apt/status"
    "${apt[@]}" update
    "${apt[@]}" install --download-only --no-install-recommends -y "${packages[@]}"
    mkdir -p "$new/usr/lib" && ln -s usr/lib "$new/lib"
    for deb in "$new"/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$new"
    done
    find "$new/usr/lib" -lname '/*' | while read -r link; do
        ln -sfnr "$new$(readlink "$link")" "$link"
    done
    rm -rf -- "$new/apt" "$sysroot"
    echo "${packages[*]}" >"$new/packages"
    mv -- "$new" "$sysroot"
}

[[ -f $sysroot/packages && $(<"$sysroot/packages") == "${packages[*]}" ]] || unpack

# Debian's alternatives would link OpenBLAS into place, but no package was configured.
lib=$sysroot/usr/lib/aarch64-linux-gnu
libraries=$lib:$lib/openblas-pthread
PKG_CONFIG_SYSTEM_INCLUDE_PATH=$sysroot/usr/include:/usr/include \
    PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=${libraries//:/\/pkgconfig:}/pkgconfig \
    make --no-print-directory --keep-going -j"${JOBS:-1}" BUILD="$build" WERROR=1 \
    CC="clang-22 --target=aarch64-linux-gnu --sysroot=$sysroot" CFLAGS=-O1 LDFLAGS=-fuse-ld=lld \
    "${UNITS[@]/#/$build/unit/test_}" "${PROGRAMS[@]/#/$build/bin/}"

qemu=(qemu-aarch64 -cpu cortex-a72 -L "$sysroot" -E "LD_LIBRARY_PATH=$libraries" -U OPENBLAS_CORETYPE)
mkdir -p "$build/emulated/bin"
for program in "${PROGRAMS[@]}"; do
    install /dev/stdin "$build/emulated/bin/$program" <<<"#!/bin/bash
exec ${qemu[*]@Q} ${build@Q}/bin/$program \"\$@\""
done

status=0
for unit in "${UNITS[@]}"; do
    rm -rf "$build/cache"
    HEADGATE_CACHE=$build/cache CMOCKA_MESSAGE_OUTPUT=TAP "${qemu[@]}" "$build/unit/test_$unit" || status=1
done
HEADGATE_BUILD=$build/emulated bats --tap --print-output-on-failure --filter "$GOLDENS" \
    tests/{tokenize,bert-predict,masks}.bats </dev/null || status=1
exit $status
