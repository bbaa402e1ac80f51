# Turns perturb's records into those of an edited stream: see attack.mk.

def as_case($case):
    {id, label: .label, case: $case, text, text2,
     clean: [.original // .text, .original2 // .text2], typed: [.text, .text2]};

def unedited: .text = (.original // .text) | .text2 = (.original2 // .text2);

# A search may swap twice in one word, which then differs in more than two neighbouring places.
def is_one_swap($old; $new):
    [[$old, $new | explode] | transpose | to_entries[] | select(.value[0] != .value[1]).key]
    | last - first == 1;

def is_one_edit:
    .words_changed == 1 and (.attack != "swap" or ((.edits + .edits2)[0] | is_one_swap(.[1]; .[2])));

# The search is greedy and stops at its first success, so its first round is the whole search for
# one edit.
def cases_of_search:
    (select(.attack == "swap") | unedited | as_case("clean")),
    (if is_one_edit then . else unedited end | as_case(.attack + "-1")),
    as_case(.attack + "-2");
