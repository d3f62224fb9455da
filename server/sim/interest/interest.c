// Each peer's view: how it is first shown, aimed and kept up to date.
#include "sim/core/events.h"
#include "sim/interest/visibility.h"

enum {
    CROWD_ENTRIES_PER_ENTITY = 16,
};

struct interest *interest_create(const struct sim *sim, struct interest_options options)
{
    struct interest *interest = memory_alloc(1, sizeof *interest);
    options.range_mm = options.range_mm > 0 ? options.range_mm : INTEREST_DEFAULT_RANGE_MM;
    interest->sim = sim;
    interest->options = options;
    return interest;
}

void interest_destroy(struct interest *interest)
{
    if (!interest) {
        return;
    }
    for (size_t i = 0; i < interest->viewers.count; i++) {
        ARRAY_FREE(interest->viewers.items[i].entries);
    }
    for (size_t i = 0; i < interest->entities.count; i++) {
        ARRAY_FREE(interest->entities.items[i].observers);
        batch_finish(&interest->entities.items[i].introduction);
    }
    ARRAY_FREE(interest->viewers);
    ARRAY_FREE(interest->unlimited_viewers);
    ARRAY_FREE(interest->hosts);
    ARRAY_FREE(interest->entities);
    ARRAY_FREE(interest->extents);
    spatial_hash_finish(&interest->by_place);
    batch_finish(&interest->encoded);
    batch_finish(&interest->draft);
    tile_set_finish(&interest->tiles);
    tile_set_finish(&interest->shifted);
    outline_finish(&interest->outline);
    free(interest);
}

void interest_enter(struct interest *interest, uint32_t peer, struct interest_rights rights,
                    bool everything)
{
    while (interest->viewers.count <= peer) {
        ARRAY_PUSH(interest->viewers, (struct viewer){0});
    }
    interest_exit(interest, peer);
    struct point3 spawn = {0};
    bool looks_on =
        rights.roams && !rights.sees_all && spawns_pick(&interest->sim->spawns.items[0], 0, &spawn);
    interest->viewers.items[peer] = (struct viewer){
        .everything = everything,
        .rights = rights,
        .range_mm = interest->options.range_mm,
        .has_at = looks_on,
        .at = xz_of(spawn),
    };
}

void interest_exit(struct interest *interest, uint32_t peer)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    viewer_forget(interest, peer);
    index_array_remove(&interest->unlimited_viewers, peer);
    index_array_remove(&interest->hosts, peer);
    viewer->shown = false;
    viewer->is_ranged = false;
}

static void index_all(struct interest *interest)
{
    const struct sim *sim = interest->sim;
    for (uint32_t id = 1; id < sim->objects.by_id.count; id++) {
        if (objects_get(&sim->objects, id)) {
            entity_index(interest, entity_of_object(id));
        }
    }
    for (size_t i = 0; i < sim->characters.by_slot.count; i++) {
        if (sim->characters.by_slot.items[i]) {
            entity_index(interest, entity_of_character(sim->characters.by_slot.items[i]));
        }
    }
    interest->is_indexed = true;
    interest->tracked_ms = sim->now_ms;
}

static void show_range(struct interest *interest, uint32_t peer)
{
    const struct sim *sim = interest->sim;
    if (!interest->is_indexed) {
        index_all(interest);
    }
    interest->viewers.items[peer].is_ranged = true;
    paints_describe(sim, peer);
    visibility_review(interest, peer);
    const index_array *ids = &sim->peers.items[peer].characters;
    for (size_t i = 0; i < ids->count; i++) {
        const struct character *character = characters_find(&sim->characters, ids->items[i]);
        visibility_reveal_path(interest, character);
        view_keep(interest, peer, entity_of_character(character), 0);
    }
}

// Tells a host of everyone who is inside a sensor, and any other peer of its own characters.
static void show_sensors(struct interest *interest, uint32_t peer)
{
    const struct characters *characters = &interest->sim->characters;
    if (interest->viewers.items[peer].is_host) {
        for (size_t i = 0; i < characters->by_id.count; i++) {
            if (characters->by_id.items[i].character) {
                visibility_show_sensors(interest, peer, characters->by_id.items[i].character);
            }
        }
        return;
    }
    const index_array *ids = &interest->sim->peers.items[peer].characters;
    for (size_t i = 0; i < ids->count; i++) {
        visibility_show_sensors(interest, peer, characters_find(characters, ids->items[i]));
    }
}

void interest_show(struct interest *interest, uint32_t peer)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    interest_exit(interest, peer);
    viewer->shown = true;
    viewer->is_host = sim_is_host(interest->sim, peer);
    if (viewer->is_host) {
        ARRAY_PUSH(interest->hosts, peer);
    }
    if (viewer->everything) {
        ARRAY_PUSH(interest->unlimited_viewers, peer);
        sim_show(interest->sim, peer);
    } else {
        show_range(interest, peer);
    }
    show_sensors(interest, peer);
    interest->shown_ms = interest->sim->now_ms;
    viewer_send(interest, peer, (struct message){.type = MESSAGE_READY});
}

void interest_show_once(struct interest *interest, uint32_t peer)
{
    if (!interest->viewers.items[peer].shown) {
        interest_show(interest, peer);
    }
}

void interest_restart(struct interest *interest)
{
    for (uint32_t peer = 0; peer < interest->viewers.count; peer++) {
        viewer_forget(interest, peer);
        interest->viewers.items[peer].review_ms = 0;
    }
    for (uint32_t entity = 0; entity < interest->entities.count; entity++) {
        entity_drop(interest, entity);
    }
    interest->is_indexed = false;
    for (uint32_t peer = 0; peer < interest->viewers.count; peer++) {
        if (interest->viewers.items[peer].shown) {
            viewer_send(interest, peer, (struct message){.type = MESSAGE_RESET});
            interest_show(interest, peer);
        }
    }
}

static bool check_view(const struct interest *interest, struct interest_rights rights,
                       const struct message_view *view, struct error *error)
{
    if (rights.sees_all) {
        return true;
    }
    if (view->everything) {
        return error_set(error, "this connection lacks the right to see everything");
    }
    if (view->range_mm > interest->options.range_mm) {
        return error_set(error, "this connection may see for %.10g m, not %.10g",
                         interest->options.range_mm / 1000.0, view->range_mm / 1000.0);
    }
    return !view->has_at || rights.roams ||
           error_set(error, "this connection may not spectate, and sees only round its characters");
}

bool interest_aim(struct interest *interest, uint32_t peer, const struct message_view *view,
                  struct error *error)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    if (!check_view(interest, viewer->rights, view, error)) {
        return false;
    }
    bool switches = viewer->everything != view->everything;
    viewer->everything = view->everything;
    viewer->range_mm = view->range_mm > 0 ? view->range_mm : interest->options.range_mm;
    viewer->has_at = view->has_at;
    viewer->at = xz_of(view->at);
    if (viewer->shown && switches) {
        viewer_send(interest, peer, (struct message){.type = MESSAGE_RESET});
    }
    if (!viewer->shown || switches) {
        interest_show(interest, peer);
    } else if (viewer->is_ranged) {
        visibility_review(interest, peer);
    }
    return true;
}

// Whatever moves is looked up once in each INTEREST_REVIEW_MS, at a millisecond of its own.
void interest_track(struct interest *interest)
{
    const struct sim *sim = interest->sim;
    int64_t time_ms = max_i64(interest->tracked_ms, sim->now_ms - INTEREST_REVIEW_MS);
    interest->tracked_ms = sim->now_ms;
    // In a crowd the next reviews read nearly every extent, and doing that in no order is slow.
    if (interest->entry_count > CROWD_ENTRIES_PER_ENTITY * interest->extents.count) {
        prefetch(interest->extents.items, interest->extents.count * sizeof(struct extent));
    }
    while (interest->is_indexed && time_ms++ < sim->now_ms) {
        size_t first = (size_t)(time_ms % INTEREST_REVIEW_MS);
        for (size_t i = first; i < sim->characters.by_slot.count; i += INTEREST_REVIEW_MS) {
            if (sim->characters.by_slot.items[i]) {
                entity_update(interest, entity_of_slot((uint32_t)i));
            }
        }
        for (size_t i = first; i < sim->object_index.patrols.count; i += INTEREST_REVIEW_MS) {
            entity_update(interest, entity_of_object(sim->object_index.patrols.items[i]));
        }
    }
}

void interest_review(struct interest *interest, uint32_t peer)
{
    if (!viewer_is_ranged(interest, peer)) {
        return;
    }
    struct viewer *viewer = &interest->viewers.items[peer];
    int64_t now_ms = interest->sim->now_ms;
    if (now_ms >= viewer->review_ms) {
        // Each peer keeps to moments of its own, so that they never all fall due at once.
        viewer->review_ms = now_ms + INTEREST_REVIEW_MS - (now_ms + peer) % INTEREST_REVIEW_MS;
        visibility_review(interest, peer);
    }
}

bool interest_survey(const struct interest *interest,
                     void (*visit)(void *context, struct bounds horizon), void *context)
{
    for (size_t i = 0; i < interest->viewers.count; i++) {
        const struct viewer *viewer = &interest->viewers.items[i];
        if (viewer->is_ranged && viewer->horizon.min.x <= viewer->horizon.max.x) {
            visit(context, viewer->horizon);
        }
    }
    return interest->unlimited_viewers.count > 0 || interest->hosts.count > 0;
}

size_t interest_visible_count(const struct interest *interest)
{
    return interest->entry_count;
}
