// The characters and objects that a client knows of, and how the server's news changes them.
#pragma once

#include "client/src/drawing.h"
#include "client/src/id_table.h"
#include "shared/motion/contact.h"

// A span in which a character's paths meet no object, while the view has had that many revisions.
struct clear_way {
    int64_t from_ms;
    int64_t until_ms;
    uint64_t revisions;
};

struct view_character {
    uint32_t id;
    int32_t radius_mm;
    // When its newest path ends, and whether that is an arrival that has not been announced.
    int64_t end_ms;
    bool travelling;
    // The number of the packet that brought it into view.
    uint64_t first_packet;
    struct clear_way clear_way;
    timeline paths;
    struct drawing drawing;
    byte_array data;
    // The last collision that was reported for it.
    uint32_t reported_seq;
    uint64_t reported_revision;
    // See merge.h.
    bool stale;
};

struct view_object {
    struct message *message;
    // NULL if it has none.
    struct shape *shape;
    // Its patrol, or a path of its one position.
    struct motion track;
    // All the ground that it ever covers.
    struct bounds territory;
    // Differs for each object and each change to one. Never 0.
    uint64_t revision;
    struct drawing drawing;
    bool stale;
};

// All zeros is an empty view.
struct view {
    id_table characters;
    id_table objects;
    uint64_t revisions;
};

// Adds the character, or updates one that is there already.
void view_put_character(struct view *view, struct message_character character, uint64_t packet);
void view_remove_character(struct view *view, uint32_t id);

// Adds a path with a higher `seq`, and blends over the difference that it makes to `frame`.
void view_add_path(struct view_character *character, const struct message_path *path,
                   struct frame frame);

// Fails if the object's outline is not a simple polygon.
bool view_put_object(struct view *view, const struct message *message, struct frame frame,
                     struct error *error);
void view_remove_object(struct view *view, uint32_t id);

struct contact_body view_body(const struct view_object *object);
struct pose view_draw_object(struct view_object *object, struct frame frame);

// Makes everything be drawn afresh, for when the clock has been set.
void view_restart_drawing(struct view *view);

// Empties the view and releases its memory.
void view_clear(struct view *view);
