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
    [[ $(printf 'Kritik,Note\na,1\nb,2\nc,3\n' | imported .label --text 1 --label 2) == $'["1"]\n["2"]\n["3"]' ]]
}

@test "plain and labelled lines" {
    [[ $(printf 'text, he said\n\n "b"\r\n' | imported .text) == $'["text, he said"]\n[" \\"b\\""]' ]]
    [[ $(printf '\na\n' | imported .text --keep-empty) == $'[""]\n["a"]' ]]
    [[ $(echo '1 a fine film' | imported .label,.text --format label-text) == '["1","a fine film"]' ]]
    run -0 imported .text </dev/null
    [[ $output == '' ]]
}

@test "a table with no telling name is read as one, or refused, and never taken for lines of text" {
    for table in 'text,stars\ngood,5\n' 'Reviews\n\nlabel;text\n1;good\n' '"stars"|"sentence"\n5|good' 'text\n"good"\n"a ""b"""\n'; do
        [[ $(printf '%b' "$table" | imported .text | sed -n 1p) == '["good"]' ]]
    done
    for table in 'review,stars\n"good, really",5\n' 'review, mood\ngood, up\n' 'a\tb\ngood\tup\n' 'review\ngood\n' \
        'good one,1\nbad one,0\n' 'Our reviews\nfoo;bar\ngood;up\nbad;down\n' '__label__up good\n' "$(seq -f '1 film %g' 10)" \
        '// saved\n{"text":"a"}\n{"text":"b"}\n'; do
        printf '%b' "$table" >a.txt
        run -1 rec-import a.txt -o out
        [[ $output == *'a.txt: line '*'--format text'* ]]
        rec-import --format text a.txt -o out
    done
    for first in review,stars bad,1; do
        run -1 rec-import -o out < <(echo $first && sleep 0.2 && echo good,5)
    done
    for prose in 'Well, no.\nYes, he said, twice\nNo, 3,000\n' '\tOne\n\ttwo\n\tthree\n' 'good,bad\n' \
        'Hi\na|BR|b\nc|BR|d|BR|e\nf|BR|g\n' '[PAD]\n[{x}]\n'; do
        printf '%b' "$prose" | rec-import | rec-export --format text | cmp - <(printf '%b' "$prose")
    done
}

@test "lines may end with a bare CR, and a stray one in other files is text" {
    [[ $(printf 'text,label\r"a\rb",1\r"c\nd\ne",0\r\n' | gzip | imported .text,.label) == $'["a\\nb","1"]\n["c\\nd\\ne","0"]' ]]
    [[ $(printf '{"text":"a"}\r{"text":"b"}' | imported .text) == $'["a"]\n["b"]' ]]
    [[ $(printf 'a\rb\rc\nd\ne\n' | imported .text) == $'["a\\rb\\rc"]\n["d"]\n["e"]' ]]
    seq -f 'line %g' 200000 >long.txt
    tr '\n' '\r' <long.txt | iconv -t utf-16 >mac.txt
    rec-import --encoding utf-16 mac.txt | rec-export --format text | cmp - long.txt
}

@test "the first row may hold a quoted line break, be it a header or not" {
    for separator in ',' ';' $'\t'; do
        printf '"My\r\nreview"%s"Stars\r\n(of 5)"\r\ngood%s5\r\n' "$separator" "$separator" >a.csv
        [[ $(imported '.text,.["Stars\n(of 5)"]' --text 'my review' a.csv) == '["good","5"]' ]]
    done
    [[ $(printf '"a\nb",1\nc,0\n' | imported .text,.label --text 1 --label 2) == $'["a\\nb","1"]\n["c","0"]' ]]
    [[ $(printf '"a\t1\nb"\t0\n' | imported .text --text 1) == $'["\\"a"]\n["b\\""]' ]]
}

@test "JSON objects may be in arrays, laid out in any way" {
    printf '%s\n' '{"text":"a ]} \" \\","x":[{"y":1}]}' '{"text":"b"}' >a.jsonl
    rec-import a.jsonl | rec-export >expected
    for layout in -s -cs -S; do
        { printf '\xef\xbb\xbf' && jq $layout . a.jsonl; } >a.json
        rec-import a.json | rec-export | cmp - expected
        rec-import <a.json | rec-export | cmp - expected
    done
    run -0 imported .text <<<'[]'
    [[ $output == '' ]]
    [[ $(imported .id,.text --keep-going <<<'[{"text":"a"},null,{"text":x,"id":"c"},{"text":"d"}]') == $'[1,"a"]\n[2,null]\n["c",null]\n[4,"d"]' ]]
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
a.csv|text,label\ra,1\rb\r|line 3: 1 column where
a.csv|type,body\ntext,hello\nimage,cat\n|line 1: no column "text" among "type", "body"
a.jsonl|{"text":"a"}\n{"text":"a",}\n|line 2: not valid JSON
a.jsonl|{"text":null}\n|line 1: the text is null
a.json|[{"text":"a"},\n{"text":"b"}|line 2: the array is never closed
a.json|[{"text":"a"},{"text":"b|line 1: the object is never closed
a.json|[{"text":"a"}{"text":"b"}]|line 1: not valid JSON: expected a comma
a.json|[{\n"text":"a"\n},\n{"text":x}]|line 4: item 2: not valid JSON
a.txt|["a","b"]\n|line 1: item 1: expected an object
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

@test "an error record keeps the row's id wherever that can be read" {
    { printf '%s\n' $'\x1f\x8b\x08' '{"text":"\ud83d","id":"a"}' $'{"text":"\xff","x":{"id":0},"id":"b"}' '{"id":"c","text":"cut' \
        '{"ID":40}' '{"id":12' '{"id":["g"]}' && jq -cn '{id: "h"} + ([range(5000) | {"k\(.)": 0}] | add)'; } |
        imported '.id,has("error")' --format jsonl --keep-empty --keep-going >out
    [[ $(jq -sc 'map(select(.[1])[0])' out) == '[1,"a","b","c",40,6,7,"h"]' ]]
    [[ $(printf 'key,text\nx,a,b\ny,\xff\n"z,c\n' | imported .id --id key --keep-going) == $'["x"]\n["y"]\n[3]' ]]
}

@test "a row past the limit is named, and --keep-going reads on after it" {
    { head -c 17M /dev/zero | tr '\0' a && printf '\nnext\n'; } >long.txt
    run -1 rec-import long.txt -o out
    [[ $output == *"line 1: the row is longer than the limit of 16 MiB" ]]
    [[ $(imported .text --keep-going long.txt) == $'[null]\n["next"]' ]]
}
