// `wend-client script`: carries out a command from each line of standard input, answers it, and
// prints the world's events meanwhile. Any language can so host or play a game over a pipe.
#include "client/cli/commands.h"
#include "client/cli/input.h"
#include "client/cli/line_request.h"
#include "client/json/json.h"
#include "client/monotonic.h"
#include "shared/base/text.h"
#include "shared/base/time_units.h"
#include "shared/cli/lines.h"
#include "shared/cli/output.h"
#include "shared/cli/suggest.h"

#include <string.h>

enum {
    // The client's clock may be this far behind the server's, and a round trip more.
    CLOCK_SKEW_MS = 100
};

struct client_script {
    struct client_session session;
    // The character that a player last joined as. Its commands need not name it.
    uint32_t usual_character;
};

// How a line turned out. It is a refusal unless it is `ok`.
struct script_answer {
    bool ok;
    enum wend_refusal refusal;
    struct error cause;
    // The character that was created, or 0.
    uint32_t character;
    // These answer `where`.
    bool has_place;
    struct wend_point at;
    double yaw;
    int64_t time_ms;
};

static json_t *json_answer(size_t line, const struct script_answer *answer)
{
    json_t *json =
        json_pack("{ss sI sb}", "event", "answer", "line", (json_int_t)line, "ok", answer->ok);
    if (!answer->ok) {
        json_object_set_new(json, "refusal", json_string(wend_refusal_name(answer->refusal)));
        json_object_set_new(json, "text", json_string(answer->cause.text));
    } else if (answer->has_place) {
        json_object_set_new(json, "at", json_point(answer->at));
        json_object_set_new(json, "yaw", output_number(answer->yaw));
        json_object_set_new(json, "time_ms", json_integer(answer->time_ms));
    } else if (answer->character != 0) {
        json_object_set_new(json, "character", json_integer(answer->character));
    }
    return json;
}

static void print_answer(const struct client_session *session, size_t line,
                         struct script_answer *answer)
{
    // The cause may quote any bytes of the line.
    text_make_printable(answer->cause.text);
    if (session->json) {
        output_line(json_answer(line, answer));
        return;
    }
    printf("line %zu: ", line);
    if (!answer->ok) {
        printf("refused (%s): %s\n", wend_refusal_name(answer->refusal), answer->cause.text);
    } else if (answer->has_place) {
        printf("at %s, yaw %g\n", point_text(in_millimetres(answer->at)).text, answer->yaw);
    } else if (answer->character != 0) {
        printf("joined as character %u\n", answer->character);
    } else {
        puts("done");
    }
    fflush(stdout);
}

static void pause_for(struct client_session *session, int64_t duration_ms)
{
    int64_t until_us = monotonic_us() + duration_ms * US_PER_MS;
    for (session_poll(session); !session_is_over(session) && monotonic_us() < until_us;
         session_poll(session)) {
        int64_t left_ms = (until_us - monotonic_us()) / US_PER_MS + 1;
        wend_client_wait(session->client, (int32_t)clamp_i64(left_ms, 0, SESSION_WAIT_MS));
    }
}

static void run_wait(struct client_session *session, struct field wait,
                     struct script_answer *answer)
{
    bool is_object = json_is_object(wait.value);
    int32_t duration_ms = 0;
    answer->ok =
        (!is_object || field_object(wait, WORDS("seconds"))) &&
        field_milli(is_object ? field_key(&wait, "seconds") : wait, 0, INT32_MAX, &duration_ms);
    if (answer->ok) {
        pause_for(session, duration_ms);
        answer->ok = !session_is_over(session);
    }
}

static void run_where(struct client_script *script, struct field where,
                      struct script_answer *answer)
{
    struct wend_client *client = script->session.client;
    uint32_t character = 0;
    if (!command_read_character(where, WORDS("character"), script->usual_character, &character)) {
        return;
    }
    // A path that has just begun on the server, such as a teleport, may lie ahead of this clock.
    const struct wend_path *newest = wend_client_path(client, character);
    int64_t ahead_ms = newest ? newest->start_ms - wend_client_time_ms(client) : 0;
    if (ahead_ms > 0 && ahead_ms <= CLOCK_SKEW_MS + llround(wend_client_round_trip_ms(client))) {
        pause_for(&script->session, ahead_ms + 1);
    }
    answer->time_ms = wend_client_time_ms(client);
    answer->has_place = wend_client_where(client, character, &answer->at, &answer->yaw);
    answer->refusal = WEND_REFUSAL_NOT_FOUND;
    answer->ok =
        answer->has_place || error_set(&answer->cause, "character %u is not in view", character);
}

// A `request` of 0 was never sent, and the answer already has its cause.
static void await_answer(struct client_script *script, uint32_t request,
                         struct script_answer *answer)
{
    const struct wend_event *event = request ? session_await(&script->session, request) : NULL;
    if (event && event->type == WEND_EVENT_REFUSED) {
        answer->refusal = event->refusal;
        error_set(&answer->cause, "%s", event->text);
    } else if (event) {
        answer->ok = true;
        answer->character = event->character;
    }
    if (answer->character != 0 && script->session.granted_role == WEND_ROLE_PLAYER) {
        script->usual_character = answer->character;
    }
}

static bool is_edit(const char *key)
{
    struct error ignored;
    int index = 0;
    return suggest_find("key", key, WORDS(EDIT_LINE_KEYS), &index, &ignored);
}

static void run_command(struct client_script *script, struct field line,
                        struct script_answer *answer)
{
    struct wend_client *client = script->session.client;
    if (!field_object(line, WORDS(COMMAND_LINE_KEYS, "where", "wait", EDIT_LINE_KEYS))) {
        return;
    }
    if (json_object_size(line.value) != 1) {
        field_fail(line, "a line has exactly one command, such as {\"stop\": {\"character\": 7}}");
        return;
    }
    struct field command = field_key(&line, json_object_iter_key(json_object_iter(line.value)));
    if (strcmp(command.key, "wait") == 0) {
        run_wait(&script->session, command, answer);
    } else if (strcmp(command.key, "where") == 0) {
        run_where(script, command, answer);
    } else if (is_edit(command.key)) {
        struct edit_line edit;
        uint32_t request =
            edit_line_read(line, &edit) ? request_edit(client, &edit, line.error) : 0;
        edit_line_finish(&edit);
        await_answer(script, request, answer);
    } else {
        await_answer(script, request_command(client, command, script->usual_character), answer);
    }
}

static void run_line(struct client_script *script, const struct lines *lines,
                     struct script_answer *answer)
{
    json_t *value =
        field_parse(lines->text.items, lines->text.count, lines->number, &answer->cause);
    if (value) {
        run_command(script, field_root(value, &answer->cause), answer);
        json_decref(value);
    }
}

// Returns false only if standard input cannot be read.
static bool run_input(struct client_script *script, struct lines *lines, struct error *error)
{
    struct client_session *session = &script->session;
    for (;;) {
        struct script_answer answer = {.refusal = WEND_REFUSAL_INVALID};
        bool is_readable = lines_next_filled(lines, &answer.cause);
        if (!is_readable && !lines->failed) {
            return true;
        }
        if (!is_readable && !lines_skip_failed(lines)) {
            return error_set(error, "standard input: %s", answer.cause.text);
        }
        if (!session_await_view(session)) {
            return true;
        }
        if (is_readable) {
            run_line(script, lines, &answer);
        }
        if (!answer.ok && session_is_over(session)) {
            answer.refusal = WEND_REFUSAL_LOST;
            error_set(&answer.cause, "the session ended before the answer came");
        }
        print_answer(session, lines->number, &answer);
    }
}

static int run(struct client_script *script)
{
    struct client_session *session = &script->session;
    struct lines lines = {.stream = input_open(session)};
    struct error error;
    bool ok = !session_await_view(session) || run_input(script, &lines, &error);
    fclose(lines.stream);
    lines_finish(&lines);
    // A client that ends between two nodes would leave its characters behind.
    while (!session_is_over(session) && wend_client_in_handoff(session->client)) {
        pause_for(session, SESSION_WAIT_MS);
    }
    if (session->closed) {
        return session_fail(session, wend_client_error(session->client));
    }
    return ok ? CLI_EXIT_OK : output_failure(session->command, &error);
}

int command_script(int argc, char **argv)
{
    struct client_script script = {.session = {"wend-client script", .prints_events = true}};
    int role = WEND_ROLE_HOST;
    const struct cli_option options[] = {
        ADDRESS_OPTION(&script.session.address),
        {"--role", "ROLE", "player, spectator or host (default host)", .choice = &role,
         .choices = WORDS("player", "spectator", "host")},
        SESSION_OPTIONS(script.session),
    };
    const struct cli_usage usage = {
        script.session.command,
        "Carries out commands from standard input, one JSON object a line, and answers each.\n"
        "It prints events as they come, and a refusal does not end it. The commands are join,\n"
        "move, steer, stop, speed, teleport, leave, follow, face, limit, push, set, send, where\n"
        "and wait, and the lines of `wend-client edit`.\n\n"
        "Example: echo '{\"join\": {\"at\": [2, 2], \"data\": \"orc\"}}' | wend-client script "
        "localhost",
        options, COUNT_OF(options)};
    int status = 0;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    catch_interrupts();
    session_open(&script.session, (enum wend_role)role);
    status = run(&script);
    session_close(&script.session);
    return status;
}
