#!/usr/bin/env bats
# The manual stays in step with the programs.
load helpers

# Described once, in headgate(7).
SHARED='^--(config|help|keep-going|only-if|output|precision|progress|seed|threads|version)$'

# Those with a page; the first test is for the others.
programs() {
    local program
    for program in $(basename -s .c "$ROOT"/filters/*.c); do
        if [[ -f $ROOT/man/$program.1.md ]]; then echo "$program"; fi
    done
}

options_in_help() {
    "$1" --help | sed -nE 's/^  (-., )?(--[a-z0-9-]+).*/\2/p' | sort -u
}

# Every option that the page's OPTIONS section names, with --no-X taken as --X.
options_in_page() {
    sed -n '/^# OPTIONS/,/^# /p' "$ROOT/man/$1.1.md" | { grep -oE -- '--[a-z][a-z0-9-]*' || true; } |
        sed 's/^--no-/--/' | sort -u
}

@test "manual: every program has a page" {
    equal <(basename -s .c "$ROOT"/filters/*.c) <(programs)
}

@test "manual: every page's title and section are those of its file name" {
    local page
    for page in "$ROOT"/man/*.md; do
        echo "$page"
        [[ $(lowdown -X title "$page").$(lowdown -X section "$page").md == "${page##*/}" ]]
    done
}

@test "manual: every program's page has the usual sections" {
    local program section
    for program in $(programs); do
        for section in NAME SYNOPSIS DESCRIPTION OPTIONS EXAMPLES 'SEE ALSO'; do
            grep -qx "# $section" "$ROOT/man/$program.1.md" || echo "$program: no $section"
        done
    done >faults
    diff /dev/null faults
}

@test "manual: every option in --help is in the program's page" {
    local program
    for program in $(programs); do
        options_in_help "$program" >taken
        grep -qx -- --help taken
        options_in_page "$program" | comm -23 taken - |
            awk -v shared="$SHARED" -v program="$program" '$0 !~ shared { print program, $0 }'
    done >faults
    diff /dev/null faults
}

@test "manual: no page describes an option that its program lacks" {
    local program
    for program in $(programs); do
        # An entry starts its line with the option; running text may name other programs' options.
        sed -n '/^# OPTIONS/,/^# /p' "$ROOT/man/$program.1.md" | sed -E 's/^[-*|] //' |
            sed -nE 's/^[`*]*(-.[`*]*, [`*]*)?--(no-)?([a-z0-9-]+).*/--\3/p' | sort -u |
            comm -23 - <(options_in_help "$program") | sed "s/^/$program /"
    done >faults
    diff /dev/null faults
}
