#include "sim/core/paints.h"

#include "sim/core/events.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/push.h"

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

bool paints_meet_bounds(const struct paints *paints, uint64_t after_number, struct bounds bounds)
{
    for (size_t i = paints->list.count; i-- > 0 && paints->list.items[i].number > after_number;) {
        if (bounds_meet(paints->list.items[i].cells.area, bounds)) {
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

// A character that stands on cells which are about to be blocked, and where it will go.
struct eviction {
    struct character *character;
    struct point3 exit;
};

typedef ARRAY(struct eviction) eviction_list;

static int compare_evictions(const void *left, const void *right)
{
    uint32_t a = ((const struct eviction *)left)->character->id;
    uint32_t b = ((const struct eviction *)right)->character->id;
    return (a > b) - (a < b);
}

static void find_evictions(struct sim *sim, const character_list *near, struct bounds area,
                           eviction_list *evictions)
{
    for (size_t i = 0; i < near->count; i++) {
        struct character *character = near->items[i];
        if (character->owner != SIM_NOBODY &&
            bounds_hold(bounds_grown(area, character->radius_mm - 1),
                        plan_of(itinerary_position(&character->walks, sim->now_ms)))) {
            ARRAY_PUSH(*evictions, (struct eviction){.character = character});
        }
    }
    if (evictions->count > 1) {
        qsort(evictions->items, evictions->count, sizeof *evictions->items, compare_evictions);
    }
    for (size_t i = 0; i < evictions->count; i++) {
        struct eviction *eviction = &evictions->items[i];
        eviction->exit = push_find_exit_from_cells(sim, eviction->character, area);
    }
}

static void announce(struct sim *sim, struct message_cells cells, const character_list *near,
                     const eviction_list *evictions)
{
    paints_record(&sim->paints, cells);
    tell(sim, SIM_EVERYONE, (struct message){MESSAGE_CELLS, .cells = cells});
    if (cells.cost > 0) {
        openings_announce(sim, EVERYWHERE);
    }
    for (size_t i = 0; i < near->count; i++) {
        struct bounds box = bounds_grown(cells.area, near->items[i]->radius_mm);
        if (has_yet_to_cross(near->items[i], sim->now_ms, box)) {
            guard_closure(sim, near->items[i], box);
        }
    }
    for (size_t i = 0; i < evictions->count; i++) {
        push_to(sim, evictions->items[i].character, evictions->items[i].exit);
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
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_bounds(&scratch->tiles, cells.area);
    roster_near(&sim->roster, &scratch->tiles, &scratch->characters);
    eviction_list evictions = {0};
    if (cells.cost == 0) {
        find_evictions(sim, &scratch->characters, cells.area, &evictions);
    }
    bool is_painted = nav_paint(sim->nav, cells.area, cells.cost, &error);
    if (is_painted) {
        announce(sim, cells, &scratch->characters, &evictions);
    }
    ARRAY_FREE(evictions);
    return is_painted || refuse(sim, input, REFUSAL_LIMIT, "%s", error.text);
}

void paints_show(const struct sim *sim, uint32_t peer)
{
    for (size_t i = 0; i < sim->paints.list.count; i++) {
        tell(sim, peer, (struct message){MESSAGE_CELLS, .cells = sim->paints.list.items[i].cells});
    }
}
