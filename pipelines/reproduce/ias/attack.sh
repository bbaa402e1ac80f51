#!/bin/bash
# attack.sh TASK OPTION...: runs perturb on TASK/correct.jsonl, a round of texts at a time, until
# $ADVERSARIAL attacks have succeeded or no text is left. Where most attacks succeed, a few texts would
# do for that, so it takes at least half as many texts. Finished rounds are kept.
set -euo pipefail
task=$1 round_size=16 successes=0 rounds=()
shift

texts=$(wc -l <"$task/correct.jsonl")
for ((first = 1; first <= texts; first += round_size)); do
    ((successes < ADVERSARIAL || first <= ADVERSARIAL / 2)) || break
    round=$task/rounds/$first.hgs
    [[ -f $round ]] || sed -n "$first,+$((round_size - 1))p" "$task/correct.jsonl" |
        rec-import --format jsonl --restore | perturb "$@" -o "$round"
    rounds+=("$round")
    successes=$((successes + $(rec-select --where status=success <"$round" | rec-export | wc -l)))
    echo "$task: $successes adversarial examples" >&2
done
if ((!successes)); then
    echo "headgate: $task: no attack succeeded, so there is nothing to detect" >&2
    exit 1
fi
rec-cat "${rounds[@]}"
