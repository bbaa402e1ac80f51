load helpers

REVIEWS=$ROOT/examples/reviews.tsv
M=$DATA/models/bert
SMALL=(--units 48 --epochs 12 --learning-rate 0.02 --threads 1)

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    rec-import "$REVIEWS" >clean.hgs
    printf '%s\n' "Really, we don't recommend the weekend to anybody." >more.txt
    rec-import more.txt >more.hgs
    scrnn-train -o careful clean.hgs more.hgs
    rec-select --head 200 <clean.hgs >some.hgs
    scrnn-train --preset paper "${SMALL[@]}" -o paper some.hgs
    scrnn-train --preset pruthi "${SMALL[@]}" --batch-size 8 --vocabulary 100 -o pruthi some.hgs
}

lines() { printf '%s\n' "$@" | rec-import --format text --keep-empty; }
correct_with() { scrnn-correct --corrector "$BATS_FILE_TMPDIR/$1" "${@:2}"; }
text() { rec-export --fields text | jq -r .text; }
careful() { lines "$1" | correct_with careful "${@:2}" | text; }
figure() { rec-eval repair --resamples 0 --format json | holds ".results[0] | map_values(.value? // .) | $1"; }

@test "scrnn-correct: changes the word and nothing else, and lists the change" {
    lines 'Great  (relaly!) film, 9/10.' | correct_with careful | rec-export --fields text,corrections >out
    [ "$(cat out)" = '{"text":"Great  (really!) film, 9/10.","corrections":[[8,"relaly","really"]]}' ]
}

@test "scrnn-correct: mends ends, jumbles, splits, joins and disguises, in the typed case" {
    [ "$(careful 'we ecommend the weekendd')" = 'we recommend the weekend' ]
    [ "$(careful 'we rnemmoecd it')" = 'we recommend it' ]
    [ "$(careful 'we recom mend theweekend')" = 'we recommend the weekend' ]
    [ "$(careful $'we rec\u200bommend the w\u0435ekend to \uff41nybody')" = 'we recommend the weekend to anybody' ]
    [ "$(careful 'we rec0mmend it')" = 'we recommend it' ]
    [ "$(careful "Recomend the well-recomend weeknd’s film")" = "Recommend the well-recommend weekend’s film" ]
    [ "$(careful 'WE RECOMEND IT')" = 'WE RECOMMEND IT' ]
    [ "$(careful "we dno’t recommend it")" = "we don’t recommend it" ]
}

@test "scrnn-correct: leaves code, numbers, foreign words and odd texts alone" {
    lines 'https://recomend.org/weeknd recomend@weeknd.com /usr/recomend --recomend @recomend #weeknd' \
        'recomend.txt my_recomend recomend=1 recomend() `recomend` doRecomendIt' '1980s 3rd 10x20 v2.0.1' \
        'Dvořák, Кремль, сор, 東京 and 👨‍👩‍👧' "we do n't and ca n't -lrb- n't" '' '   ' "- ' -- '' n't" \
        "$(printf 'recomend%.0s' {1..40})" >in.hgs
    correct_with careful <in.hgs >out.hgs
    equal <(text <in.hgs) <(text <out.hgs)
    [ "$(rec-export --fields corrections <out.hgs | sort -u)" = '{"corrections":[]}' ]
}

# A corrector that knows a near neighbour of each word that is to be left alone.
neighbours() {
    for _ in {1..50}; do
        printf '%s\n' 'the wife is slow' 'plus it is too soon' 'we may go out and have a good night' \
            "I think we are going, and I don't know when" 'we recommend the terrible film' \
            'it is a problem to organize the effect' 'the price is perfect'
    done | cat - <(echo organise) | rec-import --format text | scrnn-train --init "$BATS_FILE_TMPDIR/careful" -o near
}
near() { lines "$@" | scrnn-correct --corrector near | text; }

@test "scrnn-correct: leaves chat spellings and other languages alone, but not the typos beside them" {
    neighbours
    kept=('the wifi is slow tbh' 'pls it is sooo soon' 'we are goin' 'lol I thk we hav a good night'
        'lol I dont know wen' 'it is a problem to organise the effect' 'muy bien' 'we muy bien go out'
        'Das ist nicht gut und der Effekt ist nicht perfekt' 'pero nunca es un problema para nosotros')
    equal <(near "${kept[@]}") <(printf '%s\n' "${kept[@]}")
    [ "$(near 'I dont know wen.' $'the w\u0456fi is slow')" = $'I don\'t know when.\nthe wifi is slow' ]
    for extra in 'lol u r sooo tbh' 'und das ist nicht' 'muy bien pero'; do
        for typed in 'we recommend the terrbile film' 'ew rceommend teh terirble flim'; do
            [ "$(near "$typed $extra")" = "$(near "$typed") $extra" ]
            [[ $(near "$extra $typed") == "$extra "*' recommend the terrible film' ]]
        done
    done
}

@test "scrnn-correct: --keep and --correct-above hold a change back" {
    printf '\xef\xbb\xbf# ours\r\n\r\nother, RECOMEND\r\n' >keep
    [ "$(careful 'we recomend the weeknd' --keep keep)" = 'we recomend the weekend' ]
    [ "$(careful 'the weeknd-film' --keep <(echo weeknd-film))" = 'the weeknd-film' ]
    [ "$(careful 'we recomend the weeknd' --correct-above 1)" = 'we recomend the weeknd' ]
    [ "$(lines 'the recomend' | correct_with pruthi --backoff neutral --keep keep | text)" = 'the recomend' ]
}

@test "scrnn-correct: repairs both sides, and drops what described the old text but not verdicts" {
    printf '%s\n' '{"text":"fine","text2":"we recomend it","score":0.5}' '{"text":"the film","score":0.5}' |
        rec-import --format jsonl --restore | tokenize --model "$M" | correct_with careful | rec-export >out
    holds -s '.[0] | .text2 == "we recommend it" and .corrections == [] and .score == 0.5
        and .corrections2 == [[3, "recomend", "recommend"]] and .tokens == null' out
    holds -s '.[1] | has("tokens") and (has("corrections2") | not)' out
}

@test "scrnn-correct: no result depends on the threads or on other records" {
    perturb --attack char-delete,char-insert --edits 2 <"$BATS_FILE_TMPDIR/some.hgs" >in.hgs
    for kind in careful paper pruthi; do
        correct_with $kind --threads 3 <in.hgs | rec-export >whole
        for shard in 0 1; do rec-select --shard $shard/2 <in.hgs | correct_with $kind --threads 1 >$shard.hgs; done
        rec-cat --merge 0.hgs 1.hgs | rec-export | diff - whole
    done
}

@test "scrnn-correct: the careful corrector fixes most typos and breaks next to nothing" {
    perturb --attack char-swap,char-delete,char-insert,char-substitute <"$BATS_FILE_TMPDIR/clean.hgs" |
        correct_with careful | figure '.fixed > 0.85 and .broken < 0.001'
}

@test "scrnn-correct: takes one long text" {
    for _ in {1..1500}; do printf 'we recomend the film '; done >long.txt
    rec-import long.txt >long.hgs
    [ "$(correct_with careful <long.hgs | rec-export | jq '.corrections | length')" = 1500 ]
    [ "$(correct_with pruthi <long.hgs | text | wc -w)" = 6000 ]
}

@test "scrnn-correct: says how to get the default, and refuses what is no corrector" {
    run -1 scrnn-correct </dev/null
    [[ $output == *'headgate corrector'* ]]
    run -1 scrnn-correct --corrector "$M/model.safetensors" </dev/null
    [[ $output == *'not a file from scrnn-train'* ]]
    cp "$BATS_FILE_TMPDIR/careful" damaged
    printf X | dd of=damaged bs=1 seek=9000 conv=notrunc status=none
    run -1 scrnn-correct --corrector damaged </dev/null
    [[ $output == *damaged:*checksum* ]]
    run -2 correct_with careful --backoff neutral
    run -2 correct_with paper --correct-above 0.9
    run -2 correct_with paper --backoff background
    run -2 correct_with paper --backoff background --background "$BATS_FILE_TMPDIR/careful"
}

@test "scrnn-train --preset paper: learns to read all three noises" {
    text <"$BATS_FILE_TMPDIR/some.hgs" >some.txt
    "$ROOT/examples/scrnn-ptb.sh" "$BATS_FILE_TMPDIR/paper" some.txt --resamples 0 --format json >out
    holds '.results[1:] | length == 3 and all(.word_accuracy.value > 0.7 and .misspelt > 900)' out
    [ "$(lines 'the 1980s <unk>' | correct_with paper | text)" = 'the 1980s <unk>' ]
}

@test "scrnn-train --preset pruthi: unknown words pass through, become neutral or go to the background" {
    printf 'the zebra grazes\nthe film ends\nthe film starts\n%.0s' {1..20} | rec-import --format text >in.hgs
    scrnn-train --preset pruthi "${SMALL[@]}" --epochs 40 --vocabulary 3 -o narrow in.hgs
    scrnn-train --preset pruthi "${SMALL[@]}" --epochs 40 -o wide in.hgs
    lines 'The Flim sttarts' >typed.hgs
    [ "$(scrnn-correct --corrector narrow <typed.hgs | text)" = 'The Film sttarts' ]
    [ "$(scrnn-correct --corrector narrow --backoff neutral <typed.hgs | text)" = 'The Film a' ]
    [ "$(scrnn-correct --corrector narrow --backoff background --background wide <typed.hgs | text)" = 'The Film starts' ]
}

@test "scrnn-train --init: each preset gains a domain's words and keeps its own" {
    printf 'the photosynthesis is slow\n%.0s' {1..100} | rec-import --format text >domain.hgs
    rec-select --head 30 <"$BATS_FILE_TMPDIR/some.hgs" >fewer.hgs
    for kind in careful paper pruthi; do
        options=(--epochs 4 --batch-size 8 --learning-rate 0.01 fewer.hgs)
        [[ $kind != careful ]] || options=()
        scrnn-train --init "$BATS_FILE_TMPDIR/$kind" "${options[@]}" -o adapted domain.hgs
        lines 'the pohtosynthesis is slow' 'the film was good' >typed.hgs
        [[ $(correct_with $kind <typed.hgs | text) != *photosynthesis* ]]
        scrnn-correct --corrector adapted <typed.hgs | text >out
        [ "$(head -n 1 out)" = 'the photosynthesis is slow' ]
        [[ $(tail -n 1 out) == 'the film '* ]]
    done
}

@test "scrnn-train: a seed gives one file on any number of threads, and --valid keeps the best epoch" {
    train() { scrnn-train --preset paper --units 16 --precision int16 "$@" "$BATS_FILE_TMPDIR/some.hgs"; }
    train --epochs 1 --threads 1 -o one
    train --epochs 1 --threads 3 -o three
    cmp one three
    # Every word of this text is unknown, so learning the others can only do harm.
    lines 'qqqq zzzz' >valid.hgs
    train --epochs 50 --patience 2 --valid valid.hgs --progress -o early 2>log
    [ "$(grep -c 'epoch [0-9]' log)" = 3 ]
}

@test "scrnn-train: context from an ARPA model, words from a list, slips from misspellings" {
    printf '%s\n' "\\data\\" 'ngram 1=5' 'ngram 2=2' '' '\1-grams:' '-1 Black -2' '-1 cat' '-1 cut' \
        '-1 deep -2' '-1 42' '' '\2-grams:' '-0.01 Black cat' '-0.01 deep cut' "\\end\\" >model.arpa
    echo xylophone >words
    printf '%s->%s\n' qzjar car qzjow cow qzjup cup qzjod cod >slips
    lines 'other words' >in.hgs
    scrnn-train --ngrams model.arpa --words words -o plain <in.hgs
    [ "$(lines 'black ct, deep ct' | scrnn-correct --corrector plain --correct-above 0.3 | text)" = 'black cat, deep cut' ]
    [ "$(lines $'xyl\u200bophone' | scrnn-correct --corrector plain | text)" = xylophone ]
    scrnn-train --init plain --misspellings slips -o taught <in.hgs
    [ "$(lines 'black qzjat' | scrnn-correct --corrector plain | text)" = 'black qzjat' ]
    [ "$(lines 'black qzjat' | scrnn-correct --corrector taught | text)" = 'black cat' ]
    head -n 9 model.arpa >cut.arpa
    run -1 scrnn-train --ngrams cut.arpa -o out in.hgs
    [[ $output == *'cut.arpa: not a whole language model'* ]]
    sed -i 's/-1 cut/cut/' model.arpa
    run -1 scrnn-train --ngrams model.arpa -o out in.hgs
    [[ $output == *'model.arpa: line 8'* ]]
    printf 'Trie Language Model\3 and no more' >cut.bin
    run -1 scrnn-train --ngrams cut.bin -o out in.hgs
    [ ! -e out ]
}

@test "scrnn-train: refuses options of another preset, and text without words" {
    cd "$BATS_FILE_TMPDIR"
    run -2 scrnn-train some.hgs
    run -2 scrnn-train --epochs 2 -o out some.hgs
    [[ $output == *'--epochs needs --preset'* ]]
    run -2 scrnn-train --init paper --words more.txt -o out some.hgs
    run -2 scrnn-train --init paper --preset pruthi -o out some.hgs
    run -2 scrnn-train --init paper --units 8 -o out some.hgs
    run -2 scrnn-train --preset pruthi --window 2 -o out some.hgs
    run -2 scrnn-train --preset paper --noise jumble,loud -o out some.hgs
    run -1 scrnn-train -o out <(lines '東京 42')
    run -1 scrnn-train --preset paper -o out <(lines '42')
    run -1 scrnn-train -o out <(head -c 500 some.hgs)
    [ ! -e out ]
}

@test "rec-eval repair: counts words through splits and joins" {
    cat >in.jsonl <<'END'
{"original":"one two three four 1980s","text":"one too three fuor 1980s","corrections":[[4,"two","too"],[8,"thre","three"]]}
{"original":"some body went home now","text":"some body went ho me now","corrections":[[0,"somebody","some body"]]}
END
    rec-import --restore in.jsonl | figure '.words == 10 and .misspelt == 5 and .fixed == 0.6 and .broken == 0.2
        and .word_errors_before == 0.6 and .word_errors_after == 0.4 and .touchable == 6
        and (.word_accuracy * 6 | round) == 4'
    run -1 rec-eval repair <"$BATS_FILE_TMPDIR/some.hgs"
    [[ $output == *'pipe through scrnn-correct first'* ]]
    for wrong in '[[9,"a","b"]]' '[[0,"a","z"]]' '[[-1,"a","b"]]' '[[0,"a"]]' '[[[],[],[]]]' '"b"'; do
        run -1 rec-eval repair < <(echo '{"text":"b","corrections":'"$wrong}" | rec-import --format jsonl --restore)
        [[ $output == *'does not fit'* ]]
    done
}

@test "rec-eval repair: what --only-if passed by counts as left alone" {
    printf '{"original":"we recommend it","text":"we recomend it","flagged":%s}\n' true false |
        rec-import --restore | correct_with careful --only-if flagged >out.hgs
    figure '.misspelt == 2 and .fixed == 0.5' <out.hgs
    rec-eval repair <out.hgs | grep -F 'left alone: 1 of them'
}

@test "perturb --corrector: a success fools the pair, and the attacker keeps its own text" {
    rec-select --head 40 <"$BATS_FILE_TMPDIR/clean.hgs" >in.hgs
    attack() { perturb --model "$M" --attack pruthi --edits 2 "$@" <in.hgs | rec-select --where status=success; }
    attack >bare.hgs
    attack --corrector "$BATS_FILE_TMPDIR/careful" >defended.hgs
    bare=$(rec-export <bare.hgs | wc -l) defended=$(rec-export <defended.hgs | wc -l)
    ((defended > 0))
    ((2 * defended < bare))
    correct_with careful <defended.hgs | tokenize --model "$M" | bert-predict --model "$M" | rec-export >out
    holds -s 'all(.pred == .attacked_pred and .pred != .original_pred)' out
    run -2 perturb --attack pruthi --corrector english
    run -2 perturb --attack pruthi --model "$M" --backoff neutral
    run -1 perturb --attack pruthi --model "$M" --corrector english
}

@test "perturb --corrector: the victim is asked once about each corrected text" {
    cat >victim <<'END'
while read -r line; do printf '%s\n' "$line" >>asked; echo '[0.9, 0.1]'; done
END
    lines 'we recommend the weekend' |
        perturb --victim-cmd 'sh victim' --attack add --corrector "$BATS_FILE_TMPDIR/careful" | rec-export >out
    holds '.status == "failed" and .queries > 300' out
    [ -z "$(jq -r .text asked | sort | uniq -d)" ]
    (($(wc -l <asked) < 20))
}

@test "examples/worst-typos.sh: a corrector restores accuracy" {
    rec-select --head 30 <"$BATS_FILE_TMPDIR/clean.hgs" >in.hgs
    "$ROOT/examples/worst-typos.sh" "$M" 20 <in.hgs | cut -f 2 >bare
    "$ROOT/examples/worst-typos.sh" "$M" 20 --corrector "$BATS_FILE_TMPDIR/careful" <in.hgs | cut -f 2 >defended
    holds -s '.[1] > .[2] and .[2] >= .[3]' bare
    cat bare defended | holds -s '.[4] == .[0] and .[6] > .[2]'
}

@test "headgate corrector: builds the default once, and names a missing file" {
    mkdir wordnet
    for part in noun verb adj adv; do
        printf '  1 licence\n0001 | a long weekend; "we recommend it"- Someone\n' >wordnet/data.$part
    done
    echo colour >words
    echo 'kowalski K OW' >names
    echo 'teh->the' >slips
    printf '%s\n' '\1-grams:' '-1 the' "\\end\\" >model
    sources=(WORDNET=wordnet AMERICAN=words BRITISH=words NAMES=names NGRAMS=model MISSPELLINGS=slips)
    headgate corrector "${sources[@]}"
    [ "$(lines 'we recomend it' | scrnn-correct | text)" = 'we recommend it' ]
    [[ $(headgate corrector "${sources[@]}") != *scrnn-train* ]]
    rm names
    run -2 headgate corrector "${sources[@]}"
    [[ $output == *'names is missing'* ]]
}
