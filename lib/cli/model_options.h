/* The options of the programs that load a model, a guard's models or a corrector. */
#ifndef HG_CLI_MODEL_OPTIONS_H
#define HG_CLI_MODEL_OPTIONS_H

#include "cli/cli.h"

/* Start the request with .precision = HG_BEST_PRECISION. */
#define HG_MODEL_OPTION(request, ...)                                                              \
    HG_STRING("model", &(request)->name, "MODEL", "a model folder, or a fetched model's name",     \
              __VA_ARGS__)

#define HG_TASK_OPTION(request)                                                                    \
    HG_STRING("task", &(request)->task, "NAME", "which head of a multi-task model to use")

/* Start the value at HG_BEST_PRECISION. */
#define HG_PRECISION_OPTION(value)                                                                 \
    HG_CHOICE("precision", value, "int16|fp32",                                                    \
              "arithmetic of matrix products (default: int16 where the CPU has AVX2)")

/* The options of every program that measures a guard's signals. */
#define HG_GUARD_MODEL_OPTIONS(request)                                                            \
    HG_MODEL_OPTION(&(request)->model, .required = true), HG_TASK_OPTION(&(request)->model),       \
        HG_PRECISION_OPTION(&(request)->model.precision),                                          \
        HG_STRING("profile", &(request)->profile, "FILE", "what signal-train wrote"),              \
        HG_STRING("heads", &(request)->heads, "FILE", "what lw-train wrote"),                      \
        HG_STRING("corrector", &(request)->corrector, "FILE",                                      \
                  "what scrnn-train wrote (default: the English corrector)")

/* The options that every program with a --corrector shares. */
#define HG_CORRECTOR_OPTIONS(request)                                                              \
    HG_STRING("keep", &(request)->keep, "FILE", "words that the corrector must leave alone"),      \
        HG_REAL("correct-above", &(request)->confidence, 0.01, 1,                                  \
                "careful corrector: how sure to be that a word is wrong (default: 0.7)"),          \
        HG_CHOICE("backoff", &(request)->backoff, "pass-through|neutral|background",               \
                  "network: for an unknown word, keep it, write \"a\" or ask --background"),       \
        HG_STRING("background", &(request)->background, "FILE",                                    \
                  "a network with a larger vocabulary")

#endif
