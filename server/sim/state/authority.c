#include "sim/state/authority.h"

#include "sim/core/events.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/follow.h"
#include "sim/movement/movement.h"
#include "sim/movement/push.h"
#include "sim/requests/requests.h"
#include "sim/state/snapshot.h"

enum {
    SIGHTING_AHEAD_MS = 1000,
};

uint32_t authority_ids_left(const struct sim *sim)
{
    uint32_t final = sim->final_character != 0 ? sim->final_character : UINT32_MAX;
    return final > sim->last_character ? final - sim->last_character : 0;
}

bool authority_status_of(const struct sim *sim, uint32_t id, struct authority_status *sighting)
{
    const struct character *character = roster_find(&sim->roster, id);
    if (!character || character->walks.count == 0) {
        return false;
    }
    *sighting = (struct authority_status){
        .owner = character->owner,
        .at = plan_of(itinerary_position(&character->walks, sim->now_ms)),
        .ahead = plan_of(itinerary_position(&character->walks, sim->now_ms + SIGHTING_AHEAD_MS)),
        .target = character->intent == INTENT_FOLLOW ? character->target : 0,
        .is_followed = character->followers.count > 0,
        .is_searching = character->search != 0 || character->exit_search != 0,
    };
    return true;
}

bool authority_is_held_here(const struct sim *sim, uint32_t id)
{
    const struct character *character = roster_find(&sim->roster, id);
    return character && !character->shown;
}

void authority_export(const struct sim *sim, uint32_t id, byte_array *bytes)
{
    struct codec codec = codec_writer(bytes);
    snapshot_code_character(&codec, roster_find(&sim->roster, id));
}

static void add_to_batch(void *batch, const struct sim_event *event)
{
    batch_add(batch, event->message);
}

void authority_introduce(const struct sim *sim, uint32_t id, struct batch *batch)
{
    show_character(sim, (struct audience){add_to_batch, batch, SIM_EVERYONE},
                   roster_find(&sim->roster, id));
}

uint32_t authority_object_id(const struct sim *sim, const char *name)
{
    return objects_named(&sim->objects, name);
}

void authority_add_path(struct sim *sim, struct character *character,
                        const struct message_path *path)
{
    struct walk *walk = &sim->scratch.route;
    walk_set(walk, path->motion, NULL);
    walk->seq = path->seq;
    walk->reason = path->reason;
    walk->status = path->status;
    walk->teleport = path->teleport;
    walk->interim = path->interim;
    itinerary_add(&character->walks, walk);
    itinerary_forget(&character->walks, sim->now_ms);
    character->next_seq = path->seq + 1;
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

// Makes sure that a character is shown, with that data. A new one needs a walk at once.
static struct character *present(struct sim *sim, const struct sim_input *input, int32_t radius_mm,
                                 struct bytes data)
{
    struct character *character = roster_find(&sim->roster, input->character);
    if (character && bytes_equal(bytes_of(&character->data), data)) {
        return character;
    }
    if (!character) {
        character = roster_add(&sim->roster, input->character);
        character->shown = true;
        character->owner = SIM_NOBODY;
        character->radius_mm = radius_mm;
        character->speed_mm_s = MOTION_DEFAULT_SPEED_MM_S;
        set_owner(sim, character, input->peer);
    }
    byte_array_set(&character->data, data);
    tell_character(sim, SIM_EVERYONE, character);
    return character;
}

// `introduction` is the last `character` message of the same news, or NULL.
static void show_message(struct sim *sim, const struct sim_input *input,
                         const struct message *message, const struct message *introduction)
{
    struct character *character = roster_find(&sim->roster, input->character);
    if (character && message->type == MESSAGE_CHARACTER) {
        present(sim, input, character->radius_mm, message->character.data);
    }
    bool is_path = message->type == MESSAGE_PATH && message->path.seq > 0;
    if (!character && is_path && introduction &&
        sim_has_radius(sim, introduction->character.radius_mm)) {
        character =
            present(sim, input, introduction->character.radius_mm, introduction->character.data);
    }
    if (!character) {
        return;
    }
    if (message->type == MESSAGE_PATH && message->path.seq >= character->next_seq) {
        authority_add_path(sim, character, &message->path);
        tell_walk(sim, SIM_EVERYONE, character, &ARRAY_LAST(character->walks));
        follow_notify(sim, character);
    } else if (message->type == MESSAGE_CHARACTER_GONE) {
        set_owner(sim, character, SIM_NOBODY);
        request_dismiss(sim, character, message->character.out_of_view);
    }
}

static void show(struct sim *sim, const struct sim_input *input, struct character *character)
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
        show_message(sim, input, &message, introduction);
    }
    free(introduction);
}

// Later paths have been shown than the export knows of, so the last of them says where it is bound.
static void catch_up(const struct character *character, struct character *export)
{
    const struct walk *last = &ARRAY_LAST(character->walks);
    if (last->reason == REASON_MOVE && !last->interim) {
        export->intent = INTENT_GO;
        export->goal = walk_end(last);
    } else if (!last->interim && (last->reason == REASON_STOP || last->teleport)) {
        export->intent = INTENT_STAND;
    }
}

static void take_walks(struct sim *sim, struct character *character, struct character *export)
{
    uint32_t first_unseen = character->next_seq;
    if (character->walks.count > 0 && export->next_seq < first_unseen) {
        catch_up(character, export);
        return;
    }
    itinerary_finish(&character->walks);
    character->walks = export->walks;
    export->walks = (itinerary){0};
    character->next_seq = export->next_seq;
    itinerary_forget(&character->walks, sim->now_ms);
    for (size_t i = 0; i < character->walks.count; i++) {
        if (character->walks.items[i].seq >= first_unseen) {
            tell_walk(sim, SIM_EVERYONE, character, &character->walks.items[i]);
            follow_notify(sim, character);
        }
    }
}

// Object ids and plan numbers mean nothing here, so what it knows of patrols stays behind, and so
// do its searches.
static void take_intent(struct sim *sim, struct character *character,
                        const struct character *export)
{
    character->shown = false;
    character->speed_mm_s = export->speed_mm_s;
    character->intent = export->intent == INTENT_FOLLOW ? INTENT_STAND : export->intent;
    character->goal = export->goal;
    character->goal_ms = export->goal_ms;
    character->heading = export->heading;
    character->pinned = export->pinned;
    character->cut_off = export->cut_off;
    character->planned_ms = export->planned_ms;
    character->fruitless_plans = export->fruitless_plans;
    character->retry_ms = export->pinned ? sim->now_ms : export->retry_ms;
    character->closure_ms = export->closure_ms;
    for (size_t i = 0; i < export->marks.count && i < SIM_BUMP_MARKER_LIMIT; i++) {
        ARRAY_PUSH(character->marks, export->marks.items[i]);
    }
    struct character *target = roster_find(&sim->roster, export->target);
    if (export->intent == INTENT_FOLLOW && target && target != character) {
        follow_begin(character, target, export->distance_mm);
    }
}

static void go_on(struct sim *sim, struct character *character, const struct character *export,
                  enum sim_import import)
{
    struct departure departure = pilot_departure(character, REASON_RESUMED, sim->now_ms);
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
        guard_watch(sim, character);
        return;
    }
    pilot_replan(sim, character, departure);
}

static void import(struct sim *sim, const struct sim_input *input)
{
    struct character export = {0};
    struct codec codec = codec_reader(input->bytes);
    snapshot_code_character(&codec, &export);
    if (!codec.failed && export.walks.count > 0 && sim_has_radius(sim, export.radius_mm)) {
        struct character *character = present(sim, input, export.radius_mm, bytes_of(&export.data));
        set_owner(sim, character, input->peer);
        take_walks(sim, character, &export);
        if (input->import != SIM_IMPORT_GHOST && input->peer != SIM_NOBODY) {
            take_intent(sim, character, &export);
            go_on(sim, character, &export, input->import);
        }
    }
    character_finish(&export);
}

static void release(struct sim *sim, struct character *character)
{
    pilot_abandon(sim, character);
    follow_end(sim, character);
    push_cancel(sim, character);
    openings_forget(sim, character);
    character->crossing = (struct crossing){0};
    character->shown = true;
    character->intent = INTENT_STAND;
    character->marks.count = 0;
    character->wary_of = 0;
    character->alarm_ms = NEVER_MS;
    character->retry_ms = NEVER_MS;
    character->deadline_ms = NEVER_MS;
    character->closure_ms = NEVER_MS;
    roster_schedule(&sim->roster, character);
    tile_index_remove(&sim->roster.places, character->slot);
}

void request_authority(struct sim *sim, const struct sim_input *input)
{
    if (input->character == 0) {
        return;
    }
    struct character *character = roster_find(&sim->roster, input->character);
    bool is_held = character && !character->shown;
    if (input->kind == SIM_INPUT_IDS) {
        sim->last_character = input->character - 1;
        sim->final_character =
            (uint32_t)min_i64((int64_t)sim->last_character + input->id_count, UINT32_MAX);
    } else if (input->kind == SIM_INPUT_GHOST && !is_held) {
        show(sim, input, character);
    } else if (input->kind == SIM_INPUT_IMPORT && !is_held) {
        import(sim, input);
    } else if (input->kind == SIM_INPUT_RELEASE && is_held) {
        release(sim, character);
    }
}
