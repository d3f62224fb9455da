// What a replica can be asked about its world.
#include "client/src/replica_state.h"

struct frame replica_frame(const struct replica *replica)
{
    return (struct frame){replica->clock.server_us, replica->clock.local_us};
}

int32_t replica_delay_ms(const struct replica *replica, uint32_t character)
{
    return replica_owns(replica, character) ? 0 : replica->options.delay_ms;
}

struct frame replica_frame_of(const struct replica *replica, uint32_t character)
{
    struct frame frame = replica_frame(replica);
    int64_t delay_us = (int64_t)replica_delay_ms(replica, character) * US_PER_MS;
    frame.server_us = max_i64(frame.server_us - delay_us, 0);
    return frame;
}

int64_t replica_time_ms(const struct replica *replica)
{
    return replica->clock.server_us / US_PER_MS;
}

int64_t replica_round_trip_us(const struct replica *replica)
{
    return replica->clock.round_trip_us;
}

const char *replica_last_words(const struct replica *replica)
{
    return replica->last_words.text;
}

bool replica_is_welcomed(const struct replica *replica)
{
    return replica->welcomed;
}

bool replica_is_ready(const struct replica *replica)
{
    return replica->ready;
}

// NULL unless the character is in view and has a path.
static struct view_character *find_placed(const struct replica *replica, uint32_t id)
{
    struct view_character *character = id_table_find(&replica->view.characters, id);
    return character && character->paths.count > 0 ? character : NULL;
}

const struct replica_path *replica_newest_path(const struct replica *replica, uint32_t character)
{
    return replica_path_at(replica, character, INT64_MAX);
}

const struct replica_path *replica_path_at(const struct replica *replica, uint32_t character,
                                           int64_t time_ms)
{
    const struct view_character *found = find_placed(replica, character);
    return found ? &found->paths.items[PATH_QUEUE_INDEX_AT(found->paths, time_ms)] : NULL;
}

size_t replica_character_count(const struct replica *replica)
{
    return replica->view.characters.count;
}

size_t replica_object_count(const struct replica *replica)
{
    return replica->view.objects.count;
}

uint32_t replica_character_id(const struct replica *replica, size_t index)
{
    return replica->view.characters.items[index].id;
}

uint32_t replica_object_id(const struct replica *replica, size_t index)
{
    return replica->view.objects.items[index].id;
}

const struct message_object *replica_object(const struct replica *replica, uint32_t object)
{
    const struct view_object *found = id_table_find(&replica->view.objects, object);
    return found ? &found->message->object : NULL;
}

struct bytes replica_character_data(const struct replica *replica, uint32_t character)
{
    const struct view_character *found = id_table_find(&replica->view.characters, character);
    return found ? bytes_of(&found->data) : (struct bytes){NULL, 0};
}

bool replica_owns(const struct replica *replica, uint32_t character)
{
    return id_table_find(&replica->owned, character) != NULL;
}

bool replica_character_pose(struct replica *replica, uint32_t character, struct pose *pose)
{
    struct view_character *found = find_placed(replica, character);
    if (found) {
        *pose = drawing_of_character(&found->drawing, &found->paths,
                                     replica_frame_of(replica, character));
    }
    return found != NULL;
}

bool replica_object_pose(struct replica *replica, uint32_t object, struct pose *pose)
{
    struct view_object *found = id_table_find(&replica->view.objects, object);
    if (found) {
        *pose = view_draw_object(found, replica_frame(replica));
    }
    return found != NULL;
}
