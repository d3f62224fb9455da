// A terrain is the interface through which obstacles are passed on any ground. The navmesh and the
// zone grid each implement it, and each query has its own.
//
// A terrain is the closed set of points where a character's centre may stand if no dynamic object
// is there. It is made of convex cells. Floors may overlap in plan, so a place is a point and its
// cell.
#pragma once

#include "shared/geometry/geometry.h"

#define NO_CELL UINT32_MAX

struct place {
    struct point3 at;
    uint32_t cell;
};

typedef ARRAY(struct place) place_array;

// An exact position along a line: 0 at its start and 1 at its end. `under` is positive.
struct fraction {
    int64_t over;
    int64_t under;
};

#define FRACTION_ZERO ((struct fraction){0, 1})
#define FRACTION_ONE ((struct fraction){1, 1})

static inline bool fraction_less(struct fraction a, struct fraction b)
{
    return (int128)a.over * b.under < (int128)b.over * a.under;
}

// Where the line from `a` to `b` meets the line through `c` and `d`, which is not parallel to it.
static inline struct fraction fraction_at_crossing(struct point2 a, struct point2 b,
                                                   struct point2 c, struct point2 d)
{
    int64_t over = turn(c, d, a);
    int64_t under = cross(point2_sub(b, a), point2_sub(d, c));
    return under < 0 ? (struct fraction){-over, -under} : (struct fraction){over, under};
}

static inline struct point2 fraction_point(struct point2 a, struct point2 b, struct fraction at)
{
    return point2_between(a, b, at.over, at.under);
}

// The triangle is anticlockwise, and its edges count. One branch is much quicker here than three.
static inline bool triangle_holds(struct point2 a, struct point2 b, struct point2 c,
                                  struct point2 point)
{
    return (turn(a, b, point) | turn(b, c, point) | turn(c, a, point)) >= 0;
}

enum {
    NUDGE_COUNT = 9
};

// Returns one of the nearby points to try for a point that was rounded, nearest first. Number 0 is
// the point itself.
static inline struct point3 point_nudged(struct point3 point, int number)
{
    static const struct point2 nudges[NUDGE_COUNT] = {{0, 0}, {1, 0},  {-1, 0}, {0, 1},  {0, -1},
                                                      {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};
    return at_height(point2_add(xz_of(point), nudges[number]), point.y);
}

// A straight piece of the terrain's boundary, with the ground on its left.
struct wall {
    struct point2 from;
    struct point2 to;
    uint32_t cell;
    // Only the terrain that made the wall reads these two.
    uint32_t id;
    uint32_t number;
};

typedef ARRAY(struct wall) wall_array;

enum {
    WALL_RUN_LEVELS = 5
};

// Walls that follow one another.
struct wall_run {
    struct wall first;
    struct wall last;
    uint32_t count;
    // Only the terrain that made the run reads this.
    bool is_broken;
    struct bounds bounds;
    // The length is in units of 1 / COST_PER_MM millimetres.
    int64_t length;
};

// Where a straight walk ended.
struct walk_end {
    // A cell that holds the end.
    uint32_t cell;
    bool blocked;
    // The rest is set only if the walk was blocked.
    struct fraction at;
    // The walls that lead away from that spot to the agent's left and right. They differ only if
    // the spot is a vertex.
    struct wall left;
    struct wall right;
};

// A convex corner of something solid, and its neighbours. The ground lies left of before-at-after.
struct corner {
    struct point2 at;
    struct point2 before;
    struct point2 after;
};

typedef ARRAY(struct corner) corner_array;

enum side {
    SIDE_RIGHT = -1,
    SIDE_NONE = 0,
    SIDE_LEFT = 1,
};

// The side on which the solid lies for someone who passes through the corner with this heading, or
// SIDE_NONE if that line cuts into the solid.
static inline enum side corner_side(const struct corner *corner, struct point2 heading)
{
    struct point2 onward = point2_sub(corner->after, corner->at);
    int after = sign_of(cross(heading, onward));
    int before = sign_of(cross(heading, point2_sub(corner->before, corner->at)));
    if (after == 0 && before == 0) {
        return dot(heading, onward) > 0 ? SIDE_RIGHT : SIDE_LEFT;
    }
    return (enum side)sign_of(after + before);
}

// An implementation has this struct as its first member.
struct terrain {
    // Appends a place for each floor that holds the point.
    void (*locate)(struct terrain *terrain, struct point2 point, place_array *places);
    // Starts to load what `locate` will read for a point. May be NULL.
    void (*prefetch)(struct terrain *terrain, struct point2 point);
    // Walks the line from `from` to `to` as far as `limit`, which is at most 1. It starts in
    // `cell`, which the line must touch, perhaps well past `from`. Touching a wall does not block.
    struct walk_end (*walk)(struct terrain *terrain, uint32_t cell, struct point2 from,
                            struct point2 to, struct fraction limit);
    // The height of a cell at a point in or beside it.
    int32_t (*height)(struct terrain *terrain, uint32_t cell, struct point2 point);
    // Appends at least those corners in an anticlockwise triangle, its edges included, that can be
    // reached within it from `cell`, which touches it.
    void (*corners_in)(struct terrain *terrain, uint32_t cell, const struct point2 triangle[3],
                       corner_array *corners);
    // Appends at least the walls, on any floor, that meet the rectangle.
    void (*walls_near)(struct terrain *terrain, struct bounds bounds, wall_array *walls);
    // The wall that starts where this one ends, or with `backwards` ends where it starts. If this
    // is NULL, a walk round an object ends at a wall, and cannot prove a goal cut off.
    struct wall (*wall_beside)(struct terrain *terrain, const struct wall *wall, bool backwards);
    // The run that starts with this wall, or with `backwards` ends with it, or NULL. A higher level
    // has longer runs, and a wall that has no run at one level has none above it. May be NULL.
    const struct wall_run *(*wall_run)(struct terrain *terrain, const struct wall *wall,
                                       bool backwards, int level);
    // What a straight leg costs, in any unit. NULL if that is its length.
    int64_t (*cost)(struct terrain *terrain, struct point2 from, struct point2 to);
    // All the ground lies within this.
    struct bounds bounds;
    // Every floor is flat, so that a walk never changes height.
    bool is_flat;
    // Two heights at one point in plan are the same floor if they differ by no more than this. It
    // is 0 on flat ground.
    int32_t same_floor_mm;
    // A navmesh counts here the cells that it reads, and the view charges them to the budget.
    int64_t cells_read;
};

static inline bool terrain_same_floor(const struct terrain *terrain, int32_t a_y, int32_t b_y)
{
    return llabs((int64_t)a_y - b_y) <= terrain->same_floor_mm;
}

// Does a straight walk lead from one place to the other?
static inline bool terrain_sees(struct terrain *terrain, struct place from, struct place to)
{
    struct point2 target = xz_of(to.at);
    struct walk_end end = terrain->walk(terrain, from.cell, xz_of(from.at), target, FRACTION_ONE);
    return !end.blocked &&
           (end.cell == to.cell ||
            terrain_same_floor(terrain, terrain->height(terrain, end.cell, target), to.at.y));
}
