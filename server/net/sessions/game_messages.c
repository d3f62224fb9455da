// Passes a game's own messages between its players and its hosts. They never reach the simulation,
// so they are neither stored nor replayed.
#include "net/sessions/state.h"

static const struct rate SENDS = {GATEWAY_SENDS_PER_S, GATEWAY_SEND_BURST};
static const struct rate SENT_BYTES = {GATEWAY_SEND_BYTES_PER_S, GATEWAY_SEND_BURST_BYTES};

static bool is_within_rate(struct rate_limit *rate_limit, size_t size, int64_t now_ms)
{
    return leaky_bucket_has(&rate_limit->sends, SENDS, 1, now_ms) &&
           leaky_bucket_take(&rate_limit->sent_bytes, SENT_BYTES, (int64_t)size, now_ms) &&
           leaky_bucket_take(&rate_limit->sends, SENDS, 1, now_ms);
}

// The next two return 0, or a refusal with its cause in `error`.

static enum refusal check_from_host(const struct gateway *gateway,
                                    const struct message_payload *payload, struct error *error)
{
    struct sim_pose pose;
    if (payload->character == 0) {
        error_set(
            error,
            "a host's `send` needs a character: `to` for its owner, or `near` for all who see it");
        return REFUSAL_INVALID;
    }
    if (!sim_pose_of(gateway->sim, payload->character, &pose)) {
        error_set(error, "there is no character %u", payload->character);
        return REFUSAL_NOT_FOUND;
    }
    return 0;
}

static enum refusal check_from_player(struct gateway_session *session,
                                      const struct message_payload *payload, struct error *error,
                                      int64_t now_ms)
{
    if (session->grant->role == ROLE_SPECTATOR) {
        error_set(error, "a spectator may not `send`");
        return REFUSAL_FORBIDDEN;
    }
    if (payload->character != 0 || payload->near) {
        error_set(error, "%s say whom a `send` is for, and any other goes to the hosts",
                  session->grant->role == ROLE_HOST ? "a host needs the right \"edit\" to"
                                                    : "only a host may");
        return REFUSAL_FORBIDDEN;
    }
    if (!is_within_rate(&session->rate_limit, payload->data.size, now_ms)) {
        error_set(error, "this connection may `send` %d messages and %d KiB a second",
                  GATEWAY_SENDS_PER_S, GATEWAY_SEND_BYTES_PER_S / 1024);
        return REFUSAL_LIMIT;
    }
    return 0;
}

static struct game_message address(const struct gateway *gateway, uint32_t peer,
                                   const struct message_payload *payload)
{
    const char *identity = gateway->sessions.items[peer].grant->rights.identity;
    struct game_message message = {
        .character = payload->character,
        .payload = {payload->data, .identity = *identity ? identity : NULL},
    };
    if (payload->character != 0) {
        message.audience = payload->near ? AUDIENCE_WATCHERS : AUDIENCE_OWNER;
    } else {
        size_t count = 0;
        const uint32_t *owned = sim_owned(gateway->sim, peer, &count);
        message.audience = AUDIENCE_HOSTS;
        message.payload.character = count > 0 ? owned[0] : 0;
    }
    return message;
}

void game_messages_send(struct gateway *gateway, uint32_t peer, const struct message *request,
                        int64_t now_ms)
{
    struct gateway_session *session = &gateway->sessions.items[peer];
    struct error error;
    enum refusal code = grant_is_hosts(session->grant)
                            ? check_from_host(gateway, &request->payload, &error)
                            : check_from_player(session, &request->payload, &error, now_ms);
    if (code != 0) {
        gateway_refuse(gateway, peer, request->request, code, error.text);
        return;
    }
    struct game_message message = address(gateway, peer, &request->payload);
    interest_tell(gateway->interest, peer, &message);
    const struct sim_driver *driver = &gateway->options.driver;
    if (driver->session_store) {
        driver->session_store->share(driver->context, &message);
    }
    gateway_reply_done(gateway, peer, request->request);
}
