#include "load/tiled/tags.h"

#include "shared/cli/suggest.h"
#include "shared/cli/units.h"
#include "world/costs.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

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

bool name_has_word(const char *name, const char *const *words)
{
    return has_word(name, words) && !has_word(name, WORDS("no", "non", "not", "without"));
}

static bool is_marked(struct mark_set set, enum mark mark)
{
    return mark_state(set.known, mark) == TAG_YES;
}

static enum tag_state solid_by_convention(const struct tag_source *source)
{
    const struct tiled_marks *marks = &source->marks;
    const char *const *words = WORDS(COLLISION_WORDS, "colliders");
    if (mark_state(marks->direct.known, MARK_SOLID) != TAG_UNSET) {
        return mark_state(marks->direct.known, MARK_SOLID);
    }
    if ((source->kind == USE_LAYER && name_has_word(source->name, words)) ||
        name_has_word(source->class, words) || is_named(source->class, WORDS("solid")) ||
        is_marked(marks->direct, MARK_STATIC_BODY)) {
        return TAG_YES;
    }
    enum tag_state nested = mark_state(marks->nested.known, MARK_SOLID);
    return nested == TAG_UNSET && is_marked(marks->nested, MARK_STATIC_BODY) ? TAG_YES : nested;
}

static enum tag_state solid_by_name(struct tag_reader *tag_reader, const struct tag_source *source)
{
    enum tag_state tag_state = TAG_UNSET;
    for (size_t i = 0; i < tag_reader->level->collision_names.count; i++) {
        const char *wanted = tag_reader->level->collision_names.items[i];
        enum tag_state own = mark_state(source->marks.direct.named, i);
        own = own != TAG_UNSET ? own : mark_state(source->marks.nested.named, i);
        if (strcasecmp(source->name, wanted) == 0 || strcasecmp(source->class, wanted) == 0) {
            own = TAG_YES;
        }
        if (own != TAG_UNSET) {
            tag_reader->matched |= (uint64_t)1 << i;
            tag_state = tag_state == TAG_YES ? tag_state : own;
        }
    }
    return tag_state;
}

static enum tag_state read_solid(struct tag_reader *tag_reader, const struct tag_source *source)
{
    if (tag_reader->level->has_collision_names) {
        return solid_by_name(tag_reader, source);
    }
    const char *name = source->name;
    enum tag_state tag_state = solid_by_convention(source);
    if (tag_state == TAG_UNSET && source->kind == USE_LAYER &&
        name_has_word(name, WORDS("wall", "walls", "obstacle", "obstacles", "blocked", "solid"))) {
        tag_reader->guessed_layer = tag_reader->guessed_layer ? tag_reader->guessed_layer : name;
        return tag_reader->guesses ? TAG_YES : TAG_UNSET;
    }
    return tag_state;
}

static enum tag_state read_dynamic(const struct tag_source *source)
{
    enum tag_state own = mark_state(source->marks.direct.known, MARK_DYNAMIC);
    enum tag_state body = mark_state(source->marks.direct.known, MARK_DYNAMIC_BODY);
    body = body != TAG_UNSET ? body : mark_state(source->marks.nested.known, MARK_DYNAMIC_BODY);
    bool is_implied = body == TAG_YES || is_named(source->class, WORDS("dynamic")) ||
                      (source->kind == USE_LAYER && is_named(source->name, WORDS("dynamic")));
    return own == TAG_UNSET && is_implied ? TAG_YES : own;
}

static bool names_items(const char *name)
{
    return name_has_word(name, WORDS("item", "items", "loot", "pickup", "pickups", "weapon",
                                     "weapons", "collectible", "collectibles")) &&
           !has_word(name, WORDS("terrain", "ground", "floor"));
}

// A layer has no price, so its own cost is always that of terrain.
static bool read_cost(const struct tag_source *source, struct tiled_tags *tags, struct error *error)
{
    bool may_have_price = source->kind != USE_LAYER;
    double number = 0;
    tags->cost = COST_UNSET;
    tags->cost_is_default = is_marked(source->marks.direct, MARK_COST_IS_DEFAULT);
    if (!source->marks.cost || (may_have_price && tags->is_item)) {
        return true;
    }
    if (!value_number(source->marks.cost, &number, error)) {
        return error_prefix(error, "cost");
    }
    if (cost_from_number(number, &tags->cost, error)) {
        return true;
    }
    tags->cost = COST_TOO_LARGE;
    return (may_have_price && number > milli_to_number(COST_LIMIT)) || error_prefix(error, "cost");
}

struct tag_source tag_source_of(const json_t *node, enum type_use kind)
{
    bool has_own_type = kind == USE_LAYER || kind == USE_TILESET;
    return (struct tag_source){
        .kind = kind,
        // A tileset's name selects only the tiles that have shapes. See tags_take_tile_shapes.
        .name = kind == USE_TILESET ? "" : node_text(node, "name"),
        .class = has_own_type ? node_text(node, "class") : node_class(node),
    };
}

bool tags_from(struct tag_reader *tag_reader, const struct tag_source *source,
               struct tiled_tags *tags)
{
    const char *const *spawn_words = WORDS("spawn", "spawns", "spawnpoint", "spawnpoints", "start");
    tags->solid = read_solid(tag_reader, source);
    tags->dynamic = read_dynamic(source);
    struct mark_bits known = source->marks.direct.known;
    tags->sensor = mark_state(known, MARK_SENSOR);
    tags->lock = (struct number_tag){mark_state(known, MARK_LOCK), source->marks.lock};
    tags->layer = (struct number_tag){mark_state(known, MARK_LAYER), source->marks.layer};
    tags->spawn =
        name_has_word(source->name, spawn_words) || name_has_word(source->class, spawn_words) ||
        is_marked(source->marks.direct, MARK_SPAWN) || is_marked(source->marks.direct, MARK_START);
    tags->is_item = source->is_item || names_items(source->class) ||
                    (source->kind == USE_LAYER && names_items(source->name));
    tags->is_terrain =
        has_word(source->name, WORDS("terrain")) || has_word(source->class, WORDS("terrain"));
    return read_cost(source, tags, tag_reader->level->error);
}

bool tags_read(struct tag_reader *tag_reader, const json_t *node, enum type_use kind,
               struct tiled_tags *tags)
{
    struct tag_source source = tag_source_of(node, kind);
    struct tiled_marks defaults;
    if (!marks_read(&tag_reader->project, node, &source.marks) ||
        !marks_of_class(&tag_reader->project, source.class, kind, &defaults)) {
        return false;
    }
    source.marks = marks_inherit(defaults, source.marks);
    return tags_from(tag_reader, &source, tags);
}

struct tiled_tags tags_inherit(struct tiled_tags outer, struct tiled_tags inner)
{
    bool has_cost = inner.cost != COST_UNSET && !outer.is_item;
    return (struct tiled_tags){
        .solid = inner.solid != TAG_UNSET ? inner.solid : outer.solid,
        .dynamic = inner.dynamic != TAG_UNSET ? inner.dynamic : outer.dynamic,
        .sensor = inner.sensor != TAG_UNSET ? inner.sensor : outer.sensor,
        .lock = inner.lock.state != TAG_UNSET ? inner.lock : outer.lock,
        .layer = inner.layer.state != TAG_UNSET ? inner.layer : outer.layer,
        .spawn = inner.spawn || outer.spawn,
        .cost = has_cost ? inner.cost : outer.cost,
        .cost_is_default = has_cost ? inner.cost_is_default : outer.cost_is_default,
        .is_terrain = inner.is_terrain || outer.is_terrain,
        .is_item = inner.is_item || outer.is_item,
    };
}

bool tags_take_tile_shapes(struct tag_reader *tag_reader, const json_t *tileset)
{
    const struct tag_source source = {.name = node_text(tileset, "name"), .class = ""};
    return !tag_reader->level->has_collision_names || solid_by_name(tag_reader, &source) == TAG_YES;
}
