#include "cluster/showing.h"
#include "cluster/state.h"

static void ward_destroy(struct ward *ward)
{
    ARRAY_FREE(ward->record);
    ARRAY_FREE(ward->unsaved);
    queue_clear(&ward->commands);
    free(ward);
}

void wards_finish(struct wards *wards)
{
    for (size_t i = 0; i < wards->list.count; i++) {
        ward_destroy(wards->list.items[i]);
    }
    table_finish(&wards->by_id, NULL);
    ARRAY_FREE(wards->list);
    rota_finish(&wards->rota);
    ARRAY_FREE(wards->state);
}

struct ward *wards_find(const struct cluster *cluster, uint32_t id)
{
    return table_find(&cluster->wards.by_id, id);
}

struct ward *wards_get(struct cluster *cluster, uint32_t id)
{
    struct ward *ward = wards_find(cluster, id);
    if (!ward) {
        ward = memory_alloc(1, sizeof *ward);
        ward->id = id;
        ward->doubt_ms = cluster->now_ms + SHOWING_DOUBT_MS;
        table_put(&cluster->wards.by_id, id, ward);
        ARRAY_PUSH(cluster->wards.list, ward);
    }
    return ward;
}

bool ward_is_ownerless(const struct cluster *cluster, const struct ward *ward)
{
    return ward->authority == AUTHORITY_HELD && !members_find(cluster, ward->session);
}

void ward_hurry(struct cluster *cluster, struct ward *ward)
{
    if (!ward->is_urgent) {
        ward->is_urgent = true;
        ARRAY_PUSH(cluster->wards.rota.urgent, ward->id);
    }
}

size_t wards_count(const struct cluster *cluster, enum authority authority)
{
    size_t count = 0;
    for (size_t i = 0; i < cluster->wards.list.count; i++) {
        count += cluster->wards.list.items[i]->authority == authority;
    }
    return count;
}

static struct ward *note_join(struct cluster *cluster, uint32_t id)
{
    struct member *member = cluster->wards.acting;
    struct ward *ward = wards_get(cluster, id);
    ward->authority = AUTHORITY_HELD;
    ward->holder = cluster->leases.id;
    ward->epoch = 1;
    ward->session = member->record.name.id;

    ward->is_new = true;
    ward->session_version = member_change(cluster, member);
    return ward;
}

void wards_observe(struct cluster *cluster, const struct message *message)
{
    bool is_gone = message->type == MESSAGE_CHARACTER_GONE;
    if (message->type != MESSAGE_PATH && message->type != MESSAGE_CHARACTER && !is_gone) {
        return;
    }
    uint32_t id = message->type == MESSAGE_PATH ? message->path.character : message->character.id;
    struct ward *ward = wards_find(cluster, id);
    ward = ward ? ward : note_join(cluster, id);
    struct member *member = members_find(cluster, ward->session);
    if (is_gone && member && member->is_here) {
        member_change(cluster, member);
    }
    if (ward->authority != AUTHORITY_HELD) {
        return;
    }
    showing_pass_on(cluster, ward, message);
    ward->changed = true;
    if (is_gone) {
        ward->authority = AUTHORITY_ERASING;
    }
    ward_hurry(cluster, ward);
}

static void attend(struct cluster *cluster, struct ward *ward)
{
    relay_commands(cluster, ward);
    if (ward->authority == AUTHORITY_ELSEWHERE) {
        showing_check(cluster, ward);
        return;
    }
    if (ward_is_ownerless(cluster, ward)) {
        return;
    }
    if (ward->authority == AUTHORITY_HELD) {
        showing_review(cluster, ward);
        ward_consider_offer(cluster, ward);
    }
    ward_keep_record(cluster, ward);
}

// One that is not shown is kept for a while, so that its epoch can tell late news from new.
static bool is_spent(const struct cluster *cluster, const struct ward *ward)
{
    struct authority_status sighting;
    return ward->authority == AUTHORITY_ELSEWHERE && !ward->busy && !ward->is_sought &&
           ward->doubt_ms != 0 && cluster->now_ms >= ward->doubt_ms &&
           queue_length(&ward->commands) == 0 &&
           !authority_status_of(cluster->sim, ward->id, &sighting);
}

void wards_tend(struct cluster *cluster)
{
    struct wards *wards = &cluster->wards;
    // Each loop has a turn of its own, so that neither is starved.
    int64_t until_ms = bus_clock_ms() + TURN_MS / 2;
    for (size_t left = rota_urgent_count(&wards->rota); left > 0 && bus_clock_ms() < until_ms;
         left--) {
        struct ward *ward = wards_find(cluster, rota_take_urgent(&wards->rota));
        if (ward) {
            ward->is_urgent = false;
            attend(cluster, ward);
        }
    }
    until_ms = bus_clock_ms() + TURN_MS / 2;
    size_t turns = rota_turns(&wards->rota, wards->list.count, cluster->now_ms);
    for (; turns > 0 && bus_clock_ms() < until_ms; turns--) {
        size_t index = rota_next(&wards->rota, wards->list.count);
        struct ward *ward = wards->list.items[index];
        attend(cluster, ward);
        if (is_spent(cluster, ward)) {
            wards->list.items[index] = wards->list.items[--wards->list.count];
            table_remove(&wards->by_id, ward->id);
            ward_destroy(ward);
        }
    }
}
