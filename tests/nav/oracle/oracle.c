#include "oracle/oracle.h"

enum {
    // How many points of a link to try as the nearest to a goal.
    LINK_SAMPLES = 32
};

static void add_corners(struct oracle *oracle, const struct storey *storey,
                        const struct barrier *barrier)
{
    for (size_t i = 0; i < barrier->patches.count; i++) {
        const struct patch *patch = &barrier->patches.items[i];
        for (size_t j = 2; patch->is_mitre && j + 1 < patch->count; j++) {
            struct vec corner = patch->sides[j].from;
            if (storey_is_open(storey, spot(corner))) {
                ARRAY_PUSH(oracle->nodes, (struct oracle_node){corner, storey, SIZE_MAX, 0});
            }
        }
    }
}

static struct oracle_node *find_authored(const struct oracle *oracle, size_t authored)
{
    for (size_t i = 0; i < oracle->nodes.count; i++) {
        if (oracle->nodes.items[i].authored == authored) {
            return &oracle->nodes.items[i];
        }
    }
    return NULL;
}

static void add_link_end(struct oracle *oracle, struct link_end end)
{
    if (find_authored(oracle, end.node)) {
        return;
    }
    struct oracle_node node = {vec_of(end.at), NULL, end.node, 0};
    if (end.storey && storey_is_open(end.storey, spot(node.at))) {
        node.storey = end.storey;
    }
    ARRAY_PUSH(oracle->nodes, node);
}

struct oracle oracle_create(const struct world *world, const obstacle_array *obstacles,
                            int32_t radius_mm)
{
    struct oracle oracle = {.traffic = {world, obstacles, radius_mm}};
    oracle.storeys = storeys_create(world, obstacles, radius_mm);
    oracle.links = links_create(world, &oracle.storeys);
    for (size_t i = 0; i < oracle.links.count; i++) {
        add_link_end(&oracle, oracle.links.items[i].ends[0]);
        add_link_end(&oracle, oracle.links.items[i].ends[1]);
    }
    for (size_t i = 0; i < oracle.storeys.count; i++) {
        const struct storey *storey = &oracle.storeys.items[i];
        for (size_t j = 0; j < storey->barriers.count; j++) {
            add_corners(&oracle, storey, &storey->barriers.items[j]);
        }
    }
    oracle.sight = memory_alloc(oracle.nodes.count * oracle.nodes.count, sizeof *oracle.sight);
    return oracle;
}

void oracle_finish(struct oracle *oracle)
{
    storeys_finish(&oracle->storeys);
    ARRAY_FREE(oracle->links);
    ARRAY_FREE(oracle->nodes);
    free(oracle->sight);
    *oracle = (struct oracle){0};
}

const struct storey *oracle_storey(const struct oracle *oracle, int32_t y)
{
    for (size_t i = 0; i < oracle->storeys.count; i++) {
        if (abs(oracle->storeys.items[i].y - y) <= ENTRANCE_MM) {
            return &oracle->storeys.items[i];
        }
    }
    return NULL;
}

place_list oracle_read_goal(const struct oracle *oracle, struct place goal)
{
    place_list readings = {0};
    struct vec at = vec_of(goal.at);
    bool is_walkable = false;
    bool may_have_floor = false;
    bool has_floor = false;
    if (goal.storey) {
        struct storey fixed = storey_static_part(goal.storey);
        double inside_mm = barrier_clearance(fixed.barriers.items, at);
        is_walkable = storey_is_open(&fixed, spot(at));
        may_have_floor = inside_mm > -TOLERANCE_MM;
        has_floor = inside_mm > TOLERANCE_MM;
    }
    bool is_taken = false;
    for (size_t i = 0; i < oracle->links.count && !goal.link && !is_walkable; i++) {
        const struct link *link = &oracle->links.items[i];
        enum strip_claim claim =
            link_claims_goal(link, &oracle->traffic, goal.at, has_floor ? 0 : ENTRANCE_MM);
        if (claim != STRIP_NO) {
            int32_t y = link_point(link, line_nearest(link->line, at)).y;
            ARRAY_PUSH(readings, (struct place){{goal.at.x, y, goal.at.z}, NULL, link});
            is_taken = is_taken || (claim == STRIP_YES && !may_have_floor);
        }
    }
    if (!is_taken) {
        ARRAY_PUSH(readings, goal);
    }
    return readings;
}

static bool in_sight(struct oracle *oracle, size_t a, size_t b)
{
    const struct oracle_node *nodes = oracle->nodes.items;
    int8_t *known =
        &oracle->sight[a < b ? a * oracle->nodes.count + b : b * oracle->nodes.count + a];
    if (*known == 0) {
        *known = storey_is_open(nodes[a].storey, (struct line){nodes[a].at, nodes[b].at}) ? 1 : -1;
    }
    return *known > 0;
}

static void follow_link(struct oracle *oracle, const struct link *link, double share,
                        double distance_mm)
{
    for (int end = 0; end < 2; end++) {
        struct oracle_node *node = find_authored(oracle, link->ends[end].node);
        double through_mm = distance_mm + link_travel(link, &oracle->traffic, share, end);
        node->distance_mm = fmin(node->distance_mm, through_mm);
    }
}

static void expand(struct oracle *oracle, size_t index)
{
    struct oracle_node from = oracle->nodes.items[index];
    for (size_t i = 0; from.storey && i < oracle->nodes.count; i++) {
        struct oracle_node *to = &oracle->nodes.items[i];
        double through_mm = from.distance_mm + vec_distance(from.at, to->at);
        if (to->storey == from.storey && through_mm < to->distance_mm &&
            in_sight(oracle, index, i)) {
            to->distance_mm = through_mm;
        }
    }
    for (size_t i = 0; i < 2 * oracle->links.count; i++) {
        const struct link *link = &oracle->links.items[i / 2];
        if (link->ends[i % 2].node == from.authored) {
            follow_link(oracle, link, (double)(i % 2), from.distance_mm);
        }
    }
}

void oracle_start(struct oracle *oracle, struct place start)
{
    oracle->start = start;
    struct oracle_node *nodes = oracle->nodes.items;
    size_t count = oracle->nodes.count;
    for (size_t i = 0; i < count; i++) {
        struct line line = {vec_of(start.at), nodes[i].at};
        bool seen =
            start.storey && nodes[i].storey == start.storey && storey_is_open(start.storey, line);
        nodes[i].distance_mm = seen ? line_length(line) : INFINITY;
    }
    if (start.link) {
        follow_link(oracle, start.link, line_nearest(start.link->line, vec_of(start.at)), 0);
    }
    bool *closed = memory_alloc(count, sizeof *closed);
    for (;;) {
        size_t best = count;
        for (size_t i = 0; i < count; i++) {
            if (!closed[i] &&
                nodes[i].distance_mm < (best < count ? nodes[best].distance_mm : INFINITY)) {
                best = i;
            }
        }
        if (best == count) {
            break;
        }
        closed[best] = true;
        expand(oracle, best);
    }
    free(closed);
}

static double distance_on_storey(const struct oracle *oracle, const struct storey *storey,
                                 struct vec goal)
{
    if (!storey_is_open(storey, spot(goal))) {
        return INFINITY;
    }
    struct line direct = {vec_of(oracle->start.at), goal};
    if (oracle->start.storey == storey && storey_is_open(storey, direct)) {
        return line_length(direct);
    }
    double best_mm = INFINITY;
    for (size_t i = 0; i < oracle->nodes.count; i++) {
        struct oracle_node node = oracle->nodes.items[i];
        struct line line = {node.at, goal};
        double through_mm = node.distance_mm + line_length(line);
        if (node.storey == storey && through_mm < best_mm && storey_is_open(storey, line)) {
            best_mm = through_mm;
        }
    }
    return best_mm;
}

static double distance_on_link(const struct oracle *oracle, const struct link *link, double share)
{
    double best_mm = INFINITY;
    if (oracle->start.link == link) {
        double start = line_nearest(link->line, vec_of(oracle->start.at));
        best_mm = link_travel(link, &oracle->traffic, start, share);
    }
    for (int end = 0; end < 2; end++) {
        double before_mm = find_authored(oracle, link->ends[end].node)->distance_mm;
        if (before_mm < best_mm) {
            best_mm = fmin(best_mm, before_mm + link_travel(link, &oracle->traffic, end, share));
        }
    }
    return best_mm;
}

// The oracle knows the straight ways from the link's ends, and from the point beside the goal.
static double distance_in_strip(const struct oracle *oracle, const struct link *link,
                                struct vec goal)
{
    const double shares[] = {0, line_nearest(link->line, goal), 1};
    double best_mm = INFINITY;
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        best_mm = fmin(best_mm, distance_on_link(oracle, link, shares[i]) +
                                    link_step_aside(link, &oracle->traffic, shares[i], goal));
    }
    return best_mm;
}

double oracle_distance(const struct oracle *oracle, struct place goal)
{
    if (goal.link && line_distance(goal.link->line, vec_of(goal.at)) > TOLERANCE_MM) {
        return distance_in_strip(oracle, goal.link, vec_of(goal.at));
    }
    if (goal.link) {
        return distance_on_link(oracle, goal.link, line_nearest(goal.link->line, vec_of(goal.at)));
    }
    return goal.storey ? distance_on_storey(oracle, goal.storey, vec_of(goal.at)) : INFINITY;
}

static bool find_nearer_on_storey(const struct oracle *oracle, const struct storey *storey,
                                  struct point3 goal, double limit_mm, struct point3 *found)
{
    if (abs(storey->y - goal.y) >= limit_mm) {
        return false;
    }
    vec_array candidates = {0};
    storey_list_candidates(storey, vec_of(goal), &candidates);
    bool any = false;
    for (size_t i = 0; i < candidates.count && !any; i++) {
        struct vec at = candidates.items[i];
        *found = (struct point3){(int32_t)lround(at.x), storey->y, (int32_t)lround(at.z)};
        any = hypot(vec_distance(at, vec_of(goal)), storey->y - goal.y) < limit_mm &&
              isfinite(distance_on_storey(oracle, storey, at));
    }
    ARRAY_FREE(candidates);
    return any;
}

bool oracle_find_nearer(const struct oracle *oracle, struct point3 goal, double limit_mm,
                        struct point3 *found)
{
    for (size_t i = 0; i < oracle->storeys.count; i++) {
        if (find_nearer_on_storey(oracle, &oracle->storeys.items[i], goal, limit_mm, found)) {
            return true;
        }
    }
    for (size_t i = 0; i < oracle->links.count; i++) {
        const struct link *link = &oracle->links.items[i];
        for (int sample = 0; sample <= LINK_SAMPLES; sample++) {
            double share = (double)sample / LINK_SAMPLES;
            *found = link_point(link, share);
            if (distance_in_space(*found, goal) + link->slack_mm < limit_mm &&
                isfinite(distance_on_link(oracle, link, share))) {
                return true;
            }
        }
    }
    return false;
}
