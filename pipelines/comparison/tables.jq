# From figures.json to the Markdown tables of headgate-results(7).
def methods: {
  default: "Default", advnet: "AdvNet", confidence: "Confidence", rde: "RDE", fgws: "FGWS",
  nws: "NWS", disp: "DISP", freelb: "FreeLB"
} | to_entries[];

def fixed($places):
  (. * pow(10; $places) | round) as $whole
  | ($whole | fabs | tostring | "0" * ($places + 1 - length) + .) as $digits
  | (if $whole < 0 then "-" else "" end) + $digits[:-$places] + "." + $digits[-$places:];
def percent: 100 * . | fixed(1);
def area: fixed(3);
def estimate(show): "\(.value | show) [\(.low | show), \(.high | show)]";
def column($group; $name): first(.results[] | select(.group == $group and .name == $name));
def row: "| " + join(" | ") + " |";
def table($title; $header; rows): "\n\($title)\n", ($header | row), "|" + "---|" * ($header | length),
  (rows | row);

def figures: (.balanced_accuracy | estimate(percent)), (.auroc | estimate(area)),
  (.recall_at_1pct_fpr, .recall_at_5pct_fpr | estimate(percent));
def figure_names: "Balanced accuracy", "AUROC", "Recall at 1%", "Recall at 5%";
def outcomes: "\(.won) of \(.searches), with \(.undecided) undecided";
def counts: .results[0] | "\(.clean) clean texts and \(.adversarial) attacks";

# A column is [name, figures, group].
def across($title; $columns; cell; more):
  table($title; ["Method", $columns[][0]];
    ["Texts", ($columns[] | . as [$_, $figures, $group] | $figures | column($group; "default")
      | .adversarial | tostring)],
    (methods, more | . as $method | [.value, ($columns[] | . as [$_, $figures, $group]
      | $figures | column($group; $method.key) | cell)]));

. as $all
| [["Pushed", .sets, "pushed"], ["Unseen", .unseen, null], ["Evading", .sets, "evading"],
    ["IAS", .sets, "ias"], ["Logs", .sets, "logs"], ["AdvGLUE", .sets, "advglue"]] as $attacks
| table("Five folds, \(.main | counts):"; ["Method", figure_names, "ms"];
    (methods as $m | [$m.value, (.main | column(null; $m.key) | figures),
      (.cost[$m.key] | fixed(1))]),
    (("confidence", "advnet") as $rival | ["Default less \(methods | select(.key == $rival).value)",
      (.main | column(null; "default - " + $rival) | figures), ""])),
  table("Without the clean texts that the model gets wrong, \(.right | counts):";
    ["Method", figure_names];
    (methods | select(.key | IN("default", "advnet", "confidence"))) as $m
    | [$m.value, (.right | column(null; $m.key) | figures)]),
  table("Recall at 1% false alarms in the five folds, by attack:";
    ["Attack", "Texts", "Default", "AdvNet", "Confidence", "DISP"];
    .main | (.results | map(.group | values) | unique[]) as $attack
    | [$attack, (column($attack; "default").adversarial | tostring),
      (column($attack; "default", "advnet", "confidence", "disp").recall_at_1pct_fpr.value | percent)]),
  across("AUROC on other attacks:"; $attacks; .auroc.value | area; empty),
  across("Share flagged at the threshold that flags 1% of clean texts:";
    $attacks + [["Typos", .sets, "typos"], ["Yelp", .sets, "yelp"]];
    .recall_at_1pct_fpr.value | percent; empty),
  table("Share flagged by the default detector at its calibrated threshold:"; ["Texts", "Flagged"];
    (.fresh | ["Fresh clean", "\(.flagged / .texts | percent) (\(.flagged) of \(.texts))"]),
    (["Typos", .sets, "typos"], ["Yelp", .sets, "yelp"], ($attacks[] | select(.[2]))
    | . as [$name, $figures, $group] | [$name, ($figures | column($group; "flagged").recall
      | estimate(percent))])),
  "\nFresh texts that ended at each stage: \(.fresh.stages | join(", ")).",
  "Their mean cost in forward passes: \(.cost.default / .cost.confidence | fixed(1)).",
  "Searches won without the detector: \(.plain | outcomes).",
  "Searches won with --evade: \(.evading | outcomes)."
