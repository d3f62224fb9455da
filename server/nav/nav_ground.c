// Queries about the ground near a point: places, casts, walks, steering and tiles.
#include "nav/nav_state.h"
#include "nav/query/cast.h"
#include "nav/query/follow_ground.h"
#include "nav/query/tile_cutting.h"

static struct query_context *open_context(struct nav *nav, const struct nav_agent *agent)
{
    struct query_context *context = &nav_prepared_radius(nav, agent->radius_mm)->query.context;
    context_open(context, agent, nav->passable.items);
    view_build_extras(&context->view);
    return context;
}

static bool find_point(struct nav *nav, const struct nav_request *request, struct point3 *point)
{
    nav_plan(nav, request, NAV_UNLIMITED, &nav->spare_path);
    if (nav->spare_path.status != NAV_REACHED) {
        return false;
    }
    *point = nav->spare_path.points.items[0];
    return true;
}

bool nav_nearest(struct nav *nav, const struct nav_agent *agent, struct point3 point,
                 int32_t range_mm, struct point3 *nearest)
{
    struct nav_request request = {
        .agent = *agent, .from = point, .kind = NAV_FIND_NEAREST, .range_mm = range_mm};
    return find_point(nav, &request, nearest);
}

static struct nav_hit with_callers_id(const struct nav *nav, struct nav_hit hit)
{
    if (hit.kind == NAV_HIT_OBJECT && hit.object < NAV_OBJECT_ID_LIMIT) {
        bool is_static = hit.object < nav->first_dynamic;
        hit.kind = is_static ? NAV_HIT_WALL : NAV_HIT_OBJECT;
        hit.object = is_static ? 0 : hit.object - nav->first_dynamic;
    }
    return hit;
}

struct nav_hit nav_cast(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                        struct point2 to)
{
    return with_callers_id(nav, cast_line(open_context(nav, agent), from, to));
}

struct nav_hit nav_cast_leg(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                            struct point2 to)
{
    return with_callers_id(nav, cast_leg(open_context(nav, agent), from, to));
}

void nav_follow_ground(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                       struct point3 to, point3_array *points)
{
    struct nav_agent unhindered = *agent;
    unhindered.extra_obstacle_count = 0;
    struct path_query *query = &nav_prepared_radius(nav, agent->radius_mm)->query;
    follow_ground(open_context(nav, &unhindered), &query->drape, from, to, points);
}

bool nav_is_flat(struct nav *nav, int32_t radius_mm)
{
    return nav_prepared_radius(nav, radius_mm)->query.context.terrain->is_flat;
}

bool nav_walk(struct nav *nav, const struct nav_agent *agent, struct point3 from, struct point2 to,
              point3_array *points)
{
    struct query_context *context = open_context(nav, agent);
    struct point3 end = at_height(to, from.y);
    if (!cast_is_clear_on_ground(context, from, &end)) {
        return false;
    }
    if (points && context->terrain->is_flat) {
        ARRAY_PUSH(*points, end);
    } else if (points) {
        nav_follow_ground(nav, agent, from, end, points);
    }
    return true;
}

struct steering_ground nav_steering_ground(struct nav *nav, const struct nav_agent *agent)
{
    nav->steering.context = open_context(nav, agent);
    nav->steering.drape = &nav_prepared_radius(nav, agent->radius_mm)->query.drape;
    return steering_ground_of(&nav->steering);
}

bool nav_cut_tile(struct nav *nav, const struct nav_agent *agent, struct ground_tile *tile)
{
    bool fits = tile_cut(open_context(nav, agent), tile);
    for (size_t i = 0; i < tile->links.count; i++) {
        struct ground_link *link = &tile->links.items[i];
        link->speed_mm_s =
            link->number == NAV_NO_LINK ? 0 : nav_link_edge(nav, link->number)->speed_mm_s;
    }
    return fits;
}

bool nav_random(struct nav *nav, const struct nav_agent *agent, struct point3 from,
                int32_t range_mm, uint64_t seed, struct point3 *point)
{
    struct nav_request request = {
        .agent = *agent,
        .from = from,
        .kind = NAV_FIND_RANDOM,
        .range_mm = range_mm,
        .seed = seed,
    };
    return find_point(nav, &request, point);
}
