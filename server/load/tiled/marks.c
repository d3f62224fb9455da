#include "load/tiled/marks.h"

#include "load/load_limits.h"
#include "load/tiled/project.h"

#include <assert.h>
#include <string.h>
#include <strings.h>

static_assert(LOAD_COLLISION_NAME_LIMIT <= 64, "each name has a bit");

// If a node has several of these, the first decides.
static const char *const SOLID_WORDS[] = {COLLISION_WORDS, "solid"};
static const uint64_t NESTING_MARKS =
    1U << MARK_SOLID | 1U << MARK_STATIC_BODY | 1U << MARK_DYNAMIC_BODY;

// One property, in whichever form its file has it.
struct property {
    const char *name;
    // This is Tiled's own type, such as "int", and `type_name` is the project's. Either may be "".
    const char *type;
    const char *type_name;
    json_t *value;
};

// The state of reading one list of properties.
struct mark_reader {
    struct tiled_project *project;
    int depth;
    struct tiled_marks marks;
    // This is the index in SOLID_WORDS of the word that has decided so far.
    size_t solid_word;
};

enum tag_state mark_state(struct mark_bits bits, size_t mark)
{
    if (!(bits.given >> mark & 1)) {
        return TAG_UNSET;
    }
    return bits.yes >> mark & 1 ? TAG_YES : TAG_NO;
}

static struct mark_bits bits_inherit(struct mark_bits outer, struct mark_bits inner)
{
    return (struct mark_bits){outer.given | inner.given, inner.yes | (outer.yes & ~inner.given)};
}

static struct mark_bits bits_of(size_t mark, bool yes)
{
    return (struct mark_bits){(uint64_t)1 << mark, (uint64_t)yes << mark};
}

static struct mark_set set_inherit(struct mark_set outer, struct mark_set inner)
{
    return (struct mark_set){bits_inherit(outer.known, inner.known),
                             bits_inherit(outer.named, inner.named)};
}

struct tiled_marks marks_inherit(struct tiled_marks outer, struct tiled_marks inner)
{
    bool has_lock = mark_state(inner.direct.known, MARK_LOCK) != TAG_UNSET;
    bool has_layer = mark_state(inner.direct.known, MARK_LAYER) != TAG_UNSET;
    return (struct tiled_marks){
        set_inherit(outer.direct, inner.direct), set_inherit(outer.nested, inner.nested),
        inner.cost ? inner.cost : outer.cost, has_lock ? inner.lock : outer.lock,
        has_layer ? inner.layer : outer.layer};
}

static struct mark_set set_without(struct mark_set set, struct mark_set other)
{
    return (struct mark_set){
        {set.known.given & ~other.known.given, set.known.yes & ~other.known.given},
        {set.named.given & ~other.named.given, set.named.yes & ~other.named.given}};
}

struct tiled_marks marks_without(struct tiled_marks marks, struct tiled_marks other)
{
    bool other_has_cost = mark_state(other.direct.known, MARK_COST) != TAG_UNSET;
    return (struct tiled_marks){set_without(marks.direct, other.direct),
                                set_without(marks.nested, other.nested),
                                other_has_cost ? NULL : marks.cost, marks.lock, marks.layer};
}

// Of two properties whose names differ only in case, the first counts.
static void give(struct mark_bits *bits, size_t mark, bool yes)
{
    *bits = bits_inherit(bits_of(mark, yes), *bits);
}

static void give_named(struct mark_reader *reader, const char *name, bool yes)
{
    const struct level_file *level = reader->project->level;
    for (size_t i = 0; i < level->collision_names.count; i++) {
        if (strcasecmp(name, level->collision_names.items[i]) == 0) {
            give(&reader->marks.direct.named, i, yes);
        }
    }
}

// Returns the name of a value of an enum that is stored as a number, or NULL.
static const json_t *enum_name(const struct custom_type *type, const json_t *value)
{
    struct error unused;
    double index = 0;
    if (!type || strcmp(node_text(type->node, "storageType"), "int") != 0 ||
        node_flag(type->node, "valuesAsFlags") || !value_number(value, &index, &unused) ||
        index < 0 || index > INT32_MAX) {
        return NULL;
    }
    const json_t *name = json_array_get(json_object_get(type->node, "values"), (size_t)index);
    return json_is_string(name) ? name : NULL;
}

static bool value_is(const json_t *value, const char *word)
{
    return json_is_string(value) && strcasecmp(json_string_value(value), word) == 0;
}

// `name` is what enum_name gave. An enum's first value is false unless its name says otherwise.
static bool is_true(const struct property *property, const json_t *name)
{
    struct error unused;
    double number = 0;
    bool is_number = strcmp(property->type, "int") == 0 || strcmp(property->type, "float") == 0;
    bool yes = is_number && value_number(property->value, &number, &unused)
                   ? number != 0
                   : value_is_true(property->value);
    if (!name) {
        return yes;
    }
    return yes ? value_is_true(name)
               : value_is(name, "solid") || value_is(name, "yes") || value_is(name, "true");
}

// Games use these names for other things too, so any other value is no error.
static void take_number(struct mark_bits *known, enum mark mark, const json_t *value, double most,
                        uint32_t *taken)
{
    struct error unused;
    double number = 0;
    if (mark_state(*known, mark) == TAG_UNSET) {
        bool fits = value_number(value, &number, &unused) && number >= 0 && number <= most &&
                    number == floor(number);
        give(known, mark, fits);
        *taken = fits ? (uint32_t)number : 0;
    }
}

static void take_value(struct mark_reader *reader, const struct property *property,
                       const struct custom_type *type)
{
    struct mark_bits *known = &reader->marks.direct.known;
    const json_t *name = enum_name(type, property->value);
    bool yes = is_true(property, name);
    give_named(reader, property->name, yes);
    for (size_t i = 0; i < reader->solid_word; i++) {
        if (strcasecmp(property->name, SOLID_WORDS[i]) == 0) {
            *known = bits_inherit(*known, bits_of(MARK_SOLID, yes));
            reader->solid_word = i;
        }
    }
    if (strcasecmp(property->name, "bodyType") == 0) {
        give(known, MARK_STATIC_BODY, value_is(name ? name : property->value, "static"));
        give(known, MARK_DYNAMIC_BODY, value_is(name ? name : property->value, "dynamic"));
    } else if (strcasecmp(property->name, "dynamic") == 0) {
        give(known, MARK_DYNAMIC, yes);
    } else if (strcasecmp(property->name, "sensor") == 0) {
        give(known, MARK_SENSOR, yes);
    } else if (strcasecmp(property->name, "lock") == 0) {
        take_number(known, MARK_LOCK, property->value, KEY_COUNT - 1, &reader->marks.lock);
    } else if (strcasecmp(property->name, "layer") == 0) {
        take_number(known, MARK_LAYER, property->value, LAYER_LIMIT, &reader->marks.layer);
    } else if (strcasecmp(property->name, "spawn") == 0) {
        give(known, MARK_SPAWN, yes);
    } else if (strcasecmp(property->name, "start") == 0) {
        give(known, MARK_START, yes);
    } else if (strcasecmp(property->name, "cost") == 0 && !reader->marks.cost &&
               !value_is(property->value, "")) {
        give(known, MARK_COST, yes);
        give(known, MARK_COST_IS_DEFAULT, false);
        reader->marks.cost = property->value;
    }
}

static bool read_list(struct tiled_project *project, json_t *list, const struct custom_type *class,
                      int depth, struct tiled_marks *marks);

static bool read_defaults(struct tiled_project *project, struct custom_type *class, int depth,
                          struct tiled_marks *marks)
{
    *marks = (struct tiled_marks){0};
    if (!class || class->has_defaults) {
        *marks = class ? class->defaults : *marks;
        return true;
    }
    if (!read_list(project, json_object_get(class->node, "members"), NULL, depth, marks)) {
        return false;
    }
    // Tiled gives a new member the value 0, which must not block every tile of the class.
    if (mark_state(marks->direct.known, MARK_COST) == TAG_NO) {
        marks->cost = NULL;
    }
    marks->direct.known = bits_inherit(marks->direct.known, bits_of(MARK_COST_IS_DEFAULT, true));
    class->defaults = *marks;
    class->has_defaults = true;
    return true;
}

// Where several class-valued properties disagree, one that says "solid" wins.
static bool take_members(struct mark_reader *reader, const struct property *property,
                         struct custom_type *class)
{
    struct tiled_marks own;
    struct tiled_marks defaults;
    project_expect(reader->project, property->type_name);
    if (reader->depth >= TILED_DEPTH_LIMIT) {
        return error_set(reader->project->level->error,
                         "the class \"%.100s\" contains itself, or classes nest over %d deep",
                         property->type_name, TILED_DEPTH_LIMIT);
    }
    if (!read_list(reader->project, property->value, class, reader->depth + 1, &own) ||
        !read_defaults(reader->project, class, reader->depth + 1, &defaults)) {
        return false;
    }
    struct tiled_marks all = marks_inherit(defaults, own);
    struct mark_set members = set_inherit(all.nested, all.direct);
    struct mark_set *nested = &reader->marks.nested;
    nested->known.given |= members.known.given & NESTING_MARKS;
    nested->known.yes |= members.known.yes & NESTING_MARKS;
    nested->named.given |= members.named.given;
    nested->named.yes |= members.named.yes;
    give_named(reader, property->name, true);
    return true;
}

static bool take_property(struct mark_reader *reader, const struct property *property)
{
    struct custom_type *type = NULL;
    if (!project_find_type(reader->project, property->type_name, USE_PROPERTY, &type)) {
        return false;
    }
    if (strcmp(property->type, "class") == 0 || json_is_object(property->value)) {
        return take_members(reader, property, type);
    }
    if (property->value && !json_is_array(property->value)) {
        take_value(reader, property, type);
    }
    return true;
}

// XML keeps a class's members under "properties", and an object type's values under "default".
static struct property property_of(const json_t *entry)
{
    json_t *value = json_object_get(entry, "properties");
    value = value ? value : json_object_get(entry, "value");
    return (struct property){node_text(entry, "name"), node_text(entry, "type"),
                             property_type_name(entry),
                             value ? value : json_object_get(entry, "default")};
}

// JSON has an object in place of the list for a value of `class`, and everywhere before Tiled 1.2.
static bool read_list(struct tiled_project *project, json_t *list, const struct custom_type *class,
                      int depth, struct tiled_marks *marks)
{
    struct mark_reader reader = {project, depth, .solid_word = COUNT_OF(SOLID_WORDS)};
    bool read = true;
    for (size_t i = 0; read && i < json_array_size(list); i++) {
        struct property property = property_of(json_array_get(list, i));
        read = take_property(&reader, &property);
    }
    for (void *at = json_object_iter(list); read && at; at = json_object_iter_next(list, at)) {
        const char *name = json_object_iter_key(at);
        struct property property = {name, "", class ? node_text(class->member_types, name) : "",
                                    json_object_iter_value(at)};
        read = take_property(&reader, &property);
    }
    *marks = reader.marks;
    return read;
}

bool marks_read(struct tiled_project *project, const json_t *node, struct tiled_marks *marks)
{
    return read_list(project, json_object_get(node, "properties"), NULL, 0, marks);
}

bool marks_of_class(struct tiled_project *project, const char *class, enum type_use use,
                    struct tiled_marks *marks)
{
    struct custom_type *type = NULL;
    return project_find_type(project, class, use, &type) && read_defaults(project, type, 0, marks);
}
