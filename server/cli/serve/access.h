// The options that say who may join a server, and how many.
#pragma once

#include "net/access/policy.h"
#include "shared/cli/options.h"

enum {
    ACCESS_OPTION_COUNT = 7,
};

struct access_config {
    const char *key_path;
    int32_t grace_ms;
    struct key key;
    struct policy policy;
};

// Sets the defaults, and fills in ACCESS_OPTION_COUNT options.
void access_init(struct access_config *access, struct cli_option *options);

// Reads the key and completes `policy`, which points into `access`.
bool access_load(struct access_config *access, struct error *error);

// Calls key_load, and warns if the file seems to hold the public key instead of the secret.
bool access_read_key(struct key *key, const char *path, struct error *error);
