/* safetensors, and the files that are built on it. An input is one of three things:
 *
 * - A line of JSON, then data: a header, which gets its length here.
 * - The name of a file of the tests, then lines of changes to it. The changed file gets a fitting
 *   layout and checksum here, and is loaded and used as what it was:
 *       note KEY VALUE      config KEY JSON     drop TENSOR
 *       type TENSOR TYPE    shape TENSOR N...   poke TENSOR PLACE NUMBER|0xBITS
 * - Anything else: a whole file. */
#include "fuzz.h"

#include "base/input.h"
#include "correct/corrector.h"
#include "guard/guard.h"
#include "model/session.h"
#include "nn/artefact.h"
#include "spell/speller.h"
#include "subnet/detector.h"
#include "subnet/layerwise.h"

#define OLD "tests/data/format-1/"
#define MODEL "tests/data/models/bert"

constexpr int MOST_ELEMENTS = 1 << 18;
constexpr int MOST_CHANGES = 32;

static const hg_model *usual_model()
{
    static const hg_model *model;
    hg_error err;
    if (!model)
        EXPECT(model =
                   hg_model_load(&(hg_model_request){.name = MODEL, .precision = HG_FP32}, &err));
    return model;
}

static int use_detector(const char *path, hg_error *err)
{
    hg_detector detector = {};
    int rc = hg_detector_load(&detector, path, err);
    if (rc == 0) {
        float *zeros = hg_alloc(detector.features.width, sizeof *zeros);
        hg_advnet_pass *pass = hg_advnet_pass_new(&detector.net);
        hg_advnet_score(pass, zeros);
        hg_advnet_pass_free(pass);
        free(zeros);
    }
    hg_detector_free(&detector);
    return rc;
}

static int use_heads(const char *path, hg_error *err)
{
    hg_layer_heads heads = {};
    int rc = hg_layer_heads_load(&heads, usual_model(), path, err);
    hg_layer_heads_free(&heads);
    return rc;
}

static int use_profile(const char *path, hg_error *err)
{
    hg_profile profile = {};
    int rc = hg_profile_load(&profile, usual_model(), path, err);
    if (rc == 0) {
        hg_profile_leaning(&profile, hg_str_of("the"), 0, 1);
        hg_density_surprise(&profile.density, hg_model_word_vectors(usual_model()), 1);
    }
    hg_profile_free(&profile);
    return rc;
}

static int use_corrector(const char *path, hg_error *err)
{
    hg_corrector *corrector =
        hg_corrector_load(&(hg_corrector_request){.path = path, .fp32 = true}, err);
    if (!corrector)
        return -1;
    hg_str text = hg_str_of("The keybaord feels sloid, and it is aplaesure.");
    hg_arena arena = {};
    hg_corrected result;
    hg_correcting *correcting = hg_correcting_new(corrector);
    hg_correct(correcting, &text, 1, &arena, &result);
    EXPECT(hg_str_valid_utf8(result.text) == result.text.size);
    hg_correcting_free(correcting);
    hg_corrector_free(corrector);
    hg_arena_free(&arena);
    return 0;
}

/* Training that goes on from it looks up each word of its n-grams. */
static int use_careful(const char *path, hg_error *err)
{
    hg_speller speller = {};
    hg_gram_list list = {};
    hg_tensor_file *file = hg_corrector_file(path, err);
    if (file && hg_speller_load(&speller, file, err) == 0)
        hg_gram_list_of(&list, &speller.ngrams);
    for (size_t order = 0; order < HG_ORDERS; order++)
        for (size_t i = 0; i < list.orders[order].count; i++)
            EXPECT((uint32_t)list.orders[order].items[i].words[order] < speller.ngrams.counts[0]);
    hg_gram_list_free(&list);
    hg_search_bounds_free(&speller.bounds);
    hg_tensor_file_close(file);
    return use_corrector(path, err);
}

/* Its other parts are missing, so it stops once its own file is read. */
static int use_guard(const char *path, hg_error *err)
{
    hg_guard guard = {};
    hg_guard_models_request moved = {.model.name = fuzz_folder()};
    EXPECT(hg_guard_load(&guard, path, &moved, err) < 0);
    bool read = strstr(err->message, "config.json");
    float *zeros = hg_alloc(guard.features.width, sizeof *zeros);
    for (size_t i = 0; read && i < guard.stage_count; i++)
        hg_forest_score(&guard.stages[i].forest, zeros);
    free(zeros);
    hg_guard_free(&guard);
    return read ? 0 : -1;
}

static int use_model(const char *, hg_error *err)
{
    hg_model_request request = {.name = fuzz_folder(), .precision = HG_FP32};
    hg_model *model = hg_model_load(&request, err);
    if (!model)
        return -1;
    hg_sequence sequence = {(int32_t[]){2, 9, 3}, (int32_t[]){0, 0, 0}, .length = 3};
    int rc = hg_model_check_sequence(model, sequence, err);
    if (rc == 0) {
        hg_session *session = hg_session_new(model);
        hg_session_forward(session, &(hg_pass){.sequences = &sequence, .count = 1});
        hg_session_free(session);
    }
    hg_model_free(model);
    return rc;
}

typedef struct {
    const char *name, *path, *config;
    int (*use)(const char *path, hg_error *err);
    hg_tensor_file *file; /* once it is needed */
} original;

#define TINY(name)                                                                                 \
    "tests/data/training/" name "/model.safetensors", "tests/data/training/" name "/config.json"

static original originals[] = {
    {"advnet", OLD "advnet.safetensors", .use = use_detector},
    {"heads", OLD "lw.safetensors", .use = use_heads},
    {"profile", OLD "profile.safetensors", .use = use_profile},
    {"network", OLD "network.safetensors", .use = use_corrector},
    {"careful", OLD "careful.safetensors.gz", .use = use_careful},
    {"guard", OLD "guard.safetensors", .use = use_guard},
    {"bert", TINY("bert-classification"), .use = use_model},
    {"roberta", TINY("roberta-classification"), .use = use_model},
};

static hg_tensor_file *open_original(const char *path)
{
    hg_error err;
    hg_str contents;
    hg_input *input = hg_input_open(path, &err);
    EXPECT(input && hg_input_peek(input, SIZE_MAX, true, &contents, &err) == 0);
    hg_tensor_file *file = hg_tensor_file_open(fuzz_write("original", contents), &err);
    EXPECT(file);
    hg_input_free(input);
    return file;
}

typedef struct {
    const hg_tensor_file *from;
    hg_tensor *tensors; /* a dropped one has no name */
    json_t *metadata, *config;
    hg_arena arena;
} copy;

static const char *next_word(copy *c, hg_str *line)
{
    hg_str word;
    return hg_str_split(line, ' ', &word) ? hg_str_copy(&c->arena, word).data : "";
}

static void reshape(copy *c, hg_tensor *tensor, hg_str line)
{
    size_t elements = 1;
    for (tensor->rank = 0; line.size && tensor->rank < HG_MAX_RANK; tensor->rank++) {
        size_t size = strtoull(next_word(c, &line), nullptr, 10);
        if (size > INT64_MAX || (elements && size > MOST_ELEMENTS / elements))
            break;
        elements *= tensor->shape[tensor->rank] = size;
    }
}

/* Gives the tensor data of its own, with as much of the old as fits. */
static char *refill(copy *c, hg_tensor *tensor, hg_str old)
{
    size_t size = hg_tensor_bytes(tensor).size;
    char *data = memset(hg_arena_alloc(&c->arena, size, 1), 0, size);
    tensor->data = memcpy(data, old.data, HG_MIN(size, old.size));
    return data;
}

static void change_tensor(copy *c, hg_tensor *tensor, const char *verb, hg_str line)
{
    hg_str old = hg_tensor_bytes(tensor);
    if (strcmp(verb, "drop") == 0)
        tensor->name = nullptr;
    if (strcmp(verb, "shape") == 0)
        reshape(c, tensor, line);
    const char *word = next_word(c, &line);
    if (strcmp(verb, "type") == 0 && hg_str_valid_utf8(hg_str_of(word)) == strlen(word))
        tensor->type = word;
    char *data = refill(c, tensor, old);
    size_t places = hg_tensor_bytes(tensor).size / sizeof(int32_t);
    if (strcmp(verb, "poke") != 0 || !places)
        return;
    bool bits = hg_str_starts(line, "0x");
    int32_t whole = (int32_t)strtoll(next_word(c, &line), nullptr, 0);
    float real = (float)whole;
    bool floats = !bits && strcmp(tensor->type, "F32") == 0;
    memcpy(data + strtoull(word, nullptr, 10) % places * sizeof whole,
           floats ? (void *)&real : (void *)&whole, sizeof whole);
}

static void change(copy *c, hg_str line)
{
    const char *verb = next_word(c, &line), *name = next_word(c, &line);
    int32_t number = hg_dictionary_find(&c->from->names, hg_str_of(name));
    if (strcmp(verb, "note") == 0)
        json_object_set_new(c->metadata, name, json_string(hg_str_copy(&c->arena, line).data));
    else if (strcmp(verb, "config") == 0)
        json_object_set_new(c->config, name,
                            json_loadb(line.data, line.size, JSON_DECODE_ANY, nullptr));
    else if (number >= 0)
        change_tensor(c, &c->tensors[number], verb, line);
}

static void change_and_use(original *o, hg_str changes)
{
    if (!o->file)
        o->file = open_original(o->path);
    hg_error err;
    size_t all = o->file->names.keys.count, kept = 0, changed = 0;
    json_t *metadata = json_object_get(o->file->header, "__metadata__");
    copy c = {.from = o->file,
              .metadata = metadata ? json_copy(metadata) : json_object(),
              .config = o->config ? hg_json_load(o->config, &err) : nullptr};
    c.tensors = memcpy(hg_arena_alloc(&c.arena, all, sizeof(hg_tensor)), o->file->tensors,
                       all * sizeof(hg_tensor));
    for (hg_str line; changed < MOST_CHANGES && changes.size && hg_str_split(&changes, '\n', &line);
         changed++)
        change(&c, line);
    for (size_t i = 0; i < all; i++)
        if (c.tensors[i].name)
            c.tensors[kept++] = c.tensors[i];

    const char *path = fuzz_path("model.safetensors");
    EXPECT(!c.config || json_dump_file(c.config, fuzz_path("config.json"), 0) == 0);
    EXPECT((hg_artefact_write(path, c.tensors, kept, c.metadata, &err) == 0 &&
            o->use(path, &err) == 0) ||
           changed);
    json_decref(c.metadata);
    json_decref(c.config);
    hg_arena_free(&c.arena);
}

static void read_tensors(hg_str contents)
{
    hg_error err;
    hg_tensor_file *file = hg_tensor_file_open(fuzz_write("tensors", contents), &err);
    for (size_t i = 0; file && i < file->names.keys.count; i++) {
        const hg_tensor *tensor = &file->tensors[i];
        size_t count = hg_tensor_elements(tensor);
        EXPECT(hg_tensor_file_find(file, tensor->name) == tensor && count <= contents.size);
        float *values = hg_alloc(count, sizeof *values);
        EXPECT(hg_tensor_to_floats(tensor, values, &err) < 0 || hg_all_finite(values, count));
        free(values);
    }
    if (file)
        hg_tensor_file_close(hg_artefact_open((hg_artefact){"pt", 1, "fuzz"}, file->path, &err));
    hg_tensor_file_close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    hg_str whole = {(const char *)data, size}, rest = whole, first = {"", 0};
    hg_str_split(&rest, '\n', &first);
    original *o = originals;
    while (o < originals + HG_COUNT(originals) && !hg_str_is(first, o->name))
        o++;
    if (o < originals + HG_COUNT(originals)) {
        change_and_use(o, rest);
    } else if (hg_str_starts(first, "{")) {
        hg_buffer file = {};
        hg_buffer_add(&file, (hg_str){(const char *)&(uint64_t){first.size}, sizeof(uint64_t)});
        hg_buffer_add(&file, first);
        hg_buffer_add(&file, rest);
        read_tensors(hg_buffer_str(&file));
        hg_buffer_free(&file);
    } else {
        read_tensors(whole);
    }
    fuzz_clear();
    return 0;
}
