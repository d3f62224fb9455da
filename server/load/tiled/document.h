// A file from Tiled as a JSON tree, whichever way it was saved.
//
// XML is converted to the layout of Tiled's JSON format, but its values stay strings. The getters
// here accept either form, so the rest of the reader sees only one kind of document.
#pragma once

#include "load/file.h"

#include <stdint.h>

enum {
    // This limits the nesting of XML elements, of groups of layers and of classes.
    TILED_DEPTH_LIMIT = 64,
};

// Both return NULL on an error. Only document_load names the file in it.
json_t *document_parse(const file_text *text, struct json_budget *budget, struct error *error);
json_t *document_load(const char *path, struct json_budget *budget, struct error *error);
// document_parse calls this for a text that is not JSON.
json_t *document_from_xml(const file_text *text, struct json_budget *budget, struct error *error);

// Returns "" if the key is absent or holds no string.
const char *node_text(const json_t *node, const char *key);
// Returns "class", or else its older name "type". It does not suit a layer, whose type is its kind.
const char *node_class(const json_t *node);
bool node_flag(const json_t *node, const char *key);

// Each leaves `*value` alone if the key is absent.
bool node_number(const json_t *node, const char *key, double *value, struct error *error);
bool node_integer(const json_t *node, const char *key, int64_t min, int64_t max, int64_t *value,
                  struct error *error);
// Fails if the key holds anything but a list.
bool node_check_list(const json_t *node, const char *key, struct error *error);

// Returns the name of a property's custom type, or "". Maps and projects spell its key differently.
const char *property_type_name(const json_t *property);

bool value_is_true(const json_t *value);
bool value_number(const json_t *value, double *number, struct error *error);

// Puts a node's place in front of the error: `object 7 "gate" (line 12)`. Returns false.
bool node_blame(const json_t *node, const char *kind, struct error *error);
