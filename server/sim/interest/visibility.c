#include "sim/interest/visibility.h"

#include "sim/core/sensing.h"

enum {
    // An object lies along a path that passes it within this.
    BESIDE_PATH_MM = 500,
    // It stays in view for this long after the path has ended.
    LINGER_MS = 1000,
    PATROL_HORIZON_MS = 15 * 1000,
};

struct viewpoint {
    struct point2 at;
    uint32_t layer;
};

struct viewpoints {
    struct viewpoint items[SIM_SQUAD_LIMIT + 1];
    size_t count;
};

// Returns how many of a peer's characters, from the oldest on, are its viewpoints.
static size_t count_eyes(const struct peer *peer)
{
    size_t count = peer->characters.count;
    bool uses_all = count <= SIM_SQUAD_LIMIT && (count <= INTEREST_EYE_LIMIT ||
                                                 peer->rights.character_limit <= SIM_SQUAD_LIMIT);
    return uses_all ? count : INTEREST_EYE_LIMIT;
}

static void find_viewpoints(const struct interest *interest, uint32_t peer,
                            struct viewpoints *viewpoints)
{
    const struct sim *sim = interest->sim;
    const struct viewer *viewer = &interest->viewers.items[peer];
    const index_array *ids = &sim->peers.items[peer].characters;
    size_t eye_count = count_eyes(&sim->peers.items[peer]);
    viewpoints->count = 0;
    for (size_t i = 0; i < eye_count; i++) {
        const struct character *character = characters_find(&sim->characters, ids->items[i]);
        if (character && character->paths.count > 0) {
            struct point3 at =
                entity_position(interest, entity_of_character(character), sim->now_ms);
            viewpoints->items[viewpoints->count++] = (struct viewpoint){
                xz_of(at), viewer->is_host ? EVERY_LAYER : character->replicated.filter.layer};
        }
    }
    if (viewer->has_at) {
        // A chosen point is in the layer of the oldest character, or else in that of the token.
        uint32_t layer = viewpoints->count > 0 ? viewpoints->items[0].layer
                                               : sim->peers.items[peer].rights.preset.filter.layer;
        viewpoints->items[viewpoints->count++] =
            (struct viewpoint){viewer->at, viewer->is_host ? EVERY_LAYER : layer};
    }
}

bool visibility_is_viewpoint(const struct interest *interest, const struct character *character)
{
    const struct peer *owner = &interest->sim->peers.items[character->owner];
    size_t count = count_eyes(owner);
    return count == owner->characters.count || character->id < owner->characters.items[count];
}

// The result is negative if the extent is out of range of the viewpoint.
static int64_t range_margin(struct point2 viewpoint, const struct extent *extent, int64_t range_mm)
{
    int64_t limit_mm = range_mm + extent->reach_mm;
    return limit_mm * limit_mm - distance_squared(viewpoint, extent->at);
}

static bool is_within(const struct viewpoints *viewpoints, const struct extent *extent,
                      int64_t range_mm)
{
    for (size_t i = 0; i < viewpoints->count; i++) {
        if (range_margin(viewpoints->items[i].at, extent, range_mm) >= 0 &&
            layers_meet(viewpoints->items[i].layer, extent->layer)) {
            return true;
        }
    }
    return false;
}

static bool shares_layer(const struct viewpoints *viewpoints, const struct extent *extent)
{
    bool shares = extent->layer == EVERY_LAYER;
    for (size_t i = 0; i < viewpoints->count && !shares; i++) {
        shares = layers_meet(viewpoints->items[i].layer, extent->layer);
    }
    return shares;
}

static bool are_in_one_layer(const struct character *one, const struct character *other)
{
    return one->replicated.filter.layer == other->replicated.filter.layer;
}

// Does the peer own the entity, or a character that follows it?
static bool is_bound(const struct interest *interest, uint32_t peer, uint32_t entity)
{
    const struct character *character = entity_character(interest, entity);
    if (!character) {
        return false;
    }
    bool bound = character->owner == peer;
    for (size_t i = 0; i < character->followers.count && !bound; i++) {
        const struct character *follower =
            characters_find(&interest->sim->characters, character->followers.items[i]);
        bound = follower->owner == peer && are_in_one_layer(follower, character);
    }
    return bound;
}

static bool is_confined(const struct viewer *viewer)
{
    return !viewer->rights.sees_all && !viewer->rights.roams;
}

static int64_t with_hysteresis_mm(int64_t range_mm)
{
    return range_mm + range_mm / INTEREST_HYSTERESIS_DIVISOR;
}

// May the peer go on seeing an entity that has not left its view?
static bool may_see(const struct interest *interest, const struct viewer *viewer,
                    const struct viewpoints *viewpoints, uint32_t entity)
{
    const struct extent *extent = &interest->extents.items[entity];
    if (is_confined(viewer)) {
        return is_within(viewpoints, extent, with_hysteresis_mm(interest->options.range_mm));
    }
    return viewer->is_host || shares_layer(viewpoints, extent);
}

// Does the entity stay in view because it lay along a path?
static bool is_kept(const struct interest *interest, const struct viewer *viewer,
                    const struct viewpoints *viewpoints, const struct view_entry *view_entry)
{
    return view_entry->kept_until_ms > interest->sim->now_ms &&
           may_see(interest, viewer, viewpoints, view_entry->entity);
}

// Removes the entities that are out of range from the view, and stamps the rest with the current
// pass.
static void end_far_entries(struct interest *interest, uint32_t peer,
                            const struct viewpoints *viewpoints)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    int64_t outer_mm = with_hysteresis_mm(viewer->range_mm);
    for (size_t i = viewer->entries.count; i-- > 0;) {
        const struct view_entry *view_entry = &viewer->entries.items[i];
        struct extent *extent = &interest->extents.items[view_entry->entity];
        if (is_within(viewpoints, extent, outer_mm) ||
            is_kept(interest, viewer, viewpoints, view_entry) ||
            is_bound(interest, peer, view_entry->entity)) {
            extent->pass = interest->pass;
        } else {
            view_remove(interest, peer, i, interest->sim->now_ms);
        }
    }
}

// Adds to the view each entity on the tiles that the viewpoint sees, unless it is stamped with the
// current pass.
static void add_on_tiles(struct interest *interest, uint32_t peer, struct viewpoint viewpoint,
                         const index_array *tiles)
{
    int32_t range_mm = interest->viewers.items[peer].range_mm;
    for (size_t i = 0; i < tiles->count; i++) {
        __builtin_prefetch(interest->by_place.items_on_tile[tiles->items[i]].items);
    }
    uint64_t pass = interest->pass;
    struct extent *extents = interest->extents.items;
    for (size_t i = 0; i < tiles->count; i++) {
        index_array here = interest->by_place.items_on_tile[tiles->items[i]];
        for (size_t j = 0; j < here.count; j++) {
            struct extent *extent = &extents[here.items[j]];
            // Each test alone is unpredictable, and both together nearly always fail. So they share
            // one branch, which the processor can predict.
            if ((range_margin(viewpoint.at, extent, range_mm) | -(int64_t)(extent->pass == pass)) >=
                    0 &&
                layers_meet(viewpoint.layer, extent->layer)) {
                extent->pass = pass;
                view_add(interest, peer, here.items[j]);
            }
        }
    }
}

// The layers lie all over the index, so a host with a range looks at every entity.
static void add_from_all_layers(struct interest *interest, uint32_t peer, struct point2 viewpoint)
{
    int32_t range_mm = interest->viewers.items[peer].range_mm;
    for (uint32_t entity = 0; entity < interest->extents.count; entity++) {
        struct extent *extent = &interest->extents.items[entity];
        if (extent->reach_mm >= 0 && extent->pass != interest->pass &&
            range_margin(viewpoint, extent, range_mm) >= 0) {
            extent->pass = interest->pass;
            view_add(interest, peer, entity);
        }
    }
}

static void add_in_range(struct interest *interest, uint32_t peer, struct viewpoint viewpoint)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    struct bounds seen = bounds_around(viewpoint.at, viewer->range_mm);
    viewer->horizon = bounds_union(viewer->horizon, seen);
    tile_set_clear(&interest->tiles);
    tile_set_add_bounds(&interest->tiles, seen);
    if (viewpoint.layer == 0 || (viewpoint.layer == EVERY_LAYER && !interest->has_layers)) {
        add_on_tiles(interest, peer, viewpoint, &interest->tiles.tiles);
    } else if (viewpoint.layer == EVERY_LAYER) {
        add_from_all_layers(interest, peer, viewpoint.at);
    } else {
        tile_set_shift(&interest->shifted, &interest->tiles, viewpoint.layer);
        add_on_tiles(interest, peer, viewpoint, &interest->shifted.tiles);
        tile_set_shift(&interest->shifted, &interest->tiles, EVERY_LAYER);
        add_on_tiles(interest, peer, viewpoint, &interest->shifted.tiles);
    }
}

void visibility_review(struct interest *interest, uint32_t peer)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    // The entries have left the cache since the last review, and can load while the viewpoints are
    // found.
    prefetch(viewer->entries.items, viewer->entries.count * sizeof(struct view_entry));
    struct viewpoints viewpoints;
    find_viewpoints(interest, peer, &viewpoints);
    interest->pass++;
    end_far_entries(interest, peer, &viewpoints);
    viewer->horizon = BOUNDS_EMPTY;
    for (size_t i = 0; i < viewpoints.count; i++) {
        add_in_range(interest, peer, viewpoints.items[i]);
    }
    // An object along a path comes within the server's range before it comes within a shorter one.
    if (is_confined(viewer) && viewer->range_mm < interest->options.range_mm) {
        const index_array *ids = &interest->sim->peers.items[peer].characters;
        for (size_t i = 0; i < count_eyes(&interest->sim->peers.items[peer]); i++) {
            const struct character *character =
                characters_find(&interest->sim->characters, ids->items[i]);
            if (character && character->paths.count > 0) {
                visibility_reveal_path(interest, character);
            }
        }
    }
}

void visibility_conceal(struct interest *interest, uint32_t entity)
{
    const struct entity *jumped = &interest->entities.items[entity];
    const struct character *character = entity_character(interest, entity);
    // Going backwards, an observer that is removed gives its place to one that has been seen.
    for (size_t i = jumped->observers.count; i-- > 0;) {
        struct observer observer = jumped->observers.items[i];
        if (character && character->owner == observer.peer) {
            continue;
        }
        struct viewpoints viewpoints;
        find_viewpoints(interest, observer.peer, &viewpoints);
        if (!may_see(interest, &interest->viewers.items[observer.peer], &viewpoints, entity)) {
            view_remove(interest, observer.peer, observer.entry_index,
                        max_i64(interest->sim->now_ms - 1, 0));
        }
    }
}

void visibility_reveal(struct interest *interest, uint32_t entity)
{
    uint64_t pass = ++interest->pass;
    const struct entity *seen = &interest->entities.items[entity];
    for (size_t i = 0; i < seen->observers.count; i++) {
        interest->viewers.items[seen->observers.items[i].peer].pass = pass;
    }
    const struct extent *extent = &interest->extents.items[entity];
    struct bounds covered = bounds_around(extent->at, extent->reach_mm);
    for (uint32_t peer = 0; peer < interest->viewers.count; peer++) {
        const struct viewer *viewer = &interest->viewers.items[peer];
        if (viewer->is_ranged && bounds_meet(viewer->horizon, covered) && viewer->pass != pass) {
            struct viewpoints viewpoints;
            find_viewpoints(interest, peer, &viewpoints);
            if (is_within(&viewpoints, extent, viewer->range_mm)) {
                view_add(interest, peer, entity);
            }
        }
    }
}

static int32_t wide_radius_mm(const struct character *character)
{
    return (int32_t)min_i64(character->replicated.radius_mm + BESIDE_PATH_MM, RADIUS_LIMIT_MM);
}

static bool lies_along(struct interest *interest, const struct character *character, uint32_t id)
{
    const struct sim *sim = interest->sim;
    const struct object *object = objects_get(&sim->objects, id);
    const path_queue *paths = &character->paths;
    if (object->obstacle.filter.is_sensor ||
        !filter_is_in_layer(object->obstacle.filter, character->replicated.filter.layer)) {
        return false;
    }
    struct mover mover = object_mover(object);
    int64_t end_ms = max_i64(path_queue_end_ms(paths), sim->now_ms) + LINGER_MS;
    if (object_patrols(object)) {
        end_ms = min_i64(end_ms, sim->now_ms + PATROL_HORIZON_MS);
    }
    for (size_t i = 0; i < paths->count; i++) {
        struct contact_agent agent = {
            .path = &paths->items[i].motion,
            .radius_mm = wide_radius_mm(character),
            .headroom_mm = sim->world->height_mm,
        };
        int64_t from_ms = max_i64(sim->now_ms, agent.path->start_ms);
        int64_t until_ms = min_i64(end_ms, path_queue_until_ms(paths, i));
        if (from_ms <= until_ms && contact_first_ms(&interest->outline, &agent, &mover, from_ms,
                                                    until_ms) != CONTACT_NEVER) {
            return true;
        }
    }
    return false;
}

// A peer that is confined to its range could otherwise survey the world by starting long walks.
static bool may_learn_of(const struct interest *interest, const struct character *character,
                         uint32_t entity)
{
    if (!is_confined(&interest->viewers.items[character->owner])) {
        return true;
    }
    struct point3 viewpoint =
        entity_position(interest, entity_of_character(character), interest->sim->now_ms);
    return range_margin(xz_of(viewpoint), &interest->extents.items[entity],
                        interest->options.range_mm) >= 0;
}

static void keep_object(struct interest *interest, const struct character *character, uint32_t id)
{
    uint32_t layer = interest->extents.items[entity_of_object(id)].layer;
    if (!layers_meet(layer, character->replicated.filter.layer) ||
        !may_learn_of(interest, character, entity_of_object(id))) {
        return;
    }
    int64_t end_ms = max_i64(path_queue_end_ms(&character->paths), interest->sim->now_ms);
    view_keep(interest, character->owner, entity_of_object(id), end_ms + LINGER_MS);
}

// Returns true the first time that an entity is met in this pass.
static bool meet(struct interest *interest, uint32_t entity)
{
    struct extent *extent = &interest->extents.items[entity];
    bool is_first = extent->pass != interest->pass;
    extent->pass = interest->pass;
    return is_first;
}

// Looks through the obstacles of one layer, or those with none, on the path's tiles.
static void keep_objects_along(struct interest *interest, const struct character *character,
                               struct object_filter group)
{
    const struct spatial_hash *index = &interest->sim->object_index.by_group;
    tile_set_shift(&interest->shifted, &interest->tiles, object_index_group(group));
    for (size_t i = 0; i < interest->shifted.tiles.count; i++) {
        const index_array *here = &index->items_on_tile[interest->shifted.tiles.items[i]];
        for (size_t j = 0; j < here->count; j++) {
            uint32_t id = here->items[j];
            if (meet(interest, entity_of_object(id)) && lies_along(interest, character, id)) {
                keep_object(interest, character, id);
            }
        }
    }
}

void visibility_reveal_path(struct interest *interest, const struct character *character)
{
    const struct sim *sim = interest->sim;
    const struct character *target = character->intent == INTENT_FOLLOW
                                         ? characters_find(&sim->characters, character->target)
                                         : NULL;
    if (target && are_in_one_layer(character, target)) {
        view_keep(interest, character->owner, entity_of_character(target), 0);
    }
    if (objects_get(&sim->objects, character->last_patrol)) {
        keep_object(interest, character, character->last_patrol);
    }
    tile_set_clear(&interest->tiles);
    tile_set_add_path_queue(&interest->tiles, &character->paths, wide_radius_mm(character),
                            sim->now_ms);
    interest->pass++;
    struct object_filter everywhere = {0};
    struct object_filter own = {.has_layer = true, .layer = character->replicated.filter.layer};
    keep_objects_along(interest, character, everywhere);
    keep_objects_along(interest, character, own);
}

void visibility_reveal_on_paths(struct interest *interest, uint32_t object)
{
    const struct characters *characters = &interest->sim->characters;
    tile_set_clear(&interest->tiles);
    tile_set_add_object(&interest->tiles, objects_get(&interest->sim->objects, object));
    interest->pass++;
    for (size_t i = 0; i < interest->tiles.tiles.count; i++) {
        const index_array *here =
            &characters->by_place.items_on_tile[interest->tiles.tiles.items[i]];
        for (size_t j = 0; j < here->count; j++) {
            const struct character *character = characters->by_slot.items[here->items[j]];
            if (viewer_is_ranged(interest, character->owner) &&
                meet(interest, entity_of_character(character)) &&
                lies_along(interest, character, object)) {
                keep_object(interest, character, object);
            }
        }
    }
}

// Looks through the sensors of one layer, or those with none, on the character's tile.
static void show_sensors_of(struct interest *interest, uint32_t peer, uint32_t character,
                            struct point3 at, struct object_filter group)
{
    const struct sim *sim = interest->sim;
    tile_set_shift(&interest->shifted, &interest->tiles, object_index_group(group));
    const index_array *here =
        &sim->object_index.by_group.items_on_tile[interest->shifted.tiles.items[0]];
    for (size_t i = 0; i < here->count; i++) {
        const struct object *sensor = objects_get(&sim->objects, here->items[i]);
        if (object_index_group(sensor->obstacle.filter) == object_index_group(group) &&
            sensing_holds(sim, sensor, at)) {
            struct message_crossing entry = {character, here->items[i], sensor->name, sim->now_ms};
            viewer_send(interest, peer, (struct message){MESSAGE_ENTERED, .crossing = entry});
        }
    }
}

void visibility_show_sensors(struct interest *interest, uint32_t peer,
                             const struct character *character)
{
    if (interest->sim->object_index.sensor_count == 0 || character->paths.count == 0) {
        return;
    }
    struct point3 at = path_queue_position(&character->paths, interest->sim->now_ms);
    tile_set_clear(&interest->tiles);
    tile_set_add_bounds(&interest->tiles, bounds_around(xz_of(at), 0));
    struct object_filter everywhere = {.is_sensor = true};
    struct object_filter own = {true, .has_layer = true,
                                .layer = character->replicated.filter.layer};
    show_sensors_of(interest, peer, character->id, at, everywhere);
    show_sensors_of(interest, peer, character->id, at, own);
}
