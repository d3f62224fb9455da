// What a replica needs to carry its session over to a new connection.
#pragma once

#include "client/src/queues.h"
#include "client/src/view.h"

// As the code of an `error` that the replica makes up, for a request whose answer was lost.
#define RESUME_REFUSAL_LOST 1000

struct open_request {
    uint32_t number;
    bool answered;
};

// All zeros but for `role` and `token` has not connected yet.
struct resume {
    enum role role;
    char *token;
    // From the last `welcome`, or NULL.
    char *ticket;
    // The last `view` that was sent, or of type 0.
    struct message view;
    // Every request from the oldest that has no answer on. Their numbers follow each other.
    ARRAY(struct open_request) requests;
    size_t first_request;
    // The requests up to this one were given up, so their answers are of no use any more.
    uint32_t given_up;
    // From a new `welcome` to `ready`: the characters that were owned, and those on their way.
    id_table former;
    id_table travellers;
};

void resume_finish(struct resume *resume);

// Empties the outbox, and puts in what a connection begins with. `ticket` is a hand-off's, or NULL
// for the session's own.
void resume_greet(const struct resume *resume, const char *ticket, struct outbox *outbox);

void resume_note_request(struct resume *resume, const struct message *request);
// Returns false for the answer to a request that was given up.
bool resume_note_answer(struct resume *resume, uint32_t request);
bool resume_awaits_answers(const struct resume *resume);
// Raises a refusal for each request that has no answer.
void resume_give_up(struct resume *resume, struct event_queue *events);

// Does a `welcome` with this ticket go on with the session?
bool resume_goes_on(const struct resume *resume, const char *ticket);

// Takes a `welcome`, and empties `owned`. Returns true if the session goes on: the server then says
// again what it owns. Otherwise each of those characters is announced as gone.
bool resume_welcome(struct resume *resume, const char *ticket, const struct view *view,
                    id_table *owned, struct event_queue *events);
// Takes `ready`, and announces as gone the characters that the session no longer owns.
void resume_ready(struct resume *resume, const id_table *owned, struct event_queue *events);
