#include "sim/core/events.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/movement.h"
#include "sim/movement/push.h"
#include "sim/requests/requests.h"

#include <assert.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    MARK_RADIUS_MM = 250,
    MARK_HEIGHT_MM = 500,
    FENCE_WIDTH_MM = 10,
    // Far more than any server admits.
    PEER_NUMBER_LIMIT = 1 << 20,
    // How many of a peer's characters go when it does. Any more are removed as time allows.
    EXIT_AT_ONCE = 1000,
};

static bool prepare_radii(struct sim *sim, struct error *error)
{
    for (size_t i = 0; i < sim->world->radii_mm.count; i++) {
        int32_t radius_mm = sim_usable_radius_mm(sim->world->radii_mm.items[i]);
        if (!nav_prepare(sim->nav, radius_mm, error)) {
            return false;
        }
        ARRAY_PUSH(sim->radii_mm, radius_mm);
        ARRAY_PUSH(sim->spawns, (struct spawns){0});
        spawns_init(&ARRAY_LAST(sim->spawns), sim->world, sim->nav, radius_mm);
    }
    return true;
}

// glibc sets small freed blocks aside and merges them all in one go. After a large herd has left,
// that takes 20 ms.
static void merge_blocks_as_they_are_freed(void)
{
#ifdef M_MXFAST
    mallopt(M_MXFAST, 0);
#endif
}

struct sim *sim_create(const struct world *world, struct nav *nav, struct sim_options options,
                       struct error *error)
{
    merge_blocks_as_they_are_freed();
    struct sim *sim = memory_alloc(1, sizeof *sim);
    sim->world = world;
    sim->nav = nav;
    sim->options = options;
    sim->now_ms = options.start_ms;
    sim->searches.nav = nav;
    if (!prepare_radii(sim, error)) {
        sim_destroy(sim);
        return NULL;
    }
    sim->mark_shape = shape_create_cylinder(MARK_RADIUS_MM, MARK_HEIGHT_MM, error);
    sim->fence_shape =
        shape_create_box((struct point3){FENCE_WIDTH_MM, MARK_HEIGHT_MM, FENCE_WIDTH_MM}, error);
    assert(sim->mark_shape && sim->fence_shape);
    objects_init(&sim->objects, world, nav);
    return sim;
}

static void finish_scratch(struct scratch *scratch)
{
    tile_set_finish(&scratch->tiles);
    ARRAY_FREE(scratch->objects);
    ARRAY_FREE(scratch->characters);
    outline_finish(&scratch->outline);
    nav_path_finish(&scratch->path);
    ARRAY_FREE(scratch->points);
    ARRAY_FREE(scratch->extras);
    ARRAY_FREE(scratch->closed_links);
    walk_finish(&scratch->route);
    walk_finish(&scratch->passage);
    walk_finish(&scratch->detour);
    walk_finish(&scratch->onward);
    walk_finish(&scratch->same_side);
    walk_finish(&scratch->pause);
    walk_finish(&scratch->probe);
    itinerary_finish(&scratch->stages);
    batch_reader_destroy(scratch->reader);
}

void sim_destroy(struct sim *sim)
{
    if (!sim) {
        return;
    }
    for (size_t i = 0; i < sim->spawns.count; i++) {
        spawns_finish(&sim->spawns.items[i]);
    }
    for (size_t i = 0; i < sim->peers.count; i++) {
        ARRAY_FREE(sim->peers.items[i].characters);
    }
    ARRAY_FREE(sim->radii_mm);
    ARRAY_FREE(sim->spawns);
    ARRAY_FREE(sim->peers);
    ARRAY_FREE(sim->closed_links);
    ARRAY_FREE(sim->paints.list);
    ARRAY_FREE(sim->waiters);
    ARRAY_FREE(sim->ownerless);
    searches_finish(&sim->searches);
    roster_finish(&sim->roster);
    offline_characters_finish(&sim->offline_characters);
    objects_finish(&sim->objects);
    shape_release(sim->mark_shape);
    shape_release(sim->fence_shape);
    finish_scratch(&sim->scratch);
    free(sim);
}

bool sim_radius_index(const struct sim *sim, const struct sim_input *input, int32_t radius_mm,
                      size_t *index)
{
    int32_t wanted_mm = radius_mm != 0 ? radius_mm : sim->world->default_radius_mm;
    for (*index = 0; *index < sim->radii_mm.count; (*index)++) {
        if (sim->radii_mm.items[*index] >= wanted_mm) {
            return true;
        }
    }
    return refuse(sim, input, REFUSAL_LIMIT,
                  "a radius of %.10g m is over the largest of the world's \"radii\", %.10g m",
                  wanted_mm / 1000.0, ARRAY_LAST(sim->radii_mm) / 1000.0);
}

static void pass_time(struct sim *sim, int64_t time_ms)
{
    if (time_ms > sim->now_ms) {
        workload_pass_time(&sim->workload, time_ms - sim->now_ms);
        sim->now_ms = time_ms;
    }
}

static bool is_ownerless(const struct character *character)
{
    return character && !character->shown && character->owner == SIM_NOBODY;
}

// A busy simulation fires only the timers whose deadlines have come.
static void fire_timer(struct sim *sim)
{
    bool is_busy = workload_ready_ms(&sim->workload) > sim->now_ms;
    struct timer timer = timers_first(is_busy ? &sim->roster.deadlines : &sim->roster.timers);
    bool is_due = timer.due_ms <= sim->now_ms;
    struct character *character =
        is_due ? sim->roster.by_slot.items[timer.item]
               : roster_find(&sim->roster, sim->ownerless.items[--sim->ownerless.count]);
    workload_begin_timer(&sim->workload);
    if (is_ownerless(character)) {
        request_dismiss(sim, character, false);
    } else if (is_due) {
        guard_wake(sim, character);
    }
    workload_end_timer(&sim->workload, sim->now_ms);
}

static void advance(struct sim *sim, int64_t time_ms)
{
    while (sim_next_due_ms(sim) <= max_i64(time_ms, sim->now_ms)) {
        pass_time(sim, sim_next_due_ms(sim));
        fire_timer(sim);
    }
    pass_time(sim, time_ms);
}

static void enter_peer(struct sim *sim, const struct sim_input *input)
{
    while (sim->peers.count <= input->peer) {
        ARRAY_PUSH(sim->peers, (struct peer){0});
    }
    struct peer *peer = &sim->peers.items[input->peer];
    assert(!peer->present);
    peer->present = true;
    peer->rights = input->rights;
}

static void exit_peer(struct sim *sim, uint32_t number)
{
    struct peer *peer = &sim->peers.items[number];
    offline_characters_keep(sim, number);
    searches_cancel_peer(&sim->searches, number);
    // This only writes to each character, which is quick even when none is in the cache.
    size_t rank = 0;
    for (size_t i = EXIT_AT_ONCE; i < peer->characters.count; i++) {
        roster_find_next(&sim->roster, peer->characters.items[i], &rank)->owner = SIM_NOBODY;
        ARRAY_PUSH(sim->ownerless, peer->characters.items[i]);
    }
    size_t count = (size_t)min_i64((int64_t)peer->characters.count, EXIT_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
        roster_find(&sim->roster, peer->characters.items[i])->owed_request = 0;
    }
    for (size_t i = 0; i < count; i++) {
        struct character *character = roster_find(&sim->roster, peer->characters.items[i]);
        if (character->shown) {
            character->owner = SIM_NOBODY;
        } else {
            request_dismiss(sim, character, false);
        }
    }
    ARRAY_FREE(peer->characters);
    peer->present = false;
}

static void handle_request(struct sim *sim, const struct sim_input *input)
{
    switch (input->message->type) {
    case MESSAGE_JOIN:
        request_join(sim, input);
        break;
    case MESSAGE_LEAVE:
    case MESSAGE_MOVE:
    case MESSAGE_STEER:
    case MESSAGE_STOP:
    case MESSAGE_SPEED:
    case MESSAGE_TELEPORT:
    case MESSAGE_FOLLOW:
    case MESSAGE_SET_DATA:
        request_command(sim, input);
        break;
    case MESSAGE_COLLISION:
    case MESSAGE_BUMP:
        request_report(sim, input);
        break;
    case MESSAGE_PUT:
    case MESSAGE_REMOVE:
    case MESSAGE_SET_EDGE:
    case MESSAGE_PAINT:
        if (request_edit(sim, input)) {
            advance(sim, sim->now_ms);
            tell_done(sim, input->peer, input->message->request);
        }
        break;
    case MESSAGE_FIND_NEAREST:
    case MESSAGE_CAST:
    case MESSAGE_FIND_RANDOM:
    case MESSAGE_FIND_ROUTE:
        request_query(sim, input);
        break;
    case MESSAGE_PLAY:
    case MESSAGE_SEEK:
    case MESSAGE_SKIP:
        refuse(sim, input, REFUSAL_INVALID, "`%s` is for a recording, and this server is live",
               message_type_name(input->message->type));
        break;
    default:
        refuse(sim, input, REFUSAL_INVALID, "`%s` is not a request",
               message_type_name(input->message->type));
    }
}

static void end_search(struct sim *sim, uint64_t plan)
{
    struct search_purpose purpose;
    enum nav_request_kind kind = NAV_FIND_PATH;
    if (!searches_take(&sim->searches, plan, &purpose, &kind, &sim->scratch.path)) {
        return;
    }
    if (purpose.character == 0) {
        request_answer_query(sim, purpose.peer, purpose.request, kind);
    } else if (kind == NAV_FIND_PATH) {
        pilot_searched(sim, roster_find(&sim->roster, purpose.character), purpose);
    } else {
        push_end_search(sim, roster_find(&sim->roster, purpose.character), kind);
    }
}

void sim_apply(struct sim *sim, const struct sim_input *input)
{
    advance(sim, input->time_ms);
    workload_begin_input(&sim->workload);
    switch (input->kind) {
    case SIM_INPUT_TIME:
        return;
    case SIM_INPUT_ENTER:
        enter_peer(sim, input);
        break;
    case SIM_INPUT_EXIT:
        exit_peer(sim, input->peer);
        break;
    case SIM_INPUT_REQUEST:
        assert(input->peer < sim->peers.count && sim->peers.items[input->peer].present);
        handle_request(sim, input);
        break;
    case SIM_INPUT_SEARCHED:
        end_search(sim, input->plan);
        break;
    case SIM_INPUT_CHANGE:
        request_change(sim, input);
        break;
    default:
        request_authority(sim, input);
    }
    advance(sim, sim->now_ms);
}

bool sim_has_peer(const struct sim *sim, uint32_t peer)
{
    return peer < sim->peers.count && sim->peers.items[peer].present;
}

bool sim_has_radius(const struct sim *sim, int32_t radius_mm)
{
    bool found = false;
    for (size_t i = 0; i < sim->radii_mm.count; i++) {
        found = found || sim->radii_mm.items[i] == radius_mm;
    }
    return found;
}

bool sim_fits(const struct sim *sim, const struct sim_input *input)
{
    if (input->kind == SIM_INPUT_ENTER) {
        return input->peer < PEER_NUMBER_LIMIT && !sim_has_peer(sim, input->peer);
    }
    bool needs_peer = input->kind == SIM_INPUT_EXIT || input->kind == SIM_INPUT_REQUEST;
    return input->kind == SIM_INPUT_TIME || input->kind == SIM_INPUT_SEARCHED ||
           sim_has_peer(sim, input->peer) || (!needs_peer && input->peer == SIM_NOBODY);
}

bool sim_is_edit(const struct sim *sim, const struct sim_input *input)
{
    if (input->kind != SIM_INPUT_REQUEST || !sim->peers.items[input->peer].rights.edit) {
        return false;
    }
    enum message_type type = input->message->type;
    return type == MESSAGE_PUT || type == MESSAGE_REMOVE || type == MESSAGE_SET_EDGE ||
           type == MESSAGE_PAINT;
}

uint32_t sim_vacant_peer(const struct sim *sim)
{
    uint32_t peer = 0;
    while (sim_has_peer(sim, peer)) {
        peer++;
    }
    return peer;
}

uint64_t sim_work(struct sim *sim, int64_t budget_steps)
{
    return searches_work(&sim->searches, budget_steps);
}

int64_t sim_next_due_ms(const struct sim *sim)
{
    int64_t due_ms =
        sim->ownerless.count > 0 ? sim->now_ms : timers_first(&sim->roster.timers).due_ms;
    return min_i64(max_i64(due_ms, workload_ready_ms(&sim->workload)),
                   timers_first(&sim->roster.deadlines).due_ms);
}

struct sim_counts sim_counts(const struct sim *sim)
{
    return (struct sim_counts){
        .characters = sim->roster.count,
        .objects = sim->objects.by_name.count,
        .searches = sim->searches.running.count + sim->searches.queued.count,
        .steps = sim->workload.total_ns / NS_PER_US,
    };
}

const uint32_t *sim_owned(const struct sim *sim, uint32_t peer, size_t *count)
{
    *count = sim->peers.items[peer].characters.count;
    return sim->peers.items[peer].characters.items;
}

bool sim_is_steering(const struct sim *sim, uint32_t id)
{
    const struct character *character = roster_find(&sim->roster, id);
    return character && !character->shown && character->intent == INTENT_STEER;
}

uint32_t sim_path_at(const struct sim *sim, uint32_t id, int64_t time_ms, struct motion *motion)
{
    const struct character *character = roster_find(&sim->roster, id);
    if (!character || character->walks.count == 0) {
        return 0;
    }
    const struct walk *walk = itinerary_at(&character->walks, time_ms);
    motion_set_path(motion, motion_plan_of(&walk->motion));
    return walk->seq;
}

const char *sim_object_name(const struct sim *sim, uint32_t id)
{
    const struct object *object = objects_get(&sim->objects, id);
    return object ? object->name : NULL;
}

bool sim_pose_of(const struct sim *sim, uint32_t id, struct sim_pose *sighting)
{
    const struct character *character = roster_find(&sim->roster, id);
    if (character) {
        *sighting = (struct sim_pose){itinerary_position(&character->walks, sim->now_ms),
                                      character->radius_mm, character->pinned};
    }
    return character != NULL;
}
