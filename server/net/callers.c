// A connection's side of the hub: its coming and going, its encryption and its packets.
#include "net/hub_state.h"
#include "net/log.h"

#include <stdio.h>

struct caller_name hub_name_caller(const struct hub *hub, uint32_t number)
{
    const struct caller *caller = &hub->callers.items[number];
    const char *identity =
        caller->was_seated ? hub->sessions.items[caller->peer].grant.rights.identity : "";
    uint32_t address = caller->line.address;
    struct caller_name name;
    snprintf(name.text, sizeof name.text, "connection %u from %u.%u.%u.%u%s%s%s", number,
             address >> 24, address >> 16 & UINT8_MAX, address >> 8 & UINT8_MAX,
             address & UINT8_MAX, *identity ? " (\"" : "", identity, *identity ? "\")" : "");
    return name;
}

uint32_t hub_connect(struct hub *hub, struct hub_line line, int64_t now_ms)
{
    if (hub->free_callers.count == 0) {
        ARRAY_PUSH(hub->free_callers, (uint32_t)hub->callers.count);
        ARRAY_PUSH(hub->callers, (struct caller){0});
    }
    uint32_t number = hub->free_callers.items[--hub->free_callers.count];
    hub->callers.items[number] =
        (struct caller){true, line, .connected_ms = now_ms, .caught_up_ms = now_ms};
    hub->metrics.connects++;
    log_write(LOG_DEBUG, "%s has opened", hub_name_caller(hub, number).text);
    return number;
}

void caller_finish(struct caller *caller)
{
    cipher_destroy(caller->cipher);
    message_list_finish(&caller->early);
    *caller = (struct caller){0};
}

static void forget(struct hub *hub, uint32_t number, const char *how, int32_t hold_ms,
                   int64_t now_ms)
{
    struct caller *caller = &hub->callers.items[number];
    log_write(LOG_DEBUG, "%s %s", hub_name_caller(hub, number).text, how);
    if (caller->has_session) {
        session_release(hub, caller->peer, hold_ms, now_ms);
    }
    caller_finish(caller);
    ARRAY_PUSH(hub->free_callers, number);
    hub->metrics.disconnects++;
}

void hub_disconnect(struct hub *hub, uint32_t caller, int64_t now_ms)
{
    forget(hub, caller, "has closed", 0, now_ms);
}

void hub_drop(struct hub *hub, uint32_t caller, int64_t now_ms)
{
    forget(hub, caller, "was lost", hub->options.policy.grace_ms, now_ms);
}

void hub_move(struct hub *hub, uint32_t caller, int64_t now_ms)
{
    int32_t least_ms = hub->options.driver.session_store ? HUB_MOVE_MS : 0;
    forget(hub, caller, "has moved", (int32_t)max_i64(hub->options.policy.grace_ms, least_ms),
           now_ms);
}

void caller_send(struct hub *hub, uint32_t number, struct bytes batch)
{
    const struct caller *caller = &hub->callers.items[number];
    hub->metrics.batches_sent++;
    hub->metrics.bytes_sent += batch.size;
    if (caller->cipher) {
        cipher_encrypt(caller->cipher, batch, &hub->encrypted);
        batch = bytes_of(&hub->encrypted);
    }
    caller->line.send(caller->line.context, batch);
}

void hub_turn_away(struct hub *hub, uint32_t caller, struct message_error cause, int64_t now_ms)
{
    struct caller leaver = hub->callers.items[caller];
    // A node has said so once already.
    enum log_level level = cause.code == REFUSAL_UNAVAILABLE ? LOG_DEBUG : LOG_WARN;
    log_write(level, "%s is turned away: %s", hub_name_caller(hub, caller).text, cause.text);
    if (leaver.has_session) {
        hub_send_batch(hub, &hub->sessions.items[leaver.peer]);
    }
    struct message message = {MESSAGE_ERROR, .error = cause};
    struct batch batch = {0};
    metrics_count(&hub->metrics, &message);
    batch_add(&batch, &message);
    caller_send(hub, caller, batch_bytes(&batch));
    batch_finish(&batch);
    hub_disconnect(hub, caller, now_ms);
    leaver.line.close(leaver.line.context);
}

// The next three return 0, or a refusal that ends the connection, with its cause in `error`.

static enum refusal answer_offer(struct hub *hub, struct caller *caller, struct bytes offer,
                                 struct error *error)
{
    const struct key *key = hub->options.policy.key;
    if (!key) {
        error_set(error, "this server has no key, so it cannot encrypt");
        return REFUSAL_UNAUTHENTICATED;
    }
    caller->cipher = cipher_answer(&key->pair, offer, &hub->encrypted, error);
    if (!caller->cipher) {
        return REFUSAL_UNAUTHENTICATED;
    }
    caller->line.send(caller->line.context, bytes_of(&hub->encrypted));
    return 0;
}

static enum refusal refuse_flood(struct error *error)
{
    error_set(error, "the client floods the server: it may send %d messages and %d KiB a second",
              HUB_MESSAGES_PER_S, HUB_BYTES_PER_S / 1024);
    return REFUSAL_LIMIT;
}

static enum refusal read_batch(struct hub *hub, uint32_t number, struct bytes batch,
                               struct error *error, int64_t now_ms)
{
    struct caller *caller = &hub->callers.items[number];
    if (batch.size > PROTO_CLIENT_BATCH_LIMIT) {
        error_set(error, "%s", HUB_OVERSIZE_CAUSE);
        return REFUSAL_LIMIT;
    }
    if (!batch_reader_open(hub->reader, batch, error)) {
        return REFUSAL_INVALID;
    }
    while (caller->present) {
        struct message message;
        enum batch_result result = batch_reader_next(hub->reader, &message, error);
        if (result == BATCH_END) {
            break;
        }
        const char *fault = result == BATCH_INVALID ? error->text : NULL;
        if (caller->has_session) {
            if (!pace_message(hub, caller->peer, &message, fault, now_ms)) {
                return refuse_flood(error);
            }
        } else if (caller->login_request != 0) {
            if (!pace_early_message(caller, &message, fault)) {
                return refuse_flood(error);
            }
        } else if (fault) {
            return REFUSAL_INVALID;
        } else if (message.type == MESSAGE_HELLO) {
            session_greet(hub, number, &message.hello, now_ms);
        } else {
            error_set(error, "the first message must be `hello`");
            return REFUSAL_INVALID;
        }
    }
    // The first view waits this long, in case a `view` comes with the `hello`.
    if (caller->has_session) {
        interest_show_once(hub->interest, caller->peer);
    }
    return 0;
}

void caller_catch_up(struct hub *hub, uint32_t number, int64_t now_ms)
{
    struct caller *caller = &hub->callers.items[number];
    for (size_t i = 0; i < caller->early.count; i++) {
        const struct message *message = caller->early.items[i];
        const char *fault = message->type == MESSAGE_ERROR ? message->error.text : NULL;
        if (!pace_message(hub, caller->peer, message, fault, now_ms)) {
            struct error error;
            hub_turn_away(hub, number, (struct message_error){refuse_flood(&error), error.text},
                          now_ms);
            return;
        }
    }
    message_list_finish(&caller->early);
    interest_show_once(hub->interest, caller->peer);
}

void hub_hear(struct hub *hub, uint32_t caller)
{
    if (hub->callers.items[caller].has_session) {
        liveness_hear(hub, hub->callers.items[caller].peer);
    }
}

bool hub_is_greeted(const struct hub *hub, uint32_t caller)
{
    return hub->callers.items[caller].has_session || hub->callers.items[caller].login_request != 0;
}

void hub_receive(struct hub *hub, uint32_t caller, struct bytes packet, int64_t now_ms)
{
    struct caller *sender = &hub->callers.items[caller];
    struct error error;
    enum refusal code = REFUSAL_UNAUTHENTICATED;
    hub_hear(hub, caller);
    hub->metrics.batches_received++;
    hub->metrics.bytes_received += packet.size;
    if (!pace_packet(hub, sender, packet.size, now_ms)) {
        code = refuse_flood(&error);
    } else if (sender->cipher) {
        if (cipher_decrypt(sender->cipher, packet, &hub->decrypted, &error)) {
            code = read_batch(hub, caller, bytes_of(&hub->decrypted), &error, now_ms);
        }
    } else if (!sender->has_session && cipher_is_handshake(packet)) {
        code = answer_offer(hub, sender, packet, &error);
    } else {
        code = read_batch(hub, caller, packet, &error, now_ms);
    }
    if (code != 0) {
        hub_turn_away(hub, caller, (struct message_error){code, error.text}, now_ms);
    }
}

void callers_tend(struct hub *hub, int64_t now_ms)
{
    for (uint32_t number = 0; number < hub->callers.count; number++) {
        const struct caller *caller = &hub->callers.items[number];
        if (caller->present && !caller->has_session &&
            now_ms - caller->connected_ms > HUB_HELLO_TIMEOUT_MS) {
            struct message_error cause = {REFUSAL_LIMIT, "no `hello` came in time"};
            hub_turn_away(hub, number, cause, now_ms);
        }
    }
}
