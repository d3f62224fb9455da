#include "net/access/key.h"

#include "shared/cli/lines.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    RANDOM_BYTES = 32,
    FILE_LIMIT_BYTES = 2 * KEY_LONGEST_BYTES,
};

static struct bytes trim(struct bytes text)
{
    size_t mark = text_bom_length((const char *)text.data, text.size);
    text = (struct bytes){text.data + mark, text.size - mark};
    while (text.size > 0 && isspace(text.data[0])) {
        text = (struct bytes){text.data + 1, text.size - 1};
    }
    while (text.size > 0 && isspace(text.data[text.size - 1])) {
        text.size--;
    }
    return text;
}

// The seed is a hash and not an HMAC, so that no token's signature can ever equal it.
static void derive_pair(struct key *key)
{
    static const char purpose[] = "wend encryption key";
    uint8_t seed[crypto_box_SEEDBYTES];
    crypto_generichash(seed, sizeof seed, key->secret, key->size, (const uint8_t *)purpose,
                       sizeof purpose - 1);
    crypto_box_seed_keypair(key->pair.public_key, key->pair.secret_key, seed);
    sodium_memzero(seed, sizeof seed);
}

bool key_parse(struct key *key, struct bytes text, struct error *error)
{
    if (sodium_init() < 0) {
        return error_set(error, "cannot start libsodium");
    }
    text = trim(text);
    // This also keeps a world file, which others may have, from being taken for a secret.
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] <= ' ' || text.data[i] > '~' || text.data[i] == '"') {
            return error_set(error, "a key is one line of ASCII with no spaces or quotes; "
                                    "`wend key` makes one");
        }
    }
    if (text.size < KEY_SHORTEST_BYTES || text.size > KEY_LONGEST_BYTES) {
        return error_set(error, "a key has %d to %d characters; `wend key` makes one",
                         KEY_SHORTEST_BYTES, KEY_LONGEST_BYTES);
    }
    memcpy(key->secret, text.data, text.size);
    key->size = text.size;
    derive_pair(key);
    return true;
}

bool key_load(struct key *key, const char *path, struct error *error)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        return error_set(error, "%s: cannot read the key: %s", path, strerror(errno));
    }
    uint8_t text[FILE_LIMIT_BYTES];
    size_t size = fread(text, 1, sizeof text, file);
    bool ok = (!ferror(file) || error_set(error, "cannot read the key: %s", strerror(errno))) &&
              (size < sizeof text || error_set(error, "it is too long to be a key")) &&
              key_parse(key, (struct bytes){text, size}, error);
    fclose(file);
    sodium_memzero(text, sizeof text);
    return ok || error_prefix(error, "%s", path);
}

bool key_random(struct key *key, struct error *error)
{
    if (sodium_init() < 0) {
        return error_set(error, "cannot start libsodium");
    }
    uint8_t drawn[RANDOM_BYTES];
    char line[sodium_base64_ENCODED_LEN(RANDOM_BYTES, sodium_base64_VARIANT_URLSAFE_NO_PADDING)];
    randombytes_buf(drawn, sizeof drawn);
    sodium_bin2base64(line, sizeof line, drawn, sizeof drawn,
                      sodium_base64_VARIANT_URLSAFE_NO_PADDING);
    return key_parse(key, (struct bytes){(const uint8_t *)line, sizeof line - 1}, error);
}

bool key_generate(struct key *key, const char *path, struct error *error)
{
    if (!key_random(key, error)) {
        return false;
    }
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return error_set(error, "%s: %s", path,
                         errno == EEXIST ? "it exists, and a key is never written over"
                                         : strerror(errno));
    }
    bool ok = write(file, key->secret, key->size) == (ssize_t)key->size &&
              write(file, "\n", 1) == 1 && fsync(file) == 0;
    if (!ok) {
        error_set(error, "%s: cannot write the key: %s", path, strerror(errno));
        unlink(path);
    }
    close(file);
    return ok;
}

struct key_text key_public_text(const struct key *key)
{
    struct key_text result;
    sodium_bin2hex(result.text, sizeof result.text, key->pair.public_key, CIPHER_KEY_BYTES);
    return result;
}
