// What one node writes to another: a heading, and then items.
#pragma once

#include "cluster/core/records.h"

struct node_message_header {
    uint64_t from;
    uint64_t to;
    // Counts the letters between the two, so that a lost one shows.
    uint64_t number;
    // The sender raises this to be told everything again.
    uint64_t resync_number;
};

// A reader skips a kind that it does not know.
enum item_kind {
    // `bytes` is what the sender wants to be shown.
    ITEM_SUBSCRIPTION = 1,
    // All that was due for the `asked` of `number` has been sent.
    ITEM_RESYNC_DONE = 2,
    // `bytes` is a batch about `character`, as of the epoch `number`. An introduction has
    // `session`. `node` is its holder if that is not the sender.
    ITEM_UPDATE = 3,
    // No more news of `character` follows, as of the epoch `number`. With `yes` it lives on.
    ITEM_GONE = 4,
    // Claim `character`: `bytes` is its record to be, and `number` the revision to replace.
    ITEM_OFFER = 5,
    // `node` has been shown the `character` that is on offer.
    ITEM_SUBSCRIBER = 6,
    // `bytes` is a request of `session` for `character`. `name` is that of an object in it.
    ITEM_REQUEST = 7,
    // Says whether the request of that `number`, for `character`, was taken.
    ITEM_RECEIPT = 8,
    // `bytes` answers a request of `session`.
    ITEM_ANSWER = 9,
    // The record of `session` has changed.
    ITEM_SESSION_CHANGED = 10,
};

// Trailing fields that are 0 take no room, so the usual ones come first.
struct node_item {
    enum item_kind kind;
    uint32_t character;
    uint64_t number;
    struct bytes bytes;
    bool flag;
    uint64_t session_id;
    uint64_t node_id;
    struct bytes name;
};

void code_header(struct codec *codec, struct node_message_header *header);
void code_item(struct codec *codec, struct node_item *item);
