#include "client/cli/session.h"

#include "client/cli/print.h"
#include "shared/cli/output.h"

#include <signal.h>

enum {
    DEFAULT_TIMEOUT_MS = 5000,
    // Arrivals and coming collisions are noticed at least this often.
    WAIT_MS = 10,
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

const struct wend_event *session_next(struct client_session *session)
{
    const struct wend_event *event = wend_client_next_event(session->client);
    if (event) {
        return event;
    }
    wend_client_wait(session->client, WAIT_MS);
    wend_client_poll(session->client);
    return wend_client_next_event(session->client);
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
