// `wend-client edit`: applies edits from standard input, one at a time, and stops at the first that
// fails.
#include "client/cli/commands.h"
#include "client/cli/input.h"
#include "client/cli/line_request.h"
#include "shared/cli/lines.h"
#include "shared/cli/output.h"

static bool apply(struct client_session *session, const struct edit_line *edit, struct error *error)
{
    uint32_t request = request_edit(session->client, edit, error);
    if (request == 0) {
        return false;
    }
    const struct wend_event *answer = session_await(session, request);
    if (!answer) {
        return error_set(error, "%s", wend_client_error(session->client));
    }
    return answer->type != WEND_EVENT_REFUSED || error_set(error, "%s", answer->text);
}

// A repaint has no id.
static void print_applied(const struct client_session *session, size_t line, const char *id)
{
    if (session->json) {
        output_line(
            json_pack("{ss sI ss*}", "event", "applied", "line", (json_int_t)line, "id", id));
    } else if (!id) {
        printf("line %zu: applied\n", line);
        fflush(stdout);
    } else {
        printf("line %zu: applied to \"", line);
        output_plain(stdout, id);
        puts("\"");
        fflush(stdout);
    }
}

static bool apply_line(struct client_session *session, const struct lines *lines,
                       struct error *error)
{
    json_t *value = field_parse(lines->text.items, lines->text.count, lines->number, error);
    if (!value) {
        return false;
    }
    struct edit_line edit;
    bool ok = edit_line_read(field_root(value, error), &edit) && apply(session, &edit, error);
    if (ok) {
        print_applied(session, lines->number, edit.id);
    }
    edit_line_finish(&edit);
    json_decref(value);
    return ok || error_prefix(error, "line %zu", lines->number);
}

static bool apply_input(struct client_session *session, struct error *error)
{
    struct lines lines = {.stream = input_open(session)};
    bool ok = true;
    while (ok && lines_next_filled(&lines, error)) {
        ok = apply_line(session, &lines, error);
    }
    ok = ok && !lines.failed;
    lines_finish(&lines);
    fclose(lines.stream);
    return ok || error_prefix(error, "standard input");
}

int command_edit(int argc, char **argv)
{
    struct client_session session = {.command = "wend-client edit"};
    const struct cli_option options[] = {
        ADDRESS_OPTION(&session.address),
        SESSION_OPTIONS(session),
    };
    const struct cli_usage usage = {
        session.command,
        "Applies edits from standard input, one JSON object a line, and waits until the server\n"
        "has acknowledged each. It stops at the first that fails.\n\n"
        "Example: echo '{\"put\": {\"id\": \"box\", \"box\": [2, 1, 2], \"at\": [8, 5]}}' | "
        "wend-client edit localhost",
        options, COUNT_OF(options)};
    int status = 0;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    session_open(&session, WEND_ROLE_HOST);
    struct error error;
    bool ok = session_await_view(&session)
                  ? apply_input(&session, &error)
                  : error_set(&error, "%s", wend_client_error(session.client));
    session_close(&session);
    return ok ? CLI_EXIT_OK : output_failure(usage.name, &error);
}
