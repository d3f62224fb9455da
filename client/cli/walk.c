// `wend-client walk`: one character, from joining to arrival.
#include "client/cli/commands.h"
#include "client/cli/print.h"
#include "client/cli/session.h"
#include "client/monotonic.h"
#include "shared/geometry/outline.h"
#include "shared/motion/motion.h"

enum {
    STILL_WALKING = -1,
    RETRY_US = 250 * 1000,
};

struct client_walk {
    struct client_session session;
    bool has_from;
    struct point3 from;
    struct point3 to;
    int32_t radius_mm;
    int32_t speed_mm_s;
    int32_t wait_ms;

    uint32_t character;
    uint32_t move_request;
    bool has_printed_path;
    uint32_t printed_seq;
    // True once the move has been answered, so that an arrival belongs to this walk.
    bool move_answered;
    // The server's time at which to give up while the goal is out of reach, and otherwise 0.
    int64_t give_up_ms;
    // An arrival that is not printed until any hand-off is over. Its type is 0 if there is none.
    struct wend_event arrival;
    // After a temporary refusal, these are when to ask again and when the first refusal came.
    // Otherwise they are 0.
    int64_t retry_us;
    int64_t refused_us;
};

// The spawn path comes just before the answer to `join`, so either may be the first to name the
// character.
static void note_character(struct client_walk *walk, uint32_t character)
{
    if (walk->character == 0) {
        walk->character = character;
        print_joined(character, walk->session.json);
    }
}

static void handle_path(struct client_walk *walk, const struct wend_path *path)
{
    note_character(walk, path->character);
    if (!walk->has_printed_path || path->seq > walk->printed_seq) {
        print_path(path, walk->session.json);
        walk->has_printed_path = true;
        walk->printed_seq = path->seq;
        walk->arrival.type = path->point_count > 1 ? 0 : walk->arrival.type;
        walk->move_answered = walk->move_answered || path->reason == WEND_REASON_MOVE;
        walk->give_up_ms = path->point_count > 1 ? 0 : walk->give_up_ms;
    }
}

static int send_move(struct client_walk *walk, uint32_t character)
{
    struct wend_client *client = walk->session.client;
    note_character(walk, character);
    walk->retry_us = 0;
    const struct wend_path *spawn = wend_client_path(client, character);
    if (spawn && !walk->has_printed_path) {
        handle_path(walk, spawn);
    }
    // A character that the server has kept for this identity comes with the speed that it had.
    double speed = milli_to_number(walk->speed_mm_s);
    if (spawn && speed > 0 && spawn->speed != speed) {
        wend_client_set_speed(client, character, speed);
    }
    walk->move_request = wend_client_move(client, character, point_in_metres(walk->to));
    if (walk->move_request == 0) {
        return session_fail(&walk->session, wend_client_error(client));
    }
    return STILL_WALKING;
}

static int join(struct client_walk *walk)
{
    struct wend_point start = point_in_metres(walk->from);
    struct wend_join_options options = {
        .size = sizeof options,
        .start = walk->has_from ? &start : NULL,
        .radius = milli_to_number(walk->radius_mm),
        .speed = milli_to_number(walk->speed_mm_s),
    };
    if (wend_client_join(walk->session.client, &options) == 0) {
        return session_fail(&walk->session, wend_client_error(walk->session.client));
    }
    return STILL_WALKING;
}

static int handle_refusal(struct client_walk *walk, const struct wend_event *event)
{
    int64_t now_us = monotonic_us();
    int64_t timeout_ms =
        walk->session.timeout_ms ? walk->session.timeout_ms : SESSION_CLUSTER_TIMEOUT_MS;
    walk->refused_us = walk->refused_us ? walk->refused_us : now_us;
    if (event->refusal == WEND_REFUSAL_LOST || (event->refusal == WEND_REFUSAL_UNAVAILABLE &&
                                                (now_us - walk->refused_us) / 1000 < timeout_ms)) {
        walk->retry_us = now_us + RETRY_US;
        return STILL_WALKING;
    }
    session_fail(&walk->session, event->text);
    return event->refusal == WEND_REFUSAL_NO_START ? CLI_EXIT_NEGATIVE : CLI_EXIT_ERROR;
}

static int arrive(struct client_walk *walk)
{
    const struct wend_event arrival = walk->arrival;
    walk->arrival.type = 0;
    print_event(&arrival, NULL, walk->session.json);
    if (arrival.status == WEND_STATUS_REACHED) {
        return CLI_EXIT_OK;
    }
    if (walk->give_up_ms == 0) {
        walk->give_up_ms = arrival.time_ms + walk->wait_ms;
    }
    return walk->wait_ms > 0 ? STILL_WALKING : CLI_EXIT_NEGATIVE;
}

static int lose_character(struct client_walk *walk)
{
    return session_fail(
        &walk->session,
        walk->session.reconnecting
            ? "the server restarted, or was out of reach for too long. If it has --db and "
              "the token has an identity, the character is kept: walk again to go on"
            : "the server removed the character");
}

static int handle_event(struct client_walk *walk, const struct wend_event *event)
{
    struct wend_client *client = walk->session.client;
    bool is_own = event->character == walk->character || wend_client_owns(client, event->character);
    session_print_reconnection(&walk->session, event);
    if (event->type == WEND_EVENT_CLOSED) {
        return session_fail(&walk->session, event->text);
    }
    if (event->type == WEND_EVENT_REFUSED && event->request != 0) {
        return handle_refusal(walk, event);
    }
    if (event->type == WEND_EVENT_JOINED) {
        return send_move(walk, event->character);
    }
    if (event->type == WEND_EVENT_DONE && event->request == walk->move_request) {
        walk->move_answered = true;
    } else if (is_own && event->type == WEND_EVENT_PATH) {
        handle_path(walk, event->path);
    } else if (is_own && event->type == WEND_EVENT_COLLISION) {
        const struct wend_object *object = wend_client_object(client, event->object_id);
        print_event(event, object ? object->name : "", walk->session.json);
    } else if (is_own && event->type == WEND_EVENT_ARRIVED && walk->move_answered) {
        walk->arrival = *event;
    } else if (event->type == WEND_EVENT_HANDOFF) {
        print_event(event, NULL, walk->session.json);
    } else if (is_own && event->type == WEND_EVENT_CHARACTER_GONE) {
        return lose_character(walk);
    }
    return STILL_WALKING;
}

// Acts on what is due, once all events have been read and no hand-off is under way.
static int run_timers(struct client_walk *walk)
{
    int64_t time_ms = wend_client_time_ms(walk->session.client);
    if (walk->arrival.type == WEND_EVENT_ARRIVED) {
        return arrive(walk);
    }
    if (interrupted() || (walk->give_up_ms > 0 && time_ms >= walk->give_up_ms)) {
        return CLI_EXIT_NEGATIVE;
    }
    // A join that was lost may have been carried out, which shows once the session has resumed.
    if (walk->retry_us == 0 || monotonic_us() < walk->retry_us || walk->session.reconnecting) {
        return STILL_WALKING;
    }
    walk->retry_us = 0;
    return walk->character != 0 ? send_move(walk, walk->character) : join(walk);
}

static int run(struct client_walk *walk)
{
    int status = join(walk);
    while (status == STILL_WALKING) {
        const struct wend_event *event = session_next(&walk->session);
        if (event) {
            status = handle_event(walk, event);
        } else if (!wend_client_in_handoff(walk->session.client)) {
            status = run_timers(walk);
        }
    }
    return status;
}

int command_walk(int argc, char **argv)
{
    struct client_walk walk = {.session.command = "wend-client walk"};
    bool has_radius = false;
    const struct cli_option options[] = {
        ADDRESS_OPTION(&walk.session.address),
        {"--from", "P", "the start, as x,y,z or x,z (default: one of the world's spawns)",
         .point = &walk.from, .given = &walk.has_from},
        {"--to", "P", "the goal", .point = &walk.to, .required = true},
        {"--speed", "V", "in metres a second (default 4)", .milli = &walk.speed_mm_s, .min = 1,
         .max = MOTION_SPEED_LIMIT_MM_S},
        {"--radius", "R", "in metres, rounded up to one of the world's (default: its first)",
         .milli = &walk.radius_mm, .max = RADIUS_LIMIT_MM, .given = &has_radius},
        {"--wait", "S", "if cut off, wait this long for a way to open (default 0)",
         .milli = &walk.wait_ms},
        SESSION_OPTIONS(walk.session),
    };
    const struct cli_usage usage = {
        walk.session.command,
        "Joins, walks to the goal, reports collisions and prints each of its paths.\n"
        "Exits with 0 at the goal, and with 1 if it cannot get there.\n\n"
        "Example: wend-client walk 127.0.0.1:7450 --from 2,2 --to 18,18",
        options, COUNT_OF(options)};
    int status = 0;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    if (has_radius && walk.radius_mm == 0) {
        // 0 would ask for the world's first radius, which need not be its smallest.
        walk.radius_mm = 1;
    }
    catch_interrupts();
    session_open(&walk.session, WEND_ROLE_PLAYER);
    status = run(&walk);
    session_close(&walk.session);
    return status;
}
