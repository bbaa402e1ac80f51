## reproduce ias
include pipelines/reproduce/common.mk
include pipelines/reproduce/data.mk
