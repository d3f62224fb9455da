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
    // Empty for nobody in particular.
    char identity[SIM_IDENTITY_LIMIT + 1];
    // For both, 0 leaves it to the role.
    int32_t radius_mm;
    int32_t top_speed_mm_s;
    // With a `may`, the token has only `grants`. Without one, it has its role's.
    bool has_may;
    unsigned may;
    // Seconds since 1970.
    int64_t expires_s;
};

// In the order of enum role, and ending with NULL.
extern const char *const ROLE_NAMES[];

// In the order of their bits, and ending with NULL.
extern const char *const RIGHT_NAMES[];

// The grant of that name, or 0.
unsigned token_grant_named(const char *name);

// Checks the signature before it parses anything. `error` never quotes the token.
bool token_read(const struct key *key, const char *text, int64_t now_s, struct token *token,
                struct error *error);

// The caller frees the result of both. The identity must be UTF-8. token_write adds the public key,
// with which a client encrypts.
char *token_write(const struct key *key, const struct token *token);
char *token_sign(const struct key *key, struct bytes header, struct bytes claims);
