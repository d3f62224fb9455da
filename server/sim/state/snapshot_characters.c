// The characters in a snapshot, those of offline players included.
#include "sim/core/context.h"
#include "sim/state/snapshot.h"

#include <string.h>

static void code_path(struct codec *codec, struct path *path)
{
    size_t opened = codec_open(codec);
    codec_u32(codec, &path->seq);
    path->reason = (enum path_reason)codec_number(codec, path->reason, 0, INT32_MAX);
    path->status = (enum path_status)codec_number(codec, path->status, 0, INT32_MAX);
    codec_bool(codec, &path->teleport);
    codec_bool(codec, &path->interim);
    codec_motion(codec, &path->motion, false);
    codec_indices(codec, &path->links);
    codec_require(codec, path->links.count > 0 && path->links.count == path->motion.points.count);
    path->kind = (enum leg_kind)codec_number(codec, path->kind, 0, INT32_MAX);
    codec_bool(codec, &path->has_yaw);
    codec_bool(codec, &path->keeps_yaw);
    codec_i32(codec, &path->yaw_mdeg, -FULL_TURN_MDEG, FULL_TURN_MDEG);
    codec_close(codec, opened);
}

static void code_marker(struct codec *codec, struct marker *marker)
{
    size_t opened = codec_open(codec);
    codec_time(codec, &marker->expires_ms);
    codec_u32(codec, &marker->link);
    codec_point3(codec, &marker->at);
    codec_close(codec, opened);
}

// A time that may be NEVER_MS.
static void code_due(struct codec *codec, int64_t *due_ms)
{
    int64_t coded = codec_number(codec, *due_ms == NEVER_MS ? -1 : *due_ms, -1, INT64_MAX);
    *due_ms = coded < 0 ? NEVER_MS : coded;
}

// The same, but a record that lacks it gives NEVER_MS.
static void code_deadline(struct codec *codec, int64_t *due_ms)
{
    int64_t coded = codec_number(codec, *due_ms == NEVER_MS ? 0 : *due_ms + 1, 0, INT64_MAX);
    *due_ms = coded == 0 ? NEVER_MS : coded - 1;
}

// Bounds that may be empty.
static void code_ground(struct codec *codec, struct bounds *bounds)
{
    bool is_empty = bounds->min.x > bounds->max.x;
    codec_bool(codec, &is_empty);
    if (is_empty) {
        *bounds = BOUNDS_EMPTY;
    } else {
        codec_bounds(codec, bounds);
    }
}

static void code_crossing(struct codec *codec, struct crossing *crossing)
{
    codec_i32(codec, &crossing->attempt, 0, INT32_MAX);
    codec_i32(codec, &crossing->setbacks, 0, INT32_MAX - 1);
    crossing->nearest_mm = codec_number(codec, crossing->nearest_mm, 0, INT64_MAX / 2);
    crossing->shortfall_mm = codec_number(codec, crossing->shortfall_mm, 0, INT64_MAX / 2);
}

static void code_crowding(struct codec *codec, struct crowding *crowding)
{
    codec_time(codec, &crowding->reserved_ms);
    code_deadline(codec, &crowding->conflict_ms);
    code_deadline(codec, &crowding->review_ms);
    code_deadline(codec, &crowding->renewal_ms);
    code_deadline(codec, &crowding->overlap_ms);
    codec_time(codec, &crowding->ordered_ms);
    code_deadline(codec, &crowding->stalled_ms);
    codec_i32(codec, &crowding->failures, 0, INT32_MAX - 1);
    codec_bool(codec, &crowding->is_restless);
    codec_bool(codec, &crowding->defers);
    codec_bool(codec, &crowding->awaits_others);
    codec_bool(codec, &crowding->is_aside);
    codec_bool(codec, &crowding->is_plug);
    codec_point3(codec, &crowding->home);
}

static void code_solidity(struct codec *codec, struct replicated_state *state)
{
    state->solidity = (enum solidity)codec_number(codec, state->solidity, 0, SOLIDITY_PASSABLE);
    codec_bool(codec, &state->is_firm);
}

// These are the parts of the replicated state that a game's rules set.
static void code_rules(struct codec *codec, struct replicated_state *state)
{
    codec_bool(codec, &state->is_data_trusted);
    codec_bool(codec, &state->facing.is_set);
    codec_i32(codec, &state->facing.yaw_mdeg, -FULL_TURN_MDEG, FULL_TURN_MDEG);
    codec_u32(codec, &state->facing.target);
    codec_i32(codec, &state->limit.speed_mm_s, 0, MOTION_SPEED_LIMIT_MM_S);
    codec_time(codec, &state->limit.until_ms);
    codec_character_filter(codec, &state->filter);
    codec_text(codec, &state->identity);
}

static void code_intent(struct codec *codec, struct character *character)
{
    character->intent = (enum intent)codec_number(codec, character->intent, 0, INTENT_FOLLOW);
    codec_point3(codec, &character->goal);
    code_due(codec, &character->goal_ms);
    codec_i32(codec, &character->heading.x, -INT32_MAX, INT32_MAX);
    codec_i32(codec, &character->heading.z, -INT32_MAX, INT32_MAX);
    codec_u32(codec, &character->target);
    codec_i32(codec, &character->distance_mm, 0, COORDINATE_LIMIT_MM);
    CODEC_ARRAY(codec, character->markers);
    for (size_t i = 0; i < character->markers.count; i++) {
        code_marker(codec, &character->markers.items[i]);
    }
}

static void code_via(struct codec *codec, struct via *via)
{
    CODEC_ARRAY(codec, via->places);
    for (size_t i = 0; i < via->places.count; i++) {
        codec_point3(codec, &via->places.items[i]);
    }
    codec_bool(codec, &via->loops);
    codec_index(codec, &via->next, via->places.count + (via->places.count == 0));
    codec_time(codec, &via->passed_ms);
    codec_bool(codec, &via->leads_to_place);
    codec_u32(codec, &via->idle_legs);
    codec_require(codec, via->places.count > 0 || (via->passed_ms == 0 && !via->leads_to_place));
}

static void code_orders(struct codec *codec, struct character *character)
{
    code_deadline(codec, &character->in_range_ms);
    codec_bool(codec, &character->waits_for_target);
    code_via(codec, &character->via);
    codec_bool(codec, &character->has_final_yaw);
    codec_i32(codec, &character->final_yaw_mdeg, 0, FULL_TURN_MDEG);
    code_deadline(codec, &character->facing_ms);
}

// The owner is stored as 0.
static void code_pending_peer(struct codec *codec, struct character *character)
{
    bool is_other = character->pending_request != 0 && character->pending_peer != character->owner;
    uint32_t coded = is_other ? character->pending_peer + 1 : 0;
    codec_u32(codec, &coded);
    if (codec_reads(codec)) {
        character->pending_peer = coded == 0 ? character->owner : coded - 1;
    }
}

void snapshot_code_character(struct codec *codec, struct character *character)
{
    codec_u32(codec, &character->owner);
    codec_i32(codec, &character->replicated.radius_mm, 0, RADIUS_LIMIT_MM);
    codec_i32(codec, &character->speed_mm_s, 1, MOTION_SPEED_LIMIT_MM_S);
    codec_blob(codec, &character->replicated.data);
    CODEC_ARRAY(codec, character->paths);
    for (size_t i = 0; i < character->paths.count; i++) {
        code_path(codec, &character->paths.items[i]);
    }
    codec_u32(codec, &character->next_seq);
    code_intent(codec, character);
    codec_bool(codec, &character->pinned);
    codec_bool(codec, &character->cut_off);
    codec_u32(codec, &character->last_patrol);
    codec_time(codec, &character->planned_ms);
    codec_i32(codec, &character->failed_retries, 0, INT32_MAX);
    code_due(codec, &character->check_ms);
    code_due(codec, &character->retry_ms);
    codec_u64(codec, &character->search);
    character->search_reason =
        (enum path_reason)codec_number(codec, character->search_reason, 0, INT32_MAX);
    codec_u64(codec, &character->search_paint);
    // The format has an unused flag here.
    codec_number(codec, 0, 0, 1);
    codec_u32(codec, &character->pending_request);
    codec_indices(codec, &character->followers);
    codec_bool(codec, &character->awaits_opening);
    codec_bool(codec, &character->is_ghost);
    code_deadline(codec, &character->deadline_ms);
    code_deadline(codec, &character->closure_ms);
    codec_u64(codec, &character->exit_search);
    code_ground(codec, &character->opened);
    code_ground(codec, &character->blockers);
    code_crossing(codec, &character->crossing);
    code_solidity(codec, &character->replicated);
    code_crowding(codec, &character->crowding);
    codec_bool(codec, &character->is_evicted);
    codec_point3(codec, &character->exit);
    code_rules(codec, &character->replicated);
    code_pending_peer(codec, character);
    code_orders(codec, character);
    codec_indices(codec, &character->sensing.inside);
    code_deadline(codec, &character->sensing.due_ms);
}

static bool fits(const struct sim *sim, const struct character *character)
{
    bool has_its_owner = sim_has_peer(sim, character->owner) || character->owner == SIM_NOBODY;
    // An imported character may have any id, but only where ids are given out in blocks.
    bool has_its_id = character->id <= sim->last_character || sim->final_character != 0;
    return has_its_owner && has_its_id && character->paths.count > 0;
}

static void read_character(struct codec *codec, struct sim *sim)
{
    uint32_t id = 0;
    size_t opened = codec_open(codec);
    codec_u32(codec, &id);
    if (codec_require(codec, id > 0 && !characters_find(&sim->characters, id))) {
        struct character *character = characters_add(&sim->characters, id);
        snapshot_code_character(codec, character);
        if (codec_require(codec, fits(sim, character)) && character->owner != SIM_NOBODY) {
            ARRAY_PUSH(sim->peers.items[character->owner].characters, id);
        }
    }
    codec_close(codec, opened);
}

static bool followers_agree(const struct characters *characters, const struct character *character)
{
    for (size_t i = 0; i < character->followers.count; i++) {
        const struct character *follower =
            characters_find(characters, character->followers.items[i]);
        if (!follower || follower->intent != INTENT_FOLLOW || follower->target != character->id) {
            return false;
        }
    }
    return character->intent != INTENT_FOLLOW || characters_find(characters, character->target);
}

void snapshot_code_characters(struct codec *codec, struct sim *sim)
{
    size_t count = codec_count(codec, sim->characters.count);
    for (size_t i = 0; codec_reads(codec) && i < count && !codec->failed; i++) {
        read_character(codec, sim);
    }
    for (size_t i = 0; i < sim->characters.by_id.count; i++) {
        struct character *character = sim->characters.by_id.items[i].character;
        if (character && codec_reads(codec)) {
            codec_require(codec, followers_agree(&sim->characters, character));
        } else if (character) {
            size_t opened = codec_open(codec);
            codec_u32(codec, &character->id);
            snapshot_code_character(codec, character);
            codec_close(codec, opened);
        }
    }
}

void snapshot_code_offline_character(struct codec *codec, struct offline_character *record)
{
    size_t opened = codec_open(codec);
    codec_text(codec, &record->identity);
    codec_u32(codec, &record->id);
    codec_u32(codec, &record->next_seq);
    codec_i32(codec, &record->replicated.radius_mm, 0, RADIUS_LIMIT_MM);
    codec_point3(codec, &record->at);
    codec_time(codec, &record->left_ms);
    codec_blob(codec, &record->replicated.data);
    code_solidity(codec, &record->replicated);
    code_rules(codec, &record->replicated);
    codec_u64(codec, &record->preset.keys);
    codec_u64(codec, &record->preset.layer);
    codec_u64(codec, &record->preset.data);
    codec_close(codec, opened);
    codec_require(codec, record->identity && record->id > 0);
}

void snapshot_code_offline_characters(struct codec *codec, struct sim *sim)
{
    codec_bool(codec, &sim->offline_characters.kept);
    CODEC_ARRAY(codec, sim->offline_characters.list);
    for (size_t i = 0; i < sim->offline_characters.list.count && !codec->failed; i++) {
        struct offline_character *record = &sim->offline_characters.list.items[i];
        snapshot_code_offline_character(codec, record);
        codec_require(codec, !codec->failed && !characters_find(&sim->characters, record->id) &&
                                 (i == 0 || offline_character_compare(record - 1, record->identity,
                                                                      record->id) < 0));
    }
}
