#include "load/json_budget.h"

#include "load/load_limits.h"

#include <string.h>

bool json_budget_spend(struct json_budget *budget, size_t bytes, struct error *error)
{
    budget->spent_bytes += bytes;
    return budget->spent_bytes <= LOAD_PARSED_LIMIT_BYTES ||
           error_set(error,
                     "it has too many items: they would take over %d MiB once parsed. Store a "
                     "Tiled map's layers as base64, and give a world's objects shared models",
                     LOAD_PARSED_LIMIT_BYTES >> 20);
}

// Returns the index of the quote that ends the string which opens at `start`.
static size_t find_string_end(const char *text, size_t length, size_t start)
{
    size_t at = start + 1;
    while (at < length && text[at] != '"') {
        at += text[at] == '\\' ? 2 : 1;
    }
    return at;
}

bool json_budget_spend_on(struct json_budget *budget, const char *text, size_t length,
                          struct error *error)
{
    size_t bytes = 0;
    // The last string is a key if a colon follows it.
    bool follows_string = false;
    bool in_word = false;
    for (size_t at = 0; at < length && bytes <= LOAD_PARSED_LIMIT_BYTES; at++) {
        char letter = text[at];
        bool is_word = (unsigned char)letter > ' ' && !strchr("\"[]{}:,", letter);
        bytes += is_word && !in_word ? JSON_COST_NUMBER : 0;
        in_word = is_word;
        if (letter == '"') {
            size_t end = find_string_end(text, length, at);
            bytes += JSON_COST_STRING + end - at;
            follows_string = true;
            at = end;
        } else if (letter == ':' && follows_string) {
            bytes -= JSON_COST_STRING - JSON_COST_KEY;
            follows_string = false;
        } else if (letter == '[' || letter == '{') {
            bytes += letter == '[' ? JSON_COST_ARRAY : JSON_COST_OBJECT;
        }
    }
    return json_budget_spend(budget, bytes, error);
}
