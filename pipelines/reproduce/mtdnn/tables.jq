# Markdown from the files of results/, added into one object.
include "format";

def tasks: {task: "snli", title: "SNLI"}, {task: "scitail", title: "SciTail"};

def systems:
    {system: "single", title: "Single task", snli: [90.5, 59.2, 39.9], scitail: [93.5, 63.5, 43.6]},
    {system: "multi", title: "MT-DNN", snli: [91.6, 54.96, 49.55], scitail: [95, 78.83, 62.76]},
    {system: "scrnn", title: "with ScRNN", snli: [91.5, 87.4, 86.3], scitail: [94.7, 89.5, 88.7]},
    {system: "tuned", title: "with tuned ScRNN"},
    {system: "careful", title: "with careful corrector"};

def count: tostring | if length > 3 then (.[:-3] | count) + "," + .[-3:] else . end;

def accuracy_table($mode; $kind; $caption):
    .accuracy[$mode] as $ours
    | "\($caption), in \([tasks | "\($ours[.task].multi.clean.count | count) pairs of \(.title)"] | join(" and ")):",
      "",
      table(["Task", "System", "No edit", "One", "Two"] + if $kind == "swap" then ["Paper"] else [] end;
          tasks as {$task, $title} | systems
          | [$title, .title, ($ours[$task][.system] | .clean, .[$kind + "-1"], .[$kind + "-2"] | estimate)]
            + if $kind == "swap" then [.[$task] // [null] | map(fixed(2)) | join(" / ")] else [] end);

def table_1:
    "## Table 1: accuracy", "",
    "In percent, with Wilson's 95% interval. The last three systems are MT-DNN behind a corrector: the",
    "paper's ScRNN, that network after \(.settings.TUNING_EPOCHS) more epochs on the task's training text, and the careful",
    (.settings.CORRECTOR | if . == "english" then "corrector that is scrnn-correct(1)'s default." else "corrector \(text)." end),
    "The paper has one set of figures. Its text says that the swaps are random, but its released code",
    "searches for the worst, so they stand beside both.", "",
    accuracy_table("random"; "swap"; "Random swaps of two neighbouring letters, in any word"),
    accuracy_table("worst"; "swap"; "The worst swaps that a search finds, which sees the corrector"),
    "The other typos are inside a word too, but the ScRNN sees them: a letter dropped, added, or replaced",
    "by its neighbour on the keyboard. The paper has no figures for them.", "",
    accuracy_table("random"; "typo"; "Other typos at random"),
    accuracy_table("worst"; "typo"; "The worst other typos that a search finds");

# A pair, with the words in bold that differ from those of $clean.
def marked($clean):
    [., $clean] | transpose
    | map(map(split(" ")) | transpose
          | map((.[0] | text) as $word | if .[0] == .[1] then $word else "**\($word)**" end) | join(" "))
    | join(" / ");

def example_rows($examples; cells):
    tasks as {$task, $title} | $examples[$task][]
    | [$title, (.clean as $clean | .typed | marked($clean)), cells, (.label, .answer | text)];

def table_2:
    "## Table 2: swaps that fool MT-DNN", "",
    "Of each task's searched pairs, in the order of its file, the first that falls to one swap and the",
    "first that takes two. A slash parts the premise from the hypothesis.", "",
    table(["Task", "Pair", "Swaps", "Label", "Answer"]; example_rows(.fooled; .swaps | tostring));

def misread:
    [.clean, .typed, .read | join(" ") | split(" ")] | transpose
    | map(select(.[0] != .[1] or .[1] != .[2]) | "\(.[1] | text) as \(.[2] | text)") | join(", ");

def table_3:
    "## Table 3: swaps that get past the ScRNN", "",
    "The first three of each task's test pairs that MT-DNN behind the ScRNN gets right as they are, and",
    "wrong after one random swap.", "",
    table(["Task", "Pair", "The ScRNN reads", "Label", "Answer"]; example_rows(.unsaved; misread));

def deviations:
    .settings as $s | (.rows | map_values(count)) as $rows
    | def unless_paper($name; $paper; message): select(($s[$name] | tonumber) != $paper) | $s[$name] | message;
    "## How this run differs from the paper", "",
    "- " + (
      (select($s.ENCODER | test("bert-base-uncased$") | not) | "The encoder is \($s.ENCODER | text), not BERT."),
      "MT-DNN learns from these rows of GLUE: "
          + ({cola: "CoLA", sst2: "SST-2", stsb: "STS-B", mnli: "MNLI", rte: "RTE", qqp: "QQP", mrpc: "MRPC", qnli: "QNLI"}
             | to_entries | map("\(.value) \($rows[.key + ".train"])") | join(", "))
          + ". WNLI is left out, SST-2 has sentences and no phrases, and QNLI has only the questions that can be ranked.",
      "SNLI gives \($rows["snli.train"]) training pairs of its 549,367, and SciTail \($rows["scitail.train"]) of its 23,596."
          + " \($rows["snli.valid"]) and \($rows["scitail.valid"]) validation pairs pick the epoch.",
      (select($s.local_data) | "The data are local copies from `DATA_DIR`, which may be subsets."),
      unless_paper("GLUE_EPOCHS"; 5; "Epochs on GLUE: \(.), not 5."),
      unless_paper("EPOCHS"; 5; "Epochs on each task: \(.), not 5."),
      unless_paper("LEARNING_RATE"; 5e-5; "The learning rate is \(.), not 5e-5."),
      unless_paper("MAX_LENGTH"; 512; "Training texts are cut to \(.) tokens, not 512."),
      unless_paper("SCRNN_EPOCHS"; 5; "Epochs of the ScRNN: \(.), not 5."),
      unless_paper("SCRNN_UNITS"; 650; "The ScRNN has \(.) units, not 650."),
      ($s.PTB_ROWS | select(. != "") | "The ScRNN learns from at most \(count) sentences."),
      "The Penn Treebank is Mikolov's, without capitals or punctuation, so every system gets SNLI and SciTail in that form too."
          + " Its rare words are all one mark, so the ScRNN never learns to call a word unknown, and tends to replace it by one that it knows."
          + " scrnn-train(1) lists the network's other differences.",
      "The premise comes first, where MT-DNN's code puts the hypothesis first. Adamax is PyTorch's.",
      "The search is the released code's: greedy, inside words of five letters or more, and sparing function words."
          + " So it is no bound on random swaps, which may move a word's first or last letter."
          + " Here it edits both sentences of a test pair. That code edits the premise of a development pair, scores it without its hypothesis, and never runs the ScRNN.",
      ($s.PLACES | select(tonumber > 0)
          | "The search for other typos tries each kind at \(.) of a word's places, and adds one random letter. A full search would find more."),
      "Each model is trained once, so the intervals cover the choice of test pairs but not of the seed."),
    "";
