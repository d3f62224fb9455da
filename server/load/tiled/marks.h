// Reads marks: those custom properties of a layer, tileset, tile or object that mean something to
// Wend. They are of a fixed size, so inheriting from a large class or template takes no longer.
#pragma once

#include "load/level.h"
#include "load/tiled/document.h"

#define COLLISION_WORDS "collision", "collisions", "collide", "collides", "collidable", "collider"

struct tiled_project;

// What a project may use a custom type for.
enum type_use {
    USE_PROPERTY,
    USE_LAYER,
    USE_TILESET,
    USE_TILE,
    USE_OBJECT,
    TYPE_USE_COUNT,
};

// Each mark is a bit of a `struct mark_bits`.
enum mark {
    MARK_SOLID,
    MARK_STATIC_BODY,
    MARK_DYNAMIC_BODY,
    MARK_DYNAMIC,
    MARK_SPAWN,
    MARK_START,
    MARK_COST,
    MARK_COST_IS_DEFAULT,
    MARK_SENSOR,
    // Each of these two is true if its value is a number that Wend can use.
    MARK_LOCK,
    MARK_LAYER,
};

enum tag_state {
    TAG_UNSET,
    TAG_YES,
    TAG_NO,
};

// A bit of `yes` is set only where that of `given` is.
struct mark_bits {
    uint64_t given;
    uint64_t yes;
};

struct mark_set {
    struct mark_bits known;
    // Bit i stands for the property that has the level's collision name i.
    struct mark_bits named;
};

// All zeros has no marks.
struct tiled_marks {
    struct mark_set direct;
    // These come from the members of class-valued properties, and say only what is solid.
    struct mark_set nested;
    // This is the value of "cost", or NULL. It is borrowed from the document.
    const json_t *cost;
    uint32_t lock;
    uint32_t layer;
};

// Reads a node's own properties.
bool marks_read(struct tiled_project *project, const json_t *node, struct tiled_marks *marks);
// Reads the defaults of a class. One that the project does not define has none.
bool marks_of_class(struct tiled_project *project, const char *class, enum type_use use,
                    struct tiled_marks *marks);

// Returns the marks of `inner`, with those of `outer` wherever `inner` has none.
struct tiled_marks marks_inherit(struct tiled_marks outer, struct tiled_marks inner);
// Returns `marks` without those that `other` has.
struct tiled_marks marks_without(struct tiled_marks marks, struct tiled_marks other);

enum tag_state mark_state(struct mark_bits bits, size_t mark);
