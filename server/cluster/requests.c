// The requests of this node's own clients: which go straight to the simulation, and which wait.
#include "cluster/state.h"

enum {
    // What may wait: of a session's requests, for its edits to be stored, and of one character's.
    WAITING_BYTES = 64 << 20,
    COMMAND_LIMIT = 256,
};

void relay_carry_out(struct cluster *cluster, struct member *member, const struct message *request)
{
    if (request->type == MESSAGE_SET_DATA || request->type == MESSAGE_LEAVE ||
        request->type == MESSAGE_TELEPORT) {
        errands_note(&cluster->relay.to_save, member->record.name.id, request->request,
                     request->command.character);
    }
    cluster->wards.acting = member;
    cluster_apply(cluster,
                  (struct sim_input){SIM_INPUT_REQUEST, .peer = member->peer, .message = request});
    cluster->wards.acting = NULL;
}

static void command(struct cluster *cluster, struct member *member, const struct message *request)
{
    struct ward *ward = wards_find(cluster, message_commanded_character(request));
    struct authority_status sighting;
    bool is_own = ward && authority_status_of(cluster->sim, ward->id, &sighting) &&
                  sighting.owner == member->peer;
    if (!is_own || (ward->authority == AUTHORITY_HELD && queue_length(&ward->commands) == 0)) {
        relay_carry_out(cluster, member, request);
    } else if (queue_length(&ward->commands) >= COMMAND_LIMIT) {
        cluster_refuse(cluster, member->peer, request->request, REFUSAL_UNAVAILABLE,
                       "too many commands wait for the node that holds this character");
    } else {
        queue_add(&ward->commands, request, cluster->now_ms);
        ward_hurry(cluster, ward);
    }
}

// Returns false if the request has to wait. A query or a `join` sees its sender's earlier edits.
static bool try_request(struct cluster *cluster, struct member *member,
                        const struct message *request)
{
    struct sim_input input = {SIM_INPUT_REQUEST, .peer = member->peer, .message = request};
    bool is_edit = sim_is_edit(cluster->sim, &input);
    bool is_join = request->type == MESSAGE_JOIN;
    if ((is_edit || is_join) && !leases_can_write(cluster)) {
        cluster_refuse(cluster, member->peer, request->request, REFUSAL_UNAVAILABLE, UNFIT_CAUSE);
    } else if (is_edit) {
        return changes_begin(cluster, member, request);
    } else if (message_commanded_character(request) != 0) {
        command(cluster, member, request);
    } else if (member->open_edits > 0 || (is_join && !ids_provide(cluster))) {
        return false;
    } else {
        relay_carry_out(cluster, member, request);
    }
    return true;
}

void relay_request(struct cluster *cluster, struct member *member, const struct message *request)
{
    if (queue_length(&member->requests) == 0 && try_request(cluster, member, request)) {
        return;
    }
    if (member->requests.bytes >= WAITING_BYTES) {
        cluster_refuse(cluster, member->peer, request->request, REFUSAL_LIMIT,
                       "too many of this connection's requests wait for its edits to be stored");
        return;
    }
    queue_add(&member->requests, request, cluster->now_ms);
    member_hurry(cluster, member);
}

void relay_requests(struct cluster *cluster, struct member *member)
{
    while (queue_length(&member->requests) > 0 && !cluster_is_late(cluster) &&
           try_request(cluster, member, queue_first(&member->requests).request)) {
        queue_drop_first(&member->requests);
    }
    if (queue_length(&member->requests) > 0) {
        member_hurry(cluster, member);
    }
}
