# The records behind each figure. rec-plot orders series and bars as they arrive.
include "format";

def kind: if .adversarial == 1 then "adversarial" else "authentic" end;
def class_name:
  {sst2: {"0": "negative", "1": "positive"},
   agnews: {"1": "world", "2": "sports", "3": "business", "4": "science"}}[$ARGS.named.task][.pred_label]
  // (.pred_label | sub("^(?=[0-9]+$)"; "class "));

# The first attack whose original is here too, of a kind that keeps the meaning if there is one.
def example_pair:
  INDEX(.[] | select(.adversarial == 0); .source) as $originals
  | map(select(.adversarial == 1 and $originals[.source]))
  | first((.[] | select(.attack | IN("antonym", "word-delete") | not)), .[])
  | $originals[.source], .;

def figure_1:
  example_pair
  | {mask, caption: "\(if .adversarial == 1 then .attack else "authentic" end): \(class_name), \(
      .mask | add) heads on\n“\([.text, .text2 | strings] | join("” / “"))”"};

# With bert-gate-opt's default α and β, which are the paper's.
def figure_3:
  def gate: pow(.; 6) / (pow(.; 6) + pow(1 - .; 6));
  def heads($on; $name):
    . as {$trace, $mask} | ($mask | keys[] | select($mask[.] == $on)) as $head
    | $trace | keys[] | {step: ., gate: ($trace[.][$head] | gate), $head, series: $name};
  .[0] | heads(0; "pruned heads"),
    ({step: (0, (.trace | length - 1)), gate: (0.8 * (.gates | max | gate)), head: -1,
      series: "0.8 × the largest final gate"}),
    heads(1; "active heads");

def figure_4: .[] | {task: $ARGS.named.title, active: (.mask | add)};

def figure_5: sort_by(.pred, .adversarial)[] | {source, mask, class: class_name, kind: kind};

def figure_6:
  sort_by(.adversarial)[]
  | {source, kind: kind, flip_target, target_low: (.flip_target < 0.85), top_low: (.flip[2] < 0.85)};

def figure_7:
  sort_by(.adversarial)[] | . as {$source, $pred} | kind as $kind
  | .lw[:-2] | to_entries[] | {$source, $kind, layer: .key, mismatch: (.value != $pred)};

def figure_8: .[] | .title as $task | .sizes[] | {$task, percent: (100 * .share | round)} + .accuracy;

# The paper gives no rule. Here a head referees if its relevance is above 0 and at least half the
# largest among all of that input's features. The gates are the first of those.
def refereeing: (.feature_relevance | max) as $most | .feature_relevance[:.gates | length] | map(. > 0 and . >= $most / 2);

def figure_9:
  ["word-delete", "antonym", "synonym", "embedding", "word-swap", "pwws", "textfooler",
   "char-substitute", "char-delete", "char-insert", "char-swap"] as $order
  | ($ARGS.named.heads | tonumber) as $heads
  | sort_by(.attack as $attack | $order | index($attack))[]
  | refereeing as $referees | ($referees | length / $heads) as $layers
  | {source, attack, blank: (.feature_relevance | max == 0),
     family: (if .attack | IN("antonym", "synonym", "embedding") then "word_swaps"
              elif .attack | startswith("char-") then "characters" else "others" end)}
    + ([range($layers)] | group_by(. * 4 / $layers | floor)[]
      | {layers: (if length > 1 then "layers \(first)–\(last)" else "layer \(first)" end),
         share: ($referees[first * $heads:(last + 1) * $heads] | map(select(.)) | length / ($referees | length))});

# From the JSON of the plots, each as {name: plot}.
def findings:
  def by_name: INDEX(.points[]; .x) | map_values(del(.x));
  def shares: .traces[0] | by_name | map_values(.hits = (.value * .count | round));
  add
  | {figure_5: {a: .["5a"].neighbours, b: .["5b"].neighbours, c: .["5c"].neighbours},
     figure_6: {target_below_85: (.["6.target"] | shares), top_below_85: (.["6.top"] | shares)},
     figure_9: ((.["9.families"].traces | (first | by_name | map_values({count})) as $counts
                 | (last | by_name) * $counts)
                + {blank_share: (.["9.blank"].traces[0].points | (map(.value * .count) | add) / (map(.count) | add))})}
  | rounded;
