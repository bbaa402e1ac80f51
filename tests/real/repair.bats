load ../helpers

SHARED=${DATA_DIR:-$ROOT/../shared/data}

setup_file() {
    headgate corrector OUT="$BATS_FILE_TMPDIR"
}

correct() { scrnn-correct --corrector "$BATS_FILE_TMPDIR/english.safetensors"; }
english() { printf '%s\n' "$1" | rec-import --format text | correct | rec-export --format text; }

@test "the English corrector repairs by context" {
    [ "$(english 'Great (relaly!) film, 9/10.')" = 'Great (really!) film, 9/10.' ]
    [ "$(english 'this is a very god movie')" = 'this is a very good movie' ]
    [ "$(english 'a ta×ing and terr ible film withno g00d acting')" = 'a taxing and terrible film with no good acting' ]
    [ "$(english "It deosn’t mttaer in waht oredr")" = "It doesn’t matter in what order" ]
}

@test "the English corrector leaves jargon, names, chat and coinages alone" {
    for text in 'restart etcd on the GKE node' 'an unputdownably overdirected melodrama' \
        'Ask Ms Okonjo or Mr Kowalczyk at jon.smiht@exmaple.org, or see https://exmaple.com/teh' \
        'the wifi is slow tbh' 'pls come sooo soon' 'it is muy good' 'I realise that Priya left' \
        'no es un problema para nosotros' \
        'my favourite colour, her favorite color'; do
        [ "$(english "$text")" = "$text" ]
    done
}

@test "the English corrector fixes most typos in news, and breaks under a word in a thousand" {
    news=$SHARED/ptb/ptb-cased.valid.txt.gz
    [ -f "$news" ] || skip "no $news"
    rec-import --format text "$news" | perturb --attack char-swap,char-substitute | correct |
        rec-eval repair --resamples 0 --format json |
        holds '.results[0] | .fixed.value > 0.75 and .broken.value < 0.001'
}

# changes_at_most SHARE < stream
changes_at_most() {
    correct | rec-export --fields corrections |
        holds -s "length > 3000 and (map(select(.corrections != [])) | length) <= $1 * length"
}

@test "the English corrector changes few text messages, and next to no German or Spanish" {
    [ -d "$SHARED/sms-spam" ] || skip "no data in $SHARED"
    rec-import "$SHARED/sms-spam/train.csv.gz" | rec-export | jq -c 'select(.label == "ham")' |
        rec-import --format jsonl | changes_at_most 0.12
    rec-import "$SHARED/germeval2018/train.csv.gz" | changes_at_most 0.02
    rec-import "$SHARED/hatecheck/es.csv.gz" | changes_at_most 0.03
}

@test "the English corrector repairs scrambled English, whatever words are put around it" {
    for extra in 'lol u r sooo tbh' 'und das ist nicht' 'muy bien pero'; do
        [ "$(english "$extra tihs mvoie is a trreible wsate of tmie $extra")" = \
            "$extra this movie is a terrible waste of time $extra" ]
    done
}
