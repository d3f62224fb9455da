// realpath and the sticky bit belong to the X/Open part of POSIX.
#define _XOPEN_SOURCE 700 // NOLINT: the C library chooses this name.
#include "load/tiled/project_file.h"

#include "load/load_limits.h"
#include "load/tiled/document.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

enum {
    // Subfolders are searched in the map's own folder, and in this many folders above it.
    SUBFOLDER_SEARCH_HEIGHT = 2,
};

// Every path of a folder in this file ends with a slash.
struct project_search {
    const struct level_file *level;
    struct json_budget *budget;
    const char *map_folder;
    // The search has come up from this folder, whose own files it has read.
    const char *searched_folder;
    size_t file_count;
    struct project_file best;
    bool best_lists_map;
    // This is the path of a project that fits as well as the best, but has other classes.
    char *rival;
};

void project_file_finish(struct project_file *file)
{
    free(file->path);
    json_decref(file->document);
    *file = (struct project_file){0};
}

static char *join(const char *first, const char *second, const char *third)
{
    size_t size = strlen(first) + strlen(second) + strlen(third) + 1;
    char *joined = memory_alloc(size, 1);
    snprintf(joined, size, "%s%s%s", first, second, third);
    return joined;
}

// Returns the absolute path of a folder that the file `base` names, or NULL if there is none.
static char *real_folder(const char *base, const char *relative)
{
    char *path = file_resolve(base, relative[0] ? relative : ".");
    char *real = realpath(path, NULL);
    char *folder = real ? join(real, real[1] ? "/" : "", "") : NULL;
    free(real);
    free(path);
    return folder;
}

static bool lists_map(const struct project_search *search, const struct project_file *file)
{
    const json_t *folders = json_object_get(file->document, "folders");
    bool listed = false;
    for (size_t i = 0; !listed && i < json_array_size(folders); i++) {
        const char *relative = json_string_value(json_array_get(folders, i));
        char *folder = relative ? real_folder(file->path, relative) : NULL;
        listed = folder && strncmp(search->map_folder, folder, strlen(folder)) == 0;
        free(folder);
    }
    return listed;
}

static bool load(const char *path, struct json_budget *budget, struct project_file *file,
                 struct error *error)
{
    file->path = memory_copy_text(path);
    file->document = document_load(path, budget, error);
    return file->document &&
           ((json_is_object(file->document) && !json_object_get(file->document, "type")) ||
            error_set(error, "%s is not a Tiled project", path));
}

static bool have_same_classes(const json_t *a, const json_t *b)
{
    const json_t *types = json_object_get(a, "propertyTypes");
    const json_t *others = json_object_get(b, "propertyTypes");
    return (types == others || json_equal(types, others)) &&
           strcmp(node_text(a, "objectTypesFile"), node_text(b, "objectTypesFile")) == 0;
}

// A project in a subfolder counts only if it lists the map, so a broken one is passed over.
static bool consider(struct project_search *search, const char *path, bool in_subfolder)
{
    struct error *error = search->level->error;
    if (++search->file_count > LOAD_PROJECT_FILE_LIMIT) {
        return error_set(error, "over %d Tiled projects lie near the map", LOAD_PROJECT_FILE_LIMIT);
    }
    struct project_file file = {0};
    bool loaded = load(path, search->budget, &file, error);
    bool listed = loaded && lists_map(search, &file);
    bool counts = loaded && (listed || !in_subfolder);
    if (!loaded && in_subfolder) {
        level_warn(search->level, "a project near the map is ignored: %s", error->text);
    } else if (counts && (!search->best.document || (listed && !search->best_lists_map))) {
        project_file_finish(&search->best);
        free(search->rival);
        search->rival = NULL;
        search->best = file;
        search->best_lists_map = listed;
        return true;
    } else if (counts && listed == search->best_lists_map && !search->rival &&
               !have_same_classes(file.document, search->best.document)) {
        search->rival = memory_copy_text(path);
    }
    project_file_finish(&file);
    return loaded || in_subfolder;
}

// This also leaves out the "._" files that macOS puts into archives.
static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.' || strcmp(entry->d_name, ".tiled-project") == 0;
}

static int is_project(const struct dirent *entry)
{
    return is_visible(entry) && file_has_extension(entry->d_name, ".tiled-project");
}

static bool search_files(struct project_search *search, const char *folder, bool is_subfolder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_project, alphasort);
    bool searched = true;
    for (int i = 0; i < count; i++) {
        char *path = join(folder, entries[i]->d_name, "");
        searched = searched && consider(search, path, is_subfolder);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return searched;
}

// Anyone may put a file into a folder such as /tmp, so what lies there is not trusted.
static bool is_shared(const char *folder)
{
    struct stat status;
    return stat(folder, &status) == 0 && (status.st_mode & S_ISVTX);
}

static bool search_subfolders(struct project_search *search, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, alphasort);
    bool searched = true;
    for (int i = 0; i < count; i++) {
        char *path = join(folder, entries[i]->d_name, "/");
        if (searched && strcmp(path, search->searched_folder) != 0 && !is_shared(path)) {
            searched = search_files(search, path, true);
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
    return searched;
}

// Returns NULL at the top of a Git repository, and below the root or a shared folder.
static char *next_folder(const char *folder)
{
    char *git = join(folder, ".git", "");
    char *parent = file_exists(git) ? NULL : real_folder(folder, "..");
    free(git);
    if (parent && (strcmp(parent, "/") == 0 || is_shared(parent))) {
        free(parent);
        return NULL;
    }
    return parent;
}

static bool search_upwards(struct project_search *search)
{
    char *folder = memory_copy_text(search->map_folder);
    char *below = memory_copy_text("");
    bool searched = true;
    for (int height = 0; searched && folder && !search->best.document; height++) {
        search->searched_folder = below;
        searched = search_files(search, folder, false);
        if (searched && !search->best.document && height <= SUBFOLDER_SEARCH_HEIGHT &&
            !is_shared(folder)) {
            searched = search_subfolders(search, folder);
        }
        free(below);
        below = folder;
        folder = next_folder(below);
    }
    search->searched_folder = NULL;
    free(below);
    free(folder);
    return searched &&
           (!search->rival || error_set(search->level->error, "both %s and %s could be its project",
                                        search->best.path, search->rival));
}

bool project_file_find(const struct level_file *level, struct json_budget *budget,
                       struct project_file *found)
{
    if (level->has_project) {
        return !level->project_path || load(level->project_path, budget, found, level->error);
    }
    char *map_folder = real_folder(level->path, ".");
    struct project_search search = {.level = level, .budget = budget, .map_folder = map_folder};
    bool searched = !map_folder || search_upwards(&search);
    *found = search.best;
    free(search.rival);
    free(map_folder);
    if (!searched) {
        struct error cause = *level->error;
        error_set(level->error, "%s; a world file can name the map's \"project\"", cause.text);
    }
    return searched;
}
