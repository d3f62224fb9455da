// The `paint` edit: who must plan again, and who is pushed off the cells that it blocks.
#include "sim/core/events.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/push.h"
#include "sim/requests/requests.h"

static bool has_yet_to_cross(const struct character *character, int64_t now_ms, struct bounds box)
{
    const path_queue *paths = &character->paths;
    for (size_t i = 0; i < paths->count; i++) {
        if (path_queue_until_ms(paths, i) > now_ms && path_meets(&paths->items[i], now_ms, box)) {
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
        if (character->owner != SIM_NOBODY && !character->is_evicted &&
            bounds_hold(bounds_grown(area, character->replicated.radius_mm - 1),
                        xz_of(path_queue_position(&character->paths, sim->now_ms)))) {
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
    emit_message(sim, SIM_EVERYONE, (struct message){MESSAGE_CELLS, .cells = cells});
    if (cells.cost > 0) {
        openings_announce(sim, EVERYWHERE);
    }
    // Each is pushed by its own timer, so that a large crowd takes its turns.
    for (size_t i = 0; i < evictions->count; i++) {
        struct character *character = evictions->items[i].character;
        character->is_evicted = true;
        character->exit = evictions->items[i].exit;
        character->check_ms = sim->now_ms;
        characters_schedule(&sim->characters, character);
    }
    for (size_t i = 0; i < near->count; i++) {
        struct bounds box = bounds_grown(cells.area, near->items[i]->replicated.radius_mm);
        if (!near->items[i]->is_evicted && has_yet_to_cross(near->items[i], sim->now_ms, box)) {
            response_on_closure(sim, near->items[i], box);
        }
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

bool request_check_paint(const struct sim *sim, const struct sim_input *input,
                         struct message_cells *cells)
{
    struct error error;
    if (!nav_find_cells(sim->nav, &cells->area, &error)) {
        return refuse_request(sim, input, REFUSAL_INVALID, "%s", error.text);
    }
    return sim->paints.list.count < SIM_PAINT_LIMIT ||
           count_uncovered(&sim->paints, cells->area) < SIM_PAINT_LIMIT ||
           refuse_request(sim, input, REFUSAL_LIMIT,
                          "at most %d repaints may show at once; cover some with a larger one",
                          SIM_PAINT_LIMIT);
}

bool request_paint(struct sim *sim, const struct sim_input *input)
{
    struct message_cells cells = input->message->cells;
    struct error error;
    if (!request_check_paint(sim, input, &cells)) {
        return false;
    }
    struct scratch *scratch = &sim->scratch;
    tile_set_clear(&scratch->tiles);
    tile_set_add_bounds(&scratch->tiles, cells.area);
    characters_near(&sim->characters, &scratch->tiles, &scratch->characters);
    eviction_list evictions = {0};
    if (cells.cost == 0) {
        find_evictions(sim, &scratch->characters, cells.area, &evictions);
    }
    bool is_painted = nav_paint(sim->nav, cells.area, cells.cost, &error);
    if (is_painted) {
        announce(sim, cells, &scratch->characters, &evictions);
    }
    ARRAY_FREE(evictions);
    return is_painted || refuse_request(sim, input, REFUSAL_LIMIT, "%s", error.text);
}
