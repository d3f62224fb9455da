#include "oracle/links.h"

static struct link_end end_of(const struct world *world, const struct world_object *object,
                              uint32_t node, size_t first_node, const storey_array *storeys)
{
    struct point3 local = world->models.items[object->model].nodes.items[node];
    struct vec at = vec_posed(vec_of(local), object->at, object->yaw_mdeg);
    struct link_end end = {
        .at = {(int32_t)lround(at.x), object->at.y + local.y, (int32_t)lround(at.z)},
        .node = first_node + node,
    };
    for (size_t i = 0; i < storeys->count; i++) {
        struct storey fixed = storey_static_part(&storeys->items[i]);
        if (abs(fixed.y - end.at.y) <= ENTRANCE_MM && storey_is_legal(&fixed, spot(at))) {
            end.storey = &storeys->items[i];
        }
    }
    return end;
}

link_array links_create(const struct world *world, const storey_array *storeys)
{
    link_array links = {0};
    size_t first_node = 0;
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        const struct world_model *model = &world->models.items[object->model];
        for (size_t j = 0; j < model->edges.count; j++) {
            struct link link = {.object = i, .index = j, .edge = model->edges.items[j]};
            link.ends[0] = end_of(world, object, link.edge.from, first_node, storeys);
            link.ends[1] = end_of(world, object, link.edge.to, first_node, storeys);
            link.line = (struct line){vec_of(link.ends[0].at), vec_of(link.ends[1].at)};
            for (size_t k = 0; k < 2; k++) {
                struct link_end end = link.ends[k];
                link.slack_mm = fmax(link.slack_mm, end.storey ? abs(end.storey->y - end.at.y) : 0);
            }
            ARRAY_PUSH(links, link);
        }
        first_node += model->nodes.count;
    }
    return links;
}

double link_height(const struct link *link, double share)
{
    return link->ends[0].at.y + share * (link->ends[1].at.y - link->ends[0].at.y);
}

struct point3 link_point(const struct link *link, double share)
{
    struct vec at = line_at(link->line, share);
    return (struct point3){(int32_t)lround(at.x), (int32_t)lround(link_height(link, share)),
                           (int32_t)lround(at.z)};
}

// How wrong a height on the link may be, given that positions in plan are rounded.
static double height_doubt(const struct link *link)
{
    double slope = fabs(link_height(link, 1) - link_height(link, 0)) / line_length(link->line);
    return link->slack_mm + TOLERANCE_MM * (1 + slope);
}

static bool may_reach(const struct link *link, const struct traffic *traffic,
                      const struct obstacle *obstacle, double from, double to)
{
    double low = fmin(link_height(link, from), link_height(link, to)) - height_doubt(link);
    double high = fmax(link_height(link, from), link_height(link, to)) + height_doubt(link);
    return obstacle_reaches(obstacle, traffic->world, low, high);
}

// A bypass leaves the link at the margin and follows that, so it adds less than the perimeter.
static double bypass_cost(const struct link *link, const struct barrier *barrier, double from,
                          double to)
{
    double left_mm = 0;
    double right_mm = 0;
    for (size_t i = 0; i < barrier->patches.count; i++) {
        const struct patch *patch = &barrier->patches.items[i];
        for (size_t j = 0; j < patch->count; j++) {
            double share = line_nearest(link->line, patch->sides[j].from);
            if (share <= fmin(from, to) || share >= fmax(from, to)) {
                return INFINITY;
            }
            left_mm = fmax(left_mm, line_offset(link->line, patch->sides[j].from));
            right_mm = fmax(right_mm, -line_offset(link->line, patch->sides[j].from));
        }
    }
    double aside_mm = fmin(link->edge.bypass & BYPASS_LEFT ? left_mm : INFINITY,
                           link->edge.bypass & BYPASS_RIGHT ? right_mm : INFINITY);
    double perimeter_mm = 8 * (barrier->radius_mm + TOLERANCE_MM);
    for (size_t i = 0; i < barrier->edges.count; i++) {
        perimeter_mm += line_length(barrier->edges.items[i]);
    }
    return aside_mm <= link->edge.bypass_width_mm ? perimeter_mm : INFINITY;
}

static bool admits(const struct link *link, const struct traffic *traffic)
{
    return link->edge.passable && traffic->radius_mm <= link->edge.max_radius_mm;
}

static bool is_near(const struct link *link, const struct traffic *traffic,
                    const struct obstacle *obstacle, double from, double to)
{
    if (!may_reach(link, traffic, obstacle, from, to)) {
        return false;
    }
    struct line part = {line_at(link->line, from), line_at(link->line, to)};
    int32_t reach_mm = link->edge.bypass_width_mm + 3 * (traffic->radius_mm + LINK_SNAP_MM) / 2;
    if (line_distance(part, vec_of(obstacle->at)) > obstacle->shape->reach_mm + reach_mm) {
        return false;
    }
    struct barrier barrier = barrier_of_obstacle(obstacle, reach_mm);
    bool near = !barrier_is_legal(&barrier, part);
    barrier_finish(&barrier);
    return near;
}

double link_travel(const struct link *link, const struct traffic *traffic, double from, double to)
{
    if (!admits(link, traffic) || (link->edge.one_way && to < from)) {
        return INFINITY;
    }
    struct line part = {line_at(link->line, from), line_at(link->line, to)};
    double extra_mm = 0;
    size_t nearby = 0;
    for (size_t i = 0; i < traffic->obstacles->count; i++) {
        const struct obstacle *obstacle = &traffic->obstacles->items[i];
        if (!is_near(link, traffic, obstacle, from, to)) {
            continue;
        }
        nearby++;
        struct barrier barrier = barrier_of_obstacle(obstacle, traffic->radius_mm);
        double first = 0;
        double last = 0;
        if (barrier_clip(&barrier, part, &first, &last) &&
            may_reach(link, traffic, obstacle, from + first * (to - from),
                      from + last * (to - from))) {
            extra_mm += bypass_cost(link, &barrier, from, to);
        }
        barrier_finish(&barrier);
    }
    for (size_t i = 0; i < traffic->world->objects.count; i++) {
        struct obstacle fixed = world_obstacle(traffic->world, &traffic->world->objects.items[i]);
        nearby += is_near(link, traffic, &fixed, from, to);
    }
    // The way round is sure to be clear only if no other object is about.
    return extra_mm > 0 && nearby > 1 ? INFINITY : line_length(part) + extra_mm;
}

// Narrows a leg to the part on which the character's feet are between two heights.
static bool clip_to_heights(struct point3 from, struct point3 to, double low, double high,
                            struct line *part)
{
    struct line whole = {vec_of(from), vec_of(to)};
    *part = whole;
    if (from.y == to.y || low >= high) {
        return from.y > low && from.y < high;
    }
    double at_low = (low - from.y) / (to.y - from.y);
    double at_high = (high - from.y) / (to.y - from.y);
    double first = fmax(0, fmin(at_low, at_high));
    double last = fmin(1, fmax(at_low, at_high));
    *part = (struct line){line_at(whole, first), line_at(whole, last)};
    return first < last;
}

// A leg along a link or beside it, and which way to decide when it only just meets an object.
struct probe {
    const struct link *link;
    const struct traffic *traffic;
    struct point3 from;
    struct point3 to;
    bool counts_doubt;
};

static bool meets(struct probe probe, const struct obstacle *obstacle)
{
    if (!obstacle->shape) {
        return false;
    }
    double doubt_mm = probe.counts_doubt ? -height_doubt(probe.link) : height_doubt(probe.link);
    double low = obstacle->at.y - probe.traffic->world->height_mm + doubt_mm;
    double high = obstacle->at.y + obstacle->shape->size_mm.y - doubt_mm;
    struct line part;
    if (!clip_to_heights(probe.from, probe.to, low, high, &part)) {
        return false;
    }
    struct barrier barrier = barrier_of_obstacle(obstacle, probe.traffic->radius_mm);
    bool is_clear = (probe.counts_doubt ? barrier_is_open : barrier_is_legal)(&barrier, part);
    barrier_finish(&barrier);
    return !is_clear;
}

static bool meets_dynamic(struct probe probe)
{
    bool any = false;
    for (size_t i = 0; i < probe.traffic->obstacles->count && !any; i++) {
        any = meets(probe, &probe.traffic->obstacles->items[i]);
    }
    return any;
}

// The link's own object does not count.
static bool meets_static(struct probe probe)
{
    const struct world *world = probe.traffic->world;
    bool any = false;
    for (size_t i = 0; i < world->objects.count && !any; i++) {
        struct obstacle fixed = world_obstacle(world, &world->objects.items[i]);
        any = i != probe.link->object && !world->objects.items[i].dynamic && meets(probe, &fixed);
    }
    return any;
}

static struct point3 at_link_height(const struct link *link, struct vec point)
{
    return (struct point3){(int32_t)lround(point.x),
                           link_point(link, line_nearest(link->line, point)).y,
                           (int32_t)lround(point.z)};
}

double link_step_aside(const struct link *link, const struct traffic *traffic, double from,
                       struct vec to)
{
    struct probe probe = {link, traffic, link_point(link, from), at_link_height(link, to), true};
    if (!admits(link, traffic) || (link->edge.one_way && line_nearest(link->line, to) < from) ||
        meets_dynamic(probe) || meets_static(probe)) {
        return INFINITY;
    }
    return vec_distance(line_at(link->line, from), to);
}

enum strip_claim link_claims_goal(const struct link *link, const struct traffic *traffic,
                                  struct point3 goal, double reach_mm)
{
    struct vec point = vec_of(goal);
    struct point3 at = at_link_height(link, point);
    double left_mm = line_offset(link->line, point);
    double along_mm = vec_dot(line_direction(link->line), vec_between(link->line.from, point));
    double inside_mm = fmin(fmin(along_mm, line_length(link->line) - along_mm),
                            link->edge.bypass_width_mm - fabs(left_mm));
    double spare_mm = reach_mm - abs(at.y - goal.y);
    if (!(link->edge.bypass & (left_mm > 0 ? BYPASS_LEFT : BYPASS_RIGHT)) ||
        traffic->radius_mm > link->edge.max_radius_mm || inside_mm < -TOLERANCE_MM ||
        spare_mm < -height_doubt(link) ||
        meets_static((struct probe){link, traffic, at, at, false})) {
        return STRIP_NO;
    }
    bool is_sure = inside_mm > TOLERANCE_MM && spare_mm > height_doubt(link) &&
                   !meets_static((struct probe){link, traffic, at, at, true});
    return is_sure ? STRIP_YES : STRIP_PERHAPS;
}

bool link_allows_point(const struct link *link, struct vec point)
{
    enum bypass side = line_offset(link->line, point) > 0 ? BYPASS_LEFT : BYPASS_RIGHT;
    double width_mm = link->edge.bypass & side ? link->edge.bypass_width_mm : 0;
    return line_distance(link->line, point) <= width_mm + TOLERANCE_MM;
}

bool link_end_is_covered(const struct link_end *end, const struct traffic *traffic)
{
    bool covered = false;
    double floor_y = end->storey ? end->storey->y : end->at.y;
    for (size_t i = 0; i < traffic->obstacles->count && !covered; i++) {
        const struct obstacle *obstacle = &traffic->obstacles->items[i];
        if (obstacle_reaches(obstacle, traffic->world, fmin(floor_y, end->at.y),
                             fmax(floor_y, end->at.y))) {
            struct barrier barrier = barrier_of_obstacle(obstacle, traffic->radius_mm);
            covered = !barrier_is_open(&barrier, spot(vec_of(end->at)));
            barrier_finish(&barrier);
        }
    }
    return covered;
}

// The way round an object on a node keeps that node's height.
static bool is_at_height(const struct link *link, const struct traffic *traffic,
                         struct point3 point)
{
    double doubt_mm = height_doubt(link);
    bool fits =
        fabs(link_height(link, line_nearest(link->line, vec_of(point))) - point.y) <= doubt_mm;
    for (size_t i = 0; i < 2 && !fits; i++) {
        fits = abs(link->ends[i].at.y - point.y) <= doubt_mm &&
               link_end_is_covered(&link->ends[i], traffic);
    }
    return fits;
}

const char *link_find_fault(const struct link *link, const struct traffic *traffic,
                            struct point3 from, struct point3 to)
{
    if (!admits(link, traffic)) {
        return "uses a link that is closed or too narrow";
    }
    struct line leg = {vec_of(from), vec_of(to)};
    if (!link_allows_point(link, leg.from) || !link_allows_point(link, leg.to)) {
        return "strays from its link farther than bypass allows";
    }
    if (!is_at_height(link, traffic, from) || !is_at_height(link, traffic, to)) {
        return "is not at its link's height";
    }
    // The way round an object may double back, so only a leg on the edge itself is judged.
    bool on_edge = line_distance(link->line, leg.from) <= TOLERANCE_MM &&
                   line_distance(link->line, leg.to) <= TOLERANCE_MM;
    double ahead_mm = vec_dot(line_direction(link->line), vec_between(leg.from, leg.to));
    if (link->edge.one_way && on_edge && ahead_mm < -TOLERANCE_MM) {
        return "goes the wrong way along a one-way link";
    }
    struct probe probe = {link, traffic, from, to, false};
    if (line_distance(link->line, leg.to) > LINK_SNAP_MM && meets_static(probe)) {
        return "meets a static object beside a link";
    }
    return meets_dynamic(probe) ? "meets an object on a link" : NULL;
}
