# Compares JSON Lines on stdin with the goldens of tests/oracle/encoder.py, row for row.
# shellcheck shell=bash disable=SC2016

# logits_match GOLDEN TOLERANCE: and the class is the same wherever the margin exceeds 0.05.
logits_match() {
    holds -s --slurpfile golden "$1" --argjson tolerance "$2" '
        if length != ($golden[0] | length) then error("the row counts differ") else . end
        | [., $golden[0]] | transpose
        | {error: map([.[].logits] | transpose[] | .[0] - .[1] | fabs) | max,
           changed: map(.[0].pred as $pred | .[1].logits
                        | select((sort | .[-1] - .[-2] > 0.05) and .[$pred] != max)) | length}
        | debug | .error <= $tolerance and .changed == 0'
}

# masks_match GOLDEN GATING: 99% of heads agree, and their raw gates lie within 0.001 on average.
masks_match() {
    holds -s --slurpfile golden "$1" --arg gating "$2" '
        def mean: add / length;
        if length != ($golden[0] | length) then error("the row counts differ") else . end
        | [., ($golden[0] | map(.[$gating] | .mask |= (explode | map(. - 48))))] | transpose
        | {agreement: map([.[].mask] | transpose[] | if .[0] == .[1] then 1 else 0 end) | mean,
           error: map([.[].gates] | transpose[] | .[0] - .[1] | fabs) | mean}
        | debug | .agreement >= 0.99 and .error <= 0.001'
}
