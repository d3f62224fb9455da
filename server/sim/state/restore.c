#include "sim/state/restore.h"

#include "proto/shape_spec.h"
#include "sim/core/events.h"
#include "sim/core/planner_sync.h"
#include "sim/requests/requests.h"
#include "sim/state/orders.h"
#include "sim/state/replayed_state.h"

enum {
    // After a crash, ids and each `seq` skip this many, so that none is likely to be used twice.
    CRASH_MARGIN = 1000,
    UNDO_RUN_LIMIT = 1 << 16,
};

struct run_restore {
    struct sim *sim;
    const struct sim *last;
    // The last run's level as its file had it.
    struct sim *unedited;
    struct restore_options options;
    struct error *error;
    bool failed;
    // There may be thousands, so they are reported together, with the cause of the first.
    size_t lost_repaints;
    struct error repaint_cause;
};

static bool is_same_object(const struct object *a, const struct object *b)
{
    struct shape_spec a_form = shape_spec_of(a->obstacle.shape);
    struct shape_spec b_form = shape_spec_of(b->obstacle.shape);
    bool same = shape_spec_equal(&a_form, &b_form) &&
                point3_equal(a->obstacle.at, b->obstacle.at) &&
                a->obstacle.yaw_mdeg == b->obstacle.yaw_mdeg && a->data.count == 0 &&
                b->data.count == 0 && object_filter_equal(a->obstacle.filter, b->obstacle.filter) &&
                a->patrol.points.count == b->patrol.points.count;
    for (size_t i = 0; same && i < a->patrol.points.count; i++) {
        same = point3_equal(a->patrol.points.items[i], b->patrol.points.items[i]) &&
               a->patrol.start_ms == b->patrol.start_ms &&
               a->patrol.speed_mm_s == b->patrol.speed_mm_s;
    }
    return same;
}

// A repaint is widened to the new level's cells, and goes to the planner at once.
static bool impose(struct sim *sim, struct message message, struct error *error)
{
    if (message.type == MESSAGE_CELLS &&
        !(nav_find_cells(sim->nav, &message.cells.area, error) &&
          nav_paint(sim->nav, message.cells.area, message.cells.cost, error))) {
        return error_prefix(error, "a repaint of cells");
    }
    return replayed_state_impose(sim, &message, error);
}

// An object that no edit has touched is as the new level has it.
static void restore_event(void *context, const struct sim_event *event)
{
    struct run_restore *restore = context;
    const struct message *message = event->message;
    if (message->type == MESSAGE_OBJECT) {
        const struct object *unedited =
            objects_find(&restore->unedited->objects, message->object.name);
        if (unedited &&
            is_same_object(unedited, objects_find(&restore->last->objects, unedited->name))) {
            return;
        }
    }
    if (restore->failed || impose(restore->sim, *message, restore->error)) {
        return;
    }
    if (!restore->options.leave_out) {
        restore->failed = true;
    } else if (message->type != MESSAGE_CELLS) {
        restore->options.leave_out(restore->options.context, 1, restore->error->text);
    } else if (restore->lost_repaints++ == 0) {
        restore->repaint_cause = *restore->error;
    }
}

static void restore_removals(struct sim *sim, const struct sim *last)
{
    for (size_t i = 0; i < last->world->objects.count; i++) {
        const char *name = last->world->objects.items[i].id;
        const struct object *object = objects_find(&sim->objects, name);
        if (!objects_find(&last->objects, name) && object && object->dynamic) {
            object_index_remove(sim, objects_named(&sim->objects, name));
        }
    }
}

static uint32_t skip_ahead(uint32_t number, bool crashed)
{
    return crashed && number > 0 ? (uint32_t)min_i64((int64_t)number + CRASH_MARGIN, UINT32_MAX)
                                 : number;
}

static void restore_characters(struct sim *sim, struct sim *last, struct restore_options options)
{
    bool crashed = options.crashed;
    for (uint32_t peer = 0; peer < last->peers.count; peer++) {
        offline_characters_keep(last, peer);
    }
    sim->offline_characters = last->offline_characters;
    last->offline_characters = (struct offline_characters){0};
    for (size_t i = 0; i < sim->offline_characters.list.count; i++) {
        struct offline_character *offline_character = &sim->offline_characters.list.items[i];
        offline_character->next_seq = skip_ahead(offline_character->next_seq, crashed);
        offline_character->replicated.radius_mm =
            (int32_t)min_i64(offline_character->replicated.radius_mm, ARRAY_LAST(sim->radii_mm));
    }
    sim->last_character = skip_ahead(last->last_character, crashed);
    size_t lost = orders_restore_hosts(sim, last, crashed ? CRASH_MARGIN : 0);
    if (lost > 0) {
        options.leave_out_characters(options.context, lost);
    }
}

bool restore_run(struct sim *sim, struct sim *last, struct restore_options options,
                 struct error *error)
{
    struct run_restore restore = {sim, last, .options = options, .error = error};
    if (last) {
        restore.unedited = replayed_state_create(last->world, (struct sim_options){0});
        restore_removals(sim, last);
        replayed_state_show(last, restore_event, &restore);
        planner_sync_all(sim);
        restore_characters(sim, last, options);
        sim_destroy(restore.unedited);
    }
    if (options.leave_out && restore.lost_repaints > 0) {
        options.leave_out(options.context, restore.lost_repaints, restore.repaint_cause.text);
    }
    sim->offline_characters.kept = true;
    return !restore.failed;
}

static void undo_object(const struct sim *sim, const char *name, message_list *undo)
{
    const struct object *object = objects_find(&sim->objects, name);
    struct message message = {MESSAGE_REMOVE, .remove = {name}};
    if (object) {
        struct object_filter filter = object->obstacle.filter;
        struct message_put put = {
            .name = name,
            .form = shape_spec_of(object->obstacle.shape),
            .has_at = true,
            .at = object->obstacle.at,
            .has_yaw = true,
            .yaw_mdeg = object->obstacle.yaw_mdeg,
            .has_patrol = true,
            .patrol = {object->patrol.points.items, object->patrol.points.count},
            .patrol_speed_mm_s = object->patrol.speed_mm_s,
            .has_data = true,
            .data = bytes_of(&object->data),
            .has_sensor = true,
            .sensor = filter.is_sensor,
            .has_lock = true,
            .lock = filter.has_lock ? (int32_t)filter.lock : PROTO_NONE,
            .has_layer = true,
            .layer = filter.has_layer ? (int32_t)filter.layer : PROTO_NONE,
        };
        message = (struct message){MESSAGE_PUT, .put = put};
    }
    ARRAY_PUSH(*undo, message_copy(&message));
}

static void undo_edge(const struct sim *sim, struct message_edge edge, message_list *undo)
{
    const struct object *object = objects_find(&sim->objects, edge.name);
    if (object && edge.index < object->edges.count) {
        edge.passable = object->edges.items[edge.index];
        ARRAY_PUSH(*undo, message_copy(&(struct message){MESSAGE_SET_EDGE, .edge = edge}));
    }
}

// One repaint for each run of equal cells in a row, up to about UNDO_RUN_LIMIT of them.
static void undo_paint(const struct sim *sim, struct bounds area, message_list *undo)
{
    struct error error;
    if (!nav_find_cells(sim->nav, &area, &error)) {
        return;
    }
    const struct world_grid *grid = &sim->world->ground.items[0].grid;
    for (int32_t z = area.min.z; z < area.max.z && undo->count < UNDO_RUN_LIMIT;
         z += grid->cell_mm) {
        struct message *run = NULL;
        for (int32_t x = area.min.x; x < area.max.x; x += grid->cell_mm) {
            int32_t cost = nav_cell_cost(sim->nav, (x - grid->origin.x) / grid->cell_mm,
                                         (z - grid->origin.z) / grid->cell_mm);
            if (!run || run->cells.cost != cost) {
                run = message_copy(
                    &(struct message){MESSAGE_PAINT, .cells = {{.min = {x, z}}, cost}});
                ARRAY_PUSH(*undo, run);
            }
            run->cells.area.max = (struct point2){x + grid->cell_mm, z + grid->cell_mm};
        }
    }
}

void restore_prepare_undo(const struct sim *sim, const struct message *edit, message_list *undo)
{
    if (edit->type == MESSAGE_SET_EDGE) {
        undo_edge(sim, edit->edge, undo);
    } else if (edit->type == MESSAGE_PAINT) {
        undo_paint(sim, edit->cells.area, undo);
    } else {
        undo_object(sim, edit->type == MESSAGE_PUT ? edit->put.name : edit->remove.name, undo);
    }
}

uint64_t restore_plan_count(const struct sim *sim)
{
    return sim->last_plan;
}

void restore_set_plan_count(struct sim *sim, uint64_t count)
{
    sim->last_plan = count;
}

static struct stored_change change_of_join(const struct sim *sim, struct peer *peer,
                                           const struct message_join *join)
{
    bool is_persistent = peer->rights.is_persistent;
    const struct offline_character *away =
        is_persistent ? NULL
                      : offline_characters_find(&sim->offline_characters, peer->rights.identity);
    bool brings_state = join->data.size > 0 || request_has_settings(&join->settings);
    enum stored_change_kind kind = STORED_JOINS_WITH_NEW_DATA;
    if (!brings_state || peer->characters.count >= peer->rights.character_limit) {
        kind = STORED_PLACED;
    } else if (away && (away->replicated.is_data_trusted ||
                        bytes_equal(bytes_of(&away->replicated.data), join->data))) {
        kind = STORED_JOINS_WITH_SAME_DATA;
    }
    struct offline_character none = {.identity = peer->rights.identity};
    return (struct stored_change){kind, 0, is_persistent,
                                  offline_character_copy(away ? away : &none)};
}

static enum stored_change_kind kind_of_command(enum message_type type)
{
    switch (message_effect_of(type)) {
    case EFFECT_STATE:
        return type == MESSAGE_LEAVE ? STORED_LEAVES : STORED_SET;
    case EFFECT_POSITION:
        return STORED_TELEPORTS;
    default:
        return STORED_UNCHANGED;
    }
}

struct stored_change restore_change_of(const struct sim *sim, const struct sim_input *request)
{
    struct peer *sender = &sim->peers.items[request->peer];
    const struct message *message = request->message;
    if (message->type == MESSAGE_JOIN && peer_is_stored(sim, sender)) {
        return change_of_join(sim, sender, &message->join);
    }
    enum stored_change_kind kind = kind_of_command(message->type);
    const struct character *character =
        kind != STORED_UNCHANGED ? characters_find(&sim->characters, message->command.character)
                                 : NULL;
    if (!character || !sim_has_peer(sim, character->owner) ||
        !peer_is_stored(sim, &sim->peers.items[character->owner]) ||
        (character->owner != request->peer && !sim_is_host(sim, request->peer))) {
        return (struct stored_change){0};
    }
    struct offline_character before = offline_character_of(sim, character);
    return (struct stored_change){kind, character->id,
                                  sim->peers.items[character->owner].rights.is_persistent,
                                  offline_character_copy(&before)};
}

// A request does most of it, so that the character's paths and reservations follow. No request can
// make data untrusted again, or leave solidity to the world.
static void undo_set(struct sim *sim, uint32_t host, struct character *character,
                     const struct replicated_state *before)
{
    bool was_solid = character_is_solid(sim, &(struct character){.replicated = *before});
    struct message_command command = {
        .character = character->id,
        .has_data = true,
        .data = bytes_of(&before->data),
        .settings = {true, was_solid, true, !before->is_firm, true, true, before->filter},
    };
    struct message set = {MESSAGE_SET, .command = command};
    request_command(sim, &(struct sim_input){SIM_INPUT_REQUEST, .peer = host, .message = &set});
    byte_array_set(&character->replicated.data, bytes_of(&before->data));
    character->replicated.is_data_trusted = before->is_data_trusted;
    character->replicated.solidity = before->solidity;
    emit_character(sim, SIM_EVERYONE, character);
}

// A host that has gone since it removed its last character gets nothing back.
static void undo_persistent_leave(struct sim *sim, const struct offline_character *before)
{
    for (uint32_t peer = 0; peer < sim->peers.count; peer++) {
        const struct sim_rights *rights = sim_rights_of(sim, peer);
        if (rights && rights->is_persistent && strcmp(rights->identity, before->identity) == 0) {
            request_restore_character(sim, peer, before);
        }
    }
}

// Takes a character out of the world, and leaves a player's offline as it was before.
static void undo_presence(struct sim *sim, const struct stored_change *change,
                          struct character *character)
{
    struct offline_characters *offline = &sim->offline_characters;
    struct offline_character restored = change->before;
    const struct offline_character *away =
        offline_characters_get(offline, restored.identity, change->character);
    // Peers may have heard of later paths, so the `seq` does not go back.
    restored.next_seq = (uint32_t)max_i64(restored.next_seq, away ? away->next_seq : 0);
    if (character) {
        restored.next_seq = (uint32_t)max_i64(restored.next_seq, character->next_seq);
        index_array_remove(&sim->peers.items[character->owner].characters, character->id);
        request_remove_character(sim, character, false);
    }
    offline_characters_forget(offline, restored.identity, change->character);
    if (restored.id != 0 && !change->is_persistent) {
        offline_characters_put(offline, &restored);
    }
}

void restore_roll_back(struct sim *sim, uint32_t host, const struct stored_change *change)
{
    if (change->kind == STORED_UNCHANGED || change->kind == STORED_PLACED) {
        return;
    }
    struct character *character = characters_find(&sim->characters, change->character);
    if (character && change->kind == STORED_SET) {
        undo_set(sim, host, character, &change->before.replicated);
    } else if (character && change->kind == STORED_TELEPORTS) {
        request_put_back(sim, character, change->before.at);
    } else if (change->is_persistent && change->kind == STORED_LEAVES) {
        undo_persistent_leave(sim, &change->before);
    } else {
        undo_presence(sim, change, character);
    }
}
