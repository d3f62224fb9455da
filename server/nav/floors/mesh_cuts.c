#include "nav/floors/mesh_cuts.h"

// Half the side of an octagon round a circle of radius 1, and the distance to its corners.
static const double OCTAGON_HALF_SIDE = 0.41422;
static const double OCTAGON_REACH = 1.083;

struct cutter {
    struct overlay *overlay;
    const struct world_mesh *mesh;
    const struct mesh_surface *surface;
    area_array *cuts;
    // Working space.
    point2_array overlap;
    point2_array clipped;
    index_array pending;
};

// Keeps the part of `overlap` that lies left of a line.
static void clip_overlap(struct cutter *cutter, struct point2 from, struct point2 to)
{
    point2_array whole = cutter->overlap;
    cutter->overlap = cutter->clipped;
    cutter->overlap.count = 0;
    for (size_t i = 0; i < whole.count; i++) {
        struct point2 a = whole.items[i];
        struct point2 b = whole.items[(i + 1) % whole.count];
        int64_t a_depth = turn(from, to, a);
        int64_t b_depth = turn(from, to, b);
        if (a_depth >= 0) {
            ARRAY_PUSH(cutter->overlap, a);
        }
        if (sign_of(a_depth) * sign_of(b_depth) < 0) {
            ARRAY_PUSH(cutter->overlap,
                       point2_between(a, b, llabs(a_depth), llabs(a_depth - b_depth)));
        }
    }
    cutter->clipped = whole;
}

// Takes the ground's heights at the corners and the middle of what a convex piece covers of a
// patch. Returns false if that is nothing.
static bool find_heights(struct cutter *cutter, const struct mesh_patch *patch,
                         const struct point2 *points, size_t count, int32_t *low_y, int32_t *high_y)
{
    cutter->overlap.count = 0;
    for (size_t i = 0; i < patch->side_count; i++) {
        ARRAY_PUSH(cutter->overlap, cutter->surface->sides.items[patch->first_side + i].from);
    }
    for (size_t i = 0; i < count; i++) {
        clip_overlap(cutter, points[i], points[(i + 1) % count]);
    }
    if (cutter->overlap.count == 0) {
        return false;
    }
    struct relief relief = mesh_relief(cutter->mesh, cutter->surface, patch);
    struct point2 middle = cutter->overlap.items[0];
    for (size_t i = 1; i < cutter->overlap.count; i++) {
        middle = point2_between(middle, cutter->overlap.items[i], 1, (int64_t)i + 1);
    }
    *low_y = relief_height(&relief, middle);
    *high_y = *low_y;
    for (size_t i = 0; i < cutter->overlap.count; i++) {
        int32_t y = relief_height(&relief, cutter->overlap.items[i]);
        *low_y = (int32_t)min_i64(*low_y, y);
        *high_y = (int32_t)max_i64(*high_y, y);
    }
    return true;
}

static void cut_outline(struct cutter *cutter, struct box_run patches,
                        const struct obstacle *obstacle, const struct outline *outline,
                        int32_t headroom_mm)
{
    int32_t top_y = obstacle->at.y + obstacle->shape->size_mm.y;
    for (size_t i = 0; i < outline->pieces.count; i++) {
        struct outline_piece piece = outline->pieces.items[i];
        const struct point2 *points = outline->points.items + piece.first;
        struct box_search search;
        box_search_begin(&search, patches, piece.bounds);
        for (const struct box_entry *entry;
             piece.count >= 3 && (entry = box_search_next(&search));) {
            int32_t low_y = 0;
            int32_t high_y = 0;
            if (find_heights(cutter, &cutter->surface->patches.items[entry->item], points,
                             piece.count, &low_y, &high_y) &&
                obstacle->at.y < high_y + headroom_mm && top_y > low_y) {
                ARRAY_PUSH(cutter->cuts[entry->item],
                           overlay_polygon(cutter->overlay, points, piece.count));
            }
        }
    }
}

static void cut_objects(struct cutter *cutter, const struct world *world, int32_t margin_mm)
{
    box_array patches = {0};
    mesh_index_patches(cutter->surface, &patches);
    struct outline outline = {0};
    for (size_t i = 0; i < world->objects.count; i++) {
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
        if (!world->objects.items[i].dynamic && obstacle.shape &&
            bounds_meet(cutter->mesh->bounds, obstacle_bounds(&obstacle, margin_mm))) {
            outline_build(&outline, &obstacle, margin_mm);
            cut_outline(cutter, box_tree_of(&patches), &obstacle, &outline, world->height_mm);
        }
    }
    outline_finish(&outline);
    ARRAY_FREE(patches);
}

// All that lies within a width of a wall, with half an octagon at each end.
static GEOSGeometry *make_band(struct overlay *overlay, struct point2 from, struct point2 to,
                               int32_t width_mm)
{
    const double half = OCTAGON_HALF_SIDE;
    const struct overlay_point cap[] = {{half, -1}, {1, -half}, {1, half}, {half, 1}};
    double scale = width_mm / sqrt((double)distance_squared(from, to));
    struct overlay_point along = {(to.x - from.x) * scale, (to.z - from.z) * scale};
    struct overlay_point points[2 * COUNT_OF(cap)];
    for (size_t i = 0; i < COUNT_OF(cap); i++) {
        double x = along.x * cap[i].x + along.z * cap[i].z;
        double z = along.z * cap[i].x - along.x * cap[i].z;
        points[i] = (struct overlay_point){to.x + x, to.z + z};
        points[i + COUNT_OF(cap)] = (struct overlay_point){from.x - x, from.z - z};
    }
    return overlay_fine_polygon(overlay, points, COUNT_OF(points));
}

static bool is_within(struct point2 point, struct point2 a, struct point2 b, int64_t reach_mm)
{
    return distance_squared(point, segment_nearest(a, b, point)) <= reach_mm * reach_mm;
}

static bool are_near(const struct mesh_surface *surface, uint32_t side, uint32_t other,
                     int64_t reach_mm)
{
    struct point2 a = surface->sides.items[side].from;
    struct point2 b = mesh_side_end(surface, side);
    struct point2 c = surface->sides.items[other].from;
    struct point2 d = mesh_side_end(surface, other);
    return is_within(a, c, d, reach_mm) || is_within(b, c, d, reach_mm) ||
           is_within(c, a, b, reach_mm) || is_within(d, a, b, reach_mm);
}

// The band spreads from patch to patch, so it leaves other floors alone. `seen` has, for each
// patch, 1 + the last wall that came to it.
static void cut_band(struct cutter *cutter, uint32_t wall, int32_t width_mm, uint32_t *seen)
{
    const struct mesh_surface *surface = cutter->surface;
    const struct mesh_side *sides = surface->sides.items;
    int64_t reach_mm = (int64_t)(width_mm * OCTAGON_REACH) + 2;
    seen[sides[wall].patch] = wall + 1;
    ARRAY_PUSH(cutter->pending, sides[wall].patch);
    while (cutter->pending.count > 0) {
        uint32_t index = cutter->pending.items[--cutter->pending.count];
        const struct mesh_patch *patch = &surface->patches.items[index];
        ARRAY_PUSH(cutter->cuts[index], make_band(cutter->overlay, sides[wall].from,
                                                  mesh_side_end(surface, wall), width_mm));
        for (uint32_t i = patch->first_side; i < patch->first_side + patch->side_count; i++) {
            uint32_t twin = sides[i].twin;
            if (twin != MESH_WALL && seen[sides[twin].patch] != wall + 1 &&
                are_near(surface, i, wall, reach_mm)) {
                seen[sides[twin].patch] = wall + 1;
                ARRAY_PUSH(cutter->pending, sides[twin].patch);
            }
        }
    }
}

static void cut_bands(struct cutter *cutter, int32_t width_mm)
{
    uint32_t *seen = memory_alloc(cutter->surface->patches.count + 1, sizeof *seen);
    for (uint32_t side = 0; side < cutter->surface->sides.count; side++) {
        if (cutter->surface->sides.items[side].twin == MESH_WALL) {
            cut_band(cutter, side, width_mm, seen);
        }
    }
    free(seen);
}

void mesh_cuts_find(struct overlay *overlay, const struct world *world,
                    const struct world_mesh *mesh, int32_t radius_mm, area_array *cuts)
{
    struct cutter cutter = {
        .overlay = overlay,
        .mesh = mesh,
        .surface = mesh_surface_for(mesh, radius_mm),
        .cuts = cuts,
    };
    if (radius_mm > cutter.surface->erosion_mm) {
        cut_bands(&cutter, radius_mm - cutter.surface->erosion_mm);
    }
    cut_objects(&cutter, world, radius_mm + OUTLINE_SKIN_MM);
    ARRAY_FREE(cutter.overlap);
    ARRAY_FREE(cutter.clipped);
    ARRAY_FREE(cutter.pending);
}
