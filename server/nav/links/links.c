#include "nav/links/links.h"

#include "nav/links/ladders.h"
#include "nav/obstacles/nearest.h"
#include "nav/sort.h"

enum {
    // Nodes this near each other are one, which joins the graphs of objects that stand end to end.
    JOIN_MM = 10,
    // What rounding may put between a node and the ground that it was meant to touch.
    ROUNDING_MM = 3,
};

// One end of a link, before ends at the same point are joined into nodes.
struct link_end {
    struct point3 at;
    uint32_t link;
    bool is_to;
};

typedef ARRAY(struct link_end) link_end_array;

static void add_links(struct links *links, const struct world *world, int32_t radius_mm,
                      link_end_array *ends)
{
    uint32_t number = 0;
    for (uint32_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        const struct world_model *model = &world->models.items[object->model];
        for (size_t j = 0; j < model->edges.count; j++, number++) {
            const struct world_edge *edge = &model->edges.items[j];
            if (radius_mm > edge->max_radius_mm) {
                continue;
            }
            uint32_t index = (uint32_t)links->items.count;
            ARRAY_PUSH(*ends,
                       (struct link_end){world_node(world, object, edge->from), index, false});
            ARRAY_PUSH(*ends, (struct link_end){world_node(world, object, edge->to), index, true});
            bool has_strip = !leg_kind_is_airborne(edge->kind);
            struct baked_link link = {
                .number = number,
                .object = i,
                .bypass_width_mm = has_strip ? edge->bypass_width_mm : 0,
                .bypass = has_strip ? edge->bypass : BYPASS_NONE,
                .one_way = edge->one_way,
                .kind = edge->kind,
                .price = world_edge_cost(edge),
                .key_bit = edge->has_lock ? UINT32_C(1) << edge->lock : 0,
            };
            ARRAY_PUSH(links->items, link);
        }
    }
}

static int compare_ends(const void *left, const void *right)
{
    const struct link_end *a = left;
    const struct link_end *b = right;
    if (a->at.x != b->at.x) {
        return sign_of((int64_t)a->at.x - b->at.x);
    }
    return a->link != b->link ? sign_of((int64_t)a->link - b->link) : a->is_to - b->is_to;
}

// Nodes are added in the order of their x.
static uint32_t node_at(struct links *links, struct point3 at)
{
    for (size_t i = links->nodes.count; i-- > 0 && at.x - links->nodes.items[i].at.x <= JOIN_MM;) {
        if (distance3_squared(at, links->nodes.items[i].at) <= (int64_t)JOIN_MM * JOIN_MM) {
            return (uint32_t)i;
        }
    }
    ARRAY_PUSH(links->nodes, (struct link_node){at, {at, NO_CELL}});
    return (uint32_t)links->nodes.count - 1;
}

static bool is_entrance_height(void *user_data, struct place place)
{
    const struct link_node *node = user_data;
    return llabs((int64_t)place.at.y - node->at.y) <= ENTRANCE_HEIGHT_MM;
}

// A node on the very rim of the ground lies in the margin that a radius takes off it, and gets a
// short link across that.
static void join_to_ground(struct links *links, uint32_t index, bool is_tip, struct place place)
{
    struct link_node *node = &links->nodes.items[index];
    if (distance_squared(xz_of(node->at), xz_of(place.at)) <= (int64_t)ROUNDING_MM * ROUNDING_MM) {
        node->place = place;
        node->at = at_height(xz_of(place.at), is_tip ? place.at.y : node->at.y);
        return;
    }
    struct baked_link step = {
        .from = index,
        .to = (uint32_t)links->nodes.count,
        .number = NAV_NO_LINK,
        .object = UINT32_MAX,
    };
    ARRAY_PUSH(links->items, step);
    ARRAY_PUSH(links->nodes, (struct link_node){place.at, place});
}

static bool is_in_static_object(const struct world *world, struct point3 point)
{
    struct bounds spot = bounds_of(xz_of(point), xz_of(point));
    struct outline outline = {0};
    bool is_inside = false;
    for (size_t i = 0; i < world->objects.count && !is_inside; i++) {
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
        if (!world->objects.items[i].dynamic && obstacle.shape &&
            bounds_meet(spot, obstacle_bounds(&obstacle, OUTLINE_SKIN_MM)) &&
            obstacle_blocks_height(&obstacle, point.y, world->height_mm)) {
            outline_build(&outline, &obstacle, OUTLINE_SKIN_MM);
            is_inside = outline_contains(&outline, xz_of(point));
        }
    }
    outline_finish(&outline);
    return is_inside;
}

// How much wider than the radius the margin may be, for a node that stands on a mesh's floor.
static int32_t fringe_at(const struct world *world, struct point3 at)
{
    int32_t y = 0;
    bool is_on_mesh = world->mesh_ground && mesh_floor_near(world->mesh_ground, at, &y) &&
                      abs(y - at.y) <= ENTRANCE_HEIGHT_MM;
    return is_on_mesh && !is_in_static_object(world, at) ? MESH_FRINGE_MM : 0;
}

static void find_entrances(struct links *links, const struct world *world, int32_t radius_mm,
                           struct terrain *terrain)
{
    size_t count = links->nodes.count;
    uint32_t *degrees = memory_alloc(count, sizeof *degrees);
    for (size_t i = 0; i < links->items.count; i++) {
        degrees[links->items.items[i].from]++;
        degrees[links->items.items[i].to]++;
    }
    struct budget budget = BUDGET_UNLIMITED;
    struct world_view view = {.terrain = terrain, .budget = &budget};
    struct nearest nearest = {0};
    for (uint32_t i = 0; i < count; i++) {
        struct nearest_request request = {
            .point = links->nodes.items[i].at,
            .range_mm = radius_mm + ROUNDING_MM + fringe_at(world, links->nodes.items[i].at),
            .accepts = is_entrance_height,
            .user_data = &links->nodes.items[i],
        };
        struct place place;
        if (nearest_find(&nearest, &view, &request, &place)) {
            join_to_ground(links, i, degrees[i] == 1, place);
        }
    }
    nearest_finish(&nearest);
    view_finish(&view);
    free(degrees);
}

static void index_ways(struct links *links)
{
    for (size_t i = 0; i <= links->nodes.count; i++) {
        ARRAY_PUSH(links->first_way, 0);
    }
    uint32_t *first = links->first_way.items;
    for (size_t i = 0; i < link_way_count(links); i++) {
        first[link_way_of(links, i).from - links->nodes.items]++;
        ARRAY_PUSH(links->ways, 0);
    }
    for (size_t i = 1; i <= links->nodes.count; i++) {
        first[i] += first[i - 1];
    }
    for (size_t i = link_way_count(links); i-- > 0;) {
        links->ways.items[--first[link_way_of(links, i).from - links->nodes.items]] = (uint32_t)i;
    }
}

static void index_places(struct links *links)
{
    links->bounds = BOUNDS_EMPTY;
    for (uint32_t i = 0; i < links->items.count; i++) {
        struct link_way way = link_way_of(links, 2 * (size_t)i);
        struct bounds line = bounds_of(xz_of(way.from->at), xz_of(way.to->at));
        struct bounds places = bounds_of(xz_of(way.from->place.at), xz_of(way.to->place.at));
        int32_t margin_mm = LINK_EPSILON_MM + way.link->bypass_width_mm;
        struct bounds bounds = bounds_grown(bounds_union(line, places), margin_mm);
        ARRAY_PUSH(links->tree, (struct box_entry){bounds, .item = i});
        links->bounds = bounds_union(links->bounds, line);
    }
    box_tree_build(links->tree.items, links->tree.count);
}

void links_init(struct links *links, const struct world *world, int32_t radius_mm,
                struct terrain *terrain)
{
    *links = (struct links){0};
    link_end_array ends = {0};
    add_links(links, world, radius_mm, &ends);
    if (ends.count == 0) {
        return;
    }
    qsort(ends.items, ends.count, sizeof *ends.items, compare_ends);
    for (size_t i = 0; i < ends.count; i++) {
        struct baked_link *link = &links->items.items[ends.items[i].link];
        *(ends.items[i].is_to ? &link->to : &link->from) = node_at(links, ends.items[i].at);
    }
    ARRAY_FREE(ends);
    find_entrances(links, world, radius_mm, terrain);
    index_ways(links);
    index_places(links);
    ladders_orient(links, world, terrain);
}

void links_finish(struct links *links)
{
    ARRAY_FREE(links->nodes);
    ARRAY_FREE(links->items);
    ARRAY_FREE(links->first_way);
    ARRAY_FREE(links->ways);
    ARRAY_FREE(links->tree);
}

void links_near(const struct links *links, struct point2 from, struct point2 to, int64_t reach_mm,
                index_array *found)
{
    struct box_search search;
    box_search_begin(&search, box_tree_of(&links->tree),
                     bounds_union(bounds_within(from, reach_mm), bounds_within(to, reach_mm)));
    found->count = 0;
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        ARRAY_PUSH(*found, entry->item);
    }
    ARRAY_SHELL_SORT(*found, uint32_t, SORT_BY_VALUE);
}

struct point3 link_foot(const struct links *links, const struct baked_link *link,
                        struct point3 point)
{
    struct leg leg = link_leg(links, link);
    struct point2 heading = point2_sub(xz_of(leg.to), xz_of(leg.from));
    int64_t whole = dot(heading, heading);
    if (whole <= (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM) {
        point.y = (int32_t)min_i64(point.y, COORDINATE_LIMIT_MM);
        return segment3_nearest(leg.from, leg.to, point);
    }
    int64_t along = dot(heading, point2_sub(xz_of(point), xz_of(leg.from)));
    return point3_between(leg.from, leg.to, max_i64(0, min_i64(along, whole)), whole);
}

bool link_is_off_line(const struct links *links, const struct baked_link *link, struct point3 point)
{
    return distance_squared(xz_of(link_foot(links, link, point)), xz_of(point)) >
           (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM;
}

bool link_spans(const struct links *links, const struct baked_link *link, struct point3 point)
{
    struct leg leg = link_leg(links, link);
    return !link_is_upright(links, link) && link_runs_with(links, link, leg.from, point) &&
           link_runs_with(links, link, point, leg.to);
}

bool link_strip_holds(const struct links *links, const struct baked_link *link, struct point3 point)
{
    struct leg leg = link_leg(links, link);
    struct point2 foot = xz_of(link_foot(links, link, point));
    int64_t width_mm = link->bypass_width_mm + (int64_t)ROUNDING_MM;
    int64_t side = turn(xz_of(leg.from), xz_of(leg.to), xz_of(point));
    enum bypass needed = side > 0 ? BYPASS_LEFT : BYPASS_RIGHT;
    return (side == 0 ? link->bypass != BYPASS_NONE : (link->bypass & needed) != 0) &&
           distance_squared(foot, xz_of(point)) <= width_mm * width_mm;
}

bool link_runs_with(const struct links *links, const struct baked_link *link, struct point3 from,
                    struct point3 to)
{
    struct leg leg = link_leg(links, link);
    struct point2 heading = point2_sub(xz_of(leg.to), xz_of(leg.from));
    int64_t rise = ((int64_t)leg.to.y - leg.from.y) * ((int64_t)to.y - from.y);
    bool is_upright = link_is_upright(links, link);
    return (is_upright ? rise : dot(heading, point2_sub(xz_of(to), xz_of(from)))) >= 0;
}

bool filter_admits(const struct query_filter *filter, const struct baked_link *link)
{
    if (link->number == NAV_NO_LINK) {
        return true;
    }
    for (size_t i = 0; i < filter->closed_link_count; i++) {
        if (filter->closed_links[i] == link->number) {
            return false;
        }
    }
    return filter->passable[link->number] && (link->key_bit & ~filter->keys) == 0;
}

bool filter_allows_leg(const struct query_filter *filter, const struct links *links,
                       const struct baked_link *link, const struct nav_segment *leg, bool is_first)
{
    struct leg whole = link_leg(links, link);
    bool starts_at_end = link_ends_at(links, link, leg->from);
    bool ends_at_end = link_ends_at(links, link, leg->to);
    // An agent that stays at a node does not use the link, so it does not matter if that is closed.
    if (starts_at_end && ends_at_end && link_points_meet(leg->from, leg->to) &&
        !link_points_meet(whole.from, whole.to)) {
        return true;
    }
    return (!link->one_way || link_runs_with(links, link, leg->from, leg->to)) &&
           (filter_admits(filter, link) || (is_first && !starts_at_end));
}
