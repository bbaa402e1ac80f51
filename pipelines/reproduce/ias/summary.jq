# One task's result file, from its evaluations by name.
include "format";
include "measures";

def median: sort | .[length / 2 | floor];
def caught($group): {
  count: column($group; "all").adversarial,
  all: column($group; "all").recall,
  default: column($group; "default").recall
};
def both($first; $second): [$first, $second | values] | join(" / ");

# Of each attack, the shortest success whose original has six words or more.
def examples:
  map(select(.status == "success" and .words >= 6)) | group_by(.attack)
  | map(min_by(.words)
    | {(.attack): {original: both(.original; .original2), attacked: both(.text; .text2)}}) | add;

{
  task: $task,
  title: $title,
  settings: (env | {PROFILE, ROWS, EPOCHS, RATE, WORDS, POOL, BUDGET, ADVERSARIAL, DISP_ROWS, FREELB_ROWS}
    + ({ENCODER, TAGGER} | map_values(split("/")[-1]))),
  rows: $rows,
  victim: (.victim.results[0] | {records, accuracy}),
  attacked: ($attacks | map(.source) | unique | length),
  successes: ($attacks | map(select(.status == "success")) | length),
  sources: ($scored | map(select(.adversarial == 1).source) | unique | length),
  authentic: (.all | column(null; "all").clean),
  adversarial: (.all | column(null; "all").adversarial),
  false_alarms: (.all | {all: column(null; "all").false_alarms, default: column(null; "default").false_alarms}),
  methods: (.all | methods),
  leads: {
    all: (.all | leads("all")),
    default: (.all | leads("default")),
    gates_only: (.gates_only | leads("gates_only")),
    size40: (.size40 | leads("size40")),
    seen75: (.seen75 | leads("seen75"))
  },
  sizes: (.all | methods | [
    (20, 40, 60, 80) as $size | {share: ($size / 100), accuracy: .["size\($size)"].accuracy}
  ] + [{share: 1, accuracy: .all.accuracy}]),
  unseen: ({seen25, seen50, seen75} | with_entries(.key as $name | .value |= (column(null; $name)
    | {count: .adversarial, accuracy: .balanced_accuracy}))),
  observations: (.observations | [("non_target", "switches", "mismatches", "sparse", "settled") as $name
    | {($name): observation($name)}] | add),
  heads_on: ($scored | map(.heads_on) | median),
  by_attack: (.by_attack | [(.results | map(.group | values) | unique[]) as $attack
    | {($attack): caught($attack)}] | add),
  substitutions: (.substitutions | caught(null)),
  examples: (if $task == "sst2" then $attacks | examples else null end)
}
| rounded
