# The demo's summary, from streams that all hold the test part in one order.

def attacks: map(select(.adversarial == 1));
def originals: map(select(.adversarial == 0));
def share(test): "\(map(select(test)) | length) of \(length)";
def right: .pred == .original_pred;
def pad($width): . + " " * ([$width - length, 1] | max);
def row($name; $of_attacks; $of_originals): "  \($name | pad(38))\($of_attacks | pad(12))\($of_originals)";
def row($name; test): row($name; attacks | share(test); originals | share(test));

def answer: "\([.text, .text2 | strings] | join(" / "))\n\("" | pad(12))the model says \(.pred_label)";
def verdict: "\(answer), and AdvNet \(if .flagged then "flags it" else "lets it pass" end)";

def trials:
  ($test_scored | originals | INDEX(.source)) as $originals
  | [$test_scored, $repaired] | transpose[] | select(.[0].adversarial == 1)
  | {original: $originals[.[0].source], attacked: .[0], repaired: .[1]};

def undone: [.repaired | .text, .text2] == [.original | .text, .text2];
def defended: .attacked.flagged and (.original.flagged | not) and undone;

def story:
  (first(trials | select(defended))
    | "The first held-out attack that AdvNet told from its original, and that repair undid:", .)
  // (first(trials) | "No held-out attack was both told from its original and undone. This is the first:", .)
  // "No attack on a held-out text fooled the model."
  | strings, (objects | "",
    "  original  \(.original | verdict)",
    "  attacked  \(.attacked | verdict)",
    "  repaired  \(.repaired | answer)");

"", story, "",
row("Of all held-out texts"; "attacks"; "originals"),
($test_scored | row("flagged by AdvNet"; .flagged)),
($mtdnn_attacked | row("flagged by MT-DNN"; .pred == 1)),
($test_scored | row("answered rightly by the model"; right)),
($repaired | row("  after the corrector's repair"; right)),
($scrnn_repaired | row("  after the small ScRNN's repair"; right)),
($mtdnn_class | row("answered rightly by MT-DNN"; right)),
"",
"So few texts only show that each stage works. The report sets AdvNet beside the model's own",
"confidence, which often detects more. For a detector to deploy, see `headgate detector`."
