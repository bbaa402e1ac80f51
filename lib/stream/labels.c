#include "stream/labels.h"

#include <math.h>

static bool find_class(hg_labels labels, hg_str label, size_t *class_index)
{
    for (*class_index = 0; *class_index < labels.count; ++*class_index)
        if (hg_str_equal(labels.names[*class_index], label))
            return true;

    double number, named_number;
    bool numeric = hg_str_to_real(label, &number), numeric_names = false;
    for (*class_index = 0; *class_index < labels.count; ++*class_index) {
        hg_str name = labels.names[*class_index];
        bool numeric_name = hg_str_to_real(name, &named_number);
        if (hg_str_alike(name, label) || (numeric && numeric_name && number == named_number))
            return true;
        numeric_names |= numeric_name;
    }
    if (!numeric || numeric_names || number < 0 || number >= (double)labels.count)
        return false;
    *class_index = (size_t)number;
    return number == floor(number);
}

int hg_labels_find(hg_labels labels, hg_str label, size_t *class_index, hg_error *err)
{
    label = hg_str_trim(label);
    if (find_class(labels, label, class_index))
        return 0;
    bool is_true = hg_str_alike(label, hg_str_of("true"));
    if (labels.count == 2 && (is_true || hg_str_alike(label, hg_str_of("false"))) &&
        find_class(labels, hg_str_of(is_true ? "1" : "0"), class_index))
        return 0;
    hg_buffer names = {};
    for (size_t i = 0; i < labels.count; i++)
        hg_buffer_printf(&names, "%s%zu %.*s", i ? ", " : "", i, HG_BRIEF(labels.names[i]));
    hg_fail(err, "the label \"%.*s\" is not one of the model's: %.*s", HG_BRIEF(label),
            HG_SHOW(hg_buffer_str(&names)));
    hg_buffer_free(&names);
    return -1;
}

int hg_labels_match(hg_labels labels, const hg_record *rec, size_t *class_index, hg_error *err)
{
    if (hg_record_require(rec, "label", err) < 0)
        return -1;
    hg_buffer shown = {};
    hg_value_show(hg_record_value(rec, "label"), &shown);
    int rc = hg_labels_find(labels, hg_buffer_str(&shown), class_index, err);
    hg_buffer_free(&shown);
    return rc;
}

bool hg_labels_alike(hg_labels a, hg_labels b)
{
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = hg_str_alike(a.names[i], b.names[i]);
    return same;
}

void hg_header_set_labels(hg_header *header, hg_labels labels)
{
    hg_buffer packed = {};
    hg_pack_array(&packed, labels.count);
    for (size_t i = 0; i < labels.count; i++)
        hg_pack_text(&packed, labels.names[i]);
    hg_record_set_packed(header->metadata, hg_str_of("labels"), hg_buffer_str(&packed));
    hg_buffer_free(&packed);
}

hg_labels hg_header_labels(hg_header *header)
{
    if (hg_record_value(header->metadata, "labels").type != HG_ARRAY)
        return (hg_labels){};
    hg_str rest = hg_record_find(header->metadata, "labels")->packed;
    size_t count = hg_value_next(&rest).count;
    hg_str *names = hg_arena_alloc(&header->arena, count, sizeof *names);
    for (size_t i = 0; i < count; i++)
        names[i] = hg_value_next(&rest).text;
    return (hg_labels){names, count};
}
