// Which objects are in the way of which characters. The planner, the contact tests and the views
// all decide that here.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    // Keys and locks are numbered from 0 to one less than this.
    KEY_COUNT = 32,
    LAYER_LIMIT = INT32_MAX,
};

// All zeros is an object that is in everyone's way.
struct object_filter {
    // A sensor blocks nobody, and reports who enters and exits it.
    bool is_sensor;
    // Characters that hold the key `lock` pass through.
    bool has_lock;
    // An object with no layer is in all of them.
    bool has_layer;
    uint32_t lock;
    uint32_t layer;
};

// All zeros is a character in layer 0 that holds no key.
struct character_filter {
    // Bit N is set if the character holds key N.
    uint32_t keys;
    uint32_t layer;
};

static inline bool filter_holds_key(struct character_filter character, uint32_t lock)
{
    return (character.keys >> lock) & 1;
}

static inline bool filter_is_in_layer(struct object_filter object, uint32_t layer)
{
    return !object.has_layer || object.layer == layer;
}

static inline bool filter_blocks(struct object_filter object, struct character_filter character)
{
    return !object.is_sensor && filter_is_in_layer(object, character.layer) &&
           !(object.has_lock && filter_holds_key(character, object.lock));
}

static inline bool object_filter_equal(struct object_filter a, struct object_filter b)
{
    return a.is_sensor == b.is_sensor && a.has_lock == b.has_lock && a.has_layer == b.has_layer &&
           (!a.has_lock || a.lock == b.lock) && (!a.has_layer || a.layer == b.layer);
}
