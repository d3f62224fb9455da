// What is kept in the two buckets, and under which keys.
//
// Each value is written with the codec of recordings, so a later release may append fields. A
// function here both writes and reads, and a reader needs zeros to begin with.
#pragma once

#include "cluster/core/options.h"
#include "cluster/nats/client.h"
#include "sim/state/codec.h"

enum {
    // A release that earlier ones cannot work beside raises this.
    CONFIG_FORMAT = 1,
    SECRET_BYTES = 16,
};

#define CONFIG_KEY "charter"
#define IDS_KEY "ids"
#define NODE_PREFIX "node."
#define REGION_PREFIX "region."
#define EDIT_PREFIX "edit."
#define CHARACTER_PREFIX "character."
#define SESSION_PREFIX "session."

// A key is its prefix and a number in hexadecimal.
struct kv_key key_for(enum bucket bucket, const char *prefix, uint64_t number);
// Returns false if the key has another prefix.
bool key_number(const char *key, const char *prefix, uint64_t *number);

// For ids that are drawn and ids that stand for a text. Neither is 0, and both fit in 63 bits.
uint64_t id_at_random(void);
uint64_t id_of_bytes(struct bytes bytes);

// What all nodes must agree on.
struct cluster_config {
    int32_t format;
    // When the world's time was 0, in milliseconds since 1970.
    int64_t epoch_ms;
    struct print level;
    int32_t planner;
    int32_t columns;
    int32_t rows;
};

void code_config(struct codec *codec, struct cluster_config *config);

// A node's lease. Its deletion says that the node is dead, and that id is never used again.
struct node_lease {
    // By the node's own nats_clock_ms.
    int64_t sent_ms;
    uint64_t address;
    char host[PROTO_NAME_LIMIT + 1];
    int32_t port;
    char url[PROTO_NAME_LIMIT + 1];
    struct print key;
    // It has started and is not stopping.
    bool serves;
    bool takes_regions;
};

void code_node_lease(struct codec *codec, struct node_lease *lease);

struct region_lease {
    // A node's id, or 0.
    uint64_t holder;
    // By the holder's own nats_clock_ms.
    int64_t sent_ms;
};

void code_region_lease(struct codec *codec, struct region_lease *lease);

// Says which session is meant.
struct session_name {
    uint64_t id;
    // The number in its key. All the sessions of one identity have the same, one after another.
    uint64_t key;
    struct grant grant;
};

struct session_secret {
    uint8_t bytes[SECRET_BYTES];
};

struct session_record {
    struct session_name name;
    // The node that its client was last seated at.
    uint64_t home;
    struct session_secret ticket;
    // For the next `handoff`. Each seating draws a new one, so it also tells seatings apart.
    struct session_secret handoff;
    bool encrypted;
    // Ascending.
    index_array characters;
    // The home has heard nothing from the client lately, so other nodes must stop its steering.
    bool is_silent;
};

void code_session(struct codec *codec, struct session_record *record);

struct character_record {
    // The only node that may act for it. Each claim raises the epoch.
    uint64_t holder;
    uint64_t epoch;
    struct session_name session;
    // Where it was, and the last revision of BUCKET_WORLD that its holder knew.
    struct point2 at;
    uint64_t world_revision;
    // From authority_export.
    struct bytes state;
};

void code_character(struct codec *codec, struct character_record *record);
