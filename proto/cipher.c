#include "proto/cipher.h"

#include <assert.h>
#include <string.h>

enum {
    // MessagePack never uses this byte.
    HANDSHAKE_MARKER = 0xC1,
    HANDSHAKE_VERSION = 1,
    STREAM_HEADER_BYTES = crypto_secretstream_xchacha20poly1305_HEADERBYTES,
    STREAM_TAG_BYTES = crypto_secretstream_xchacha20poly1305_ABYTES,
};

struct cipher_offer {
    uint8_t marker;
    uint8_t version;
    uint8_t public_key[CIPHER_KEY_BYTES];
};

struct cipher_answer {
    uint8_t marker;
    uint8_t version;
    uint8_t nonce[crypto_box_NONCEBYTES];
    uint8_t box[crypto_box_MACBYTES + CIPHER_KEY_BYTES];
};

static_assert(sizeof(struct cipher_offer) == 34 && sizeof(struct cipher_answer) == 74,
              "they have no padding");

// One direction of the connection. Its first packet begins with the stream's header.
struct cipher_stream {
    uint8_t key[crypto_kx_SESSIONKEYBYTES];
    bool begun;
    crypto_secretstream_xchacha20poly1305_state state;
};

struct cipher {
    // These keys are wiped once the streams have theirs.
    struct cipher_keys fresh;
    bool ready;
    struct cipher_stream in;
    struct cipher_stream out;
};

bool cipher_is_handshake(struct bytes packet)
{
    return packet.size > 0 && packet.data[0] == HANDSHAKE_MARKER;
}

bool cipher_parse_key(const char *text, uint8_t key[CIPHER_KEY_BYTES], struct error *error)
{
    size_t size = 0;
    if (sodium_hex2bin(key, CIPHER_KEY_BYTES, text, strlen(text), NULL, &size, NULL) != 0 ||
        size != CIPHER_KEY_BYTES) {
        return error_set(error, "a server's public key is %d hexadecimal digits",
                         2 * CIPHER_KEY_BYTES);
    }
    return true;
}

static struct cipher *create(void)
{
    if (sodium_init() < 0) {
        abort();
    }
    struct cipher *cipher = memory_alloc(1, sizeof *cipher);
    crypto_box_keypair(cipher->fresh.public_key, cipher->fresh.secret_key);
    return cipher;
}

static void become_ready(struct cipher *cipher)
{
    sodium_memzero(&cipher->fresh, sizeof cipher->fresh);
    cipher->ready = true;
}

static void write_packet(byte_array *packet, const void *data, size_t size)
{
    packet->count = 0;
    ARRAY_APPEND(*packet, data, size);
}

static bool read_handshake(struct bytes packet, void *into, size_t size)
{
    if (packet.size != size || !cipher_is_handshake(packet) ||
        packet.data[1] != HANDSHAKE_VERSION) {
        return false;
    }
    memcpy(into, packet.data, size);
    return true;
}

struct cipher *cipher_offer(byte_array *packet)
{
    struct cipher *cipher = create();
    struct cipher_offer offer = {.marker = HANDSHAKE_MARKER, .version = HANDSHAKE_VERSION};
    memcpy(offer.public_key, cipher->fresh.public_key, CIPHER_KEY_BYTES);
    write_packet(packet, &offer, sizeof offer);
    return cipher;
}

struct cipher *cipher_answer(const struct cipher_keys *server, struct bytes offer,
                             byte_array *packet, struct error *error)
{
    struct cipher_offer offered;
    if (!read_handshake(offer, &offered, sizeof offered)) {
        error_set(error, "the offer of encryption is malformed, or of an unknown version");
        return NULL;
    }
    struct cipher *cipher = create();
    const struct cipher_keys *fresh = &cipher->fresh;
    struct cipher_answer answer = {.marker = HANDSHAKE_MARKER, .version = HANDSHAKE_VERSION};
    randombytes_buf(answer.nonce, sizeof answer.nonce);
    if (crypto_box_easy(answer.box, fresh->public_key, CIPHER_KEY_BYTES, answer.nonce,
                        offered.public_key, server->secret_key) != 0 ||
        crypto_kx_server_session_keys(cipher->in.key, cipher->out.key, fresh->public_key,
                                      fresh->secret_key, offered.public_key) != 0) {
        error_set(error, "the offer of encryption holds a weak key");
        cipher_destroy(cipher);
        return NULL;
    }
    become_ready(cipher);
    write_packet(packet, &answer, sizeof answer);
    return cipher;
}

bool cipher_accept(struct cipher *cipher, const uint8_t server_key[CIPHER_KEY_BYTES],
                   struct bytes answer, struct error *error)
{
    const struct cipher_keys *fresh = &cipher->fresh;
    struct cipher_answer answered;
    uint8_t theirs[CIPHER_KEY_BYTES];
    if (!read_handshake(answer, &answered, sizeof answered) ||
        crypto_box_open_easy(theirs, answered.box, sizeof answered.box, answered.nonce, server_key,
                             fresh->secret_key) != 0 ||
        crypto_kx_client_session_keys(cipher->in.key, cipher->out.key, fresh->public_key,
                                      fresh->secret_key, theirs) != 0) {
        return error_set(error, "the server does not hold the key that it was expected to");
    }
    become_ready(cipher);
    return true;
}

void cipher_destroy(struct cipher *cipher)
{
    if (cipher) {
        sodium_memzero(cipher, sizeof *cipher);
        free(cipher);
    }
}

void cipher_encrypt(struct cipher *cipher, struct bytes batch, byte_array *packet)
{
    assert(cipher->ready);
    struct cipher_stream *stream = &cipher->out;
    size_t header = stream->begun ? 0 : STREAM_HEADER_BYTES;
    ARRAY_RESERVE(*packet, batch.size + CIPHER_OVERHEAD_BYTES);
    if (!stream->begun) {
        crypto_secretstream_xchacha20poly1305_init_push(&stream->state, packet->items, stream->key);
        stream->begun = true;
    }
    crypto_secretstream_xchacha20poly1305_push(&stream->state, packet->items + header, NULL,
                                               batch.data, batch.size, NULL, 0,
                                               crypto_secretstream_xchacha20poly1305_TAG_MESSAGE);
    packet->count = header + batch.size + STREAM_TAG_BYTES;
}

bool cipher_decrypt(struct cipher *cipher, struct bytes packet, byte_array *batch,
                    struct error *error)
{
    assert(cipher->ready);
    struct cipher_stream *stream = &cipher->in;
    size_t header = stream->begun ? 0 : STREAM_HEADER_BYTES;
    if (packet.size < header + STREAM_TAG_BYTES) {
        return error_set(error, "an encrypted packet is too short");
    }
    if (!stream->begun) {
        crypto_secretstream_xchacha20poly1305_init_pull(&stream->state, packet.data, stream->key);
        stream->begun = true;
    }
    ARRAY_RESERVE(*batch, packet.size);
    batch->count = packet.size - header - STREAM_TAG_BYTES;
    if (crypto_secretstream_xchacha20poly1305_pull(&stream->state, batch->items, NULL, NULL,
                                                   packet.data + header, packet.size - header, NULL,
                                                   0) != 0) {
        return error_set(error, "an encrypted packet was changed on its way");
    }
    return true;
}
