#include "client/src/lookout.h"

enum {
    // A look goes this much farther than asked, so that the next ones need not be made.
    EXTRA_LOOK_MS = 700
};

struct sighting {
    // NULL if nothing is in the way.
    const struct view_object *object;
    int64_t time_ms;
    // Of the path that meets it.
    uint32_t seq;
};

// Holds every spot that the walker's body can touch in the time.
static struct bounds reach_of(const struct contact_agent *agent, int64_t from_ms, int64_t until_ms)
{
    int64_t walked_mm = (until_ms - from_ms + 1) * agent->path->speed_mm_s / 1000;
    int64_t reach_mm = min_i64(walked_mm, 2 * COORDINATE_LIMIT_MM) + 2 * agent->radius_mm + 8;
    return bounds_around(plan_of(motion_position(agent->path, from_ms)), (int32_t)reach_mm);
}

static struct sighting first_on_path(struct lookout *lookout, const struct view *view,
                                     const struct contact_agent *agent, int64_t from_ms,
                                     int64_t until_ms)
{
    struct sighting first = {.time_ms = CONTACT_NEVER};
    struct bounds reach = reach_of(agent, from_ms, until_ms);
    for (size_t i = 0; i < view->objects.count; i++) {
        const struct view_object *object = view->objects.items[i].item;
        if (!bounds_meet(reach, object->territory) || !object->shape ||
            !object->message->object.dynamic) {
            continue;
        }
        struct contact_body body = view_body(object);
        int64_t time_ms = contact_first_ms(&lookout->scratch, agent, &body, from_ms, until_ms);
        if (time_ms < first.time_ms) {
            first = (struct sighting){.object = object, .time_ms = time_ms};
        }
    }
    return first;
}

static bool take_report(struct view_character *character, struct sighting sighting,
                        struct message_report *report)
{
    if (character->reported_seq == sighting.seq &&
        character->reported_revision == sighting.object->revision) {
        return false;
    }
    character->reported_seq = sighting.seq;
    character->reported_revision = sighting.object->revision;
    *report = (struct message_report){
        .character = character->id,
        .seq = sighting.seq,
        .time_ms = sighting.time_ms,
        .object = sighting.object->message->object.id,
    };
    return true;
}

static struct sighting first_ahead(struct lookout *lookout, const struct view *view,
                                   const struct view_character *character, int64_t now_ms,
                                   int64_t until_ms)
{
    const timeline *paths = &character->paths;
    for (size_t i = PATH_QUEUE_INDEX_AT(*paths, now_ms); i < paths->count; i++) {
        const struct replica_path *path = &paths->items[i];
        // What runs into a character that stands still is the server's business.
        int64_t from_ms = max_i64(now_ms, path->motion.start_ms);
        int64_t to_ms = min_i64(until_ms, motion_end_ms(&path->motion));
        to_ms = min_i64(to_ms, PATH_QUEUE_UNTIL_MS(*paths, i));
        if (from_ms >= to_ms) {
            continue;
        }
        struct contact_agent agent = {&path->motion, character->radius_mm, lookout->headroom_mm};
        struct sighting first = first_on_path(lookout, view, &agent, from_ms, to_ms);
        if (first.object) {
            first.seq = path->seq;
            return first;
        }
    }
    return (struct sighting){.time_ms = CONTACT_NEVER};
}

bool lookout_scan(struct lookout *lookout, const struct view *view,
                  struct view_character *character, int64_t now_ms, int64_t until_ms,
                  struct message_report *report)
{
    struct clear_way *clear = &character->clear_way;
    if (clear->revisions == view->revisions && clear->from_ms <= now_ms &&
        until_ms < clear->until_ms) {
        return false;
    }
    int64_t far_ms = until_ms + EXTRA_LOOK_MS;
    struct sighting first = first_ahead(lookout, view, character, now_ms, far_ms);
    *clear = (struct clear_way){now_ms, min_i64(first.time_ms, far_ms), view->revisions};
    // For a contact that has begun, the server's answer is already on its way.
    return first.object && first.time_ms > now_ms && first.time_ms <= until_ms &&
           take_report(character, first, report);
}

void lookout_finish(struct lookout *lookout)
{
    outline_finish(&lookout->scratch);
}
