// The text of a ticket: one letter for its kind, then the number in the session's key and a secret,
// both in hexadecimal.
#include "cluster/sessions/sessions.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

enum {
    KEY_DIGITS = 16,
    SECRET_DIGITS = 2 * SECRET_BYTES,
    RESUME_PREFIX = 's',
    HANDOFF_PREFIX = 'h',
};

struct cluster_ticket_text cluster_ticket_write(struct cluster_ticket ticket)
{
    char secret[SECRET_DIGITS + 1];
    sodium_bin2hex(secret, sizeof secret, ticket.secret.bytes, SECRET_BYTES);
    struct cluster_ticket_text text;
    snprintf(text.text, sizeof text.text, "%c%016" PRIx64 "%s",
             ticket.is_single_use ? HANDOFF_PREFIX : RESUME_PREFIX, ticket.key, secret);
    return text;
}

bool cluster_ticket_read(const char *text, struct cluster_ticket *ticket)
{
    if (!text || (text[0] != RESUME_PREFIX && text[0] != HANDOFF_PREFIX) ||
        strlen(text + 1) != KEY_DIGITS + SECRET_DIGITS ||
        strspn(text + 1, "0123456789abcdef") != KEY_DIGITS + SECRET_DIGITS) {
        return false;
    }
    char key[KEY_DIGITS + 1] = "";
    memcpy(key, text + 1, KEY_DIGITS);
    ticket->key = strtoull(key, NULL, 16);
    ticket->is_single_use = text[0] == HANDOFF_PREFIX;
    return sodium_hex2bin(ticket->secret.bytes, SECRET_BYTES, text + 1 + KEY_DIGITS, SECRET_DIGITS,
                          NULL, NULL, NULL) == 0;
}

bool secret_equal(const struct session_secret *one, const struct session_secret *other)
{
    return sodium_memcmp(one->bytes, other->bytes, SECRET_BYTES) == 0;
}
