#include "sim/movement/reserving.h"

#include "sim/traffic/horizon.h"

enum {
    // A character that must stop for a conflict does so this far before it.
    STOP_SHORT_MM = 40,
    // Conflicts are looked into after this share of the time that is left, so the nearest go first.
    URGENCY_DIVISOR = 16,
    // A renewal must gain this much, unless it reaches the end.
    LEAST_RENEWAL_MS = 700,
    // The paths of one plan reach a ghost one by one, so it waits this long for the rest.
    GHOST_SETTLE_MS = 5,
    GHOST_AHEAD_MS = 5000,
    GHOST_REVIEW_MS = 2000,
    // Of a character and a ghost, the one with the higher id gives way. The other does so only this
    // long before their contact, or when they have overlapped for the next span.
    GHOST_LAST_RESORT_MS = 400,
    GHOST_OVERLAP_MS = 250,
};

static struct traveller traveller_for(struct sim *sim, const struct character *character)
{
    return traveller_of(sim, character, character_agent(character));
}

static bool runs_on(const struct character *character)
{
    return character->crowding.reserved_ms < path_queue_end_ms(&character->paths);
}

int64_t reserving_limit_ms(const struct character *character)
{
    return min_i64(runs_on(character) ? character->crowding.reserved_ms : NEVER_MS,
                   character->crowding.conflict_ms);
}

void reserving_restore(struct sim *sim, struct character *character)
{
    struct reservations *table = &sim->characters.reservations;
    if (!character_is_solid(sim, character) || character->pinned) {
        reservations_remove(table, character);
        return;
    }
    reservations_file(table, character, sim->now_ms, character->crowding.reserved_ms,
                      !character->is_ghost || !runs_on(character));
    workload_add(&sim->workload, WORK_RESERVATION_FILED,
                 (int64_t)table->cells_of_slot.items[character->slot].count);
}

void reserving_wake_sleepers(struct sim *sim, struct character *character)
{
    if (character->crowding.is_plug) {
        character->crowding.is_plug = false;
        openings_announce_to_crowd(sim, bounds_around(xz_of(character->crowding.home), 0),
                                   character->replicated.filter.layer);
    }
}

void reserving_abandon(struct sim *sim, struct character *character)
{
    reserving_wake_sleepers(sim, character);
    if (character->crowding.awaits_others) {
        openings_forget(sim, character);
        if (!character_is_at_rest(character, sim->now_ms)) {
            openings_announce_to_crowd(sim, character->blockers,
                                       character->replicated.filter.layer);
        }
    }
}

static int64_t stop_time_ms(const struct sim *sim, const struct character *character,
                            int64_t contact_us)
{
    const path_queue *paths = &character->paths;
    int64_t speed_mm_s =
        max_i64(path_queue_at(paths, contact_us / US_PER_MS)->motion.speed_mm_s, 1);
    int64_t short_us = STOP_SHORT_MM * (int64_t)US_PER_S / speed_mm_s;
    return max_i64(path_queue_takeoff_ms(paths, (contact_us - short_us) / US_PER_MS), sim->now_ms);
}

static void note_conflict(struct sim *sim, struct character *victim, const struct character *cause,
                          int64_t contact_us)
{
    struct crowding *crowding = &victim->crowding;
    int64_t stop_ms = stop_time_ms(sim, victim, contact_us);
    int64_t review_ms = sim->now_ms + (stop_ms - sim->now_ms) / URGENCY_DIVISOR;
    if (cause->is_ghost) {
        bool gives_way = victim->id > cause->id;
        int64_t overlap_ms = max_i64(contact_us / US_PER_MS, sim->now_ms);
        overlap_ms += gives_way && overlap_ms == sim->now_ms ? 0 : GHOST_OVERLAP_MS;
        crowding->overlap_ms = min_i64(crowding->overlap_ms, overlap_ms);
        if (!gives_way && !character_is_at_rest(cause, contact_us / US_PER_MS)) {
            review_ms = max_i64(stop_ms - GHOST_LAST_RESORT_MS, sim->now_ms);
        }
    }
    int64_t landing_ms = path_queue_landing_ms(&victim->paths, stop_ms);
    if (landing_ms > stop_ms) {
        // It is too late to stop, so the victim moves off whoever it lands on.
        crowding->overlap_ms = min_i64(crowding->overlap_ms, landing_ms);
    }
    if (!character_is_at_rest(victim, sim->now_ms)) {
        crowding->conflict_ms = min_i64(crowding->conflict_ms, stop_ms);
        crowding->review_ms = min_i64(crowding->review_ms, review_ms);
    }
    characters_schedule(&sim->characters, victim);
}

// Gives a conflict to everyone who would touch a stride of the traveller's.
static void find_victims(struct traveller *traveller, struct stride stride)
{
    const struct character *cause = traveller->character;
    struct clearance clearance =
        traveller_clearance(traveller, cause->is_ghost ? GAP_NONE : GAP_LEAST);
    clearance.is_strict = cause->is_ghost;
    traveller_gather(traveller, bounds_grown(stride_bounds(&stride), -stride.radius_mm),
                     stride.start_us, stride.end_us);
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct reservation *other = traveller->near.items[i];
        int64_t contact_us = stride_contact_us(&stride, &other->stride, clearance);
        if (contact_us != FOREVER_US && !other->holder->is_ghost) {
            note_conflict(traveller->sim, other->holder, cause, contact_us);
        }
    }
}

static void find_victims_of_stand(struct traveller *traveller)
{
    const struct character *character = traveller->character;
    int64_t from_ms = max_i64(character->crowding.reserved_ms, traveller->sim->now_ms);
    find_victims(traveller,
                 stride_standing(path_queue_position(&character->paths, from_ms),
                                 from_ms * US_PER_MS, FOREVER_US, traveller->agent.radius_mm));
}

static void find_victims_of_way(struct traveller *traveller)
{
    const struct character *character = traveller->character;
    struct sim *sim = traveller->sim;
    int64_t longest_mm = reservations_stride_mm(&sim->characters.reservations);
    trajectory way = {0};
    trajectory_of_queue(&way, &character->paths, sim->now_ms, character->crowding.reserved_ms);
    for (size_t i = 1; i < way.count; i++) {
        struct timed_point from = way.items[i - 1];
        struct timed_point to = way.items[i];
        int64_t each_us = stride_duration_us(from, to, longest_mm);
        for (int64_t time_us = from.time_us; time_us < to.time_us; time_us += each_us) {
            find_victims(traveller,
                         stride_of_leg(from, to, time_us, min_i64(time_us + each_us, to.time_us),
                                       traveller->agent.radius_mm));
        }
    }
    ARRAY_FREE(way);
}

static void schedule_renewal(struct sim *sim, struct character *character)
{
    struct crowding *crowding = &character->crowding;
    crowding->conflict_ms = NEVER_MS;
    crowding->renewal_ms =
        runs_on(character) ? horizon_renewal_ms(sim->now_ms, crowding->reserved_ms) : NEVER_MS;
    crowding->review_ms = crowding->renewal_ms;
    characters_schedule(&sim->characters, character);
}

void reserving_commit(struct sim *sim, struct character *character, int64_t until_ms)
{
    bool holds_ground = character_is_solid(sim, character) && !character->pinned;
    reserving_wake_sleepers(sim, character);
    character->crowding.reserved_ms =
        min_i64(holds_ground ? until_ms : NEVER_MS, path_queue_end_ms(&character->paths));
    reserving_restore(sim, character);
    schedule_renewal(sim, character);
    if (holds_ground) {
        struct traveller traveller = traveller_for(sim, character);
        find_victims_of_stand(&traveller);
        if (character->followers.count > 0) {
            // Its way may have been planned through those of its followers.
            find_victims_of_way(&traveller);
        }
        traveller_finish(&traveller);
    }
}

void reserving_adopt(struct sim *sim, struct character *character)
{
    struct crowding *crowding = &character->crowding;
    reserving_commit(sim, character, max_i64(crowding->reserved_ms, sim->now_ms));
    if (reservations_has(&sim->characters.reservations, character)) {
        crowding->conflict_ms = sim->now_ms;
        crowding->review_ms = sim->now_ms;
        crowding->overlap_ms = sim->now_ms;
        characters_schedule(&sim->characters, character);
    }
}

bool reserving_is_due(const struct sim *sim, const struct character *character)
{
    return character->crowding.review_ms <= sim->now_ms;
}

// Returns false if the conflict is still there.
static bool clear_conflict(struct traveller *traveller, struct character *character,
                           trajectory *way)
{
    struct sim *sim = traveller->sim;
    trajectory_of_queue(way, &character->paths, sim->now_ms, character->crowding.reserved_ms);
    struct encounter encounter = traveller_meet(traveller, way, 0, FOREVER_US, GAP_LEAST);
    if (!encounter.with && character->intent == INTENT_FOLLOW) {
        // A target may plan its way through where a follower will stand.
        encounter = traveller_meet_standing(traveller, ARRAY_LAST(*way), GAP_LEAST);
    }
    if (encounter.with) {
        character->crowding.conflict_ms = stop_time_ms(sim, character, encounter.time_us);
    }
    return !encounter.with;
}

static bool renew(struct traveller *traveller, struct character *character, trajectory *way)
{
    struct sim *sim = traveller->sim;
    int64_t end_ms = path_queue_end_ms(&character->paths);
    int64_t reserved_us = character->crowding.reserved_ms * US_PER_MS;
    trajectory_of_queue(way, &character->paths, sim->now_ms,
                        min_i64(end_ms, sim->now_ms + 2 * ceil_ms(horizon_limit_us(traveller))));
    int64_t until_us = horizon_find(traveller, way, reserved_us).time_us;
    if (until_us <= reserved_us ||
        traveller_meet(traveller, way, reserved_us, until_us, GAP_KEPT - GAP_LEAST).with) {
        return false;
    }
    until_us = horizon_find_stand_us(
        traveller, way, until_us, reserved_us + LEAST_RENEWAL_MS * US_PER_MS, GAP_KEPT - GAP_LEAST);
    if (until_us == FOREVER_US || until_us / US_PER_MS <= character->crowding.reserved_ms) {
        return false;
    }
    character->crowding.reserved_ms = until_us / US_PER_MS;
    reserving_restore(sim, character);
    schedule_renewal(sim, character);
    return true;
}

bool reserving_review(struct sim *sim, struct character *character)
{
    if (!reserving_is_due(sim, character)) {
        return false;
    }
    struct crowding *crowding = &character->crowding;
    struct traveller traveller = traveller_for(sim, character);
    trajectory way = {0};
    bool has_conflict = crowding->conflict_ms != NEVER_MS;
    bool is_fine = !has_conflict || clear_conflict(&traveller, character, &way);
    if (is_fine) {
        crowding->conflict_ms = NEVER_MS;
        crowding->review_ms = crowding->renewal_ms;
    }
    if (is_fine && crowding->renewal_ms <= sim->now_ms) {
        is_fine = renew(&traveller, character, &way);
    }
    ARRAY_FREE(way);
    traveller_finish(&traveller);
    return !is_fine;
}

bool reserving_finds_overlap(struct sim *sim, struct character *character)
{
    if (character->crowding.overlap_ms > sim->now_ms) {
        return false;
    }
    character->crowding.overlap_ms = NEVER_MS;
    struct traveller traveller = traveller_for(sim, character);
    struct timed_point now = {path_queue_position(&character->paths, sim->now_ms),
                              .time_us = sim->now_ms * US_PER_MS};
    bool overlaps = !character->pinned && traveller_is_crowded(&traveller, now, 1, GAP_NONE);
    traveller_finish(&traveller);
    return overlaps;
}

static void schedule_ghost(struct sim *sim, struct character *ghost, int64_t review_ms)
{
    ghost->crowding.review_ms = review_ms;
    characters_schedule(&sim->characters, ghost);
}

void reserving_note_ghost(struct sim *sim, struct character *ghost)
{
    if (character_is_solid(sim, ghost) || reservations_has(&sim->characters.reservations, ghost)) {
        schedule_ghost(sim, ghost,
                       min_i64(ghost->crowding.review_ms, sim->now_ms + GHOST_SETTLE_MS));
    }
}

void reserving_review_ghost(struct sim *sim, struct character *ghost)
{
    struct traveller traveller = traveller_for(sim, ghost);
    path_queue_forget(&ghost->paths, sim->now_ms);
    const struct motion *last = &ARRAY_LAST(ghost->paths).motion;
    // All but the last path of a run were planned round others, and so are reserved.
    int64_t from_ms = max_i64(last->start_ms, sim->now_ms);
    traveller.pace.speed_mm_s = (int32_t)max_i64(last->speed_mm_s, 1);
    int64_t ahead_ms = clamp_i64(horizon_limit_us(&traveller) / US_PER_MS, 2, GHOST_AHEAD_MS);
    ghost->crowding.reserved_ms = min_i64(from_ms + ahead_ms, motion_end_ms(last));
    reserving_wake_sleepers(sim, ghost);
    reserving_restore(sim, ghost);
    if (traveller.is_solid) {
        find_victims_of_way(&traveller);
    }
    if (traveller.is_solid && !runs_on(ghost)) {
        find_victims_of_stand(&traveller);
    }
    schedule_ghost(sim, ghost,
                   traveller.is_solid && runs_on(ghost)
                       ? from_ms + min_i64(GHOST_REVIEW_MS, ahead_ms / 2)
                       : NEVER_MS);
    traveller_finish(&traveller);
}
