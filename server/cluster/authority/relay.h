// Relays a client's commands to the node that has authority over the character, and the answers
// back.
//
// Only one command for each character is in flight. The holder returns a receipt, which says
// whether it accepted the command, and a rejected command is sent again. Commands therefore keep
// their order while a character is handed off. A host's command for another's character comes with
// the name of the host's session, which the holder opens.
#pragma once

#include "cluster/authority/pending_requests.h"
#include "cluster/membership/nodes.h"

struct command_relay {
    // The requests that another node will answer.
    struct pending_requests awaited;
    // The requests that this node must answer to another node.
    struct pending_requests owed;
    // The requests whose `done` must wait for the character's record. Each has the character's id
    // in `node_id`.
    struct pending_requests to_save;
    uint64_t last_tag;
    // How many commands await their receipts.
    size_t in_flight;
    // A queue of the ids of characters whose next command is delayed only by a rate limit.
    index_array ready;
    size_t first_ready;
};

void relay_finish(struct command_relay *relay);
void relay_update(struct cluster *cluster);

// Passes a request to this node's simulation.
void relay_execute(struct cluster *cluster, struct cluster_session *session,
                   const struct message *request);
// Executes, sends or refuses as many of the character's queued commands as it can.
void relay_process_commands(struct cluster *cluster, struct cluster_character *character);

// Takes an event that the simulation has emitted for one peer. Returns true if it has withheld or
// forwarded the event, and false if the server should send it as usual.
bool relay_intercept_answer(struct cluster *cluster, uint32_t peer, const struct message *answer);
// Sends a withheld answer to the session's client, through another node if the request came that
// way.
void relay_send_answer(struct cluster *cluster, uint64_t session_id, const struct message *answer);

// Handles ITEM_REQUEST, ITEM_RECEIPT and ITEM_ANSWER.
void relay_on_item(struct cluster *cluster, struct cluster_node *node,
                   const struct node_item *item);
// Stops awaiting answers for a session. With `is_closed`, it also drops the answers that it owes.
void relay_forget(struct cluster *cluster, uint64_t session_id, bool is_closed);
// Refuses every request whose answer was awaited from that node.
void relay_fail_requests(struct cluster *cluster, uint64_t node_id);
