#include "net/access/token.h"

#include "proto/token_key.h"
#include "shared/cli/output.h"

#include <math.h>
#include <string.h>

enum {
    BASE64 = sodium_base64_VARIANT_URLSAFE_NO_PADDING,
    SIGNATURE_BYTES = crypto_auth_hmacsha256_BYTES,
};

const char *const ROLE_NAMES[] = {"player", "spectator", "host", NULL};

const char *const RIGHT_NAMES[] = {"place", "edit", "see_all", "spectate", NULL};

unsigned token_right_named(const char *name)
{
    for (size_t i = 0; RIGHT_NAMES[i]; i++) {
        if (strcmp(name, RIGHT_NAMES[i]) == 0) {
            return 1U << i;
        }
    }
    return 0;
}

static void compute_signature(const struct key *key, const char *text, size_t length,
                              uint8_t signature[SIGNATURE_BYTES])
{
    crypto_auth_hmacsha256_state state;
    crypto_auth_hmacsha256_init(&state, key->secret, key->size);
    crypto_auth_hmacsha256_update(&state, (const uint8_t *)text, length);
    crypto_auth_hmacsha256_final(&state, signature);
}

// `dot` is the one before the signature.
static bool is_signed(const struct key *key, const char *text, const char *dot)
{
    uint8_t signature[SIGNATURE_BYTES];
    char expected[sodium_base64_ENCODED_LEN(SIGNATURE_BYTES, BASE64)];
    compute_signature(key, text, (size_t)(dot - text), signature);
    sodium_bin2base64(expected, sizeof expected, signature, sizeof signature, BASE64);
    return strlen(dot + 1) == sizeof expected - 1 &&
           sodium_memcmp(dot + 1, expected, sizeof expected - 1) == 0;
}

// Returns NULL unless the part holds a JSON object.
static json_t *decode_part(const char *begin, const char *end)
{
    uint8_t json[TOKEN_LIMIT_BYTES];
    size_t size = 0;
    if (sodium_base642bin(json, sizeof json, begin, (size_t)(end - begin), NULL, &size, NULL,
                          BASE64) != 0) {
        return NULL;
    }
    json_t *value = json_loadb((const char *)json, size,
                               JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, NULL);
    if (!json_is_object(value)) {
        json_decref(value);
        return NULL;
    }
    return value;
}

static bool is_text(const json_t *value, const char *text)
{
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

// Backends often write null for what they leave out.
static const json_t *claim(const json_t *claims, const char *name)
{
    const json_t *value = json_object_get(claims, name);
    return json_is_null(value) ? NULL : value;
}

static bool check_header(const json_t *header, struct error *error)
{
    if (!is_text(claim(header, "alg"), "HS256")) {
        return error_set(error, "the token's \"alg\" must be HS256");
    }
    return !claim(header, "crit") || error_set(error, "the token's \"crit\" is not supported");
}

static bool read_times(const json_t *claims, int64_t now_s, struct token *token,
                       struct error *error)
{
    // The year 5138. A later time is surely milliseconds, and would never come.
    static const double latest_s = 1e11;
    const json_t *expiry = claim(claims, "exp");
    const json_t *start = claim(claims, "nbf");
    if (!json_is_number(expiry)) {
        return error_set(error, "the token needs an \"exp\", in seconds since 1970");
    }
    if (fabs(json_number_value(expiry)) > latest_s) {
        return error_set(error, "the token's \"exp\" must be seconds since 1970, not milliseconds");
    }
    token->expires_s = (int64_t)ceil(json_number_value(expiry));
    if (token->expires_s <= now_s) {
        return error_set(error, "the token expired %lld s ago",
                         (long long)(now_s - token->expires_s));
    }
    if (start && !json_is_number(start)) {
        return error_set(error, "the token's \"nbf\" must be seconds since 1970");
    }
    return json_number_value(start) <= (double)(now_s + TOKEN_CLOCK_LEEWAY_S) ||
           error_set(error, "the token is not valid yet");
}

// Fails for a claim that another system has likely filled in for its own use.
static bool refuse_foreign(const char *name, const json_t *value, const char *expected,
                           struct error *error)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_COMPACT);
    error_set(error,
              "the token's \"%s\" is %.60s, but Wend expects %s. If the token is another system's, "
              "sign one for Wend",
              name, text ? text : "unreadable", expected);
    free(text);
    return false;
}

static bool check_audience(const json_t *audience, struct error *error)
{
    bool ours = !audience || is_text(audience, "wend");
    for (size_t i = 0; i < json_array_size(audience); i++) {
        ours = ours || is_text(json_array_get(audience, i), "wend");
    }
    return ours || refuse_foreign("aud", audience,
                                  "\"wend\", an array that holds it, or no \"aud\"", error);
}

static bool read_role(const json_t *role, struct token *token, struct error *error)
{
    for (size_t i = 0; role && ROLE_NAMES[i]; i++) {
        if (is_text(role, ROLE_NAMES[i])) {
            token->role = (enum role)i;
            return true;
        }
    }
    return !role || refuse_foreign("role", role,
                                   "\"player\", \"spectator\", \"host\", or no \"role\"", error);
}

static bool read_identity(const json_t *subject, struct token *token, struct error *error)
{
    if (!subject) {
        return true;
    }
    size_t length = json_string_length(subject);
    if (length == 0 || length > SIM_IDENTITY_LIMIT) {
        return error_set(error, "the token's \"sub\" must be a string of 1 to %d bytes",
                         SIM_IDENTITY_LIMIT);
    }
    memcpy(token->identity, json_string_value(subject), length);
    return true;
}

static bool read_milli(const json_t *claims, const char *name, int32_t most, int32_t *milli,
                       struct error *error)
{
    const json_t *value = claim(claims, name);
    double rounded = round(json_number_value(value) * 1000);
    if (value && (rounded < 1 || rounded > most)) {
        return error_set(error, "the token's \"%s\" must be a number from 0.001 to %d", name,
                         most / 1000);
    }
    *milli = (int32_t)rounded;
    return true;
}

// An unknown right may belong to a later release, so it is ignored.
static bool read_rights(const json_t *may, struct token *token, struct error *error)
{
    bool ok = !may || json_is_array(may);
    token->has_may = may != NULL;
    for (size_t i = 0; ok && i < json_array_size(may); i++) {
        const char *name = json_string_value(json_array_get(may, i));
        ok = name != NULL;
        token->may |= ok ? token_right_named(name) : 0;
    }
    return ok || error_set(error, "the token's \"may\" must be an array of strings");
}

static bool is_whole(const json_t *value, int64_t least, int64_t most)
{
    double number = json_number_value(value);
    return json_is_number(value) && number == floor(number) && number >= (double)least &&
           number <= (double)most;
}

static bool read_whole(const json_t *claims, const char *name, int32_t least, int32_t most,
                       int32_t *whole, struct error *error)
{
    const json_t *value = claim(claims, name);
    if (value && !is_whole(value, least, most)) {
        return error_set(error, "the token's \"%s\" must be a whole number from %d to %d", name,
                         least, most);
    }
    *whole = (int32_t)json_number_value(value);
    return true;
}

static bool read_keys(const json_t *keys, struct character_preset *preset, struct error *error)
{
    bool ok = !keys || json_is_array(keys);
    preset->has_keys = keys != NULL;
    for (size_t i = 0; ok && i < json_array_size(keys); i++) {
        const json_t *key = json_array_get(keys, i);
        ok = is_whole(key, 0, KEY_COUNT - 1);
        preset->filter.keys |= ok ? 1U << (int)json_number_value(key) : 0;
    }
    return ok || error_set(error, "the token's \"keys\" must be an array of numbers from 0 to %d",
                           KEY_COUNT - 1);
}

static bool read_data(const json_t *data, struct character_preset *preset, struct error *error)
{
    if (!data) {
        return true;
    }
    if (!json_is_string(data) || json_string_length(data) > sizeof preset->data) {
        return error_set(error, "the token's \"data\" must be a string of up to %zu bytes",
                         sizeof preset->data);
    }
    preset->has_data = true;
    preset->data_size = (uint32_t)json_string_length(data);
    memcpy(preset->data, json_string_value(data), preset->data_size);
    return true;
}

static bool read_preset(const json_t *claims, struct character_preset *preset, struct error *error)
{
    int32_t layer = 0;
    bool ok = read_whole(claims, "layer", 0, LAYER_LIMIT, &layer, error) &&
              read_keys(claim(claims, "keys"), preset, error) &&
              read_data(claim(claims, "data"), preset, error);
    preset->has_layer = claim(claims, "layer") != NULL;
    preset->filter.layer = (uint32_t)layer;
    return ok;
}

static bool read_claims(const json_t *claims, int64_t now_s, struct token *token,
                        struct error *error)
{
    return read_times(claims, now_s, token, error) && check_audience(claim(claims, "aud"), error) &&
           read_role(claim(claims, "role"), token, error) &&
           read_identity(claim(claims, "sub"), token, error) &&
           read_milli(claims, "radius", RADIUS_LIMIT_MM, &token->radius_mm, error) &&
           read_milli(claims, "speed", MOTION_SPEED_LIMIT_MM_S, &token->top_speed_mm_s, error) &&
           read_whole(claims, "characters", 1, SIM_SQUAD_LIMIT, &token->character_limit, error) &&
           read_preset(claims, &token->preset, error) &&
           read_rights(claim(claims, "may"), token, error);
}

bool token_read(const struct key *key, const char *text, int64_t now_s, struct token *token,
                struct error *error)
{
    *token = (struct token){0};
    if (strlen(text) > TOKEN_LIMIT_BYTES) {
        return error_set(error, "a token may have %d bytes", TOKEN_LIMIT_BYTES);
    }
    const char *first_dot = strchr(text, '.');
    const char *second_dot = first_dot ? strchr(first_dot + 1, '.') : NULL;
    if (!second_dot) {
        return error_set(error, "the token is not a JWT: three parts with dots between them");
    }
    if (!is_signed(key, text, second_dot)) {
        return error_set(error, "the token is not signed with this server's key by HS256");
    }
    json_t *header = decode_part(text, first_dot);
    json_t *claims = decode_part(first_dot + 1, second_dot);
    bool ok = header && claims
                  ? check_header(header, error) && read_claims(claims, now_s, token, error)
                  : error_set(error, "the token's parts are not JSON objects with distinct keys");
    json_decref(header);
    json_decref(claims);
    return ok;
}

static size_t append_part(char *text, size_t length, struct bytes part)
{
    size_t size = sodium_base64_encoded_len(part.size, BASE64);
    sodium_bin2base64(text + length, size, part.data, part.size, BASE64);
    return length + size - 1;
}

char *token_sign(const struct key *key, struct bytes header, struct bytes claims)
{
    // Each of these lengths counts a final zero, which leaves room for the dots.
    char *text = memory_alloc(sodium_base64_encoded_len(header.size, BASE64) +
                                  sodium_base64_encoded_len(claims.size, BASE64) +
                                  sodium_base64_encoded_len(SIGNATURE_BYTES, BASE64),
                              1);
    size_t length = append_part(text, 0, header);
    text[length] = '.';
    length = append_part(text, length + 1, claims);
    uint8_t signature[SIGNATURE_BYTES];
    compute_signature(key, text, length, signature);
    text[length] = '.';
    append_part(text, length + 1, (struct bytes){signature, sizeof signature});
    return text;
}

static void add_preset(json_t *claims, const struct character_preset *preset)
{
    if (preset->has_layer) {
        json_object_set_new(claims, "layer", json_integer(preset->filter.layer));
    }
    if (preset->has_keys) {
        json_t *keys = json_array();
        for (uint32_t key = 0; key < KEY_COUNT; key++) {
            if (filter_holds_key(preset->filter, key)) {
                json_array_append_new(keys, json_integer(key));
            }
        }
        json_object_set_new(claims, "keys", keys);
    }
    if (preset->has_data) {
        json_object_set_new(claims, "data",
                            json_stringn((const char *)preset->data, preset->data_size));
    }
}

static json_t *claims_of(const struct key *key, const struct token *token)
{
    json_t *may = token->has_may ? json_array() : NULL;
    for (size_t i = 0; RIGHT_NAMES[i]; i++) {
        if (may && token->may & 1U << i) {
            json_array_append_new(may, json_string(RIGHT_NAMES[i]));
        }
    }
    return json_pack("{s:I, s:s, s:s*, s:o*, s:o*, s:o*, s:s}", "exp", (json_int_t)token->expires_s,
                     "role", ROLE_NAMES[token->role], "sub",
                     token->identity[0] ? token->identity : NULL, "radius",
                     token->radius_mm ? output_milli(token->radius_mm) : NULL, "speed",
                     token->top_speed_mm_s ? output_milli(token->top_speed_mm_s) : NULL, "may", may,
                     TOKEN_KEY_CLAIM, key_public_text(key).text);
}

char *token_write(const struct key *key, const struct token *token)
{
    static const uint8_t header[] = "{\"alg\":\"HS256\",\"typ\":\"JWT\"}";
    json_t *claims = claims_of(key, token);
    if (token->character_limit != 0) {
        json_object_set_new(claims, "characters", json_integer(token->character_limit));
    }
    add_preset(claims, &token->preset);
    char *json = json_dumps(claims, JSON_COMPACT | JSON_REAL_PRECISION(10));
    if (!json) {
        abort();
    }
    char *text = token_sign(key, (struct bytes){header, sizeof header - 1},
                            (struct bytes){(const uint8_t *)json, strlen(json)});
    free(json);
    json_decref(claims);
    return text;
}
