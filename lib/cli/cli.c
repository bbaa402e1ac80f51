#include "cli/cli.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <unistd.h>

#include "base/claims.h"
#include "base/output.h"
#include "base/version.h"

constexpr int HELP_COLUMN = 26;
constexpr int HELP_WIDTH = 100;

typedef struct {
    const hg_program *program;
    hg_option_list options;
    hg_job job;
    const char *config;
    hg_option_list given;
    bool progress, help, version;
    hg_arena arena;
} parser;

static const parser *running;

static size_t usable_cores()
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

static void add_shared_options(parser *p)
{
    hg_job *job = &p->job;
    const char *output_help = p->program->output_help;
    const struct {
        unsigned when;
        hg_option option;
    } shared[] = {
        {HG_TAKES_SEED, HG_SIZE("seed", &job->seed, 0, 1e15, "seed of the random draws")},
        {HG_TAKES_ONLY_IF, HG_STRING("only-if", &job->only_if, "FIELD",
                                     "pass records through unless FIELD is true or non-zero")},
        {HG_TAKES_KEEP_GOING,
         HG_FLAG("keep-going", &job->keep_going, "turn a bad record into an error record")},
        {HG_TAKES_THREADS, HG_SIZE("threads", &job->threads, 1, 1024,
                                   "threads to use (default: one a core)", .incidental = true)},
        {HG_TAKES_PROGRESS,
         HG_FLAG("progress", &p->progress, "report progress (default: on a terminal)",
                 .incidental = true)},
        {0, HG_STRING("output", &job->output, "FILE",
                      output_help ? output_help : "write to FILE, whole or not at all",
                      .letter = 'o', .incidental = true)},
        {0, HG_STRING("config", &p->config, "FILE", "read options from YAML; flags override it",
                      .incidental = true)},
        {0, HG_FLAG("help", &p->help, "show this help", .letter = 'h', .incidental = true)},
        {0, HG_FLAG("version", &p->version, "show the version", .incidental = true)},
    };
    hg_option *kept = hg_arena_alloc(&p->arena, HG_COUNT(shared), sizeof *kept);
    for (size_t i = 0; i < HG_COUNT(shared); i++) {
        kept[i] = shared[i].option;
        if ((p->program->takes & shared[i].when) == shared[i].when)
            hg_push(&p->options, &kept[i]);
    }
}

static void add_wrapped(hg_buffer *help, size_t column, hg_str text)
{
    for (hg_str word; hg_str_split(&text, ' ', &word);) {
        if (column + 1 + word.size > HELP_WIDTH) {
            hg_buffer_printf(help, "\n%*s", HELP_COLUMN, "");
            column = HELP_COLUMN;
        }
        hg_buffer_printf(help, " %.*s", HG_SHOW(word));
        column += 1 + word.size;
    }
}

static void describe_option(const hg_option *option, hg_buffer *help)
{
    size_t start = help->size;
    if (option->letter)
        hg_buffer_printf(help, "  -%c, --%s", option->letter, option->name);
    else
        hg_buffer_printf(help, "  --%s", option->name);
    if (option->argument)
        hg_buffer_printf(help, " %s", option->argument);
    size_t used = help->size - start;
    if (used < HELP_COLUMN)
        hg_buffer_printf(help, "%*s", (int)(HELP_COLUMN - used), "");
    else
        hg_buffer_printf(help, "\n%*s", HELP_COLUMN, "");

    hg_buffer value = {}, text = {};
    hg_option_show(option, &value);
    hg_buffer_printf(&text, "%s%s", option->help, option->required ? " (required)" : "");
    if (value.size)
        hg_buffer_printf(&text, " (default: %.*s)", HG_SHOW(value));
    add_wrapped(help, HELP_COLUMN, hg_buffer_str(&text));
    hg_buffer_add_byte(help, '\n');
    hg_buffer_free(&value);
    hg_buffer_free(&text);
}

static void describe_program(const parser *p, hg_buffer *help)
{
    const hg_program *program = p->program;
    hg_buffer_printf(help, "%s: %s\n\nUsage: %s [OPTION...]%s%s\n\n", program->name,
                     program->summary, program->name, program->operands ? " " : "",
                     program->operands ? program->operands : "");
    for (size_t i = 0; i < p->options.count; i++)
        describe_option(p->options.items[i], help);
    hg_buffer_printf(help, "\nMore: man %s\n", program->name);
}

static const hg_option *named_option(const parser *p, hg_str name)
{
    int place = hg_options_find(&p->options, name);
    return place < 0 ? nullptr : p->options.items[place];
}

/* Sets *value if the word carries one: "--name=value", "-ovalue" or "--no-name". */
static const hg_option *option_in_word(const parser *p, const char *word, const char **value)
{
    if (word[1] != '-') {
        *value = word[2] ? word + 2 : nullptr;
        for (size_t i = 0; i < p->options.count; i++)
            if (p->options.items[i]->letter == word[1])
                return p->options.items[i];
        return nullptr;
    }
    hg_str name = {word + 2, strcspn(word + 2, "=")};
    *value = name.data[name.size] ? name.data + name.size + 1 : nullptr;
    const hg_option *option = named_option(p, name);
    if (option || *value || !hg_str_starts(name, "no-"))
        return option;
    option = named_option(p, hg_str_slice(name, 3, name.size));
    *value = "false";
    return option && option->kind == HG_OPTION_FLAG ? option : nullptr;
}

static int parse_words(parser *p, int argc, char **argv, hg_error *err)
{
    bool options_ended = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i], *value;
        hg_str shown = {word, strcspn(word, "= ")}; /* the rest may be a misplaced secret */
        if (options_ended || word[0] != '-' || !word[1]) {
            if (!p->program->operands)
                return hg_misuse(err, "unexpected \"%.*s%s\": input comes on standard input",
                                 HG_SHOW(shown), word[shown.size] ? "..." : "");
            hg_push(&p->job.inputs, word);
            continue;
        }
        if ((options_ended = strcmp(word, "--") == 0))
            continue;
        const hg_option *option = option_in_word(p, word, &value);
        if (!option)
            return hg_misuse(err, "there is no option %.*s", HG_SHOW(shown));
        if (!value)
            value = option->kind == HG_OPTION_FLAG ? "true" : argv[++i];
        if (!value)
            return hg_misuse(err, "%s needs a value", word);
        if (hg_option_set(option, value, err) < 0)
            return hg_context(err, "--%s", option->name);
        hg_push(&p->given, option);
    }
    return 0;
}

static int apply_config(parser *p, json_t *config, hg_error *err)
{
    if (!json_is_object(config))
        return hg_misuse(err, "expected lines of the form \"option: value\"");
    const char *name;
    json_t *value;
    json_object_foreach(config, name, value)
    {
        const hg_option *option = named_option(p, hg_str_of(name));
        if (!option)
            return hg_misuse(err, "%s has no option \"%s\"", p->program->name, name);
        if (json_is_null(value) || hg_cli_given(option->value))
            continue;
        if (hg_option_load(option, value, &p->arena, err) < 0)
            return hg_context(err, "%s", name);
        hg_push(&p->given, option);
    }
    return 0;
}

static int load_config(parser *p, hg_error *err)
{
    json_t *config = hg_yaml_load(p->config, err);
    if (!config)
        return -1;
    int rc = apply_config(p, config, err);
    json_decref(config);
    return rc < 0 ? hg_context(err, "%s", p->config) : 0;
}

/* Moves the buffer's text to the end of the command. */
static void record_word(parser *p, hg_buffer *word)
{
    hg_push(&p->job.command, hg_str_copy(&p->arena, hg_buffer_str(word)).data);
    word->size = 0;
}

static void record_option(parser *p, const hg_option *option)
{
    hg_buffer word = {};
    if (option->kind == HG_OPTION_LIST) {
        const hg_strings *values = option->value;
        for (size_t i = 0; i < values->count; i++) {
            hg_buffer_printf(&word, "--%s", option->name);
            record_word(p, &word);
            hg_push(&p->job.command, values->items[i]);
        }
    } else {
        bool flag = option->kind == HG_OPTION_FLAG;
        hg_buffer_printf(&word, "--%s%s", flag && !*(bool *)option->value ? "no-" : "",
                         option->name);
        record_word(p, &word);
        hg_option_show(option, &word);
        if (!flag)
            record_word(p, &word);
    }
    hg_buffer_free(&word);
}

static int complete_options(parser *p, hg_error *err)
{
    hg_job *job = &p->job;
    if (p->config && load_config(p, err) < 0)
        return -1;
    hg_push(&job->command, p->program->name);
    for (size_t i = 0; i < p->options.count; i++) {
        const hg_option *option = p->options.items[i];
        bool given = hg_cli_given(option->value);
        if (option->required && !given)
            return hg_misuse(err, "--%s %s is required", option->name, option->argument);
        if (given && !option->incidental)
            record_option(p, option);
    }
    for (size_t i = 0; i < job->inputs.count; i++)
        hg_push(&job->command, job->inputs.items[i]);
    job->progress = p->progress ? hg_show_progress : nullptr;
    if (!job->threads)
        job->threads = p->program->takes & HG_TAKES_THREADS ? usable_cores() : 1;
    return 0;
}

/* A path that cannot be written should fail now, not after an hour of training. It stays open, so
 * that the reader of a named pipe does not see an end. */
static int run_with_output(const parser *p, hg_error *err)
{
    if (!p->job.output)
        return hg_misuse(err, "-o FILE is required");
    hg_output *trial = hg_output_open(p->job.output, err);
    int rc = trial ? p->program->run(&p->job, err) : -1;
    hg_output_free(trial);
    return rc;
}

static int parse_and_run(parser *p, int argc, char **argv, hg_error *err)
{
    hg_buffer help = {};
    describe_program(p, &help); /* now, while the values are still the defaults */
    hg_str help_text = hg_str_copy(&p->arena, hg_buffer_str(&help));
    hg_buffer_free(&help);

    if (parse_words(p, argc, argv, err) < 0)
        return -1;
    if (p->help || p->version)
        return hg_output_whole(nullptr,
                               p->help ? help_text : hg_str_of("headgate " HG_VERSION "\n"), err);
    if (hg_claims_start(err) < 0 || complete_options(p, err) < 0 ||
        hg_claim_output(p->job.output, err) < 0)
        return -1;
    return p->program->takes & HG_NEEDS_OUTPUT ? run_with_output(p, err)
                                               : p->program->run(&p->job, err);
}

/* A file opened in place of a closed stderr would receive the messages. The stand-ins face the
 * wrong way, so using them still fails. */
static void occupy_standard_descriptors()
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static void say_notice(const char *message, void *)
{
    hg_say("%s", message);
}

int hg_main(const hg_program *program, int argc, char **argv)
{
    occupy_standard_descriptors();
    signal(SIGXFSZ, SIG_IGN); /* a file size limit becomes a write error with a name */
    parser p = {.program = program, .job.seed = 1};
    p.progress = (program->takes & HG_TAKES_PROGRESS) && isatty(STDERR_FILENO);
    running = &p;
    hg_on_notice(say_notice, nullptr);
    hg_options_flatten(program->options, &p.options);
    add_shared_options(&p);

    hg_error err = {};
    int rc = parse_and_run(&p, argc, argv, &err);
    hg_claims_end();
    if (rc < 0)
        hg_say("%s%s", err.message,
               err.misuse && !strstr(err.message, "see --") ? " (see --help)" : "");

    for (size_t i = 0; i < p.options.count; i++)
        if (p.options.items[i]->kind == HG_OPTION_LIST)
            free(((hg_strings *)p.options.items[i]->value)->items);
    free(p.options.items);
    free(p.job.inputs.items);
    free(p.job.command.items);
    free(p.given.items);
    hg_arena_free(&p.arena);
    running = nullptr;
    return rc == 0 ? 0 : err.misuse ? 2 : 1;
}

bool hg_cli_given(const void *value)
{
    for (size_t i = 0; i < running->given.count; i++)
        if (running->given.items[i]->value == value)
            return true;
    return false;
}
