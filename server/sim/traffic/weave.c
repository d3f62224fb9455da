#include "sim/traffic/weave.h"

enum {
    // The estimate counts this many times, which trades the best way for a quick search.
    ROUTE_WEIGHT = 3,
    ASIDE_WEIGHT = 2,
    // In line, a wait counts for only this share of its length.
    LINE_WAIT_DIVISOR = 50,
    // A step is delayed by multiples of these, for a character and for a patrol.
    DELAY_US = 50 * 1000,
    PATROL_DELAY_US = 200 * 1000,
    // These are added to the cost of a turn, of one to the left, and of crossing someone.
    TURN_US = 10 * 1000,
    LEFT_US = 15 * 1000,
    ASKING_US = 300 * 1000,
    // A place is visited again only if it is reached this much sooner.
    SOONER_US = 300 * 1000,
    // A command should be seen to be obeyed within this time, and a later start costs that much.
    PROMPT_MS = 180,
    LATE_START_US = 3000 * 1000,
    // Each character that waits within the range makes a place seem this much farther from the
    // goal.
    CRUSH_RANGE_MM = 4000,
    CRUSH_MM = 500,
    // These two stand for moves in the queue: all the turns, and the node itself.
    MOVE_FAN_OUT = -1,
    MOVE_ARRIVE = -2,
};

struct weaving {
    struct lattice lattice;
    struct weave_options options;
    int32_t steps;
    uint32_t best;
    int64_t best_score;
    bool is_complete;
};

static int64_t safe_until_us(const struct node *node)
{
    return min_i64(node->crossed_us, node->run_over_us);
}

static int64_t key_of(const struct weaving *weaving, int64_t cost_us, int64_t waited_us,
                      int64_t left_us)
{
    bool is_in_line = weaving->options.style == WEAVE_IN_LINE;
    return cost_us + (is_in_line ? waited_us / LINE_WAIT_DIVISOR : waited_us) +
           left_us * (weaving->lattice.task->route ? ROUTE_WEIGHT : ASIDE_WEIGHT);
}

static int64_t turn_cost_us(int move)
{
    return move == 0 ? 0 : TURN_US + (move % 2 == 0 ? LEFT_US : 0);
}

static int64_t latest_departure_us(const struct weaving *weaving, const struct node *node)
{
    return min_i64(safe_until_us(node),
                   node->point.time_us + weaving->options.longest_wait_us - node->waited_us);
}

static void offer_step(struct weaving *weaving, uint32_t index, int move, int64_t depart_us)
{
    struct lattice *lattice = &weaving->lattice;
    const struct node *node = &lattice->nodes.items[index];
    struct point2 target = lattice_target(lattice, node, move);
    int64_t walk_us = traveller_time_us(
        lattice->traveller, fixed_sqrt(distance_squared(xz_of(node->point.at), target)));
    int64_t left_us = move == 0 ? max_i64(node->left_us - walk_us, 0)
                                : lattice_estimate_us(lattice, node, target);
    lattice_offer(lattice, (struct offer){index, move, depart_us},
                  key_of(weaving, node->cost_us + walk_us + turn_cost_us(move),
                         node->waited_us + depart_us - node->point.time_us,
                         left_us + node->crush_us));
}

static bool is_safe_for(const struct node *node, int64_t duration_us)
{
    return node->run_over_us == FOREVER_US || node->run_over_us - node->point.time_us > duration_us;
}

// Notes a node at which the way could end.
static void consider_ending(struct weaving *weaving, uint32_t index)
{
    const struct task *task = weaving->lattice.task;
    const struct node *node = &weaving->lattice.nodes.items[index];
    bool is_safe =
        is_safe_for(node, weaving->options.safe_us) ||
        (task->route && node->left_us == 0 && is_safe_for(node, weaving->options.safe_at_end_us));
    if (node->crossed_us != FOREVER_US || (task->route && !is_safe)) {
        return;
    }
    weaving->is_complete =
        is_safe && node->left_us + (node->left_us > 0 ? node->crush_us : 0) <= task->stop_us;
    int64_t score =
        task->route ? lattice_shortfall_us(&weaving->lattice, node) : -node->run_over_us;
    if (weaving->is_complete || score < weaving->best_score) {
        weaving->best = index;
        weaving->best_score = score;
    }
}

static void arrive(struct weaving *weaving, uint32_t index)
{
    struct lattice *lattice = &weaving->lattice;
    const struct node *node = &lattice->nodes.items[index];
    consider_ending(weaving, index);
    if (node->left_us > 0 || !lattice->task->route) {
        offer_step(weaving, index, 0, node->point.time_us);
    }
    if (weaving->options.style != WEAVE_IN_LINE) {
        // The turns are offered only when the best of them could be next.
        int64_t step_us = traveller_time_us(lattice->traveller, lattice->task->step_mm);
        lattice_offer(lattice, (struct offer){index, .move = MOVE_FAN_OUT},
                      key_of(weaving, node->cost_us + step_us + TURN_US, node->waited_us,
                             max_i64(node->left_us - step_us * 9 / 10, 0) + node->crush_us));
    }
}

static struct stride stride_of_step(const struct lattice *lattice, size_t leg, int64_t depart_us)
{
    const struct timed_point *from = &lattice->step.items[leg];
    struct stride stride = stride_of_leg(from[0], from[1], from[0].time_us, from[1].time_us,
                                         lattice->traveller->agent.radius_mm);
    stride.start_us += depart_us;
    stride.end_us += depart_us;
    return stride;
}

// Takes those who may be asked aside out of the gathered reservations. Returns what the step costs
// for crossing them.
static int64_t set_askable_aside(struct lattice *lattice, int64_t depart_us)
{
    struct traveller *traveller = lattice->traveller;
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    reservation_list *near = &traveller->near;
    int64_t cost_us = 0;
    for (size_t i = near->count; lattice->task->asking.asks_idle && i-- > 0;) {
        if (!asking_allows(traveller, lattice->task->asking, near->items[i])) {
            continue;
        }
        bool crosses = false;
        for (size_t leg = 0; leg + 1 < lattice->step.count && !crosses; leg++) {
            struct stride stride = stride_of_step(lattice, leg, depart_us);
            crosses = stride_contact_us(&stride, &near->items[i]->stride, clearance) != FOREVER_US;
        }
        cost_us += crosses ? ASKING_US : 0;
        near->items[i] = near->items[--near->count];
    }
    return cost_us;
}

// The least delay that clears a stride of another, which it meets as it is. The delays at which two
// strides meet form one interval, so it can be found by halving.
static int64_t clearing_delay_us(struct traveller *traveller, struct stride stride,
                                 const struct stride *other, struct clearance clearance)
{
    int64_t meets = 0;
    int64_t clears = (other->end_us - stride.start_us) / DELAY_US + 1;
    while (meets + 1 < clears) {
        int64_t middle = (meets + clears) / 2;
        struct stride delayed = stride;
        delayed.start_us += middle * DELAY_US;
        delayed.end_us += middle * DELAY_US;
        workload_add(&traveller->sim->workload, WORK_STRIDE_TEST, 1);
        *(stride_contact_us(&delayed, other, clearance) == FOREVER_US ? &clears : &meets) = middle;
    }
    return clears * DELAY_US;
}

// How much later the step must leave, at least. It is 0 if the step is free, and FOREVER_US if it
// never will be.
static int64_t needed_delay_us(struct weaving *weaving, int64_t depart_us,
                               struct clearance clearance)
{
    struct lattice *lattice = &weaving->lattice;
    struct traveller *traveller = lattice->traveller;
    for (size_t leg = 0; leg + 1 < lattice->step.count; leg++) {
        if (traveller->near.count > 0) {
            struct stride stride = stride_of_step(lattice, leg, depart_us);
            const struct reservation *met = traveller_meet_near(traveller, &stride, clearance).with;
            if (met) {
                return reservation_is_stand(met)
                           ? FOREVER_US
                           : clearing_delay_us(traveller, stride, &met->stride, clearance);
            }
        }
        struct timed_point from = lattice->step.items[leg];
        struct timed_point to = lattice->step.items[leg + 1];
        from.time_us += depart_us;
        to.time_us += depart_us;
        struct stride body;
        const struct reservation *in_line =
            pace_is_airborne(&traveller->pace, to.link)
                ? traveller_meet_in_flight(traveller,
                                           (struct timed_point){from.at, .time_us = depart_us}, to,
                                           clearance, &body)
                : NULL;
        if (in_line) {
            clearance.is_strict = true;
            return clearing_delay_us(traveller, body, &in_line->stride, clearance);
        }
        if (traveller->patrols.count > 0 &&
            traveller_patrol_us(traveller, from, to) != FOREVER_US) {
            return PATROL_DELAY_US;
        }
    }
    return 0;
}

// Returns the earliest time in a span at which the step can leave, or FOREVER_US.
static int64_t find_departure_us(struct weaving *weaving, int64_t depart_us, int64_t latest_us,
                                 struct clearance clearance)
{
    const struct workload *workload = &weaving->lattice.traveller->sim->workload;
    for (int64_t delay_us = needed_delay_us(weaving, depart_us, clearance); delay_us > 0;
         delay_us = needed_delay_us(weaving, depart_us, clearance)) {
        if (delay_us > latest_us - depart_us || workload_is_spent(workload)) {
            return FOREVER_US;
        }
        depart_us += delay_us;
    }
    return depart_us;
}

// Works out how long a node is safe. Returns a number for the visit that ends then.
static uint64_t find_safety(struct traveller *traveller, struct node *node,
                            struct clearance clearance)
{
    struct stride stand = stride_standing(node->point.at, node->point.time_us, FOREVER_US,
                                          traveller->agent.radius_mm);
    struct encounter next = traveller_meet_near(traveller, &stand, clearance);
    node->crossed_us = next.time_us;
    node->run_over_us = traveller_patrol_standing_us(traveller, node->point);
    if (node->run_over_us < node->crossed_us) {
        return (uint64_t)(node->run_over_us / SOONER_US + 1) << 32;
    }
    return next.with ? next.with->holder->id : 0;
}

// Records a visit, unless the search has had one like it about as soon.
static bool is_new_visit(struct weaving *weaving, const struct node *node, uint64_t visit)
{
    struct lattice *lattice = &weaving->lattice;
    struct hash_map_entry *entry =
        hash_map_insert(&lattice->seen, lattice_key(lattice, node->point.at,
                                                    node->corner + (node->left_us == 0), visit));
    int64_t sooner_us = weaving->options.style == WEAVE_IN_LINE ? 0 : SOONER_US;
    if (entry->index != 0 &&
        lattice->nodes.items[entry->index - 1].point.time_us <= node->point.time_us + sooner_us) {
        return false;
    }
    entry->index = lattice->nodes.count + 1;
    return true;
}

// Could the traveller be standing for good where a turn leads, by the time that it got there?
static bool leads_to_known_stand(const struct lattice *lattice, struct offer offer)
{
    const struct node *node = &lattice->nodes.items[offer.node];
    struct point3 target = at_height(lattice_target(lattice, node, offer.move), node->point.at.y);
    const struct hash_map_entry *entry =
        hash_map_find(&lattice->seen, lattice_key(lattice, target, node->corner, 0));
    int64_t step_us = traveller_time_us(lattice->traveller, lattice->task->step_mm);
    return entry && lattice->nodes.items[entry->index - 1].point.time_us <=
                        offer.depart_us + step_us + SOONER_US;
}

static bool is_late_start(const struct weaving *weaving, const struct node *from, int64_t depart_us)
{
    const struct character *character = weaving->lattice.traveller->character;
    int64_t prompt_us = (character->crowding.ordered_ms + PROMPT_MS) * US_PER_MS;
    return from->parent == NO_NODE && weaving->options.style != WEAVE_IN_LINE &&
           from->point.time_us <= prompt_us && depart_us > prompt_us;
}

// What it costs to be among those who are held up. Whoever walks up to a jam makes it grow.
static int64_t crush_us(struct traveller *traveller, struct point3 at)
{
    int64_t now_us = traveller->sim->now_ms * US_PER_MS;
    int64_t count = 0;
    traveller_gather(traveller,
                     bounds_around(xz_of(at), traveller_scaled_mm(traveller, CRUSH_RANGE_MM)),
                     FOREVER_US, FOREVER_US);
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct reservation *stand = traveller->near.items[i];
        count += stand->stride.start_us <= now_us && stand->holder->intent != INTENT_STAND;
    }
    return count * traveller_scaled_us(traveller, CRUSH_MM);
}

static void add_node(struct weaving *weaving, struct node node)
{
    uint32_t index = lattice_add(&weaving->lattice, node);
    lattice_offer(&weaving->lattice, (struct offer){index, .move = MOVE_ARRIVE},
                  key_of(weaving, node.cost_us, node.waited_us, node.left_us + node.crush_us));
}

static void try_step(struct weaving *weaving, struct offer offer)
{
    struct lattice *lattice = &weaving->lattice;
    struct traveller *traveller = lattice->traveller;
    const struct node *from = &lattice->nodes.items[offer.node];
    if (offer.move != 0 && leads_to_known_stand(lattice, offer)) {
        return;
    }
    weaving->steps++;
    if (!lattice_step(lattice, from, offer.move)) {
        return;
    }
    // A line may have been drawn just at the planned gap, and its steps are rounded.
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    clearance.gap_mm -= weaving->options.style == WEAVE_IN_LINE ? GAP_LEAST / 2 : 0;
    struct timed_point end = ARRAY_LAST(lattice->step);
    struct bounds ground = bounds_of(xz_of(from->point.at), xz_of(end.at));
    for (size_t i = 1; end.link != NAV_NO_LINK && i < lattice->step.count; i++) {
        ground = bounds_include(ground, xz_of(lattice->step.items[i].at));
    }
    // Most steps that fail do so at a stand, and stands are the quickest to find.
    traveller_gather(traveller, ground, FOREVER_US, FOREVER_US);
    int64_t asking_us = set_askable_aside(lattice, offer.depart_us);
    struct stride first = stride_of_step(lattice, 0, offer.depart_us);
    if (traveller_meet_near(traveller, &first, clearance).with) {
        return;
    }
    traveller_gather_strides(traveller, ground, offer.depart_us);
    int64_t latest_us = latest_departure_us(weaving, from);
    int64_t depart_us = find_departure_us(weaving, offer.depart_us, latest_us, clearance);
    if (depart_us == FOREVER_US) {
        return;
    }
    struct node node = lattice_follow(lattice, offer.node, offer.move);
    node.depart_us = depart_us;
    node.point.time_us += depart_us;
    node.cost_us += asking_us + turn_cost_us(offer.move);
    node.waited_us = from->waited_us + depart_us - from->point.time_us;
    node.cost_us += is_late_start(weaving, from, depart_us) ? LATE_START_US : 0;
    uint64_t visit = find_safety(traveller, &node, clearance);
    node.crush_us = lattice->task->shuns_jams ? crush_us(traveller, node.point.at) : 0;
    if (visit != 0) {
        int64_t again_us = max_i64(depart_us, safe_until_us(&node) - end.time_us) + DELAY_US;
        if (again_us <= latest_us) {
            offer_step(weaving, offer.node, offer.move, again_us);
        }
    }
    if (is_new_visit(weaving, &node, visit)) {
        add_node(weaving, node);
    }
}

// The harder a way is to find, the less of it is reserved.
static bool relents(const struct weaving *weaving)
{
    const struct task *task = weaving->lattice.task;
    const struct node *nodes = weaving->lattice.nodes.items;
    return task->relent_us > 0 && weaving->best != NO_NODE &&
           nodes[weaving->best].left_us + nodes[weaving->best].crush_us <=
               min_i64(task->stop_us + task->relent_us * weaving->steps,
                       nodes[0].left_us + nodes[0].crush_us - task->least_gain_us);
}

static void take_offer(struct weaving *weaving, struct offer offer)
{
    if (offer.move == MOVE_ARRIVE) {
        arrive(weaving, offer.node);
    } else if (offer.move == MOVE_FAN_OUT) {
        int count = weaving->options.style == WEAVE_FORWARDS ? FORWARD_MOVE_COUNT : MOVE_COUNT;
        for (int move = 1; move < count; move++) {
            offer_step(weaving, offer.node, move,
                       weaving->lattice.nodes.items[offer.node].point.time_us);
        }
    } else {
        try_step(weaving, offer);
    }
}

void weave_find(struct traveller *traveller, const struct task *task, struct weave_options options,
                struct timed_point from, struct finding *finding)
{
    struct weaving weaving = {
        {traveller, .task = task}, options, .best = NO_NODE, .best_score = INT64_MAX};
    struct lattice *lattice = &weaving.lattice;
    struct node root = lattice_root(lattice, from);
    traveller_gather(traveller, bounds_around(xz_of(from.at), 0), from.time_us, FOREVER_US);
    find_safety(traveller, &root, traveller_clearance(traveller, GAP_KEPT));
    root.crush_us = task->shuns_jams ? crush_us(traveller, from.at) : 0;
    arrive(&weaving, lattice_add(lattice, root));
    while (!weaving.is_complete && lattice->queue.count > 0 && weaving.steps < task->step_limit &&
           !workload_is_spent(&traveller->sim->workload)) {
        take_offer(&weaving, lattice->offers.items[heap_pop(&lattice->queue).id]);
        weaving.is_complete = weaving.is_complete || relents(&weaving);
    }
    finding_finish(finding);
    if (weaving.best != NO_NODE) {
        lattice_trace(lattice, weaving.best, finding);
        finding->is_complete = weaving.is_complete;
        finding_list_blockers(finding, traveller, task->asking);
    }
    lattice_finish(lattice);
}
