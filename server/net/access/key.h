// A server's key: one line of text, kept in a file. Its bytes are the secret that signs tokens, and
// the key pair for encryption is derived from them.
#pragma once

#include "proto/cipher.h"

enum {
    // RFC 7518 asks for a secret as long as the hash.
    KEY_SHORTEST_BYTES = 32,
    KEY_LONGEST_BYTES = 1024,
};

struct key {
    uint8_t secret[KEY_LONGEST_BYTES];
    size_t size;
    struct cipher_keys pair;
};

struct key_text {
    char text[2 * CIPHER_KEY_BYTES + 1];
};

// Ignores white space round the line, and a byte order mark.
bool key_parse(struct key *key, struct bytes text, struct error *error);
bool key_load(struct key *key, const char *path, struct error *error);

// Makes a random key that is kept in no file.
bool key_random(struct key *key, struct error *error);

// Writes a new key to a file that only its owner may read. Fails if the file exists.
bool key_generate(struct key *key, const char *path, struct error *error);

// Returns the public key in hexadecimal, as cipher_parse_key takes it.
struct key_text key_public_text(const struct key *key);
