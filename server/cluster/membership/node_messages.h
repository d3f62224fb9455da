// The format of a message from one node to another: a header, and then a list of items.
#pragma once

#include "cluster/core/records.h"
#include "sim/interest/interest.h"

struct node_message_header {
    uint64_t from;
    uint64_t to;
    // Counts the messages from this sender to this receiver, so that a loss leaves a gap.
    uint64_t number;
    // The sender increases this to request a resync.
    uint64_t resync_number;
};

// A reader skips an item of an unknown kind. Each comment names the fields of struct node_item that
// the kind uses.
enum node_item_kind {
    // `bytes` is the sender's subscription.
    ITEM_SUBSCRIPTION = 1,
    // The sender has answered the resync request `number` in full.
    ITEM_RESYNC_DONE = 2,
    // `bytes` is a batch of events about `character` in the epoch `number`. A full state also has
    // `session_id`. `node_id` is the holder, if the sender has only a ghost.
    ITEM_UPDATE = 3,
    // The updates of `character` end in the epoch `number`. `flag` is true if it is still in the
    // world.
    ITEM_GONE = 4,
    // The receiver should claim `character` with the record `bytes`, replacing the revision
    // `number`.
    ITEM_OFFER = 5,
    // `node_id` has a ghost of the `character` that has just been offered.
    ITEM_SUBSCRIBER = 6,
    // `bytes` is a command of `session_id` for `character`, and `number` is its tag. `name` is the
    // name of the object in a collision report. `sender` is given for a host that is not the owner.
    ITEM_REQUEST = 7,
    // `flag` says whether the command for `character` with the tag `number` was accepted.
    ITEM_RECEIPT = 8,
    // `bytes` is the answer to a request of `session_id`.
    ITEM_ANSWER = 9,
    // The record of `session_id` has changed, and should be read again.
    ITEM_SESSION_CHANGED = 10,
    // `bytes` is the sender's game event `number`. For a `message`, `audience` and `character` say
    // whom it is for. `flag` is true if the sender has no earlier event left to send.
    ITEM_GAME_EVENT = 11,
    // The sender has had all of the receiver's game events up to `number`.
    ITEM_GAME_EVENT_ACK = 12,
    // The client of `session_id` has been redirected to the receiver, and `bytes` says which game
    // events it has had. With no bytes, the client has stayed after all.
    ITEM_EVENTS_PAUSED = 13,
};

// The fields from `flag` on are left out when they are all zero, so the common ones come first.
struct node_item {
    enum node_item_kind kind;
    uint32_t character;
    uint64_t number;
    struct bytes bytes;
    bool flag;
    uint64_t session_id;
    uint64_t node_id;
    struct bytes name;
    // An encoded session_name.
    struct bytes sender;
    enum audience audience;
};

void code_header(struct codec *codec, struct node_message_header *header);
void code_item(struct codec *codec, struct node_item *item);
