// Getting each request to where it can be carried out, and its answer back.
//
// A command for a character that is held elsewhere goes to its holder. The next one for that
// character waits for the receipt, and one that finds the character gone comes back to be sent
// again. So commands keep their order while a character changes hands.
#pragma once

#include "cluster/errands.h"
#include "cluster/wards.h"

struct relay {
    // The requests whose answers are due from another node, and those that are owed to one.
    struct errands awaited;
    struct errands owed;
    // These requests change what a character's record keeps. Each has that character's id in the
    // place of a node.
    struct errands to_save;
    uint64_t last_tag;
    // How many commands await their receipts.
    size_t under_way;
    // The ids of the characters whose next command waits only for its turn.
    index_array line;
    size_t first_in_line;
};

struct member;

void relay_finish(struct relay *relay);

// Takes a request from a client of this node.
void relay_request(struct cluster *cluster, struct member *member, const struct message *request);
// Both go on with requests that have had to wait.
void relay_requests(struct cluster *cluster, struct member *member);
void relay_commands(struct cluster *cluster, struct ward *ward);

void relay_tend(struct cluster *cluster);

// Passes a request to the simulation.
void relay_carry_out(struct cluster *cluster, struct member *member, const struct message *request);
// Takes an event for one peer. Returns false if it is simply for that peer's client.
bool relay_answer(struct cluster *cluster, uint32_t peer, const struct message *answer);

// Sends an answer that has waited to the session's client, through its node if that is another.
void relay_send_answer(struct cluster *cluster, uint64_t session, const struct message *answer);

void relay_hear(struct cluster *cluster, struct fellow *fellow, const struct item *item);
// Nobody here awaits the session's answers. With `is_closed`, none will be given here either.
void relay_forget(struct cluster *cluster, uint64_t session, bool is_closed);
// No answer that is due from that node will come.
void relay_give_up(struct cluster *cluster, uint64_t node);
