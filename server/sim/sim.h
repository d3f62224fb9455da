// The authority over characters and objects: inputs in, messages out.
//
// The same inputs give the same events, bit for bit. It reads no clock, socket or random source.
// It picks the exact millisecond of all that it does of its own accord, so the events do not depend
// on how often time is passed in, and a journal need not hold SIM_INPUT_TIME.
#pragma once

#include "nav/nav.h"
#include "proto/message.h"
#include "shared/base/indices.h"

// An event with this peer is a broadcast, for every peer that has its character or object in view.
#define SIM_EVERYONE UINT32_MAX
// An owner or an input's peer with this value is none of this simulation's peers.
#define SIM_NOBODY UINT32_MAX

enum {
    // Contact tests forgive a few millimetres, so a smaller character could slip into things.
    SIM_SMALLEST_RADIUS_MM = 10,
    SIM_CHARACTER_LIMIT = 250 * 1000,
    // The most characters that a token may allow a player.
    SIM_SQUAD_LIMIT = 256,
    // An edit may not take the number of patrols beyond this.
    SIM_PATROL_LIMIT = 16384,
    // The most repaints that may show at once. A late joiner is sent all of them.
    SIM_PAINT_LIMIT = 200 * 1000,
    // The most queries of one peer that may be searches at once.
    SIM_PEER_SEARCH_LIMIT = 64,
    // With no report by this long before a contact, the server replans.
    SIM_REPLAN_LEAD_MS = 100,
    // What is in a peer's view stays so until it is farther off than the range and this share of
    // it.
    INTEREST_HYSTERESIS_DIVISOR = 8,
    // Each view is checked this often.
    INTEREST_REVIEW_MS = 250,
    // The longest identity, in bytes.
    SIM_IDENTITY_LIMIT = 255,
    SIM_BUMP_MARKER_LIMIT = 8,
    SIM_BUMP_MARKER_LIFE_MS = 30 * 1000,
};

// The radius that a simulation prepares for one of the world's.
static inline int32_t sim_usable_radius_mm(int32_t radius_mm)
{
    return (int32_t)max_i64(radius_mm, SIM_SMALLEST_RADIUS_MM);
}

// Converts the planner's status to the protocol's.
static inline enum path_status sim_path_status(enum nav_status status)
{
    if (status == NAV_NO_START) {
        return STATUS_NO_START;
    }
    return status == NAV_REACHED ? STATUS_REACHED : STATUS_PARTIAL;
}

// What a token fixes of the characters that its bearer joins with. All zeros fixes nothing.
struct character_preset {
    bool has_keys;
    bool has_layer;
    struct character_filter filter;
    bool has_data;
    uint32_t data_size;
    uint8_t data[PROTO_DATA_LIMIT];
};

static inline struct bytes character_preset_data(const struct character_preset *preset)
{
    return (struct bytes){preset->data, preset->data_size};
}

// What a peer may do. All zeros may only watch and ask.
struct sim_rights {
    uint32_t character_limit;
    int32_t top_speed_mm_s;
    // The peer may choose where a character starts, and teleport it.
    bool place;
    bool edit;
    // If not 0, the only radius that its characters may have.
    int32_t radius_mm;
    // Who the peer is, or empty. It is shared by at most one player and one persistent peer.
    char identity[SIM_IDENTITY_LIMIT + 1];
    // If not 0, it may follow and query only this far from its characters.
    int32_t range_mm;
    // Its characters may be no smaller than the world's default radius.
    bool at_least_default_radius;
    // The peer's role is not `host`, so `edit` gives it no say over characters.
    bool edits_only;
    // The peer is a host with an identity. It stays present for as long as it owns characters,
    // whether or not it is connected, and through a restart of a stored world.
    bool is_persistent;
    struct character_preset preset;
};

// Does a peer with these rights set the rules for everyone's characters?
static inline bool sim_rights_are_hosts(const struct sim_rights *rights)
{
    return rights->edit && !rights->edits_only;
}

enum sim_input_kind {
    SIM_INPUT_TIME,
    // `peer` arrives with `rights`. A persistent peer that is present has its rights replaced.
    SIM_INPUT_ENTER,
    // `peer` is gone, and its characters go with it: a thousand at once, and the rest soon.
    SIM_INPUT_EXIT,
    // `peer` sends `message`, a request that message_check accepts.
    SIM_INPUT_REQUEST,
    // The search for `plan` ends. Whatever is left of its work is done now.
    SIM_INPUT_SEARCHED,

    // The rest let several simulations share a world (state/authority.h). `peer` may be SIM_NOBODY.

    // New characters take the `id_count` ids from `character` on, and then `join` is refused.
    SIM_INPUT_IDS,
    // `bytes` is a batch of messages about `character`, which is a ghost here and is `peer`'s.
    SIM_INPUT_GHOST,
    // `character` arrives as authority_export wrote it into `bytes`, and is `peer`'s.
    SIM_INPUT_IMPORT,
    // `character` becomes a ghost, since another simulation takes authority over it.
    SIM_INPUT_RELEASE,
    // `message` is an edit from sim_draft_edit. If it fails, `peer` gets the error.
    SIM_INPUT_CHANGE,
    // `bytes` is from authority_export_offline, and becomes the character that `peer` gets at its
    // next `join`. With no bytes, `peer` has no such character.
    SIM_INPUT_OFFLINE,
};

// What becomes of an imported character. These numbers are stored.
enum sim_import {
    SIM_IMPORT_GHOST = 0,
    // The character goes on just as it was.
    SIM_IMPORT_UNCHANGED = 1,
    // The character plans again, since the ground may have changed.
    SIM_IMPORT_REPLANNED = 2,
    // Later paths of the character may have been lost, so it gets a new one whose `seq` leaps
    // ahead.
    SIM_IMPORT_FAILED_OVER = 3,
};

struct sim_input {
    enum sim_input_kind kind;
    // A time before that of the last input counts as that time.
    int64_t time_ms;
    // The caller numbers its peers. The numbers index an array, so keep them dense.
    uint32_t peer;
    struct sim_rights rights;
    const struct message *message;
    uint64_t plan;
    uint32_t character;
    uint32_t id_count;
    struct bytes bytes;
    enum sim_import import;
};

struct sim_event {
    int64_t time_ms;
    // The peer that this answers, or SIM_EVERYONE.
    uint32_t peer;
    // The message is valid only during the call of `emit`.
    const struct message *message;
};

// How a plan ended: by the planner's stage that settled it, or by going on as a search.
enum sim_plan_mark {
    SIM_PLAN_ROUTED = NAV_STAGE_ROUTE,
    SIM_PLAN_DETOURED = NAV_STAGE_DETOUR,
    SIM_PLAN_SEARCHED = NAV_STAGE_SEARCH,
    SIM_PLAN_OVERRAN,
    SIM_PLAN_BEGINS,
};

// A character is about to run into something, or is inside it. A new path follows, if one helps.
struct sim_contact {
    uint32_t character;
    // The object's id, or 0 for something that only the character's client knows of.
    uint32_t object;
    // When they touch, and where the character is then.
    int64_t time_ms;
    struct point3 at;
};

// Plans are numbered from 1. Whether one fits its budget can depend on the planner's caches, and is
// the only thing besides the inputs that shapes the events. So a journal records each `overran`,
// and a replay gives those plans a budget of 0 and all others NAV_UNLIMITED.
struct sim_options {
    int64_t start_ms;
    // None of these may call back into the simulation, except through its const functions.
    void (*emit)(void *context, const struct sim_event *event);
    // The steps that a plan may take at once. NULL gives each a few milliseconds' worth.
    int64_t (*budget)(void *context, uint64_t plan);
    // May be NULL.
    void (*overran)(void *context, uint64_t plan);
    // Called before and after each plan, for those who have a clock. May be NULL.
    void (*timing)(void *context, enum sim_plan_mark mark);
    void *context;
    // May be NULL. `now_ms` is when the simulation acts on it.
    void (*on_contact)(void *context, int64_t now_ms, const struct sim_contact *contact);
};

struct sim;

// Bakes the world's radii and puts its dynamic objects in `nav`, which must have none. Both must
// outlive the result. Returns NULL if a bake fails.
struct sim *sim_create(const struct world *world, struct nav *nav, struct sim_options options,
                       struct error *error);
void sim_destroy(struct sim *sim);

// Does all that falls due up to the input's time, and then applies the input.
void sim_apply(struct sim *sim, const struct sim_input *input);

// Is the input's peer present, or for SIM_INPUT_ENTER absent or persistent? sim_apply asserts that,
// so ask first of an input that comes from a file.
bool sim_fits(const struct sim *sim, const struct sim_input *input);

// Is the input an edit of the world, from a peer that may edit?
bool sim_is_edit(const struct sim *sim, const struct sim_input *input);

// Works out what an edit would leave, and changes nothing: the whole `object` for a `put`, and
// otherwise the request itself. Refuses the request and returns NULL if it is wrong. Release the
// result with free().
struct message *sim_draft_edit(struct sim *sim, const struct sim_input *input);

// How many more characters may join before SIM_INPUT_IDS is needed.
uint32_t sim_ids_left(const struct sim *sim);

// Returns NULL unless the peer is present. The result is valid until the next input.
const struct sim_rights *sim_rights_of(const struct sim *sim, uint32_t peer);

// Is the peer present, and a host that may command any character?
bool sim_is_host(const struct sim *sim, uint32_t peer);

// The lowest number that no peer has.
uint32_t sim_vacant_peer(const struct sim *sim);

// The plans that overran (core/searches.h), for a server's threads to work on.
struct searches *sim_searches(struct sim *sim);

// Gives the next of those searches a turn of about `budget_steps` on the caller's own thread.
// Returns its plan if that is ready for SIM_INPUT_SEARCHED, or else 0.
uint64_t sim_work(struct sim *sim, int64_t budget_steps);

// When the simulation next has something to do of its own accord, or INT64_MAX.
int64_t sim_next_due_ms(const struct sim *sim);

// Emits, for one peer, the messages that show the world as it stands.
void sim_show(const struct sim *sim, uint32_t peer);

struct sim_counts {
    size_t characters;
    size_t objects;
    size_t searches;
    // The work done so far outside searches, in steps of very roughly a microsecond.
    int64_t steps;
};

struct sim_counts sim_counts(const struct sim *sim);

// The ids of a present peer's characters, valid until the next input.
const uint32_t *sim_owned(const struct sim *sim, uint32_t peer, size_t *count);

// Is the character one of that present peer's?
bool sim_owns(const struct sim *sim, uint32_t peer, uint32_t id);

// Returns the peer whose `steer` a character is carrying out. That is SIM_NOBODY if the id is
// unknown, if the character is not steering, and if another simulation holds it.
uint32_t sim_steerer(const struct sim *sim, uint32_t id);

// Returns the ids of other peers' characters that a host is steering. The caller frees them.
index_array sim_steered_for_others(const struct sim *sim, uint32_t host);

// Copies the path that a character is on at a time from the last input on, and gives its `seq`.
// Returns 0 if there is none.
uint32_t sim_path_at(const struct sim *sim, uint32_t id, int64_t time_ms, struct motion *motion);

// Returns NULL if there is no object of that id.
const char *sim_object_name(const struct sim *sim, uint32_t id);

struct sim_pose {
    struct point3 at;
    int32_t radius_mm;
    // The character is inside an object or among others, with no way out.
    bool pinned;
};

// Where a character is at the time of the last input. Returns false if there is none of that id.
bool sim_pose_of(const struct sim *sim, uint32_t id, struct sim_pose *result);
