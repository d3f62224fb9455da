#include "sim/state/authority.h"

#include "sim/core/events.h"
#include "sim/core/sensing.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/follow.h"
#include "sim/movement/movement.h"
#include "sim/movement/push.h"
#include "sim/movement/reserving.h"
#include "sim/movement/via.h"
#include "sim/requests/requests.h"
#include "sim/state/snapshot.h"

enum {
    SIGHTING_AHEAD_MS = 1000,
};

bool authority_status_of(const struct sim *sim, uint32_t id, struct authority_status *result)
{
    const struct character *character = characters_find(&sim->characters, id);
    if (!character || character->paths.count == 0) {
        return false;
    }
    *result = (struct authority_status){
        .owner = character->owner,
        .at = xz_of(path_queue_position(&character->paths, sim->now_ms)),
        .ahead = xz_of(path_queue_position(&character->paths, sim->now_ms + SIGHTING_AHEAD_MS)),
        .target = character->intent == INTENT_FOLLOW ? character->target : 0,
        .heading = character->heading,
        .is_followed = character->followers.count > 0,
        .is_searching =
            character->search != 0 || character->exit_search != 0 || character->is_evicted,
    };
    return true;
}

bool authority_is_held_here(const struct sim *sim, uint32_t id)
{
    const struct character *character = characters_find(&sim->characters, id);
    return character && !character->is_ghost;
}

void authority_export(const struct sim *sim, uint32_t id, byte_array *bytes)
{
    struct codec codec = codec_writer(bytes);
    snapshot_code_character(&codec, characters_find(&sim->characters, id));
}

void authority_export_offline(const struct sim *sim, uint32_t id, byte_array *bytes)
{
    struct codec codec = codec_writer(bytes);
    struct offline_character record =
        offline_character_of(sim, characters_find(&sim->characters, id));
    snapshot_code_offline_character(&codec, &record);
}

static void add_to_batch(void *batch, const struct sim_event *event)
{
    batch_add(batch, event->message);
}

void authority_introduce(const struct sim *sim, uint32_t id, struct batch *batch)
{
    describe_character(sim, (struct event_sink){add_to_batch, batch, SIM_EVERYONE},
                       characters_find(&sim->characters, id));
}

uint32_t authority_object_id(const struct sim *sim, const char *name)
{
    return objects_named(&sim->objects, name);
}

void authority_add_path(struct sim *sim, struct character *character,
                        const struct message_path *message)
{
    struct path path = {message->seq,
                        message->reason,
                        message->status,
                        message->teleport,
                        .interim = message->interim,
                        .has_yaw = message->has_yaw,
                        .keeps_yaw = message->keeps_yaw,
                        .yaw_mdeg = message->yaw_mdeg,
                        .kind = message->kind};
    path_set(&path, message->motion, NULL);
    path_queue_add(&character->paths, &path);
    path_queue_forget(&character->paths, sim->now_ms);
    character->next_seq = message->seq + 1;
    path_finish(&path);
}

static void set_owner(struct sim *sim, struct character *character, uint32_t owner)
{
    if (character->owner == owner) {
        return;
    }
    if (character->owner != SIM_NOBODY) {
        index_array_remove(&sim->peers.items[character->owner].characters, character->id);
    }
    character->owner = owner;
    if (owner != SIM_NOBODY) {
        index_array_insert(&sim->peers.items[owner].characters, character->id);
    }
}

// Makes sure that there is a ghost with that state. A new one needs a path at once.
static struct character *update_ghost(struct sim *sim, const struct sim_input *input,
                                      struct message_character state)
{
    struct character *character = characters_find(&sim->characters, input->character);
    if (!character) {
        character = characters_add(&sim->characters, input->character);
        character->is_ghost = true;
        character->owner = SIM_NOBODY;
        character->speed_mm_s = MOTION_DEFAULT_SPEED_MM_S;
        set_owner(sim, character, input->peer);
    } else {
        // A character's radius never changes.
        state.radius_mm = character->replicated.radius_mm;
    }
    if (replicated_update(&character->replicated, state)) {
        emit_character(sim, SIM_EVERYONE, character);
        reserving_note_ghost(sim, character);
    }
    return character;
}

// `introduction` is the last `character` message of the same batch, or NULL.
static void apply_ghost_message(struct sim *sim, const struct sim_input *input,
                                const struct message *message, const struct message *introduction)
{
    struct character *character = characters_find(&sim->characters, input->character);
    if (character && message->type == MESSAGE_CHARACTER) {
        update_ghost(sim, input, message->character);
    }
    bool is_path = message->type == MESSAGE_PATH && message->path.seq > 0;
    if (!character && is_path && introduction &&
        sim_has_radius(sim, introduction->character.radius_mm)) {
        character = update_ghost(sim, input, introduction->character);
    }
    if (!character) {
        return;
    }
    if (message->type == MESSAGE_PATH && message->path.seq >= character->next_seq) {
        authority_add_path(sim, character, &message->path);
        emit_path(sim, SIM_EVERYONE, character, &ARRAY_LAST(character->paths));
        follow_notify(sim, character);
        reserving_note_ghost(sim, character);
    } else if (message->type == MESSAGE_CHARACTER_GONE) {
        set_owner(sim, character, SIM_NOBODY);
        request_remove_character(sim, character, message->character.out_of_view);
    }
}

static void apply_ghost_batch(struct sim *sim, const struct sim_input *input,
                              struct character *character)
{
    if (character) {
        set_owner(sim, character, input->peer);
    }
    if (!sim->scratch.reader) {
        sim->scratch.reader = batch_reader_create();
    }
    struct error error;
    if (input->bytes.size == 0 || !batch_reader_open(sim->scratch.reader, input->bytes, &error)) {
        return;
    }
    struct message message;
    struct message *introduction = NULL;
    while (batch_reader_next(sim->scratch.reader, &message, &error) == BATCH_MESSAGE) {
        if (message.type == MESSAGE_CHARACTER) {
            free(introduction);
            introduction = message_copy(&message);
        }
        apply_ghost_message(sim, input, &message, introduction);
    }
    free(introduction);
}

// The ghost has later paths than the export knows of, so the last of them says where it is going.
static void infer_intent(const struct character *character, struct character *export)
{
    const struct path *last = &ARRAY_LAST(character->paths);
    if (last->reason == REASON_MOVE && !last->interim) {
        export->intent = INTENT_GO;
        export->goal = path_end(last);
        via_end(export);
    } else if (!last->interim && (last->reason == REASON_STOP || last->teleport)) {
        export->intent = INTENT_STAND;
    }
}

static void take_paths(struct sim *sim, struct character *character, struct character *export)
{
    uint32_t first_unseen = character->next_seq;
    if (character->paths.count > 0 && export->next_seq < first_unseen) {
        infer_intent(character, export);
        export->crowding = CROWDING_NONE;
        return;
    }
    path_queue_finish(&character->paths);
    character->paths = export->paths;
    export->paths = (path_queue){0};
    character->next_seq = export->next_seq;
    path_queue_forget(&character->paths, sim->now_ms);
    for (size_t i = 0; i < character->paths.count; i++) {
        if (character->paths.items[i].seq >= first_unseen) {
            emit_path(sim, SIM_EVERYONE, character, &character->paths.items[i]);
            follow_notify(sim, character);
        }
    }
}

// Object ids and plan numbers mean nothing in this simulation, so the character's searches and what
// it knows of patrols are not imported.
static void take_intent(struct sim *sim, struct character *character,
                        const struct character *export)
{
    character->is_ghost = false;
    steerers_forget_character(sim, character->id);
    character->speed_mm_s = export->speed_mm_s;
    character->intent = export->intent == INTENT_FOLLOW ? INTENT_STAND : export->intent;
    character->goal = export->goal;
    character->goal_ms = export->goal_ms;
    character->heading = export->heading;
    character->via = export->via;
    character->via.places = (point3_array){0};
    for (size_t i = 0; i < export->via.places.count; i++) {
        ARRAY_PUSH(character->via.places, export->via.places.items[i]);
    }
    character->has_final_yaw = export->has_final_yaw;
    character->final_yaw_mdeg = export->final_yaw_mdeg;
    character->pinned = export->pinned;
    character->cut_off = export->cut_off;
    character->planned_ms = export->planned_ms;
    character->failed_retries = export->failed_retries;
    character->retry_ms = export->pinned ? sim->now_ms : export->retry_ms;
    character->closure_ms = export->closure_ms;
    reserving_wake_sleepers(sim, character);
    character->crowding = CROWDING_NONE;
    character->crowding.reserved_ms = export->crowding.reserved_ms;
    character->crowding.is_aside = export->crowding.is_aside;
    character->crowding.home = export->crowding.home;
    if (ARRAY_LAST(character->paths).interim && character->retry_ms == NEVER_MS) {
        // Whoever it was waiting for is not known here.
        character->retry_ms = max_i64(path_queue_end_ms(&character->paths), sim->now_ms);
    }
    for (size_t i = 0; i < export->markers.count && i < SIM_BUMP_MARKER_LIMIT; i++) {
        ARRAY_PUSH(character->markers, export->markers.items[i]);
    }
    struct character *target = characters_find(&sim->characters, export->target);
    if (export->intent == INTENT_FOLLOW && target && target != character) {
        follow_begin(sim, character, target, export->distance_mm);
        character->in_range_ms = export->in_range_ms;
    }
}

static void resume_imported(struct sim *sim, struct character *character,
                            const struct character *export, enum sim_import import)
{
    reserving_adopt(sim, character);
    struct departure departure = departure_at(character, REASON_RESUMED, sim->now_ms);
    bool lost_its_target = export->intent != character->intent;
    if (import == SIM_IMPORT_FAILED_OVER) {
        character->next_seq += AUTHORITY_SEQ_LEAP;
        departure.displaced = true;
    } else if (export->search != 0) {
        departure.reason = export->search_reason;
    } else if (lost_its_target) {
        departure.reason = REASON_STOP;
    } else if (import == SIM_IMPORT_UNCHANGED) {
        if (character->cut_off) {
            // A way may have opened in between.
            openings_await(sim, character, EVERYWHERE);
            openings_retry(sim, character);
        }
        response_schedule(sim, character);
        return;
    }
    movement_replan(sim, character, departure);
}

static void import(struct sim *sim, const struct sim_input *input)
{
    struct character export = {0};
    struct codec codec = codec_reader(input->bytes);
    snapshot_code_character(&codec, &export);
    if (!codec.failed && export.paths.count > 0 &&
        sim_has_radius(sim, export.replicated.radius_mm)) {
        struct character *character =
            update_ghost(sim, input, replicated_to_message(0, &export.replicated));
        set_owner(sim, character, input->peer);
        bool takes_authority = input->import != SIM_IMPORT_GHOST && input->peer != SIM_NOBODY;
        bool has_failed_over = input->import == SIM_IMPORT_FAILED_OVER;
        if (takes_authority && !has_failed_over) {
            sensing_adopt(sim, character, &export.paths, export.sensing.due_ms - 1);
        }
        take_paths(sim, character, &export);
        if (takes_authority && has_failed_over) {
            sensing_adopt(sim, character, &character->paths, sim->now_ms);
        }
        if (takes_authority) {
            take_intent(sim, character, &export);
            resume_imported(sim, character, &export, input->import);
        } else {
            reserving_note_ghost(sim, character);
        }
    }
    character_finish(&export);
}

static void release(struct sim *sim, struct character *character)
{
    movement_cancel_search(sim, character);
    follow_end(sim, character);
    push_cancel(sim, character);
    openings_forget(sim, character);
    character->crossing = (struct crossing){0};
    character->is_ghost = true;
    character->intent = INTENT_STAND;
    via_end(character);
    character->facing_ms = NEVER_MS;
    character->sensing.inside.count = 0;
    character->sensing.due_ms = NEVER_MS;
    character->markers.count = 0;
    character->last_patrol = 0;
    character->check_ms = NEVER_MS;
    character->retry_ms = NEVER_MS;
    character->deadline_ms = NEVER_MS;
    character->closure_ms = NEVER_MS;
    reserving_wake_sleepers(sim, character);
    int64_t reserved_ms = character->crowding.reserved_ms;
    character->crowding = CROWDING_NONE;
    character->crowding.reserved_ms = reserved_ms;
    characters_schedule(&sim->characters, character);
    reserving_note_ghost(sim, character);
    spatial_hash_remove(&sim->characters.by_place, character->slot);
}

static void import_offline(struct sim *sim, const struct sim_input *input)
{
    struct offline_characters *offline = &sim->offline_characters;
    const char *identity = sim->peers.items[input->peer].rights.identity;
    const struct offline_character *last = offline_characters_find(offline, identity);
    if (last) {
        offline_characters_forget(offline, identity, last->id);
    }
    struct offline_character record = {0};
    struct codec codec = codec_reader(input->bytes);
    snapshot_code_offline_character(&codec, &record);
    if (!codec.failed && strcmp(record.identity, identity) == 0 &&
        !characters_find(&sim->characters, record.id)) {
        record.replicated.radius_mm =
            (int32_t)min_i64(record.replicated.radius_mm, ARRAY_LAST(sim->radii_mm));
        offline_characters_put(offline, &record);
    }
    offline_character_finish(&record);
}

void authority_apply(struct sim *sim, const struct sim_input *input)
{
    if (input->kind == SIM_INPUT_OFFLINE) {
        import_offline(sim, input);
        return;
    }
    if (input->character == 0) {
        return;
    }
    struct character *character = characters_find(&sim->characters, input->character);
    bool is_authoritative = character && !character->is_ghost;
    if (input->kind == SIM_INPUT_IDS) {
        sim->last_character = input->character - 1;
        sim->final_character =
            (uint32_t)min_i64((int64_t)sim->last_character + input->id_count, UINT32_MAX);
    } else if (input->kind == SIM_INPUT_GHOST && !is_authoritative) {
        apply_ghost_batch(sim, input, character);
    } else if (input->kind == SIM_INPUT_IMPORT && !is_authoritative) {
        import(sim, input);
    } else if (input->kind == SIM_INPUT_RELEASE && is_authoritative) {
        release(sim, character);
    }
}
