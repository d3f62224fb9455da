#include "load/tiled/marks.h"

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

static bool affirms(const char *name, const char *const *words)
{
    return has_word(name, words) && !has_word(name, WORDS("no", "non", "not", "without"));
}

static enum verdict verdict_of(const json_t *value)
{
    if (!value) {
        return VERDICT_NONE;
    }
    return value_is_true(value) ? VERDICT_YES : VERDICT_NO;
}

static bool has_body_type(const json_t *node, const char *type)
{
    const char *given = json_string_value(node_property(node, "bodyType"));
    return given && strcasecmp(given, type) == 0;
}

static enum verdict solid_by_custom(const json_t *node, const char *name, const char *class)
{
    for (const char *const *word = WORDS(COLLISION_WORDS, "solid"); *word; word++) {
        if (node_property(node, *word)) {
            return verdict_of(node_property(node, *word));
        }
    }
    const char *const *words = WORDS(COLLISION_WORDS, "colliders");
    bool is_solid = affirms(name, words) || affirms(class, words) ||
                    is_named(class, WORDS("solid")) || has_body_type(node, "static");
    return is_solid ? VERDICT_YES : VERDICT_NONE;
}

static enum verdict solid_by_name(struct marker *marker, const json_t *node, const char *name,
                                  const char *class)
{
    enum verdict verdict = VERDICT_NONE;
    for (size_t i = 0; i < marker->level->collision_names.count; i++) {
        const char *wanted = marker->level->collision_names.items[i];
        enum verdict own = verdict_of(node_property(node, wanted));
        if (strcasecmp(name, wanted) == 0 || strcasecmp(class, wanted) == 0) {
            own = VERDICT_YES;
        }
        if (own != VERDICT_NONE) {
            marker->matched |= (uint64_t)1 << i;
            verdict = verdict == VERDICT_YES ? verdict : own;
        }
    }
    return verdict;
}

static enum verdict read_solid(struct marker *marker, const json_t *node, enum marked_kind kind,
                               const char *class)
{
    // A tileset's name picks the shapes on its tiles, not every tile.
    const char *name = kind == MARKED_TILESET ? "" : node_text(node, "name");
    if (marker->level->has_collision_names) {
        return solid_by_name(marker, node, name, class);
    }
    enum verdict verdict = solid_by_custom(node, kind == MARKED_LAYER ? name : "", class);
    if (verdict == VERDICT_NONE && kind == MARKED_LAYER &&
        affirms(name, WORDS("wall", "walls", "obstacle", "obstacles", "blocked", "solid"))) {
        marker->guessed_layer = marker->guessed_layer ? marker->guessed_layer : name;
        return marker->guesses ? VERDICT_YES : VERDICT_NONE;
    }
    return verdict;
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

bool marks_read(struct marker *marker, const json_t *node, enum marked_kind kind,
                struct marks *marks)
{
    bool has_own_type = kind == MARKED_LAYER || kind == MARKED_TILESET;
    const char *class = has_own_type ? node_text(node, "class") : node_class(node);
    const char *name = kind == MARKED_TILESET ? "" : node_text(node, "name");
    const char *const *spawn_words = WORDS("spawn", "spawns", "spawnpoint", "spawnpoints", "start");
    marks->solid = read_solid(marker, node, kind, class);
    marks->dynamic = verdict_of(node_property(node, "dynamic"));
    if (marks->dynamic == VERDICT_NONE &&
        (is_named(class, WORDS("dynamic")) || has_body_type(node, "dynamic") ||
         (kind == MARKED_LAYER && is_named(name, WORDS("dynamic"))))) {
        marks->dynamic = VERDICT_YES;
    }
    marks->spawn = affirms(name, spawn_words) || affirms(class, spawn_words) ||
                   value_is_true(node_property(node, "spawn")) ||
                   value_is_true(node_property(node, "start"));
    return read_cost(node, &marks->cost, marker->level->error);
}

struct marks marks_inherit(struct marks outer, struct marks inner)
{
    return (struct marks){
        .solid = inner.solid != VERDICT_NONE ? inner.solid : outer.solid,
        .dynamic = inner.dynamic != VERDICT_NONE ? inner.dynamic : outer.dynamic,
        .spawn = inner.spawn || outer.spawn,
        .cost = inner.cost != COST_UNSET ? inner.cost : outer.cost,
    };
}

bool marks_take_tile_shapes(struct marker *marker, const json_t *tileset)
{
    return !marker->level->has_collision_names ||
           solid_by_name(marker, NULL, node_text(tileset, "name"), "") == VERDICT_YES;
}

bool marks_check_names(const struct marker *marker, const struct hash_map *layer_names)
{
    const struct level *level = marker->level;
    for (size_t i = 0; i < level->collision_names.count; i++) {
        if (!(marker->matched >> i & 1)) {
            suggest_unknown_entry(level->error, "layer, object, class, property or tileset",
                                  level->collision_names.items[i], layer_names);
            return error_prefix(level->error, "collision");
        }
    }
    return true;
}
