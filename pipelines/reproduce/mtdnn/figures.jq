# From the systems' answers to the figures and examples of results/*.json.

include "format";

def is_right: .pred_label == .label;

# From an edited stream's answers, an object for each pair, from its cases to their records.
def pairs: group_by(.id) | map(INDEX(.case));

# The words of a record that were edited, as they were before.
def edited_words:
    [.clean, .typed | join(" ") | split(" ")] | transpose | map(select(.[0] != .[1])[0]);

# $evaluation is rec-eval's, by case. `right` lists 0 or 1 for each pair, and `broken` the edited
# words of each pair that two swaps turned from right to wrong.
def summary($name; $evaluation; $records):
    ($name | split(".")) as [$task, $system, $mode]
    | ($records | pairs) as $pairs
    | {$task, $system, $mode,
       accuracy: [$evaluation.results[] | select(.group)
                  | {(.group): ({count: .records} + (.accuracy | rounded))}] | add,
       right: ($pairs[0] | with_entries(.key as $case
                  | .value = [$pairs[][$case] | if is_right then 1 else 0 end])),
       broken: [$pairs[] | select(.clean | is_right)["swap-2"] | select(is_right | not) | edited_words]};

def accuracies: {accuracy: (reduce .[] as $s ({}; .[$s.mode][$s.task][$s.system] = $s.accuracy))};

# The mean of one number for each pair, with the normal 95% interval. That is taken as if two more
# pairs had given $least and $most, or it would have no width where all pairs agree.
def mean_within($least; $most):
    (. + [$least, $most]) as $padded
    | ($padded | add / length) as $centre
    | (1.96 * ($padded | (map(pow(. - $centre; 2)) | add | sqrt) / length)) as $margin
    | {count: length, value: (if length > 0 then add / length | rounded else null end),
       low: ([$centre - $margin, $least] | max | rounded), high: ([$centre + $margin, $most] | min | rounded)};

# A weighted sum of accuracies, taken pair by pair. A term is [weight, system, case].
def contrast($terms):
    [$terms[] as [$weight, $system, $case] | .[$system].right[$case] | map(. * $weight)]
    | ($terms | map(.[0] | fabs) | add / 2) as $reach
    | transpose | map(add) | mean_within(-$reach; $reach);

# $words has the Penn Treebank's words, one a line.
def contrasts($words):
    ($words | split("\n") | INDEX(.)) as $known
    | reduce .[] as $s ({}; .[$s.mode][$s.task][$s.system] = $s)
    | {contrasts: map_values(map_values({
        clean_lead: contrast([[1, "multi", "clean"], [-1, "single", "clean"]]),
        loss: contrast([[1, "multi", "clean"], [-1, "multi", "swap-2"]]),
        smaller_loss: contrast([[1, "single", "clean"], [-1, "single", "swap-2"],
                                [-1, "multi", "clean"], [1, "multi", "swap-2"]]),
        gain: contrast([[1, "scrnn", "swap-2"], [-1, "multi", "swap-2"]]),
        gain_beyond_half: contrast([[1, "scrnn", "swap-2"], [-0.5, "multi", "swap-2"],
                                    [-0.5, "multi", "clean"]]),
        clean_cost: contrast([[1, "multi", "clean"], [-1, "scrnn", "clean"]]),
        lead_over_checker: contrast([[1, "scrnn", "swap-2"], [-1, "careful", "swap-2"]]),
        tuning_gain: contrast([[1, "tuned", "swap-2"], [-1, "scrnn", "swap-2"]]),
        unknown_share: (.scrnn.broken | map(if all($known[.]) then 0 else 1 end) | mean_within(0; 1))}))};

def example: {label: .label, answer: .pred_label, clean, typed, read: [.text, .text2]};

# The first pair that one swap breaks, and the first that takes two.
def fooled:
    pairs | map(select(.clean | is_right))
    | (map(.["swap-1"] | select(is_right | not) | {swaps: 1} + example) | .[:1])
      + (map(select(.["swap-1"] | is_right)["swap-2"] | select(is_right | not) | {swaps: 2} + example) | .[:1]);

# The first three pairs that one swap breaks.
def unsaved:
    pairs | map(select(.clean | is_right)["swap-1"] | select(is_right | not) | example) | .[:3];
