load helpers

awkward() {
    rec-import --restore --keep-going 2>/dev/null <<'END'
{"text":"plain","label":"1"}
{"text":"a\ttab, \"quotes\"; and\r\nlines\n","text2":"pair","score":0.25,"flagged":true}
{"id":"007","text":"=SUM(A1)","note":"1.50","edits":[[3,"a","b"]]}
{"text":"'=quoted","original":"12","group":"g"}
not JSON
{"text":""}
{"text":"-1 is \u001b[31mred\u009b \u0000","@name":"@cell"}
END
}

@test "each format comes back unchanged through rec-import, with no options" {
    awkward >a.hgs
    rec-export a.hgs >expected
    for format in jsonl csv tsv; do
        rec-export --format $format a.hgs | rec-import 2>messages | rec-export | diff expected -
        [[ ! -s messages ]]
    done
}

@test "chosen fields come back too, even a lone empty one" {
    awkward | rec-select --where error= >a.hgs
    for format in csv tsv; do
        rec-export --format $format --fields text -o a.$format a.hgs
        rec-import --restore a.$format | rec-export --fields text | diff - <(rec-export --fields text a.hgs)
    done
}

@test "Python reads the CSV, and no cell can start a formula" {
    awkward | rec-export --format csv -o a.csv
    python3 - <<'END'
import csv
with open("a.csv", newline="", encoding="utf-8") as lines:
    rows = list(csv.reader(line.replace("\0", "") for line in lines))
assert len(rows) == 8 and len({len(row) for row in rows}) == 1
assert not any(cell.startswith(tuple("=+-@\t\r")) for row in rows for cell in row)
assert [row[3] for row in rows[2:4]] == ['a\ttab, "quotes"; and\r\nlines\n', "'=SUM(A1)"]
END
}

@test "full-width formulas are shielded too, and import removes no apostrophe but ours" {
    printf '%s\n' ＝1+1 ＋a －a ＠a '　=a' "'＝a" 'Ａ' | rec-import --format text -o a.hgs
    run -0 --separate-stderr rec-export --format csv --fields text --no-header a.hgs
    [[ ${lines[*]} == "'＝1+1 '＋a '－a '＠a '　=a ''＝a Ａ" && $stderr == *'6 cells'*--restore* ]]
    rec-export --format csv a.hgs | rec-import | rec-export | cmp - <(rec-export a.hgs)
    printf '%s\n' "text,seq,'=x" "'@home,1,'-ish" >theirs.csv
    [[ $(rec-import theirs.csv | rec-export --fields "text,'=x") == "{\"text\":\"'@home\",\"'=x\":\"'-ish\"}" ]]
}

@test "control characters never reach a terminal" {
    awkward >a.hgs
    for format in jsonl csv tsv text; do
        script -qec "rec-export --format $format a.hgs" /dev/null </dev/null >shown
        grep -q 31mred shown
        run -1 env LC_ALL=C grep -a -e $'\e' -e $'\xc2\x9b' shown
    done
}

@test "--fields orders columns, and says what is missing or hidden" {
    run -0 --separate-stderr rec-export --format tsv --fields score,id,typo --no-header < <(awkward)
    [[ ${lines[1]} == $'0.25\t2\t' && $stderr == *'"typo"'*"1 of 7 records are error records"* ]]
    [[ $(awkward | rec-export --fields id | sed -n 5p) == '{"id":5,"error":"rec-import: '* ]]
}

@test "text is one line for each record" {
    awkward | rec-export --format text >out 2>messages
    [[ $(wc -l <out) == 7 && $(sed -n 2p out) == $'a tab, "quotes"; and  lines \tpair' ]]
    grep -q 'became spaces' messages
    rec-import <<<'{"text":"a\tb","last":"c"}' | rec-export --format text --fields text,absent,last >out
    [[ $(<out) == $'a b\t\tc' ]]
}

@test "--provenance lists the stages, and holds nothing that varies" {
    echo a | rec-import --format text | rec-select --head 1 -o a.hgs
    run -0 jq -c '[.stages[].command]' <(rec-export --provenance a.hgs)
    [[ $output == '[["rec-import","--format","text"],["rec-select","--head","1"]]' ]]
    echo a | rec-import --format text | rec-select --head 1 | cmp - a.hgs
}

@test "random texts of awkward characters come back unchanged from short tables" {
    python3 - <<'END'
import json, random, subprocess
draw = random.Random(1)
def text():
    return "".join(draw.choices("\"\"\t\n\r,;'=- a1é[]\\", k=draw.randrange(1, 6)))
def through(command, data):
    return subprocess.check_output(["bash", "-o", "pipefail", "-c", command], input=data)
for _ in range(60):
    rows = [{"text": text(), "note": text() + "x"} for _ in range(draw.randrange(1, 4))]
    stream = through("rec-import", "\n".join(map(json.dumps, rows)).encode())
    for kind in "csv", "tsv":
        back = through(f"rec-export --format {kind} | rec-import | rec-export", stream)
        found = [json.loads(line) for line in back.splitlines()]
        assert [{"text": r["text"], "note": r["note"]} for r in found] == rows, (kind, rows, found)
END
}
