// The state of a replica, and the functions that its source files share.
#pragma once

#include "client/src/replica/contact_prediction.h"
#include "client/src/replica/merge.h"
#include "client/src/replica/prediction.h"
#include "client/src/replica/queues.h"
#include "client/src/replica/resume.h"
#include "client/src/replica/server_clock.h"
#include "shared/base/heap.h"

struct replica_handoff {
    enum replica_handoff_state state;
    // The `handoff` message that is being followed, and the time until which answers are awaited.
    struct message *message;
    int64_t due_us;
    // The last `handoff` that failed, and the time until which its node is not tried again.
    struct message *failed;
    int64_t retry_after_us;
    // The set of owned characters that the new node has not yet confirmed with `joined`.
    id_table unconfirmed;
};

struct replica {
    struct replica_options options;
    struct batch_reader *reader;
    struct replica_outbox outbox;
    struct replica_event_queue events;
    struct server_clock clock;
    struct replica_view view;
    struct view_merge merge;
    struct contact_predictor contacts;
    struct prediction prediction;
    // The role that the server has granted.
    enum role role;
    // The set of owned characters. It outlasts the view, so its items are only placeholders.
    id_table owned;
    struct resume_state resume;
    struct replica_handoff handoff;
    struct known_nodes nodes;
    // Requests that are not sent until a node has accepted the session.
    message_list deferred;
    bool welcomed;
    bool ready;
    struct error close_reason;
    enum refusal last_refusal;
    uint32_t last_request;
    uint64_t packets;
    int64_t next_prediction_us;
    // Character ids, keyed by the time of their expected arrival. A new path leaves the old entry
    // in place, so each entry is checked when it falls due.
    min_heap arrival_queue;
};

// replica.c

void replica_set_clock(struct replica *replica, int64_t time_ms, int32_t rate);

// These return the time that is being drawn: for objects, and for a character that is not
// predicted.
struct render_time replica_render_time(const struct replica *replica);
struct render_time replica_character_render_time(const struct replica *replica, uint32_t character);
int32_t replica_delay_ms(const struct replica *replica, uint32_t character);

// arrivals.c

// These two change the view, and first announce an arrival that the change would hide.
void arrivals_add_path(struct replica *replica, struct view_character *character,
                       const struct message_path *path);
void arrivals_remove_character(struct replica *replica, uint32_t id);
// Queues the character's arrival, if it has one ahead. Call it when that time changes. `character`
// may be NULL.
void arrivals_schedule(struct replica *replica, const struct view_character *character);
void arrivals_announce_due(struct replica *replica);

// session.c

// Each handles the message that it is named for, and raises its events.
bool replica_handle_welcome(struct replica *replica, const struct message *message,
                            struct error *error);
void replica_handle_ready(struct replica *replica, const struct message *message);
void replica_handle_reset(struct replica *replica, const struct message *message);
void replica_handle_handoff(struct replica *replica, const struct message *message);
// Sends the deferred requests, unless they must wait longer.
void replica_send_deferred(struct replica *replica);
void replica_finish_session(struct replica *replica);
