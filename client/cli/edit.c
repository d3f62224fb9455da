// `wend-client edit`: applies edits from standard input, one at a time, and stops at the first that
// fails. Input may pause for as long as it likes, so a second thread keeps the connection alive
// while this one waits for a line.
#include "client/cli/commands.h"
#include "client/cli/session.h"
#include "client/monotonic.h"
#include "shared/cli/edit_line.h"
#include "shared/cli/lines.h"
#include "shared/cli/output.h"

#include <pthread.h>
#include <string.h>

enum {
    KEEP_ALIVE_MS = 20
};

struct client_edit {
    struct client_session session;
    // The lock guards the client and `finished`.
    pthread_mutex_t lock;
    bool finished;
};

static void *keep_alive(void *context)
{
    struct client_edit *editor = context;
    bool finished = false;
    while (!finished) {
        monotonic_sleep_ms(KEEP_ALIVE_MS);
        pthread_mutex_lock(&editor->lock);
        wend_client_poll(editor->session.client);
        while (wend_client_next_event(editor->session.client)) {
            // No answer is awaited between edits, and a closed client keeps its cause.
        }
        finished = editor->finished;
        pthread_mutex_unlock(&editor->lock);
    }
    return NULL;
}

static struct wend_shape shape_in_metres(const struct shape *shape, struct wend_point *outline)
{
    static const enum wend_shape_kind kinds[] = {
        [SHAPE_BOX] = WEND_SHAPE_BOX,
        [SHAPE_CYLINDER] = WEND_SHAPE_CYLINDER,
        [SHAPE_OUTLINE] = WEND_SHAPE_OUTLINE,
    };
    for (size_t i = 0; i < shape->outline.count; i++) {
        outline[i] = point_in_metres(at_height(shape->outline.items[i], 0));
    }
    return (struct wend_shape){kinds[shape->kind], point_in_metres(shape->size_mm), outline,
                               shape->outline.count};
}

static uint32_t send_put(struct wend_client *client, const struct edit_line *edit)
{
    struct wend_point outline[SHAPE_POINT_LIMIT];
    struct wend_shape shape = {0};
    if (edit->shape) {
        shape = shape_in_metres(edit->shape, outline);
    }
    struct wend_point *patrol = memory_alloc(edit->patrol.count, sizeof *patrol);
    for (size_t i = 0; i < edit->patrol.count; i++) {
        patrol[i] = point_in_metres(edit->patrol.items[i]);
    }
    struct wend_point at = point_in_metres(edit->at);
    double yaw = milli_to_number(edit->yaw_mdeg);
    struct wend_data data = {edit->data, edit->data ? strlen(edit->data) : 0};
    struct wend_put put = {
        .size = sizeof put,
        .name = edit->id,
        .model = edit->model,
        .shape = edit->shape ? &shape : NULL,
        .at = edit->has_at ? &at : NULL,
        .yaw = edit->has_yaw ? &yaw : NULL,
        .patrol = edit->has_patrol ? patrol : NULL,
        .patrol_count = edit->patrol.count,
        .patrol_speed = milli_to_number(edit->patrol_speed_mm_s),
        .data = edit->data ? &data : NULL,
        .sensor = edit->has_sensor ? &edit->sensor : NULL,
        .lock = edit->has_lock ? &edit->lock : NULL,
        .layer = edit->has_layer ? &edit->layer : NULL,
    };
    uint32_t request = wend_client_put(client, &put);
    free(patrol);
    return request;
}

static uint32_t send_edit(struct wend_client *client, const struct edit_line *edit)
{
    if (edit->kind == EDIT_LINE_PUT) {
        return send_put(client, edit);
    }
    if (edit->kind == EDIT_LINE_REMOVE) {
        return wend_client_remove(client, edit->id);
    }
    if (edit->kind == EDIT_LINE_CELLS) {
        return wend_client_paint(client, point_in_metres(at_height(edit->area.min, 0)),
                                 point_in_metres(at_height(edit->area.max, 0)),
                                 milli_to_number(edit->cost));
    }
    return wend_client_set_edge(client, edit->id, (uint32_t)edit->edge_index, edit->passable);
}

// Waits for an event of a type that answers `request`. With a `request` of 0, it waits for one that
// answers nothing.
static bool await(struct client_session *session, enum wend_event_type type, uint32_t request,
                  struct error *error)
{
    for (;;) {
        const struct wend_event *event = session_next(session);
        if (!event) {
            continue;
        }
        if (event->type == type && event->request == request) {
            return true;
        }
        if (event->type == WEND_EVENT_CLOSED || (request != 0 && event->request == request)) {
            return error_set(error, "%s", event->text ? event->text : "an unexpected answer");
        }
    }
}

static bool apply(struct client_session *session, const struct edit_line *edit, struct error *error)
{
    uint32_t request = send_edit(session->client, edit);
    if (request == 0) {
        return error_set(error, "%s", wend_client_error(session->client));
    }
    return await(session, WEND_EVENT_DONE, request, error);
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

static bool apply_line(struct client_edit *editor, const struct lines *lines, struct error *error)
{
    json_t *value = field_parse(lines->text.items, lines->text.count, lines->number, error);
    if (!value) {
        return false;
    }
    struct edit_line edit;
    pthread_mutex_lock(&editor->lock);
    bool ok =
        edit_line_read(field_root(value, error), &edit) && apply(&editor->session, &edit, error);
    pthread_mutex_unlock(&editor->lock);
    if (ok) {
        print_applied(&editor->session, lines->number, edit.id);
    }
    edit_line_finish(&edit);
    json_decref(value);
    return ok || error_prefix(error, "line %zu", lines->number);
}

static bool apply_input(struct client_edit *editor, struct error *error)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, keep_alive, editor) != 0) {
        return error_set(error, "cannot start a thread");
    }
    struct lines lines = {.stream = stdin};
    bool ok = true;
    while (ok && lines_next_filled(&lines, error)) {
        ok = apply_line(editor, &lines, error);
    }
    ok = ok && !lines.failed;
    lines_finish(&lines);
    pthread_mutex_lock(&editor->lock);
    editor->finished = true;
    pthread_mutex_unlock(&editor->lock);
    pthread_join(thread, NULL);
    return ok || error_prefix(error, "standard input");
}

int command_edit(int argc, char **argv)
{
    struct client_edit editor = {.session.command = "wend-client edit",
                                 .lock = PTHREAD_MUTEX_INITIALIZER};
    const struct cli_option options[] = {
        ADDRESS_OPTION(&editor.session.address),
        SESSION_OPTIONS(editor.session),
    };
    const struct cli_usage usage = {
        editor.session.command,
        "Applies edits from standard input, one JSON object a line, and waits until the server\n"
        "has acknowledged each. It stops at the first that fails.\n\n"
        "Example: echo '{\"put\": {\"id\": \"box\", \"box\": [2, 1, 2], \"at\": [8, 5]}}' | "
        "wend-client edit localhost",
        options, COUNT_OF(options)};
    int status = 0;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    session_open(&editor.session, WEND_ROLE_HOST);
    struct error error;
    bool ok = await(&editor.session, WEND_EVENT_READY, 0, &error) && apply_input(&editor, &error);
    wend_client_destroy(editor.session.client);
    return ok ? CLI_EXIT_OK : output_failure(usage.name, &error);
}
