// Works out when characters reach the ends of their paths, and raises one event for each arrival.
#include "client/src/replica/state.h"

enum {
    // Two clients' clocks may differ by this much on a usual network or a busy machine.
    CLOCK_SKEW_MS = 150,
    // The arrival queue is rebuilt once it holds more entries than this for each character.
    ENTRIES_PER_CHARACTER = 8,
};

// Returns true if the end of this path counts as an arrival.
static bool ends_in_arrival(const struct message_path *path, bool was_pending)
{
    if (path->interim) {
        return false;
    }
    switch (path->reason) {
    case REASON_MOVE:
    case REASON_COLLISION:
    case REASON_BLOCKED:
    case REASON_RESUMED:
    case REASON_FOLLOW:
        return true;
    case REASON_PUSHED:
    case REASON_SPEED:
        return path->motion.count > 1 || was_pending;
    default:
        return path->motion.count > 1;
    }
}

static void announce_arrival(struct replica *replica, struct view_character *character)
{
    const struct replica_path *path = &ARRAY_LAST(character->paths);
    struct motion_spec end = {character->end_ms, path->motion.speed_mm_s,
                              &ARRAY_LAST(path->motion.points), 1};
    struct message message = {
        .type = MESSAGE_PATH,
        .path = {character->id, path->seq, path->reason, path->status, .motion = end},
    };
    character->arrival_pending = false;
    event_queue_add(&replica->events, REPLICA_ARRIVED, &message);
}

// Returns the server time at which the character is drawn at the end of its newest path.
static int64_t arrival_ms_of(const struct replica *replica, const struct view_character *character)
{
    return character->end_ms + replica_delay_ms(replica, character->id);
}

void arrivals_schedule(struct replica *replica, const struct view_character *character)
{
    if (character && character->arrival_pending) {
        heap_push(&replica->arrival_queue,
                  (struct heap_item){arrival_ms_of(replica, character), .id = character->id});
    }
}

static void compact_queue(struct replica *replica)
{
    const id_table *characters = &replica->view.characters;
    if (replica->arrival_queue.count > ENTRIES_PER_CHARACTER * characters->count) {
        replica->arrival_queue.count = 0;
        for (size_t i = 0; i < characters->count; i++) {
            arrivals_schedule(replica, characters->items[i].item);
        }
    }
}

void arrivals_add_path(struct replica *replica, struct view_character *character,
                       const struct message_path *path)
{
    if (character->arrival_pending) {
        // The character may get a new path before it is drawn at the end of the last one, and that
        // arrival still counts. The end of a wait does not.
        const struct motion *last = &ARRAY_LAST(character->paths).motion;
        // A follower that catches its target plans on at the very time of its arrival.
        bool is_due = path->reason == REASON_FOLLOW ||
                      (last->points.count > 1 && path->motion.start_ms <= replica_time_ms(replica));
        if (is_due && character->end_ms <= path->motion.start_ms) {
            announce_arrival(replica, character);
        }
    }
    view_add_path(&replica->view, character, path,
                  replica_character_render_time(replica, character->id));
    // The character's owner still gets an arrival that happened during an outage.
    bool is_owed = id_table_find(&replica->resume.pending_arrivals, character->id) != NULL;
    bool is_new_in_view =
        !is_owed && (!replica->ready || character->first_packet == replica->packets);
    character->arrival_pending = ends_in_arrival(path, character->arrival_pending || is_owed) &&
                                 !(is_new_in_view && character->end_ms <= replica_time_ms(replica));
    arrivals_schedule(replica, character);
    compact_queue(replica);
}

void arrivals_remove_character(struct replica *replica, uint32_t id)
{
    // A character that leaves as it arrives may be removed before this client's clock reaches the
    // arrival.
    struct view_character *character = id_table_find(&replica->view.characters, id);
    if (character && character->arrival_pending &&
        character->end_ms <= replica_time_ms(replica) + CLOCK_SKEW_MS) {
        announce_arrival(replica, character);
    }
    view_remove_character(&replica->view, id);
    id_table_remove(&replica->owned, id);
}

void arrivals_announce_due(struct replica *replica)
{
    min_heap *queue = &replica->arrival_queue;
    while (queue->count > 0 && queue->items[0].key <= replica_time_ms(replica)) {
        uint32_t id = heap_pop(queue).id;
        struct view_character *character = id_table_find(&replica->view.characters, id);
        if (character && character->arrival_pending &&
            arrival_ms_of(replica, character) <= replica_time_ms(replica)) {
            announce_arrival(replica, character);
        }
    }
}
