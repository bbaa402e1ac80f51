# The first paper's tables. `gather` turns one profile's result files into the run that they read.
include "format";
import "paper" as $paper;

def attacks: "word-delete", "antonym", "synonym", "embedding", "word-swap", "pwws", "textfooler",
  "char-substitute", "char-delete", "char-insert", "char-swap";

def gather:
  (map(select(.task == null)) | add) + {tasks: [
    ($paper::paper[0] | keys_unsorted[]) as $task | .[] | select(.task == $task)
    | .paper = $paper::paper[0][$task]
  ]}
  | .settings = .tasks[0].settings
  # Only Table 1 has a row for a small encoder.
  | if .settings.PROFILE == "small" then .tasks[].paper |= (.compared = .all_small)
    else .tasks[].paper |= (.compared = .all) end;

def short: if .value == null then "-" else
  "\(.value | percent) [\(100 * .low | fixed(0)), \(100 * .high | fixed(0))]" end;
def accuracy($name): .methods[$name].accuracy | short;
def published: fixed(1);
def caption($text): $text, "";

def table_1:
  caption("**Table 1.** Detection accuracy. The paper's baselines are all on BERT-base."),
  table(["Task", "AdvNet", "FGWS", "NWS", "DISP", "FreeLB", "Confidence", "Default"];
    .tasks[]
    | [.title, accuracy("all", "fgws", "nws", "disp", "freelb", "confidence", "default")],
      ["*paper*", (.paper["compared", "fgws", "nws", "disp", "freelb"] | published), "", ""]),
  caption("The examples behind every table, and the accuracy of a detector that sees only the predicted class."),
  table(["Task", "Trained on", "Classifier's accuracy", "Of", "Attacked", "Successes", "Adversarial", "Their sources", "Authentic", "Class alone"];
    .tasks[]
    | [.title, "\(.rows)", (.victim | (.accuracy | short), "\(.records)"), "\(.attacked)", "\(.successes)",
      "\(.adversarial)", "\(.sources)", "\(.authentic)", accuracy("class_alone")]);

def table_2:
  ["all", "gates_only", "flip_only", "lw_only", "binary", "unmixed"] as $forms
  | caption("**Table 2.** AdvNet on one kind of feature, on the binary mask, and without CutMix. The paper's are on BERT-base."),
    table(["Task", "All", "Mask", "Flip", "Layers", "Binary", "No CutMix"];
      .tasks[] | [.title, accuracy($forms[])], ["*paper*", (.paper[$forms[]] | published)]);

def table_3:
  ["seen25", "seen50", "seen75"] as $forms
  | caption("**Table 3.** AdvNet trained on 3, 6 or 8 of the 11 attacks, and tested on the others (with their number) and on all."),
    table(["Task", ("3", "6", "8" | "\(.): unseen", "\(.): all")];
      .tasks[]
      | [.title, ($forms[] as $form | (.unseen[$form] | "\(.accuracy | short) (\(.count))"), accuracy($form))],
        ["*paper*", (.paper[$forms[]][] | published)]);

def table_4:
  caption("**Table 4.** Each attack's shortest success on an SST-2 sentence of six words or more."),
  table(["Attack", "Original", "Attacked"];
    (.tasks[].examples | values) as $examples | attacks | select($examples[.])
    | [., ($examples[.] | .original, .attacked | text)]);

def table_5:
  caption("**Table 5.** Inputs whose mutated subnetwork leaves the target class, and whose layers switch class more than once."),
  table(["Task", ("Leaves", "Switches" | "\(.): authentic", "\(.): adversarial"), "Heads on, median"];
    .tasks[]
    | [.title, (.observations["non_target", "switches"] | .authentic, .adversarial | short), (.heads_on | percent)],
      ["*paper*", (.paper["non_target", "switches"][] | published), ""]);

def by_attack($attacks):
  table(["Task", $attacks[].value];
    .tasks[]
    | [.title, (.by_attack[$attacks[].value] | if . then "\(.all | short) (\(.count))" else "-" end)],
      ["*paper*", "\(.paper.by_attack[$attacks[].key])"]);

def table_6:
  ([attacks] | to_entries) as $attacks
  | caption("**Table 6.** The share of each attack's examples (with their number) that AdvNet flags. Its false alarms: \(
      [.tasks[] | "\(.title) \(.false_alarms.all.value | percent)"] | join(", "))."),
    by_attack($attacks[:4], $attacks[4:7], $attacks[7:]),
    (.tasks[] | select(.task == "imdb") | (.false_alarms | map_values(.value | percent)) as $alarms | .substitutions
    | caption("Of IMDb's \(.count) word substitutions, AdvNet flags \(.all | short) and the default detector \(
        .default | short), with false alarms of \($alarms.all) and \($alarms.default). The paper has 87, beside the 75 that Jia et al. (2019) certify. Theirs bounds every "
      + "substitution in a set, with no false alarms; these count the attacks that one search found."));

def variations:
  {"by-row": "Split by row", "code-gating": "The released code's gates", "early-flip": "Early layers flipped",
    "late-flip": "Late layers flipped"} as $names
  | caption("**Variations** on \(.tasks[0].title). The released code scales attention scores, and keeps heads by how far they rose."),
    table(["Variation", "AdvNet", "AUROC", "Leaves: authentic", "Leaves: adversarial", "Sparse: authentic"];
      .variations | to_entries[]
      | [$names[.key] // "As in Table 1",
        (.value | (.accuracy | short), (.auroc | estimate(area)), (.non_target | .authentic, .adversarial | short),
          (.sparse.authentic | short))]);

def deviations:
  .settings as $s
  | "- The encoder is \($s.ENCODER | text). Each classifier trains for \($s.EPOCHS) epochs at a rate of \($s.RATE) on at most \(
      $s.ROWS) rows, untuned, with each text cut to \($s.WORDS) words.",
    "- Authentic inputs and the attacks' originals come from at most \($s.POOL) test and validation texts. There are as many authentic as adversarial inputs where the data allows, and accuracy is balanced.",
    "- The eleven attacks are those of perturb(1), not TextAttack's. Each has \($s.BUDGET) queries a text, and a task's attacks stop once they have \($s.ADVERSARIAL) successes and have tried half as many texts. That many successes are drawn. A small budget favours texts near the boundary, which helps the confidence baseline.",
    "- The 70:10:20 split is by source and is made five times, so that each example is tested once. Intervals draw sources, except those of plain shares, which are Wilson's. They leave out the variation between trainings.",
    "- What the paper leaves out takes the defaults of bert-gate-opt(1), lw-train(1), cutmix(1) and advnet-train(1).",
    "- A baseline's threshold is the best one on the other folds. FGWS and NWS take neighbours from the classifier's embeddings, not GloVe, and FGWS replaces words below the 90th percentile.",
    "- DISP starts from \($s.TAGGER | text) and trains for an epoch on at most \($s.DISP_ROWS) edited texts. FreeLB goes on from the classifier for an epoch of at most \($s.FREELB_ROWS) rows, and the paper does not say how it detects. Here its score is its margin against the classifier's answer, so it behaves much like confidence. Both run on SST-2, MRPC and AG News only.",
    "- In Figure 9 a head referees if its Grad-CAM relevance is above 0 and at least half of its input's largest. The paper gives no rule, and the convolutions blur about five neighbouring heads.",
    "";
