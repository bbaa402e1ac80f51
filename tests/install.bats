#!/usr/bin/env bats
# What make install installs: the front end, completion, the library and the examples on it.
load helpers

M=$DATA/models/bert

# The programs are built already, and other test files are using them.
BUILT=${HEADGATE_BUILD:-build}
in_checkout() { make -s -C "$ROOT" --old-file=all BUILD="$BUILT" "$@"; }

# compile COMPILER ARGUMENT...: as a user would. CFLAGS is set if the library has sanitizers, whose
# run-time libraries differ between the compilers.
compile() {
    local flags
    eval "flags=(${CFLAGS:-} $(pkg-config --cflags --libs headgate))"
    [[ ${CFLAGS:-} != *-fsanitize* || $2 == -fsyntax-only || $2 == -c ]] || set -- "${CC:-cc}" "${@:2}"
    "$@" "-std=${STANDARD:-c23}" -Wall -Wextra -Wpedantic -Werror "${flags[@]}"
}

setup_file() {
    set -o pipefail
    cd "$BATS_FILE_TMPDIR" || return
    export P="$PWD/it's a prefix" HEADGATE_CACHE=$PWD/cache
    COMPILERS=$(dirname "$(command -v gcc)")
    export COMPILERS
    in_checkout install PREFIX="$P"
    rec-import "$ROOT/examples/reviews.tsv" -o clean.hgs
    scrnn-train -o corrector <clean.hgs
    headgate detector -s MODEL="$M" DATA="$ROOT/examples/reviews.tsv" CORRECTOR=corrector OUT=detector \
        ATTACKS=char-swap BUDGET=15 SAMPLE=60 FPR=0.2 THREADS=1
    rec-select --head 125 <clean.hgs | perturb --attack char-swap --keep-originals -o texts.hgs
}

# From here on, nothing comes from the checkout's build.
setup() {
    set -o pipefail
    unset HEADGATE_BUILD
    export PATH=$P/bin:$COMPILERS:/usr/bin:/bin PKG_CONFIG_PATH=$P/lib/pkgconfig LD_LIBRARY_PATH=$P/lib
    cd "$BATS_TEST_TMPDIR" || return
    ln -s "$BATS_FILE_TMPDIR"/{corrector,detector,texts.hgs} .
}

@test "install: every pipeline, example and page is there, and they work from the prefix" {
    diff -r "$ROOT/pipelines" "$P/share/headgate/pipelines"
    diff -r -x __pycache__ "$ROOT/examples" "$P/share/headgate/examples"
    equal <(basename -s .md "$ROOT"/man/*.md | sort) <(basename -a "$P"/share/man/man?/* | sort)
    grep "^\.TH \"perturb\" \"1\" .*$(headgate --version)" "$P/share/man/man1/perturb.1"
    headgate demo MODEL="$M" SAMPLE=20 clean.hgs
    [ "$(rec-export headgate-demo/clean.hgs | wc -l)" = 20 ]
}

@test "make: an old compiler gets one line, before anything is built" {
    printf '#!/bin/sh\necho "#define __GNUC__ 15"\n' >old-gcc
    chmod +x old-gcc
    run -2 make -s -C "$ROOT" CC="$PWD/old-gcc" BUILD="$PWD/build"
    [[ ${#lines[@]} == 1 && $output == *'needs GCC 16'*old-gcc* && ! -e build ]]
}

@test "install: DESTDIR stages it, an upgrade drops old files, and uninstall takes only its own" {
    mkdir -p 'a root'/opt/{bin,share/man/man5}
    touch 'a root/opt/bin/theirs'
    find 'a root' | sort >before
    where=(DESTDIR="$PWD/a root" PREFIX=/opt LIBDIR=/opt/lib64)
    (umask 077 && in_checkout install "${where[@]}")
    [ -z "$(find 'a root/opt/'{lib64,include,share/headgate} ! -perm -o+r)" ]
    [ "$(PKG_CONFIG_PATH='a root/opt/lib64/pkgconfig' pkg-config --libs headgate | xargs)" = \
        '-L/opt/lib64 -lheadgate' ]

    touch 'a root/opt/bin/retired' 'a root/opt/share/headgate/pipelines/mine.mk'
    echo bin/retired >>'a root/opt/share/headgate/manifest'
    in_checkout install "${where[@]}"
    [ ! -e 'a root/opt/bin/retired' ]
    in_checkout uninstall "${where[@]}"
    printf 'a root/opt/share/headgate%s\n' '' /pipelines /pipelines/mine.mk | sort - before |
        diff - <(find 'a root' | sort)
    run -2 in_checkout uninstall "${where[@]}"
    [[ $output == *"give the PREFIX"* ]]
}

@test "library: the headers are those of the manual, and each compiles alone" {
    grep '^`.*\.h`$' "$ROOT/man/libheadgate.3.md" | grep -o '[a-z/]*\.h' | sort >listed
    find "$P/include/headgate" -type f -printf '%P\n' | sort | diff listed -
    while read -r header; do
        echo "#include <headgate/$header>" >"${header//\//-}.c"
    done <listed
    compile gcc -fsyntax-only ./*.h.c
    compile clang-22 -fsyntax-only -Qunused-arguments ./*.h.c
    STANDARD=c++20 compile g++ -fsyntax-only -xc++ headgate.h.c
}

@test "library: has the release's version, and exports what the headers declare and nothing else" {
    version=$(pkg-config --modversion headgate)
    [ "$(headgate --version)" = "headgate $version" ]
    grep -x "## $version" "$ROOT/CHANGELOG.md"
    objdump -p "$P/lib/libheadgate.so" | grep -E "SONAME +libheadgate.so.${version%.*}$"
    nm -D --defined-only "$P/lib/libheadgate.so" | cut -d ' ' -f 3 | sort >exported
    echo '#include <headgate/headgate.h>' | compile gcc -xc -fsyntax-only -aux-info declared -
    { grep -oP 'extern [^(]*\Khg_\w+' declared && echo hg_tokenizer_files; } | sort -u | diff - exported
}

@test "annotate.c: built by gcc and by clang, it gives bert-predict's results" {
    fields=(rec-export --fields 'id,text,logits,pred,pred_label,confidence,truncated')
    tokenize --model "$M" <texts.hgs | bert-predict --model "$M" | "${fields[@]}" >expected
    [ "$(wc -l <expected)" = 250 ]
    for compiler in gcc clang-22; do
        compile $compiler "$P/share/headgate/examples/annotate.c" -o annotate
        ./annotate classify "$M" <texts.hgs | "${fields[@]}" | diff expected -
    done
    run -1 ./annotate classify no/such-model <texts.hgs
    [[ $output == "annotate: "*no/such-model* ]]
    head -c -30 texts.hgs >cut.hgs
    run -1 bash -c './annotate classify "$1" <cut.hgs >out.hgs' _ "$M"
    run -1 rec-export out.hgs
}

@test "annotate.c: linked statically, it corrects and guards as the programs do" {
    eval "libraries=($(pkg-config --static --libs headgate | sed 's/-lheadgate/-l:libheadgate.a/'))"
    compile gcc "$P/share/headgate/examples/annotate.c" -Wl,--as-needed "${libraries[@]}" -o annotate
    unset LD_LIBRARY_PATH
    { rec-export --fields text texts.hgs && echo 'no JSON'; } | rec-import --format jsonl --keep-going |
        tokenize --model "$M" -o in.hgs
    same() {
        equal <(rec-export ours) <(rec-export theirs)
        equal <(rec-export --provenance ours | jq 'del(.stages)') <(rec-export --provenance theirs | jq 'del(.stages)')
    }
    ./annotate correct corrector <in.hgs >ours
    scrnn-correct --corrector corrector <in.hgs >theirs
    same
    rec-export ours | holds -s 'map(select(.corrections | length > 0)) | length > 20'
    ./annotate guard detector <in.hgs >ours
    guard-predict --detector detector <in.hgs >theirs
    same
    rec-export ours | holds -s '(map(.flagged) | unique == [false, true]) and (last | .error and .flagged)'
}

@test "libheadgate(3): its program, as C and as C++, classifies a text, and refuses one that is not UTF-8" {
    sed -n '/^```c$/,/^```$/{/^```/!p}' "$ROOT/man/libheadgate.3.md" >page.c
    STANDARD=c++20 compile g++ -c -xc++ page.c
    compile gcc page.o -o page++
    [ "$(./page++ "$M" 'a dull film')" = negative ]
    compile gcc page.c -o page
    [ "$(./page "$M" 'a wonderful film')" = positive ]
    [ "$(./page "$M" 'a dull film')" = negative ]
    run -1 ./page "$M" $'caf\xe9'
    [ "$output" = 'page: record 1: the text is not UTF-8' ]
}

@test "guard_client.py: gives guard-predict's verdicts, and never takes a failure for one" {
    mapfile -t texts < <(rec-select --head 30 <texts.hgs | rec-export --format text)
    texts+=('' $'two\nlines, "quoted" and café')
    client=$P/share/headgate/examples/guard_client.py
    "$client" detector "${texts[@]}" | jq -c . >verdicts
    jq -cn '$ARGS.positional[] | {text: .}' --args "${texts[@]}" | rec-import --format jsonl |
        guard-predict --detector detector | rec-export |
        jq -c '{pred_label, score, flagged, suspects, repaired, repaired2, truncated}' | diff - verdicts
    holds -s 'length == 32 and (map(.flagged) | unique == [false, true])' verdicts

    run -1 "$client" no-detector 'a film'
    [[ $output == *no-detector*"the guard has stopped" ]]
    PYTHONPATH=${client%/*} python3 -B - <<'END'
import unittest
from concurrent.futures import ThreadPoolExecutor
from guard_client import Guard, GuardError

with Guard("detector") as guard, ThreadPoolExecutor(4) as pool:
    unittest.TestCase().assertRaises(GuardError, guard.check, "half a pair: \ud800")
    verdicts = pool.map(guard.check, ["a wonderful film", "a dull film"] * 10)
    assert [verdict.pred_label for verdict in verdicts] == ["positive", "negative"] * 10
    assert guard.check("a film", "it is dull").repaired2 == "it is dull"
END
}

# Types each line into bash at a terminal, and prints what the line has become. \e* inserts every
# completion.
typed() {
    printf 'source %q\nshow() { echo "$READLINE_LINE" >>lines; READLINE_LINE=; }\nbind -x %q\n' \
        "$P/share/bash-completion/completions/tokenize" '"\C-t": show' >bashrc
    { printf '%b\024' "$@" && echo exit; } |
        HISTFILE='' INPUTRC=/dev/null timeout 60 script -qec 'bash --rcfile bashrc -i' /dev/null >screen
    cat lines
}

@test "completion: offers options, choices, attacks, models, pipelines, settings and files" {
    export HF_HUB_CACHE=$PWD/hub
    mkdir -p hub/models--someone--a-model 'my folder'
    touch 'the texts.csv'
    typed 'perturb --victim-t\t' 'perturb --search be\t' 'rec-export --format=ts\t' \
        'rec-export --format \e*' 'rec-eval --by label det\t' 'perturb --attack synonym,char-sw\t' \
        'perturb --attack key\e*' 'tokenize --model some\t' 'tokenize --model my\t' 'rec-import the\t' \
        'rec-cat -o the\t' 'perturb --budget the\t' 'rec-import --keep-empty the\t' 'headgate aud\t' \
        'headgate audit MIN\t' 'headgate audit DATA=the\t' 'headgate audit OUT=x MODEL=\e*' \
        'headgate audit ATTACKS=missp\t' 'headgate guard my\t' 'headgate guard d --precision f\t' |
        sed 's/ $//' >became
    diff - became <<'END'
perturb --victim-timeout
perturb --search beam
rec-export --format=tsv
rec-export --format csv jsonl text tsv
rec-eval --by label detection
perturb --attack synonym,char-swap
perturb --attack keyboard
tokenize --model someone/a-model
tokenize --model my\ folder/
rec-import the\ texts.csv
rec-cat -o the\ texts.csv
perturb --budget the
rec-import --keep-empty the\ texts.csv
headgate audit
headgate audit MIN_ROBUST=
headgate audit DATA=the\ texts.csv
headgate audit OUT=x MODEL=detector hub my\ folder someone/a-model
headgate audit ATTACKS=misspell
headgate guard my\ folder/
headgate guard d --precision fp32
END
}
