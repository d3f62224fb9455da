// The obstacle set holds the objects, grown for one radius, in spatial hashes. Queries only read
// it. Each layer that has an object has its own hash, so a query never reads those of another
// layer.
//
// Each change makes a new version. A job retains the version that it started on. Until the job
// releases it, a body that was replaced is kept beside its replacement, so nothing is copied.
#pragma once

#include "nav/obstacles/piece_hash.h"
#include "shared/base/indices.h"

// The objects of one layer, or those that have no layer.
struct obstacle_layer {
    uint32_t number;
    // The hash also holds the pieces of retired bodies.
    struct piece_hash hash;
    size_t current_piece_count;
};

// A struct that is zeroed, apart from its radius, is an empty set.
struct obstacle_set {
    int32_t radius_mm;
    uint64_t version;
    // The current body of each object, by id.
    ARRAY(struct body) bodies;
    // Bodies that have been replaced while a retained version had them. They are freed a few at a
    // time, from the one before `sweep_end` down.
    ARRAY(struct body) retired;
    size_t sweep_end;
    ARRAY(uint64_t) retained;
    struct obstacle_layer common;
    // The layers that hold any piece, in ascending order of number.
    ARRAY(struct obstacle_layer *) layers;
    // Every piece's slot is below this, and those that no piece has are listed.
    uint32_t slot_count;
    index_array free_slots;
};

// The part of a set that is in one agent's way. A zeroed struct has the common objects of a set
// with no versions.
struct obstacle_selection {
    uint64_t version;
    // This is NULL if the agent's layer has no object of its own.
    const struct obstacle_layer *layer;
    uint32_t keys;
};

// One query's record of the pieces that a gather has already listed. A zeroed struct is empty.
struct piece_visits {
    // By slot, the number of the last gather that listed the piece.
    ARRAY(uint64_t) by_slot;
    uint64_t number;
};

void obstacle_set_finish(struct obstacle_set *set);

void obstacle_set_put(struct obstacle_set *set, uint32_t id, const struct obstacle *obstacle);
void obstacle_set_remove(struct obstacle_set *set, uint32_t id);

// These two are for a set that has no versions and no layers, and whose bodies belong to the
// caller.
void obstacle_set_insert(struct obstacle_set *set, struct body *body);
void obstacle_set_clear(struct obstacle_set *set);

// Returns the current version, which stays readable until it is released.
uint64_t obstacle_set_retain(struct obstacle_set *set);
void obstacle_set_release(struct obstacle_set *set, uint64_t version);

// Returns the body that has a piece of the current version or of a retained one.
const struct body *obstacle_set_body(const struct obstacle_set *set,
                                     const struct obstacle_piece *piece);

// Selects from the current version. The result is valid for as long as that version is readable.
struct obstacle_selection obstacle_set_select(const struct obstacle_set *set,
                                              struct character_filter filter);

// Appends to `pieces`, once each and in no set order, at least those that meet a segment or a
// convex polygon, and only those whose bounds meet its bounds. Returns how many entries it read.
size_t obstacle_set_gather(const struct obstacle_set *set,
                           const struct obstacle_selection *selection, struct piece_visits *visits,
                           const struct point2 *points, size_t count, piece_list *pieces);
