# Lets a per-record step run in shards. Include it before common.mk, and write the rule as
#
#   out.hgs: in.hgs $(call settings,MODEL)
#   	$(SHARDED) 'tokenize --model "$$MODEL" | bert-predict --model "$$MODEL"'
#
# The step reads the first prerequisite on its standard input, and -o FILE is added to its end. It
# must treat each record alone. No rule depends on these settings: they cannot change a record.
SETTINGS += SHARDS LAUNCHER JOBS RETRIES LAUNCH_FLAGS
SHARDS.default ?= 1
LAUNCHER.default ?= local
RETRIES.default ?= 2

export HEADGATE_SETTINGS = $(SETTINGS)
SHARDED = bash "$$HEADGATE_SHARE/pipelines/sharded.sh" $@ $^
