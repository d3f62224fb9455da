#include "nav/links/ladders.h"

enum {
    // Directions are summed at this length, and a sum under half of it points nowhere.
    UNIT_MM = 3000,
    RAY_COUNT = 16,
    // A ladder is followed through at most this many edges to find its end.
    LADDER_EDGE_LIMIT = 64,
};

static bool is_direction(struct point2 sum)
{
    return 4 * dot(sum, sum) >= (int64_t)UNIT_MM * UNIT_MM;
}

// Sums the directions of the links that lead sideways from a node.
static struct point2 towards_links(const struct links *links, const struct link_node *node)
{
    struct point2 sum = {0, 0};
    struct way_range leaving = links_leaving(links, node);
    for (const uint32_t *number = leaving.first; number < leaving.end; number++) {
        struct link_way way = link_way_of(links, *number);
        if (!link_is_upright(links, way.link)) {
            struct point2 run = point2_sub(xz_of(way.to->at), xz_of(node->at));
            int64_t length_mm = fixed_sqrt(dot(run, run));
            sum = point2_between(sum, point2_add(sum, run), UNIT_MM, length_mm);
        }
    }
    return sum;
}

// Sums the rays that can be walked from an entrance, so the result points away from nearby walls.
static struct point2 towards_ground(struct terrain *terrain, const struct link_node *node)
{
    struct point2 from = xz_of(node->place.at);
    struct point2 sum = {0, 0};
    for (int32_t i = 0; i < RAY_COUNT && node->place.cell != NO_CELL; i++) {
        struct point2 ray =
            point2_rotate((struct point2){UNIT_MM, 0}, i * (FULL_TURN_MDEG / RAY_COUNT));
        struct point2 to = point2_add(from, ray);
        struct walk_end end = terrain->walk(terrain, node->place.cell, from, to, FRACTION_ONE);
        struct point2 reached = end.blocked ? fraction_point(from, to, end.at) : to;
        sum = point2_add(sum, point2_sub(reached, from));
    }
    return sum;
}

// Follows upright links up or down from a node, as far as the first that leads anywhere else.
static const struct link_node *find_landing(const struct links *links, const struct link_node *node,
                                            int rise_sign)
{
    for (int i = 0; i < LADDER_EDGE_LIMIT; i++) {
        struct way_range leaving = links_leaving(links, node);
        const struct link_node *next = NULL;
        for (const uint32_t *number = leaving.first; number < leaving.end; number++) {
            struct link_way way = link_way_of(links, *number);
            if (!link_is_upright(links, way.link)) {
                return node;
            }
            next = sign_of((int64_t)way.to->at.y - node->at.y) == rise_sign ? way.to : next;
        }
        if (!next || node->place.cell != NO_CELL) {
            return node;
        }
        node = next;
    }
    return node;
}

// A wall that both floors share says nothing about the landing, so their difference is tried first.
// A ladder in the open faces along its object's own X axis.
static struct point2 find_ascent(const struct links *links, const struct world *world,
                                 struct terrain *terrain, const struct baked_link *link)
{
    const struct link_node *ends[] = {&links->nodes.items[link->from],
                                      &links->nodes.items[link->to]};
    bool rises = ends[1]->at.y > ends[0]->at.y;
    const struct link_node *top = find_landing(links, ends[rises], 1);
    const struct link_node *foot = find_landing(links, ends[!rises], -1);
    const struct point2 origin = {0, 0};
    const struct point2 clues[] = {
        towards_links(links, top),
        point2_sub(origin, towards_links(links, foot)),
        point2_sub(towards_ground(terrain, top), towards_ground(terrain, foot)),
        point2_sub(origin, towards_ground(terrain, foot)),
    };
    for (size_t i = 0; i < COUNT_OF(clues); i++) {
        if (is_direction(clues[i])) {
            return clues[i];
        }
    }
    return point2_rotate((struct point2){UNIT_MM, 0}, world->objects.items[link->object].yaw_mdeg);
}

void ladders_orient(struct links *links, const struct world *world, struct terrain *terrain)
{
    for (size_t i = 0; i < links->items.count; i++) {
        struct baked_link *link = &links->items.items[i];
        struct leg leg = link_leg(links, link);
        if (link->number != NAV_NO_LINK && link_is_upright(links, link) &&
            !link_points_meet(leg.from, leg.to)) {
            link->ascent = find_ascent(links, world, terrain, link);
        }
    }
}
