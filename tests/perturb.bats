#!/usr/bin/env bats
# Blind edits, and the records that perturb writes.
load helpers
load perturb_helpers

@test "perturb: char-swap exchanges neighbours, and never to no effect" {
    equal <(outcomes 'good' --attack char-swap) <(printf '%s\n' godo ogod)
    equal <(outcomes 'plots' --attack char-swap --inner) <(printf '%s\n' pltos polts)
}

@test "perturb: char-delete removes one character, accent and all" {
    equal <(outcomes 'café' --attack char-delete) <(printf '%s\n' afé caf caé cfé)
    diff <(outcomes $'e\xcc\x81tu' --attack char-delete --min-length 3) \
        <(printf '%s\n' $'e\xcc\x81t' $'e\xcc\x81u' tu)
}

@test "perturb: char-insert and char-substitute put in one letter of the word's case" {
    outcomes 'dull' --attack char-insert >inserted
    [[ $(wc -l <inserted) -gt 90 ]]
    run -1 grep -vE '^([a-z]dull|d[a-z]ull|du[a-z]ll|dul[a-z]l)$' inserted
    outcomes 'DULL' --attack char-substitute >substituted
    [[ $(wc -l <substituted) -gt 90 ]]
    run -1 grep -vE '^([^D]ULL|D[^U]LL|DU[^L]L|DUL[^L])$' substituted
    run -1 grep '[^A-Z]' substituted
}

@test "perturb: synonyms keep the word's inflection and case" {
    outcomes 'Movies' --attack synonym | grep -x Films
    outcomes 'she purchased' --attack synonym | grep -x 'she bought'
    outcomes 'was selected' --attack synonym | grep -x 'was chosen'
    outcomes 'LARGEST' --attack synonym | grep -x BIGGEST
    outcomes 'halting' --attack synonym | grep -x stopping
}

@test "perturb: a word that only looks inflected gets no synonyms of a false stem" {
    { outcomes number --attack synonym,pwws && outcomes seed --attack synonym,pwws; } >found
    grep -x figure found
    run -1 grep -xE 'numb|dead|deader|see|saw|watched' found
}

@test "perturb: a short word is not taken for a chemical symbol, nor a name for a card game" {
    equal <(outcomes 'EU sms' --attack synonym,pwws) <(echo 'EU sms')
    equal <(outcomes Chicago --attack synonym) <(echo Chicago)
}

@test "perturb: a synonym is never an antonym" {
    equal <(outcomes believable --attack synonym) <(echo credible)
    # WordNet lists each of these pairs as synonyms too.
    { outcomes ravel --attack synonym && outcomes thaw --attack synonym; } >found
    grep -x melt found
    run -1 grep -xE 'unravel|unthaw' found
}

@test "perturb: marks, a short word and an empty text give three results, in order" {
    texts '<<<<< dull >>>>>' meh '' | perturb --attack char-delete | rec-export >out
    [[ $(jq -cs 'map([.original, .words, .words_changed])' out) == \
        '[["<<<<< dull >>>>>",1,1],["meh",1,1],["",0,0]]' ]]
}

@test "perturb: editing a word leaves the same letters elsewhere alone" {
    outcomes 'the painting in the inn' --attack char-swap --edit-stop-words >found
    equal <(grep -v ' in ' found) <(echo 'the painting ni the inn')
}

@test "perturb: one edit leaves every other byte as it was" {
    local text="It's v2.0.1, isn't it ok ?"
    equal <(outcomes "$text" --attack char-swap) <(echo "It's v2.0.1, isn't it ko ?")
    texts "$text" "$text" "$text" $' two  spaces\t“é” ' |
        perturb --attack char-swap,char-insert,char-delete,char-substitute --edit-stop-words >out
    every '.edits | length == 1' <out
    edits_replay <out
}

@test "perturb: a look-alike character does not split its word" {
    texts 'a ta×ing film' | perturb --attack char-delete --edits 2 >out
    every '.words == 3 and (.edits | map(.[:2])) == [[2, "ta×ing"], [10, "film"]]' <out
    edits_replay <out
}

@test "perturb: stop words, numbers and short words are left alone" {
    equal <(outcomes "Not THE 1984 isn’t" --attack char-delete) <(echo "Not THE 1984 isn’t")
    equal <(outcomes 'odd plot' --attack char-swap --inner --min-length 4) <(echo 'odd polt')
}

@test "perturb: --edits, --max-share and --max-distance say how much changes" {
    texts 'one two three four five six seven eight nine ten' >in
    perturb --attack char-delete --edits 7 <in | every '.words_changed == 7'
    perturb --attack char-delete --edits 70 <in | every '.words_changed == 10'
    perturb --attack char-delete --max-share 0.3 <in | every '.words_changed == 3'
    perturb --attack char-swap --max-share 1 --max-distance 5 <in | every '.words_changed == 2'
}

@test "perturb: --field picks the side of a pair" {
    printf 'a\tb\nsome dog runs\tan animal moves\n' | rec-import --format tsv --text a,b >in
    perturb --attack char-delete --edits 9 --field text <in |
        every '.words_changed == 2 and .text2 == .original2 and .edits2 == []'
    perturb --attack char-delete --edits 9 --field text2 <in |
        every '.words_changed == 2 and .text == .original and .edits == []'
    perturb --attack char-delete --edits 9 <in >both
    every '.words == 6 and .words_changed == 4' <both
    edits_replay <both
    texts single >in
    run -1 perturb --attack char-swap --field text2 -o out <in
    [[ $output == *'record 1'*'no "text2" to edit'* ]]
}

@test "perturb: no edit makes or breaks a separator" {
    local text='[SEP] [SEPP] </s> </ss> <pad>'
    equal <(outcomes "$text" --attack char-delete,char-insert --edit-stop-words) <(echo "$text")
}

@test "perturb: variants follow their original, in order, and keep its source" {
    reviews 3 | perturb --attack char-swap,char-delete --keep-originals |
        perturb --attack char-insert,char-substitute | rec-export >out
    holds -s 'map(.seq) | length == 18 and . == unique' out
    holds -s 'group_by(.seq[0]) | length == 3 and all(map(.source) | unique | length == 1)' out
    holds -s 'all(has("adversarial") | not)' out
}

@test "perturb: a changed text loses its tokens, and an original keeps them" {
    reviews 3 | tokenize --model "$MODEL" | perturb --attack char-swap --keep-originals |
        every 'has("tokens") == (.attack == "none") and has("tokens") == (.adversarial == 0)'
}

@test "perturb: draws depend on the seed, and not on the other attacks" {
    reviews 20 >in
    perturb --attack char-insert <in | rec-export --format text >alone
    perturb --attack synonym,char-insert <in | rec-select --where attack=char-insert |
        rec-export --format text | diff alone -
    perturb --attack char-insert --seed 99 <in | rec-export --format text >other
    run -1 cmp alone other
}

@test "perturb: wrong usage and missing word lists are named" {
    run -2 perturb --attack char-swop </dev/null
    [[ $output == *'no attack "char-swop"'* ]]
    run -2 perturb --attack synonym,synonym </dev/null
    [[ $output == *'named twice'* ]]
    run -2 perturb --attack synonym --budget 5 </dev/null
    [[ $output == *'--budget needs'* ]]
    run -1 env WNSEARCHDIR=nowhere perturb --attack synonym </dev/null
    [[ $output == *'install wordnet-base'*nowhere* ]]
    perturb --list | grep '^char-swap  *exchange'
}
