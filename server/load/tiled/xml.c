// Builds the JSON tree straight from the parser's events, so a large map needs no XML tree.
#include "load/tiled/document.h"
#include "shared/cli/lines.h"

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <string.h>

enum xml_action {
    // These two make a new node, and append it to a list of the parent's or set it under a key.
    ACTION_APPEND,
    ACTION_SET,
    // The element's attributes and children go to the parent.
    ACTION_MERGE,
    ACTION_FLAG,
    // These set the parent's key to the element's "points", or append its "gid" to that key.
    ACTION_POINTS,
    ACTION_GID,
};

struct xml_rule {
    // This lists the elements that may be the parent, with a space on either side of each.
    const char *parents;
    const char *element;
    enum xml_action action;
    const char *key;
    // Unless this is NULL, it becomes the node's "type".
    const char *type;
};

// Any other element is skipped with all that it holds.
static const struct xml_rule rules[] = {
    {" data chunk ", "tile", ACTION_GID, "data", NULL},
    {" map ", "tileset", ACTION_APPEND, "tilesets", NULL},
    {" template ", "tileset", ACTION_SET, "tileset", NULL},
    {" template ", "object", ACTION_SET, "object", NULL},
    {" map group ", "layer", ACTION_APPEND, "layers", "tilelayer"},
    {" map group ", "objectgroup", ACTION_APPEND, "layers", "objectgroup"},
    {" map group ", "group", ACTION_APPEND, "layers", "group"},
    {" layer ", "data", ACTION_MERGE, NULL, NULL},
    {" data ", "chunk", ACTION_APPEND, "chunks", NULL},
    {" tileset ", "tile", ACTION_APPEND, "tiles", NULL},
    {" tileset ", "tileoffset", ACTION_SET, "tileoffset", NULL},
    {" tileset ", "grid", ACTION_SET, "grid", NULL},
    {" tile ", "image", ACTION_SET, "image", NULL},
    {" tile ", "objectgroup", ACTION_SET, "objectgroup", NULL},
    {" objectgroup ", "object", ACTION_APPEND, "objects", NULL},
    {" object ", "ellipse", ACTION_FLAG, "ellipse", NULL},
    {" object ", "capsule", ACTION_FLAG, "capsule", NULL},
    {" object ", "point", ACTION_FLAG, "point", NULL},
    {" object ", "text", ACTION_FLAG, "text", NULL},
    {" object ", "polygon", ACTION_POINTS, "polygon", NULL},
    {" object ", "polyline", ACTION_POINTS, "polyline", NULL},
    {" tileset tile layer objectgroup group object property ", "properties", ACTION_MERGE, NULL,
     NULL},
    {" properties objecttype ", "property", ACTION_APPEND, "properties", NULL},
    {" objecttypes ", "objecttype", ACTION_APPEND, "types", NULL},
};

struct xml_frame {
    // Both are NULL for an element whose children are skipped.
    const char *element;
    json_t *node;
};

struct xml_converter {
    xmlParserCtxtPtr parser;
    int skipped_lines;
    json_t *root;
    struct xml_frame frames[TILED_DEPTH_LIMIT];
    size_t depth;
    // This collects the text of the <data>, <chunk> or <property> element that is open.
    ARRAY(char) text;
    struct json_budget *budget;
    struct error *error;
    bool failed;
};

// libxml2 gives these five pointers for each attribute.
struct xml_attribute {
    const xmlChar *name;
    const xmlChar *prefix;
    const xmlChar *space;
    const xmlChar *value;
    const xmlChar *value_end;
};

static int line_number(const struct xml_converter *converter)
{
    return converter->skipped_lines + xmlSAX2GetLineNumber(converter->parser);
}

static void fail(struct xml_converter *converter, const char *cause)
{
    if (!converter->failed) {
        error_set(converter->error, "line %d: %s", line_number(converter), cause);
    }
    converter->failed = true;
}

static const struct xml_rule *find_rule(const char *parent, const char *element)
{
    for (size_t i = 0; parent && i < COUNT_OF(rules); i++) {
        if (strcmp(rules[i].element, element) != 0) {
            continue;
        }
        for (const char *at = strstr(rules[i].parents, parent); at; at = strstr(at + 1, parent)) {
            if (at[-1] == ' ' && at[strlen(parent)] == ' ') {
                return &rules[i];
            }
        }
    }
    return NULL;
}

static json_t *attributes_of(const xmlChar **fields, int count)
{
    json_t *node = json_object();
    for (size_t i = 0; i < (size_t)count; i++) {
        struct xml_attribute given;
        memcpy(&given, fields + i * (sizeof given / sizeof *fields), sizeof given);
        size_t length = (size_t)(given.value_end - given.value);
        json_object_set_new(node, (const char *)given.name,
                            json_stringn((const char *)given.value, length));
    }
    return node;
}

static void append(json_t *parent, const char *key, json_t *item)
{
    if (!json_is_array(json_object_get(parent, key))) {
        json_object_set_new(parent, key, json_array());
    }
    json_array_append(json_object_get(parent, key), item);
}

// Turns "0,0 8,4" into [{"x": "0", "y": "0"}, ...]. The numbers are checked when they are read.
static json_t *points_of(const char *text)
{
    json_t *points = json_array();
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        size_t x_length = strcspn(text, " ,");
        size_t y_start = x_length < length ? x_length + 1 : length;
        json_array_append_new(points, json_pack("{ss%ss%}", "x", text, x_length, "y",
                                                text + y_start, length - y_start));
        text += length;
    }
    return points;
}

// Returns the node that takes the element's children, if any does.
static json_t *apply(const struct xml_rule *rule, json_t *parent, json_t *node)
{
    switch (rule->action) {
    case ACTION_APPEND:
        append(parent, rule->key, node);
        return node;
    case ACTION_SET:
        json_object_set(parent, rule->key, node);
        return node;
    case ACTION_MERGE:
        json_object_update_missing(parent, node);
        return parent;
    case ACTION_FLAG:
        json_object_set_new(parent, rule->key, json_true());
        break;
    case ACTION_POINTS:
        json_object_set_new(parent, rule->key, points_of(node_text(node, "points")));
        break;
    case ACTION_GID: {
        json_t *gid = json_object_get(node, "gid");
        append(parent, rule->key, gid ? gid : json_null());
        break;
    }
    }
    return NULL;
}

// Returns the bytes that an element will take in the tree. A layer's <tile> keeps only its gid.
static size_t cost_of(const struct xml_rule *rule, json_t *node)
{
    if (rule->action == ACTION_GID) {
        return json_object_get(node, "gid") ? JSON_COST_STRING + strlen(node_text(node, "gid"))
                                            : JSON_COST_NUMBER;
    }
    const size_t member_bytes = JSON_COST_KEY + JSON_COST_STRING;
    size_t bytes = JSON_COST_OBJECT + JSON_COST_ARRAY;
    for (void *at = json_object_iter(node); at; at = json_object_iter_next(node, at)) {
        bytes += member_bytes + strlen(json_object_iter_key(at)) +
                 json_string_length(json_object_iter_value(at));
    }
    const char *points = rule->action == ACTION_POINTS ? node_text(node, "points") : "";
    for (const char *at = points; *at; at++) {
        bool begins_point = *at != ' ' && (at == points || at[-1] == ' ');
        bytes += begins_point ? JSON_COST_OBJECT + 2 * member_bytes : 0;
    }
    return bytes;
}

static bool spend(struct xml_converter *converter, size_t bytes)
{
    struct error cause;
    if (!json_budget_spend(converter->budget, bytes, &cause)) {
        fail(converter, cause.text);
    }
    return !converter->failed;
}

static struct xml_frame open_root(struct xml_converter *converter, const char *element,
                                  json_t *node)
{
    static const char *const kinds[] = {"map", "tileset", "template", "objecttypes"};
    converter->root = json_incref(node);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (strcmp(element, kinds[i]) == 0) {
            json_object_set_new(node, "type", json_string(kinds[i]));
            return (struct xml_frame){kinds[i], node};
        }
    }
    fail(converter, "this XML is not from Tiled, whose maps open with <map>");
    return (struct xml_frame){0};
}

static struct xml_frame open_child(struct xml_converter *converter, const struct xml_frame *parent,
                                   const char *element, json_t *node)
{
    const struct xml_rule *rule = find_rule(parent->element, element);
    if (!rule || !spend(converter, cost_of(rule, node))) {
        return (struct xml_frame){0};
    }
    if (rule->type) {
        json_object_set_new(node, "type", json_string(rule->type));
    }
    json_t *kept = apply(rule, parent->node, node);
    return (struct xml_frame){kept ? rule->element : NULL, kept};
}

// NOLINTNEXTLINE(readability-function-size): libxml2 sets the parameters.
static void on_start(void *context, const xmlChar *name, const xmlChar *prefix,
                     const xmlChar *space, int space_count, const xmlChar **spaces, int count,
                     int default_count, const xmlChar **fields)
{
    (void)prefix, (void)space, (void)space_count, (void)spaces;
    struct xml_converter *converter = context;
    if (converter->depth == TILED_DEPTH_LIMIT) {
        fail(converter, "the elements are nested too deeply");
    }
    if (converter->failed) {
        xmlStopParser(converter->parser);
        return;
    }
    // Defaults from a DTD come last. Like entities, they could make a small file huge.
    json_t *node = attributes_of(fields, count - default_count);
    json_object_set_new(node, "line", json_integer(line_number(converter)));
    struct xml_frame *frame = &converter->frames[converter->depth++];
    *frame = converter->depth == 1 ? open_root(converter, (const char *)name, node)
                                   : open_child(converter, frame - 1, (const char *)name, node);
    json_decref(node);
}

// Returns the key that takes an element's text, or NULL. A string of several lines is such a text.
static const char *text_key_of(const struct xml_frame *frame)
{
    if (!frame->element) {
        return NULL;
    }
    if (strcmp(frame->element, "property") == 0) {
        const char *type = node_text(frame->node, "type");
        return type[0] == '\0' || strcmp(type, "string") == 0 ? "value" : NULL;
    }
    bool holds_tiles = strcmp(frame->element, "data") == 0 || strcmp(frame->element, "chunk") == 0;
    return holds_tiles ? "data" : NULL;
}

static void on_text(void *context, const xmlChar *text, int length)
{
    struct xml_converter *converter = context;
    if (converter->depth > 0 && length > 0 &&
        text_key_of(&converter->frames[converter->depth - 1])) {
        ARRAY_APPEND(converter->text, text, (size_t)length);
    }
}

static void on_end(void *context, const xmlChar *name, const xmlChar *prefix, const xmlChar *space)
{
    (void)name, (void)prefix, (void)space;
    struct xml_converter *converter = context;
    if (converter->failed) {
        return;
    }
    const struct xml_frame *frame = &converter->frames[--converter->depth];
    const char *key = text_key_of(frame);
    if (!key) {
        return;
    }
    if (converter->text.count > 0 && !json_object_get(frame->node, key)) {
        json_t *text = json_stringn_nocheck(converter->text.items, converter->text.count);
        json_object_set_new(frame->node, key, text);
    }
    converter->text.count = 0;
}

// Entities could make a small file huge, or read other files. Tiled writes none.
static void on_entity(void *context, const xmlChar *name, int type, const xmlChar *public_id,
                      const xmlChar *system_id,
                      xmlChar *content) // NOLINT(readability-non-const-parameter)
{
    (void)name, (void)type, (void)public_id, (void)system_id, (void)content;
    struct xml_converter *converter = context;
    fail(converter, "XML entities may not be declared; save the map again from Tiled");
    xmlStopParser(converter->parser);
}

// The first fatal error is the cause. Those after it follow from it.
static void on_error(void *context, const char *format, ...)
{
    (void)format;
    struct xml_converter *converter = context;
    const xmlError *fault = xmlCtxtGetLastError(converter->parser);
    if (fault && fault->level == XML_ERR_FATAL && fault->message) {
        struct error cause;
        error_set(&cause, "%.*s", (int)strcspn(fault->message, "\n"), fault->message);
        fail(converter, cause.text);
    }
}

static void ignore_message(void *context, const char *format, ...)
{
    (void)context, (void)format;
}

static void parse(struct xml_converter *converter, const char *text, size_t length)
{
    xmlParserCtxtPtr parser = xmlCreateMemoryParserCtxt(text, (int)length);
    if (!parser) {
        memory_exhausted();
    }
    converter->parser = parser;
    // A layer's text may be longer than the parser otherwise allows.
    xmlCtxtUseOptions(parser, XML_PARSE_NONET | XML_PARSE_NOENT | XML_PARSE_HUGE);
    parser->userData = converter;
    *parser->sax = (xmlSAXHandler){
        .initialized = XML_SAX2_MAGIC,
        .startElementNs = on_start,
        .endElementNs = on_end,
        .characters = on_text,
        .cdataBlock = on_text,
        .entityDecl = on_entity,
        .error = on_error,
    };
    // libxml2 would otherwise also print encoding errors on standard error.
    xmlGenericErrorFunc usual_handler = xmlGenericError;
    void *usual_context = xmlGenericErrorContext;
    xmlSetGenericErrorFunc(NULL, ignore_message);
    if (xmlParseDocument(parser) != 0 || !converter->root) {
        fail(converter, "the XML is not well formed");
    }
    xmlSetGenericErrorFunc(usual_context, usual_handler);
    xmlFreeDoc(parser->myDoc);
    xmlFreeParserCtxt(parser);
}

json_t *document_from_xml(const file_text *text, struct json_budget *budget, struct error *error)
{
    // XML allows nothing before its declaration, but editors and mail put blank lines there.
    size_t start = file_text_start(text);
    if (!text_check(text->items, text->count, error)) {
        return NULL;
    }
    if (!file_text_opens_with(text, "<")) {
        error_set(error, "this is neither XML nor JSON, so it is not from Tiled");
        return NULL;
    }
    struct xml_converter converter = {.budget = budget, .error = error};
    for (size_t i = 0; i < start; i++) {
        converter.skipped_lines += text->items[i] == '\n';
    }
    // The layers' text and the root's attributes take no more than the file does.
    if (!json_budget_spend(budget, text->count, error)) {
        return NULL;
    }
    parse(&converter, text->items + start, text->count - start);
    ARRAY_FREE(converter.text);
    if (converter.failed) {
        json_decref(converter.root);
        return NULL;
    }
    return converter.root;
}
