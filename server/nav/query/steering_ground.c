#include "nav/query/steering_ground.h"

#include "nav/query/cast.h"
#include "nav/query/follow_ground.h"

#include <assert.h>

static_assert(NAV_NO_LINK == GROUND_NO_LINK, "steering passes on the numbers of links");

static struct query_context *context_of(void *steering)
{
    return ((struct nav_steering *)steering)->context;
}

static bool locate(void *steering, struct point3 from, struct steering_spot *spot)
{
    struct query_context *context = context_of(steering);
    struct waypoint start;
    if (!cast_find_start(context, from, &start)) {
        return false;
    }
    *spot = (struct steering_spot){start.place.at, start.place.cell != NO_CELL, GROUND_NO_LINK};
    if (!spot->is_on_ground) {
        spot->link = context->level->links->items.items[start.link].number;
    }
    return true;
}

static struct steering_hit hit_of(struct nav_hit hit)
{
    static const enum steering_hit_kind KINDS[] = {
        [NAV_HIT_NOTHING] = STEERING_HIT_NOTHING,
        [NAV_HIT_WALL] = STEERING_HIT_WALL,
        [NAV_HIT_OBJECT] = STEERING_HIT_OBJECT,
        [NAV_HIT_NO_START] = STEERING_HIT_NO_START,
    };
    return (struct steering_hit){KINDS[hit.kind], hit.at, hit.along};
}

static struct steering_hit cast_on_floor(void *steering, struct point3 from, struct point2 to)
{
    return hit_of(cast_leg(context_of(steering), from, to));
}

static struct steering_hit cast_in_air(void *steering, struct point3 from, struct point3 to)
{
    return hit_of(cast_through_air(&context_of(steering)->view, from, to));
}

static bool is_in_object(void *steering, struct point3 point)
{
    return view_cover(&context_of(steering)->view, point) != NULL;
}

static void follow(void *steering, struct point3 from, struct point3 to, point3_array *points)
{
    follow_ground(context_of(steering), ((struct nav_steering *)steering)->drape, from, to, points);
}

static struct ground_node node_of(const struct link_node *node)
{
    return (struct ground_node){node->at, node->place.cell != NO_CELL, node->place.at.y};
}

struct ground_link ground_link_of(const struct query_context *context, uint32_t index)
{
    const struct links *links = context->level->links;
    const struct baked_link *link = &links->items.items[index];
    return (struct ground_link){
        .ends = {node_of(&links->nodes.items[link->from]), node_of(&links->nodes.items[link->to])},
        .number = link->number,
        .ascent = link->ascent,
        .is_open = filter_admits(&context->filter, link),
        .is_one_way = link->one_way,
        .kind = link->kind,
    };
}

static void find_links(void *steering, struct point2 from, struct point2 to, int64_t reach_mm,
                       ground_link_array *links)
{
    struct query_context *context = context_of(steering);
    links_near(context->level->links, from, to, reach_mm, &context->line_links);
    links->count = 0;
    for (size_t i = 0; i < context->line_links.count; i++) {
        ARRAY_PUSH(*links, ground_link_of(context, context->line_links.items[i]));
    }
}

struct steering_ground steering_ground_of(struct nav_steering *steering)
{
    const struct query_context *context = steering->context;
    return (struct steering_ground){
        .locate = locate,
        .cast = cast_on_floor,
        .cast_through_air = cast_in_air,
        .is_in_object = is_in_object,
        .follow = follow,
        .find_links = find_links,
        .context = steering,
        .scratch = &steering->scratch,
        .radius_mm = context->filter.radius_mm,
        .is_flat = context->terrain->is_flat,
        .has_links = context->level->links->items.count > 0,
    };
}
