#include "load/tiled/tags.h"

#include "load/load_limits.h"
#include "shared/cli/suggest.h"
#include "shared/cli/units.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>
#include <strings.h>

static_assert(LOAD_COLLISION_NAME_LIMIT <= 64, "each name has a bit");

#define COLLISION_WORDS "collision", "collisions", "collide", "collides", "collidable", "collider"

static bool is_one_of(const char *text, size_t length, const char *const *words)
{
    for (; *words; words++) {
        if (strlen(*words) == length && strncasecmp(text, *words, length) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_named(const char *name, const char *const *words)
{
    return is_one_of(name, strlen(name), words);
}

// Words end at anything but a letter, and before a capital that follows a small letter.
static bool has_word(const char *name, const char *const *words)
{
    while (*name) {
        const unsigned char *word = (const unsigned char *)name;
        size_t length = 0;
        while (isalpha(word[length]) &&
               !(length > 0 && isupper(word[length]) && islower(word[length - 1]))) {
            length++;
        }
        if (is_one_of(name, length, words)) {
            return true;
        }
        name += length > 0 ? length : 1;
    }
    return false;
}

static bool has_word_unnegated(const char *name, const char *const *words)
{
    return has_word(name, words) && !has_word(name, WORDS("no", "non", "not", "without"));
}

static enum tag_state tag_state_of(const json_t *value)
{
    if (!value) {
        return TAG_UNSET;
    }
    return value_is_true(value) ? TAG_YES : TAG_NO;
}

static bool has_body_type(const json_t *node, const char *type)
{
    const char *given = json_string_value(node_property(node, "bodyType"));
    return given && strcasecmp(given, type) == 0;
}

static enum tag_state solid_by_convention(const json_t *node, const char *name, const char *class)
{
    for (const char *const *word = WORDS(COLLISION_WORDS, "solid"); *word; word++) {
        if (node_property(node, *word)) {
            return tag_state_of(node_property(node, *word));
        }
    }
    const char *const *words = WORDS(COLLISION_WORDS, "colliders");
    bool is_solid = has_word_unnegated(name, words) || has_word_unnegated(class, words) ||
                    is_named(class, WORDS("solid")) || has_body_type(node, "static");
    return is_solid ? TAG_YES : TAG_UNSET;
}

static enum tag_state solid_by_name(struct tag_reader *tag_reader, const json_t *node,
                                    const char *name, const char *class)
{
    enum tag_state tag_state = TAG_UNSET;
    for (size_t i = 0; i < tag_reader->level->collision_names.count; i++) {
        const char *wanted = tag_reader->level->collision_names.items[i];
        enum tag_state own = tag_state_of(node_property(node, wanted));
        if (strcasecmp(name, wanted) == 0 || strcasecmp(class, wanted) == 0) {
            own = TAG_YES;
        }
        if (own != TAG_UNSET) {
            tag_reader->matched |= (uint64_t)1 << i;
            tag_state = tag_state == TAG_YES ? tag_state : own;
        }
    }
    return tag_state;
}

static enum tag_state read_solid(struct tag_reader *tag_reader, const json_t *node,
                                 enum tagged_kind kind, const char *class)
{
    // A tileset's name selects only the tiles that have shapes, which tags_take_tile_shapes
    // handles.
    const char *name = kind == TAGGED_TILESET ? "" : node_text(node, "name");
    if (tag_reader->level->has_collision_names) {
        return solid_by_name(tag_reader, node, name, class);
    }
    enum tag_state tag_state = solid_by_convention(node, kind == TAGGED_LAYER ? name : "", class);
    if (tag_state == TAG_UNSET && kind == TAGGED_LAYER &&
        has_word_unnegated(name,
                           WORDS("wall", "walls", "obstacle", "obstacles", "blocked", "solid"))) {
        tag_reader->guessed_layer = tag_reader->guessed_layer ? tag_reader->guessed_layer : name;
        return tag_reader->guesses ? TAG_YES : TAG_UNSET;
    }
    return tag_state;
}

static bool read_cost(const json_t *node, int32_t *cost, struct error *error)
{
    const json_t *value = node_property(node, "cost");
    double number = 0;
    *cost = COST_UNSET;
    if (!value) {
        return true;
    }
    return (value_number(value, &number, error) && cost_from_number(number, cost, error)) ||
           error_prefix(error, "cost");
}

bool tags_read(struct tag_reader *tag_reader, const json_t *node, enum tagged_kind kind,
               struct tiled_tags *tags)
{
    bool has_own_type = kind == TAGGED_LAYER || kind == TAGGED_TILESET;
    const char *class = has_own_type ? node_text(node, "class") : node_class(node);
    const char *name = kind == TAGGED_TILESET ? "" : node_text(node, "name");
    const char *const *spawn_words = WORDS("spawn", "spawns", "spawnpoint", "spawnpoints", "start");
    tags->solid = read_solid(tag_reader, node, kind, class);
    tags->dynamic = tag_state_of(node_property(node, "dynamic"));
    if (tags->dynamic == TAG_UNSET &&
        (is_named(class, WORDS("dynamic")) || has_body_type(node, "dynamic") ||
         (kind == TAGGED_LAYER && is_named(name, WORDS("dynamic"))))) {
        tags->dynamic = TAG_YES;
    }
    tags->spawn = has_word_unnegated(name, spawn_words) || has_word_unnegated(class, spawn_words) ||
                  value_is_true(node_property(node, "spawn")) ||
                  value_is_true(node_property(node, "start"));
    return read_cost(node, &tags->cost, tag_reader->level->error);
}

struct tiled_tags tags_inherit(struct tiled_tags outer, struct tiled_tags inner)
{
    return (struct tiled_tags){
        .solid = inner.solid != TAG_UNSET ? inner.solid : outer.solid,
        .dynamic = inner.dynamic != TAG_UNSET ? inner.dynamic : outer.dynamic,
        .spawn = inner.spawn || outer.spawn,
        .cost = inner.cost != COST_UNSET ? inner.cost : outer.cost,
    };
}

bool tags_take_tile_shapes(struct tag_reader *tag_reader, const json_t *tileset)
{
    return !tag_reader->level->has_collision_names ||
           solid_by_name(tag_reader, NULL, node_text(tileset, "name"), "") == TAG_YES;
}

bool tags_check_names(const struct tag_reader *tag_reader, const struct hash_map *layer_names)
{
    const struct level_file *level = tag_reader->level;
    for (size_t i = 0; i < level->collision_names.count; i++) {
        if (!(tag_reader->matched >> i & 1)) {
            suggest_unknown_entry(level->error, "layer, object, class, property or tileset",
                                  level->collision_names.items[i], layer_names);
            return error_prefix(level->error, "collision");
        }
    }
    return true;
}
