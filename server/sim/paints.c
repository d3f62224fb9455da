#include "sim/paints.h"

#include "sim/guard.h"
#include "sim/pilot.h"
#include "sim/tell.h"

// A segment that meets a rectangle's bounds misses it only if all four corners lie to one side.
static bool segment_meets(struct point2 a, struct point2 b, struct bounds box)
{
    int sides = sign_of(turn(a, b, box.min)) + sign_of(turn(a, b, box.max)) +
                sign_of(turn(a, b, (struct point2){box.min.x, box.max.z})) +
                sign_of(turn(a, b, (struct point2){box.max.x, box.min.z}));
    return bounds_meet(bounds_of(a, b), box) && abs(sides) < 4;
}

static bool walk_meets(const struct walk *walk, int64_t from_ms, struct bounds box)
{
    const point3_array *points = &walk->motion.points;
    struct point2 at = plan_of(motion_position(&walk->motion, from_ms));
    for (size_t i = walk_next_point(walk, from_ms); i < points->count; i++) {
        if (segment_meets(at, plan_of(points->items[i]), box)) {
            return true;
        }
        at = plan_of(points->items[i]);
    }
    return false;
}

bool paints_meet_walk(const struct paints *paints, uint64_t after_number, const struct walk *walk,
                      int32_t radius_mm)
{
    for (size_t i = paints->list.count; i-- > 0 && paints->list.items[i].number > after_number;) {
        if (walk_meets(walk, walk->motion.start_ms,
                       bounds_grown(paints->list.items[i].cells.area, radius_mm))) {
            return true;
        }
    }
    return false;
}

static bool has_yet_to_cross(const struct character *character, int64_t now_ms, struct bounds box)
{
    const itinerary *walks = &character->walks;
    for (size_t i = 0; i < walks->count; i++) {
        if (itinerary_until_ms(walks, i) > now_ms && walk_meets(&walks->items[i], now_ms, box)) {
            return true;
        }
    }
    return false;
}

static void react(struct sim *sim, struct character *character, struct message_cells cells)
{
    struct bounds box = bounds_grown(cells.area, character->radius_mm);
    struct point2 at = plan_of(itinerary_position(&character->walks, sim->now_ms));
    if (cells.cost == 0 && bounds_hold(bounds_grown(box, -1), at)) {
        struct point2 size = point2_sub(box.max, box.min);
        guard_push(sim, character, (int32_t)min_i64(size.x, size.z));
    } else if (has_yet_to_cross(character, sim->now_ms, box)) {
        enum path_reason reason = character->search ? character->search_reason : REASON_BLOCKED;
        pilot_replan(sim, character, pilot_departure(character, reason, sim->now_ms));
    }
}

static size_t count_uncovered(const struct paints *paints, struct bounds area)
{
    size_t count = 0;
    for (size_t i = 0; i < paints->list.count; i++) {
        count += !bounds_cover(area, paints->list.items[i].cells.area);
    }
    return count;
}

void paints_record(struct paints *paints, struct message_cells cells)
{
    size_t kept = 0;
    for (size_t i = 0; i < paints->list.count; i++) {
        if (!bounds_cover(cells.area, paints->list.items[i].cells.area)) {
            paints->list.items[kept++] = paints->list.items[i];
        }
    }
    paints->list.count = kept;
    paints->last_number++;
    ARRAY_PUSH(paints->list, (struct paint){cells, paints->last_number});
}

bool paints_check(const struct sim *sim, const struct sim_input *input, struct message_cells *cells)
{
    struct error error;
    if (!nav_find_cells(sim->nav, &cells->area, &error)) {
        return refuse(sim, input, REFUSAL_INVALID, "%s", error.text);
    }
    return sim->paints.list.count < SIM_PAINT_LIMIT ||
           count_uncovered(&sim->paints, cells->area) < SIM_PAINT_LIMIT ||
           refuse(sim, input, REFUSAL_LIMIT,
                  "at most %d repaints may show at once; cover some with a larger one",
                  SIM_PAINT_LIMIT);
}

bool paints_apply(struct sim *sim, const struct sim_input *input)
{
    struct message_cells cells = input->message->cells;
    struct error error;
    if (!paints_check(sim, input, &cells)) {
        return false;
    }
    if (!nav_paint(sim->nav, cells.area, cells.cost, &error)) {
        return refuse(sim, input, REFUSAL_LIMIT, "%s", error.text);
    }
    paints_record(&sim->paints, cells);
    tell(sim, SIM_EVERYONE, (struct message){MESSAGE_CELLS, .cells = cells});
    if (cells.cost > 0) {
        guard_opening(sim);
    }
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_bounds(&scratch->tiles, cells.area);
    character_list near = {0};
    roster_near_in_order(&sim->roster, &scratch->tiles, &near);
    for (size_t i = 0; i < near.count; i++) {
        react(sim, near.items[i], cells);
    }
    ARRAY_FREE(near);
    return true;
}

void paints_show(const struct sim *sim, uint32_t peer)
{
    for (size_t i = 0; i < sim->paints.list.count; i++) {
        tell(sim, peer, (struct message){MESSAGE_CELLS, .cells = sim->paints.list.items[i].cells});
    }
}
