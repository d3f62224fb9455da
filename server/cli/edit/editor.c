#include "cli/edit/editor.h"

#include "cli/check/reach_report.h"
#include "cli/edit/replace_file.h"
#include "load/file.h"
#include "load/load.h"
#include "load/load_limits.h"
#include "net/web/view_routes.h"
#include "shared/cli/files.h"

#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

static const char NEW_WORLD[] = "{\n"
                                "  \"wend\": 1,\n"
                                "  \"ground\": [\n"
                                "    {\"rect\": [0, 0, 40, 40]}\n"
                                "  ]\n"
                                "}\n";

struct world_editor {
    const char *path;
    const struct baking_options *baking;
    // The last valid text, and the world that was loaded from it.
    file_text text;
    struct world *world;
    struct view_routes view_routes;
};

// A hash of the file, by which a save detects that another program has changed it.
struct file_revision {
    char text[17];
};

static struct file_revision revision_of(const file_text *text)
{
    struct file_revision revision;
    snprintf(revision.text, sizeof revision.text, "%016" PRIx64,
             (uint64_t)XXH3_64bits(text->items, text->count));
    return revision;
}

static file_text copy_text(const char *text, size_t length)
{
    return (file_text){memory_copy(text, length, 1), length, length};
}

static bool read_saved(const char *path, file_text *text, struct error *error)
{
    if (!file_exists(path)) {
        *text = copy_text(NEW_WORLD, strlen(NEW_WORLD));
        return true;
    }
    return file_read_linked(path, text, error) || error_prefix(error, "%s", path);
}

// The loader accepts a bare level too, but that has no place for models and objects.
static bool check_is_world_file(const char *path, const file_text *text, struct error *error)
{
    json_t *document = file_parse_json(text, error);
    bool has_ground = json_object_get(document, "ground") != NULL;
    json_decref(document);
    return has_ground || error_set(error,
                                   "%s is a level, which the editor does not change; name it in "
                                   "the \"ground\" of a world file, and edit that",
                                   path);
}

static void free_world(struct world_editor *editor)
{
    nav_destroy(editor->view_routes.nav);
    world_destroy(editor->world);
    ARRAY_FREE(editor->text);
}

// Makes the text the current one if it is a valid world, and otherwise changes nothing.
static bool load_text(struct world_editor *editor, const file_text *text, struct error *error)
{
    if (editor->world && text->count == editor->text.count &&
        memcmp(text->items, editor->text.items, text->count) == 0) {
        return true;
    }
    const struct load_request request = {editor->path, text->items ? text->items : "", text->count,
                                         editor->baking};
    struct world *world = load_world_with(&request, error);
    if (!world || !check_is_world_file(editor->path, text, error)) {
        world_destroy(world);
        return false;
    }
    free_world(editor);
    editor->text = copy_text(text->items, text->count);
    editor->world = world;
    editor->view_routes.world = world;
    // The planner bakes only when a path is requested, and keeps unsaved worlds out of the cache.
    editor->view_routes.nav = nav_create(world, NULL);
    for (uint32_t i = 0; i < world->objects.count; i++) {
        if (world->objects.items[i].dynamic) {
            struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
            nav_put(editor->view_routes.nav, i, &obstacle);
        }
    }
    return true;
}

struct world_editor *editor_open(const char *path, const struct baking_options *baking,
                                 struct error *error)
{
    if (!file_exists(path) && !file_has_extension(path, ".json")) {
        error_set(error, "%s: there is no such file, and a new world's name ends in .json", path);
        return NULL;
    }
    struct world_editor *editor = memory_alloc(1, sizeof *editor);
    editor->path = path;
    editor->baking = baking;
    editor->view_routes.name = file_base_name(path);
    editor->view_routes.find_misses = reach_report_misses_json;
    file_text text = {0};
    bool opened = read_saved(path, &text, error) && load_text(editor, &text, error) &&
                  replace_file_check(path, error);
    ARRAY_FREE(text);
    if (!opened) {
        editor_destroy(editor);
        return NULL;
    }
    return editor;
}

void editor_destroy(struct world_editor *editor)
{
    if (editor) {
        free_world(editor);
        free(editor);
    }
}

static void reply_file(void *context, const struct http_request *request,
                       struct http_response *response)
{
    (void)request;
    struct world_editor *editor = context;
    file_text text = {0};
    struct error error;
    if (read_saved(editor->path, &text, &error) && load_text(editor, &text, &error)) {
        http_reply_json(response, json_pack("{s:s%, s:s}", "text", text.items, text.count,
                                            "revision", revision_of(&text).text));
    } else {
        http_reply_text(response, HTTP_UNPROCESSABLE, error.text);
    }
    ARRAY_FREE(text);
}

static file_text body_of(const struct http_request *request)
{
    return (file_text){request->body.items, request->body.count, request->body.count};
}

static void reply_try(void *context, const struct http_request *request,
                      struct http_response *response)
{
    file_text text = body_of(request);
    struct error error;
    if (load_text(context, &text, &error)) {
        http_reply_text(response, HTTP_OK, "valid");
    } else {
        http_reply_text(response, HTTP_UNPROCESSABLE, error.text);
    }
}

static bool is_saved_as(const char *path, const char *revision)
{
    file_text saved = {0};
    struct error ignored;
    bool same = revision && read_saved(path, &saved, &ignored) &&
                strcmp(revision_of(&saved).text, revision) == 0;
    ARRAY_FREE(saved);
    return same;
}

static void reply_save(void *context, const struct http_request *request,
                       struct http_response *response)
{
    struct world_editor *editor = context;
    file_text text = body_of(request);
    struct error error;
    // Force a reload, since a level file that the text names may have changed.
    editor->text.count = 0;
    if (!load_text(editor, &text, &error)) {
        http_reply_text(response, HTTP_UNPROCESSABLE, error.text);
    } else if (!http_argument(request, "overwrite") &&
               !is_saved_as(editor->path, http_argument(request, "revision"))) {
        http_reply_text(response, HTTP_CONFLICT, "the file has changed since this page read it");
    } else if (!replace_file(editor->path, text.items, text.count, &error)) {
        http_reply_text(response, HTTP_FAILED, error.text);
    } else {
        http_reply_json(response, json_pack("{s:s}", "revision", revision_of(&text).text));
    }
}

void editor_add_routes(struct world_editor *editor, struct http *http)
{
    const struct http_route routes[] = {
        {"/edit/file", reply_file, editor, 0, .min_trust = TRUST_LOCAL},
        {"/edit/try", reply_try, editor, LOAD_FILE_LIMIT_BYTES, .min_trust = TRUST_LOCAL},
        {"/edit/save", reply_save, editor, LOAD_FILE_LIMIT_BYTES, .min_trust = TRUST_LOCAL},
    };
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        http_add_route(http, routes[i]);
    }
    view_routes_add(http, &editor->view_routes);
}
