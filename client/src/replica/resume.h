// What a replica needs to carry its session over to a new connection.
#pragma once

#include "client/src/replica/queues.h"
#include "client/src/replica/view.h"

// The code of the `error` that the replica makes up for a request whose answer was lost.
#define RESUME_REFUSAL_LOST 1000

struct resume_request {
    uint32_t number;
    bool answered;
};

// Set `role` and `token`, and zero the rest.
struct resume_state {
    enum role role;
    char *token;
    // The ticket of the last `welcome`, or NULL.
    char *ticket;
    // The last `view` request that was sent. Its type is 0 if there was none.
    struct message view;
    // Every request since the oldest unanswered one. Their numbers are consecutive.
    ARRAY(struct resume_request) requests;
    size_t first_request;
    // The requests up to this number were given up, so their answers raise no event.
    uint32_t given_up;
    // From a new `welcome` until `ready`, these are the sets of characters that were owned before
    // the drop, and of those among them that had an arrival ahead.
    id_table previously_owned;
    id_table pending_arrivals;
};

void resume_finish(struct resume_state *resume);

// Replaces the outbox's contents with the first messages of a connection. `ticket` is that of a
// hand-off, or NULL to use the session's own.
void resume_queue_hello(const struct resume_state *resume, const char *ticket,
                        struct replica_outbox *outbox);

void resume_note_request(struct resume_state *resume, const struct message *request);
// Returns false for the answer to a request that was given up.
bool resume_note_answer(struct resume_state *resume, uint32_t request);
bool resume_awaits_answers(const struct resume_state *resume);
// Raises a refusal for each request that has no answer.
void resume_give_up(struct resume_state *resume, struct replica_event_queue *events);

// Returns true if a `welcome` with this ticket continues the session.
bool resume_continues(const struct resume_state *resume, const char *ticket);

// Handles `welcome`, and empties `owned`. Returns true if the session continues, in which case the
// server repeats what it owns. Otherwise each owned character is announced as gone.
bool resume_welcome(struct resume_state *resume, const char *ticket,
                    const struct replica_view *view, id_table *owned,
                    struct replica_event_queue *events);
// Handles `ready`, and announces as gone the characters that the session no longer owns.
void resume_ready(struct resume_state *resume, const id_table *owned,
                  struct replica_event_queue *events);
