#!/bin/bash
# Checks what no single file shows: structure.sh BUILD, from the root, with the library built.
set -euo pipefail
export LC_ALL=C
build=$1

# The order of the folders is the table in the manual.
includes_out_of_order() {
    awk -F'|' '
        FILENAME ~ /\.md$/ {
            if ($2 ~ /^ Folders /) listing = 1
            else if (NF == 0) listing = 0
            else if (listing) for (n = split($2, names, "`") - 1; n > 0; n -= 2) row[names[n]] = FNR
            next
        }
        FNR == 1 { split(FILENAME, path, "/"); own = path[2] }
        !(own in row) { if (!told[own]++) print "lib/" own ": not in the table of headgate-design(7)"; next }
        /^#include ".*\// {
            split($0, target, /["\/]/)
            if (target[2] != own && !(target[2] in row && row[target[2]] < row[own]))
                print FILENAME ":" FNR ": " own " may not include " target[2] ": see headgate-design(7)"
        }' man/headgate-design.7.md lib/*/*.[ch]
}

# A function may also be there for the public header, or for a unit test.
symbols_no_other_file_uses() {
    local sources=(lib/*/*.c filters/*.c) objects
    objects=("${sources[@]/#/$build/obj/}")
    objects=("${objects[@]/%.c/.o}")
    comm -23 <(nm -P --extern-only --defined-only "${objects[@]}" | grep -o '^hg_\w*' | sort -u) \
        <({ nm -P --undefined-only "${objects[@]}" && cat "$build/lib/exports" tests/unit/*.c; } |
            grep -ow 'hg_\w*' | sort -u) | sed 's/$/: no other file uses it: make it static, or delete it/'
}

# Types, macros and inline functions leave no symbol.
names_written_once() {
    comm -12 <(grep -ohP '^#define \KHG_\w+|\bhg_\w+' lib/*/*.h | sort -u) \
        <(grep -ohwE '(hg|HG)_\w+' lib/*/*.[ch] filters/*.c tests/unit/*.[ch] | sort | uniq -u) |
        sed 's/$/: unused/'
}

# Running out of memory is the exception.
printing_below_cli() {
    nm -A -P --undefined-only "$build"/lib/libheadgate.a |
        awk '$2 ~ /^(stdout|stderr|printf|puts|putchar|perror)$/ && $1 !~ /\[(messages|memory)\.o\]/ {
            print $1 " uses " $2 ", but only lib/cli prints: call hg_notice" }'
}

# These pass when the command before them prints nothing.
checks_that_cannot_fail() {
    { grep -rnE --include='*.bats' --include='*.bash' '^[^#]*\bjq -[a-z]*e|^ *(diff|cmp) <\(.*<\(|^ *! ' tests || true; } |
        sed 's/$/: use holds, equal or run/'
}

faults=$(includes_out_of_order && symbols_no_other_file_uses && names_written_once && printing_below_cli &&
    checks_that_cannot_fail)
[[ -z $faults ]] || { echo "$faults" >&2 && false; }
