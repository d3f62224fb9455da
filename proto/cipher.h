// An encrypted connection, under the batches and above any reliable, ordered transport.
//
//     client                                              server
//     offer:  a fresh public key                    -->
//                                                   <--   answer: a fresh public key, boxed
//                                                                 by the server's lasting one
//     secretstream each way, keyed by crypto_kx between the two fresh keys
//
// Only the holder of the lasting key can make the box, and only for this offer. Both fresh keys are
// forgotten, so a recording can be neither played again nor read once the lasting key is stolen.
// docs/protocol.md gives the bytes.
#pragma once

#include "proto/batch.h"

#include <sodium.h>

enum {
    CIPHER_KEY_BYTES = crypto_box_PUBLICKEYBYTES,
    // The most that encryption adds to a batch.
    CIPHER_OVERHEAD_BYTES = crypto_secretstream_xchacha20poly1305_HEADERBYTES +
                            crypto_secretstream_xchacha20poly1305_ABYTES,
};

struct cipher_keys {
    uint8_t public_key[CIPHER_KEY_BYTES];
    uint8_t secret_key[CIPHER_KEY_BYTES];
};

struct cipher;

// Returns true if the packet begins with the byte that marks an offer or an answer. No batch does.
bool cipher_is_handshake(struct bytes packet);

// Reads a public key from its 64 hexadecimal digits.
bool cipher_parse_key(const char *text, uint8_t key[CIPHER_KEY_BYTES], struct error *error);

// The functions below leave their output in `packet` or `batch`, in place of what was there.

// The client's first step, and its second, with the server's answer.
struct cipher *cipher_offer(byte_array *packet);
bool cipher_accept(struct cipher *cipher, const uint8_t server_key[CIPHER_KEY_BYTES],
                   struct bytes answer, struct error *error);

// The server's one step. Returns NULL if the offer is malformed.
struct cipher *cipher_answer(const struct cipher_keys *server, struct bytes offer,
                             byte_array *packet, struct error *error);

// Accepts NULL.
void cipher_destroy(struct cipher *cipher);

// Both need a cipher whose handshake is over. Decryption fails if a packet was changed, left out or
// repeated.
void cipher_encrypt(struct cipher *cipher, struct bytes batch, byte_array *packet);
bool cipher_decrypt(struct cipher *cipher, struct bytes packet, byte_array *batch,
                    struct error *error);
