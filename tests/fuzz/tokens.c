// Fuzzes the token readers. As it stands, no input may pass, since the fuzzer lacks the key. It is
// then signed, with its first line as the header and the rest as the claims, to reach the parsing.
#include "net/access/token.h"
#include "proto/token_key.h"
#include "tests/fuzz/target.h"

enum {
    NOW_S = 1000 * 1000 * 1000
};

static void require_round_trip(const struct key *key, const struct token *token)
{
    require(token->role <= ROLE_HOST && token->expires_s > NOW_S);
    char *text = token_write(key, token);
    struct token again;
    struct error error;
    require(token_read(key, text, NOW_S, &again, &error));
    require(again.role == token->role && strcmp(again.identity, token->identity) == 0 &&
            again.radius_mm == token->radius_mm && again.top_speed_mm_s == token->top_speed_mm_s &&
            again.has_may == token->has_may && again.may == token->may &&
            again.expires_s == token->expires_s);
    require(
        again.character_limit == token->character_limit &&
        again.preset.has_keys == token->preset.has_keys &&
        again.preset.has_layer == token->preset.has_layer &&
        again.preset.has_data == token->preset.has_data &&
        again.preset.filter.keys == token->preset.filter.keys &&
        again.preset.filter.layer == token->preset.filter.layer &&
        bytes_equal(character_preset_data(&again.preset), character_preset_data(&token->preset)));
    uint8_t public_key[CIPHER_KEY_BYTES];
    require(token_key_read(text, public_key) == TOKEN_KEY_FOUND &&
            memcmp(public_key, key->pair.public_key, sizeof public_key) == 0);
    free(text);
}

int fuzz_input(const uint8_t *data, size_t size)
{
    static const struct key key = {"a secret for the fuzzer's tokens", .size = KEY_SHORTEST_BYTES};
    struct token token;
    struct error error;
    char *text = memory_alloc(size + 1, 1);
    memcpy(text, data, size);
    require(!token_read(&key, text, NOW_S, &token, &error));
    size_t line = strcspn(text, "\n");
    free(text);
    text = token_sign(&key, (struct bytes){data, line}, (struct bytes){data + line, size - line});
    uint8_t public_key[CIPHER_KEY_BYTES];
    token_key_read(text, public_key);
    if (token_read(&key, text, NOW_S, &token, &error)) {
        require_round_trip(&key, &token);
    }
    free(text);
    return 0;
}
