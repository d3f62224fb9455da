#include "load/raster/yaml_mapping.h"

#include <yaml.h>

struct mapping_reader {
    json_t *mapping;
    // `key` is waiting for its value, and `list` is being filled. Either may be NULL.
    json_t *key;
    json_t *list;
    int depth;
    bool is_finished;
    struct error *error;
};

static json_t *value_of(const yaml_event_t *event)
{
    if (event->type == YAML_SCALAR_EVENT) {
        return json_stringn_nocheck((const char *)event->data.scalar.value,
                                    event->data.scalar.length);
    }
    return event->type == YAML_SEQUENCE_START_EVENT ? json_array() : json_null();
}

// Takes a key or a value of the outer mapping.
static bool take_entry(struct mapping_reader *reader, const yaml_event_t *event)
{
    json_t *value = value_of(event);
    reader->list = NULL;
    if (!reader->key) {
        reader->key = value;
        if (!json_is_string(value)) {
            return error_set(reader->error, "a key must be a plain word");
        }
        return !json_object_get(reader->mapping, json_string_value(value)) ||
               error_set(reader->error, "\"%.100s\" is given twice", json_string_value(value));
    }
    reader->list = json_is_array(value) ? value : NULL;
    json_object_set_new_nocheck(reader->mapping, json_string_value(reader->key), value);
    json_decref(reader->key);
    reader->key = NULL;
    return true;
}

static bool take_event(struct mapping_reader *reader, const yaml_event_t *event)
{
    yaml_event_type_t type = event->type;
    bool opens = type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
    if (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT) {
        reader->is_finished = --reader->depth == 0;
        return true;
    }
    if (!opens && type != YAML_SCALAR_EVENT && type != YAML_ALIAS_EVENT &&
        type != YAML_STREAM_END_EVENT) {
        return true;
    }
    int depth = reader->depth;
    reader->depth += opens;
    if (depth == 0) {
        return type == YAML_MAPPING_START_EVENT ||
               error_set(reader->error, "expected lines of the form \"key: value\"");
    }
    if (depth == 1) {
        return take_entry(reader, event);
    }
    if (depth == 2 && reader->list) {
        json_array_append_new(reader->list, value_of(event));
    }
    return reader->depth <= YAML_DEPTH_LIMIT ||
           error_set(reader->error, "the YAML may nest at most %d deep", YAML_DEPTH_LIMIT);
}

static bool take_next(yaml_parser_t *parser, struct mapping_reader *reader)
{
    yaml_event_t event;
    if (yaml_parser_parse(parser, &event)) {
        bool taken = take_event(reader, &event) ||
                     error_prefix(reader->error, "line %zu", event.start_mark.line + 1);
        yaml_event_delete(&event);
        return taken;
    }
    if (parser->error == YAML_READER_ERROR) {
        return error_set(reader->error, "byte %zu: %s; save the file as UTF-8",
                         parser->problem_offset + 1, parser->problem);
    }
    return error_set(reader->error, "line %zu, column %zu: %s", parser->problem_mark.line + 1,
                     parser->problem_mark.column + 1,
                     parser->problem ? parser->problem : "this is not YAML");
}

json_t *yaml_mapping_read(const file_text *text, struct error *error)
{
    if (text->count > YAML_FILE_LIMIT_BYTES) {
        error_set(error, "a YAML file may have at most %d bytes", YAML_FILE_LIMIT_BYTES);
        return NULL;
    }
    yaml_parser_t parser;
    if (!yaml_parser_initialize(&parser)) {
        memory_exhausted();
    }
    yaml_parser_set_input_string(&parser, (const unsigned char *)text->items, text->count);
    struct mapping_reader reader = {.mapping = json_object(), .error = error};
    bool read = true;
    while (read && !reader.is_finished) {
        read = take_next(&parser, &reader);
    }
    yaml_parser_delete(&parser);
    json_decref(reader.key);
    if (!read) {
        json_decref(reader.mapping);
        return NULL;
    }
    return reader.mapping;
}
