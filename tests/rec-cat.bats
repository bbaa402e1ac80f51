load helpers

shards() {
    seq 10 | rec-import -o all.hgs
    for ((i = 0; i < $1; i++)); do rec-select --shard "$i/$1" <all.hgs >"$i.hgs"; done
}

@test "shards merge into the single run, in any order, even empty ones" {
    for count in 1 2 12; do
        shards $count
        mapfile -t files < <(seq -f %g.hgs $((count - 1)) -1 0)
        rec-cat --merge "${files[@]}" | rec-export | cmp - <(rec-export all.hgs)
    done
}

@test "variants stay with their row, and dropped rows are no gap" {
    printf '{"seq":[%d,%d],"text":"a"}\n' 1 0 1 1 4 2 4 3 5 0 8 0 | rec-import -o all.hgs
    rec-cat --merge <(rec-select --shard 1/2 <all.hgs) <(rec-select --shard 0/2 <all.hgs) |
        rec-export | cmp - <(rec-export all.hgs)
}

@test "a shard can be sharded again" {
    shards 2
    for i in 0 1; do for j in 0 1 2; do rec-select --shard $j/3 <$i.hgs >part$i$j.hgs; done; done
    rec-cat --merge part*.hgs | rec-export | cmp - <(rec-export all.hgs)
}

@test "a missing, doubled, foreign or cut shard is refused" {
    shards 3
    rec-select --shard 1/2 <all.hgs >half.hgs
    head -c -1 2.hgs >cut.hgs
    while IFS='|' read -r names message; do
        read -ra files <<<"$names"
        run -1 rec-cat --merge "${files[@]}" -o out
        [[ $output == *"$message"* && ! -e out ]]
    done <<'END'
0.hgs 2.hgs|shard 1/3 is missing
0.hgs 1.hgs|shard 2/3 is missing
0.hgs 1.hgs 1.hgs 2.hgs|shard 1/3 is given twice
0.hgs half.hgs 2.hgs|half.hgs is one of 2
0.hgs all.hgs|all.hgs is not a shard
0.hgs 1.hgs cut.hgs|cut.hgs: after record 3: the stream is truncated
END
}

@test "streams from different models or stages do not mix" {
    shards 2
    tokenize --model "$DATA/models/bert" <0.hgs >a.hgs
    tokenize --model "$DATA/models/bert-pairs" <1.hgs >b.hgs
    run -1 rec-cat a.hgs b.hgs -o out
    [[ $output == *'b.hgs: its "tokens" came from another model'* ]]
    run -1 rec-cat --merge a.hgs b.hgs -o out
    run -1 rec-cat --merge a.hgs 1.hgs -o out
    [[ $output == *"same stages"* ]]
    run -0 rec-cat --merge 0.hgs <(rec-select --head 1 <1.hgs) -o out
    [[ $output == *"different commands"* ]]
}

@test "streams join end to end, gzipped or not, and --renumber lets the result be sharded" {
    seq 3 | rec-import | rec-cat -z >a.hgs.gz
    gzip -t a.hgs.gz
    rec-cat a.hgs.gz <(zcat a.hgs.gz) >twice.hgs
    [[ $(rec-export --format text twice.hgs | paste -sd' ') == '1 2 3 1 2 3' ]]
    run -1 rec-cat --merge <(rec-select --shard 0/2 <twice.hgs) <(rec-select --shard 1/2 <twice.hgs) -o out
    [[ $output == *--renumber* ]]
    [[ $(rec-cat --renumber twice.hgs | rec-export | jq .seq[0] | paste -sd' ') == '1 2 3 4 5 6' ]]
}
