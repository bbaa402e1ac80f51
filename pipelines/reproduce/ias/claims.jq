# The first paper's claims, each with a verdict that follows from a run's figures.
include "format";
include "tables";

def mean: add / length;
def less($other): map_values(. - $other);
def negated: {value: -.value, low: -.high, high: -.low};

# The mean of independent estimates. Each side of the interval pools that side's distances.
def pooled:
  def reach(distance): (map(pow(distance; 2)) | add | sqrt) / length;
  (map(.value) | mean) as $value
  | {value: $value, low: ($value - reach(.value - .low)), high: ($value + reach(.high - .value))};
def difference($first; $second): [$first, ($second | negated)] | pooled | map_values(2 * .);

def over_baselines: [.fgws, .nws, .disp, .freelb | values] | min_by(.value);
# Only the tasks on which all four ran can speak of all four.
def over_all_four: select(.freelb) | over_baselines;
def tally: map(verdict) | "\(map(select(. == "held")) | length) for, \(
  map(select(. == "did not hold")) | length) against, of \(length)";

# `figure` must be above `$bar`, as a mean over the tasks.
def on_average($claim; $paper; $bar; figure):
  [.tasks[] | figure] | select(length > 0) | pooled as $ours
  | {claim: $claim, paper: $paper, ours: $ours, verdict: ($ours | less($bar) | verdict),
    tasks: (map(less($bar)) | tally)};
def lead($claim; $paper; figure): on_average($claim; $paper; 0; figure);

# One clear exception refutes it.
def everywhere($claim; $paper; figure):
  [.tasks[] | figure | verdict] as $verdicts | lead($claim; $paper; figure)
  | .verdict = if $verdicts | any(. == "did not hold") then "did not hold"
    elif $verdicts | all(. == "held") then "held" else "not settled" end;

def once($claim; $paper; $bar; $figure):
  {claim: $claim, paper: $paper, ours: $figure, verdict: ($figure | less($bar) | verdict), tasks: ""};

def paper_mean(figure): [.tasks[].paper | figure] | mean | fixed(1);

def claim_list:
  everywhere("AdvNet beats the best of FGWS, NWS, DISP and FreeLB on every task";
    paper_mean(.compared - ([.fgws, .nws, .disp, .freelb] | max)); .leads.all | over_all_four),
  everywhere("AdvNet beats FGWS, NWS and, where it ran, DISP on every task";
    paper_mean(.compared - ([.fgws, .nws, .disp] | max)); .leads.all | del(.freelb) | over_baselines),
  lead("AdvNet is at least as accurate as published, for an encoder of this size"; "0.0";
    (.paper.compared / 100) as $paper | .methods.all.accuracy | less($paper)),
  lead("All three features together beat the best one alone";
    paper_mean(.all - ([.gates_only, .flip_only, .lw_only] | max));
    [.leads.all["gates_only", "flip_only", "lw_only"]] | min_by(.value)),
  lead("The mask is the best feature alone"; paper_mean(.gates_only - ([.flip_only, .lw_only] | max));
    [.leads.gates_only["flip_only", "lw_only"]] | min_by(.value)),
  lead("The real mask beats the binary one"; paper_mean(.all - .binary); .leads.all.binary),
  lead("CutMix helps"; paper_mean(.all - .unmixed); .leads.all.unmixed),
  lead("On 40% of the examples, AdvNet still beats all four baselines"; "most tasks";
    .leads.size40 | over_all_four),
  lead("Trained on 8 attacks, AdvNet beats all four baselines on the other 3"; "most tasks"; .leads.seen75 | over_all_four),
  on_average("Most authentic inputs keep 14% to 28% of the heads"; "over 50"; 0.5;
    .observations.sparse.authentic),
  on_average("98% of authentic inputs reach their class by a threshold of 0.6"; "98"; 0.98;
    .observations.settled.authentic),
  lead("Flipping changes the class more often for adversarial inputs";
    paper_mean(.non_target | .[1] - .[0]); .observations.non_target.gap),
  lead("Adversarial inputs more often have over two layers that miss the target class"; "29.4"; .observations.mismatches.gap),
  lead("The layers of adversarial inputs switch class more often"; paper_mean(.switches | .[1] - .[0]);
    .observations.switches.gap),
  ((.variations | map_values(.non_target.gap)) as $gaps
    | once("Flipping the middle layers parts the two kinds best"; "yes"; 0;
      difference(first($gaps[]); [$gaps["early-flip", "late-flip"]] | max_by(.value)))),
  (.figure_5.a.class as $vote
    | once("In Figure 5, a mask's neighbours tell its class better than chance"; "yes"; 0;
      $vote.accuracy | less($vote.chance))),
  (.figure_6.target_below_85
    | once("In Figure 6, more adversarial inputs fall below 0.85"; "11"; 0; difference(.adversarial; .authentic))),
  (.figure_9 | select(.word_swaps and .characters)
    | once("In Figure 9, word swaps have more refereeing heads than typos"; "yes"; 0;
      difference(.word_swaps; .characters))),
  (.tasks[] | select(.task == "imdb")
    | once("AdvNet flags over 75% of IMDb's word substitutions"; "87"; 0.75; .substitutions.all));

# Comparisons that the paper does not make.
def further_list:
  lead("AdvNet beats the classifier's own confidence"; ""; .leads.all.confidence),
  lead("The default detector beats AdvNet"; ""; .leads.all.default | negated),
  lead("The default detector beats confidence"; ""; .leads.default.confidence);

# Of two runs, on the tasks that both have. The small one's AdvNet may train on no more examples.
def size_claim($small):
  lead("A larger encoder makes AdvNet more accurate"; paper_mean(.all - .all_small);
    . as $large | $small.tasks[] | select(.task == $large.task) | .adversarial as $count
    | (.sizes | map(select(.share * $count <= $large.adversarial))[-1] // .[0])
    | difference($large.methods.all.accuracy; .accuracy));

def claims_table(list):
  table(["Claim", "Verdict", "Ours", "Paper", "Tasks"];
    list | [.claim, "**\(.verdict)**", (.ours | estimate), .paper, .tasks]);

def claims: claims_table(claim_list), claims_table(further_list);
