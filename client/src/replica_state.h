// All that a replica holds, for its own files to share.
#pragma once

#include "client/src/agenda.h"
#include "client/src/lookout.h"
#include "client/src/merge.h"
#include "client/src/queues.h"
#include "client/src/resume.h"
#include "client/src/server_clock.h"

struct handoff {
    enum replica_stage stage;
    // The `handoff` that is being followed, and until when answers are awaited before it.
    struct message *order;
    int64_t due_us;
    // The last one that failed, and until when that node is not tried again.
    struct message *failed;
    int64_t shunned_until_us;
    // A set of the characters that the new node has yet to say are still the client's.
    id_table unconfirmed;
};

struct replica {
    struct replica_options options;
    struct batch_reader *reader;
    struct outbox outbox;
    struct event_queue events;
    struct server_clock clock;
    struct view view;
    struct merge merge;
    struct lookout lookout;
    // A set: it outlasts the view, so its items only point back here.
    id_table owned;
    struct resume resume;
    struct handoff handoff;
    struct nodes nodes;
    // Requests that wait for a node which will keep the session.
    message_list held;
    bool welcomed;
    bool ready;
    struct error last_words;
    enum refusal last_refusal;
    uint32_t last_request;
    uint64_t packets;
    int64_t next_look_us;
    agenda arrivals;
};

// replica_read.c

// What is drawn now: of objects, and of a character.
struct frame replica_frame(const struct replica *replica);
struct frame replica_frame_of(const struct replica *replica, uint32_t character);
int32_t replica_delay_ms(const struct replica *replica, uint32_t character);

// arrivals.c

// These two change the view, and first announce an arrival that the change would hide.
void arrivals_add_path(struct replica *replica, struct view_character *character,
                       const struct message_path *path);
void arrivals_remove_character(struct replica *replica, uint32_t id);
// For when the time at which it is drawn arriving has changed. It may be NULL.
void arrivals_expect(struct replica *replica, const struct view_character *character);
void arrivals_notice(struct replica *replica);

// replica_session.c

// Each takes the message that it is named for, and raises its events.
bool replica_take_welcome(struct replica *replica, const struct message *message,
                          struct error *error);
void replica_take_ready(struct replica *replica, const struct message *message);
void replica_take_reset(struct replica *replica, const struct message *message);
void replica_take_handoff(struct replica *replica, const struct message *message);
// Sends the requests that were held back, unless they must wait on.
void replica_release_held(struct replica *replica);
void replica_finish_session(struct replica *replica);
