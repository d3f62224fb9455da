// Bounds the memory that parsed JSON takes, which can be sixty times the size of its text.
#pragma once

#include "shared/base/error.h"

#include <stddef.h>

// These are about what Jansson allocates for each part of a document, in bytes.
enum {
    JSON_COST_NUMBER = 40,
    JSON_COST_STRING = 80,
    JSON_COST_KEY = 64,
    JSON_COST_ARRAY = 136,
    JSON_COST_OBJECT = 232,
};

// Documents that are open together share one budget. All zeros has spent nothing.
struct json_budget {
    size_t spent_bytes;
};

// Both fail once the total exceeds LOAD_PARSED_LIMIT_BYTES.
bool json_budget_spend(struct json_budget *budget, size_t bytes, struct error *error);
// Spends an estimate of the memory that parsing a text will take. It need not be valid JSON.
bool json_budget_spend_on(struct json_budget *budget, const char *text, size_t length,
                          struct error *error);
