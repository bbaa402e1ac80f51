#!/usr/bin/env bats
load helpers

stream() { jq -cn "$@" | rec-import --restore --format jsonl; }
numbers() { rec-plot "${@:1:$#-1}" --format json | holds "debug | ${*: -1}"; }

# The texts of a well-formed SVG that holds only shapes and finite numbers, a line each.
texts() {
    python3 -c '
import re, sys, xml.etree.ElementTree as tree
for element in tree.parse(sys.stdin.buffer).iter():
    tag = element.tag.removeprefix("{http://www.w3.org/2000/svg}")
    assert tag in "svg title g text path rect polyline polygon".split(), tag
    assert not re.search("nan|inf|href|url", str(element.attrib)), element.attrib
    if tag == "text":
        print(element.text)'
}

@test "rec-plot: lines and bars are means, with intervals that go by source" {
    stream 'range(200) | {source: "s\(.)", x: 1, y: (. % 4 == 0)}, {source: "s\(. % 2)", x: 0, y: .}' >in.hgs
    # The normal interval of 50 in 200 is 0.19 to 0.31. Two sources can give only their own means.
    numbers lines --x x --y y '.traces[0].points | map([.x, .count, .value]) == [[0, 200, 99.5], [1, 200, 0.25]]
        and .[0].low == 99 and .[0].high == 100
        and (.[1].low - 0.19 | fabs) < 0.012 and (.[1].high - 0.31 | fabs) < 0.012' <in.hgs
    numbers bars --x x --y y --resamples 0 '.traces[0].points | map([.x, .low]) == [["1", null], ["0", null]]' <in.hgs
    rec-select --where x=1 <in.hgs | rec-plot bars --x x --y y --percent | texts >shown
    grep -x '1 (200)' shown
    grep -x '25.0%' shown
}

@test "rec-plot: points, bands and given intervals land where the axes say" {
    stream '{x: 0, y: 0.5, l: 0.25, h: 1}, {x: 10, y: 0, l: null, h: null}' >in.hgs
    rec-plot lines --x x --y y --low l --high h --y-range 0,1 <in.hgs >plot.svg
    [[ $(<plot.svg) =~ M([0-9]+)\ ([0-9]+)H([0-9]+)V([0-9]+)H[0-9]+z ]]
    read -r left top right bottom <<<"${BASH_REMATCH[*]:1}"
    grep -F "points='$left.0,$(((top + bottom) / 2)).0 $right.0,$bottom.0'" plot.svg
    grep -F "points='$left.0,$top.0 $right.0,$bottom.0 $right.0,$bottom.0 $left.0,$((top + (bottom - top) * 3 / 4))." plot.svg
    run -1 rec-plot lines --x x --y y --low l --high h < <(stream '1, 2 | {x: 0, y: ., l: 0, h: 3}')
    [[ $output == *"records 1 and 2 share one" ]]
}

@test "rec-plot: stacked bars add up, and the total's interval knows that the parts offset each other" {
    stream 'range(40) | {source: "s\(.)", x: "a"} + ({part: "p", y: (. % 2)}, {part: "q", y: (1 - . % 2)})' >in.hgs
    numbers bars --x x --y y --by part --stack '.traces | map(.series) == ["p", "q", null]
        and (map(.points[0]) | map(.value) == [0.5, 0.5, 1] and .[0].low < 0.4 and .[2].low > 0.999)' <in.hgs
    rec-plot bars --x x --y y --by part --stack <in.hgs | grep -oE "<rect x='[0-9.]+'[^>]*width='170.0'" >rects
    awk -F"'" 'NR == 1 { first = $2 } END { exit !(NR == 2 && $2 - first == 170) }' rects
}

@test "rec-plot: a histogram's bins hold every record once, in each series" {
    stream 'range(10) | {n: ., real: (. / 10), odd: (. % 2 == 1)}' >in.hgs
    numbers histogram --x n --bins 4 '.traces[0].points | map([.x, .count])
        == [[-0.5, 3], [2.5, 3], [5.5, 3], [8.5, 1], [11.5, 0]]' <in.hgs
    numbers histogram --x real --bins 3 --by odd '.traces | map([.series, [.points[].value]])
        == [["false", [0.4, 0.2, 0.4, 0]], ["true", [0.2, 0.4, 0.4, 0]]]' <in.hgs
    numbers histogram --x real --bins 1 --x-range 0.15,0.45 '.traces[0].points[0].value == 0.3' <in.hgs
    rec-plot histogram --x n --by odd <in.hgs | texts | grep -x 'odd = true (5)'
}

@test "rec-plot: a cdf is exact at its steps, and its size does not follow the stream's" {
    stream '3, 1, 1, 2 | {x: .}' | numbers cdf --x x '.traces[0].points | map([.x, .value]) == [[1, 0.5], [2, 0.75], [3, 1]]'
    stream 'range(5000) | {x: (. + 1)}' >in.hgs
    numbers cdf --x x '.traces[0].points | length <= 402 and last.value == 1
        and all(.value * 5000 - .x | fabs < 1e-6)' <in.hgs
    (($(rec-plot cdf --x x <in.hgs | wc -c) < 10000))
}

@test "rec-plot: a sample is seeded, even and owned up to" {
    stream 'range(3000) | {x: ., y: .}' >in.hgs
    numbers scatter --x x --y y --sample 300 '.traces[0].points | map(.x) | (unique | length) == 300
        and (add / 300 - 1500 | fabs) < 150' <in.hgs
    rec-plot scatter --x x --y y <in.hgs >plot.svg
    texts <plot.svg | grep -x 'A sample of 1000 of 3000 records.'
    rec-plot scatter --x x --y y <in.hgs | cmp - plot.svg
    run -1 cmp <(rec-plot scatter --x x --y y --seed 2 <in.hgs) plot.svg
}

@test "rec-plot: tsne separates what the lists separate, and a text's own variants do not vote" {
    stream 'range(48) as $i | range(4) | {source: "s\($i)", class: ($i % 2), coin: ($i / 2 | floor % 2),
        mask: [10 * ($i % 2), ($i * $i * 7 | sin), ($i * $i * 3 | cos)]}' >in.hgs
    numbers tsne --by class --shape coin '.neighbours | .class.accuracy.value == 1
        and .class.chance == 0.5 and .coin.accuracy.value < 0.7 and .coin.count == 192' <in.hgs
    equal <(rec-plot tsne --sample 40 <in.hgs) <(rec-plot tsne --sample 40 <in.hgs)
}

@test "rec-plot: masks are averaged by panel, in the model's rows" {
    stream '{k: "a", mask: [1, 0, 1, 1]}, {k: "b", mask: [0, 0, 0, 1]}, {k: "a", mask: [1, 0, 0, 1]}' >in.hgs
    numbers masks --by k --heads 2 '.traces | map([.panel, [.points[].value]])
        == [["a", [1, 0, 0.5, 1]], ["b", [0, 0, 0, 1]]]' <in.hgs
    run -2 rec-plot masks <in.hgs
    [[ $output == *"give --heads"* ]]
    M=$DATA/models/bert
    echo 'A fine film.' | rec-import | tokenize --model "$M" | bert-gate-opt --model "$M" >one.hgs
    rec-plot masks <one.hgs >plot.svg
    rec-plot masks --heads "$(jq .num_attention_heads "$M/config.json")" <one.hgs | cmp - plot.svg
    # One more is the legend's.
    (($(grep -o "#00875f" plot.svg | wc -l) == $(rec-export one.hgs | jq '.mask | add') + 1))
}

every_kind() {
    local kind
    for kind in {lines,bars,scatter}' --x x --y y' {histogram,cdf}' --x x' tsne 'masks --heads 1'; do
        # shellcheck disable=SC2086
        rec-plot $kind "$@" <in.hgs | texts
    done
}

@test "rec-plot: users' text stays text" {
    odd='</text><script>&'\''"'
    stream --arg odd "$odd" '{x: 1, y: 1, mask: [1], k: "\($odd)\u202e\u0000"}, {error: "bad"}' >in.hgs
    every_kind --by k --title "$odd"$'\xff' --x-label "$odd" >shown
    (($(grep -cxF "$odd�" shown) == 7 && $(grep -c 'Error records left out: 1' shown) == 7))
    grep -F "$odd‹U+202E›‹U+0000›" shown
}

@test "rec-plot: equal, tiny and huge numbers give finite pictures" {
    for values in '0, 0' '5e-324, 0' '1e30, -1e30' '1e15, 1e15 + 1' '-3, -3.0000000001'; do
        stream "$values | {x: ., y: ., mask: [.]}" >in.hgs
        every_kind >shown
        (($(wc -l <shown) < 200))
    done
}

@test "rec-plot: wrong usage and bad records are named, and leave no file" {
    stream 'range(30) | {x: ., word: "w", mask: [range(. + 1)]}' >in.hgs
    while IFS='|' read -r status arguments message; do
        # shellcheck disable=SC2086
        run "-$status" rec-plot $arguments -o plot.svg <in.hgs
        [[ $output == *"$message"* && ! -e plot.svg ]]
    done <<'END'
2|pie|name one kind of plot
2|lines --x x|lines needs --y
2|cdf --x x --stack|cdf has no use for --stack
2|lines --x x --y x --low x|needs --high
2|cdf --x x --x-range 1,0|two rising numbers
2|cdf --x x --mark high|--mark takes
1|cdf --x word|record 1: "word" is not a finite number
1|cdf --x score|no "score": pipe through
1|cdf --x x --by typo|--by: no record has "typo"
1|lines --x x --y x --low l --high h|--low: no record has "l"
1|cdf --x x --by x|--by takes up to 24 groups
1|tsne|"mask" has 2 values, not 1 as before
END
    run -1 rec-plot cdf --x x < <(head -c -3 in.hgs)
    run -1 rec-plot cdf --x x < <(rec-select --head 0 <in.hgs)
    [[ $output == *"nothing to plot"* ]]
}
