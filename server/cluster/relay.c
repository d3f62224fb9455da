// Commands for characters that another node holds.
#include "cluster/showing.h"
#include "cluster/state.h"

enum {
    // A command waits this long for its character to have a holder, which outlasts a take-over.
    PATIENCE_MS = 2 * LEASE_MS,
    RECEIPT_MS = 2000,
    // After a command has come back, unless there is news of its character before that.
    RETRY_MS = 20,
    // More would only come back from a holder that has used up its turn.
    UNDER_WAY_LIMIT = 256,
};

static const char LOST_CAUSE[] =
    "the node that holds the character has not answered, and may or may not have carried this out";

void relay_finish(struct relay *relay)
{
    errands_finish(&relay->awaited);
    errands_finish(&relay->owed);
    errands_finish(&relay->to_save);
    ARRAY_FREE(relay->line);
}

static void set_tag(struct cluster *cluster, struct ward *ward, uint64_t tag)
{
    cluster->relay.under_way += tag != 0;
    cluster->relay.under_way -= ward->tag != 0;
    ward->tag = tag;
}

static void line_up(struct cluster *cluster, struct ward *ward)
{
    if (!ward->is_in_line) {
        ward->is_in_line = true;
        ARRAY_PUSH(cluster->relay.line, ward->id);
    }
}

static void send_command(struct cluster *cluster, struct ward *ward, struct fellow *holder)
{
    const struct message *request = queue_first(&ward->commands).request;
    const char *object = request->type == MESSAGE_COLLISION
                             ? sim_object_name(cluster->sim, request->report.object)
                             : NULL;
    if (request->type == MESSAGE_FOLLOW) {
        showing_lend(cluster, holder, request->command.target);
    }
    set_tag(cluster, ward, ++cluster->relay.last_tag);
    ward->relayed_ms = cluster->now_ms;
    cluster->counts.relayed++;
    errands_note(&cluster->relay.awaited, ward->session, request->request, holder->id);
    fellow_write(cluster, holder,
                 (struct item){ITEM_REQUEST, ward->id, ward->tag, cluster_pack(cluster, request),
                               .session = ward->session,
                               .name = {(const uint8_t *)object, object ? strlen(object) : 0}});
}

// Has the first command wait to be sent again. Returns false if it has had an answer instead. One
// whose receipt was lost is then carried out twice, but never after a later one.
static bool take_back(struct cluster *cluster, struct ward *ward)
{
    uint32_t request = queue_first(&ward->commands).request->request;
    set_tag(cluster, ward, 0);
    ward_hurry(cluster, ward);
    return request == 0 || errands_end(&cluster->relay.awaited, ward->session, request) != 0;
}

// Returns true if the first command has been dealt with.
static bool pursue_first(struct cluster *cluster, struct ward *ward, struct member *member)
{
    struct waiting first = queue_first(&ward->commands);
    uint32_t request = first.request->request;
    struct authority_status sighting;
    struct fellow *holder = fellows_find(cluster, ward->holder);
    if (ward->tag != 0) {
        return cluster->now_ms - ward->relayed_ms >= RECEIPT_MS && !take_back(cluster, ward);
    }
    if (ward->authority == AUTHORITY_HELD && cluster_is_late(cluster)) {
        line_up(cluster, ward);
        return false;
    }
    if (ward->authority == AUTHORITY_HELD ||
        !authority_status_of(cluster->sim, ward->id, &sighting)) {
        relay_carry_out(cluster, member, first.request);
        return true;
    }
    if (!leases_can_write(cluster) || cluster->now_ms - first.since_ms >= PATIENCE_MS) {
        cluster_refuse(cluster, member->peer, request, REFUSAL_UNAVAILABLE,
                       leases_can_write(cluster) ? "no node acts for this character" : UNFIT_CAUSE);
        return true;
    }
    // News of a holder, or the next review, has it looked at again.
    if (ward->authority != AUTHORITY_ELSEWHERE || !fellow_is_awake(cluster, holder)) {
        return false;
    }
    if (cluster->now_ms - ward->relayed_ms >= RETRY_MS &&
        cluster->relay.under_way < UNDER_WAY_LIMIT) {
        send_command(cluster, ward, holder);
    } else {
        line_up(cluster, ward);
    }
    return false;
}

void relay_commands(struct cluster *cluster, struct ward *ward)
{
    struct member *member =
        queue_length(&ward->commands) > 0 ? members_find(cluster, ward->session) : NULL;
    while (queue_length(&ward->commands) > 0 &&
           (!member || !member->is_here || pursue_first(cluster, ward, member))) {
        queue_drop_first(&ward->commands);
        set_tag(cluster, ward, 0);
    }
}

void relay_tend(struct cluster *cluster)
{
    struct relay *relay = &cluster->relay;
    size_t end = relay->line.count;
    while (relay->first_in_line < end && relay->under_way < UNDER_WAY_LIMIT &&
           !cluster_is_late(cluster)) {
        struct ward *ward = wards_find(cluster, relay->line.items[relay->first_in_line++]);
        if (ward) {
            ward->is_in_line = false;
            relay_commands(cluster, ward);
        }
    }
    ARRAY_DROP_TAKEN(relay->line, relay->first_in_line);
}

static void hear_request(struct cluster *cluster, struct fellow *fellow, const struct item *item)
{
    struct ward *ward = wards_find(cluster, item->character);
    struct message *request = cluster_unpack(cluster, item->bytes);
    bool takes = !cluster_is_late(cluster) && request && ward &&
                 ward->authority == AUTHORITY_HELD && !ward_is_ownerless(cluster, ward) &&
                 ward->session == item->session && message_commanded_character(request) == ward->id;
    fellow_write(cluster, fellow,
                 (struct item){ITEM_RECEIPT, item->character, item->number, .yes = takes});
    if (takes && request->type == MESSAGE_COLLISION) {
        char name[PROTO_NAME_LIMIT + 1] = "";
        if (item->name.size > 0 && item->name.size < sizeof name) {
            memcpy(name, item->name.data, item->name.size);
        }
        request->report.object = authority_object_id(cluster->sim, name);
    }
    if (takes) {
        ward->commander = fellow->id;
        ward->commanded_ms = cluster->now_ms;
        showing_review(cluster, ward);
        errands_note(&cluster->relay.owed, item->session, request->request, fellow->id);
        relay_carry_out(cluster, members_find(cluster, ward->session), request);
    }
    free(request);
}

static void hear_receipt(struct cluster *cluster, const struct item *item)
{
    struct ward *ward = wards_find(cluster, item->character);
    if (!ward || ward->tag == 0 || ward->tag != item->number) {
        return;
    }
    bool goes_again = !item->yes && take_back(cluster, ward);
    if (!goes_again) {
        queue_drop_first(&ward->commands);
    }
    set_tag(cluster, ward, 0);
    ward->relayed_ms = cluster->now_ms - (goes_again ? 0 : RETRY_MS);
    ward_hurry(cluster, ward);
}

static void hear_answer(struct cluster *cluster, const struct item *item)
{
    struct message *answer = cluster_unpack(cluster, item->bytes);
    const struct member *member = members_find(cluster, item->session);
    if (answer && errands_end(&cluster->relay.awaited, item->session, answer->request) != 0 &&
        member) {
        cluster_tell(cluster, member->peer, *answer);
    }
    free(answer);
}

void relay_hear(struct cluster *cluster, struct fellow *fellow, const struct item *item)
{
    if (item->kind == ITEM_REQUEST) {
        hear_request(cluster, fellow, item);
    } else if (item->kind == ITEM_RECEIPT) {
        hear_receipt(cluster, item);
    } else {
        hear_answer(cluster, item);
    }
}

// Returns false if the answer is owed to no other node.
static bool forward_answer(struct cluster *cluster, uint64_t session, const struct message *answer)
{
    uint64_t node = errands_end(&cluster->relay.owed, session, answer->request);
    struct fellow *fellow = fellows_find(cluster, node);
    if (fellow) {
        fellow_write(
            cluster, fellow,
            (struct item){ITEM_ANSWER, .session = session, .bytes = cluster_pack(cluster, answer)});
    }
    return node != 0;
}

void relay_send_answer(struct cluster *cluster, uint64_t session, const struct message *answer)
{
    const struct member *member = members_find(cluster, session);
    if (member && !forward_answer(cluster, session, answer)) {
        cluster_tell(cluster, member->peer, *answer);
    }
}

// Returns true if the answer has to wait for its character's record.
static bool await_save(struct cluster *cluster, uint64_t session, const struct message *answer)
{
    uint64_t id = errands_end(&cluster->relay.to_save, session, answer->request);
    if (id == 0 || answer->type != MESSAGE_DONE) {
        return false;
    }
    struct ward *ward = wards_find(cluster, (uint32_t)id);
    if (!ward || ward->authority == AUTHORITY_ELSEWHERE) {
        return false;
    }
    ARRAY_PUSH(ward->unsaved, (struct unsaved_request){answer->request, cluster->now_ms});
    ward->changed = true;
    ward_hurry(cluster, ward);
    return true;
}

bool relay_answer(struct cluster *cluster, uint32_t peer, const struct message *answer)
{
    if (answer->type == MESSAGE_JOINED) {
        struct ward *ward = wards_find(cluster, answer->character.id);
        bool waits = ward->authority == AUTHORITY_HELD && ward->revision == 0 && !ward->owes_joined;
        if (waits) {
            ward->owes_joined = true;
            ward->join_request = answer->request;
        }
        return waits;
    }
    if (answer->type == MESSAGE_ERROR && cluster->changes.applying) {
        cluster->changes.applying->refused = true;
    }
    const struct member *member = members_at(cluster, peer);
    if (!member || answer->request == 0) {
        return false;
    }
    uint64_t session = member->record.name.id;
    return await_save(cluster, session, answer) || forward_answer(cluster, session, answer);
}

void relay_forget(struct cluster *cluster, uint64_t session, bool is_closed)
{
    free(errands_take(&cluster->relay.awaited, session, 0).items);
    if (is_closed) {
        free(errands_take(&cluster->relay.owed, session, 0).items);
        free(errands_take(&cluster->relay.to_save, session, 0).items);
    }
}

void relay_give_up(struct cluster *cluster, uint64_t node)
{
    errand_list lost = errands_take(&cluster->relay.awaited, 0, node);
    for (size_t i = 0; i < lost.count; i++) {
        const struct errand *errand = &lost.items[i];
        const struct member *member = members_find(cluster, errand->session);
        for (size_t j = 0; member && j < errand->count; j++) {
            cluster_refuse(cluster, member->peer, errand->request, REFUSAL_UNAVAILABLE, LOST_CAUSE);
        }
    }
    ARRAY_FREE(lost);
}
