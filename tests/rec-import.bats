load helpers

# imported FIELDS OPTION...: the fields of each imported row, as a JSON list a line.
imported() {
    rec-import "${@:2}" | rec-export | jq -c "[$1]"
}

@test "a spreadsheet's CSV: byte-order mark, CRLF, quotes, a line break in a cell" {
    printf '\xef\xbb\xbftext,label\r\n"slow, but ""fun""\r\noverall",pos\r\n5" disk,neg' >a.csv
    run -0 imported .id,.seq,.text,.label a.csv
    [[ $output == '[1,[1,0],"slow, but \"fun\"\noverall","pos"]
[2,[2,0],"5\" disk","neg"]' ]]
}

@test "a title, another separator, other case, padding and empty rows change nothing" {
    printf 'review,stars\ngood one,5\nbad,1\n' | rec-import --text review --label stars | rec-export >expected
    for table in 'Reviews, 2024\n\n REVIEW ;Stars;\ngood one;5;\n;;\n\nbad;1;' \
        'sep=|\nreview|stars\ngood one|5\nreview|stars\nbad|1\n' \
        'review, stars\ngood one, 5\n"bad", 1\n' '"review"\t"stars"\n"good one"\t5\n"bad"\t1\n'; do
        printf '%b' "$table" | gzip >a.csv.gz
        rec-import --text review --label stars a.csv.gz | rec-export | cmp - expected
    done
}

@test "GLUE's quotes are text, and swallow no row" {
    printf 'sentence\tlabel\n"open\t0\nshut"\t1\n"all of it"\t1\n' >a.tsv
    run -0 --separate-stderr imported .text a.tsv
    [[ $output == '["\"open"]
["shut\""]
["\"all of it\""]' ]]
    printf 'sentence\tlabel\n"open\t0\nshut"\t1\n' >a.tsv
    [[ $(imported .label a.tsv) == $'["0"]\n["1"]' ]]
}

@test "a spreadsheet's TSV is unquoted, and a doubtful one is reported" {
    run -0 imported .text < <(printf 'text\tlabel\nplain\t0\n"a ""b"" c"\t1\n')
    [[ $output == $'["plain"]\n["a \\"b\\" c"]' ]]
    run -0 imported .text < <(printf 'text\tlabel\n"two\nlines"\t1\n')
    [[ $output == '["two\nlines"]' ]]
    printf 'text\tlabel\n"either"\t1\n' >a.tsv
    run -0 --separate-stderr imported .text a.tsv
    [[ $output == '["\"either\""]' && $stderr == *"line 2"*"--quotes csv"* ]]
    run -0 imported .text --quotes csv a.tsv
    [[ $output == '["either"]' ]]
}

@test "columns by number, pairs, joins and groups; rows run on over files" {
    printf '3,Title,body,q\n4,,only,q\n' >a.csv
    run -0 imported .seq[0],.text,.text2,.label,.group --text 2+3,4 --label 1 --group 4 a.csv a.csv
    [[ ${lines[0]} == '[1,"Title body","q","3","q"]' && ${lines[3]} == '[4,"only","q","4","q"]' ]]
    printf 'sentence,label\nfine,1\n' >b.csv
    run -0 --separate-stderr imported .text --text 1 b.csv
    [[ $output == '["fine"]' && $stderr == *--no-header* ]]
    [[ $(imported .text --text 1 --no-header b.csv) == $'["sentence"]\n["fine"]' ]]
}

@test "plain and labelled lines" {
    [[ $(printf 'text, he said\n\n "b"\r\n' | imported .text) == $'["text, he said"]\n[" \\"b\\""]' ]]
    [[ $(printf '\na\n' | imported .text --keep-empty) == $'[""]\n["a"]' ]]
    [[ $(echo '1 a fine film' | imported .label,.text --format label-text) == '["1","a fine film"]' ]]
    run -0 imported .text </dev/null
    [[ $output == '' ]]
}

@test "JSON Lines keep their types, and may leave a label out" {
    run -0 imported '.id,.text,.label,.meta' --text Body --label y <<'END'
{"id":"x","body":"\ud83d\ude00\u00e9","y":1,"meta":{"big":12345678901234567890123,"list":[0.5,NaN]}}
{"body":7}
END
    [[ $output == '["x","😀é",1,{"big":"12345678901234567890123","list":[0.5,null]}]
[2,"7",null,null]' ]]
    run -1 rec-import --label typo -o out <<<'{"text":"a"}'
    [[ $output == *'no row has a column "typo"'* ]]
}

@test "near-copies share a source, which never changes, and other texts do not" {
    printf '%s\n' "It's GOOD, École!" 'it s good — école' 'It is good' ':)' ':(' | imported .source >sources
    [[ $(uniq sources | wc -l) == 4 && $(sort -u sources | wc -l) == 4 ]]
    [[ $(echo hi | imported .source) == '["2a2300bbd7ea6e9a"]' ]]
    [[ $(printf 'a b,c\na,b c\n' | imported .source --text 1,2 | uniq | wc -l) == 2 ]]
}

@test "columns named like the pipeline's fields are neither lost nor taken over in silence" {
    printf 'body,text,source,seq,error,score,x,x,input_error\nb,t,web,9,none,5,1,2,3\n' >a.csv
    run -0 --separate-stderr imported 'del(.source)' --text body a.csv
    [[ $output == '[{"id":1,"seq":[1,0],"text":"b","input_text":"t","input_source":"web","input_seq":"9","input_error":"none","score":"5","input_score":"5","x":"1","x_8":"2","input_error_9":"3"}]' ]]
    [[ $stderr == *input_error* && $stderr == *advnet-predict* ]]
    run -0 imported .source,.error,.score,.input_score --restore <<<$'text,source,error,score,label\nt,s,bad,5,1'
    [[ $output == '["s","bad",5,null]' ]]
}

@test "other encodings are named, or refused with the line" {
    printf 'text,label\ncafé,1\n' >a.csv
    for encoding in windows-1252 utf-16; do
        iconv -f utf-8 -t $encoding a.csv | gzip >b.csv.gz
        [[ $(imported .text --encoding $encoding b.csv.gz) == '["café"]' ]]
        run -1 rec-import b.csv.gz -o out
        [[ $output == *"b.csv.gz: line "[12]*--encoding* ]]
    done
    run -1 rec-import --encoding ascii a.csv -o out
    [[ $output == *"line 2: the text is not valid ascii" ]]
    run -2 rec-import --encoding klingon a.csv -o out
    seq -f '😀é%g' 40000 >long.txt
    iconv -f utf-8 -t utf-16 long.txt | rec-import --encoding utf-16 | rec-export --format text | cmp - long.txt
}

@test "a bad file is refused with its line and the cause" {
    while IFS='|' read -r name contents message; do
        printf '%b' "$contents" >"$name"
        run -1 rec-import "$name" -o out
        [[ $output == *"$name: $message"* && ! -e out ]]
    done <<'END'
a.csv|body,y\na,1\n|line 1: no column "text" among "body", "y"
a.csv|text,text\na,b\n|line 1: columns 1 and 2 are both named
a.csv|text,label\n"a\nb",1\nc,d,1\n|line 4: 3 columns where the table has 2
a.csv|text,label\n"a,1\nb,0\n|line 2: a quote is never closed
a.csv|text,label\n"a" b,1\n|line 2: text follows a closing quote
a.csv|text,label\ra,1\r|line 1: lines end with a bare CR
a.jsonl|{"text":"a"}\n{"text":"a",}\n|line 2: not valid JSON
a.jsonl|{"text":null}\n|line 1: the text is null
a.json|[{"text":"a"}]\n|line 1: expected one JSON object a line: convert a list with jq
a.parquet|PAR1\x15\x04|line 1: this is Parquet: convert it with
a.xlsx|PK\x03\x04\x14|line 1: this is an xlsx workbook
END
}

@test "with --keep-going a bad row is an error record that holds the line" {
    printf 'text,label\n"open,1\n\xff,1\none\n"fine",0\n' >a.csv
    run -0 --separate-stderr imported '.seq[0],.input,.text,(.error//""|test("a.csv: line"))' --keep-going a.csv
    [[ $output == '[1,"\"open,1",null,true]
[2,"\\xff,1",null,true]
[3,"one",null,true]
[4,null,"fine",false]' ]]
    [[ $stderr == *"3 of 4 rows"* ]]
    printf '\xff\xfe\nfine\n' | imported .text --format text --keep-going >out
    [[ $(<out) == $'[null]\n["fine"]' ]]
}

@test "a row past the limit is named, and --keep-going reads on after it" {
    { head -c 17M /dev/zero | tr '\0' a && printf '\nnext\n'; } >long.txt
    run -1 rec-import long.txt -o out
    [[ $output == *"line 1: the row is longer than the limit of 16 MiB" ]]
    [[ $(imported .text --keep-going long.txt) == $'[null]\n["next"]' ]]
}
