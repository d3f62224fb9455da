// Errors for a word that is not one of the known ones, with a guess at what was meant.
#pragma once

#include "shared/base/error.h"
#include "shared/base/hash_map.h"

#include <jansson.h>

// Makes a NULL-terminated list of words, which is the form that every `known` list has.
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

// Returns the known word of which `word` is most likely a misspelling, or NULL if none is close.
const char *suggest_nearest(const char *word, const char *const *known);

// Sets the error `unknown KIND "word"`, with the nearest known word or a list. Returns false.
bool suggest_unknown(struct error *error, const char *kind, const char *word,
                     const char *const *known);

// Fails as suggest_unknown does, where the known words are the text keys of a map.
bool suggest_unknown_entry(struct error *error, const char *kind, const char *word,
                           const struct hash_map *known);

// Finds `word` among the known ones, or fails as suggest_unknown does.
bool suggest_find(const char *kind, const char *word, const char *const *known, int *index,
                  struct error *error);
