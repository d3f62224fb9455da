// The keys and the values that a cluster stores in its two NATS buckets.
//
// Values use the codec of recordings, so a later release may append fields. Each `code_` function
// both writes and reads. To read, pass it a zeroed struct.
#pragma once

#include "cluster/core/options.h"
#include "cluster/nats/client.h"
#include "sim/state/codec.h"

enum {
    // A release increases this if it cannot run in one cluster with earlier releases.
    CONFIG_FORMAT = 2,
    // Format 2 differs only in the ground that it finds on meshes. A cluster with no mesh ground
    // keeps this format, so that nodes of the first release can still join it.
    CONFIG_FORMAT_WITHOUT_MESHES = 1,
    SECRET_BYTES = 16,
};

// The key of the cluster's config. It is part of the stored format.
#define CONFIG_KEY "charter"
#define IDS_KEY "ids"
#define NODE_PREFIX "node."
#define REGION_PREFIX "region."
#define EDIT_PREFIX "edit."
#define CHARACTER_PREFIX "character."
#define SESSION_PREFIX "session."
#define PLAYER_PREFIX "player."

// A key is its prefix and a number in hexadecimal.
struct kv_key key_for(enum bucket bucket, const char *prefix, uint64_t number);
// Returns false if the key has another prefix.
bool key_number(const char *key, const char *prefix, uint64_t *number);

// Return a random id, and an id that is a hash of the bytes. Neither is 0, and both fit in 63 bits.
uint64_t id_at_random(void);
uint64_t id_of_bytes(struct bytes bytes);

// The settings that all nodes of a cluster must share.
struct cluster_config {
    int32_t format;
    // When the world's time was 0, in milliseconds since 1970.
    int64_t epoch_ms;
    struct fingerprint level;
    int32_t planner;
    int32_t columns;
    int32_t rows;
    // False if the first release wrote the config. Its fingerprint of a level that is made from
    // mesh files cannot be computed again.
    bool is_level_comparable;
};

void code_config(struct codec *codec, struct cluster_config *config);

// A node's lease. Its deletion means that the node is dead, and the node's id is never used again.
struct node_lease {
    // When the lease was sent, by that node's own nats_clock_ms.
    int64_t sent_ms;
    uint64_t address;
    char host[PROTO_NAME_LIMIT + 1];
    int32_t port;
    char url[PROTO_NAME_LIMIT + 1];
    struct fingerprint key;
    // True if the node has started and is not stopping.
    bool serves;
    bool takes_regions;
};

void code_node_lease(struct codec *codec, struct node_lease *lease);

struct region_lease {
    // The id of the node that holds the region, or 0.
    uint64_t holder;
    // When the lease was sent, by the holder's own nats_clock_ms.
    int64_t sent_ms;
};

void code_region_lease(struct codec *codec, struct region_lease *lease);

// Identifies a session, with enough to open it on any node.
struct session_name {
    uint64_t id;
    // The number in the record's key. Successive sessions of one identity have the same number.
    uint64_t key;
    struct grant grant;
};

void code_session_name(struct codec *codec, struct session_name *name);

struct session_secret {
    uint8_t bytes[SECRET_BYTES];
};

struct session_record {
    struct session_name name;
    // The node that the client last logged in to, or 0 while a persistent host is away.
    uint64_t home;
    struct session_secret ticket;
    // The secret for the next `handoff`. Each login draws a new one, so it also tells logins apart.
    struct session_secret handoff;
    bool encrypted;
    // The ids of the session's characters, in ascending order.
    index_array characters;
    // True if the client has been silent, so that other nodes must stop what it steers.
    bool is_silent;
};

void code_session(struct codec *codec, struct session_record *record);

struct character_record {
    // The only node that may simulate the character. Each claim increases the epoch.
    uint64_t holder;
    uint64_t epoch;
    struct session_name session;
    // The character's position, and the last revision of BUCKET_WORLD that its holder had applied.
    struct point2 at;
    uint64_t world_revision;
    // The output of authority_export.
    struct bytes state;
    // The host that is steering the character for its owner. Its id is 0 if there is none.
    struct session_name steerer;
};

void code_character(struct codec *codec, struct character_record *record);

struct stored_character {
    uint32_t id;
    // The character's epoch when this was stored.
    uint64_t epoch;
    // The output of authority_export_offline.
    struct bytes state;
};

// The characters of a player with an identity, whether or not they are in the world. The record is
// in BUCKET_WORLD, under the number of the player's sessions.
struct player_record {
    // The oldest comes first. A reader's list is the caller's to free, and borrows from its input.
    ARRAY(struct stored_character) characters;
};

void code_player(struct codec *codec, struct player_record *record);
