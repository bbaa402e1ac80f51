#!/usr/bin/env bats
# The attacks and every corrector agree on which words may be changed.
load helpers
load perturb_helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    printf 'it was a terrible film\nit is never good\nwe recommend the film\n%.0s' {1..40} |
        rec-import --format text >known.hgs
    scrnn-train -o careful known.hgs
    for preset in paper pruthi; do
        scrnn-train --preset $preset --units 24 --epochs 15 --batch-size 8 --learning-rate 0.02 \
            --threads 1 -o $preset known.hgs
    done
}

# Every word in these is a typo to the correctors, or a word of WordNet, but for its place.
non_words() {
    cat <<'END'
wasn&#39;t wasn&#x27;t wasn&apos;t wasn&rsquo;t wasn&amp;#39;t wasn\'t wasn\u2019t
isn´t wasn‘t wasn`t wasnʼt wasn?t
wasn #39;t #39;flim
wasn t
ca n't 'll -lrb- goin'
U.K. e.g. A.I. W. Mr. Corp. FLIM.O
&amp; &quot; &#8212; &lt;flim&gt; quot; flim&eacute; flim\u00e9 \flim \new
1930s 3rd 10x20 v2.0.1 9/10 flim2
http://www.example.com/flim?flim,flim www.Flim.Example FLIM.COM flim@example.org
@flim #flim $flim --flim /flim/flim C:\flim\flim flim.txt
flim_flim flim=flim flim() `flim` {flim} doFlimNow
<flim> </flim> [flim] <flim checked title="good flim here">
END
}

corrected() {
    rec-import --format text | scrnn-correct --corrector "$BATS_FILE_TMPDIR/$1" | rec-export --fields text |
        jq -r .text
}

@test "words: no attack edits a link, entity, escape, tag, initial or word with digits" {
    non_words | rec-import --format text |
        perturb --attack synonym,pwws,char-insert,homoglyph,word-swap,word-delete --edit-stop-words \
            --edits 99 | every '.text == .original'
}

@test "words: no corrector edits them either" {
    for preset in careful paper pruthi; do
        non_words | corrected $preset | diff <(non_words) -
    done
}

# Each has just one word to mend, and FILM stands for it.
words_among_signs() {
    cat <<'END'
it was a terrible FILM.\n
it was a terrible\nFILM
it was a terrible.\n\nFILM
it was a terrible FILM<br />
<br />it was a terrible FILM
it was a &quot;terrible FILM&quot;
it was a \"terrible FILM\"
it was a terrible&nbsp;FILM
it was a terrible...FILM
it was a terrible--FILM
it was a terrible FILM,www.example.com
<a href="flim.html">it was a terrible FILM</a>
END
}

@test "words: every corrector mends a word beside an escape, entity or tag, and keeps those" {
    for preset in careful pruthi; do
        words_among_signs | sed s/FILM/Flim/ | corrected $preset | diff <(words_among_signs | sed s/FILM/Film/) -
    done
    [[ $(corrected paper <<<'it was a terrbile,\n\nfilm') == 'it was a terrible,\n\nfilm' ]]
    [[ $(corrected careful <<<'terrbile.\nNever') == 'terrible.\nNever' ]]
}

@test "words: an attack edits such a word, and all of it" {
    echo terrible it was >stop
    words_among_signs | rec-import --format text | perturb --attack char-swap --stop-words stop --edits 9 |
        every '[.edits[][1]] == ["FILM"]'
}
