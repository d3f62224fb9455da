#include "cli/check/crossing.h"

#include "cli/check/section.h"
#include "ground/faces.h"

enum {
    KIND_COUNT = NEAR_MISS_OBJECT + 1,
    // Anything beyond these sizes is no near miss.
    STEP_EXCESS_LIMIT_MM = 650,
    HOLE_LIMIT_MM = 1000,
    SLOPE_LIMIT_MDEG = 75000,
    LEAST_GAP_MM = 400,
    // A gap that is this much wider than a character is always passed.
    GAP_SLACK_MM = 100,
    WALL_LIMIT = 64,
};

static const double MDEG_PER_RADIAN = 180000 / 3.14159265358979323846;

// The worst obstacle of one kind.
struct finding {
    bool is_found;
    double size;
    struct point3 at;
};

struct crossing {
    const struct surroundings *surroundings;
    const struct probe *probe;
    struct section section;
    // These come from the mesh underfoot. Flat pieces alone have no climb.
    const struct world_mesh *mesh;
    int32_t climb_mm;
    struct finding findings[KIND_COUNT];
};

int32_t crossing_passing_gap_mm(int32_t radius_mm)
{
    return 2 * radius_mm + GAP_SLACK_MM;
}

int32_t crossing_least_gap_mm(int32_t radius_mm)
{
    return (int32_t)min_i64(radius_mm, LEAST_GAP_MM) - 10;
}

bool crossing_rate_gap(struct near_miss *gap)
{
    int32_t passing_mm = crossing_passing_gap_mm(gap->limit);
    gap->excess = (int32_t)(1000 * max_i64(0, passing_mm - gap->size) /
                            (passing_mm - crossing_least_gap_mm(gap->limit)));
    return gap->excess <= 1000;
}

static struct fine_point end_of(const struct crossing *crossing, size_t end)
{
    return fine_of(xz_of(crossing->probe->ends[end]));
}

static void note(struct crossing *crossing, enum near_miss_kind kind, double size, double along_mm,
                 double y)
{
    struct finding *finding = &crossing->findings[kind];
    if (!finding->is_found ||
        (kind == NEAR_MISS_CEILING ? size < finding->size : size > finding->size)) {
        struct fine_point heading = fine_heading(end_of(crossing, 0), end_of(crossing, 1));
        struct point2 at = fine_round(fine_moved(end_of(crossing, 0), heading, along_mm));
        *finding = (struct finding){true, size, at_height(at, round_down(y + 0.5))};
    }
}

static double slope_mdeg(const struct level_triangle *triangle)
{
    const struct face face = {
        .corners = {triangle->corners[0], triangle->corners[1], triangle->corners[2]}};
    return face_plan_area(&face) == 0
               ? 90000
               : atan(fine_length(face_plane(&face).gradient)) * MDEG_PER_RADIAN;
}

// Notes the holes, and takes their spans out of the section.
static void take_out_holes(struct crossing *crossing)
{
    struct section *section = &crossing->section;
    double low_y = lesser(crossing->probe->ends[0].y, crossing->probe->ends[1].y);
    double start_mm = 0;
    size_t kept = 0;
    for (size_t i = 0; i < section->count; i++) {
        struct floor_span span = section->spans[i];
        if (lesser(span.from_y, span.to_y) >= low_y - crossing->climb_mm - SLACK_MM) {
            section->spans[kept++] = span;
            start_mm = span.to_mm;
        } else if (span.to_mm - start_mm > CRACK_MM) {
            note(crossing, NEAR_MISS_HOLE, span.to_mm - start_mm, (start_mm + span.to_mm) / 2,
                 low_y);
        }
    }
    section->count = kept;
}

// A stretch that rises or falls with no place to stand on it.
struct ascent {
    double from_mm;
    double from_y;
    // These are its steepest face that is not upright, and the height that such faces gain.
    double slope_mdeg;
    double sloped_mm;
};

static void end_ascent(struct crossing *crossing, const struct ascent *ascent, double along_mm,
                       double y)
{
    double rise_mm = fabs(y - ascent->from_y);
    double middle_mm = (ascent->from_mm + along_mm) / 2;
    if (rise_mm <= crossing->climb_mm + (crossing->mesh ? SLACK_MM : 0.5)) {
        return;
    }
    if (ascent->sloped_mm > rise_mm / 2) {
        note(crossing, NEAR_MISS_SLOPE, ascent->slope_mdeg, middle_mm, (y + ascent->from_y) / 2);
    } else {
        note(crossing, NEAR_MISS_STEP, rise_mm, middle_mm, lesser(y, ascent->from_y));
    }
}

static void follow_floor(struct crossing *crossing)
{
    const struct section *section = &crossing->section;
    struct ascent ascent = {.from_y = section->spans[0].from_y};
    for (const struct floor_span *span = section->spans; span < section->spans + section->count;
         span++) {
        double slope = slope_mdeg(span->triangle);
        double rise_mm = fabs(span->to_y - span->from_y);
        // A face's rounded corners can tilt it by about a degree.
        bool is_steep = span->triangle->mesh && slope > span->triangle->mesh->slope_mdeg + 500;
        bool is_top = span->to_mm - span->from_mm < 1 && span > section->spans &&
                      span + 1 < section->spans + section->count &&
                      span->from_y > greater(span[-1].to_y, span[1].from_y) + 1;
        if (!is_steep || is_top) {
            end_ascent(crossing, &ascent, span->from_mm, span->from_y);
            ascent = (struct ascent){span->to_mm, .from_y = span->to_y};
        } else if (slope <= SLOPE_LIMIT_MDEG) {
            ascent.slope_mdeg = greater(ascent.slope_mdeg, slope);
            ascent.sloped_mm += rise_mm;
        }
        if (span->headroom_mm < crossing->surroundings->world->height_mm - SLACK_MM) {
            note(crossing, NEAR_MISS_CEILING, span->headroom_mm, (span->from_mm + span->to_mm) / 2,
                 span->from_y);
        }
    }
}

// Returns the height of the section's floor beside a point.
static int32_t floor_beside(const struct crossing *crossing, struct point2 point)
{
    double along_mm = fine_dot(fine_heading(end_of(crossing, 0), end_of(crossing, 1)),
                               fine_sub(fine_of(point), end_of(crossing, 0)));
    const struct floor_span *span = crossing->section.spans;
    while (span + 1 < crossing->section.spans + crossing->section.count && span->to_mm < along_mm) {
        span++;
    }
    double share =
        greater(0, lesser(1, (along_mm - span->from_mm) / (span->to_mm - span->from_mm)));
    return round_down(span->from_y + share * (span->to_y - span->from_y) + 0.5);
}

static bool is_on_this_floor(const struct crossing *crossing, const struct level_wall *wall)
{
    const struct world *world = crossing->surroundings->world;
    const struct point3 *ends = crossing->probe->ends;
    struct point2 near =
        segment_nearest(wall->from, wall->to, point2_between(xz_of(ends[0]), xz_of(ends[1]), 1, 2));
    int32_t y = floor_beside(crossing, near);
    if (wall->object) {
        struct obstacle obstacle = world_obstacle(world, wall->object);
        return obstacle_blocks_height(&obstacle, y, world->height_mm);
    }
    return abs(relief_height(&wall->relief, near) - y) <= crossing->climb_mm;
}

struct near_walls {
    const struct level_wall *items[WALL_LIMIT];
    size_t count;
    bool crosses_ground;
    // This is the highest object that the probe crosses, or NULL.
    const struct world_object *object;
    struct finding object_top;
};

static void note_object(const struct crossing *crossing, const struct level_wall *wall,
                        struct near_walls *walls)
{
    const struct point3 *ends = crossing->probe->ends;
    struct obstacle obstacle = world_obstacle(crossing->surroundings->world, wall->object);
    struct point2 at =
        segment_nearest(wall->from, wall->to, point2_between(xz_of(ends[0]), xz_of(ends[1]), 1, 2));
    int32_t y = floor_beside(crossing, at);
    double top_mm = obstacle.at.y + obstacle.shape->size_mm.y - y;
    if (!walls->object || top_mm > walls->object_top.size) {
        walls->object = wall->object;
        walls->object_top = (struct finding){true, top_mm, at_height(at, y)};
    }
}

static struct near_walls find_walls(const struct crossing *crossing)
{
    const struct surroundings *surroundings = crossing->surroundings;
    struct point2 from = xz_of(crossing->probe->ends[0]);
    struct point2 to = xz_of(crossing->probe->ends[1]);
    int32_t reach_mm = surroundings_wall_reach_mm(surroundings->radius_mm);
    struct near_walls walls = {0};
    struct box_search search;
    box_search_begin(&search, box_tree_of(&surroundings->wall_tree),
                     bounds_grown(bounds_of(from, to), reach_mm));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct level_wall *wall = &surroundings->walls.items[entry->item];
        if (!is_on_this_floor(crossing, wall)) {
            continue;
        }
        bool is_crossed = segments_meet(from, to, wall->from, wall->to);
        if (is_crossed && wall->object) {
            note_object(crossing, wall, &walls);
        } else if (is_crossed) {
            walls.crosses_ground = true;
        } else if (walls.count < WALL_LIMIT) {
            walls.items[walls.count++] = wall;
        }
    }
    return walls;
}

// The narrowest line between two walls starts at an end of one of them.
static void find_gap(struct crossing *crossing, const struct near_walls *walls)
{
    const struct point3 *ends = crossing->probe->ends;
    struct finding *gap = &crossing->findings[NEAR_MISS_GAP];
    gap->size = crossing_passing_gap_mm(crossing->surroundings->radius_mm);
    for (size_t i = 0; i < 2 * walls->count; i++) {
        struct point2 corner = i % 2 ? walls->items[i / 2]->to : walls->items[i / 2]->from;
        for (size_t j = 0; j < walls->count; j++) {
            struct point2 foot =
                segment_nearest(walls->items[j]->from, walls->items[j]->to, corner);
            double width_mm = fine_distance(fine_of(corner), fine_of(foot));
            if (width_mm < gap->size &&
                segments_meet(corner, foot, xz_of(ends[0]), xz_of(ends[1]))) {
                struct point2 middle = point2_between(corner, foot, 1, 2);
                *gap = (struct finding){true, width_mm,
                                        at_height(middle, floor_beside(crossing, middle))};
            }
        }
    }
}

// The excess runs from 0 at the size that passes to 1,000 at the worst that is reported.
static bool describe(const struct crossing *crossing, enum near_miss_kind kind,
                     struct near_miss *miss)
{
    int32_t radius_mm = crossing->surroundings->radius_mm;
    int32_t height_mm = crossing->surroundings->world->height_mm;
    int32_t slope_limit = crossing->mesh ? crossing->mesh->slope_mdeg : 0;
    int32_t drop_mm = crossing->mesh ? crossing->mesh->drop_mm : 0;
    const struct {
        int32_t limit;
        double passing;
        double worst;
    } ranges[KIND_COUNT] = {
        [NEAR_MISS_GAP] = {radius_mm, crossing_passing_gap_mm(radius_mm),
                           crossing_least_gap_mm(radius_mm)},
        [NEAR_MISS_STEP] = {crossing->climb_mm, crossing->climb_mm,
                            crossing->climb_mm + STEP_EXCESS_LIMIT_MM},
        [NEAR_MISS_CEILING] = {height_mm, height_mm, 0.6 * height_mm},
        [NEAR_MISS_SLOPE] = {slope_limit, slope_limit, SLOPE_LIMIT_MDEG + 1},
        [NEAR_MISS_HOLE] = {CRACK_MM, CRACK_MM, HOLE_LIMIT_MM + 10},
        [NEAR_MISS_DROP] = {drop_mm, drop_mm, drop_mm + STEP_EXCESS_LIMIT_MM},
        [NEAR_MISS_OBJECT] = {0, 0, greater(crossing->climb_mm, MESH_DEFAULT_CLIMB_MM)},
    };
    const struct finding *finding = &crossing->findings[kind];
    double excess =
        (finding->size - ranges[kind].passing) / (ranges[kind].worst - ranges[kind].passing);
    *miss = (struct near_miss){
        .kind = kind,
        .at = finding->at,
        .size = round_down(finding->size + 0.5),
        .limit = ranges[kind].limit,
        .islands = {crossing->probe->islands[0], crossing->probe->islands[1]},
        .excess = round_down(1000 * greater(0, lesser(1, excess))),
    };
    return excess <= 1;
}

// Where a flat piece or a ready-made navmesh has no ground, it has a wall. A probe that is much
// longer than its hole has only cut the corner of a larger one.
static bool is_true_hole(const struct crossing *crossing)
{
    double beside_mm = fine_distance(end_of(crossing, 0), end_of(crossing, 1)) -
                       crossing->findings[NEAR_MISS_HOLE].size;
    return crossing->mesh && !crossing->mesh->is_navmesh &&
           beside_mm <= 2 * crossing->surroundings->radius_mm + GAP_SLACK_MM;
}

static void take_limits(struct crossing *crossing)
{
    for (size_t i = 0; i < crossing->section.count && !crossing->mesh; i++) {
        const struct level_triangle *triangle = crossing->section.spans[i].triangle;
        crossing->mesh = triangle ? triangle->mesh : NULL;
    }
    crossing->climb_mm = crossing->mesh ? crossing->mesh->climb_mm : 0;
}

bool crossing_measure(const struct surroundings *surroundings, const struct probe *probe,
                      struct near_miss *miss)
{
    struct crossing crossing;
    if (!section_cut(&crossing.section, surroundings, probe)) {
        return false;
    }
    crossing.surroundings = surroundings;
    crossing.probe = probe;
    crossing.mesh = NULL;
    memset(crossing.findings, 0, sizeof crossing.findings);
    take_limits(&crossing);
    take_out_holes(&crossing);
    if (crossing.section.count == 0 ||
        (crossing.findings[NEAR_MISS_HOLE].is_found && !is_true_hole(&crossing))) {
        return false;
    }
    follow_floor(&crossing);
    size_t count = 0;
    enum near_miss_kind found = NEAR_MISS_GAP;
    for (enum near_miss_kind kind = NEAR_MISS_STEP; kind <= NEAR_MISS_HOLE; kind++) {
        count += crossing.findings[kind].is_found;
        found = crossing.findings[kind].is_found ? kind : found;
    }
    const struct finding *step = &crossing.findings[NEAR_MISS_STEP];
    if (found == NEAR_MISS_STEP && crossing.mesh && crossing.mesh->drop_mm > crossing.climb_mm &&
        step->size > crossing.mesh->drop_mm + SLACK_MM &&
        step->size > crossing.climb_mm + STEP_EXCESS_LIMIT_MM) {
        found = NEAR_MISS_DROP;
        crossing.findings[found] = *step;
    }
    if (count > 1 || (count == 1 && !describe(&crossing, found, miss))) {
        return false;
    }
    struct near_walls walls = find_walls(&crossing);
    if (count == 1 || walls.crosses_ground) {
        return count == 1 && !walls.object;
    }
    if (walls.object) {
        crossing.findings[NEAR_MISS_OBJECT] = walls.object_top;
        bool is_low = describe(&crossing, NEAR_MISS_OBJECT, miss);
        miss->object = walls.object;
        return is_low;
    }
    find_gap(&crossing, &walls);
    return crossing.findings[NEAR_MISS_GAP].is_found && describe(&crossing, NEAR_MISS_GAP, miss);
}
