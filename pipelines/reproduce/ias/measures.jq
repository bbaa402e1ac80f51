# The parts of rec-eval's JSON that the result files keep.
include "format";

def ungrouped: .results[] | select(.group == null);
def methods: [ungrouped | select(.threshold) | {(.name): {accuracy: .balanced_accuracy, auroc}}] | add;
def leads($first):
  [ungrouped | select(.name | startswith($first + " - "))
    | {(.name | ltrimstr($first + " - ")): .balanced_accuracy}] | add;

# A verdict's balanced accuracy is a half, plus half the gap between the two kinds of input.
def observation($name):
  column(null; $name)
  | {authentic: .false_alarms, adversarial: .recall, gap: (.balanced_accuracy | map_values(2 * . - 1))};

def variation: methods.all + {non_target: observation("non_target"), sparse: observation("sparse")};
