## demo        attack a model on the example reviews, then detect and repair by both papers' methods
##
## It takes the settings of `headgate detection`, with these defaults:
##
##   MODEL=distilbert/distilbert-base-uncased-finetuned-sst-2-english
##   DATA=examples/reviews.tsv  SAMPLE=400  ATTACKS=char-swap  BUDGET=40  OUT=headgate-demo
##
## and CORRECTOR=, a file from scrnn-train (default: english, built on first use).
SETTINGS += CORRECTOR
CORRECTOR.default := english
MODEL.default := distilbert/distilbert-base-uncased-finetuned-sst-2-english
DATA.default := $(value HEADGATE_SHARE)/examples/reviews.tsv
SAMPLE.default := 400
ATTACKS.default := char-swap
BUDGET.default := 40
include pipelines/detection.mk
include pipelines/repair.mk
include pipelines/edit.mk

.PHONY: demo
.DEFAULT_GOAL := demo

# rec-export writes to the terminal itself, so that control characters come out as escapes.
demo: metrics.txt metrics.json summary.txt report.html
	@rec-import --format text --keep-empty summary.txt | rec-export --format text
	@printf '\nThe report, with plots and examples, is %s/report.html\n' "$$PWD"

# Repair comes after detection, or it would erase the evidence.
repair_by = scrnn-correct --corrector $(1) < $< | tokenize $(WITH_MODEL) | bert-predict $(WITH_MODEL) -o $@

repaired.hgs: test-scored.hgs .settings/corrector-contents $(call settings,MODEL)
	$(call step,Repairing the spelling and classifying again)
	$(call repair_by,"$$CORRECTOR")

scrnn.safetensors: clean.hgs $(call settings,SEED)
	$(call step,Training a small ScRNN corrector)
	rec-select --split train --sample 500 < $< | scrnn-train --preset paper --units 128 --epochs 30 \
		--learning-rate 0.01 --no-progress --seed "$$SEED" $(WITH_THREADS) -o $@

scrnn-repaired.hgs: test-scored.hgs scrnn.safetensors $(call settings,MODEL)
	$(call step,Repairing with that and classifying again)
	$(call repair_by,scrnn.safetensors)

# MT-DNN's two tasks: the class of a text's original, and whether the text is attacked.
class-task.hgs: LABEL_FIELD = original_pred
attacked-task.hgs: LABEL_FIELD = adversarial
class-task.hgs attacked-task.hgs: %-task.hgs: train.hgs
	$(call step,Preparing MT-DNN's task '$*')
	rec-select --balance adversarial --sample 128 < $< \
	| $(call edit,'{text$(,) text2$(,) "label": .$(LABEL_FIELD)}') | tokenize $(WITH_MODEL) -o $@

# The classes are listed, since the sample may lack some.
TASK_LIST := [{name: "class", labels: [.logits | keys[]]}, {name: "attacked", labels: [0, 1]}] \
	| map(.train = .name + "-task.hgs")
ALSO_WRITES := mtdnn.yaml
mtdnn/config.json: train.hgs class-task.hgs attacked-task.hgs $(call settings,SEED)
	$(call step,Training MT-DNN on both tasks at once)
	rm -rf $(@D) $(@D).training
	rec-select --head 1 < $< | rec-export | jq '$(TASK_LIST)' > mtdnn.yaml
	bert-train $(WITH_MODEL) --tasks mtdnn.yaml --epochs 1 --batch 16 --learning-rate 5e-5 \
		--seed "$$SEED" -o $(@D)

# The new model's packed weights stay with it, out of the user's cache.
mtdnn-class.hgs mtdnn-attacked.hgs: mtdnn-%.hgs: test.hgs mtdnn/config.json
	$(call step,Testing MT-DNN on the task '$*')
	rec-select --fields text,text2,adversarial,original_pred < $< | tokenize --model mtdnn \
	| HEADGATE_CACHE=$$PWD/mtdnn/cache bert-predict --model mtdnn --task $* $(WITH_THREADS) -o $@

report.html: attacked.hgs repaired.hgs test-scored.hgs valid-scored.hgs
	$(call step,Writing the report)
	rec-report --repaired repaired.hgs --scored test-scored.hgs --valid valid-scored.hgs \
		--title 'headgate demo' -o $@ < $<

OUTCOMES := test-scored repaired scrnn-repaired mtdnn-class mtdnn-attacked
summary.txt: $(OUTCOMES:=.hgs)
	$(call step,Summing up)
	jq -nr -f "$$HEADGATE_SHARE/pipelines/demo.jq" $(foreach name,$(OUTCOMES),\
		--slurpfile $(subst -,_,$(name)) <(rec-export $(name).hgs)) $(INTO_TARGET)
