// A character's record: claiming it, keeping it up to date and erasing it.
//
// Whenever a write has not worked for certain, the record is read, and what it says decides.
#include "cluster/showing.h"
#include "cluster/state.h"

#include <inttypes.h>

enum {
    // A change is written at once. After a few in a row, the next wait for their turn.
    SAVE_MS = 200,
    SAVE_BURST = 4,
    // A request whose effect is not in the record by then is refused.
    SAVE_PATIENCE_MS = 5000,
};

static struct bus_key key_of(const struct ward *ward)
{
    return key_for(BUCKET_LIVE, CHARACTER_PREFIX, ward->id);
}

// Into `cluster->value`.
static void write_held(struct cluster *cluster, const struct ward *ward)
{
    struct authority_status sighting;
    authority_status_of(cluster->sim, ward->id, &sighting);
    cluster->wards.state.count = 0;
    authority_export(cluster->sim, ward->id, &cluster->wards.state);
    struct character_record record = {
        cluster->leases.id,
        ward->epoch,
        members_find(cluster, ward->session)->record.name,
        sighting.at,
        cluster->world_revision,
        bytes_of(&cluster->wards.state),
    };
    struct codec codec = cluster_writer(cluster);
    code_character(&codec, &record);
}

static struct character_record frozen_record(const struct ward *ward)
{
    struct character_record record = {0};
    struct codec codec = codec_reader(bytes_of(&ward->record));
    code_character(&codec, &record);
    return record;
}

static void release(struct cluster *cluster, struct ward *ward)
{
    ward->authority = AUTHORITY_FROZEN;
    cluster_apply(cluster,
                  (struct sim_input){SIM_INPUT_RELEASE, .peer = SIM_NOBODY, .character = ward->id});
}

void ward_freeze(struct cluster *cluster, struct ward *ward)
{
    write_held(cluster, ward);
    byte_array_set(&ward->record, bytes_of(&cluster->value));
    release(cluster, ward);
    ward->is_rescue = false;
    ward->claim_ms = cluster->now_ms;
}

void wards_freeze_all(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->wards.list.count; i++) {
        struct ward *ward = cluster->wards.list.items[i];
        if (ward->authority == AUTHORITY_HELD && !ward_is_ownerless(cluster, ward)) {
            ward_freeze(cluster, ward);
            ward->unsure = ~(fellow_set)0;
        }
    }
}

void ward_adopt(struct cluster *cluster, struct ward *ward, struct bytes record, uint64_t revision)
{
    byte_array_set(&ward->record, record);
    struct character_record read = frozen_record(ward);
    ward->authority = AUTHORITY_FROZEN;
    ward->holder = read.holder;
    ward->epoch = read.epoch;
    ward->session = read.session.id;
    ward->revision = revision;
    ward->must_read = false;
    ward->claim_ms = cluster->now_ms;
    ward->told = 0;
    ward->is_new = false;
    ward->is_sought = false;
    ward_hurry(cluster, ward);
}

static void answer_join(struct cluster *cluster, struct ward *ward, bool has_joined)
{
    const struct member *member = members_find(cluster, ward->session);
    if (ward->owes_joined && member && has_joined) {
        cluster_tell(
            cluster, member->peer,
            (struct message){MESSAGE_JOINED, ward->join_request, .character.id = ward->id});
    } else if (ward->owes_joined && member) {
        cluster_refuse(cluster, member->peer, ward->join_request, REFUSAL_UNAVAILABLE,
                       "the character was lost as it joined");
    }
    ward->owes_joined = false;
}

// Answers that many of the oldest requests that wait for the record.
static void answer_unsaved(struct cluster *cluster, struct ward *ward, size_t count, bool is_saved)
{
    for (size_t i = 0; i < count; i++) {
        struct message answer = {MESSAGE_DONE, .request = ward->unsaved.items[i].request};
        if (!is_saved) {
            answer.type = MESSAGE_ERROR;
            answer.error = (struct message_error){
                REFUSAL_NOT_STORED, "NATS has not confirmed the change, so it may be lost"};
        }
        relay_send_answer(cluster, ward->session, &answer);
    }
    if (count > 0) {
        ward->unsaved.count -= count;
        memmove(ward->unsaved.items, ward->unsaved.items + count,
                ward->unsaved.count * sizeof *ward->unsaved.items);
    }
    ward->saving -= count < ward->saving ? count : ward->saving;
}

static void refuse_overdue(struct cluster *cluster, struct ward *ward)
{
    size_t count = 0;
    while (count < ward->unsaved.count &&
           cluster->now_ms - ward->unsaved.items[count].since_ms >= SAVE_PATIENCE_MS) {
        count++;
    }
    answer_unsaved(cluster, ward, count, false);
}

void ward_yield(struct cluster *cluster, struct ward *ward)
{
    if (ward->authority == AUTHORITY_HELD) {
        cluster_say(cluster, CLUSTER_WARNING, "character %u has been taken from this node",
                    ward->id);
        release(cluster, ward);
    }
    answer_join(cluster, ward, ward->authority != AUTHORITY_ERASING);
    // While this node's lease holds, another can have claimed the character only as it was offered.
    answer_unsaved(cluster, ward, ward->unsaved.count,
                   ward->is_offered_out && cluster->leases.fit &&
                       ward->claimant == cluster->leases.id);
    cluster->counts.handed_out += ward->is_offered_out;
    ARRAY_FREE(ward->record);
    ward->authority = AUTHORITY_ELSEWHERE;
    ward_end_offer(cluster, ward);
    ward->must_read = false;
    ward->doubt_ms = cluster->now_ms + SHOWING_DOUBT_MS;
    ward->told = 0;
    ward->unsure = 0;
    ward_hurry(cluster, ward);
}

static enum sim_import import_for(const struct cluster *cluster, const struct ward *ward,
                                  const struct character_record *record)
{
    if (ward->is_rescue) {
        return SIM_IMPORT_FAILED_OVER;
    }
    return cluster->changes.ground_revision > record->world_revision ? SIM_IMPORT_REPLANNED
                                                                     : SIM_IMPORT_UNCHANGED;
}

static void begin_holding(struct cluster *cluster, struct ward *ward)
{
    struct character_record record = frozen_record(ward);
    struct member *member = members_get(cluster, &record.session);

    cluster->counts.handed_in += ward->is_offered_in;
    cluster->counts.rescued += ward->is_rescue;
    ward->authority = AUTHORITY_HELD;
    ward->holder = cluster->leases.id;
    ward->unsure |= ward->told;
    ward->told = 0;
    // An offer that came to nothing is not made again at once.
    ward->settled_ms = ward->is_offered_out ? cluster->now_ms + LEASE_MS / 2 : 0;
    ward_end_offer(cluster, ward);
    ward->has_crossed = false;
    cluster_say(cluster, CLUSTER_DETAIL, "this node holds character %u, in epoch %" PRIu64,
                ward->id, ward->epoch);
    cluster_apply(cluster, (struct sim_input){SIM_INPUT_IMPORT, .peer = member->peer,
                                              .character = ward->id, .bytes = record.state,
                                              .import = import_for(cluster, ward, &record)});
    ARRAY_FREE(ward->record);
    if (!authority_is_held_here(cluster->sim, ward->id)) {
        cluster_say(cluster, CLUSTER_WARNING, "the record of character %u is damaged", ward->id);
        ward->authority = AUTHORITY_ERASING;
    }
}

// Returns the ward if the write has worked.
static struct ward *end_write(struct cluster *cluster, uint64_t id, const struct bus_reply *reply)
{
    struct ward *ward = wards_find(cluster, (uint32_t)id);
    ward->busy = false;
    ward_hurry(cluster, ward);
    if (ward->authority == AUTHORITY_ELSEWHERE) {
        return NULL;
    }
    if (reply->result != BUS_DONE) {
        ward->must_read = true;
        ward->changed = true;
        return NULL;
    }
    ward->revision = reply->revision;
    answer_join(cluster, ward, ward->authority != AUTHORITY_ERASING);
    answer_unsaved(cluster, ward, ward->saving, true);
    return ward;
}

static void hear_saved(void *context, uint64_t id, const struct bus_reply *reply)
{
    end_write(context, id, reply);
}

// If the lease has run out meanwhile, it stays frozen and is claimed once more.
static void hear_claimed(void *context, uint64_t tag, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct ward *ward = end_write(cluster, tag, reply);
    if (ward && ward->authority == AUTHORITY_FROZEN) {
        ward->epoch++;
        ward->saved_ms = cluster->now_ms;
        if (cluster->leases.fit && ward->claimant == cluster->leases.id) {
            begin_holding(cluster, ward);
        }
    }
}

static void hear_erased(void *context, uint64_t id, const struct bus_reply *reply)
{
    struct ward *ward = end_write(context, id, reply);
    if (ward) {
        ward_yield(context, ward);
    }
}

// Nothing has been written since, or only by this node, or by a dead one that it takes over from.
static bool is_still_ours(const struct cluster *cluster, const struct ward *ward,
                          const struct character_record *record, uint64_t revision)
{
    return revision == ward->revision || record->holder == cluster->leases.id ||
           record->holder == ward->claimant ||
           (record->epoch == ward->epoch && leases_is_dead(cluster, record->holder));
}

static void hear_read(void *context, uint64_t id, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct ward *ward = wards_find(cluster, (uint32_t)id);
    ward->busy = false;
    if (ward->authority == AUTHORITY_ELSEWHERE || reply->result == BUS_UNKNOWN) {
        return;
    }
    struct character_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_character(&codec, &record);
    bool was_never_written = reply->revision == 0 && ward->revision == 0;
    if (was_never_written ||
        (!codec.failed && is_still_ours(cluster, ward, &record, reply->revision))) {
        ward->revision = reply->revision;
        ward->epoch = was_never_written ? ward->epoch : record.epoch;
        ward->must_read = false;
        ward_hurry(cluster, ward);
        return;
    }
    bool was_erased = ward->authority == AUTHORITY_ERASING;
    answer_join(cluster, ward, !codec.failed && !was_erased);
    if (was_erased && reply->result == BUS_ABSENT) {
        answer_unsaved(cluster, ward, ward->unsaved.count, true);
    }
    ward_yield(cluster, ward);
    if (!was_erased) {
        showing_take_record(cluster, ward, reply);
    }
    if (leases_is_dead(cluster, record.holder)) {
        rescue_soon(cluster);
    }
}

static void claim(struct cluster *cluster, struct ward *ward)
{
    struct character_record record = frozen_record(ward);
    record.holder = cluster->leases.id;
    record.epoch = ward->epoch + 1;
    struct codec codec = cluster_writer(cluster);
    code_character(&codec, &record);
    ward->busy = true;
    ward->changed = false;
    ward->claimant = cluster->leases.id;
    bus_write(cluster->bus, key_of(ward), bytes_of(&cluster->value), ward->revision,
              (struct bus_call){hear_claimed, ward->id});
}

static bool is_save_due(const struct cluster *cluster, const struct ward *ward)
{
    // Its session lists it first, or a failure in between would leave it with no owner.
    if (ward->revision == 0) {
        return member_has_saved(members_find(cluster, ward->session), ward->session_version);
    }
    return ward->changed ? cluster->now_ms >= ward->next_save_ms
                         : cluster->now_ms - ward->saved_ms >= REFRESH_MS;
}

static void stop_oversize(struct cluster *cluster, const struct ward *ward)
{
    cluster_say(cluster, CLUSTER_WARNING, "character %u is stopped: its path is too long to share",
                ward->id);
    struct message stop = {MESSAGE_STOP, .command.character = ward->id};
    relay_carry_out(cluster, members_find(cluster, ward->session), &stop);
}

static void save(struct cluster *cluster, struct ward *ward)
{
    write_held(cluster, ward);
    if (cluster->value.count > CHARACTER_LIMIT_BYTES) {
        stop_oversize(cluster, ward);
        return;
    }
    ward->busy = true;
    ward->changed = false;
    ward->saved_ms = cluster->now_ms;
    ward->next_save_ms =
        max_i64(ward->next_save_ms, cluster->now_ms - SAVE_BURST * SAVE_MS) + SAVE_MS;
    ward->claimant = cluster->leases.id;
    bus_write(cluster->bus, key_of(ward), bytes_of(&cluster->value), ward->revision,
              (struct bus_call){hear_saved, ward->id});
}

void ward_keep_record(struct cluster *cluster, struct ward *ward)
{
    refuse_overdue(cluster, ward);
    if (ward->busy || !leases_can_write(cluster) ||
        bus_open_calls(cluster->bus) >= OPEN_CALL_LIMIT) {
        return;
    }
    ward->saving = ward->unsaved.count;
    if (ward->must_read) {
        ward->busy = true;
        bus_read(cluster->bus, key_of(ward), (struct bus_call){hear_read, ward->id});
    } else if (ward->authority == AUTHORITY_ERASING) {
        ward->busy = true;
        bus_delete(cluster->bus, key_of(ward), ward->revision,
                   (struct bus_call){hear_erased, ward->id});
    } else if (ward->authority == AUTHORITY_FROZEN && cluster->now_ms >= ward->claim_ms) {
        claim(cluster, ward);
    } else if (ward->authority == AUTHORITY_HELD && is_save_due(cluster, ward)) {
        save(cluster, ward);
    }
}
