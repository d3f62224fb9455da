// The characters that a node knows of, and how it comes to hold one.
//
// A character's record names its holder. A node acts for a character only after its own
// compare-and-set of that record has worked, which is a *claim*. To hand one over, the holder stops
// acting, and offers the next node its state and the record's revision. If no news of the claim
// comes, it claims the character back. Only one claim on a revision can work, so a letter that is
// lost, late or repeated never makes two holders.
#pragma once

#include "cluster/fellows.h"
#include "cluster/queue.h"
#include "cluster/rota.h"
#include "sim/state/authority.h"

enum authority {
    // Another node holds it, and this one may show it.
    AUTHORITY_ELSEWHERE,
    // Nobody acts for it. This node has its state, and claims it at `claim_ms`.
    AUTHORITY_FROZEN,
    AUTHORITY_HELD,
    // It has left the world, and its record has yet to go.
    AUTHORITY_ERASING,
};

// A request whose `done` waits until the character's record shows its effect.
struct unsaved_request {
    uint32_t request;
    int64_t since_ms;
};

struct ward {
    uint32_t id;
    enum authority authority;
    // As far as this node knows.
    uint64_t holder;
    uint64_t epoch;
    uint64_t session;

    // Its record's, or 0 while there is none. It means nothing under AUTHORITY_ELSEWHERE.
    uint64_t revision;
    // The id under which this node last wrote that.
    uint64_t claimant;
    // A call about it is open.
    bool busy;
    // The revision is in doubt, so the next call is a read.
    bool must_read;
    // The oldest request comes first. The write that is under way covers the first `saving`.
    ARRAY(struct unsaved_request) unsaved;
    size_t saving;

    // AUTHORITY_ELSEWHERE: when to check on it, or to forget it if it is not shown. 0 is never.
    int64_t doubt_ms;

    // AUTHORITY_FROZEN: the record that it will be claimed with, and when.
    byte_array record;
    int64_t claim_ms;
    bool is_rescue;
    bool is_offered_out;
    bool is_offered_in;

    // AUTHORITY_HELD.
    bool changed;
    int64_t saved_ms;
    int64_t next_save_ms;
    // It is not offered before then.
    int64_t settled_ms;
    // It has just joined, so it goes to its region's node however near the border it is.
    bool is_new;
    // Its `join` has no answer until the record is written, which waits for this of its session.
    bool owes_joined;
    uint32_t join_request;
    uint64_t session_version;
    // Those that are kept up to date, and others that may be showing it.
    fellow_set told;
    fellow_set unsure;
    // Its owner's node is told of it until then, whatever that has asked for.
    uint64_t commander;
    int64_t commanded_ms;

    // A client of this node owns it, or a character here follows it.
    bool is_needed;
    // It is not shown, and its record is to be read.
    bool is_sought;
    // It has walked from here to another node, and its client has yet to hear of that.
    bool has_crossed;
    // Its owner's commands, while it is not held here. The first is on its way if `tag` is not 0.
    struct queue commands;
    uint64_t tag;
    int64_t relayed_ms;
    bool is_in_line;

    bool is_urgent;
};

struct wards {
    struct table by_id;
    ARRAY(struct ward *) list;
    // Its urgent ones are ids.
    struct rota rota;
    // How many have `is_offered_out`.
    size_t open_offers;
    // The session whose request the simulation is carrying out, or NULL.
    struct member *acting;
    byte_array state;
};

struct cluster;

// wards.c: the list, and its reviews.

void wards_finish(struct wards *wards);

// Is the character held here for a session that has ended? The simulation removes it in a moment.
bool ward_is_ownerless(const struct cluster *cluster, const struct ward *ward);

// The first returns NULL if there is none, and the second then makes one that is elsewhere.
struct ward *wards_find(const struct cluster *cluster, uint32_t id);
struct ward *wards_get(struct cluster *cluster, uint32_t id);
// Has it looked at in the next `tend`.
void ward_hurry(struct cluster *cluster, struct ward *ward);
void wards_tend(struct cluster *cluster);
size_t wards_count(const struct cluster *cluster, enum authority authority);

// Notes an event for everyone.
void wards_observe(struct cluster *cluster, const struct message *message);

// claims.c: the record.

// Makes the calls that are due for a character that is not elsewhere.
void ward_keep_record(struct cluster *cluster, struct ward *ward);
// Stops acting for a held character.
void ward_freeze(struct cluster *cluster, struct ward *ward);
void wards_freeze_all(struct cluster *cluster);
// Has this node claim a character that is elsewhere, over that revision.
void ward_adopt(struct cluster *cluster, struct ward *ward, struct bytes record, uint64_t revision);
// Another node has it now.
void ward_yield(struct cluster *cluster, struct ward *ward);

// offers.c

// Clears both `is_offered` flags.
void ward_end_offer(struct cluster *cluster, struct ward *ward);
// Offers a held character to the node whose region it has walked into, if it has.
void ward_consider_offer(struct cluster *cluster, struct ward *ward);
void wards_hear_offer(struct cluster *cluster, struct fellow *fellow, const struct item *item);
