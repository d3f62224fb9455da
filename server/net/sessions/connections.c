// Opens and closes the gateway's connections, and encrypts, decrypts and reads their packets.
#include "net/ops/log.h"
#include "net/sessions/state.h"

#include <stdio.h>

struct connection_name gateway_connection_name(const struct gateway *gateway, uint32_t id)
{
    const struct gateway_connection *connection = &gateway->connections.items[id];
    const char *identity = connection->had_session
                               ? gateway->sessions.items[connection->peer].grant->rights.identity
                               : "";
    uint32_t address = connection->transport.address;
    struct connection_name name;
    snprintf(name.text, sizeof name.text, "connection %u from %u.%u.%u.%u%s%s%s", id, address >> 24,
             address >> 16 & UINT8_MAX, address >> 8 & UINT8_MAX, address & UINT8_MAX,
             *identity ? " (\"" : "", identity, *identity ? "\")" : "");
    return name;
}

uint32_t gateway_connect(struct gateway *gateway, struct transport transport, int64_t now_ms)
{
    if (gateway->free_connections.count == 0) {
        ARRAY_PUSH(gateway->free_connections, (uint32_t)gateway->connections.count);
        ARRAY_PUSH(gateway->connections, (struct gateway_connection){0});
    }
    uint32_t id = gateway->free_connections.items[--gateway->free_connections.count];
    gateway->connections.items[id] = (struct gateway_connection){
        true, transport, .connected_ms = now_ms, .caught_up_ms = now_ms};
    gateway->metrics.connects++;
    log_write(LOG_DEBUG, "%s has opened", gateway_connection_name(gateway, id).text);
    return id;
}

void connection_finish(struct gateway_connection *connection)
{
    cipher_destroy(connection->cipher);
    message_list_finish(&connection->early_messages);
    *connection = (struct gateway_connection){0};
}

static void remove_connection(struct gateway *gateway, uint32_t id, const char *how,
                              int32_t grace_ms, int64_t now_ms)
{
    struct gateway_connection *connection = &gateway->connections.items[id];
    assert(connection->is_open);
    log_write(LOG_DEBUG, "%s %s", gateway_connection_name(gateway, id).text, how);
    if (connection->has_session) {
        stamps_run_all(gateway, connection->peer, now_ms);
        session_release(gateway, connection->peer, grace_ms, now_ms);
    }
    connection_finish(connection);
    ARRAY_PUSH(gateway->free_connections, id);
    gateway->metrics.disconnects++;
}

void gateway_disconnect(struct gateway *gateway, uint32_t id, int64_t now_ms)
{
    remove_connection(gateway, id, "has closed", 0, now_ms);
}

void gateway_drop(struct gateway *gateway, uint32_t id, int64_t now_ms)
{
    remove_connection(gateway, id, "was lost", gateway->options.policy.grace_ms, now_ms);
}

void gateway_hand_off(struct gateway *gateway, uint32_t id, int64_t now_ms)
{
    int32_t least_ms = gateway->options.driver.session_store ? GATEWAY_HANDOFF_GRACE_MS : 0;
    remove_connection(gateway, id, "has moved",
                      (int32_t)max_i64(gateway->options.policy.grace_ms, least_ms), now_ms);
}

void connection_send(struct gateway *gateway, uint32_t id, struct bytes batch)
{
    const struct gateway_connection *connection = &gateway->connections.items[id];
    assert(connection->is_open);
    gateway->metrics.batches_sent++;
    gateway->metrics.bytes_sent += batch.size;
    if (connection->cipher) {
        cipher_encrypt(connection->cipher, batch, &gateway->encrypted);
        batch = bytes_of(&gateway->encrypted);
    }
    connection->transport.send(connection->transport.context, batch);
}

void gateway_reject(struct gateway *gateway, uint32_t id, struct message_error cause,
                    int64_t now_ms)
{
    struct gateway_connection closing = gateway->connections.items[id];
    // A node that is unavailable has already logged why, so it does not warn for each client.
    enum log_level level = cause.code == REFUSAL_UNAVAILABLE ? LOG_DEBUG : LOG_WARN;
    log_write(level, "%s is turned away: %s", gateway_connection_name(gateway, id).text,
              cause.text);
    if (closing.has_session) {
        gateway_send_batch(gateway, &gateway->sessions.items[closing.peer]);
    }
    struct message message = {MESSAGE_ERROR, .error = cause};
    struct batch batch = {0};
    metrics_count(&gateway->metrics, &message);
    batch_add(&batch, &message);
    connection_send(gateway, id, batch_bytes(&batch));
    batch_finish(&batch);
    gateway_disconnect(gateway, id, now_ms);
    closing.transport.close(closing.transport.context);
}

// The next three return 0, or a refusal that ends the connection, with its cause in `error`.

static enum refusal answer_offer(struct gateway *gateway, struct gateway_connection *connection,
                                 struct bytes offer, struct error *error)
{
    const struct key *key = gateway->options.policy.key;
    if (!key) {
        error_set(error, "this server has no key, so it cannot encrypt");
        return REFUSAL_UNAUTHENTICATED;
    }
    connection->cipher = cipher_answer(&key->pair, offer, &gateway->encrypted, error);
    if (!connection->cipher) {
        return REFUSAL_UNAUTHENTICATED;
    }
    connection->transport.send(connection->transport.context, bytes_of(&gateway->encrypted));
    return 0;
}

static enum refusal refuse_flood(struct error *error)
{
    error_set(error, "the client floods the server: it may send %d messages and %d KiB a second",
              GATEWAY_MESSAGES_PER_S, GATEWAY_BYTES_PER_S / 1024);
    return REFUSAL_LIMIT;
}

static enum refusal read_batch(struct gateway *gateway, uint32_t id, struct bytes batch,
                               struct error *error, int64_t now_ms)
{
    struct gateway_connection *connection = &gateway->connections.items[id];
    if (batch.size > PROTO_CLIENT_BATCH_LIMIT) {
        error_set(error, "%s", GATEWAY_OVERSIZE_CAUSE);
        return REFUSAL_LIMIT;
    }
    if (!batch_reader_open(gateway->reader, batch, error)) {
        return REFUSAL_INVALID;
    }
    while (connection->is_open) {
        struct message message;
        enum batch_result result = batch_reader_next(gateway->reader, &message, error);
        if (result == BATCH_END) {
            break;
        }
        const char *fault = result == BATCH_INVALID ? error->text : NULL;
        if (connection->has_session) {
            if (!rate_limit_message(gateway, connection->peer, &message, fault, now_ms)) {
                return refuse_flood(error);
            }
        } else if (connection->login_request != 0) {
            if (!rate_limit_early_message(connection, &message, fault)) {
                return refuse_flood(error);
            }
        } else if (fault) {
            return REFUSAL_INVALID;
        } else if (message.type == MESSAGE_HELLO) {
            session_log_in(gateway, id, &message.hello, now_ms);
        } else {
            error_set(error, "the first message must be `hello`");
            return REFUSAL_INVALID;
        }
    }
    // The first view is sent after the whole batch, in case a `view` came with the `hello`.
    if (connection->has_session) {
        interest_show_once(gateway->interest, connection->peer);
    }
    return 0;
}

void connection_read_early_messages(struct gateway *gateway, uint32_t id, int64_t now_ms)
{
    struct gateway_connection *connection = &gateway->connections.items[id];
    for (size_t i = 0; i < connection->early_messages.count; i++) {
        const struct message *message = connection->early_messages.items[i];
        const char *fault = message->type == MESSAGE_ERROR ? message->error.text : NULL;
        if (!rate_limit_message(gateway, connection->peer, message, fault, now_ms)) {
            struct error error;
            gateway_reject(gateway, id, (struct message_error){refuse_flood(&error), error.text},
                           now_ms);
            return;
        }
    }
    message_list_finish(&connection->early_messages);
    interest_show_once(gateway->interest, connection->peer);
}

void gateway_note_activity(struct gateway *gateway, uint32_t id)
{
    if (gateway->connections.items[id].has_session) {
        liveness_note_activity(gateway, gateway->connections.items[id].peer);
    }
}

bool gateway_has_login(const struct gateway *gateway, uint32_t id)
{
    return gateway->connections.items[id].has_session ||
           gateway->connections.items[id].login_request != 0;
}

void gateway_receive(struct gateway *gateway, uint32_t id, struct bytes packet, int64_t now_ms)
{
    struct gateway_connection *connection = &gateway->connections.items[id];
    assert(connection->is_open);
    struct error error;
    enum refusal code = REFUSAL_UNAUTHENTICATED;
    stamps_run_due(gateway, now_ms);
    gateway_note_activity(gateway, id);
    gateway->metrics.batches_received++;
    gateway->metrics.bytes_received += packet.size;
    if (!rate_limit_packet(gateway, connection, packet.size, now_ms)) {
        code = refuse_flood(&error);
    } else if (connection->cipher) {
        if (cipher_decrypt(connection->cipher, packet, &gateway->decrypted, &error)) {
            code = read_batch(gateway, id, bytes_of(&gateway->decrypted), &error, now_ms);
        }
    } else if (!connection->has_session && cipher_is_handshake(packet)) {
        code = answer_offer(gateway, connection, packet, &error);
    } else {
        code = read_batch(gateway, id, packet, &error, now_ms);
    }
    if (code != 0) {
        gateway_reject(gateway, id, (struct message_error){code, error.text}, now_ms);
    }
}

void connections_expire(struct gateway *gateway, int64_t now_ms)
{
    for (uint32_t id = 0; id < gateway->connections.count; id++) {
        const struct gateway_connection *connection = &gateway->connections.items[id];
        if (connection->is_open && !connection->has_session &&
            now_ms - connection->connected_ms > GATEWAY_HELLO_TIMEOUT_MS) {
            struct message_error cause = {REFUSAL_LIMIT, "no `hello` came in time"};
            gateway_reject(gateway, id, cause, now_ms);
        }
    }
}
