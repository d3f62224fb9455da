// `wend edit`: serves the graph editor for one world file, to this machine alone.
#include "cli/commands.h"
#include "cli/common/bake.h"
#include "cli/edit/editor.h"
#include "net/ops/port.h"
#include "net/web/pages.h"
#include "shared/cli/options.h"
#include "shared/cli/output.h"

#include <signal.h>

static const char COMMAND[] = "wend edit";
static const char ADDRESS[] = "127.0.0.1";
static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};

enum {
    // This differs from a server's HTTP port, since people often run both.
    DEFAULT_PORT = 7452,
};

static void on_signal(uv_signal_t *handle, int number)
{
    (void)number;
    uv_stop(handle->loop);
}

static void announce(const char *path, int port, bool json)
{
    if (json) {
        output_line(json_pack("{s:s, s:i}", "event", "ready", "http_port", port));
        return;
    }
    fputs("Edit ", stdout);
    output_plain(stdout, path);
    printf(" at http://%s:%d/ and press Ctrl-C here when you have saved.\n", ADDRESS, port);
    fflush(stdout);
}

static bool serve(struct world_editor *editor, const char *path, uint16_t port, bool json,
                  struct error *error)
{
    uv_loop_t loop;
    int failure = uv_loop_init(&loop);
    if (failure) {
        return error_set(error, "cannot start the event loop: %s", uv_strerror(failure));
    }
    uv_signal_t signals[COUNT_OF(STOP_SIGNALS)];
    struct http *http = http_create(&loop, (struct http_options){ADDRESS, .port = port}, error);
    bool listens = http != NULL;
    if (listens) {
        pages_add_routes(http, PAGE_EDITOR);
        editor_add_routes(editor, http);
        signal(SIGPIPE, SIG_IGN);
        for (size_t i = 0; i < COUNT_OF(signals); i++) {
            uv_signal_init(&loop, &signals[i]);
            uv_signal_start(&signals[i], on_signal, STOP_SIGNALS[i]);
        }
        announce(path, http_port(http), json);
        uv_run(&loop, UV_RUN_DEFAULT);
        for (size_t i = 0; i < COUNT_OF(signals); i++) {
            uv_close((uv_handle_t *)&signals[i], NULL);
        }
        http_destroy(http);
    }
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return listens;
}

int command_edit(int argc, char **argv)
{
    const char *path = NULL;
    int32_t port = DEFAULT_PORT;
    bool port_given = false;
    bool json = false;
    const struct cli_option options[] = {
        {"WORLD", .help = "a world file, or a new one", .text = &path, .required = true},
        {"--http-port", "N", "0 picks a free one (default 7452, if it is free)", .integer = &port,
         .max = UINT16_MAX, .given = &port_given},
        {"--json", .help = "print JSON Lines", .flag = &json},
    };
    struct cli_usage usage = {COMMAND,
                              "Edits a world's objects and graphs in a browser.\n\n"
                              "Example: wend edit town.json",
                              options, COUNT_OF(options)};
    int status = CLI_EXIT_OK;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    struct error error;
    if (!pages_are_built()) {
        error_set(&error, "this wend was built without the viewer, of which the editor is part "
                          "(-Dviewer=enabled)");
        return output_failure(COMMAND, &error);
    }
    if (!port_given && !port_is_free(ADDRESS, DEFAULT_PORT, SOCK_STREAM, &error)) {
        port = 0;
    }
    struct bake bake;
    bake_init(&bake);
    struct world_editor *editor = editor_open(path, &bake.options.baking, &error);
    if (!editor || !serve(editor, path, (uint16_t)port, json, &error)) {
        status = output_failure(COMMAND, &error);
    }
    editor_destroy(editor);
    bake_finish(&bake);
    return status;
}
