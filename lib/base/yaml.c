#include "base/json.h"

#include <yaml.h>

#include "base/input.h"

constexpr int MAX_BYTES = 1 << 20;
constexpr int MAX_DEPTH = 32;

typedef struct {
    json_t *root;
    json_t *open[MAX_DEPTH]; /* the collections being filled, outermost first */
    size_t depth;
    json_t *key; /* read, and awaiting its value */
} tree_builder;

/* Takes over `node`. */
static int attach(tree_builder *tree, json_t *node, hg_error *err)
{
    json_t *parent = tree->depth ? tree->open[tree->depth - 1] : nullptr;
    if (json_is_array(parent))
        return json_array_append_new(parent, node);
    if (parent && tree->key) {
        json_object_set_new(parent, json_string_value(tree->key), node);
        json_decref(tree->key);
        tree->key = nullptr;
        return 0;
    }
    if (!parent && tree->root) {
        json_decref(node);
        return hg_fail(err, "a second document begins here, and only one is read");
    }
    *(parent ? &tree->key : &tree->root) = node;
    if (parent && !json_is_string(node))
        return hg_fail(err, "a key must be plain text");
    if (parent && json_object_get(parent, json_string_value(node)))
        return hg_fail(err, "\"%s\" is set twice", json_string_value(node));
    return 0;
}

static int begin_collection(tree_builder *tree, json_t *collection, hg_error *err)
{
    if (attach(tree, collection, err) < 0)
        return -1;
    if (tree->depth == MAX_DEPTH)
        return hg_fail(err, "nested deeper than the limit of %d levels", MAX_DEPTH);
    tree->open[tree->depth++] = collection;
    return 0;
}

static json_t *scalar_of(const yaml_event_t *event)
{
    hg_str text = {(const char *)event->data.scalar.value, event->data.scalar.length};
    bool null = event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE &&
                (text.size == 0 || hg_str_is(text, "~") || hg_str_is(text, "null"));
    return null ? json_null() : json_stringn_nocheck(text.data, text.size);
}

static int take_event(tree_builder *tree, const yaml_event_t *event, hg_error *err)
{
    switch (event->type) {
    case YAML_SCALAR_EVENT:
        return attach(tree, scalar_of(event), err);
    case YAML_SEQUENCE_START_EVENT:
        return begin_collection(tree, json_array(), err);
    case YAML_MAPPING_START_EVENT:
        return begin_collection(tree, json_object(), err);
    case YAML_SEQUENCE_END_EVENT:
    case YAML_MAPPING_END_EVENT:
        tree->depth--;
        return 0;
    case YAML_ALIAS_EVENT:
        return hg_fail(err, "aliases are not supported: write the value out");
    default:
        return 0;
    }
}

static void start_parser(yaml_parser_t *parser, hg_str text)
{
    yaml_parser_initialize(parser);
    yaml_parser_set_input_string(parser, (const unsigned char *)text.data, text.size);
}

/* libyaml compares each %TAG with all before it, and copies its text into every use, so they are
 * sought among the tokens before parsing begins. That is left to report any other fault. */
static int refuse_tag_directives(hg_str text, hg_error *err)
{
    yaml_parser_t parser;
    start_parser(&parser, text);
    int rc = 0, depth = 0;
    for (bool ended = false; rc == 0 && !ended && depth <= MAX_DEPTH;) {
        yaml_token_t token;
        ended = !yaml_parser_scan(&parser, &token) || token.type == YAML_STREAM_END_TOKEN;
        if (token.type == YAML_TAG_DIRECTIVE_TOKEN)
            rc = hg_fail(err, "line %zu: %%TAG is not supported", token.start_mark.line + 1);
        else if (token.type == YAML_FLOW_SEQUENCE_START_TOKEN ||
                 token.type == YAML_FLOW_MAPPING_START_TOKEN)
            depth++;
        else if (token.type == YAML_FLOW_SEQUENCE_END_TOKEN ||
                 token.type == YAML_FLOW_MAPPING_END_TOKEN)
            depth -= depth > 0;
        yaml_token_delete(&token);
    }
    yaml_parser_delete(&parser);
    return rc;
}

static int parse(tree_builder *tree, hg_str text, hg_error *err)
{
    if (text.size > MAX_BYTES)
        return hg_fail(err, "larger than the limit of %d bytes for a YAML file", MAX_BYTES);
    if (refuse_tag_directives(text, err) < 0)
        return -1;
    yaml_parser_t parser;
    start_parser(&parser, text);
    int rc = 0;
    for (bool ended = false; rc == 0 && !ended;) {
        yaml_event_t event;
        if (!yaml_parser_parse(&parser, &event))
            rc = hg_fail(err, "line %zu: %s", parser.problem_mark.line + 1, parser.problem);
        else if (take_event(tree, &event, err) < 0)
            rc = hg_context(err, "line %zu", event.start_mark.line + 1);
        ended = event.type == YAML_STREAM_END_EVENT;
        yaml_event_delete(&event);
    }
    yaml_parser_delete(&parser);
    return rc;
}

json_t *hg_yaml_load(const char *path, hg_error *err)
{
    hg_input *input = hg_input_open(path, err);
    if (!input)
        return nullptr;
    tree_builder tree = {};
    hg_str text;
    if (hg_input_peek(input, MAX_BYTES + 1, true, &text, err) < 0 || parse(&tree, text, err) < 0) {
        hg_context(err, "%s", path);
        json_decref(tree.root);
        tree.root = nullptr;
    } else if (!tree.root || json_is_null(tree.root)) {
        tree.root = json_object();
    }
    json_decref(tree.key);
    hg_input_free(input);
    return tree.root;
}
