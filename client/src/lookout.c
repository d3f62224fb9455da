#include "client/src/lookout.h"

struct sighting {
    // NULL if nothing is in the way.
    const struct view_object *object;
    int64_t time_ms;
};

// Holds every spot that the walker's body can touch in the time.
static struct bounds reach_of(const struct contact_walker *walker, int64_t from_ms,
                              int64_t until_ms)
{
    int64_t walked_mm = (until_ms - from_ms + 1) * walker->path->speed_mm_s / 1000;
    int64_t reach_mm = min_i64(walked_mm, 2 * COORDINATE_LIMIT_MM) + 2 * walker->radius_mm + 8;
    return bounds_around(plan_of(motion_position(walker->path, from_ms)), (int32_t)reach_mm);
}

static struct sighting first_on_path(struct lookout *lookout, const struct view *view,
                                     const struct contact_walker *walker, int64_t from_ms,
                                     int64_t until_ms)
{
    struct sighting first = {NULL, CONTACT_NEVER};
    struct bounds reach = reach_of(walker, from_ms, until_ms);
    for (size_t i = 0; i < view->objects.count; i++) {
        const struct view_object *object = view->objects.items[i].item;
        if (!bounds_meet(reach, object->territory) || !object->shape ||
            !object->message->object.dynamic) {
            continue;
        }
        struct contact_body body = view_body(object);
        int64_t time_ms = contact_first_ms(&lookout->scratch, walker, &body, from_ms, until_ms);
        if (time_ms < first.time_ms) {
            first = (struct sighting){object, time_ms};
        }
    }
    return first;
}

static bool take_report(struct view_character *character, uint32_t seq, struct sighting sighting,
                        struct message_report *report)
{
    if (character->reported_seq == seq &&
        character->reported_revision == sighting.object->revision) {
        return false;
    }
    character->reported_seq = seq;
    character->reported_revision = sighting.object->revision;
    *report = (struct message_report){
        .character = character->id,
        .seq = seq,
        .time_ms = sighting.time_ms,
        .object = sighting.object->message->object.id,
    };
    return true;
}

bool lookout_scan(struct lookout *lookout, const struct view *view,
                  struct view_character *character, int64_t now_ms, int64_t until_ms,
                  struct message_report *report)
{
    const timeline *paths = &character->paths;
    for (size_t i = timeline_index_at(paths, now_ms); i < paths->count; i++) {
        const struct replica_path *path = &paths->items[i];
        // What runs into a character that stands still is the server's business.
        int64_t from_ms = max_i64(now_ms, path->motion.start_ms);
        int64_t to_ms = min_i64(until_ms, motion_end_ms(&path->motion));
        if (i + 1 < paths->count) {
            to_ms = min_i64(to_ms, paths->items[i + 1].motion.start_ms);
        }
        if (from_ms >= to_ms) {
            continue;
        }
        struct contact_walker walker = {&path->motion, path->steps_out, character->radius_mm,
                                        lookout->headroom_mm};
        struct sighting first = first_on_path(lookout, view, &walker, from_ms, to_ms);
        if (first.object) {
            // For a contact that has begun, the server's answer is already on its way.
            return first.time_ms > now_ms && take_report(character, path->seq, first, report);
        }
    }
    return false;
}

void lookout_finish(struct lookout *lookout)
{
    outline_finish(&lookout->scratch);
}
