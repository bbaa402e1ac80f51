# The two baselines that need training. Each reads ordinary texts and writes the model $(@D).

# $(call train_disp,EXAMPLES,NEIGHBOURS): TAGGER learns which words were edited. There are three a
# text, a quarter of them by neighbours.
train_disp = perturb --attack char-substitute,char-insert,char-delete,embedding --edits 3 --edit-stop-words \
		--vectors $(2) \
	| rec-select --sample $(1) \
	| $(call edit,'.label = ([([.text$(,) .text2]$(,) [.original$(,) .original2]) \
		| join(" ") | split(" ") - [""]] | transpose \
		| map(if .[0] == .[1] then "kept" else "edited" end) | join(" "))') \
	| tokenize --model "$$TAGGER" \
	| bert-train --model "$$TAGGER" $(WITH_THREADS) --kind tagging --labels kept,edited --epochs 1 \
		--learning-rate 2e-4 -o $(@D)

# $(call train_freelb,ROWS,MODEL): the classifier goes on for an epoch of adversarial training.
train_freelb = rec-select --sample $(1) | tokenize --model $(2) \
	| bert-train --model $(2) $(WITH_THREADS) --freelb --epochs 1 --learning-rate 1e-5 -o $(@D)
