// Sessions that can move between nodes: login, storage, requests and redirects.
//
// A session's record in NATS names its home. Any node may make itself the home by compare-and-set,
// for a client that presents the session's ticket. The other nodes that have the session open read
// its record now and then, and close the session when the record is gone. The record of a
// persistent host stays for as long as it has characters, and their holders keep it from expiring.
#pragma once

#include "cluster/core/context.h"
#include "cluster/membership/node_messages.h"

// login.c

// Starts to answer a `hello`. Returns 0 if the answer will follow through the session host, and
// otherwise a refusal with its cause in `error`.
enum refusal cluster_login_begin(struct cluster *cluster, const struct login_request *request,
                                 struct error *error);
// Returns true if a login is in progress for the session with that number in its key.
bool cluster_login_is_pending(const struct cluster *cluster, uint64_t key);
void cluster_logins_update(struct cluster *cluster);
void cluster_logins_finish(struct cluster *cluster);

// session_records.c

// Reviews the sessions that are due, and reads, writes or deletes their records.
void session_records_update(struct cluster *cluster);
// Makes the session no longer local. A connected client is sent `cause`, unless its code is 0, and
// is disconnected.
void session_records_detach(struct cluster *cluster, struct cluster_session *session,
                            struct message_error cause);

// requests.c

// Executes, relays or queues a request from a local client.
void requests_submit(struct cluster *cluster, struct cluster_session *session,
                     const struct message *request);
// Continues with the session's queued requests.
void requests_retry(struct cluster *cluster, struct cluster_session *session);

// recall.c

// Executes or refuses a `join`. Returns false if it must wait for its sender's stored character.
bool recall_try_join(struct cluster *cluster, struct cluster_session *session,
                     const struct message *request);
// Abandons the lookup for a `join` that no longer waits.
void recall_cancel(struct cluster_session *session);

// redirects.c

// Both send `node` messages, which list the nodes to try if this one fails.
void redirects_announce_nodes(struct cluster *cluster, uint32_t peer);
void redirects_announce_to_all(struct cluster *cluster);
// Sends the client a `handoff` if it belongs on another node.
void redirects_consider_handoff(struct cluster *cluster, struct cluster_session *session);

// paused_events.c

// Stops sending game events to a client that is being redirected to that node.
void paused_events_begin(struct cluster *cluster, const struct cluster_session *session,
                         uint64_t destination);
// Ends the pause of a connected client, if it has one. With `sends`, it gets what it has missed.
void paused_events_end(struct cluster *cluster, const struct cluster_session *session, bool sends);
void paused_events_on_item(struct cluster *cluster, const struct node_item *item);
void paused_events_update(struct cluster *cluster);
void paused_events_finish(struct cluster *cluster);

// tickets.c

struct cluster_ticket {
    // The number in the key of the session's record.
    uint64_t key;
    struct session_secret secret;
    // True for the ticket in a `handoff`.
    bool is_single_use;
};

struct cluster_ticket_text {
    char text[TICKET_LIMIT_BYTES + 1];
};

struct cluster_ticket_text cluster_ticket_write(struct cluster_ticket ticket);
// Returns false if the text is NULL or is not a cluster's ticket.
bool cluster_ticket_read(const char *text, struct cluster_ticket *ticket);
// Compares in constant time.
bool secret_equal(const struct session_secret *one, const struct session_secret *other);
