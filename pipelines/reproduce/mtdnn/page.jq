# The second paper's results as Markdown: all of them, or with `--arg part claims|method|tables` one part.
#
#   jq -rs -L pipelines/reproduce -f pipelines/reproduce/mtdnn/page.jq man/results/mtdnn/small/*.json
include "format";
include "mtdnn/tables";

# `contrast` is one of figures.jq's, which should be `above` or `below` a bar for each task.
def claims:
    {contrast: "clean_lead", above: [0, 0], clean: true,
     claim: "MT-DNN is more accurate than a model trained on one task.",
     test: "Its lead on clean pairs should be above 0.", paper: "1.1; 1.5"},
    {contrast: "loss", above: [0.4205 / 2, 0.3224 / 2],
     claim: "Two swaps cost MT-DNN much of its accuracy.",
     test: "The loss should be above half of the paper's.", paper: "42.05; 32.24"},
    {contrast: "smaller_loss", above: [0, 0],
     claim: "MT-DNN loses less than the single-task model.",
     test: "That model's loss less MT-DNN's should be above 0.", paper: "8.55; 17.66"},
    {contrast: "gain", above: [0, 0],
     claim: "The ScRNN restores accuracy.",
     test: "Its gain should be above 0.", paper: "36.75; 25.94"},
    {contrast: "gain_beyond_half", above: [0, 0],
     claim: "It restores most of what was lost.",
     test: "Its gain less half of the loss should be above 0.", paper: "15.7; 9.8"},
    {contrast: "clean_cost", below: [0.01, 0.01], clean: true,
     claim: "It does next to no harm to clean pairs.",
     test: "Its cost should be below 1.", paper: "0.1; 0.3"},
    {contrast: "lead_over_checker", above: [0, 0],
     claim: "It does better than a general spelling corrector.",
     test: "Its lead over the careful corrector should be above 0."},
    {contrast: "unknown_share", above: [0.5, 0.5], counted: true,
     claim: "Most of its failures are on words of the domain.",
     test: "Of the pairs that swaps turn wrong behind it, over 50% should have a swap in a word that the Penn Treebank lacks."},
    {contrast: "tuning_gain", above: [0, 0],
     claim: "Training it on the domain would help.",
     test: "The tuned ScRNN's lead should be above 0."};

def verdict_on($claim; $index):
    if $claim.above then {low: (.low - $claim.above[$index]), high: (.high - $claim.above[$index])}
    else {low: ($claim.below[$index] - .high), high: ($claim.below[$index] - .low)} end
    | verdict;

def outcome($claim):
    . as $by_task
    | [[tasks] | to_entries[] | .key as $index | .value as {$task, $title} | $by_task[$task][$claim.contrast]
       | "\($title) **\(verdict_on($claim; $index))**, \(estimate)"
         + if $claim.counted then " of \(.count | count)" else "" end]
    | join("; ") + ".";

# The kinds of swap under which a claim was measured.
def settings_of($claim):
    {contrasts: .contrasts.random, swaps: (if $claim.clean then null else "Random" end)},
    ({contrasts: .contrasts.worst, swaps: "Worst"}
     | select(($claim.clean | not) and any(.contrasts[][$claim.contrast]; .count > 0)));

def claim_list:
    "## Claims", "",
    (claims as $claim
     | "**\($claim.claim)** \($claim.test)" + if $claim.paper then " The paper has \($claim.paper)." else "" end, "",
       (settings_of($claim) | "- \(if .swaps then "\(.swaps): " else "" end)\(.contrasts | outcome($claim))"), "");

def claim_rows:
    (["**Typos against MT-DNN** (SNLI; SciTail)", "", "", ""] | row),
    (claims as $claim | settings_of($claim) | [.contrasts[tasks.task][$claim.contrast]] as $ours
     | [($claim.claim | rtrimstr(".")) + if .swaps then ": \(.swaps | ascii_downcase) swaps" else "" end,
        $claim.paper // "", ($ours | map(.value | percent) | join("; ")),
        ($ours | to_entries | map(.key as $index | .value | verdict_on($claim; $index)) | outcomes)]
     | row);

def method:
    "# TYPOS AGAINST MT-DNN", "",
    "The paper swaps one or two pairs of letters in SNLI and SciTail. It compares BERT fine-tuned on the",
    "task alone, MT-DNN, which first learns GLUE's tasks together, and MT-DNN behind a spelling corrector,",
    "the ScRNN. These figures are from `headgate reproduce mtdnn PROFILE=\(.settings.PROFILE)`.", "",
    "Each claim is one figure, in points of accuracy and at two swaps unless it is about clean pairs, for",
    "SNLI and then SciTail. Differences are taken pair by pair, with a normal 95% interval. The bars that",
    "they must clear are ours.", "",
    "*Random* swaps are those of the paper's text, in any place. *Worst* are those of its code's search,",
    "which keeps each word's first and last letter. The ScRNN ignores the order of the letters between,",
    "so it is all but immune to that search by construction, and the verdicts there flatter it.", "";

def all_tables: claim_list, table_1, table_2, table_3;

add
| $ARGS.named.part as $part
| if $part == "claims" then claim_rows
  elif $part == "method" then method, deviations
  elif $part == "tables" then "# Typos against MT-DNN", "", all_tables
  else method, all_tables, deviations end
