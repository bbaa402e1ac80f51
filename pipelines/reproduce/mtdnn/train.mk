# The texts, the classifiers (models/) and the correctors (correctors/) of the second paper.
.PHONY: training
training: $(foreach task,$(TASKS),models/$(task).single/config.json models/$(task).multi/config.json \
	correctors/$(task).safetensors)

texts tokens models correctors:
	@mkdir -p $@

# The ScRNN takes all between two spaces for a word, and the Penn Treebank has neither capitals nor
# punctuation. So that it is not blamed for those, every system gets its pairs in that form.
AS_IN_TREEBANK := (.text, .text2) |= (ascii_downcase | [scan("\u0027s\\b|\\w+")] | join(" "))

define task_part
$(TASKS:%=texts/%.$(1).hgs): texts/%.$(1).hgs: data/%.$(1).hgs $(call settings,$(2)) | texts
	$$(call step,Drawing pairs in the Treebank's spelling)
	$$(call at_most,$(2)) < $$< | $$(call edit,'$$(AS_IN_TREEBANK)') -o $$@
endef
$(eval $(call task_part,train,TRAIN_ROWS))
$(eval $(call task_part,valid,VALID_ROWS))
$(eval $(call task_part,test,TEST_ROWS))

# MT-DNN's heads, and the dropout of those where it is not 0.1.
GLUE := cola sst2 stsb mnli rte qqp mrpc qnli
cola.head := kind: classification, dropout: 0.05
sst2.head := kind: classification
stsb.head := kind: regression
mnli.head := kind: answer-network, dropout: 0.3
qnli.head := kind: ranking
head_of = $(or $($(1).head),kind: answer-network)

$(patsubst %,texts/%.train.hgs,$(filter-out mnli qnli,$(GLUE))): texts/%: data/% \
		$(call settings,GLUE_ROWS) | texts
	$(call step,Drawing a GLUE task's texts)
	$(call at_most,GLUE_ROWS) < $< -o $@

texts/mnli.train.hgs: data/mnli.train.hgs $(call settings,MNLI_ROWS) | texts
	$(call step,Drawing a GLUE task's texts)
	$(call at_most,MNLI_ROWS) < $< -o $@

# Ranking needs a question with a sentence that answers it and one that does not. The cap counts
# questions, so it is halved.
AS_RANKING := group_by(.text)[] | map(.group = .text | .label |= if . == "entailment" then 1 else 0 end) \
	| select(map(.label) | min < max)[]
texts/qnli.train.hgs: data/qnli.train.hgs $(call settings,GLUE_ROWS) | texts
	$(call step,Drawing questions to rank answers for)
	< $< $(call edit,--slurp '$(AS_RANKING)') \
	| rec-select $(if $(GLUE_ROWS),--sample "$$(jq -n 'env.GLUE_ROWS | tonumber / 2 | ceil')") -o $@

.settings/encoder-fetched: $(call settings,ENCODER)
	@folder=$(call fetched,ENCODER); echo "$$folder" $(INTO_TARGET)

LESSONS := $(addsuffix .train,$(GLUE) $(TASKS)) $(TASKS:%=%.valid)
$(LESSONS:%=tokens/%.hgs): tokens/%.hgs: texts/%.hgs .settings/encoder-fetched $(call settings,MAX_LENGTH) | tokens
	$(call step,Tokenizing)
	tokenize --model "$$ENCODER" --max-length "$$MAX_LENGTH" $(WITH_THREADS) < $< -o $@

# A killed training resumes from its checkpoint, unless that is older than what it was made from.
TRAIN = for input in $^; do [[ ! $$input -nt $(@D).training ]] || rm -rf $(@D).training; done; \
	bert-train --optimizer adamax --learning-rate "$$LEARNING_RATE" --checkpoint-seconds 120 \
	$(WITH_THREADS) -o $(@D)
ON_TASK = --epochs "$$EPOCHS" --valid tokens/$*.valid.hgs < tokens/$*.train.hgs
FOR_TASK := tokens/%.train.hgs tokens/%.valid.hgs $(call settings,LEARNING_RATE EPOCHS)

tokens/glue.yaml: | tokens
	$(call step,Listing the GLUE tasks)
	printf '%s\n' $(foreach task,$(GLUE),'- {name: $(task), train: $(task).train.hgs, $(call head_of,$(task))}') $(INTO_TARGET)

models/glue/config.json: tokens/glue.yaml $(GLUE:%=tokens/%.train.hgs) \
		$(call settings,LEARNING_RATE GLUE_EPOCHS) | models
	$(call step,Training MT-DNN on all GLUE tasks)
	$(TRAIN) --model "$$ENCODER" --epochs "$$GLUE_EPOCHS" --tasks $<

$(TASKS:%=models/%.multi/config.json): models/%.multi/config.json: models/glue/config.json $(FOR_TASK)
	$(call step,Fine-tuning MT-DNN on $($*.title))
	$(TRAIN) --model $(<D) --kind answer-network $(ON_TASK)

$(TASKS:%=models/%.single/config.json): models/%.single/config.json: $(FOR_TASK) | models
	$(call step,Fine-tuning the encoder on $($*.title) alone)
	$(TRAIN) --model "$$ENCODER" --kind classification $(ON_TASK)

correctors/ptb.safetensors: data/ptb.train.hgs $(call settings,PTB_ROWS SCRNN_EPOCHS SCRNN_UNITS) | correctors
	$(call step,Training the ScRNN on the Treebank)
	$(call at_most,PTB_ROWS) < $< \
	| scrnn-train --preset paper --units "$$SCRNN_UNITS" --epochs "$$SCRNN_EPOCHS" $(WITH_THREADS) -o $@

$(TASKS:%=correctors/%.safetensors): correctors/%.safetensors: correctors/ptb.safetensors texts/%.train.hgs \
		$(call settings,TUNING_EPOCHS)
	$(call step,Adapting the ScRNN to $($*.title))
	scrnn-train --init $< --epochs "$$TUNING_EPOCHS" $(WITH_THREADS) -o $@ texts/$*.train.hgs
