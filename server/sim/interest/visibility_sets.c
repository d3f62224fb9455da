#include "sim/interest/visibility_sets.h"

#include "sim/core/events.h"

enum {
    // The longest that an extent is relied on: until it is renewed, and then until the next review.
    SPOT_SPAN_MS = 2 * INTEREST_REVIEW_MS,
};

const struct character *entity_character(const struct interest *interest, uint32_t entity)
{
    return entity % 2 == 0 ? interest->sim->characters.by_slot.items[entity / 2] : NULL;
}

// Holds both ends of a move.
static struct extent spot_between(struct point3 from, struct point3 to)
{
    int64_t length_mm = xz_distance_mm(from, to);
    return (struct extent){point2_between(xz_of(from), xz_of(to), 1, 2),
                           .reach_mm = (int32_t)(length_mm / 2)};
}

static bool leg_holds(const struct interest *interest, uint32_t entity, int64_t time_ms)
{
    return entity < interest->entities.count &&
           time_ms * US_PER_MS < interest->entities.items[entity].leg_until_us;
}

struct point3 entity_position(const struct interest *interest, uint32_t entity, int64_t time_ms)
{
    return leg_holds(interest, entity, time_ms)
               ? motion_leg_position(&interest->entities.items[entity].leg, time_ms)
               : path_queue_position(&entity_character(interest, entity)->paths, time_ms);
}

static void note_leg(struct entity *entity, const path_queue *paths, int64_t now_ms)
{
    const struct path *path = path_queue_at(paths, now_ms);
    int64_t until_ms = path_queue_until_ms(paths, (size_t)(path - paths->items));
    entity->leg = motion_leg_at(&path->motion, now_ms * US_PER_MS);
    entity->leg_until_us =
        min_i64(entity->leg.end_us, min_i64(until_ms, MOTION_TIME_LIMIT_MS) * US_PER_MS);
}

static struct extent spot_of_character(struct interest *interest, uint32_t entity)
{
    int64_t now_ms = interest->sim->now_ms;
    if (!leg_holds(interest, entity, now_ms)) {
        note_leg(&interest->entities.items[entity], &entity_character(interest, entity)->paths,
                 now_ms);
    }
    struct extent extent = spot_between(entity_position(interest, entity, now_ms),
                                        entity_position(interest, entity, now_ms + SPOT_SPAN_MS));
    extent.layer = entity_character(interest, entity)->replicated.filter.layer;
    return extent;
}

// A static object reaches as far as its graph does.
static struct extent spot_of_object(const struct sim *sim, uint32_t id)
{
    const struct object *object = objects_get(&sim->objects, id);
    struct mover mover = object_mover(object);
    struct extent extent = spot_between(mover_obstacle_at(&mover, sim->now_ms).at,
                                        mover_obstacle_at(&mover, sim->now_ms + SPOT_SPAN_MS).at);
    int64_t reach_mm = object->obstacle.shape ? object->obstacle.shape->reach_mm : 0;
    if (!object->dynamic) {
        const struct world_object *source = &sim->world->objects.items[id - 1];
        for (uint32_t i = 0; i < sim->world->models.items[source->model].nodes.count; i++) {
            struct point2 node = xz_of(world_node(sim->world, source, i));
            reach_mm = max_i64(reach_mm, fixed_sqrt(distance_squared(extent.at, node)));
        }
    }
    extent.reach_mm = (int32_t)min_i64(extent.reach_mm + reach_mm, COORDINATE_LIMIT_MM);
    extent.layer = object->obstacle.filter.has_layer ? object->obstacle.filter.layer : EVERY_LAYER;
    return extent;
}

static void make_room(struct interest *interest, uint32_t entity)
{
    while (interest->entities.count <= entity) {
        ARRAY_PUSH(interest->entities, (struct entity){0});
        ARRAY_PUSH(interest->extents, (struct extent){.reach_mm = -1});
    }
}

static void place(struct interest *interest, uint32_t entity, struct bounds covered, uint32_t layer)
{
    tile_set_clear(&interest->tiles);
    tile_set_add_bounds(&interest->tiles, covered);
    if (layer == 0) {
        spatial_hash_put(&interest->by_place, entity, &interest->tiles);
        return;
    }
    tile_set_shift(&interest->shifted, &interest->tiles, layer);
    if (layer == EVERY_LAYER) {
        tile_set_add_bounds(&interest->shifted, covered);
    } else {
        interest->has_layers = true;
    }
    spatial_hash_put(&interest->by_place, entity, &interest->shifted);
}

void entity_update(struct interest *interest, uint32_t entity)
{
    make_room(interest, entity);
    struct extent old = interest->extents.items[entity];
    struct extent extent = entity_character(interest, entity)
                               ? spot_of_character(interest, entity)
                               : spot_of_object(interest->sim, entity / 2);
    interest->extents.items[entity] = extent;
    struct bounds covered = bounds_around(extent.at, extent.reach_mm);
    if (old.reach_mm < 0 || old.layer != extent.layer ||
        !tiles_are_equal(bounds_around(old.at, old.reach_mm), covered)) {
        place(interest, entity, covered, extent.layer);
    }
}

bool entity_index(struct interest *interest, uint32_t entity)
{
    make_room(interest, entity);
    struct extent old = interest->extents.items[entity];
    interest->entities.items[entity].leg_until_us = 0;
    entity_update(interest, entity);
    return old.reach_mm < 0 || old.layer != interest->extents.items[entity].layer;
}

static void unlink_entry(struct interest *interest, uint32_t peer, size_t index)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    struct view_entry view_entry = viewer->entries.items[index];
    struct entity *entity = &interest->entities.items[view_entry.entity];

    struct observer last_watcher = entity->observers.items[--entity->observers.count];
    entity->observers.items[view_entry.observer_index] = last_watcher;
    interest->viewers.items[last_watcher.peer]
        .entries.items[last_watcher.entry_index]
        .observer_index = view_entry.observer_index;

    struct view_entry last_sight = viewer->entries.items[--viewer->entries.count];
    if (index < viewer->entries.count) {
        viewer->entries.items[index] = last_sight;
        struct entity *other = &interest->entities.items[last_sight.entity];
        other->observers.items[last_sight.observer_index].entry_index = (uint32_t)index;
    }
    interest->entry_count--;
}

void entity_drop(struct interest *interest, uint32_t entity)
{
    struct entity *gone = &interest->entities.items[entity];
    while (gone->observers.count > 0) {
        struct observer observer = ARRAY_LAST(gone->observers);
        unlink_entry(interest, observer.peer, observer.entry_index);
    }
    ARRAY_FREE(gone->observers);
    batch_finish(&gone->introduction);
    gone->leg_until_us = 0;
    spatial_hash_remove(&interest->by_place, entity);
    interest->extents.items[entity].reach_mm = -1;
}

void viewer_send(struct interest *interest, uint32_t peer, struct message message)
{
    batch_clear(&interest->draft);
    batch_add(&interest->draft, &message);
    interest->options.deliver(interest->options.context, peer, &interest->draft);
}

void viewer_forget(struct interest *interest, uint32_t peer)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    while (viewer->entries.count > 0) {
        unlink_entry(interest, peer, viewer->entries.count - 1);
    }
    ARRAY_FREE(viewer->entries);
}

struct message interest_redact(const struct interest *interest, uint32_t peer,
                               struct message message)
{
    if (message.type == MESSAGE_MESSAGE && !sim_is_host(interest->sim, peer)) {
        message.payload = (struct message_payload){.data = message.payload.data};
    }
    if (message.type != MESSAGE_CHARACTER || sim_is_host(interest->sim, peer)) {
        return message;
    }
    message.character.identity = NULL;
    if (message.character.filter.keys != 0) {
        const struct character *character =
            characters_find(&interest->sim->characters, message.character.id);
        bool is_own = character && peer != SIM_NOBODY && character->owner == peer;
        message.character.filter.keys = is_own ? message.character.filter.keys : 0;
    }
    return message;
}

static void write_down(void *context, const struct sim_event *event)
{
    struct interest *interest = context;
    struct message message = interest_redact(interest, event->peer, *event->message);
    batch_add(&interest->draft, &message);
}

// Describes an entity in the draft, as that peer may have it. SIM_NOBODY gets what anyone may.
static const struct batch *describe(struct interest *interest, uint32_t peer, uint32_t entity)
{
    const struct character *character = entity_character(interest, entity);
    struct event_sink event_sink = {write_down, interest, peer};
    batch_clear(&interest->draft);
    if (character) {
        describe_character(interest->sim, event_sink, character);
    } else {
        describe_object(interest->sim, event_sink, entity / 2);
    }
    return &interest->draft;
}

static const struct batch *introduction_of(struct interest *interest, uint32_t peer,
                                           uint32_t entity)
{
    struct entity *seen = &interest->entities.items[entity];
    if (seen->introduction.count == 0) {
        const struct character *character = entity_character(interest, entity);
        seen->hides_keys = character && character->replicated.filter.keys != 0;
        batch_append(&seen->introduction, describe(interest, SIM_NOBODY, entity));
    }
    bool knows_more = interest->viewers.items[peer].is_host ||
                      (seen->hides_keys && entity_character(interest, entity)->owner == peer);
    return knows_more ? describe(interest, peer, entity) : &seen->introduction;
}

struct view_entry *view_add(struct interest *interest, uint32_t peer, uint32_t entity)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    struct entity *seen = &interest->entities.items[entity];
    struct view_entry view_entry = {entity, .observer_index = (uint32_t)seen->observers.count};
    ARRAY_PUSH(seen->observers, (struct observer){peer, (uint32_t)viewer->entries.count});
    ARRAY_PUSH(viewer->entries, view_entry);
    interest->entry_count++;
    interest->options.deliver(interest->options.context, peer,
                              introduction_of(interest, peer, entity));
    return &ARRAY_LAST(viewer->entries);
}

void view_keep(struct interest *interest, uint32_t peer, uint32_t entity, int64_t until_ms)
{
    const struct entity *seen = &interest->entities.items[entity];
    size_t i = 0;
    while (i < seen->observers.count && seen->observers.items[i].peer != peer) {
        i++;
    }
    struct view_entry *view_entry =
        i < seen->observers.count
            ? &interest->viewers.items[peer].entries.items[seen->observers.items[i].entry_index]
            : view_add(interest, peer, entity);
    view_entry->kept_until_ms = max_i64(view_entry->kept_until_ms, until_ms);
}

void view_remove(struct interest *interest, uint32_t peer, size_t index, int64_t sent_until_ms)
{
    uint32_t entity = interest->viewers.items[peer].entries.items[index].entity;
    const struct character *character = entity_character(interest, entity);
    unlink_entry(interest, peer, index);
    if (character) {
        viewer_send(interest, peer,
                    (struct message){MESSAGE_CHARACTER_GONE,
                                     .character = {character->id, .out_of_view = true,
                                                   .time_ms = sent_until_ms}});
    } else {
        viewer_send(
            interest, peer,
            (struct message){MESSAGE_OBJECT_GONE, .object = {entity / 2, .out_of_view = true}});
    }
}
