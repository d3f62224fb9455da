#include "client/src/replica/contact_prediction.h"

enum {
    // A search goes this much farther than asked, so that the next few can be skipped.
    EXTRA_HORIZON_MS = 700
};

struct predicted_contact {
    // This is NULL if nothing is in the way.
    const struct view_object *object;
    int64_t time_ms;
    // The `seq` of the path that meets the object.
    uint32_t seq;
};

// Returns bounds that hold every point that the character's body can touch in the time.
static struct bounds reach_of(const struct contact_agent *agent, int64_t from_ms, int64_t until_ms)
{
    int64_t walked_mm = (until_ms - from_ms + 1) * agent->path->speed_mm_s / 1000;
    int64_t reach_mm = min_i64(walked_mm, 2 * COORDINATE_LIMIT_MM) + 2 * agent->radius_mm + 8;
    return bounds_around(xz_of(motion_position(agent->path, from_ms)), (int32_t)reach_mm);
}

static bool is_obstacle(const struct view_object *object, struct character_filter filter)
{
    const struct message_object *about = &object->message->object;
    return object->shape && about->dynamic && filter_blocks(message_object_filter(about), filter);
}

static struct predicted_contact first_on_path(struct contact_predictor *predictor,
                                              const struct replica_view *view,
                                              const struct contact_agent *agent,
                                              struct character_filter filter, int64_t from_ms,
                                              int64_t until_ms)
{
    struct predicted_contact first = {.time_ms = CONTACT_NEVER};
    struct bounds reach = reach_of(agent, from_ms, until_ms);
    for (size_t i = 0; i < view->objects.count; i++) {
        const struct view_object *object = view->objects.items[i].item;
        if (!bounds_meet(reach, object->swept_bounds) || !is_obstacle(object, filter)) {
            continue;
        }
        struct mover mover = view_mover(object);
        int64_t time_ms = contact_first_ms(&predictor->scratch, agent, &mover, from_ms, until_ms);
        if (time_ms < first.time_ms) {
            first = (struct predicted_contact){.object = object, .time_ms = time_ms};
        }
    }
    return first;
}

static bool make_report(struct view_character *character, struct predicted_contact contact,
                        struct message_report *report)
{
    if (character->reported_seq == contact.seq &&
        character->reported_revision == contact.object->revision) {
        return false;
    }
    character->reported_seq = contact.seq;
    character->reported_revision = contact.object->revision;
    *report = (struct message_report){
        .character = character->id,
        .seq = contact.seq,
        .time_ms = contact.time_ms,
        .object = contact.object->message->object.id,
    };
    return true;
}

static struct predicted_contact first_ahead(struct contact_predictor *predictor,
                                            const struct replica_view *view,
                                            const struct view_character *character, int64_t now_ms,
                                            int64_t until_ms)
{
    const struct replica_path_queue *paths = &character->paths;
    for (size_t i = PATH_QUEUE_INDEX_AT(*paths, now_ms); i < paths->count; i++) {
        const struct replica_path *path = &paths->items[i];
        // The server alone handles an object that runs into a character that stands still.
        int64_t from_ms = max_i64(now_ms, path->motion.start_ms);
        int64_t to_ms = min_i64(until_ms, motion_end_ms(&path->motion));
        to_ms = min_i64(to_ms, PATH_QUEUE_UNTIL_MS(*paths, i));
        if (from_ms >= to_ms) {
            continue;
        }
        struct contact_agent agent = {&path->motion, character->about.radius_mm,
                                      predictor->headroom_mm};
        struct predicted_contact first =
            first_on_path(predictor, view, &agent, character->about.filter, from_ms, to_ms);
        if (first.object) {
            first.seq = path->seq;
            return first;
        }
    }
    return (struct predicted_contact){.time_ms = CONTACT_NEVER};
}

bool replica_predict_contact(struct contact_predictor *predictor, const struct replica_view *view,
                             struct view_character *character, int64_t now_ms, int64_t until_ms,
                             struct message_report *report)
{
    struct contact_free_span *clear = &character->contact_free;
    if (clear->revisions == view->revisions && clear->from_ms <= now_ms &&
        until_ms < clear->until_ms) {
        return false;
    }
    int64_t far_ms = until_ms + EXTRA_HORIZON_MS;
    struct predicted_contact first = first_ahead(predictor, view, character, now_ms, far_ms);
    *clear = (struct contact_free_span){now_ms, min_i64(first.time_ms, far_ms), view->revisions};
    // For a contact that has begun, the server's answer is already on its way.
    return first.object && first.time_ms > now_ms && first.time_ms <= until_ms &&
           make_report(character, first, report);
}

void contact_predictor_finish(struct contact_predictor *predictor)
{
    outline_finish(&predictor->scratch);
}
