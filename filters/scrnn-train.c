/* scrnn-train: learn a spelling corrector from clean text. */
#include "cli/model_options.h"
#include "correct/train.h"
#include "scrnn/network.h"

static hg_corrector_training training = {
    .network = {.negligible = -1, .precision = HG_BEST_PRECISION},

};

static const hg_option speller_options[] = {
    HG_LIST("words", &training.speller.word_lists, "FILE", "careful: a word list, one a line"),
    HG_LIST("ngrams", &training.speller.ngrams, "FILE", "careful: a language model in ARPA format"),
    HG_LIST("misspellings", &training.speller.misspellings, "FILE",
            "careful: lines of wrong->right to learn errors from"),
    HG_REAL("text-weight", &training.speller.text_weight, 0.001, 0.999,
            "careful: the text's share beside --init and --ngrams"),
    HG_END,
};

static const hg_option network_options[] = {
    HG_STRING("noise", &training.network.noise, "A[,B...]", "drawn for each word: " HG_NOISE_NAMES),
    HG_STRING("valid", &training.network.valid, "FILE",
              "keep the epoch that is best on this stream"),
    HG_SIZE("epochs", &training.network.epochs, 1, 1e6, "passes over the text"),
    HG_SIZE("patience", &training.network.patience, 1, 1e6,
            "stop after this many epochs without a gain on --valid"),
    HG_SIZE("units", &training.network.units, 1, HG_MOST_UNITS, "of the LSTM, in each direction"),
    HG_SIZE("vocabulary", &training.network.vocabulary, 2, HG_MOST_OUTPUTS,
            "how many of the commonest words to learn"),
    HG_SIZE("batch-size", &training.network.batch_size, 1, 1024, "sentences read side by side"),
    HG_SIZE("window", &training.network.window, 1, 256,
            "paper: words that a gradient flows through"),
    HG_REAL("learning-rate", &training.network.learning_rate, 1e-9, 1, "the optimiser's rate"),
    HG_REAL("skip-below", &training.network.negligible, 0, 0.1,
            "leave outputs less probable than this out of a step; 0 is exact"),
    HG_PRECISION_OPTION(&training.network.precision),
    HG_END,
};

static const hg_option options[] = {
    HG_CHOICE("preset", &training.preset, HG_PRESET_NAMES, "the kind of corrector"),
    HG_STRING("init", &training.init, "FILE",
              "adapt this corrector to the text; \"english\" is the default one"),
    HG_GROUP(speller_options),
    HG_GROUP(network_options),
    HG_END,
};

static const char *first_given(const hg_option *table)
{
    while (table->kind != HG_OPTION_END && !hg_cli_given(table->value))
        table++;
    return table->name;
}

static int run(const hg_job *job, hg_error *err)
{
    training.preset_given = hg_cli_given(&training.preset);
    training.speller_option = first_given(speller_options);
    training.network_option = first_given(network_options);
    return hg_corrector_train(&training, job, err);
}

int main(int argc, char **argv)
{
    static const hg_program program = {
        .name = "scrnn-train",
        .summary = "learn a spelling corrector from clean text",
        .operands = "[STREAM...]",
        .output_help = "where to write the corrector (required)",
        .options = options,
        .takes = HG_NEEDS_OUTPUT | HG_TAKES_THREADS | HG_TAKES_SEED | HG_TAKES_PROGRESS,
        .run = run,
    };
    return hg_main(&program, argc, argv);
}
