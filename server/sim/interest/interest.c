#include "sim/core/events.h"
#include "sim/interest/visibility.h"

enum {
    // One whose spot is wider than this is so fast that it cannot wait for the next reviews.
    DASH_REACH_MM = 2000,
    CROWD_SIGHTS_PER_SPOT = 16,
};

struct interest *interest_create(const struct sim *sim, struct interest_options options)
{
    struct interest *interest = memory_alloc(1, sizeof *interest);
    options.range_mm = options.range_mm > 0 ? options.range_mm : INTEREST_DEFAULT_RANGE_MM;
    interest->sim = sim;
    interest->options = options;
    return interest;
}

void interest_destroy(struct interest *interest)
{
    if (!interest) {
        return;
    }
    for (size_t i = 0; i < interest->viewers.count; i++) {
        ARRAY_FREE(interest->viewers.items[i].sights);
    }
    for (size_t i = 0; i < interest->subjects.count; i++) {
        ARRAY_FREE(interest->subjects.items[i].watchers);
        batch_finish(&interest->subjects.items[i].introduction);
    }
    ARRAY_FREE(interest->viewers);
    ARRAY_FREE(interest->overseers);
    ARRAY_FREE(interest->subjects);
    ARRAY_FREE(interest->spots);
    tile_index_finish(&interest->places);
    batch_finish(&interest->news);
    batch_finish(&interest->draft);
    tile_set_finish(&interest->tiles);
    outline_finish(&interest->outline);
    free(interest);
}

void interest_enter(struct interest *interest, uint32_t peer, struct interest_rights rights,
                    bool everything)
{
    while (interest->viewers.count <= peer) {
        ARRAY_PUSH(interest->viewers, (struct viewer){0});
    }
    interest_exit(interest, peer);
    struct point3 spawn = {0};
    bool looks_on =
        rights.roams && !rights.sees_all && spawns_pick(&interest->sim->spawns.items[0], 0, &spawn);
    interest->viewers.items[peer] = (struct viewer){
        .everything = everything,
        .rights = rights,
        .range_mm = interest->options.range_mm,
        .has_at = looks_on,
        .at = plan_of(spawn),
    };
}

void interest_exit(struct interest *interest, uint32_t peer)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    viewer_forget(interest, peer);
    index_array_remove(&interest->overseers, peer);
    viewer->shown = false;
    viewer->ranging = false;
}

static void file_all(struct interest *interest)
{
    const struct sim *sim = interest->sim;
    for (uint32_t id = 1; id < sim->objects.by_id.count; id++) {
        if (objects_get(&sim->objects, id)) {
            subject_file(interest, subject_of_object(id));
        }
    }
    for (size_t i = 0; i < sim->roster.by_slot.count; i++) {
        if (sim->roster.by_slot.items[i]) {
            subject_file(interest, subject_of_character(sim->roster.by_slot.items[i]));
        }
    }
    interest->filed = true;
    interest->tracked_ms = sim->now_ms;
}

static void show_range(struct interest *interest, uint32_t peer)
{
    const struct sim *sim = interest->sim;
    if (!interest->filed) {
        file_all(interest);
    }
    interest->viewers.items[peer].ranging = true;
    paints_show(sim, peer);
    vision_review(interest, peer);
    const index_array *ids = &sim->peers.items[peer].characters;
    for (size_t i = 0; i < ids->count; i++) {
        const struct character *character = roster_find(&sim->roster, ids->items[i]);
        vision_show_way(interest, character);
        sight_hold(interest, peer, subject_of_character(character), 0);
    }
}

void interest_show(struct interest *interest, uint32_t peer)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    interest_exit(interest, peer);
    viewer->shown = true;
    if (viewer->everything) {
        ARRAY_PUSH(interest->overseers, peer);
        sim_show(interest->sim, peer);
    } else {
        show_range(interest, peer);
    }
    viewer_tell(interest, peer, (struct message){.type = MESSAGE_READY});
}

void interest_show_once(struct interest *interest, uint32_t peer)
{
    if (!interest->viewers.items[peer].shown) {
        interest_show(interest, peer);
    }
}

void interest_restart(struct interest *interest)
{
    for (uint32_t peer = 0; peer < interest->viewers.count; peer++) {
        viewer_forget(interest, peer);
        interest->viewers.items[peer].review_ms = 0;
    }
    for (uint32_t subject = 0; subject < interest->subjects.count; subject++) {
        subject_drop(interest, subject);
    }
    interest->filed = false;
    for (uint32_t peer = 0; peer < interest->viewers.count; peer++) {
        if (interest->viewers.items[peer].shown) {
            viewer_tell(interest, peer, (struct message){.type = MESSAGE_RESET});
            interest_show(interest, peer);
        }
    }
}

static bool check_view(const struct interest *interest, struct interest_rights rights,
                       const struct message_view *view, struct error *error)
{
    if (rights.sees_all) {
        return true;
    }
    if (view->everything) {
        return error_set(error, "this connection lacks the right to see everything");
    }
    if (view->range_mm > interest->options.range_mm) {
        return error_set(error, "this connection may see for %.10g m, not %.10g",
                         interest->options.range_mm / 1000.0, view->range_mm / 1000.0);
    }
    return !view->has_at || rights.roams ||
           error_set(error, "this connection may not spectate, and sees only round its characters");
}

bool interest_aim(struct interest *interest, uint32_t peer, const struct message_view *view,
                  struct error *error)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    if (!check_view(interest, viewer->rights, view, error)) {
        return false;
    }
    bool switches = viewer->everything != view->everything;
    viewer->everything = view->everything;
    viewer->range_mm = view->range_mm > 0 ? view->range_mm : interest->options.range_mm;
    viewer->has_at = view->has_at;
    viewer->at = plan_of(view->at);
    if (viewer->shown && switches) {
        viewer_tell(interest, peer, (struct message){.type = MESSAGE_RESET});
    }
    if (!viewer->shown || switches) {
        interest_show(interest, peer);
    } else if (viewer->ranging) {
        vision_review(interest, peer);
    }
    return true;
}

// Passes the news in hand to those who know the subject.
static void tell_watchers(struct interest *interest, uint32_t subject)
{
    if (subject >= interest->subjects.count) {
        return;
    }
    struct subject *changed = &interest->subjects.items[subject];
    batch_clear(&changed->introduction);
    for (size_t i = 0; i < changed->watchers.count; i++) {
        interest->options.deliver(interest->options.context, changed->watchers.items[i].peer,
                                  &interest->news);
    }
}

static void route_path(struct interest *interest, const struct message_path *path)
{
    const struct character *character = roster_find(&interest->sim->roster, path->character);
    uint32_t subject = subject_of_character(character);
    bool jumps = subject_file(interest, subject) || path->teleport || path->reason == REASON_PUSHED;
    bool is_ranging = viewer_is_ranging(interest, character->owner);
    if (is_ranging) {
        vision_show_way(interest, character);
    }
    tell_watchers(interest, subject);
    if (is_ranging) {
        sight_hold(interest, character->owner, subject, 0);
    }
    if (jumps || interest->spots.items[subject].reach_mm > DASH_REACH_MM) {
        vision_spread(interest, subject);
    }
    if (jumps && is_ranging && vision_is_eye(interest, character)) {
        vision_review(interest, character->owner);
    }
}

static void route_character(struct interest *interest, const struct message *message)
{
    uint32_t subject =
        subject_of_character(roster_find(&interest->sim->roster, message->character.id));
    tell_watchers(interest, subject);
    if (message->type == MESSAGE_CHARACTER_GONE) {
        subject_drop(interest, subject);
    }
}

static void route_object(struct interest *interest, const struct message *message)
{
    uint32_t subject = subject_of_object(message->object.id);
    tell_watchers(interest, subject);
    if (message->type == MESSAGE_OBJECT_GONE) {
        subject_drop(interest, subject);
        return;
    }
    subject_file(interest, subject);
    vision_spread(interest, subject);
    vision_warn(interest, message->object.id);
}

static void tell_all_in_range(struct interest *interest)
{
    for (uint32_t peer = 0; peer < interest->viewers.count; peer++) {
        if (interest->viewers.items[peer].ranging) {
            interest->options.deliver(interest->options.context, peer, &interest->news);
        }
    }
}

void interest_route(struct interest *interest, const struct message *message)
{
    batch_clear(&interest->news);
    batch_add(&interest->news, message);
    for (size_t i = 0; i < interest->overseers.count; i++) {
        interest->options.deliver(interest->options.context, interest->overseers.items[i],
                                  &interest->news);
    }
    if (!interest->filed) {
        return;
    }
    switch (message->type) {
    case MESSAGE_PATH:
        route_path(interest, &message->path);
        break;
    case MESSAGE_CHARACTER:
    case MESSAGE_CHARACTER_GONE:
        route_character(interest, message);
        break;
    case MESSAGE_OBJECT:
    case MESSAGE_OBJECT_GONE:
        route_object(interest, message);
        break;
    case MESSAGE_EDGE:
        tell_watchers(interest, subject_of_object(
                                    objects_named(&interest->sim->objects, message->edge.name)));
        break;
    default:
        tell_all_in_range(interest);
    }
}

// Whatever moves is looked up once in each INTEREST_REVIEW_MS, at a millisecond of its own.
void interest_track(struct interest *interest)
{
    const struct sim *sim = interest->sim;
    int64_t time_ms = max_i64(interest->tracked_ms, sim->now_ms - INTEREST_REVIEW_MS);
    interest->tracked_ms = sim->now_ms;
    // In a crowd the next reviews read nearly every spot, in no order, which is the slow way.
    if (interest->sight_count > CROWD_SIGHTS_PER_SPOT * interest->spots.count) {
        fetch_ahead(interest->spots.items, interest->spots.count * sizeof(struct spot));
    }
    while (interest->filed && time_ms++ < sim->now_ms) {
        size_t first = (size_t)(time_ms % INTEREST_REVIEW_MS);
        for (size_t i = first; i < sim->roster.by_slot.count; i += INTEREST_REVIEW_MS) {
            if (sim->roster.by_slot.items[i]) {
                subject_follow(interest, subject_of_slot((uint32_t)i));
            }
        }
        for (size_t i = first; i < sim->objects.patrols.count; i += INTEREST_REVIEW_MS) {
            subject_follow(interest, subject_of_object(sim->objects.patrols.items[i]));
        }
    }
}

void interest_review(struct interest *interest, uint32_t peer)
{
    if (!viewer_is_ranging(interest, peer)) {
        return;
    }
    struct viewer *viewer = &interest->viewers.items[peer];
    int64_t now_ms = interest->sim->now_ms;
    if (now_ms >= viewer->review_ms) {
        // Each peer keeps to moments of its own, so that they never all fall due at once.
        viewer->review_ms = now_ms + INTEREST_REVIEW_MS - (now_ms + peer) % INTEREST_REVIEW_MS;
        vision_review(interest, peer);
    }
}

bool interest_survey(const struct interest *interest,
                     void (*visit)(void *context, struct bounds horizon), void *context)
{
    for (size_t i = 0; i < interest->viewers.count; i++) {
        const struct viewer *viewer = &interest->viewers.items[i];
        if (viewer->ranging && viewer->horizon.min.x <= viewer->horizon.max.x) {
            visit(context, viewer->horizon);
        }
    }
    return interest->overseers.count > 0;
}

size_t interest_visible_count(const struct interest *interest)
{
    return interest->sight_count;
}
