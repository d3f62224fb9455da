// A convex piece of an object's grown outline. Its inside is solid, and its boundary is not.
#pragma once

#include "nav/terrain.h"
#include "shared/geometry/outline.h"

struct obstacle_piece {
    // The points run anticlockwise.
    const struct point2 *points;
    uint32_t count;
    uint32_t object;
    // Its number within the object.
    uint32_t index;
    int32_t base_y;
    int32_t top_y;
    struct bounds bounds;
    // The versions of the set from `born` up to but not including `died` have this piece.
    uint64_t born;
    uint64_t died;
    // A small number that no other piece in the set has. It indexes a query's `piece_visits`.
    uint32_t slot;
    // The bit of the key with which a character passes through, or 0 if the object has no lock.
    uint32_t key_bit;
};

typedef ARRAY(const struct obstacle_piece *) piece_list;

// An object's outline, and the pieces that point into it. A zeroed struct is empty.
struct body {
    // The body holds a reference to the shape.
    struct obstacle obstacle;
    struct outline outline;
    ARRAY(struct obstacle_piece) pieces;
};

void body_set_obstacle(struct body *body, const struct obstacle *obstacle);
// Replaces the pieces with those of the obstacle, grown for a radius. They are in every version.
void body_build(struct body *body, uint32_t object, int32_t radius_mm);
void body_finish(struct body *body);

// Orders pieces in a way that does not depend on their history.
static inline uint64_t piece_key(const struct obstacle_piece *piece)
{
    return (uint64_t)piece->object << 32 | piece->index;
}

void pieces_sort(piece_list *pieces);

// Estimates the cost of testing a line or a point against the piece, in a budget's ticks.
static inline int64_t piece_ticks(const struct obstacle_piece *piece)
{
    return 1 + piece->count / 16;
}

// Returns a point of the piece. `index` wraps round, and must be less than twice the count.
static inline struct point2 piece_point(const struct obstacle_piece *piece, uint32_t index)
{
    return piece->points[index < piece->count ? index : index - piece->count];
}

static inline struct corner piece_corner(const struct obstacle_piece *piece, uint32_t index)
{
    return (struct corner){piece->points[index], piece_point(piece, index + 1),
                           piece_point(piece, index + piece->count - 1)};
}

// The stretch of a line that is strictly inside a piece.
struct passage {
    const struct obstacle_piece *piece;
    // Negative if the line starts inside. Otherwise it enters across the edge that starts at
    // `edge`.
    struct fraction in;
    uint32_t edge;
    // At most 1.
    struct fraction out;
};

// Returns false if the segment, its ends included, stays outside.
bool piece_clip(const struct obstacle_piece *piece, struct point2 from, struct point2 to,
                struct passage *passage);
