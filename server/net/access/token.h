// Join tokens: JSON Web Tokens (RFC 7519) signed with HS256. docs/security.md lists the claims.
#pragma once

#include "net/access/key.h"
#include "sim/sim.h"

enum {
    // How far ahead of the server's clock an issuer's may be, for `nbf`.
    TOKEN_CLOCK_LEEWAY_S = 60,
};

// The rights that a token can list in its `may`.
enum token_right {
    RIGHT_PLACE = 1 << 0,
    RIGHT_EDIT = 1 << 1,
    RIGHT_SEE_ALL = 1 << 2,
    RIGHT_SPECTATE = 1 << 3,
};

struct token {
    enum role role;
    // The `sub` claim, or empty if the token is anonymous.
    char identity[SIM_IDENTITY_LIMIT + 1];
    // For each of these three, 0 selects the role's default. Only a player has a character limit.
    int32_t character_limit;
    int32_t radius_mm;
    int32_t top_speed_mm_s;
    // The claims `keys`, `layer` and `data`.
    struct character_preset preset;
    // A token with a `may` claim has only the rights in `may`. Any other has those of its role.
    bool has_may;
    unsigned may;
    // Seconds since 1970.
    int64_t expires_s;
};

// The names of the roles, in the order of enum role and ending with NULL.
extern const char *const ROLE_NAMES[];

// The names of the rights, in the order of their bits and ending with NULL.
extern const char *const RIGHT_NAMES[];

// Returns the bit of the right with that name, or 0.
unsigned token_right_named(const char *name);

// Checks the signature before it parses anything. `error` never quotes the token.
bool token_read(const struct key *key, const char *text, int64_t now_s, struct token *token,
                struct error *error);

// The caller frees the result of both. The identity and the data must be UTF-8. token_write adds
// the public key, with which a client encrypts.
char *token_write(const struct key *key, const struct token *token);
char *token_sign(const struct key *key, struct bytes header, struct bytes claims);
