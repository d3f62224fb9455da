#include "sim/state/snapshot.h"

#include "shared/geometry/cost.h"
#include "sim/core/planner_sync.h"
#include "sim/movement/reserving.h"

void snapshot_settle(struct sim *sim)
{
    searches_restart(&sim->searches);
    for (size_t i = 0; i < sim->characters.by_slot.count; i++) {
        struct character *character = sim->characters.by_slot.items[i];
        if (character && !character->is_ghost) {
            path_queue_forget(&character->paths, sim->now_ms);
            characters_place(&sim->characters, character, sim->now_ms);
        } else if (character) {
            // What a ghost holds may be about paths that it has had replaced since.
            reserving_restore(sim, character);
        }
    }
}

static void code_preset(struct codec *codec, struct character_preset *preset)
{
    codec_bool(codec, &preset->has_keys);
    codec_bool(codec, &preset->has_layer);
    codec_character_filter(codec, &preset->filter);
    codec_bool(codec, &preset->has_data);
    struct bytes data = codec_bytes(codec, character_preset_data(preset));
    if (codec_reads(codec) && codec_require(codec, data.size <= sizeof preset->data)) {
        preset->data_size = (uint32_t)data.size;
        memcpy(preset->data, data.data, data.size);
    }
}

void snapshot_code_rights(struct codec *codec, struct sim_rights *rights)
{
    size_t opened = codec_open(codec);
    codec_u32(codec, &rights->character_limit);
    codec_i32(codec, &rights->top_speed_mm_s, 0, INT32_MAX);
    codec_bool(codec, &rights->place);
    codec_bool(codec, &rights->edit);
    codec_i32(codec, &rights->radius_mm, 0, INT32_MAX);
    codec_fixed_text(codec, rights->identity, sizeof rights->identity);
    codec_i32(codec, &rights->range_mm, 0, INT32_MAX);
    codec_bool(codec, &rights->at_least_default_radius);
    codec_bool(codec, &rights->edits_only);
    codec_bool(codec, &rights->is_persistent);
    code_preset(codec, &rights->preset);
    codec_close(codec, opened);
}

static void code_counters(struct codec *codec, struct sim *sim)
{
    codec_time(codec, &sim->now_ms);
    codec_u32(codec, &sim->last_character);
    codec_u64(codec, &sim->last_plan);
    codec_u32(codec, &sim->final_character);
    codec_indices(codec, &sim->ownerless);
    struct workload *workload = &sim->workload;
    workload->busy_until_us = codec_number(codec, workload->busy_until_us, 0, INT64_MAX / 2);
}

static void code_steerers(struct codec *codec, struct sim *sim)
{
    size_t count = codec_count(codec, sim->steerers.count);
    for (size_t i = 0; i < count; i++) {
        uint32_t id = codec_reads(codec) ? 0 : (uint32_t)sim->steerers.entries[i].key.number;
        uint32_t host = codec_reads(codec) ? 0 : (uint32_t)sim->steerers.entries[i].index;
        codec_u32(codec, &id);
        codec_u32(codec, &host);
        if (codec_reads(codec) && codec_require(codec, sim_has_peer(sim, host))) {
            hash_map_insert(&sim->steerers, number_key(id))->index = host;
        }
    }
}

// The peers' lists of characters are rebuilt when the characters are read.
static void code_peers(struct codec *codec, struct sim *sim)
{
    CODEC_ARRAY(codec, sim->peers);
    for (size_t i = 0; i < sim->peers.count; i++) {
        struct peer *peer = &sim->peers.items[i];
        codec_bool(codec, &peer->present);
        if (peer->present) {
            snapshot_code_rights(codec, &peer->rights);
        }
    }
    code_steerers(codec, sim);
}

static void code_obstacle(struct codec *codec, struct obstacle *obstacle)
{
    codec_shape(codec, &obstacle->shape);
    codec_point3(codec, &obstacle->at);
    codec_i32(codec, &obstacle->yaw_mdeg, -FULL_TURN_MDEG, FULL_TURN_MDEG);
    codec_point2(codec, &obstacle->sweep);
    codec_require(codec, obstacle->shape && obstacle->at.y <= CODEC_COORDINATE_LIMIT_MM);
}

static void code_object(struct codec *codec, uint32_t *id, struct object *object)
{
    size_t opened = codec_open(codec);
    codec_u32(codec, id);
    codec_text(codec, &object->name);
    code_obstacle(codec, &object->obstacle);
    codec_motion(codec, &object->patrol, true);
    codec_blob(codec, &object->data);
    codec_object_filter(codec, &object->obstacle.filter);
    codec_close(codec, opened);
}

static void read_object(struct codec *codec, struct sim *sim)
{
    uint32_t id = 0;
    struct object read = {0};
    code_object(codec, &id, &read);
    if (!codec->failed && codec_require(codec, read.name && !objects_get(&sim->objects, id) &&
                                                   objects_can_put(&sim->objects, id, read.name))) {
        struct object_state state = object_state_of(&read);
        object_index_put(sim, id, &state);
    }
    object_finish(&read);
}

// The objects are stored in order of name, which makes each quick to add.
static void code_objects(struct codec *codec, struct sim *sim)
{
    struct objects *objects = &sim->objects;
    if (codec_reads(codec)) {
        object_index_remove_dynamic(sim);
        while (codec->at != codec->end && !codec->failed) {
            read_object(codec, sim);
        }
        return;
    }
    for (size_t i = 0; i < objects->by_name.count; i++) {
        uint32_t id = objects->by_name.items[i].id;
        if (objects_get(objects, id)->dynamic) {
            code_object(codec, &id, objects_get(objects, id));
        }
    }
}

// No count is stored, since the level says how many edges there are.
static void code_edges(struct codec *codec, struct sim *sim)
{
    for (uint32_t id = 1; id <= sim->world->objects.count; id++) {
        const struct object *object = objects_get(&sim->objects, id);
        for (uint32_t i = 0; object && i < object->edges.count; i++) {
            bool passable = object->edges.items[i];
            codec_bool(codec, &passable);
            if (codec_reads(codec)) {
                object_index_set_edge(sim, id, i, passable);
            }
        }
    }
    // An edge that the level has closed, and that was opened and closed again, is listed here too.
    codec_indices(codec, &sim->closed_links);
}

static void code_paints(struct codec *codec, struct sim *sim)
{
    codec_u64(codec, &sim->paints.last_number);
    CODEC_ARRAY(codec, sim->paints.list);
    for (size_t i = 0; i < sim->paints.list.count; i++) {
        struct paint *paint = &sim->paints.list.items[i];
        size_t opened = codec_open(codec);
        codec_bounds(codec, &paint->cells.area);
        codec_i32(codec, &paint->cells.cost, 0, COST_LIMIT);
        codec_u64(codec, &paint->number);
        codec_close(codec, opened);
    }
}

static void code_search(struct codec *codec, struct search_purpose *purpose,
                        struct nav_request *request, obstacle_list *obstacles, index_array *links)
{
    size_t opened = codec_open(codec);
    codec_u64(codec, &purpose->plan);
    codec_u32(codec, &purpose->peer);
    codec_u32(codec, &purpose->character);
    codec_u32(codec, &purpose->request);
    codec_bool(codec, &purpose->only_if_better);
    purpose->repeats = (int)codec_number(codec, purpose->repeats, 0, INT32_MAX - 1);
    codec_i32(codec, &request->agent.radius_mm, 0, RADIUS_LIMIT_MM);
    codec_point3(codec, &request->from);
    codec_point3(codec, &request->to);
    codec_bool(codec, &request->exact);
    CODEC_ARRAY(codec, *obstacles);
    for (size_t i = 0; i < obstacles->count; i++) {
        code_obstacle(codec, &obstacles->items[i]);
    }
    codec_indices(codec, links);
    request->kind = (enum nav_request_kind)codec_number(codec, request->kind, 0, NAV_FIND_RANDOM);
    codec_i32(codec, &request->range_mm, 0, INT32_MAX);
    codec_u64(codec, &request->seed);
    codec_character_filter(codec, &request->agent.filter);
    codec_close(codec, opened);
}

static void write_search(struct codec *codec, const struct searches *searches, size_t index)
{
    struct search_purpose purpose;
    struct nav_request request = searches_request(searches, index, &purpose);
    const struct nav_agent *agent = &request.agent;
    obstacle_list obstacles = {(struct obstacle *)agent->extra_obstacles,
                               .count = agent->extra_obstacle_count};
    index_array links = {(uint32_t *)agent->closed_links, .count = agent->closed_link_count};
    code_search(codec, &purpose, &request, &obstacles, &links);
}

static void read_search(struct codec *codec, struct sim *sim)
{
    struct search_purpose purpose = {0};
    struct nav_request request = {0};
    obstacle_list obstacles = {0};
    index_array links = {0};
    code_search(codec, &purpose, &request, &obstacles, &links);
    request.agent = (struct nav_agent){
        request.agent.radius_mm, obstacles.items, obstacles.count, links.items, links.count,
        request.agent.filter};
    const struct character *character = characters_find(&sim->characters, purpose.character);
    bool is_awaited =
        character && purpose.plan == (request.kind == NAV_FIND_PATH ? character->search
                                                                    : character->exit_search);
    if (codec_require(codec, sim_has_peer(sim, purpose.peer) &&
                                 sim_has_radius(sim, request.agent.radius_mm) &&
                                 obstacles.count <= NAV_EXTRA_LIMIT &&
                                 (purpose.character == 0 || is_awaited))) {
        searches_add(&sim->searches, purpose, &request);
    }
    for (size_t i = 0; i < obstacles.count; i++) {
        shape_release(obstacles.items[i].shape);
    }
    ARRAY_FREE(obstacles);
    ARRAY_FREE(links);
}

static void code_searches(struct codec *codec, struct sim *sim)
{
    size_t count = codec_count(codec, sim_counts(sim).searches);
    for (size_t i = 0; i < count; i++) {
        if (codec_reads(codec)) {
            read_search(codec, sim);
        } else {
            write_search(codec, &sim->searches, i);
        }
    }
}

void snapshot_code_tables(struct codec *codec, struct sim *sim)
{
    static void (*const parts[])(struct codec * codec, struct sim * sim) = {
        code_counters,
        code_peers,
        code_edges,
        code_objects,
        code_paints,
        snapshot_code_characters,
        snapshot_code_offline_characters,
    };
    for (size_t i = 0; i < COUNT_OF(parts) && !codec->failed; i++) {
        size_t opened = codec_open(codec);
        parts[i](codec, sim);
        codec_close(codec, opened);
    }
}

// Rebuilds what follows from the tables: the planner's state, and the characters' timers and
// places. Returns false if the planner cannot serve the tables.
static bool resume(struct sim *sim)
{
    planner_sync_all(sim);
    struct error error;
    for (size_t i = 0; i < sim->paints.list.count; i++) {
        struct message_cells cells = sim->paints.list.items[i].cells;
        if (!nav_paint(sim->nav, cells.area, cells.cost, &error)) {
            return false;
        }
    }
    for (size_t i = 0; i < sim->characters.by_id.count; i++) {
        struct character *character = sim->characters.by_id.items[i].character;
        if (!sim_has_radius(sim, character->replicated.radius_mm)) {
            return false;
        }
        reserving_restore(sim, character);
        characters_schedule(&sim->characters, character);
        if (character->is_ghost) {
            continue;
        }
        characters_place(&sim->characters, character, sim->now_ms);
        if (character->awaits_opening) {
            character->awaits_opening = false;
            openings_await(sim, character, character->blockers);
        }
    }
    return true;
}

void snapshot_code(struct codec *codec, struct sim *sim)
{
    snapshot_code_tables(codec, sim);
    if (!codec->failed && (!codec_reads(codec) || codec_require(codec, resume(sim)))) {
        size_t opened = codec_open(codec);
        code_searches(codec, sim);
        codec_close(codec, opened);
    }
}
