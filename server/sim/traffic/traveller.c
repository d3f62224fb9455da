#include "sim/traffic/traveller.h"

#include "sim/traffic/precedence.h"

enum {
    // A walk costs as much again for each so much of its length.
    WALK_UNIT_MM = 16 * 1000,
    UNEVEN_WALK_FACTOR = 4,
    // On uneven ground, two heights at one point are the same floor if they are this near.
    SAME_FLOOR_MM = 250,
    // They are level if they are this near.
    LEVEL_MM = 40,
    LEAST_ADVANCE_MM = 50,
    ADVANCE_LEG_LIMIT = 3,
    COST_SLACK_MM = 500,
    HEADING_MM = 1 << 14,
};

struct traveller traveller_of(struct sim *sim, const struct character *character,
                              struct nav_agent agent)
{
    return (struct traveller){sim,
                              character,
                              agent,
                              pace_of(sim->nav, character),
                              .is_solid = character_is_solid(sim, character),
                              .is_on_flat_ground = nav_is_flat(sim->nav, agent.radius_mm),
                              .has_costs = nav_has_costs(sim->nav, agent.radius_mm)};
}

void traveller_finish(struct traveller *traveller)
{
    ARRAY_FREE(traveller->patrols);
    ARRAY_FREE(traveller->near);
    ARRAY_FREE(traveller->draped);
    motion_finish(&traveller->probe);
}

static void charge(const struct traveller *traveller, enum work work, int64_t times)
{
    workload_add(&traveller->sim->workload, work, times);
}

void traveller_watch_patrols(struct traveller *traveller, struct bounds ground)
{
    struct sim *sim = traveller->sim;
    traveller->patrols.count = 0;
    charge(traveller, WORK_OBJECT_SKIPPED, (int64_t)sim->object_index.patrols.count);
    index_array ids = object_index_find_patrols(sim, ground, traveller->agent.filter);
    for (size_t i = 0; i < ids.count; i++) {
        struct bounds territory = object_territory(objects_get(&sim->objects, ids.items[i]));
        // A mitred corner reaches 1.42 radii.
        int32_t margin_mm = (traveller->agent.radius_mm + GAP_PLANNED) * 3 / 2;
        ARRAY_PUSH(traveller->patrols,
                   (struct nearby_patrol){ids.items[i], bounds_grown(territory, margin_mm)});
    }
    ARRAY_FREE(ids);
}

static bool walk(struct traveller *traveller, struct point3 from, struct point2 to,
                 point3_array *points)
{
    int64_t span_mm = llabs((int64_t)to.x - from.x) + llabs((int64_t)to.z - from.z);
    charge(traveller, WORK_WALK,
           (1 + span_mm / WALK_UNIT_MM) * (traveller->is_on_flat_ground ? 1 : UNEVEN_WALK_FACTOR));
    traveller->draped.count = 0;
    return point_in_limits(at_height(to, 0)) &&
           nav_walk(traveller->sim->nav, &traveller->agent, from, to, points);
}

bool traveller_sees(struct traveller *traveller, struct point3 from, struct point2 to)
{
    return walk(traveller, from, to, NULL);
}

static void add_draped(const struct traveller *traveller, trajectory *way)
{
    for (size_t i = 0; i < traveller->draped.count; i++) {
        trajectory_add(way, traveller->draped.items[i], NAV_NO_LINK, traveller->pace.speed_mm_s);
    }
}

bool traveller_walk(struct traveller *traveller, trajectory *way, struct point2 to)
{
    if (!walk(traveller, ARRAY_LAST(*way).at, to, &traveller->draped)) {
        return false;
    }
    add_draped(traveller, way);
    return true;
}

bool traveller_walk_to(struct traveller *traveller, trajectory *way, struct point3 to)
{
    if (!walk(traveller, ARRAY_LAST(*way).at, xz_of(to), &traveller->draped) ||
        abs(ARRAY_LAST(traveller->draped).y - to.y) >
            (traveller->is_on_flat_ground ? 0 : SAME_FLOOR_MM)) {
        return false;
    }
    // The leg was draped for an end on the ground, so it keeps to that until it is nearly there.
    point3_array *draped = &traveller->draped;
    struct point3 end = draped->items[--draped->count];
    struct point3 before = draped->count > 0 ? ARRAY_LAST(*draped) : ARRAY_LAST(*way).at;
    int64_t length_mm = xz_distance_mm(before, end);
    if (abs(end.y - to.y) > LEVEL_MM && length_mm > 2 * (int64_t)SAME_FLOOR_MM) {
        struct point3 nearly = point3_between(end, before, SAME_FLOOR_MM, length_mm);
        ARRAY_PUSH(*draped, nearly);
    }
    ARRAY_PUSH(*draped, to);
    add_draped(traveller, way);
    return true;
}

int64_t traveller_extra_mm(struct traveller *traveller, const struct timed_point *points,
                           size_t count)
{
    int64_t extra_mm = 0;
    for (size_t i = 1; i < count && traveller->has_costs; i++) {
        const struct point3 leg[] = {points[i - 1].at, points[i].at};
        const uint32_t links[] = {NAV_NO_LINK, points[i].link};
        extra_mm += nav_extra_cost_mm(traveller->sim->nav, traveller->agent.radius_mm, leg, links,
                                      COUNT_OF(leg));
        charge(traveller, WORK_WALK, 1);
    }
    return extra_mm;
}

int64_t traveller_surcharge_mm(struct traveller *traveller, const struct timed_point *way,
                               size_t count, const struct timed_point *other, size_t other_count)
{
    int64_t more_mm = traveller_extra_mm(traveller, way, count) -
                      traveller_extra_mm(traveller, other, other_count);
    return max_i64(more_mm - COST_SLACK_MM, 0);
}

bool traveller_may_cut_across(struct traveller *traveller, const struct timed_point *points,
                              size_t count)
{
    const struct timed_point ends[] = {points[0], {points[count - 1].at, .link = NAV_NO_LINK}};
    return traveller_surcharge_mm(traveller, ends, COUNT_OF(ends), points, count) == 0;
}

bool traveller_cut_across(struct traveller *traveller, trajectory *way,
                          const struct timed_point *points, size_t count)
{
    return traveller_may_cut_across(traveller, points, count) &&
           traveller_walk_to(traveller, way, points[count - 1].at);
}

static bool is_short_of(const trajectory *way, struct point3 from, struct point2 heading)
{
    return 3 * distance3_squared(from, ARRAY_LAST(*way).at) < 2 * dot(heading, heading);
}

// The same as traveller_advance, but it stops at the end of a link.
static bool advance_one_leg(struct traveller *traveller, trajectory *way, struct point2 to)
{
    if (traveller_walk(traveller, way, to)) {
        return true;
    }
    struct nav *nav = traveller->sim->nav;
    struct point3 from = ARRAY_LAST(*way).at;
    struct point2 heading = point2_sub(to, xz_of(from));
    if (!point_in_limits(at_height(to, 0)) || dot(heading, heading) == 0) {
        return false;
    }
    charge(traveller, WORK_WALK, 4);
    if (traveller_sees(traveller, from, xz_of(from))) {
        struct nav_hit hit = nav_cast_leg(nav, &traveller->agent, from, to);
        return hit.kind != NAV_HIT_NO_START && xz_distance_mm(from, hit.at) >= LEAST_ADVANCE_MM &&
               traveller_walk(traveller, way, xz_of(hit.at));
    }
    struct steering_ground ground = nav_steering_ground(nav, &traveller->agent);
    struct link_step step = link_steering_next(&ground, from, heading_scale(heading, HEADING_MM),
                                               fixed_sqrt(dot(heading, heading)));
    if (step.kind != LINK_STEP_ONWARD || point3_equal(step.to, from) ||
        pace_is_airborne(&traveller->pace, step.link)) {
        return false;
    }
    trajectory_add(way, step.to, step.link, pace_on_link(&traveller->pace, step.link));
    return true;
}

bool traveller_advance(struct traveller *traveller, trajectory *way, struct point2 to)
{
    struct point3 from = ARRAY_LAST(*way).at;
    struct point2 heading = point2_sub(to, xz_of(from));
    if (!advance_one_leg(traveller, way, to)) {
        return false;
    }
    if (ARRAY_LAST(*way).link == NAV_NO_LINK) {
        return true;
    }
    // A search would take a short step to a link's end for no step at all, and never get past it.
    for (int legs = 1; legs < ADVANCE_LEG_LIMIT && is_short_of(way, from, heading); legs++) {
        if (!advance_one_leg(traveller, way, point2_add(xz_of(ARRAY_LAST(*way).at), heading))) {
            break;
        }
    }
    return true;
}

int64_t traveller_takeoff_us(const struct traveller *traveller, const trajectory *way,
                             int64_t time_us)
{
    size_t next = trajectory_next(way, time_us);
    size_t first = next;
    while (first > 0 && first < way->count &&
           pace_is_airborne(&traveller->pace, way->items[first].link)) {
        first--;
    }
    return first < next ? way->items[first].time_us : time_us;
}

static void gather(struct traveller *traveller, struct reservation_query query,
                   void (*find)(const struct reservations *, struct reservation_query,
                                reservation_list *),
                   enum work work)
{
    if (!traveller->is_solid) {
        return;
    }
    size_t had = traveller->near.count;
    query.asker = traveller->character;
    query.bounds =
        bounds_grown(query.bounds, traveller->agent.radius_mm +
                                       traveller_clearance(traveller, GAP_PLANNED).gap_mm);
    find(&traveller->sim->characters.reservations, query, &traveller->near);
    charge(traveller, work, 1);
    charge(traveller, WORK_RESERVATION_FOUND, (int64_t)(traveller->near.count - had));
}

void traveller_gather(struct traveller *traveller, struct bounds ground, int64_t start_us,
                      int64_t end_us)
{
    struct reservation_query query = {ground, min_i64(start_us, FOREVER_US - 1), .end_us = end_us};
    traveller->near.count = 0;
    gather(traveller, query, reservations_find_stands, WORK_STAND_QUERY);
    if (start_us != FOREVER_US) {
        gather(traveller, query, reservations_find_strides, WORK_STRIDE_QUERY);
    }
}

void traveller_gather_strides(struct traveller *traveller, struct bounds ground, int64_t start_us)
{
    gather(traveller, (struct reservation_query){ground, start_us, .end_us = FOREVER_US},
           reservations_find_strides, WORK_STRIDE_QUERY);
}

static bool comes_before(const struct reservation *a, const struct reservation *b)
{
    return a->holder != b->holder ? a->holder->id < b->holder->id
                                  : a->stride.end_us < b->stride.end_us;
}

struct encounter traveller_meet_near(struct traveller *traveller, const struct stride *stride,
                                     struct clearance clearance)
{
    struct encounter first = {FOREVER_US, NULL};
    int64_t tests = 0;
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct reservation *other = traveller->near.items[i];
        if (other->stride.end_us <= stride->start_us || other->stride.start_us >= stride->end_us) {
            continue;
        }
        tests++;
        if (other->stride.start_us > first.time_us ||
            (traveller->takes_precedence && precedence_outranks(traveller, stride, other))) {
            continue;
        }
        int64_t time_us = stride_contact_us(stride, &other->stride, clearance);
        if (time_us < first.time_us ||
            (time_us == first.time_us && first.with && comes_before(other, first.with))) {
            first = (struct encounter){time_us, other};
        }
    }
    charge(traveller, WORK_STRIDE_TEST, tests + (int64_t)traveller->near.count / 16);
    return first;
}

const struct reservation *traveller_meet_in_flight(struct traveller *traveller,
                                                   struct timed_point from, struct timed_point to,
                                                   struct clearance clearance, struct stride *body)
{
    int32_t radius_mm = traveller->agent.radius_mm;
    const struct reservation *first = NULL;
    clearance.is_strict = true;
    for (int64_t i = flight_body_count(from, to, radius_mm); i-- > 0 && !first;) {
        *body = flight_body(from, to, radius_mm, i);
        charge(traveller, WORK_STRIDE_TEST, (int64_t)traveller->near.count);
        for (size_t j = 0; j < traveller->near.count; j++) {
            const struct reservation *other = traveller->near.items[j];
            if (!reservation_is_stand(other) && (!first || comes_before(other, first)) &&
                stride_contact_us(body, &other->stride, clearance) != FOREVER_US) {
                first = other;
            }
        }
    }
    return first;
}

static struct encounter meet_stride(struct traveller *traveller, struct stride stride,
                                    struct clearance clearance)
{
    traveller_gather(traveller, bounds_grown(stride_bounds(&stride), -stride.radius_mm),
                     stride.start_us, stride.end_us);
    return traveller_meet_near(traveller, &stride, clearance);
}

struct encounter traveller_meet(struct traveller *traveller, const trajectory *way,
                                int64_t start_us, int64_t end_us, enum gap gap)
{
    struct clearance clearance = traveller_clearance(traveller, gap);
    int64_t longest_mm = reservations_stride_mm(&traveller->sim->characters.reservations);
    struct encounter first = {FOREVER_US, NULL};
    start_us = max_i64(start_us, way->items[0].time_us);
    end_us = traveller->is_solid ? min_i64(end_us, trajectory_end_us(way)) : start_us;
    for (size_t next = trajectory_next(way, start_us); start_us < end_us && !first.with; next++) {
        struct timed_point from = way->items[next - 1];
        struct timed_point to = way->items[next];
        int64_t each_us = stride_duration_us(from, to, longest_mm);
        int64_t last_us = min_i64(to.time_us, end_us);
        if (start_us == from.time_us && pace_is_airborne(&traveller->pace, to.link)) {
            struct stride body;
            struct timed_point takeoff = {
                from.at, .time_us = traveller_takeoff_us(traveller, way, from.time_us)};
            traveller_gather(traveller, bounds_of(xz_of(from.at), xz_of(to.at)), takeoff.time_us,
                             to.time_us);
            first.with = traveller_meet_in_flight(traveller, takeoff, to, clearance, &body);
            first.time_us = first.with ? start_us : FOREVER_US;
        }
        while (start_us < last_us && !first.with) {
            int64_t until_us = min_i64(start_us + each_us, last_us);
            first = meet_stride(
                traveller, stride_of_leg(from, to, start_us, until_us, traveller->agent.radius_mm),
                clearance);
            start_us = until_us;
        }
    }
    return first;
}

struct encounter traveller_meet_standing(struct traveller *traveller, struct timed_point stand,
                                         enum gap gap)
{
    return meet_stride(
        traveller, stride_standing(stand.at, stand.time_us, FOREVER_US, traveller->agent.radius_mm),
        traveller_clearance(traveller, gap));
}

bool traveller_is_crowded(struct traveller *traveller, struct timed_point stand,
                          int64_t duration_us, enum gap gap)
{
    struct clearance clearance = traveller_clearance(traveller, gap);
    clearance.is_strict = true;
    struct stride stride = stride_standing(stand.at, stand.time_us, stand.time_us + duration_us,
                                           traveller->agent.radius_mm);
    return meet_stride(traveller, stride, clearance).with != NULL;
}

size_t traveller_count_patrols(const struct traveller *traveller, struct bounds ground)
{
    size_t found = 0;
    for (size_t i = 0; i < traveller->patrols.count; i++) {
        found += bounds_meet(traveller->patrols.items[i].reach, ground);
    }
    charge(traveller, WORK_OBJECT_SKIPPED, (int64_t)traveller->patrols.count / 8);
    return found;
}

static void set_probe(struct traveller *traveller, struct timed_point from, struct timed_point to)
{
    struct point3 points[] = {from.at, to.at};
    struct motion_spec probe = {from.time_us / US_PER_MS, 1, points, 1};
    if (!point3_equal(from.at, to.at)) {
        int64_t duration_us = max_i64(to.time_us - from.time_us, 1);
        int64_t slowest_us = motion_leg_duration_us(from.at, to.at, 1);
        probe.speed_mm_s = (int32_t)clamp_i64((slowest_us + duration_us / 2) / duration_us, 1,
                                              MOTION_SPEED_LIMIT_MM_S);
        probe.count = 2;
    }
    motion_set_path(&traveller->probe, probe);
}

static int64_t patrol_contact_ms(struct traveller *traveller, uint32_t id, int64_t until_ms)
{
    struct sim *sim = traveller->sim;
    struct mover mover = object_mover(objects_get(&sim->objects, id));
    struct contact_agent agent = {&traveller->probe, traveller->agent.radius_mm,
                                  sim->world->height_mm};
    charge(traveller, WORK_CONTACT_TEST, object_contact_tests(mover.obstacle.shape));
    return contact_first_ms(&sim->scratch.outline, &agent, &mover, traveller->probe.start_ms,
                            until_ms);
}

int64_t traveller_patrol_us(struct traveller *traveller, struct timed_point from,
                            struct timed_point to)
{
    struct bounds ground = bounds_of(xz_of(from.at), xz_of(to.at));
    int64_t until_ms = to.time_us == FOREVER_US ? CONTACT_NEVER : ceil_ms(to.time_us);
    int64_t first_ms = CONTACT_NEVER;
    bool has_probe = false;
    charge(traveller, WORK_OBJECT_SKIPPED, (int64_t)traveller->patrols.count / 8);
    for (size_t i = 0; i < traveller->patrols.count; i++) {
        if (!bounds_meet(traveller->patrols.items[i].reach, ground)) {
            continue;
        }
        if (!has_probe) {
            set_probe(traveller, from, to);
            has_probe = true;
        }
        first_ms = min_i64(first_ms, patrol_contact_ms(traveller, traveller->patrols.items[i].id,
                                                       min_i64(until_ms, first_ms)));
    }
    return first_ms == CONTACT_NEVER ? FOREVER_US : max_i64(first_ms * US_PER_MS, from.time_us);
}

int64_t traveller_patrol_on_us(struct traveller *traveller, const trajectory *way, int64_t start_us,
                               int64_t end_us)
{
    int64_t first_us = FOREVER_US;
    for (size_t i = 1; traveller->patrols.count > 0 && i < way->count && first_us == FOREVER_US;
         i++) {
        int64_t from_us = max_i64(way->items[i - 1].time_us, start_us);
        int64_t until_us = min_i64(way->items[i].time_us, end_us);
        if (from_us < until_us) {
            first_us = traveller_patrol_us(traveller, trajectory_at(way, from_us),
                                           trajectory_at(way, until_us));
        }
    }
    return first_us;
}

int64_t traveller_patrol_standing_us(struct traveller *traveller, struct timed_point stand)
{
    return traveller_patrol_us(traveller, stand,
                               (struct timed_point){stand.at, .time_us = FOREVER_US});
}
