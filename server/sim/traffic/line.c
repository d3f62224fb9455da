#include "sim/traffic/line.h"

enum {
    // The estimate counts for this many tenths.
    WEIGHT_TENTHS = 13,
    // One who has waited long needs any line, so its estimate outweighs even oncoming traffic.
    URGENT_WEIGHT_TENTHS = 25,
    // These are added to the length of a turn, of one to the left, and of crossing someone.
    TURN_MM = 30,
    LEFT_MM = 50,
    ASKING_MM = 1500,
    // A step here is this many times cheaper than one in time.
    STEP_FACTOR = 4,
    // A line is pulled tight past at most this many points that cannot be reached directly.
    PULL_MISSES = 4,
    PULL_SLACK_MM = 100,
    MOVE_FAN_OUT = -1,
};

static bool touches(const struct traveller *traveller, const struct reservation *stand,
                    struct point3 from, struct point3 to)
{
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    struct stride other = stand->stride;
    other.start_us = 0;
    struct stride own =
        stride_of_leg((struct timed_point){from, .time_us = 0},
                      (struct timed_point){to, .time_us = 1}, 0, 1, traveller->agent.radius_mm);
    return stride_contact_us(&own, &other, clearance) != FOREVER_US;
}

// Returns how many who may be asked aside are newly crossed from a point of a way on, or -1 if
// anyone else is touched. With `allowed`, only those may be crossed.
static int count_crossed(struct traveller *traveller, struct asking asking, const trajectory *way,
                         size_t first, const index_array *allowed)
{
    int crossed = 0;
    for (size_t leg = first; leg + 1 < way->count; leg++) {
        struct point3 from = way->items[leg].at;
        struct point3 to = way->items[leg + 1].at;
        traveller_gather(traveller, bounds_of(xz_of(from), xz_of(to)), FOREVER_US, FOREVER_US);
        workload_add(&traveller->sim->workload, WORK_STRIDE_TEST, (int64_t)traveller->near.count);
        for (size_t i = 0; i < traveller->near.count; i++) {
            const struct reservation *stand = traveller->near.items[i];
            if (!touches(traveller, stand, from, to)) {
                continue;
            }
            if (!asking_allows(traveller, asking, stand) ||
                (allowed && !index_array_contains(allowed, stand->holder->id))) {
                return -1;
            }
            crossed += xz_distance_mm(from, stand->stride.from) >=
                       traveller->agent.radius_mm + stand->stride.radius_mm + GAP_PLANNED;
        }
    }
    return crossed;
}

// Does someone come the other way over the middle of a step, late enough to matter?
static bool meets_oncoming(const struct lattice *lattice, struct point3 from, struct point3 to)
{
    struct traveller *traveller = lattice->traveller;
    struct timed_point start = lattice->nodes.items[0].point;
    struct point3 middle = point3_between(from, to, 1, 2);
    struct point2 heading = point2_sub(xz_of(to), xz_of(from));
    traveller_gather(traveller, bounds_around(xz_of(middle), 0),
                     start.time_us + traveller_time_us(traveller, xz_distance_mm(start.at, middle)),
                     FOREVER_US);
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct stride *other = &traveller->near.items[i]->stride;
        struct point2 course = stride_heading(other);
        int128 along = dot(course, heading);
        // The two headings must differ by more than about 107 degrees.
        if (along >= 0 ||
            11 * along * along < (int128)dot(course, course) * dot(heading, heading) ||
            abs(other->from.y - middle.y) >= traveller->sim->world->height_mm) {
            continue;
        }
        struct point2 nearest = segment_nearest(
            xz_of(other->from), point2_add(xz_of(other->from), course), xz_of(middle));
        int64_t reach_mm = traveller->agent.radius_mm + other->radius_mm + GAP_PLANNED;
        if (distance_squared(nearest, xz_of(middle)) < reach_mm * reach_mm) {
            return true;
        }
    }
    return false;
}

// How much of a straight way oncoming traffic uses.
static int64_t oncoming_mm(const struct lattice *lattice, struct point3 from, struct point3 to)
{
    int64_t length_mm = lattice->task->is_narrow ? xz_distance_mm(from, to) : 0;
    int64_t parts = max_i64((length_mm + lattice->task->step_mm / 2) / lattice->task->step_mm, 1);
    int64_t used = 0;
    for (int64_t i = 0; i < parts && length_mm > 0; i++) {
        used += meets_oncoming(lattice, point3_between(from, to, i, parts),
                               point3_between(from, to, i + 1, parts));
    }
    return length_mm * used / parts;
}

struct line_search {
    struct lattice lattice;
    uint32_t best;
    int64_t best_score;
    bool is_complete;
};

static int64_t turn_cost_us(const struct traveller *traveller, int move)
{
    return move == 0 ? 0 : traveller_scaled_us(traveller, TURN_MM + (move % 2 == 0 ? LEFT_MM : 0));
}

static void offer_move(struct lattice *lattice, uint32_t index, int move, int64_t left_us)
{
    int64_t cost_us = lattice->nodes.items[index].cost_us +
                      traveller_time_us(lattice->traveller, lattice->task->step_mm) +
                      turn_cost_us(lattice->traveller, abs(move));
    int64_t tenths = lattice->task->asking.asks_coming ? URGENT_WEIGHT_TENTHS : WEIGHT_TENTHS;
    lattice_offer(lattice, (struct offer){index, .move = move}, cost_us + left_us * tenths / 10);
}

static void add_node(struct line_search *search, struct node node)
{
    struct lattice *lattice = &search->lattice;
    struct hash_map_entry *entry = hash_map_insert(
        &lattice->seen, lattice_key(lattice, node.point.at, node.corner + (node.left_us == 0), 0));
    if (entry->index != 0) {
        return;
    }
    entry->index = 1;
    uint32_t index = lattice_add(lattice, node);
    int64_t score = lattice_shortfall_us(lattice, &node);
    search->is_complete = node.left_us <= lattice->task->stop_us;
    if (search->is_complete || score < search->best_score) {
        search->best = index;
        search->best_score = score;
    }
    int64_t step_us = traveller_time_us(lattice->traveller, lattice->task->step_mm);
    offer_move(lattice, index, 0, node.left_us - step_us);
    offer_move(lattice, index, MOVE_FAN_OUT, node.left_us - step_us * 9 / 10);
}

// Returns false if the move leads where the search has been, and so took no work.
static bool try_move(struct line_search *search, struct offer offer)
{
    struct lattice *lattice = &search->lattice;
    struct traveller *traveller = lattice->traveller;
    const struct node *from = &lattice->nodes.items[offer.node];
    struct point3 target = at_height(lattice_target(lattice, from, offer.move), from->point.at.y);
    if (offer.move != 0 &&
        hash_map_find(&lattice->seen, lattice_key(lattice, target, from->corner, 0))) {
        return false;
    }
    int crossed = lattice_step(lattice, from, offer.move)
                      ? count_crossed(traveller, lattice->task->asking, &lattice->step, 0, NULL)
                      : -1;
    if (crossed >= 0) {
        struct node node = lattice_follow(lattice, offer.node, offer.move);
        node.cost_us +=
            turn_cost_us(traveller, offer.move) +
            traveller_scaled_us(traveller, (int64_t)crossed * ASKING_MM) +
            traveller_time_us(traveller, oncoming_mm(lattice, from->point.at, node.point.at));
        add_node(search, node);
    }
    return true;
}

static void search_line(struct line_search *search)
{
    struct lattice *lattice = &search->lattice;
    int64_t steps_left = (int64_t)lattice->task->step_limit * STEP_FACTOR;
    while (!search->is_complete && lattice->queue.count > 0 && steps_left > 0 &&
           workload_has_share(&lattice->traveller->sim->workload, 2, 3)) {
        struct offer offer = lattice->offers.items[heap_pop(&lattice->queue).id];
        if (offer.move != MOVE_FAN_OUT) {
            steps_left -= try_move(search, offer);
            continue;
        }
        const struct node *node = &lattice->nodes.items[offer.node];
        for (int move = 1; move < MOVE_COUNT; move++) {
            offer_move(lattice, offer.node, move,
                       lattice_estimate_us(lattice, node, lattice_target(lattice, node, move)));
        }
    }
}

// Returns the last point of the line that can be reached directly from the one at `first`, touching
// nobody new and meeting no more oncoming traffic.
static size_t farthest_direct(struct lattice *lattice, const struct finding *finding, size_t first)
{
    const trajectory *line = &finding->way;
    const struct timed_point *points = line->items;
    trajectory *direct = &lattice->step;
    size_t farthest = first + 1;
    int64_t allowed_mm =
        PULL_SLACK_MM + oncoming_mm(lattice, points[first].at, points[farthest].at);
    for (size_t i = first + 2; i < line->count && i <= farthest + PULL_MISSES; i++) {
        allowed_mm += oncoming_mm(lattice, points[i - 1].at, points[i].at);
        direct->count = 0;
        ARRAY_PUSH(*direct, points[first]);
        if (traveller_cut_across(lattice->traveller, direct, &points[first], i - first + 1) &&
            count_crossed(lattice->traveller, lattice->task->asking, direct, 0,
                          &finding->blockers) >= 0 &&
            oncoming_mm(lattice, points[first].at, points[i].at) <= allowed_mm) {
            farthest = i;
        }
    }
    return farthest;
}

static void pull_tight(struct lattice *lattice, struct finding *finding)
{
    struct traveller *traveller = lattice->traveller;
    const struct timed_point *points = finding->way.items;
    trajectory tight = {0};
    ARRAY_PUSH(tight, points[0]);
    for (size_t first = 0; first + 1 < finding->way.count;) {
        size_t last = farthest_direct(lattice, finding, first);
        if (last == first + 1 || !traveller_walk_to(traveller, &tight, points[last].at)) {
            trajectory_join(&tight, &points[first], last - first + 1);
        }
        first = last;
    }
    ARRAY_FREE(finding->way);
    finding->way = tight;
}

void line_find(struct traveller *traveller, const struct task *task, struct timed_point from,
               struct finding *finding)
{
    struct line_search search = {{traveller, .task = task}, .best_score = INT64_MAX};
    struct lattice *lattice = &search.lattice;
    add_node(&search, lattice_root(lattice, from));
    search_line(&search);
    finding_finish(finding);
    lattice_trace(lattice, search.best, finding);
    finding->is_complete = search.is_complete;
    finding_list_blockers(finding, traveller, task->asking);
    pull_tight(lattice, finding);
    finding_list_blockers(finding, traveller, task->asking);
    lattice_finish(lattice);
}
