load ../helpers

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

@test "the English corrector leaves jargon, names and coinages alone" {
    for text in 'restart etcd on the GKE node' 'an unputdownably overdirected melodrama' \
        'Ask Ms Okonjo or Mr Kowalczyk at jon.smiht@exmaple.org, or see https://exmaple.com/teh' \
        'my favourite colour, her favorite color'; do
        [ "$(english "$text")" = "$text" ]
    done
}

@test "the English corrector fixes most typos in news, and breaks under a word in a thousand" {
    news=${DATA_DIR:-$ROOT/../shared/data}/ptb/ptb-cased.valid.txt.gz
    [ -f "$news" ] || skip "no $news"
    rec-import --format text "$news" | perturb --attack char-swap,char-substitute | correct |
        rec-eval repair --resamples 0 --format json |
        jq -e '.results[0] | .fixed.value > 0.75 and .broken.value < 0.001'
}
