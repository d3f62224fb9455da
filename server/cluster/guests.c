#include "cluster/showing.h"
#include "cluster/state.h"

static uint32_t owner_of(const struct cluster *cluster, const struct ward *ward)
{
    const struct member *member = members_find(cluster, ward->session);
    return member ? member->peer : SIM_NOBODY;
}

static void show(struct cluster *cluster, const struct ward *ward, struct bytes news)
{
    cluster_apply(cluster, (struct sim_input){SIM_INPUT_GHOST, .peer = owner_of(cluster, ward),
                                              .character = ward->id, .bytes = news});
}

static void doubt(const struct cluster *cluster, struct ward *ward)
{
    if (ward->doubt_ms == 0) {
        ward->doubt_ms = cluster->now_ms + SHOWING_DOUBT_MS;
    }
}

static void take_away(struct cluster *cluster, struct ward *ward, bool lives_on)
{
    struct authority_status sighting;
    if (authority_status_of(cluster->sim, ward->id, &sighting)) {
        struct batch news = {0};
        batch_add(&news, &(struct message){MESSAGE_CHARACTER_GONE,
                                           .character = {ward->id, .out_of_view = lives_on}});
        show(cluster, ward, batch_bytes(&news));
        batch_finish(&news);
    }
    ward->is_needed = false;
    ward->doubt_ms = cluster->now_ms + SHOWING_DOUBT_MS;
    ward_hurry(cluster, ward);
}

// Sets `is_needed` too. Returns false if it is not shown.
static bool sight(struct cluster *cluster, struct ward *ward, struct authority_status *sighting)
{
    const struct member *member = members_find(cluster, ward->session);
    bool is_shown = authority_status_of(cluster->sim, ward->id, sighting);
    ward->is_needed = is_shown && (sighting->is_followed || (member && member->is_here));
    return is_shown;
}

static bool is_wanted(const struct cluster *cluster, const struct ward *ward,
                      const struct authority_status *sighting)
{
    return ward->is_needed ||
           wishes_cover(&cluster->wants.wishes, bounds_of(sighting->at, sighting->ahead));
}

void showing_bind(struct cluster *cluster, const struct ward *ward)
{
    struct authority_status sighting;
    if (authority_status_of(cluster->sim, ward->id, &sighting) &&
        sighting.owner != owner_of(cluster, ward)) {
        show(cluster, ward, (struct bytes){0});
    }
}

static void note_holder(struct cluster *cluster, struct ward *ward, uint64_t holder, uint64_t epoch)
{
    bool has_moved = ward->holder != holder;
    ward->holder = holder;
    ward->epoch = epoch;
    struct member *member = members_find(cluster, ward->session);
    if (has_moved && member) {
        member_hurry(cluster, member);
        ward_hurry(cluster, ward);
    }
}

void showing_hear(struct cluster *cluster, const struct fellow *fellow, const struct item *item)
{
    if (item->character == 0) {
        return;
    }
    struct ward *ward = wards_get(cluster, item->character);
    struct authority_status sighting;
    bool is_lent = item->node != 0;
    bool was_shown = sight(cluster, ward, &sighting);
    if (is_lent ? was_shown : item->number < ward->epoch) {
        return;
    }
    if (ward->authority != AUTHORITY_ELSEWHERE) {
        if (item->number <= ward->epoch) {
            return;
        }
        ward_yield(cluster, ward);
    }
    ward->session = item->session != 0 ? item->session : ward->session;
    note_holder(cluster, ward, is_lent ? item->node : fellow->id, item->number);
    if (item->kind == ITEM_NEWS) {
        show(cluster, ward, item->bytes);
        bool is_shown = sight(cluster, ward, &sighting);
        ward->doubt_ms = is_shown && !is_lent ? 0 : cluster->now_ms + SHOWING_DOUBT_MS;
        if (!is_shown && item->session == 0 &&
            fellows_have_served(cluster, cluster->fellows.asked)) {
            // Its holder takes it for introduced.
            fellows_ask(cluster);
        }
    } else if (item->yes && was_shown && is_wanted(cluster, ward, &sighting)) {
        // Its holder has yet to hear that.
        doubt(cluster, ward);
    } else {
        take_away(cluster, ward, item->yes);
    }
}

void showing_take_record(struct cluster *cluster, struct ward *ward, const struct bus_reply *reply)
{
    struct character_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_character(&codec, &record);
    if (codec.failed) {
        take_away(cluster, ward, false);
        return;
    }
    if (record.epoch >= ward->epoch) {
        ward->session = record.session.id;
        note_holder(cluster, ward, record.holder, record.epoch);
    }
    ward->doubt_ms = cluster->now_ms + SHOWING_DOUBT_MS;
    cluster_apply(cluster, (struct sim_input){SIM_INPUT_IMPORT, .peer = owner_of(cluster, ward),
                                              .character = ward->id, .bytes = record.state,
                                              .import = SIM_IMPORT_GHOST});
}

static void hear_record(void *context, uint64_t id, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct ward *ward = wards_find(cluster, (uint32_t)id);
    struct authority_status sighting;
    ward->busy = false;
    if (reply->result == BUS_UNKNOWN) {
        return;
    }
    bool matters = ward->is_sought || (ward->doubt_ms != 0 && sight(cluster, ward, &sighting));
    ward->is_sought = false;
    if (ward->authority != AUTHORITY_ELSEWHERE) {
        ward_hurry(cluster, ward);
    } else if (matters) {
        showing_take_record(cluster, ward, reply);
    }
}

void showing_seek(struct cluster *cluster, struct ward *ward)
{
    ward->is_sought = ward->authority == AUTHORITY_ELSEWHERE;
    ward_hurry(cluster, ward);
}

void showing_check(struct cluster *cluster, struct ward *ward)
{
    struct authority_status sighting;
    bool is_due =
        sight(cluster, ward, &sighting) && ward->doubt_ms != 0 && cluster->now_ms >= ward->doubt_ms;
    if (!(is_due || ward->is_sought) || ward->busy || !leases_can_write(cluster)) {
        return;
    }
    if (!ward->is_sought && !is_wanted(cluster, ward, &sighting)) {
        take_away(cluster, ward, true);
    } else if (bus_open_calls(cluster->bus) < OPEN_CALL_LIMIT) {
        ward->busy = true;
        bus_read(cluster->bus, key_for(BUCKET_LIVE, CHARACTER_PREFIX, ward->id),
                 (struct bus_call){hear_record, ward->id});
    }
}

void showing_doubt(struct cluster *cluster, uint64_t holder)
{
    for (size_t i = 0; i < cluster->wards.list.count; i++) {
        struct ward *ward = cluster->wards.list.items[i];
        if (ward->authority == AUTHORITY_ELSEWHERE && (holder == 0 || ward->holder == holder)) {
            doubt(cluster, ward);
        }
    }
}
