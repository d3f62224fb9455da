#include "nav/query/follow_ground.h"

#include "nav/query/cast.h"
#include "world/mesh_ground.h"

enum {
    // A rounded line strays no farther than this into a wall's margin.
    GRAZE_MM = 2 * TOUCHING_MM,
};

static void add_leg(struct query_context *context, struct drape *drape, struct place from,
                    struct point3 to, point3_array *points)
{
    drape_leg(drape, context->terrain, from, to);
    ARRAY_APPEND(*points, drape->points.items, drape->points.count);
    ARRAY_PUSH(*points, to);
}

// Finds the corner by which a line that was rounded into a wall gets past it. Returns false if the
// line ends along that wall.
static bool find_grazed_corner(struct terrain *terrain, struct point2 from, struct point2 to,
                               const struct walk_end *end, struct place *corner)
{
    struct point2 heading = point2_sub(to, from);
    bool goes_left = dot(point2_sub(end->left.to, end->left.from), heading) > 0;
    const struct wall *wall = goes_left ? &end->left : &end->right;
    struct point2 at = goes_left ? wall->to : wall->from;
    *corner = (struct place){at_height(at, terrain->height(terrain, wall->cell, at)), wall->cell};
    return distance_squared(at, to) < distance_squared(from, to) &&
           dot(point2_sub(to, at), heading) > 0 &&
           distance_squared(segment_nearest(from, to, at), at) <= (int64_t)GRAZE_MM * GRAZE_MM;
}

static void follow_slopes(struct query_context *context, struct drape *drape, struct place from,
                          struct point2 to, point3_array *points)
{
    struct terrain *terrain = context->bare.terrain;
    for (;;) {
        struct walk_end end = terrain->walk(terrain, from.cell, xz_of(from.at), to, FRACTION_ONE);
        struct place corner = {.cell = end.cell};
        if (!end.blocked || !find_grazed_corner(terrain, xz_of(from.at), to, &end, &corner)) {
            int32_t y = terrain->height(terrain, corner.cell, to);
            add_leg(context, drape, from, at_height(to, y), points);
            return;
        }
        add_leg(context, drape, from, corner.at, points);
        from = corner;
    }
}

void follow_ground(struct query_context *context, struct drape *drape, struct point3 from,
                   struct point3 to, point3_array *points)
{
    struct snap snap = snap_find(context, from, LINK_CONTACT_FLIGHT);
    struct waypoint spot;
    if (!snap_place(context, &snap, &spot)) {
        ARRAY_PUSH(*points, to);
    } else if (spot.place.cell == NO_CELL) {
        const struct links *links = context->level->links;
        cast_pick_link(context, xz_of(to), &spot);
        struct point3 foot = link_foot(links, &links->items.items[spot.link], to);
        ARRAY_PUSH(*points, at_height(xz_of(to), foot.y));
    } else if (context->bare.terrain->is_flat) {
        ARRAY_PUSH(*points, at_height(xz_of(to), spot.place.at.y));
    } else {
        // A start on an earlier path may be a little off the ground, and the leg begins right
        // there.
        if (abs(from.y - spot.place.at.y) <= MESH_TOLERANCE_MM) {
            spot.place.at.y = from.y;
        }
        follow_slopes(context, drape, spot.place, xz_of(to), points);
    }
}
