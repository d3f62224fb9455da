#include "cli/edit/editor.h"

#include "cli/edit/replace_file.h"
#include "load/file.h"
#include "load/load.h"
#include "load/load_limits.h"
#include "load/memo.h"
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

struct digest {
    char text[17];
};

struct world_editor {
    const char *path;
    const struct baking_options *baking;
    // This stands for the file's full path, so it is the same after a restart.
    struct digest file_id;
    struct load_memo memo;
    // While `view_routes` has a world, this is the text from which it was loaded.
    file_text text;
    struct view_routes view_routes;
};

static struct digest digest_of(const char *bytes, size_t count)
{
    struct digest digest;
    snprintf(digest.text, sizeof digest.text, "%016" PRIx64, (uint64_t)XXH3_64bits(bytes, count));
    return digest;
}

// A save tells by the revision that another program has changed the file.
static struct digest revision_of(const file_text *text)
{
    return digest_of(text->items, text->count);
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
static bool check_is_world_file(const struct world_editor *editor, const file_text *text,
                                struct error *error)
{
    json_t *document = file_parse_json(text, error);
    bool has_ground = json_object_get(document, "ground") != NULL;
    json_decref(document);
    if (has_ground) {
        return true;
    }
    const struct load_request request = {editor->path, text->items, text->count, editor->baking};
    struct world *level = load_world_with(&request, error);
    if (level) {
        error_set(error,
                  "%s is a level, which the editor does not change; name it in the \"ground\" of "
                  "a world file, and edit that",
                  editor->path);
    }
    world_destroy(level);
    return false;
}

static void forget_world(struct world_editor *editor)
{
    nav_destroy(editor->view_routes.nav);
    editor->view_routes.nav = NULL;
    editor->view_routes.world = NULL;
    ARRAY_FREE(editor->text);
}

// Gives `view_routes` the world of a text, if that is valid.
static bool load_text(struct world_editor *editor, const char *text, size_t length,
                      struct error *error)
{
    if (editor->view_routes.world && length == editor->text.count &&
        memcmp(text, editor->text.items, length) == 0) {
        return true;
    }
    forget_world(editor);
    const struct load_request request = {editor->path, text, length, editor->baking};
    editor->view_routes.world = load_world_again(&request, &editor->memo, error);
    editor->text = copy_text(text, length);
    return editor->view_routes.world != NULL;
}

// Reads the world file and all the files that it names. The caller frees `text`.
static bool load_saved(struct world_editor *editor, file_text *text, struct error *error)
{
    return read_saved(editor->path, text, error) && check_is_world_file(editor, text, error) &&
           load_text(editor, text->items, text->count, error);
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
    char *full_path = replace_file_target(path);
    editor->file_id = digest_of(full_path, strlen(full_path));
    free(full_path);
    file_text text = {0};
    bool opened = load_saved(editor, &text, error) && replace_file_check(path, error);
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
        forget_world(editor);
        load_memo_finish(&editor->memo);
        free(editor);
    }
}

static void reply_file(void *context, const struct http_request *request,
                       struct http_response *response)
{
    (void)request;
    struct world_editor *editor = context;
    // A page that opens the file sees the level files as they are now.
    forget_world(editor);
    load_memo_finish(&editor->memo);
    file_text text = {0};
    struct error error;
    if (load_saved(editor, &text, &error)) {
        http_reply_json(response,
                        json_pack("{s:s%, s:s, s:s}", "text", text.items, text.count, "revision",
                                  revision_of(&text).text, "file", editor->file_id.text));
    } else {
        http_reply_text(response, HTTP_UNPROCESSABLE, error.text);
    }
    ARRAY_FREE(text);
}

static bool has_argument(const struct http_request *request, const char *name, struct digest value)
{
    const char *text = http_argument(request, name);
    return text && strcmp(text, value.text) == 0;
}

// Loads the draft in a request's body. Responds and returns false if the page has another file
// open, or if the draft is invalid.
static bool load_draft(struct world_editor *editor, const struct http_request *request,
                       struct http_response *response)
{
    struct error error;
    if (!has_argument(request, "file", editor->file_id)) {
        error_set(&error, "The server at this address now edits another file, %s.", editor->path);
        http_reply_text(response, HTTP_NOT_FOUND, error.text);
        return false;
    }
    if (!load_text(editor, request->body.items, request->body.count, &error)) {
        http_reply_text(response, HTTP_UNPROCESSABLE, error.text);
        return false;
    }
    return true;
}

// The planner bakes only when a path is requested, and keeps unsaved worlds out of the cache.
static void create_planner(struct view_routes *view_routes)
{
    const struct world *world = view_routes->world;
    view_routes->nav = nav_create(world, NULL);
    for (uint32_t i = 0; i < world->objects.count; i++) {
        if (world->objects.items[i].dynamic) {
            struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
            nav_put(view_routes->nav, i, &obstacle);
        }
    }
}

static void reply_level(void *context, const struct http_request *request,
                        struct http_response *response)
{
    struct world_editor *editor = context;
    if (load_draft(editor, request, response)) {
        view_reply_level(&editor->view_routes, request, response);
    }
}

static void reply_ground(void *context, const struct http_request *request,
                         struct http_response *response)
{
    struct world_editor *editor = context;
    if (load_draft(editor, request, response)) {
        view_reply_ground(&editor->view_routes, request, response);
    }
}

static void reply_path(void *context, const struct http_request *request,
                       struct http_response *response)
{
    struct world_editor *editor = context;
    if (load_draft(editor, request, response)) {
        if (!editor->view_routes.nav) {
            create_planner(&editor->view_routes);
        }
        view_reply_explanation(&editor->view_routes, request, response);
    }
}

// A file that cannot be read has the revision of an empty one.
static struct digest saved_revision(const char *path)
{
    file_text saved = {0};
    struct error ignored;
    bool is_read = read_saved(path, &saved, &ignored);
    struct digest revision = digest_of(saved.items, is_read ? saved.count : 0);
    ARRAY_FREE(saved);
    return revision;
}

// A conflict gives the file's revision, with which the page may then overwrite it.
static void reply_save(void *context, const struct http_request *request,
                       struct http_response *response)
{
    struct world_editor *editor = context;
    if (!load_draft(editor, request, response)) {
        return;
    }
    struct digest before = saved_revision(editor->path);
    struct digest after = revision_of(&editor->text);
    struct error error;
    // A page that missed the answer to a save sends the same text again.
    if (!has_argument(request, "revision", before) && strcmp(before.text, after.text) != 0) {
        http_reply_text(response, HTTP_CONFLICT, before.text);
    } else if (!replace_file(editor->path, editor->text.items, editor->text.count, &error)) {
        http_reply_text(response, HTTP_FAILED, error.text);
    } else {
        http_reply_text(response, HTTP_OK, after.text);
    }
}

// The copy lies beside the file, so that it finds the same level files. The caller frees the path.
static char *free_copy_path(const char *path)
{
    size_t stem = strlen(path) - (file_has_extension(path, ".json") ? strlen(".json") : 0);
    size_t size = stem + sizeof "-copy-4294967295.json";
    char *copy = memory_alloc(size, 1);
    uint32_t number = 1;
    do {
        snprintf(copy, size, "%.*s-copy-%" PRIu32 ".json", (int)stem, path, number++);
    } while (file_exists(copy));
    return copy;
}

static void reply_copy(void *context, const struct http_request *request,
                       struct http_response *response)
{
    struct world_editor *editor = context;
    if (!load_draft(editor, request, response)) {
        return;
    }
    char *copy = free_copy_path(editor->path);
    struct error error;
    if (replace_file(copy, editor->text.items, editor->text.count, &error)) {
        http_reply_text(response, HTTP_OK, file_base_name(copy));
    } else {
        http_reply_text(response, HTTP_FAILED, error.text);
    }
    free(copy);
}

void editor_add_routes(struct world_editor *editor, struct http *http)
{
    const struct http_route routes[] = {
        {"/edit/file", reply_file, editor, 0, .min_trust = TRUST_LOCAL},
        {"/edit/level", reply_level, editor, LOAD_FILE_LIMIT_BYTES, .min_trust = TRUST_LOCAL},
        {"/edit/ground", reply_ground, editor, LOAD_FILE_LIMIT_BYTES, .min_trust = TRUST_LOCAL},
        {"/edit/path", reply_path, editor, LOAD_FILE_LIMIT_BYTES, .min_trust = TRUST_LOCAL},
        {"/edit/save", reply_save, editor, LOAD_FILE_LIMIT_BYTES, .min_trust = TRUST_LOCAL},
        {"/edit/copy", reply_copy, editor, LOAD_FILE_LIMIT_BYTES, .min_trust = TRUST_LOCAL},
    };
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        http_add_route(http, routes[i]);
    }
}
