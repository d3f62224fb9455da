// The client library links no JSON parser, and needs only one claim that holds plain digits. So
// this file skips over the claims' strings and brackets, and leaves all judging to the server.
#include "proto/token_key.h"

#include <string.h>

static const char WHITE_SPACE[] = " \t\r\n";

// Returns the position after the string that opens at `text`, or else the end of the text.
static const char *skip_string(const char *text)
{
    for (text++; *text != '\0' && *text != '"'; text++) {
        text += text[0] == '\\' && text[1] != '\0';
    }
    return text + (*text == '"');
}

// Returns the start of the claim's value, or NULL. Members of nested objects do not count.
static const char *find_claim(const char *json)
{
    static const char name[] = "\"" TOKEN_KEY_CLAIM "\"";
    int depth = 0;
    while (*json != '\0') {
        if (*json != '"') {
            depth += (*json == '{' || *json == '[') - (*json == '}' || *json == ']');
            json++;
            continue;
        }
        bool matches = depth == 1 && strncmp(json, name, strlen(name)) == 0;
        json = skip_string(json);
        json += strspn(json, WHITE_SPACE);
        if (matches && *json == ':') {
            return json + 1 + strspn(json + 1, WHITE_SPACE);
        }
    }
    return NULL;
}

static enum token_key_result read_value(const char *value, uint8_t key[CIPHER_KEY_BYTES])
{
    if (!value || strncmp(value, "null", strlen("null")) == 0) {
        return TOKEN_KEY_ABSENT;
    }
    size_t size = 0;
    const char *end = NULL;
    bool is_key = *value == '"' &&
                  sodium_hex2bin(key, CIPHER_KEY_BYTES, value + 1, strlen(value + 1), NULL, &size,
                                 &end) == 0 &&
                  size == CIPHER_KEY_BYTES && *end == '"';
    return is_key ? TOKEN_KEY_FOUND : TOKEN_KEY_MALFORMED;
}

enum token_key_result token_key_read(const char *token, uint8_t key[CIPHER_KEY_BYTES])
{
    const char *dot = strchr(token, '.');
    char json[TOKEN_LIMIT_BYTES + 1];
    size_t size = 0;
    if (!dot ||
        sodium_base642bin((uint8_t *)json, TOKEN_LIMIT_BYTES, dot + 1, strcspn(dot + 1, "."), NULL,
                          &size, NULL, sodium_base64_VARIANT_URLSAFE_NO_PADDING) != 0) {
        return TOKEN_KEY_ABSENT;
    }
    json[size] = '\0';
    return read_value(find_claim(json), key);
}
