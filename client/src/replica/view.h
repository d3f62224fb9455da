// The characters and objects that a client knows of, and how the server's messages change them.
#pragma once

#include "client/src/replica/id_table.h"
#include "client/src/replica/smoothing.h"
#include "shared/motion/contact.h"

// A time span in which a character's paths meet no object. It holds only while the view's
// `revisions` keeps this value.
struct contact_free_span {
    int64_t from_ms;
    int64_t until_ms;
    uint64_t revisions;
};

struct view_character {
    uint32_t id;
    // The message that last described the character. It points into `data` and `identity`.
    struct message_character about;
    // The time at which the newest path ends.
    int64_t end_ms;
    // True if that end is an arrival that has not been announced.
    bool arrival_pending;
    // The number of the packet that brought the character into view.
    uint64_t first_packet;
    struct contact_free_span contact_free;
    struct replica_path_queue paths;
    struct pose_smoothing smoothing;
    byte_array data;
    char *identity;
    // The path and the object's revision of the last collision that was reported.
    uint32_t reported_seq;
    uint64_t reported_revision;
    // True during a merge, until the fresh view brings the character.
    bool stale;
};

struct view_object {
    struct message *message;
    // This is NULL for an object with no shape.
    struct shape *shape;
    // The object's patrol, or a path of its one position.
    struct motion track;
    // The bounds of all the ground that the object ever covers.
    struct bounds swept_bounds;
    // A number that differs for each object and each change to one. It is never 0.
    uint64_t revision;
    struct pose_smoothing smoothing;
    bool stale;
};

// All zeros is an empty view.
struct replica_view {
    id_table characters;
    id_table objects;
    uint64_t revisions;
};

// Adds the character, or updates one that is there already.
void view_put_character(struct replica_view *view, struct message_character character,
                        uint64_t packet);
void view_remove_character(struct replica_view *view, uint32_t id);

// Adds a path with a higher `seq`, and blends in the difference that it makes at `time`.
void view_add_path(const struct replica_view *view, struct view_character *character,
                   const struct message_path *path, struct render_time time);

// How a character faces at a time, if it has these paths and has been told to face so.
int32_t view_yaw_on(const struct replica_view *view, const struct replica_path_queue *paths,
                    struct fixed_facing facing, int64_t time_ms);

// Both need a character that has a path. The yaw is the server's, from 0 up to a full turn.
int32_t view_character_yaw(const struct replica_view *view, const struct view_character *character,
                           int64_t time_ms);
struct smoothed_pose view_character_pose(const struct replica_view *view,
                                         struct view_character *character, struct render_time time);

// Fails if the object's outline is not a simple polygon.
bool view_put_object(struct replica_view *view, const struct message *message,
                     struct render_time time, struct error *error);
void view_remove_object(struct replica_view *view, uint32_t id);

struct mover view_mover(const struct view_object *object);
struct smoothed_pose view_object_pose(struct view_object *object, struct render_time time);

// Drops all smoothing state. Call it when the clock has been set.
void view_reset_smoothing(struct replica_view *view);

// Empties the view and releases its memory.
void view_clear(struct replica_view *view);
