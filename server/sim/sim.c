#include "sim/core/events.h"
#include "sim/core/planner_sync.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/movement.h"
#include "sim/movement/push.h"
#include "sim/requests/requests.h"
#include "sim/state/authority.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

enum {
    MARKER_RADIUS_MM = 250,
    MARKER_HEIGHT_MM = 500,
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
    reservations_init(&sim->characters.reservations, ARRAY_LAST(sim->radii_mm));
    sim->marker_shape = shape_create_cylinder(MARKER_RADIUS_MM, MARKER_HEIGHT_MM, error);
    sim->fence_shape =
        shape_create_box((struct point3){FENCE_WIDTH_MM, MARKER_HEIGHT_MM, FENCE_WIDTH_MM}, error);
    assert(sim->marker_shape && sim->fence_shape);
    object_index_load_world(sim);
    planner_sync_all(sim);
    return sim;
}

static void finish_scratch(struct scratch *scratch)
{
    tile_set_finish(&scratch->tiles);
    ARRAY_FREE(scratch->objects);
    ARRAY_FREE(scratch->characters);
    outline_finish(&scratch->outline);
    path_finish(&scratch->probe);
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
    hash_map_finish(&sim->steerers, NULL);
    searches_finish(&sim->searches);
    characters_finish(&sim->characters);
    offline_characters_finish(&sim->offline_characters);
    objects_finish(&sim->objects);
    object_index_finish(&sim->object_index);
    shape_release(sim->marker_shape);
    shape_release(sim->fence_shape);
    finish_scratch(&sim->scratch);
    free(sim);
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
    return character && !character->is_ghost && character->owner == SIM_NOBODY;
}

// A busy simulation fires only the timers whose deadlines have come.
static void fire_timer(struct sim *sim)
{
    bool is_busy = workload_is_busy(&sim->workload, sim->now_ms);
    struct timer timer =
        timers_first(is_busy ? &sim->characters.deadlines : &sim->characters.timers);
    bool is_due = timer.due_ms <= sim->now_ms;
    struct character *character =
        is_due ? sim->characters.by_slot.items[timer.item]
               : characters_find(&sim->characters, sim->ownerless.items[--sim->ownerless.count]);
    workload_begin_timer(&sim->workload);
    if (is_ownerless(character)) {
        request_remove_character(sim, character, false);
    } else if (is_due) {
        response_on_timer(sim, character);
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
    assert(!peer->present || peer->rights.is_persistent);
    peer->present = true;
    peer->rights = input->rights;
}

// Nobody else would stop the characters that a host has been steering for their owners.
static void stop_steered(struct sim *sim, uint32_t host)
{
    index_array ids = sim_steered_for_others(sim, host);
    for (size_t i = 0; i < ids.count; i++) {
        struct message stop = {MESSAGE_STOP, .command.character = ids.items[i]};
        request_command(sim,
                        &(struct sim_input){SIM_INPUT_REQUEST, .peer = host, .message = &stop});
    }
    ARRAY_FREE(ids);
    steerers_forget_peer(sim, host);
}

static void exit_peer(struct sim *sim, uint32_t number)
{
    struct peer *peer = &sim->peers.items[number];
    stop_steered(sim, number);
    offline_characters_keep(sim, number);
    movement_forget_peer(sim, number);
    searches_cancel_peer(&sim->searches, number);
    // This only writes to each character, which is quick even when none is in the cache.
    size_t rank = 0;
    for (size_t i = EXIT_AT_ONCE; i < peer->characters.count; i++) {
        characters_find_next(&sim->characters, peer->characters.items[i], &rank)->owner =
            SIM_NOBODY;
        ARRAY_PUSH(sim->ownerless, peer->characters.items[i]);
    }
    size_t count = (size_t)min_i64((int64_t)peer->characters.count, EXIT_AT_ONCE);
    for (size_t i = 0; i < count; i++) {
        struct character *character = characters_find(&sim->characters, peer->characters.items[i]);
        if (character->is_ghost) {
            character->owner = SIM_NOBODY;
        } else {
            request_remove_character(sim, character, false);
        }
    }
    ARRAY_FREE(peer->characters);
    peer->present = false;
}

static void handle_command(struct sim *sim, const struct sim_input *input)
{
    request_command(sim, input);
    const struct character *character =
        input->message->type == MESSAGE_STEER
            ? characters_find(&sim->characters, input->message->command.character)
            : NULL;
    if (character && (character->owner == input->peer || sim_is_host(sim, input->peer))) {
        steerers_note(sim, character, input->peer);
    }
}

static void handle_request(struct sim *sim, const struct sim_input *input)
{
    const char *name = message_type_name(input->message->type);
    switch (message_class_of(input->message->type)) {
    case CLASS_JOIN:
        request_join(sim, input);
        break;
    case CLASS_COMMAND:
        handle_command(sim, input);
        break;
    case CLASS_REPORT:
        request_report(sim, input);
        break;
    case CLASS_EDIT:
        if (request_edit(sim, input)) {
            advance(sim, sim->now_ms);
            emit_done(sim, input->peer, input->message->request);
        }
        break;
    case CLASS_QUERY:
        request_query(sim, input);
        break;
    case CLASS_PLAYBACK:
        refuse_request(sim, input, REFUSAL_INVALID,
                       "`%s` is for a recording, and this server is live", name);
        break;
    case CLASS_SESSION:
    case CLASS_FROM_SERVER:
        refuse_request(sim, input, REFUSAL_INVALID, "`%s` is not a request", name);
    }
}

static void end_search(struct sim *sim, uint64_t plan)
{
    struct search_purpose purpose;
    enum nav_request_kind kind = NAV_FIND_PATH;
    struct nav_path answer = {0};
    if (!searches_take(&sim->searches, plan, &purpose, &kind, &answer)) {
        return;
    }
    if (purpose.character == 0) {
        request_answer_query(sim, purpose.peer, purpose.request, kind, &answer);
    } else if (kind == NAV_FIND_PATH) {
        movement_end_search(sim, characters_find(&sim->characters, purpose.character), purpose,
                            &answer);
    } else {
        push_end_search(sim, characters_find(&sim->characters, purpose.character), kind, &answer);
    }
    nav_path_finish(&answer);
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
        authority_apply(sim, input);
    }
    advance(sim, sim->now_ms);
}

bool sim_fits(const struct sim *sim, const struct sim_input *input)
{
    if (input->kind == SIM_INPUT_ENTER) {
        const struct sim_rights *last = sim_rights_of(sim, input->peer);
        return input->peer < PEER_NUMBER_LIMIT && (!last || last->is_persistent);
    }
    bool needs_peer = input->kind == SIM_INPUT_EXIT || input->kind == SIM_INPUT_REQUEST ||
                      input->kind == SIM_INPUT_OFFLINE;
    return input->kind == SIM_INPUT_TIME || input->kind == SIM_INPUT_SEARCHED ||
           sim_has_peer(sim, input->peer) || (!needs_peer && input->peer == SIM_NOBODY);
}

bool sim_is_edit(const struct sim *sim, const struct sim_input *input)
{
    return input->kind == SIM_INPUT_REQUEST && sim->peers.items[input->peer].rights.edit &&
           message_class_of(input->message->type) == CLASS_EDIT;
}

uint32_t sim_ids_left(const struct sim *sim)
{
    uint32_t final = sim->final_character != 0 ? sim->final_character : UINT32_MAX;
    return final > sim->last_character ? final - sim->last_character : 0;
}

const struct sim_rights *sim_rights_of(const struct sim *sim, uint32_t peer)
{
    return sim_has_peer(sim, peer) ? &sim->peers.items[peer].rights : NULL;
}

bool sim_is_host(const struct sim *sim, uint32_t peer)
{
    return sim_has_peer(sim, peer) && sim_rights_are_hosts(&sim->peers.items[peer].rights);
}

uint32_t sim_vacant_peer(const struct sim *sim)
{
    uint32_t peer = 0;
    while (sim_has_peer(sim, peer)) {
        peer++;
    }
    return peer;
}

struct searches *sim_searches(struct sim *sim)
{
    return &sim->searches;
}

uint64_t sim_work(struct sim *sim, int64_t budget_steps)
{
    uint64_t plan = searches_next(&sim->searches);
    return searches_step(&sim->searches, plan, budget_steps) == SEARCH_READY ? plan : 0;
}

int64_t sim_next_due_ms(const struct sim *sim)
{
    int64_t due_ms =
        sim->ownerless.count > 0 ? sim->now_ms : timers_first(&sim->characters.timers).due_ms;
    return min_i64(max_i64(due_ms, workload_ready_ms(&sim->workload)),
                   timers_first(&sim->characters.deadlines).due_ms);
}

struct sim_counts sim_counts(const struct sim *sim)
{
    return (struct sim_counts){
        .characters = sim->characters.count,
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

bool sim_owns(const struct sim *sim, uint32_t peer, uint32_t id)
{
    const struct character *character = characters_find(&sim->characters, id);
    return character && character->owner == peer;
}

uint32_t sim_path_at(const struct sim *sim, uint32_t id, int64_t time_ms, struct motion *motion)
{
    const struct character *character = characters_find(&sim->characters, id);
    if (!character || character->paths.count == 0) {
        return 0;
    }
    const struct path *path = path_queue_at(&character->paths, time_ms);
    motion_set_path(motion, motion_spec_of(&path->motion));
    return path->seq;
}

const char *sim_object_name(const struct sim *sim, uint32_t id)
{
    const struct object *object = objects_get(&sim->objects, id);
    return object ? object->name : NULL;
}

bool sim_pose_of(const struct sim *sim, uint32_t id, struct sim_pose *result)
{
    const struct character *character = characters_find(&sim->characters, id);
    if (character) {
        *result = (struct sim_pose){path_queue_position(&character->paths, sim->now_ms),
                                    character->replicated.radius_mm, character->pinned};
    }
    return character != NULL;
}
