// Finds the server's public key in a join token, so that a client can encrypt unaided.
//
// A client cannot check a token's signature. It trusts the key as it trusts the backend that gave
// it the token.
#pragma once

#include "proto/cipher.h"

#define TOKEN_KEY_CLAIM "server_key"

enum token_key_result {
    // The token has no such claim, the claim is null, or the token is no JWT.
    TOKEN_KEY_ABSENT,
    TOKEN_KEY_FOUND,
    TOKEN_KEY_MALFORMED,
};

enum token_key_result token_key_read(const char *token, uint8_t key[CIPHER_KEY_BYTES]);
