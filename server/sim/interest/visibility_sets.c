#include "sim/interest/visibility_sets.h"

#include "sim/core/events.h"

enum {
    // The longest that a spot is relied on: until it is renewed, and then until the next review.
    SPOT_SPAN_MS = 2 * INTEREST_REVIEW_MS,
};

const struct character *subject_character(const struct interest *interest, uint32_t subject)
{
    return subject % 2 == 0 ? interest->sim->roster.by_slot.items[subject / 2] : NULL;
}

// Holds both ends of a move.
static struct spot spot_between(struct point3 from, struct point3 to)
{
    int64_t length_mm = plan_distance_mm(from, to);
    return (struct spot){point2_between(plan_of(from), plan_of(to), 1, 2),
                         .reach_mm = (int32_t)(length_mm / 2)};
}

static bool leg_holds(const struct interest *interest, uint32_t subject, int64_t time_ms)
{
    return subject < interest->subjects.count &&
           time_ms * US_PER_MS < interest->subjects.items[subject].leg_until_us;
}

struct point3 subject_position(const struct interest *interest, uint32_t subject, int64_t time_ms)
{
    return leg_holds(interest, subject, time_ms)
               ? motion_leg_position(&interest->subjects.items[subject].leg, time_ms)
               : itinerary_position(&subject_character(interest, subject)->walks, time_ms);
}

static void note_leg(struct subject *subject, const itinerary *walks, int64_t now_ms)
{
    const struct walk *walk = itinerary_at(walks, now_ms);
    int64_t until_ms = itinerary_until_ms(walks, (size_t)(walk - walks->items));
    subject->leg = motion_leg_at(&walk->motion, now_ms * US_PER_MS);
    subject->leg_until_us =
        min_i64(subject->leg.end_us, min_i64(until_ms, MOTION_TIME_LIMIT_MS) * US_PER_MS);
}

static struct spot spot_of_character(struct interest *interest, uint32_t subject)
{
    int64_t now_ms = interest->sim->now_ms;
    if (!leg_holds(interest, subject, now_ms)) {
        note_leg(&interest->subjects.items[subject], &subject_character(interest, subject)->walks,
                 now_ms);
    }
    return spot_between(subject_position(interest, subject, now_ms),
                        subject_position(interest, subject, now_ms + SPOT_SPAN_MS));
}

// A static object reaches as far as its graph does.
static struct spot spot_of_object(const struct sim *sim, uint32_t id)
{
    const struct object *object = objects_get(&sim->objects, id);
    struct contact_body body = object_body(object);
    struct spot spot = spot_between(contact_obstacle_at(&body, sim->now_ms).at,
                                    contact_obstacle_at(&body, sim->now_ms + SPOT_SPAN_MS).at);
    int64_t reach_mm = object->obstacle.shape ? object->obstacle.shape->reach_mm : 0;
    if (!object->dynamic) {
        const struct world_object *source = &sim->world->objects.items[id - 1];
        for (uint32_t i = 0; i < sim->world->models.items[source->model].nodes.count; i++) {
            struct point2 node = plan_of(world_node(sim->world, source, i));
            reach_mm = max_i64(reach_mm, fixed_sqrt(distance_squared(spot.at, node)));
        }
    }
    spot.reach_mm = (int32_t)min_i64(spot.reach_mm + reach_mm, COORDINATE_LIMIT_MM);
    return spot;
}

static void make_room(struct interest *interest, uint32_t subject)
{
    while (interest->subjects.count <= subject) {
        ARRAY_PUSH(interest->subjects, (struct subject){0});
        ARRAY_PUSH(interest->spots, (struct spot){.reach_mm = -1});
    }
}

void subject_follow(struct interest *interest, uint32_t subject)
{
    make_room(interest, subject);
    struct spot old = interest->spots.items[subject];
    struct spot spot = subject_character(interest, subject)
                           ? spot_of_character(interest, subject)
                           : spot_of_object(interest->sim, subject / 2);
    interest->spots.items[subject] = spot;
    struct bounds covered = bounds_around(spot.at, spot.reach_mm);
    if (old.reach_mm < 0 || !tiles_are_equal(bounds_around(old.at, old.reach_mm), covered)) {
        tile_set_clear(&interest->tiles);
        tile_set_add_bounds(&interest->tiles, covered);
        tile_index_put(&interest->places, subject, &interest->tiles);
    }
}

bool subject_file(struct interest *interest, uint32_t subject)
{
    make_room(interest, subject);
    bool is_new = interest->spots.items[subject].reach_mm < 0;
    interest->subjects.items[subject].leg_until_us = 0;
    subject_follow(interest, subject);
    return is_new;
}

static void unlink_sight(struct interest *interest, uint32_t peer, size_t index)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    struct sight sight = viewer->sights.items[index];
    struct subject *subject = &interest->subjects.items[sight.subject];

    struct watcher last_watcher = subject->watchers.items[--subject->watchers.count];
    subject->watchers.items[sight.watcher_index] = last_watcher;
    interest->viewers.items[last_watcher.peer]
        .sights.items[last_watcher.sight_index]
        .watcher_index = sight.watcher_index;

    struct sight last_sight = viewer->sights.items[--viewer->sights.count];
    if (index < viewer->sights.count) {
        viewer->sights.items[index] = last_sight;
        struct subject *other = &interest->subjects.items[last_sight.subject];
        other->watchers.items[last_sight.watcher_index].sight_index = (uint32_t)index;
    }
    interest->sight_count--;
}

void subject_drop(struct interest *interest, uint32_t subject)
{
    struct subject *gone = &interest->subjects.items[subject];
    while (gone->watchers.count > 0) {
        struct watcher watcher = ARRAY_LAST(gone->watchers);
        unlink_sight(interest, watcher.peer, watcher.sight_index);
    }
    ARRAY_FREE(gone->watchers);
    batch_finish(&gone->introduction);
    gone->leg_until_us = 0;
    tile_index_remove(&interest->places, subject);
    interest->spots.items[subject].reach_mm = -1;
}

void viewer_tell(struct interest *interest, uint32_t peer, struct message message)
{
    batch_clear(&interest->draft);
    batch_add(&interest->draft, &message);
    interest->options.deliver(interest->options.context, peer, &interest->draft);
}

void viewer_forget(struct interest *interest, uint32_t peer)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    while (viewer->sights.count > 0) {
        unlink_sight(interest, peer, viewer->sights.count - 1);
    }
    ARRAY_FREE(viewer->sights);
}

static void write_down(void *context, const struct sim_event *event)
{
    batch_add(context, event->message);
}

static const struct batch *introduction_of(struct interest *interest, uint32_t subject)
{
    struct batch *introduction = &interest->subjects.items[subject].introduction;
    if (introduction->count == 0) {
        const struct character *character = subject_character(interest, subject);
        struct audience audience = {write_down, &interest->draft, SIM_EVERYONE};
        batch_clear(&interest->draft);
        if (character) {
            show_character(interest->sim, audience, character);
        } else {
            show_object(interest->sim, audience, subject / 2);
        }
        batch_append(introduction, &interest->draft);
    }
    return introduction;
}

struct sight *sight_begin(struct interest *interest, uint32_t peer, uint32_t subject)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    struct subject *seen = &interest->subjects.items[subject];
    struct sight sight = {subject, .watcher_index = (uint32_t)seen->watchers.count};
    ARRAY_PUSH(seen->watchers, (struct watcher){peer, (uint32_t)viewer->sights.count});
    ARRAY_PUSH(viewer->sights, sight);
    interest->sight_count++;
    interest->options.deliver(interest->options.context, peer, introduction_of(interest, subject));
    return &ARRAY_LAST(viewer->sights);
}

void sight_hold(struct interest *interest, uint32_t peer, uint32_t subject, int64_t until_ms)
{
    const struct subject *seen = &interest->subjects.items[subject];
    size_t i = 0;
    while (i < seen->watchers.count && seen->watchers.items[i].peer != peer) {
        i++;
    }
    struct sight *sight =
        i < seen->watchers.count
            ? &interest->viewers.items[peer].sights.items[seen->watchers.items[i].sight_index]
            : sight_begin(interest, peer, subject);
    sight->held_until_ms = max_i64(sight->held_until_ms, until_ms);
}

void sight_end(struct interest *interest, uint32_t peer, size_t index)
{
    uint32_t subject = interest->viewers.items[peer].sights.items[index].subject;
    const struct character *character = subject_character(interest, subject);
    unlink_sight(interest, peer, index);
    if (character) {
        viewer_tell(interest, peer,
                    (struct message){MESSAGE_CHARACTER_GONE,
                                     .character = {character->id, .out_of_view = true,
                                                   .time_ms = interest->sim->now_ms}});
    } else {
        viewer_tell(
            interest, peer,
            (struct message){MESSAGE_OBJECT_GONE, .object = {subject / 2, .out_of_view = true}});
    }
}
