#!/usr/bin/env bats
load helpers
load golden

MODELS=$DATA/models
BERT=$MODELS/bert

# reviews MODEL [COUNT]: the example sentences, tokenized.
reviews() {
    rec-import --text sentence --label label "$ROOT/examples/reviews.tsv" |
        rec-select --head "${2:-20}" | tokenize --model "$1"
}

# logits MODEL [OPTION...]: one sorted line a record, with every digit.
logits() {
    bert-predict --model "$@" | rec-export --fields text,logits | sort
}

# A copy of the small BERT to spoil, in ./model, and tokens for it in in.hgs.
own_model() {
    cp -r "$BERT" model
    reviews model >in.hgs
}

configure() {
    jq "$1" "$BERT/config.json" >model/config.json
}

edit_weights() {
    python3 "$ROOT/tests/edit_weights.py" model "$@"
}

# refused PATTERN...: ./model fails at either precision, with a message that matches each.
refused() {
    local precision pattern
    for precision in int16 fp32; do
        run -1 bert-predict --model model --precision $precision -o out.hgs <in.hgs
        for pattern; do
            grep -qE -- "$pattern" <<<"$output"
        done
        [[ ! -e out.hgs ]]
    done
}

# against_goldens FILTER COLUMNS: the golden cases that the jq filter selects, from text to logits.
against_goldens() {
    local model
    for model in bert distilbert bert-pairs; do
        jq "map(select($1))" "$DATA/encoder/$model.json" >golden.json
        jq -c '.[] | {text, text2}' golden.json | rec-import --format jsonl --text "$2" |
            tokenize --model "$MODELS/$model" >in.hgs
        bert-predict --model "$MODELS/$model" --precision fp32 <in.hgs | rec-export |
            logits_match golden.json 0.001
        bert-predict --model "$MODELS/$model" --precision int16 <in.hgs | rec-export |
            logits_match golden.json 0.03
    done
}

@test "bert-predict: single texts give transformers' logits" {
    against_goldens '.text2 == null' text
}

@test "bert-predict: pairs give transformers' logits" {
    against_goldens '.text2 != null' text,text2
}

@test "bert-predict: so do the kernels of older processors" {
    HEADGATE_KERNELS=plain against_goldens '.text2 != null' text,text2
    grep -qw avx2 /proc/cpuinfo || return 0
    HEADGATE_KERNELS=avx2 against_goldens '.text2 != null' text,text2
}

@test "bert-predict: HEADGATE_KERNELS is taken in any letter case, and refused if misspelt" {
    reviews "$MODELS/bert" 20 >in.hgs
    with() { HEADGATE_KERNELS=$1 bert-predict --model "$MODELS/bert" --precision int16 <in.hgs; }
    with plain >plain.hgs
    with PLAIN | cmp plain.hgs -
    run -1 with avx-512
    [[ $output == *'HEADGATE_KERNELS is "avx-512", not zen, avx512, avx2 or plain' ]]
}

@test "bert-predict: threads that come to help leave fp32's bits as they are" {
    reviews "$MODELS/bert" 3 >in.hgs
    with() { bert-predict --model "$MODELS/bert" --precision fp32 --threads "$1" <in.hgs | rec-export; }
    with 1 >alone
    with 5 | cmp alone -
    [[ $(wc -l <alone) == 3 ]]
}

@test "bert-predict: the class, its name and its probability follow from the logits" {
    reviews "$MODELS/bert-pairs" 100 | bert-predict --model "$MODELS/bert-pairs" | rec-export |
        holds -s 'length == 100 and all(
            .logits[.pred] == (.logits | max) and has("label")
            and .pred_label == ["entailment", "neutral", "contradiction"][.pred]
            and (.confidence - (.logits | map(exp) | max / add) | fabs) < 1e-6)'
}

@test "bert-predict: a model with no class names gets transformers' defaults" {
    own_model
    configure 'del(.id2label, .label2id)'
    bert-predict --model model <in.hgs | rec-export |
        holds -s 'map([.pred, .pred_label]) | unique == [[0, "LABEL_0"], [1, "LABEL_1"]]'
}

@test "bert-predict: int16 gives the same bits for any threads, order, shard or batch" {
    local model=$MODELS/bert-pairs
    cut -f1 "$ROOT/examples/reviews.tsv" >texts
    predict() {
        rec-import --format text | tokenize --model "$model" | logits "$model" --precision int16 "$@"
    }
    predict --threads 1 <texts >expected
    [[ $(wc -l <expected) == "$(wc -l <texts)" ]]
    predict --threads 2 <texts | diff expected -
    predict --threads 5 <texts | diff expected -
    tac texts | predict | diff expected -
    for shard in 1 2 3; do
        split -n r/$shard/3 texts | predict
    done | sort | diff expected -
    for line in 2 300 587; do
        sed -n ${line}p texts | predict --threads 3 >alone
        grep -qxF -f alone expected
    done
}

@test "bert-predict: one long row among a thousand short ones changes none of them" {
    short() { for _ in {1..500}; do echo 'not a very good film'; done; }
    long() { printf 'a fine film but dull %.0s' {1..100}; echo; }
    predict() { rec-import --format text | tokenize --model "$BERT" | logits "$BERT" --precision int16; }
    { short; long; short; } | predict | uniq >mixed
    { long | predict; short | predict; } | sort -u | diff - mixed
    [[ $(wc -l <mixed) == 2 ]]
}

# Padding the others to its length would take many megabytes.
@test "bert-predict: nor does it make them cost more" {
    peak() {
        rec-import --format text | tokenize --model "$BERT" -o in.hgs
        command time -f %M bert-predict --model "$BERT" --threads 1 -o out.hgs <in.hgs 2>&1
    }
    printf 'not a very good film\n%.0s' {1..500} >short
    printf 'a fine film but dull %.0s' {1..100} >long
    peak <short
    without=$(cat short short | peak) with=$({ cat short long && echo && cat short; } | peak)
    ((with < without + without / 4))
}

@test "bert-predict: an empty stream stays empty, and a cut one fails" {
    reviews "$BERT" >in.hgs
    rec-select --where label=neither <in.hgs | logits "$BERT" >out
    [[ ! -s out ]]
    head -c -3 in.hgs >cut.hgs
    run -1 bert-predict --model "$BERT" -o out.hgs <cut.hgs
    [[ ! -e out.hgs ]]
}

@test "bert-predict: untokenized input names the missing stage" {
    echo 'fine' | rec-import --format text >in.hgs
    run -1 bert-predict --model "$BERT" -o out.hgs <in.hgs
    [[ $output == *"pipe through tokenize"* ]]
}

@test "bert-predict: tokens from another tokenizer are refused" {
    cp -r "$BERT" model
    reviews "$MODELS/bert-pairs" >in.hgs
    refused '"tokens" came from another model'
}

@test "bert-predict: ids that do not fit the model are refused, or become error records" {
    local bad
    for bad in '[2,800,3], segments: [0,0,0]' '[2,-1,3], segments: [0,0,0]' \
        '[2,9,3], segments: [0,2,0]' '[2,9,3], segments: [0,0]' '[], segments: []' \
        '[range(129)], segments: [range(129) * 0]'; do
        jq -nc "{text: \"a\", tokens: [2,9,3], segments: [0,0,0]}, {text: \"b\", tokens: $bad}" |
            rec-import --format jsonl --restore >in.hgs
        run -1 bert-predict --model "$BERT" -o out.hgs <in.hgs
        [[ $output == *"record 2"* ]]
        bert-predict --model "$BERT" --keep-going <in.hgs | rec-export |
            holds -s 'map([has("pred"), has("error")]) == [[true, false], [false, true]]'
    done
}

@test "bert-predict: --model is required" {
    run -2 bert-predict </dev/null
    [[ $output == *--model* ]]
}

@test "models: sharded or unaligned weights give the same logits" {
    own_model
    logits model --precision int16 <in.hgs >expected
    bert-predict --model model --precision fp32 <in.hgs | rec-export | jq -s . >fp32.json
    for edit in misalign shard; do
        edit_weights $edit
        logits model --precision int16 <in.hgs | diff expected -
        bert-predict --model model --precision fp32 <in.hgs | rec-export | logits_match fp32.json 1e-5
    done
    rm model/model-00002-of-00002.safetensors
    refused model-00002-of-00002.safetensors
}

@test "models: a web page or a Git LFS pointer in place of the weights is called that" {
    own_model
    echo '<html><body>Please sign in</body></html>' >model/model.safetensors
    refused model.safetensors 'HTML|web page'
    printf '%s\n' 'version https://git-lfs.github.com/spec/v1' "oid sha256:$(printf '0%.0s' {1..64})" \
        'size 251760' >model/model.safetensors
    refused model.safetensors 'LFS' 'git lfs pull|bert-fetch'
}

@test "models: cut or empty weights are refused" {
    own_model
    for size in 100000 2000 5 0; do
        truncate -s $size model/model.safetensors
        refused model.safetensors
    done
}

@test "models: a folder with only pytorch_model.bin says what is needed" {
    own_model
    mv model/model.safetensors model/pytorch_model.bin
    refused pytorch_model.bin safetensors
}

@test "models: a bare encoder never gets a random classifier" {
    cp -r "$MODELS/bert-bare" model
    reviews model >in.hgs
    refused 'classifi' bert-train
}

@test "models: a missing tensor is named" {
    own_model
    edit_weights drop bert.encoder.layer.2.output.dense.bias
    refused layer.2.output.dense.bias
}

@test "models: a weight that is not finite is named" {
    own_model
    for name in bert.encoder.layer.1.attention.self.key.weight classifier.bias \
        bert.embeddings.position_embeddings.weight; do
        for value in nan inf; do
            cp "$BERT/model.safetensors" model
            edit_weights poke $name $value
            refused "${name#bert.}"
        done
    done
}

@test "models: finite weights that overflow give an error, not a class" {
    own_model
    edit_weights poke bert.embeddings.LayerNorm.weight 3e38
    refused 'finite'
}

@test "models: with --keep-going, a text that overflows costs no other text its result" {
    cp -r "$BERT" model
    # The first row is the padding token's.
    edit_weights poke bert.embeddings.word_embeddings.weight 3e38 3e38
    printf '%s\n' 'a fine film' 'a [PAD] film' 'a dull film' | rec-import --format text |
        tokenize --model model | rec-export | jq -c '.pred = 0 | .mask = [range(16) % 2]' |
        rec-import --format jsonl --restore >in.hgs
    rec-select --where id!=2 <in.hgs >good.hgs
    rec-select --where id=2 <in.hgs | rec-export | jq -c . >bad
    while read -ra command; do
        "${command[@]}" --model model <good.hgs | rec-export | jq -c . >expected
        "${command[@]}" --model model --keep-going <in.hgs | rec-export >out
        jq -c 'select(.error | not)' out | diff expected -
        jq -c 'select(.error // "" | test("not finite")) | del(.error)' out | diff bad -
    done <<'END'
bert-predict
bert-gate-opt --steps 1
flip-features
signal-features --signals margin
END
}

@test "models: a setting that asks for another computation is refused by name" {
    own_model
    while IFS='|' read -r change message; do
        configure "$change"
        refused "$message"
    done <<'END'
.model_type = "deberta-v2"|deberta-v2
.hidden_act = "mish"|mish
.hidden_act = {name: "mish"}|activation
.position_embedding_type = "relative_key"|relative_key
.is_decoder = true|is_decoder
.is_causal = true|is_causal
.auto_map.AutoModelForSequenceClassification = "own.Model"|auto_map
.pruned_heads["0"] = [1]|pruned_heads
.per_layer_config["0"].hidden_act = "relu"|per_layer_config
.quantization_config.quant_method = "fp8"|quantization_config
.configuration_files = ["config.4.0.0.json"]|configuration_files
.transformers_weights = "../model.safetensors"|transformers_weights
.id2label = {"1": "bad", "2": "good"}|no name for class "0"
END
}

@test "models: a folder with an adapter is neither run without it nor trained into" {
    own_model
    echo '{"peft_type": "LORA"}' >model/adapter_config.json
    refused 'holds an adapter' merge_and_unload
    rm model/config.json
    refused 'holds an adapter'
    run -2 bert-train --model "$BERT" -o model <in.hgs
    [[ $output == *"holds an adapter"* ]]
}

@test "models: what transformers ignores or has a default for changes no bit and no fingerprint" {
    same() {
        rm -rf model && cp -r "$MODELS/$1" model
        reviews model >in.hgs
        bert-predict --model model <in.hgs >expected
        sed -i "$2" model/config.json
        bert-predict --model model <in.hgs | cmp expected -
    }
    same bert '/type_vocab_size/d'
    same bert '1a "a": [Infinity, -Infinity, NaN], "model_max_length": 1000000000000000019884624838656,'
    same bert '1a "is_causal": false, "auto_map": {}, "transformers_weights": null,'
    same distilbert '1a "layer_norm_eps": 0.1,'
    same distilbert 's/"n_heads": 4/"n_heads": 2, "num_attention_heads": 4/'
}

@test "models: the weights are those that config.json names, until training writes others" {
    own_model
    logits model <in.hgs >expected
    cp model/model.safetensors model/tuned.safetensors
    edit_weights poke classifier.bias 5
    sed -i '1a "transformers_weights": "tuned.safetensors", "limit": Infinity,' model/config.json
    logits model <in.hgs | diff expected -
    bert-train --model model --epochs 1 -o trained <in.hgs
    bert-predict --model trained -o out.hgs <in.hgs
    holds -s 'map(.limit) == [{__float__: "Infinity"}]' trained/config.json
}

@test "models: classes may be named by numbers or truth values" {
    own_model
    for names in 5,1 true,false; do
        configure ".id2label = {\"0\": ${names%,*}, \"1\": ${names#*,}}"
        bert-predict --model model <in.hgs | rec-export |
            holds -s --arg names $names 'unique_by(.pred) | map(.pred_label) | join(",") == $names'
    done
}

@test "models: a pair's segments are embedded only where transformers would send them" {
    cp -r "$BERT" model
    # Restored from JSON, the tokens suit any tokenizer.
    pair() {
        echo "{\"text\": \"a\", \"tokens\": [2,9,3,8,3], \"segments\": [0,0,0,$1,$1]}" |
            rec-import --format jsonl --restore | logits model
    }
    pair 0 >without
    pair 1 >with
    run -1 cmp -s with without
    while read -r expected settings; do
        jq -n "$settings" >model/tokenizer_config.json
        pair 1 | diff "$expected" -
    done <<'END'
without {model_input_names: ["input_ids", "attention_mask"]}
without {tokenizer_class: "DistilBertTokenizerFast"}
without {tokenizer_class: "PreTrainedTokenizerFast"}
with {tokenizer_class: "TokenizersBackend", model_input_names: ["input_ids", "token_type_ids"]}
with {}
END
}

@test "models: a config.json that does not fit the weights is refused" {
    own_model
    for change in '.hidden_size = 64' '.num_attention_heads = 5' '.num_attention_heads = 0' \
        '.num_hidden_layers = 5' '.num_hidden_layers = 1e12' '.intermediate_size = -1' \
        '.vocab_size = 900' '.max_position_embeddings = 512' '.id2label["2"] = "mixed"' '[.]'; do
        echo "$change"
        configure "$change"
        refused 'model/|model:'
    done
    echo '{"model_type": "bert",' >model/config.json
    refused config.json
    rm model/config.json
    refused config.json
}

@test "models: a name is looked up in the hub cache, with no network" {
    export HF_HUB_CACHE=$PWD/hub HF_HUB_OFFLINE=1
    local repository=hub/models--acme--tiny revision=0123456789abcdef0123456789abcdef01234567
    reviews "$BERT" >in.hgs
    run -1 bert-predict --model acme/tiny -o out.hgs <in.hgs
    [[ $output == *"bert-fetch acme/tiny"* ]]
    mkdir -p $repository/{refs,snapshots}
    printf %s $revision >$repository/refs/main
    cp -r "$BERT" $repository/snapshots/$revision
    logits "$BERT" <in.hgs >expected
    logits acme/tiny <in.hgs | diff expected -
}

@test "packed weights: a second run uses the cache as it is" {
    own_model
    logits model --precision int16 <in.hgs >expected
    find cache -type f -printf '%p %i %T@\n' | grep . >before
    logits model --precision int16 <in.hgs | diff expected -
    find cache -type f -printf '%p %i %T@\n' | diff before -
}

@test "packed weights: a changed model is never served from the old cache" {
    own_model
    edit_weights poke bert.pooler.dense.weight 1
    logits model --precision int16 <in.hgs >first
    # The same size, inode and time of modification.
    touch -r model/model.safetensors stamp
    edit_weights poke bert.pooler.dense.weight 5
    touch -r stamp model/model.safetensors
    logits model --precision int16 <in.hgs >second
    HEADGATE_CACHE=$PWD/fresh logits model --precision int16 <in.hgs | diff second -
    run -1 cmp -s first second

    configure '.layer_norm_eps = 0.1'
    logits model --precision int16 <in.hgs >third
    run -1 cmp -s second third
}

@test "packed weights: a cut or overwritten cache is made again" {
    own_model
    logits model --precision int16 <in.hgs >expected
    for size in -1 1000 0; do
        find cache -type f -exec truncate -s $size {} +
        logits model --precision int16 <in.hgs | diff expected -
    done
    # The header, then weights of the last layers.
    for block in 0 40; do
        find cache -type f -exec dd if=/dev/zero of={} bs=4096 seek=$block count=1 conv=notrunc status=none \;
        logits model --precision int16 <in.hgs | diff expected -
    done
}

@test "packed weights: a cache that cannot be written does not stop the run" {
    own_model
    logits model --precision int16 <in.hgs >expected
    # Permissions do not bind root, but nobody can make a folder inside a file.
    HEADGATE_CACHE=$PWD/in.hgs/cache logits model --precision int16 <in.hgs | diff expected -
    mkdir -m 555 locked
    HEADGATE_CACHE=$PWD/locked logits model --precision int16 <in.hgs | diff expected -
    # A full disk: only files are limited, and the stream goes to a pipe.
    (ulimit -f 8 && HEADGATE_CACHE=$PWD/full bert-predict --model model --precision int16 2>/dev/null) \
        <in.hgs | rec-export --fields text,logits | sort | diff expected -
}

@test "packed weights: stages that start together on a cold cache agree" {
    own_model
    local jobs=()
    for i in 1 2 3 4; do
        logits model --precision int16 <in.hgs >"out$i" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do wait "$job"; done
    HEADGATE_CACHE=$PWD/fresh logits model --precision int16 <in.hgs >expected
    for i in 1 2 3 4; do diff expected "out$i"; done
}
