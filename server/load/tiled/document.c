#include "load/tiled/document.h"

#include "shared/cli/units.h"

#include <string.h>
#include <strings.h>

// No map needs a larger number, and sums and products of these stay finite.
static const double NUMBER_LIMIT = 1e12;

json_t *document_parse(const file_text *text, struct json_budget *budget, struct error *error)
{
    if (!file_text_opens_with(text, "{") && !file_text_opens_with(text, "[")) {
        return document_from_xml(text, budget, error);
    }
    return file_parse_json_within(text, budget, error);
}

json_t *document_load(const char *path, struct json_budget *budget, struct error *error)
{
    file_text text = {0};
    json_t *document =
        file_read_linked(path, &text, error) ? document_parse(&text, budget, error) : NULL;
    if (!document) {
        error_prefix(error, "%s", path);
    }
    ARRAY_FREE(text);
    return document;
}

const char *node_text(const json_t *node, const char *key)
{
    const char *text = json_string_value(json_object_get(node, key));
    return text ? text : "";
}

const char *node_class(const json_t *node)
{
    const char *class = node_text(node, "class");
    return class[0] ? class : node_text(node, "type");
}

bool node_flag(const json_t *node, const char *key)
{
    return value_is_true(json_object_get(node, key));
}

bool value_is_true(const json_t *value)
{
    const char *text = json_string_value(value);
    if (!text) {
        return json_is_true(value) || json_number_value(value) != 0;
    }
    return text[0] != '\0' && strcasecmp(text, "false") != 0 && strcasecmp(text, "no") != 0 &&
           strcasecmp(text, "none") != 0 && strcmp(text, "0") != 0;
}

bool value_number(const json_t *value, double *number, struct error *error)
{
    if (json_is_number(value)) {
        *number = json_number_value(value);
    } else if (!json_is_string(value)) {
        return error_set(error, "expected a number");
    } else if (!number_parse(json_string_value(value), number, error)) {
        return false;
    }
    return fabs(*number) <= NUMBER_LIMIT || error_set(error, "%.15g is too large", *number);
}

bool node_number(const json_t *node, const char *key, double *value, struct error *error)
{
    const json_t *found = json_object_get(node, key);
    return !found || value_number(found, value, error) || error_prefix(error, "%s", key);
}

bool node_integer(const json_t *node, const char *key, int64_t min, int64_t max, int64_t *value,
                  struct error *error)
{
    double number = 0;
    if (!json_object_get(node, key)) {
        return true;
    }
    if (!node_number(node, key, &number, error)) {
        return false;
    }
    if (number != floor(number) || number < (double)min || number > (double)max) {
        return error_set(error, "%s: must be a whole number from %lld to %lld, not %.15g", key,
                         (long long)min, (long long)max, number);
    }
    *value = (int64_t)number;
    return true;
}

bool node_check_list(const json_t *node, const char *key, struct error *error)
{
    const json_t *list = json_object_get(node, key);
    if (list && !json_is_array(list)) {
        return error_set(error, "%s: expected a list", key);
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_is_object(json_array_get(list, i))) {
            return error_set(error, "%s[%zu]: expected an object", key, i);
        }
    }
    return true;
}

const char *property_type_name(const json_t *property)
{
    const char *name = node_text(property, "propertytype");
    return name[0] ? name : node_text(property, "propertyType");
}

bool node_blame(const json_t *node, const char *kind, struct error *error)
{
    struct error unused;
    struct error place;
    int64_t id = -1;
    const char *name = node_text(node, "name");
    node_integer(node, "id", 0, UINT32_MAX, &id, &unused);
    if (id >= 0) {
        error_set(&place, "%s %lld", kind, (long long)id);
    } else {
        error_set(&place, "%s", kind);
    }
    json_int_t line = json_integer_value(json_object_get(node, "line"));
    char where[32] = "";
    if (line > 0) {
        snprintf(where, sizeof where, " (line %lld)", (long long)line);
    }
    if (name[0]) {
        return error_prefix(error, "%s \"%.100s\"%s", place.text, name, where);
    }
    return error_prefix(error, "%s%s", place.text, where);
}
