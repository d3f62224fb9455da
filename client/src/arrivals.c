// Works out when characters come to the ends of their paths, and announces each arrival once.
#include "client/src/replica_state.h"

enum {
    // How far two clients' clocks may differ on a usual network, or a busy machine.
    CLOCK_DOUBT_MS = 150,
    // With more reminders than this for each character, the stale ones are cleared out.
    REMINDERS_PER_CHARACTER = 8,
};

// Is this path's end an arrival, to be announced?
static bool ends_in_arrival(const struct message_path *path, bool was_travelling)
{
    if (path->interim) {
        return false;
    }
    switch (path->reason) {
    case REASON_MOVE:
    case REASON_COLLISION:
    case REASON_BLOCKED:
    case REASON_RESUMED:
        return true;
    case REASON_PUSHED:
    case REASON_SPEED:
        return path->motion.count > 1 || was_travelling;
    default:
        return path->motion.count > 1;
    }
}

static void announce_arrival(struct replica *replica, struct view_character *character)
{
    const struct replica_path *path = &ARRAY_LAST(character->paths);
    struct motion_plan end = {character->end_ms, path->motion.speed_mm_s,
                              &ARRAY_LAST(path->motion.points), 1};
    struct message message = {
        .type = MESSAGE_PATH,
        .path = {character->id, path->seq, path->reason, path->status, .motion = end},
    };
    character->travelling = false;
    event_queue_add(&replica->events, REPLICA_ARRIVED, &message);
}

// When it is drawn at the end of its newest path.
static int64_t arrival_ms_of(const struct replica *replica, const struct view_character *character)
{
    return character->end_ms + replica_delay_ms(replica, character->id);
}

void arrivals_expect(struct replica *replica, const struct view_character *character)
{
    if (character && character->travelling) {
        agenda_add(&replica->arrivals,
                   (struct reminder){arrival_ms_of(replica, character), character->id});
    }
}

static void tidy_arrivals(struct replica *replica)
{
    const id_table *characters = &replica->view.characters;
    if (replica->arrivals.count > REMINDERS_PER_CHARACTER * characters->count) {
        replica->arrivals.count = 0;
        for (size_t i = 0; i < characters->count; i++) {
            arrivals_expect(replica, characters->items[i].item);
        }
    }
}

void arrivals_add_path(struct replica *replica, struct view_character *character,
                       const struct message_path *path)
{
    if (character->travelling) {
        // It may have set off again before it was drawn arriving. A mere wait is no arrival.
        const struct motion *last = &ARRAY_LAST(character->paths).motion;
        if (last->points.count > 1 && character->end_ms <= path->motion.start_ms &&
            path->motion.start_ms <= replica_time_ms(replica)) {
            announce_arrival(replica, character);
        }
    }
    view_add_path(character, path, replica_frame_of(replica, character->id));
    // An arrival during an outage is still owed to the character's owner.
    bool is_owed = id_table_find(&replica->resume.travellers, character->id) != NULL;
    bool just_met = !is_owed && (!replica->ready || character->first_packet == replica->packets);
    character->travelling = ends_in_arrival(path, character->travelling || is_owed) &&
                            !(just_met && character->end_ms <= replica_time_ms(replica));
    arrivals_expect(replica, character);
    tidy_arrivals(replica);
}

void arrivals_remove_character(struct replica *replica, uint32_t id)
{
    // One who leaves on arriving is gone before this client's clock has got that far.
    struct view_character *character = id_table_find(&replica->view.characters, id);
    if (character && character->travelling &&
        character->end_ms <= replica_time_ms(replica) + CLOCK_DOUBT_MS) {
        announce_arrival(replica, character);
    }
    view_remove_character(&replica->view, id);
    id_table_remove(&replica->owned, id);
}

void arrivals_notice(struct replica *replica)
{
    uint32_t id = 0;
    while (agenda_take(&replica->arrivals, replica_time_ms(replica), &id)) {
        struct view_character *character = id_table_find(&replica->view.characters, id);
        if (character && character->travelling &&
            arrival_ms_of(replica, character) <= replica_time_ms(replica)) {
            announce_arrival(replica, character);
        }
    }
}
