// The ground is walked along spokes from the cylinder's axis. Each triangle is then held against
// the cylinder itself, so that no post slips between two spokes.
#include "standing.h"

#include <math.h>

const char *const VERDICT_NAMES[] = {"stands",  "no ground",  "too steep",
                                     "no room", "in a solid", "wrong height"};

enum {
    LEAST_SPOKES = 8,
    // Spokes end at most this far apart.
    SPOKE_SPACING_MM = 60,
    // A gap is crossed in this many directions.
    GAP_DIRECTIONS = 16,
    // A bump has floors within this on both sides.
    BUMP_REACH_MM = 800,
    // A floor that covers a disc of this radius is no pebble, and must be stood on.
    FOOT_RADIUS_MM = 150,
    FOOT_POINTS = 8,
};

// The first spoke runs along no axis.
static const double FIRST_ANGLE = 0.0371;
static const double LEAST_GAP_MM = 0.5;
// The walls of a solid go round a spot by at least this share of a turn.
static const double SOLID_WINDING = 0.97;

void judge_finish(struct judge *judge)
{
    ARRAY_FREE(judge->near);
    ARRAY_FREE(judge->around_gap);
    ARRAY_FREE(judge->spoke.traces);
    ARRAY_FREE(judge->across_gap.traces);
}

static struct spot moved(struct spot from, double angle, double distance_mm)
{
    return (struct spot){from.x + cos(angle) * distance_mm, from.y,
                         from.z + sin(angle) * distance_mm};
}

// Do floors lie both ways along a line, with no more than a crack and a step between them?
static bool is_crossed(struct judge *judge, struct spot at, double angle, double reach_mm)
{
    struct section *section = &judge->across_gap;
    double open_mm = 0;
    double low_y = at.y;
    double high_y = at.y;
    for (int way = 0; way < 2; way++) {
        section_cut(section, &judge->around_gap, &judge->limits, at, angle + way * HALF_TURN,
                    reach_mm);
        section->keeps_level = judge->spoke.keeps_level;
        do {
            if (!section_stride(section)) {
                return false;
            }
            open_mm += section->footing == FOOTING_NONE ? section->to_mm - section->from_mm : 0;
            low_y = fmin(low_y, section->from_y);
            high_y = fmax(high_y, section->from_y);
            if (open_mm > judge->limits.crack_mm || high_y - low_y > judge->limits.climb_mm) {
                return false;
            }
        } while (section->footing != FOOTING_FLOOR);
    }
    return true;
}

// Is a spot that has no floor in a crack or on a bump? The short reach only saves time.
static bool is_bridged(struct judge *judge, struct spot at, double first_angle)
{
    const double reaches_mm[] = {judge->limits.crack_mm + 1, BUMP_REACH_MM};
    for (size_t i = 0; i < COUNT_OF(reaches_mm); i++) {
        level_find(judge->level, at, reaches_mm[i], judge->limits.climb_mm, &judge->around_gap);
        for (int j = 0; j < GAP_DIRECTIONS; j++) {
            if (is_crossed(judge, at, first_angle + j * HALF_TURN / GAP_DIRECTIONS,
                           reaches_mm[i])) {
                return true;
            }
        }
    }
    return false;
}

static enum verdict walk(struct judge *judge, struct spot at, double angle)
{
    struct section *spoke = &judge->spoke;
    double low_y = judge->low_y;
    double high_y = judge->high_y;
    while (section_stride(spoke)) {
        if (!section_has_room(spoke)) {
            return VERDICT_NO_ROOM;
        }
        if (spoke->footing != FOOTING_FLOOR && spoke->to_mm - spoke->from_mm >= LEAST_GAP_MM) {
            struct spot middle = moved(at, angle, (spoke->from_mm + spoke->to_mm) / 2);
            middle.y = (spoke->from_y + spoke->to_y) / 2;
            if (!is_bridged(judge, middle, angle)) {
                return spoke->footing == FOOTING_STEEP ? VERDICT_TOO_STEEP : VERDICT_NO_GROUND;
            }
        }
        low_y = fmin(low_y, spoke->to_y);
        high_y = fmax(high_y, spoke->to_y);
    }
    judge->low_y = low_y;
    judge->high_y = high_y;
    return VERDICT_STANDS;
}

// What is lower than a step may be stood on, but need not be: a pebble costs no headroom, and
// one need not step down into a slit.
static enum verdict walk_spoke(struct judge *judge, struct spot at, double angle, double radius_mm)
{
    section_cut(&judge->spoke, &judge->near, &judge->limits, at, angle, radius_mm);
    enum verdict verdict = walk(judge, at, angle);
    if (verdict == VERDICT_STANDS) {
        return verdict;
    }
    section_cut(&judge->spoke, &judge->near, &judge->limits, at, angle, radius_mm);
    judge->spoke.keeps_level = true;
    return walk(judge, at, angle) == VERDICT_STANDS ? VERDICT_STANDS : verdict;
}

struct polygon {
    struct spot corners[6];
    int count;
};

// Keeps what lies above a height if `sense` is 1, and below it if that is -1.
static struct polygon clipped(const struct polygon *whole, double y, double sense)
{
    struct polygon part = {.count = 0};
    for (int i = 0; i < whole->count; i++) {
        struct spot from = whole->corners[i];
        struct spot to = whole->corners[(i + 1) % whole->count];
        if (sense * (from.y - y) > 0) {
            part.corners[part.count++] = from;
        }
        if ((sense * (from.y - y) > 0) != (sense * (to.y - y) > 0)) {
            part.corners[part.count++] = spot_between(from, to, (y - from.y) / (to.y - from.y));
        }
    }
    return part;
}

// Finds the point of a triangle's outline, between two heights, that is nearest to an axis, and
// returns its distance. The point is moved a little into the triangle, so that a spoke can hit it.
static double find_nearest(const struct triangle *triangle, struct spot axis, double low_y,
                           double high_y, struct spot *nearest)
{
    if (triangle->max.y <= low_y || triangle->min.y >= high_y || low_y >= high_y) {
        return INFINITY;
    }
    const struct spot *corners = triangle->corners;
    struct polygon part =
        clipped(&(struct polygon){{corners[0], corners[1], corners[2]}, 3}, low_y, 1);
    part = clipped(&part, high_y, -1);
    double least_mm = INFINITY;
    for (int i = 0; i < part.count; i++) {
        struct spot from = part.corners[i];
        struct spot to = part.corners[(i + 1) % part.count];
        double x = to.x - from.x;
        double z = to.z - from.z;
        double share = ((axis.x - from.x) * x + (axis.z - from.z) * z) / fmax(x * x + z * z, 1e-9);
        struct spot point = spot_between(from, to, fmax(0, fmin(1, share)));
        double distance_mm = hypot(point.x - axis.x, point.z - axis.z);
        if (distance_mm < least_mm) {
            least_mm = distance_mm;
            *nearest = point;
        }
    }
    for (int i = 0; i < part.count; i++) {
        *nearest = spot_between(*nearest, part.corners[i], 1e-5);
    }
    return least_mm;
}

// On uneven ground, whether a triangle is in the way may depend on the ground just beneath it. Such
// a triangle gets a spoke of its own.
static enum verdict test_triangles(struct judge *judge, struct spot at, double radius_mm)
{
    double low_y = judge->low_y;
    double high_y = judge->high_y;
    const struct limits *limits = &judge->limits;
    enum verdict verdict = VERDICT_STANDS;
    for (size_t i = 0; i < judge->near.count && verdict == VERDICT_STANDS; i++) {
        const struct triangle *triangle = judge->near.items[i];
        struct spot nearest = at;
        if (find_nearest(triangle, at, low_y + limits->climb_mm, high_y + limits->height_mm,
                         &nearest) >= radius_mm) {
            continue;
        }
        verdict = walk_spoke(judge, at, atan2(nearest.z - at.z, nearest.x - at.x), radius_mm);
        if (verdict == VERDICT_STANDS &&
            find_nearest(triangle, at, judge->high_y + limits->climb_mm,
                         judge->low_y + limits->height_mm, &nearest) < radius_mm) {
            verdict = VERDICT_NO_ROOM;
        }
    }
    return verdict;
}

// Returns how many times a shell's outline at a spot's height goes round that spot. Walls that face
// away from the spot count as positive.
static double winding_round(const struct level *level, uint32_t shell, struct spot at)
{
    double angle = 0;
    for (size_t i = 0; i < level->triangles.count; i++) {
        const struct triangle *triangle = &level->triangles.items[i];
        if (triangle->shell != shell || triangle->min.y > at.y || triangle->max.y <= at.y) {
            continue;
        }
        // One side crosses the height upwards, and one downwards.
        struct spot ends[2] = {at, at};
        for (int j = 0; j < 3; j++) {
            struct spot from = triangle->corners[j];
            struct spot to = triangle->corners[(j + 1) % 3];
            if ((from.y > at.y) != (to.y > at.y)) {
                ends[to.y > at.y] = spot_between(from, to, (at.y - from.y) / (to.y - from.y));
            }
        }
        angle +=
            atan2(spot_turn(at, ends[0], ends[1]), (ends[0].x - at.x) * (ends[1].x - at.x) +
                                                       (ends[0].z - at.z) * (ends[1].z - at.z));
    }
    return angle / (2 * HALF_TURN);
}

static bool has_inside(const struct judge *judge, const struct triangle *triangle)
{
    return judge->fills_double_sided || !triangle->is_double_sided;
}

// A solid is a shell with a lid and walls all round, and need have no bottom. A ceiling beneath the
// lid makes it hollow.
static bool is_in_solid(struct judge *judge, struct spot at)
{
    at.y += (judge->limits.climb_mm + judge->limits.height_mm) / 2;
    level_find(judge->level, at, 0, INFINITY, &judge->near);
    int lids = 0;
    for (size_t i = 0; i < judge->near.count; i++) {
        const struct triangle *triangle = judge->near.items[i];
        if (has_inside(judge, triangle) && triangle_height(triangle, at) > at.y) {
            lids += triangle->plan_area > 0 ? 1 : -1;
        }
    }
    for (size_t i = 0; i < judge->near.count && lids > 0; i++) {
        const struct triangle *lid = judge->near.items[i];
        if (has_inside(judge, lid) && lid->plan_area > 0 && triangle_height(lid, at) > at.y &&
            winding_round(judge->level, lid->shell, at) >= SOLID_WINDING) {
            return true;
        }
    }
    return false;
}

// Does a face with at least the given footing lie between two heights above a spot?
static bool has_face(struct judge *judge, struct spot at, double from_mm, double to_mm,
                     enum footing least)
{
    level_find(judge->level, at, 0, judge->limits.climb_mm, &judge->near);
    for (size_t i = 0; i < judge->near.count; i++) {
        double rise_mm = triangle_height(judge->near.items[i], at) - at.y;
        if (rise_mm >= from_mm && rise_mm <= to_mm &&
            footing_of(judge->near.items[i], &judge->limits) >= least) {
            return true;
        }
    }
    return false;
}

bool judge_is_covered(struct judge *judge, struct spot at)
{
    return has_face(judge, at, judge->limits.slack_mm, judge->limits.climb_mm, FOOTING_FLOOR);
}

static bool has_wrong_height(struct judge *judge, struct spot at)
{
    const struct limits *limits = &judge->limits;
    bool is_buried = judge_is_covered(judge, at);
    for (int i = 0; i < FOOT_POINTS && is_buried; i++) {
        is_buried =
            judge_is_covered(judge, moved(at, i * 2 * HALF_TURN / FOOT_POINTS, FOOT_RADIUS_MM));
    }
    if (is_buried || has_face(judge, at, -limits->slack_mm, limits->slack_mm, FOOTING_STEEP)) {
        return is_buried;
    }
    // Over a crack, the height must be that of one of its sides.
    level_find(judge->level, at, limits->crack_mm, limits->slack_mm, &judge->near);
    for (size_t i = 0; i < judge->near.count; i++) {
        const struct triangle *triangle = judge->near.items[i];
        struct spot nearest = at;
        if (isnan(triangle_height(triangle, at)) && footing_of(triangle, limits) != FOOTING_NONE &&
            find_nearest(triangle, at, at.y - limits->slack_mm, at.y + limits->slack_mm,
                         &nearest) <= limits->crack_mm) {
            return false;
        }
    }
    return true;
}

enum verdict judge_spot(struct judge *judge, struct spot at, double radius_mm)
{
    if (has_wrong_height(judge, at)) {
        return VERDICT_WRONG_HEIGHT;
    }
    radius_mm = fmax(radius_mm, 1);
    // Stairs may be steeper than the slope.
    double rise_mm = judge->limits.height_mm + judge->limits.climb_mm + 3 * radius_mm;
    level_find(judge->level, at, radius_mm, rise_mm, &judge->near);
    judge->low_y = at.y;
    judge->high_y = at.y;
    int count = LEAST_SPOKES + (int)(2 * HALF_TURN * radius_mm / SPOKE_SPACING_MM);
    enum verdict verdict = VERDICT_STANDS;
    for (int i = 0; i < count && verdict == VERDICT_STANDS; i++) {
        verdict = walk_spoke(judge, at, FIRST_ANGLE + i * 2 * HALF_TURN / count, radius_mm);
    }
    if (verdict == VERDICT_STANDS) {
        verdict = test_triangles(judge, at, radius_mm);
    }
    return verdict == VERDICT_STANDS && is_in_solid(judge, at) ? VERDICT_IN_SOLID : verdict;
}
