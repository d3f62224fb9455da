// Searches for a journey's way: a weave through open ground, or a queue along a line.
#include "sim/movement/journey.h"
#include "sim/traffic/line.h"

enum {
    // Attempts take turns with longer and shorter steps, since either may miss a gap.
    WEAVE_STEP_MM = 1400,
    LINE_STEP_MM = 800,
    FINE_STEP_MM = 560,
    SHORT_STEP_MM = 400,
    // No step of a hasty search is longer than this.
    HASTY_STEP_MM = 1000,
    // Where the lanes of two patrols are near each other, a gap is looked for this often.
    GAP_SAMPLE_MM = 40,
    // Once in so many failures, the two searches swap their order.
    SWAP_INTERVAL = 5,
};

// Adds a waypoint in each narrow gap between two patrols' lanes, so that a search can wait there.
static void mark_gaps(struct journey *journey)
{
    struct traveller *traveller = &journey->traveller;
    trajectory *route = &journey->route;
    int64_t step_us = max_i64(traveller_time_us(traveller, GAP_SAMPLE_MM), 1);
    int64_t gap_us = FOREVER_US;
    for (int64_t time_us = route->items[0].time_us + step_us;
         traveller->patrols.count > 1 && time_us < journey->horizon.time_us &&
         workload_has_share(&traveller->sim->workload, 1, 3);
         time_us += step_us) {
        struct timed_point point = trajectory_at(route, time_us);
        bool is_gap = traveller_count_patrols(traveller, bounds_around(xz_of(point.at), 0)) > 1 &&
                      traveller_patrol_standing_us(traveller, point) == FOREVER_US;
        if (!is_gap && gap_us != FOREVER_US) {
            struct timed_point middle = trajectory_at(route, (gap_us + time_us - step_us) / 2);
            size_t next = trajectory_next(route, middle.time_us);
            ARRAY_INSERT(*route, next, middle);
        }
        gap_us = is_gap ? min_i64(gap_us, time_us) : FOREVER_US;
    }
}

static bool is_odd_attempt(const struct journey *journey)
{
    return journey->traveller.character->crowding.failures % 2 != 0;
}

static void weave(struct journey *journey, struct finding *finding)
{
    struct task task = journey->task;
    int64_t step_mm = is_odd_attempt(journey) ? LINE_STEP_MM : WEAVE_STEP_MM;
    step_mm = journey->horizon.is_hasty ? min_i64(step_mm, HASTY_STEP_MM) : step_mm;
    task.step_mm = traveller_scaled_mm(&journey->traveller,
                                       journey_is_steering(journey) ? FINE_STEP_MM : step_mm);
    yielding_weave(&journey->traveller, task, journey->options, journey->route.items[0], finding);
}

// Finds a line round everyone's stand, and has those on it step aside.
static void find_line(struct journey *journey, struct timed_point from, struct finding *line)
{
    struct traveller *traveller = &journey->traveller;
    struct task task = journey->task;
    task.step_mm =
        traveller_scaled_mm(traveller, is_odd_attempt(journey) ? FINE_STEP_MM : LINE_STEP_MM);
    line_find(traveller, &task, from, line);
    if (line->blockers.count > 0 && !(line->is_complete && yielding_ask(traveller, &task, line))) {
        task.asking = (struct asking){0};
        line_find(traveller, &task, from, line);
    }
}

// Chooses the waits along the route, or along a line that takes its place.
static void wait_in_line(struct journey *journey, const trajectory *line, int64_t line_left_us,
                         struct finding *finding)
{
    bool passes_patrols = journey->request.patrol_span_ms > 0;
    struct task task = {
        .route = line,
        .stop_us = line == &journey->route ? journey->task.stop_us : 0,
        .hold_us = max_i64(journey->task.hold_us - line_left_us, 0),
        .step_mm =
            traveller_scaled_mm(&journey->traveller, passes_patrols ? SHORT_STEP_MM : LINE_STEP_MM),
        .step_limit = 2 * journey->task.step_limit,
    };
    struct weave_options options = journey->options;
    options.style = WEAVE_IN_LINE;
    options.safe_at_end_us = line_left_us == 0 ? options.safe_at_end_us : options.safe_us;
    weave_find(&journey->traveller, &task, options, line->items[0], finding);
}

static void queue_from(struct journey *journey, struct timed_point from, struct finding *finding)
{
    struct finding line = {0};
    find_line(journey, from, &line);
    if (journey->task.asking.asks_coming && line.is_complete) {
        workload_extend_allowance(&journey->traveller.sim->workload);
    }
    wait_in_line(journey, &line.way, line.left_us, finding);
    finding->is_complete = finding->is_complete && line.is_complete;
    finding->left_us += line.left_us;
    finding->corner = line.corner;
    finding->is_on_route = line.is_on_route;
    finding_finish(&line);
}

static void queue(struct journey *journey, struct finding *finding)
{
    struct traveller *traveller = &journey->traveller;
    struct timed_point from = journey->route.items[0];
    queue_from(journey, from, finding);
    if (finding->is_complete || !traveller_meet_standing(traveller, from, GAP_KEPT).with) {
        return;
    }
    // Others will cross the start, so the character first moves to where it can wait.
    struct finding aside = {0};
    yielding_find_stand(traveller, from, &aside);
    if (aside.is_complete) {
        queue_from(journey, ARRAY_LAST(aside.way), finding);
        if (finding->way.count > 0) {
            trajectory_join(&aside.way, finding->way.items, finding->way.count);
        }
        trajectory whole = aside.way;
        aside.way = finding->way;
        finding->way = whole;
    }
    finding_finish(&aside);
}

// Does anyone's stand lie on the route?
static bool has_stand_in_way(struct journey *journey)
{
    struct encounter met = {journey->route.items[0].time_us, NULL};
    do {
        int64_t from_us = met.with ? met.with->stride.end_us : met.time_us;
        met = traveller_meet(&journey->traveller, &journey->route, from_us,
                             journey->horizon.time_us, GAP_PLANNED);
    } while (met.with && !reservation_is_stand(met.with));
    return met.with != NULL;
}

// Tries a second search, and keeps the better of the two.
static void search_again(struct journey *journey, struct finding *finding,
                         void (*search)(struct journey *journey, struct finding *finding))
{
    struct finding other = {0};
    search(journey, &other);
    // The second may have asked someone into the way of the first.
    bool is_stale =
        finding->way.count == 0 ||
        traveller_meet(&journey->traveller, &finding->way, 0, FOREVER_US, GAP_KEPT).with;
    if (other.is_complete || is_stale) {
        struct finding old = *finding;
        *finding = other;
        other = old;
    }
    finding_finish(&other);
}

void journey_search(struct journey *journey, struct finding *finding)
{
    // The first search may use up the whole allowance, so now and then the other one goes first.
    int32_t failures = journey->traveller.character->crowding.failures;
    bool swaps = journey->task.asking.asks_waiting && failures % SWAP_INTERVAL == SWAP_INTERVAL - 1;
    bool queues = journey->task.is_narrow != swaps && !journey_is_steering(journey);
    if (journey->request.patrol_span_ms > 0 && journey->request.may_weave) {
        weave(journey, finding);
    } else if (journey->request.patrol_span_ms > 0) {
        mark_gaps(journey);
        wait_in_line(journey, &journey->route, 0, finding);
        if (!finding->is_complete && has_stand_in_way(journey)) {
            search_again(journey, finding, queue);
        }
    } else {
        (queues ? queue : weave)(journey, finding);
        if (!finding->is_complete && !journey_is_steering(journey) &&
            (queues || journey->task.asking.asks_waiting)) {
            search_again(journey, finding, queues ? weave : queue);
        }
    }
}
