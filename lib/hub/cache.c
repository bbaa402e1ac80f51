#include "hub/cache.h"

#include <ctype.h>

#include "base/buffer.h"
#include "base/file.h"

constexpr int MAX_NAME = 96;

/* Moves past the $NAME or ${NAME} at *cursor and returns its value. nullptr if there is none. */
static const char *take_variable(const char **cursor)
{
    bool braced = (*cursor)[1] == '{';
    const char *begin = *cursor + 1 + braced, *end = begin;
    while (isalnum((unsigned char)*end) || *end == '_')
        end++;
    char *name = hg_format("%.*s", (int)(end - begin), begin);
    const char *value = braced && *end != '}' ? nullptr : getenv(name);
    free(name);
    if (value)
        *cursor = end + braced;
    return value;
}

char *hg_hub_path_variable(const char *variable)
{
    const char *rest = hg_environment(variable), *home = hg_environment("HOME");
    if (!rest)
        return nullptr;
    hg_buffer path = {};
    if (home && rest[0] == '~' && (!rest[1] || rest[1] == '/')) {
        hg_buffer_add(&path, hg_str_of(home));
        rest++;
    }
    while (*rest) {
        const char *value = *rest == '$' ? take_variable(&rest) : nullptr;
        hg_buffer_add(&path, value ? hg_str_of(value) : (hg_str){rest++, 1});
    }
    hg_buffer_add_byte(&path, '\0');
    return path.data;
}

bool hg_hub_switched_on(const char *variable)
{
    static const char *const yes[] = {"1", "on", "yes", "true"};
    const char *value = hg_environment(variable);
    for (size_t i = 0; value && i < HG_COUNT(yes); i++)
        if (hg_str_alike(hg_str_trim(hg_str_of(value)), hg_str_of(yes[i])))
            return true;
    return false;
}

char *hg_hub_home_path(const char *name)
{
    char *home = hg_hub_path_variable("HF_HOME");
    if (!home)
        home = hg_user_cache_path("huggingface");
    char *path = hg_format("%s/%s", home, name);
    free(home);
    return path;
}

static char *cache_root()
{
    char *root = hg_hub_path_variable("HF_HUB_CACHE");
    if (!root)
        root = hg_hub_path_variable("HUGGINGFACE_HUB_CACHE");
    return root ? root : hg_hub_home_path("hub");
}

bool hg_hub_is_plain_name(hg_str name)
{
    for (size_t i = 0; i < name.size; i++) {
        unsigned char c = (unsigned char)name.data[i];
        bool inner_dot = c == '.' && i > 0 && i + 1 < name.size && name.data[i + 1] != '.';
        if (!(c < 0x80 && isalnum(c)) && c != '-' && c != '_' && !inner_dot)
            return false;
    }
    return name.size > 0 && name.size <= MAX_NAME;
}

bool hg_hub_is_hash(hg_str text, size_t digits)
{
    for (size_t i = 0; i < text.size; i++)
        if (!text.data[i] || !strchr("0123456789abcdef", text.data[i]))
            return false;
    return text.size == digits;
}

static bool is_plain_path(hg_str path, size_t most_parts)
{
    size_t parts = 0;
    for (hg_str part; hg_str_split(&path, '/', &part); parts++)
        if (!hg_hub_is_plain_name(part))
            return false;
    return parts <= most_parts;
}

int hg_repository_parse(hg_repository *repository, const char *name, hg_error *err)
{
    hg_str id = {name, strcspn(name, "@")};
    const char *revision = name[id.size] ? name + id.size + 1 : "main";
    /* "--" stands for the slash in the cache, so an id that held one could pass for another. */
    if (!is_plain_path(id, 2) || memmem(id.data, id.size, "--", 2) ||
        !is_plain_path(hg_str_of(revision), 8))
        return hg_misuse(err, "\"%s\" is not a model's name: OWNER/NAME or OWNER/NAME@REVISION",
                         name);
    int owner = (int)strcspn(name, "/@");
    char *root = cache_root();
    char *entry = (size_t)owner == id.size ? hg_format("models--%.*s", HG_SHOW(id))
                                           : hg_format("models--%.*s--%.*s", owner, name,
                                                       (int)id.size - owner - 1, name + owner + 1);
    *repository = (hg_repository){
        .id = hg_format("%.*s", HG_SHOW(id)),
        .revision = hg_format("%s", revision),
        .folder = hg_format("%s/%s", root, entry),
        .locks = hg_format("%s/.locks/%s", root, entry),
    };
    free(entry);
    free(root);
    return 0;
}

char *hg_repository_snapshot(const hg_repository *repository)
{
    hg_str commit = hg_str_of(repository->revision), ref = {};
    char *path = hg_format("%s/refs/%s", repository->folder, repository->revision);
    hg_error absent;
    if (!hg_hub_is_hash(commit, HG_COMMIT_DIGITS) && hg_file_map(path, &ref, &absent) == 0)
        commit = hg_str_trim(ref);
    char *snapshot = nullptr;
    if (hg_hub_is_hash(commit, HG_COMMIT_DIGITS))
        snapshot = hg_format("%s/snapshots/%.*s", repository->folder, HG_SHOW(commit));
    hg_file_unmap(ref);
    free(path);
    if (snapshot && hg_is_folder(snapshot))
        return snapshot;
    free(snapshot);
    return nullptr;
}

void hg_repository_free(hg_repository *repository)
{
    free(repository->id);
    free(repository->revision);
    free(repository->folder);
    free(repository->locks);
    *repository = (hg_repository){};
}
