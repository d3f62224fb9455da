// Handing a character over to the node whose region it has walked into.
#include "cluster/showing.h"
#include "cluster/state.h"

enum {
    // It must be this far from all of its holder's regions, so that a walk along a border stays
    // put.
    HYSTERESIS_MM = 2000,
    // With no news of its claim by then, it is claimed back.
    OFFER_MS = 1000,
    // So many can be claimed well within that.
    OPEN_OFFER_LIMIT = OPEN_CALL_LIMIT / 4,
};

static struct fellow *find_heir(struct cluster *cluster, const struct ward *ward,
                                const struct authority_status *sighting)
{
    // A search would have to begin again, and its character stands meanwhile.
    bool may_wait = sighting->is_searching && cluster->stage == STAGE_SERVING;
    if (may_wait || tenure_is_near(cluster, sighting->at, ward->is_new ? 0 : HYSTERESIS_MM)) {
        return NULL;
    }
    struct fellow *heir = fellows_find(cluster, tenure_at(cluster, sighting->at)->lease.holder);
    return fellow_is_awake(cluster, heir) && heir->lease.takes_regions ? heir : NULL;
}

static void offer(struct cluster *cluster, struct ward *ward, struct fellow *heir)
{
    // Its last news here goes out first, so that nobody hears from the heir before that.
    fellows_post(cluster, ward->told & ~fellow_bit(cluster, heir));
    struct item item = {ITEM_OFFER, ward->id, ward->revision, .bytes = bytes_of(&ward->record)};
    fellow_write(cluster, heir, item);
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        const struct fellow *fellow = &cluster->fellows.slots[i];
        if (fellow->id != 0 && fellow != heir && ward->told & fellow_bit(cluster, fellow)) {
            fellow_write(cluster, heir, (struct item){ITEM_AUDIENCE, ward->id, .node = fellow->id});
        }
    }
    ward->unsure |= fellow_bit(cluster, heir);
    ward->is_offered_out = true;
    cluster->wards.open_offers++;
    ward->claim_ms = cluster->now_ms + OFFER_MS;
}

void ward_end_offer(struct cluster *cluster, struct ward *ward)
{
    cluster->wards.open_offers -= ward->is_offered_out;
    ward->is_offered_out = false;
    ward->is_offered_in = false;
}

void ward_consider_offer(struct cluster *cluster, struct ward *ward)
{
    if (ward->busy || ward->must_read || ward->revision == 0 || ward->owes_joined ||
        cluster->now_ms < ward->settled_ms || cluster->wards.open_offers >= OPEN_OFFER_LIMIT ||
        !leases_can_write(cluster)) {
        return;
    }
    struct authority_status sighting;
    authority_status_of(cluster->sim, ward->id, &sighting);
    struct fellow *heir = find_heir(cluster, ward, &sighting);
    bool was_new = ward->is_new;
    ward->is_new = ward->is_new && !heir && !tenure_at(cluster, sighting.at)->is_own;
    if (!heir) {
        return;
    }
    // A command that the recorder has delayed would find the character gone.
    if (cluster->inner.flush) {
        cluster->inner.flush(cluster->inner.context, sighting.owner);
        authority_status_of(cluster->sim, ward->id, &sighting);
    }
    showing_lend(cluster, heir, sighting.target);
    ward_freeze(cluster, ward);
    // A record that is too large is claimed back, and then stopped.
    if (ward->record.count <= CHARACTER_LIMIT_BYTES) {
        ward->has_crossed = !was_new;
        offer(cluster, ward, heir);
    }
}

static void take_offer(struct cluster *cluster, struct fellow *fellow, const struct item *item)
{
    struct character_record record = {0};
    struct codec codec = codec_reader(item->bytes);
    code_character(&codec, &record);
    if (codec.failed || cluster->stage != STAGE_SERVING || !leases_can_write(cluster)) {
        return;
    }
    struct ward *ward = wards_get(cluster, item->character);
    // It may come back before the news of the claim that took it away.
    if (ward->authority == AUTHORITY_FROZEN && record.epoch > ward->epoch) {
        ward_yield(cluster, ward);
    }
    if (ward->authority != AUTHORITY_ELSEWHERE || record.epoch < ward->epoch) {
        return;
    }
    ward_adopt(cluster, ward, item->bytes, item->number);
    ward->is_rescue = false;
    ward->is_offered_in = true;
    ward->unsure = fellow_bit(cluster, fellow);
    ward->commander = fellow->id;
    ward->commanded_ms = cluster->now_ms;
}

void wards_hear_offer(struct cluster *cluster, struct fellow *fellow, const struct item *item)
{
    struct ward *ward = wards_find(cluster, item->character);
    const struct fellow *onlooker = fellows_find(cluster, item->node);
    if (item->kind == ITEM_OFFER && item->character != 0) {
        take_offer(cluster, fellow, item);
    } else if (ward && onlooker && ward->authority != AUTHORITY_ELSEWHERE) {
        ward->unsure |= fellow_bit(cluster, onlooker);
    }
}
