#include "client/cli/session.h"

#include "client/cli/print.h"
#include "shared/cli/output.h"

#include <signal.h>

enum {
    DEFAULT_TIMEOUT_MS = 5000,
};

static volatile sig_atomic_t caught;

void session_open(struct client_session *session, enum wend_role role)
{
    struct wend_client_options options = {
        .size = sizeof options,
        .address = session->address,
        .role = role,
        .token = session->token,
        .server_key = session->server_key,
        .flags = WEND_CLIENT_NO_PREDICTION |
                 (session->allows_cleartext ? WEND_CLIENT_ALLOW_CLEARTEXT : 0),
        .timeout_ms = session->timeout_ms ? session->timeout_ms : DEFAULT_TIMEOUT_MS,
        .cluster_timeout_ms = session->timeout_ms ? 0 : SESSION_CLUSTER_TIMEOUT_MS,
        // Nothing is drawn, so arrivals need no delay.
        .delay_ms = -1,
    };
    session->client = wend_client_create(&options);
}

void session_close(struct client_session *session)
{
    wend_client_destroy(session->client);
    hash_map_finish(&session->object_names, free);
}

const struct wend_event *session_next(struct client_session *session)
{
    const struct wend_event *event = wend_client_next_event(session->client);
    if (event) {
        return event;
    }
    wend_client_wait(session->client, SESSION_WAIT_MS);
    wend_client_poll(session->client);
    return wend_client_next_event(session->client);
}

static void handle_event(struct client_session *session, const struct wend_event *event)
{
    session->closed = session->closed || event->type == WEND_EVENT_CLOSED;
    if (event->type == WEND_EVENT_CONNECTED) {
        session->granted_role = event->role;
    }
    if (session->prints_events) {
        session_print(session, event);
    }
}

enum wend_state session_poll(struct client_session *session)
{
    enum wend_state state = wend_client_poll(session->client);
    const struct wend_event *event;
    while ((event = wend_client_next_event(session->client))) {
        handle_event(session, event);
    }
    return state;
}

bool session_is_over(const struct client_session *session)
{
    return session->closed || interrupted() || (session->prints_events && ferror(stdout));
}

bool session_await_view(struct client_session *session)
{
    while (session_poll(session) != WEND_STATE_READY && !session_is_over(session)) {
        wend_client_wait(session->client, SESSION_WAIT_MS);
    }
    return !session_is_over(session);
}

const struct wend_event *session_await(struct client_session *session, uint32_t request)
{
    while (!session_is_over(session)) {
        const struct wend_event *event = session_next(session);
        if (event && event->request == request) {
            return event;
        }
        if (event) {
            handle_event(session, event);
        }
    }
    return NULL;
}

static void print_about_object(struct client_session *session, const struct wend_event *event)
{
    struct hash_map *names = &session->object_names;
    if (event->type == WEND_EVENT_OBJECT) {
        free(hash_map_put(names, number_key(event->object_id),
                          memory_copy_text(event->object->name)));
    }
    const char *name = hash_map_get(names, number_key(event->object_id));
    if (name) {
        print_event(event, name, session->json);
    }
    if (event->type == WEND_EVENT_OBJECT_GONE) {
        free(hash_map_remove(names, number_key(event->object_id)));
    }
}

void session_print(struct client_session *session, const struct wend_event *event)
{
    session_print_reconnection(session, event);
    if (event->type == WEND_EVENT_CONNECTED && !session->printed_joined) {
        session->printed_joined = true;
        print_joined(0, session->json);
    } else if (event->type == WEND_EVENT_JOINED && event->request == 0) {
        // The server has kept this character for the client's identity.
        print_joined(event->character, session->json);
    } else if (event->type == WEND_EVENT_OBJECT || event->type == WEND_EVENT_OBJECT_GONE ||
               event->type == WEND_EVENT_COLLISION) {
        print_about_object(session, event);
    } else {
        print_event(event, NULL, session->json);
    }
}

void session_print_reconnection(struct client_session *session, const struct wend_event *event)
{
    if (!session->reconnecting && event->type == WEND_EVENT_RECONNECTING) {
        session->reconnecting = true;
        print_connection(false, session->json);
    } else if (session->reconnecting && event->type == WEND_EVENT_READY) {
        session->reconnecting = false;
        print_connection(true, session->json);
    }
}

int session_fail(const struct client_session *session, const char *cause)
{
    output_log(session->command, "%s", cause);
    return CLI_EXIT_ERROR;
}

static void note_signal(int number)
{
    (void)number;
    caught = 1;
}

void catch_interrupts(void)
{
    // A second signal ends the program at once.
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

bool interrupted(void)
{
    return caught != 0;
}

struct wend_point point_in_metres(struct point3 point)
{
    return (struct wend_point){
        milli_to_number(point.x),
        point.y == POINT_TOPMOST ? WEND_TOPMOST : milli_to_number(point.y),
        milli_to_number(point.z),
    };
}
