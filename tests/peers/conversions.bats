#!/usr/bin/env bats
# The commands that our messages offer for foreign files really convert them.
load ../helpers

# The command at the end of the last message.
advice() { echo "python3 -c ${output#*python3 -c }"; }

@test "conversions: Parquet, a pickled table and a workbook give the same records" {
    python3 - <<'END'
import json, openpyxl, pandas
rows = [["NA", "007"], ['slow, but "fun"\noverall', "1"], ["Café", "null"]]
frame = pandas.DataFrame(rows, columns=["text", "label"])
frame.to_parquet("a.parquet")
frame.to_pickle("a.pickle")
book = openpyxl.Workbook()
for row in [["Reviews"], [], ["Text", "Label"], *rows]:
    book.active.append(row)
book.save("a.xlsx")
json.dump(rows, open("expected", "w"))
END
    for file in a.parquet a.pickle a.xlsx; do
        run -1 rec-import $file -o out
        bash -c "$(advice | sed "s/FILE/$file/g")"
        rec-import $file.csv | rec-export | holds -s --slurpfile rows expected 'map([.text, .label]) == $rows[0]'
    done
}

@test "conversions: pickled weights give the same logits, and a bare encoder stays bare" {
    cp -r "$DATA/models/bert" "$DATA/models/bert-bare" .
    echo 'a fine film' | rec-import | tokenize --model bert -o in.hgs
    bert-predict --model bert <in.hgs | rec-export >expected
    # One in shards, and one whole with a tied pair of tensors, as transformers wrote them.
    python3 - <<'END'
import torch, safetensors.torch as s
items = list(s.load_file("bert/model.safetensors").items())
for i in 1, 2:
    torch.save(dict(items[i - 1 :: 2]), f"bert/pytorch_model-0000{i}-of-00002.bin")
bare = s.load_file("bert-bare/model.safetensors")
torch.save(bare | {"tied": next(iter(bare.values()))}, "bert-bare/pytorch_model.bin")
END
    echo '{}' >bert/pytorch_model.bin.index.json
    for model in bert bert-bare; do
        rm $model/model.safetensors
        run -1 bert-predict --model $model -o out <in.hgs
        (cd $model && bash -c "$(advice)")
    done
    bert-predict --model bert <in.hgs | rec-export | diff expected -
    run -1 bert-predict --model bert-bare -o out <in.hgs
    [[ $output == *"a bare encoder"* ]]
}
