// A depth scan finds the corners of objects that may be in sight of a place. It reads only the
// objects near what is in sight, however many lie behind them.
//
// The headings round the place are divided into the four sides of a square, and each side into 64
// sectors. The depth of a point is the half-width of the square that passes through it. A piece
// casts a shadow on the sectors that lie wholly between its two tangents, from the depth of the
// farther tangent point on. The scan goes outwards in ever wider bands, and each band gathers
// pieces only in the sectors that no nearer piece has shaded:
//
//              . . . . .
//         .   ###:::::::::
//     o       ###:::::::::::
//         .   . . . . ##::::
//              . . .  ##::::
//
// So the scan may list a corner that is hidden, and the caller checks each leg that it uses.
#pragma once

#include "nav/obstacles/piece_set.h"
#include "nav/obstacles/view.h"

enum {
    SCAN_SIDE_COUNT = 4,
    // Each band is twice as deep as the last, so this many cover any world.
    SCAN_BAND_COUNT = 20,
};

// The headings from `right` anticlockwise to `left`, both included.
struct heading_range {
    struct point2 right;
    struct point2 left;
};

struct scan_shadow {
    uint64_t sectors;
    int64_t depth_mm;
};

// Each set of sectors has a bit for each.
struct scan_side {
    // The wanted sectors that no piece or wall has closed, before and after the latest stage.
    uint64_t was_open;
    uint64_t open;
    // For each band, the sectors in which the ground reaches it.
    uint64_t grounded[SCAN_BAND_COUNT];
    ARRAY(struct scan_shadow) shadows;
};

// A corner at which a line from the scan's origin touches a piece.
struct scan_tangent {
    const struct obstacle_piece *piece;
    uint32_t index;
};

// On sloping ground, a piece casts a shadow only for an origin between these heights. They are
// measured for one part of the ground at a time.
struct scan_heights {
    uint32_t part;
    int64_t low_y;
    int64_t high_y;
};

// A zeroed struct is empty.
struct depth_scan {
    bool is_thorough;
    // All that the scans since the last reset may have seen lies in this rectangle.
    struct bounds covered;
    // For each cell, which connected part of the ground it is in. No line leaves its part.
    const uint32_t *parts;
    struct point3 origin;
    uint32_t part;
    struct scan_side sides[SCAN_SIDE_COUNT];
    // True if the scan has met a piece on sloping ground that is not opaque.
    bool has_seen_through;
    // The stage covers the depths over `near_mm` and up to `far_mm`.
    int64_t near_mm;
    int64_t far_mm;
    // The stage's result, in the order of the pieces' keys.
    ARRAY(struct scan_tangent) tangents;
    // The pieces on sloping ground that the stage met and that are not opaque, in the same order.
    // One may be listed more than once.
    piece_list seen_through;
    // The pieces that have been measured against the ground, each with its index in `heights`.
    struct piece_set measured;
    ARRAY(struct scan_heights) heights;
    // Working space.
    piece_list pieces;
    place_array places;
};

static inline int64_t depth_scan_depth_mm(const struct depth_scan *scan, struct point2 point)
{
    return max_i64(abs(point.x - scan->origin.x), abs(point.z - scan->origin.z));
}

// Forgets all about the objects. On sloping ground a hill may bury part of a piece, and a line may
// pass on another floor. Only thorough scans take the time to rule those out.
void depth_scan_reset(struct depth_scan *scan, const uint32_t *parts, bool is_thorough);
void depth_scan_finish(struct depth_scan *scan);

// Starts a scan that wants no heading yet. Here and below, NULL stands for all headings.
void depth_scan_begin(struct depth_scan *scan, struct place origin);
void depth_scan_want(struct depth_scan *scan, const struct heading_range *headings);

// Does a piece block every line from the origin that passes through it in plan?
bool depth_scan_is_opaque(struct depth_scan *scan, struct world_view *view,
                          const struct obstacle_piece *piece);

// A scan runs in stages of a few bands, so that the caller need not find walls far beyond what
// objects leave in sight. This starts the next stage, or returns false if no sector is open.
bool depth_scan_next_stage(struct depth_scan *scan);

// Could the stage see anything in these headings that lies beyond the segment from `a` to `b`?
bool depth_scan_looks_past(const struct depth_scan *scan, const struct heading_range *headings,
                           struct point2 a, struct point2 b);

// Says that, in these headings, walls let the origin see to this depth at most.
void depth_scan_add_ground(struct depth_scan *scan, const struct heading_range *headings,
                           int64_t depth_mm);

// Finds the stage's tangents, once all the ground that it looks at has been added.
void depth_scan_run_stage(struct depth_scan *scan, struct world_view *view);

// After that, this is false for a point that is certainly hidden, or is not part of the stage.
bool depth_scan_may_see(const struct depth_scan *scan, struct point2 point);
