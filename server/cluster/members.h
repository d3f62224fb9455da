// The sessions that a node knows of. Each is a peer of its simulation.
//
// A session's record names its *home*, the node that its client is connected to. Any node may make
// itself the home by compare-and-set, for a client that shows the ticket. A node also opens the
// sessions whose characters it holds, and reads their records now and then to see if they live.
#pragma once

#include "cluster/queue.h"
#include "cluster/records.h"
#include "cluster/rota.h"
#include "cluster/table.h"

struct member {
    uint32_t peer;
    // Only the name means anything unless it is here, and the characters are never kept in it.
    struct session_record record;
    uint64_t revision;
    // This node is its home.
    bool is_here;
    // Its record is to be deleted.
    bool is_over;
    // A call about it is open, and how many seatings it had when that was made.
    bool busy;
    uint64_t seatings;
    uint64_t called_seatings;
    bool must_read;
    // When a read last settled nothing.
    int64_t failed_ms;
    // Each counts changes: those so far, those being written, and those that have been.
    uint64_t version;
    uint64_t writing_version;
    uint64_t saved_version;
    // When its record is next written for its own sake, or for one that is not here read.
    int64_t due_ms;
    // Since when its home has been dead, or 0.
    int64_t homeless_ms;
    // For one that is not here: the home that its record last named, if that was not silent, or 0.
    uint64_t watched_home;

    // The node that its client was last sent to, and when.
    uint64_t sent_to;
    int64_t sent_ms;
    size_t open_edits;
    struct queue requests;
    bool is_urgent;
};

struct arrival;

struct members {
    struct table by_id;
    // A free number has NULL.
    ARRAY(struct member *) by_peer;
    struct rota rota;
    // The greetings that are being answered, by their numbers.
    struct table arrivals;
};

struct cluster;

// members.c

void members_finish(struct members *members);
// Each returns NULL if there is none.
struct member *members_find(const struct cluster *cluster, uint64_t id);
struct member *members_at(const struct cluster *cluster, uint32_t peer);
// Opens the session here if it is not open yet.
struct member *members_get(struct cluster *cluster, const struct session_name *name);
void members_tend(struct cluster *cluster);
size_t members_count_here(const struct cluster *cluster);

// Has it looked at in the next `tend`.
void member_hurry(struct cluster *cluster, struct member *member);
// Its characters are not those in its record. Returns a version for member_has_saved.
uint64_t member_change(struct cluster *cluster, struct member *member);
bool member_has_saved(const struct member *member, uint64_t version);
void member_end(struct cluster *cluster, struct member *member);
// It has no client here any more. The cause is as for the lobby's `unseat`.
void member_unseat(struct cluster *cluster, struct member *member, struct message_error cause);
void members_check_soon(struct cluster *cluster, uint64_t id);

// arrivals.c

enum refusal arrivals_greet(struct cluster *cluster, const struct login_request *login_request,
                            struct error *error);
// Is a greeting being answered for the session with that number in its key?
bool arrivals_await(const struct cluster *cluster, uint64_t key);
void arrivals_tend(struct cluster *cluster);
void arrivals_finish(struct members *members);

// tickets.c

struct ticket {
    // The number in the session's key.
    uint64_t key;
    struct secret secret;
    // It is from a `handoff`.
    bool is_single_use;
};

struct ticket_text {
    char text[TICKET_LIMIT_BYTES + 1];
};

struct ticket_text ticket_write(struct ticket ticket);
// Returns false if the text is NULL, or no ticket of a cluster.
bool ticket_read(const char *text, struct ticket *ticket);
bool secret_equal(const struct secret *one, const struct secret *other);

// signposts.c

// Tells the session's client of other nodes, or all clients.
void member_name_nodes(struct cluster *cluster, uint32_t peer);
void members_name_nodes(struct cluster *cluster);
// Sends its client to the node where it belongs, if that is another.
void member_consider_handoff(struct cluster *cluster, struct member *member);
