#!/usr/bin/env bats
# What each attack may and may not change, and the files that it reads.
load helpers
load perturb_helpers

vectors() {
    printf '%s\n' 'good 1 0 0' 'fine 0.9 0.1 0' 'bad 0.95 0 0.1' 'quickly 0.8 0.3 0' \
        'rock 0.3 1 0' ', 1 0 0' '[SEP] 1 0 0' 'not 1 0.01 0' >vectors.txt
}

@test "attacks: all is the first paper's eleven, and two of them are marked" {
    texts 'a good film' | perturb --attack all --vectors "$MODEL" --encoder "$MODEL" |
        rec-export >out
    [[ $(jq -r .attack out | xargs) == 'word-delete antonym synonym embedding word-swap pwws textfooler char-substitute char-delete char-insert char-swap' ]]
    [[ $(jq -r 'select(.alters_meaning).attack' out | xargs) == 'word-delete antonym' ]]
    [[ $(perturb --list | sed '/^Transformations/q' | grep -c 'true label') == 2 ]]
}

@test "attacks: word-delete takes one space along, and never a text's last word" {
    diff <(outcomes 'So dull, (too long).' --attack word-delete) \
        <(printf '%s\n' 'So dull, (long).' 'So dull, (too).' 'So, (too long).' 'dull, (too long).')
    equal <(outcomes 'aa bb cc' --attack word-delete --edits 9) <(printf '%s\n' aa bb cc)
    reviews 30 | perturb --attack word-delete --edits 4 | edits_replay
}

@test "attacks: word-swap moves two words, within their own text" {
    diff <(outcomes 'dog bites man.' --attack word-swap) \
        <(printf '%s\n' 'bites dog man.' 'dog man bites.' 'man bites dog.')
    printf 'a\tb\naa bb\tcc dd\n' | rec-import --format tsv --text a,b |
        perturb --attack word-swap --edits 9 | every '.text == "bb aa" and .text2 == "dd cc"'
}

@test "attacks: antonyms keep the inflection and case" {
    outcomes 'Believable' --attack antonym | grep -x Unbelievable
    equal <(outcomes 'she loves it' --attack antonym) <(printf 'she %s it\n' detests hates)
    equal <(outcomes 'a keyboard' --attack antonym) <(echo 'a keyboard')
}

@test "attacks: pwws and frugal take synonyms as WordNet lists them, and no antonym" {
    equal <(outcomes 'a believable' --attack pwws,frugal) <(echo 'a credible')
    outcomes Movies --attack pwws,frugal >found
    [[ $(grep -cxE 'Film|Movie' found) == 2 ]]
    run -1 grep -E 'Films|_' found
    outcomes ravel --attack pwws,frugal >found
    run -1 grep -x unravel found
}

@test "attacks: neighbours are the nearest words, and no antonym, negation or mark" {
    vectors
    diff <(outcomes Good --attack embedding --vectors vectors.txt) \
        <(printf '%s\n' Fine Quickly Rock)
    equal <(outcomes good --attack embedding --vectors vectors.txt --neighbours 3) <(echo fine)
    diff <(outcomes good --attack embedding --vectors vectors.txt --min-word-similarity 0.5) \
        <(printf '%s\n' fine quickly)
}

@test "attacks: textfooler keeps the part of speech" {
    vectors
    diff <(outcomes 'a good film' --attack textfooler --vectors vectors.txt --min-similarity 0) \
        <(echo 'a fine film')
}

@test "attacks: word2vec's header, gzip and JSON lists give the same neighbours" {
    vectors
    outcomes good --attack embedding --vectors vectors.txt >expected
    { printf '\xef\xbb\xbf8 3\n' && cat vectors.txt; } | sed 's/$/ \r/' | gzip >w2v.gz
    outcomes good --attack embedding --vectors w2v.gz | diff expected -
    echo '{"Good": ["fine ", "bad", "quickly", "[SEP]", "two words", "rock"]}' | gzip >lists.JSON.gz
    outcomes good --attack embedding --vectors lists.JSON.gz | diff expected -
}

@test "attacks: a model's own table gives the neighbours that Python finds in it" {
    python3 "$ROOT/tests/word_vectors.py" "$DATA/models/bert" >table.txt
    outcomes service --attack embedding --vectors table.txt >expected
    [[ $(wc -l <expected) -gt 10 ]]
    outcomes service --attack embedding --vectors "$DATA/models/bert" | diff expected -
}

@test "attacks: the second paper's edits stay inside words that are long enough" {
    equal <(outcomes 'dull plots' --attack swap) <(printf '%s\n' 'dull pltos' 'dull polts')
    equal <(outcomes 'ok plot' --attack drop) <(printf '%s\n' 'ok plt' 'ok pot')
    equal <(outcomes 'ok CAT' --attack keyboard) <(printf '%s\n' 'ok CQT' 'ok CST' 'ok CZT')
    diff <(outcomes 'odd plots' --attack shuffle | xargs) \
        <(echo 'odd pltos odd polts odd potls odd ptlos odd ptols')
    outcomes 'ok cat' --attack add >added
    [[ $(wc -l <added) == 51 ]]
    run -1 grep -vE '^ok c([a-z]a|a[a-z])t$' added
    outcomes 'odd plot' --attack pruthi >found
    [[ $(grep -cxE 'odd (polt|plt|pot|plkt|piot)' found) == 5 ]]
    run -1 grep -vE '^odd p[a-z]{1,3}t$' found
}

@test "attacks: two swaps may fall in one word, and never cancel" {
    equal <(outcomes plots --attack swap --edits 2) <(printf '%s\n' potls ptlos)
    equal <(outcomes plots --attack swap --edits 2 --no-repeat) <(printf '%s\n' pltos polts)
}

@test "attacks: deepwordbug changes at most 30 characters" {
    texts "$(printf 'abc %.0s' {1..99})" | perturb --attack deepwordbug --max-share 1 |
        every '[.edits[][2] | if . == "bac" or . == "acb" then 2 else 1 end] | add == 30'
}

@test "attacks: textbugger splits, drops, swaps, imitates and replaces" {
    echo '{"film": ["movie"]}' >lists.json
    diff <(outcomes film --attack textbugger --vectors lists.json --min-similarity 0) \
        <(printf '%s\n' 'f ilm' 'fi lm' 'fil m' fim fiⅼm flim flm fіlm movie)
}

@test "attacks: look-alikes and invisible characters leave the words whole" {
    equal <(outcomes ox --attack homoglyph) <(printf '%s\n' 'o×' 'оx')
    outcomes 'ox' --attack invisible >found
    diff found <(printf 'o%bx\n' '\xe2\x80\x8b' '\xe2\x80\x8c' '\xe2\x80\x8d' '\xe2\x81\xa0')
    reviews 40 | perturb --attack homoglyph,invisible --max-share 1 >once
    perturb --attack char-delete <once >twice
    equal <(rec-export --fields words <once) <(rec-export --fields words <twice)
    edits_replay <twice
}

@test "attacks: misspell reads the three usual lists, and codespell's by default" {
    printf 'recieve->receive\nreceve->receive, recede,\nteh->the\n' >arrows.txt
    printf 'receive: recieve*3, receve\n' >colons.txt
    printf '$Receive\nrecieve\nreceve\nre_ceive\n$other\nuther\n' >dollars.txt
    for list in arrows colons dollars; do
        diff <(outcomes 'Receive the zxq' --attack misspell --misspellings $list.txt) \
            <(printf '%s the zxq\n' Receve Recieve)
    done
    outcomes definitely --attack misspell --neighbours 64 | grep -x definately
}

@test "attacks: bae takes whole words from a masked model" {
    python3 "$ROOT/tests/word_vectors.py" "$DATA/models/bert" masked
    reviews 10 | perturb --attack bae --masked-model masked --min-similarity 0 --edits 2 >out
    edits_replay <out
    rec-export <out | jq -r '.edits[][2] | ascii_downcase' | sort -u >words
    sort masked/vocab.txt | comm -23 words - | diff /dev/null -
    run -1 perturb --attack bae --masked-model "$MODEL" --min-similarity 0 </dev/null
    [[ $output == *'no masked-word head'* ]]
}

@test "attacks: a blind edit does no work for each of the other words" {
    python3 "$ROOT/tests/word_vectors.py" "$DATA/models/bert" masked
    python3 -c 'print("extraordinarily uncharacteristic " * 300000)' | rec-import --format text >in
    # The first has room for one word, and so for no swap.
    (ulimit -t 8 && perturb --attack word-swap --max-share 0.000001 <in) | every '.words_changed == 0'
    (ulimit -t 8 && perturb --attack bae --masked-model masked --min-similarity 0 --no-same-part \
        --edits 200 --threads 1 <in) | every '.words_changed == 200'
}

@test "attacks: a stricter similarity allows fewer of the same edits" {
    local text='The staff were friendly and the food was excellent' least
    for least in 0 0.98 1; do
        outcomes "$text" --attack synonym --encoder "$DATA/models/bert-bare" \
            --min-similarity $least >$least.txt
    done
    [[ $(wc -l <0.98.txt) -gt 1 && $(wc -l <0.98.txt) -lt $(wc -l <0.txt) ]]
    diff 1.txt <(echo "$text")
}

@test "attacks: --stop-words replaces the English ones" {
    printf "# mine\nFilm\r\n\nplot, über, isn’t\n" >stop.txt
    diff <(outcomes "film of Plot Über isn't" --attack char-swap --stop-words stop.txt) \
        <(echo "film fo Plot Über isn't")
}

@test "attacks: one of your own is a few lines of YAML" {
    printf 'transform: [char-delete, char-swap]\ninner: true\nmin_length: 4\n' >slips.yaml
    equal <(outcomes 'odd plot' --attack slips.yaml) <(printf 'odd %s\n' plt polt pot)
    printf 'like: drop\nname: drop-two\nedits: 2\nalters-meaning: yes\n' >b.yml
    texts 'one two three' | perturb --attack slips.yaml,b.yml | rec-export >out
    [[ $(jq -cs 'map([.attack, .words_changed, .alters_meaning])' out) == \
        '[["slips",1,false],["drop-two",2,true]]' ]]
}

refuses() {
    local status=$1 message=$2
    shift 2
    run "-$status" perturb "$@" </dev/null
    [[ $output == *"$message"* ]]
}

@test "attacks: bad recipes and word files are refused by name and line" {
    echo 'transform: char-swop' >a.yaml
    refuses 2 'no transformation "char-swop"' --attack a.yaml
    echo 'edits: 2' >a.yaml
    refuses 2 'a.yaml: "transform" is missing' --attack a.yaml
    printf 'like: pwws\nbudgit: 2\n' >a.yaml
    refuses 2 'a.yaml: there is no setting "budgit"' --attack a.yaml
    echo 'like: pwws' >none.yaml
    refuses 2 'cannot be named "none"' --attack none.yaml
    refuses 2 'need --vectors' --attack embedding
    printf 'good 1 2\nfine 1\n' >v.txt
    refuses 1 'v.txt: line 2: 1 numbers' --attack embedding --vectors v.txt
    printf 'good 1 2\nfine 1 nan\n' >v.txt
    refuses 1 'v.txt: line 2: "nan" is not a number' --attack embedding --vectors v.txt
    echo '{"good": "fine"}' >v.json
    refuses 1 'v.json: "good" has no list' --attack embedding --vectors v.json
    printf 'teh\tthe\n' >m.txt
    refuses 1 'm.txt: line 1: expected "wrong->right"' --attack misspell --misspellings m.txt
    refuses 1 'needs an --encoder' --attack synonym --min-similarity 0.9 --encoder ./nowhere
}
