#include "cli/serve/access.h"

#include "proto/cipher.h"
#include "shared/cli/output.h"

#include <ctype.h>
#include <string.h>

void access_init(struct access_config *access, struct cli_option *options)
{
    *access = (struct access_config){.grace_ms = POLICY_GRACE_MS};
    struct policy *policy = &access->policy;
    const struct cli_option own[ACCESS_OPTION_COUNT] = {
        {"--key", "FILE", "let in only clients with a token of this key, on any --bind",
         .text = &access->key_path},
        {"--guests", .help = "also let in players that have no token; needs --key",
         .flag = &policy->admits_guests},
        {"--allow-cleartext", .help = "accept tokens that other machines send unencrypted",
         .flag = &policy->allows_cleartext},
        {"--require-encryption", .help = "refuse clients that do not encrypt; needs --key",
         .flag = &policy->require_encryption},
        {"--max-clients", "N", "the most clients at once (default 4064)",
         .integer = &policy->peer_limit, .min = 1, .max = POLICY_PEER_LIMIT},
        {"--max-per-address", "N", "the most from one address but loopback (default 64)",
         .integer = &policy->address_limit, .min = 1, .max = POLICY_PEER_LIMIT},
        {"--grace", "S", "how long a dropped client's characters wait for it (default 30)",
         .milli = &access->grace_ms},
    };
    memcpy(options, own, sizeof own);
}

// A secret from another tool may also be 64 hex digits, so a match only causes a warning.
static bool looks_public(const struct key *key)
{
    size_t digits = 0;
    while (digits < key->size && isxdigit(key->secret[digits])) {
        digits++;
    }
    return digits == key->size && digits == 2 * (size_t)CIPHER_KEY_BYTES;
}

bool access_read_key(struct key *key, const char *path, struct error *error)
{
    if (!key_load(key, path, error)) {
        return false;
    }
    if (looks_public(key)) {
        output_warn("wend",
                    "%s looks like the public key that `wend key` prints, but is used as the "
                    "secret. If it is the public key, give the file that `wend key` wrote instead",
                    path);
    }
    return true;
}

static bool check_keyless(const struct policy *policy, struct error *error)
{
    if (policy->admits_guests) {
        return error_set(error, "--guests needs --key; a server with no key takes --open");
    }
    if (policy->allows_cleartext) {
        return error_set(error, "--allow-cleartext needs --key");
    }
    return !policy->require_encryption || error_set(error, "--require-encryption needs --key");
}

bool access_load(struct access_config *access, struct error *error)
{
    access->policy.grace_ms = access->grace_ms > 0 ? access->grace_ms : -1;
    if (!access->key_path) {
        return check_keyless(&access->policy, error);
    }
    if (access->policy.require_encryption && access->policy.allows_cleartext) {
        return error_set(error, "give --require-encryption or --allow-cleartext, not both");
    }
    access->policy.key = &access->key;
    return access_read_key(&access->key, access->key_path, error);
}
