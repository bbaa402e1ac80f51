# The first paper's results as Markdown, from the result files of two profiles:
#
#   --slurpfile small FILES --slurpfile base FILES --arg part claims|method|tables
include "format";
include "tables";
include "claims";

def outcome: if . then "**\(.verdict)**, \(.ours | estimate)" + if .tasks == "" then "" else " (\(.tasks))" end else "-" end;

# Each claim once, in the order of the paper, with its outcome in both runs.
def side_by_side($first; $second):
  ([$first[].claim] | . + ([$second[].claim] - .))[] as $claim
  | {claim: $claim, small: ($first | map(select(.claim == $claim))[0]),
    base: ($second | map(select(.claim == $claim))[0])};

def claim_row:
  [.claim, (.base // .small).paper, ([.small, .base | .ours.value | percent] | join("; ")),
    ([.small, .base | .verdict // "-"] | outcomes)] | row;

def both_tables:
  table(["Claim", "Small", "Base", "Paper, for base"];
    .[] | [.claim, (.small, .base | outcome), (.base // .small).paper]);

def run_section($title):
  "## \($title)", "",
  "`headgate reproduce ias PROFILE=\(.settings.PROFILE)`. Its figures:",
  (.settings.PROFILE as $profile
    | [[1, "masks"], [3, "trajectories"], [4, "active heads"], ["5a", "t-SNE"], ["5b", "of AG News"],
      ["5c", "with attacks"], [6, "confidence"], [7, "layers"], [8, "training size"], [9, "refereeing heads"]]
    | map("[\(.[0]), \(.[1])](ias/\($profile)/figure-\(.[0]).svg)") | join(";\n") + "."), "",
  table_1, table_2, table_3, table_4, table_5, table_6, variations;

($small | gather) as $small | ($base | gather) as $base
| [side_by_side([$small | claim_list]; [$base | claim_list, size_claim($small)])] as $claims
| [side_by_side([$small | further_list]; [$base | further_list])] as $further
| if $part == "claims" then
    (["**Detection** (small; base)", "", "", ""] | row), ($claims[] | claim_row),
    (["**Beyond the paper** (small; base)", "", "", ""] | row), ($further[] | claim_row)
  elif $part == "method" then
    "# DETECTION BY ATTENTION SUBNETWORKS", "",
    "Biju, Sriram, Kumar and Khapra (2022) detect attacks by the attention heads that an input needs.",
    "*Small* is \($small.settings.ENCODER | text) on \($small.tasks | length) tasks, and *base* is \(
      $base.settings.ENCODER | text) on \($base.tasks | length). The paper's figures are for base.", "",
    "Figures are means over the tasks, and a claim about every task fails on one clear exception.",
    "Claims about a figure of the paper rest on SST-2. The encoders are compared at the point of",
    "Figure 8 where the small one has no more examples than the other. Claims about all four baselines",
    "rest on the tasks that have them all, and turn on FreeLB, whose use as a detector is our own guess.", "",
    "The paper does not compare with the classifier's own confidence, which costs nothing. The *default",
    "detector* is that of `headgate detector`, trained on the same folds.", "",
    "## Deviations", "",
    "With the small encoder:", "", ($small | deviations),
    "With BERT-base, these differ:", "", ([$base | deviations] - [$small | deviations])[], ""
  else
    "# Detection by attention subnetworks", "", "## Claims", "",
    "In round brackets are the tasks that settle a claim alone.", "", ($claims + $further | both_tables),
    ($small | run_section("The small encoder")), ($base | run_section("BERT-base"))
  end
