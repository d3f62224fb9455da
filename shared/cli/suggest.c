#include "shared/cli/suggest.h"

#include "shared/base/fixed.h"
#include "shared/base/memory.h"

#include <ctype.h>
#include <string.h>

enum {
    // Longer words are compared by their beginnings.
    COMPARED_LENGTH = 48,
    LISTED_WORD_LIMIT = 32,
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

// Returns how many insertions, deletions, changes and swaps of neighbours turn `a` into `b`.
static int64_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, COMPARED_LENGTH);
    size_t b_length = strnlen(b, COMPARED_LENGTH);
    uint8_t edits[COMPARED_LENGTH + 1][COMPARED_LENGTH + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int64_t best = (int64_t)(i + j);
            if (i > 0 && j > 0) {
                best = min_i64(edits[i - 1][j], edits[i][j - 1]) + 1;
                best = min_i64(best, edits[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1])) {
                best = min_i64(best, edits[i - 2][j - 2] + 1);
            }
            edits[i][j] = (uint8_t)best;
        }
    }
    return edits[a_length][b_length];
}

const char *suggest_nearest(const char *word, const char *const *known)
{
    size_t letters = strlen(word + strspn(word, "-"));
    const char *nearest = NULL;
    int64_t fewest = INT64_MAX;
    for (size_t i = 0; known[i]; i++) {
        int64_t edits = edit_distance(word, known[i]);
        bool shortened = letters >= 3 && strncmp(word, known[i], strlen(word)) == 0;
        bool close = edits <= min_i64(3, (int64_t)(letters + 1) / 3);
        if ((close || shortened) && edits < fewest) {
            nearest = known[i];
            fewest = edits;
        }
    }
    return nearest;
}

bool suggest_unknown(struct error *error, const char *kind, const char *word,
                     const char *const *known)
{
    const char *nearest = suggest_nearest(word, known);
    if (nearest) {
        return error_set(error, "unknown %s \"%.300s\"; did you mean \"%s\"?", kind, word, nearest);
    }
    error_set(error, "unknown %s \"%.300s\"", kind, word);
    for (size_t i = 0; known[i] && i <= LISTED_WORD_LIMIT; i++) {
        struct error so_far = *error;
        error_set(error, "%s%s%s", so_far.text, i == 0 ? "; expected one of: " : ", ",
                  i < LISTED_WORD_LIMIT ? known[i] : "...");
    }
    return false;
}

bool suggest_unknown_entry(struct error *error, const char *kind, const char *word,
                           const struct hash_map *known)
{
    const char **keys = memory_alloc(known->count + 1, sizeof *keys);
    for (size_t i = 0; i < known->count; i++) {
        keys[i] = known->entries[i].key.bytes;
    }
    suggest_unknown(error, kind, word, keys);
    free(keys);
    return false;
}

bool suggest_find(const char *kind, const char *word, const char *const *known, int *index,
                  struct error *error)
{
    for (int i = 0; known[i]; i++) {
        if (strcmp(word, known[i]) == 0) {
            *index = i;
            return true;
        }
    }
    return suggest_unknown(error, kind, word, known);
}
