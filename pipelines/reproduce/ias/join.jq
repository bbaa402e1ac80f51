# Joins each example with its detectors' verdicts, and states the paper's observations on the
# features as verdicts too, so that rec-eval counts them among authentic and adversarial inputs.
def verdict($name; holds): . + {($name): (if holds then 1 else 0 end), ($name + "_flagged"): holds};

group_by(.seq) | map(add)
| (group_by(.pred) | map({key: "\(.[0].pred)", value: (map(.adversarial) | add / length)})
  | from_entries) as $adversarial_share
| .[]
| .class_alone = $adversarial_share["\(.pred)"]
| .heads_on = (.mask | add / length)
| verdict("non_target"; .flip[3] == 0)
| verdict("switches"; .lw[-1] > 1)
| verdict("mismatches"; (.lw | length - 2 - .[-2]) > 2)
| verdict("sparse"; .heads_on >= 20 / 144 and .heads_on <= 40 / 144)
| verdict("settled"; .beta > 0.5)
| del(.tokens, .segments, .offsets, .gates, .mask, .subnetwork, .masking)
