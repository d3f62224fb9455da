// A view is the world as one query sees it: a terrain, the objects of one version of the obstacle
// set that are in the agent's way, and the agent's own obstacles.
#pragma once

#include "nav/budget.h"
#include "nav/obstacles/obstacle_set.h"
#include "nav/waypoint.h"

enum {
    // view_settle tries points up to this far along.
    SETTLE_LIMIT_MM = 512
};

// Set `terrain`, `budget`, `set` and `headroom_mm`, and zero the rest. Until it is opened, a view
// has only the terrain, and needs no set.
struct world_view {
    struct terrain *terrain;
    struct budget *budget;
    const struct obstacle_set *set;
    int32_t headroom_mm;
    struct character_filter filter;
    struct obstacle_selection selection;
    // The agent's own obstacles. The first `extra_count` are in use.
    ARRAY(struct body) extras;
    size_t extra_count;
    // The number of extras that have been built. If there are many, they are also put in
    // `extra_set`.
    size_t built_count;
    struct obstacle_set extra_set;
    bool has_pieces;
    // Working space.
    struct piece_visits visits;
    piece_list found;
    place_array places;
};

// Takes the obstacle set as it now stands. `agent` may be NULL.
void view_open(struct world_view *view, const struct nav_agent *agent);
// Grows the agent's own obstacles, under the budget. Call this before looking at anything.
void view_build_extras(struct world_view *view);
void view_finish(struct world_view *view);

// A quick test that is true only if no piece meets a path's bounds. Earlier edits may affect it, so
// it then spends what a gather for each leg would.
bool view_is_far_from(struct world_view *view, const waypoint_array *path);

// Replaces `pieces` with at least those, at any height, that meet a segment or a convex polygon.
void view_gather(struct world_view *view, const struct point2 *points, size_t count,
                 piece_list *pieces);
void view_gather_bounds(struct world_view *view, struct bounds bounds, piece_list *pieces);

// Replaces `walls` with at least those, on any floor, that meet the rectangle.
void view_gather_walls(struct world_view *view, struct bounds bounds, wall_array *walls);

// The same for a segment. A wall may be listed more than once.
void view_gather_walls_along(struct world_view *view, struct point2 from, struct point2 to,
                             wall_array *walls);

// A copy of the body that has the piece. What it points to lasts as long as the query.
struct body view_body_of(const struct world_view *view, const struct obstacle_piece *piece);

// Does a piece reach a character whose feet are anywhere from `low_y` to `high_y`?
static inline bool view_reaches(const struct world_view *view, const struct obstacle_piece *piece,
                                int32_t low_y, int32_t high_y)
{
    return piece->base_y < (int64_t)high_y + view->headroom_mm && piece->top_y > low_y;
}

// Replaces `pieces` with those that have the point strictly inside them, in order of key.
void view_gather_covers(struct world_view *view, struct point3 point, piece_list *pieces);

// The first piece, by key, that has the point strictly inside it, or NULL.
const struct obstacle_piece *view_cover(struct world_view *view, struct point3 point);

// A straight line, or the rest of one.
struct leg {
    struct point3 from;
    struct point3 to;
    // The part of the line before this fraction is ignored.
    struct fraction start;
    // On the ground, a cell that holds the point at `start`. Sloping ground then gives the heights.
    uint32_t cell;
};

static inline struct leg leg_between(struct place from, struct point3 to)
{
    return (struct leg){from.at, to, FRACTION_ZERO, from.cell};
}

// Does the leg pass through the piece, at a height that it reaches?
bool view_passage(struct world_view *view, const struct leg *leg,
                  const struct obstacle_piece *piece, struct passage *passage);

// Finds the passage that begins first. Returns false if the leg is clear. Walls are not looked at.
bool view_first_passage(struct world_view *view, const struct leg *leg, struct passage *passage);

// The same among some pieces only.
bool view_first_of(struct world_view *view, const struct leg *leg, const piece_list *pieces,
                   struct passage *passage);

// Is the straight way between two places on the ground clear of walls and objects?
bool view_sees(struct world_view *view, struct place from, struct place to);

// Moves a point that rounding may have put inside something to a free place nearby. It tries ever
// farther points towards `along`, which leads out of a narrow angle. Returns false if none is free.
bool view_settle(struct world_view *view, struct point3 point, struct point2 along,
                 struct place *place);
