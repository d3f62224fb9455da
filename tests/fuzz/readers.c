// libFuzzer's entry to every reader of files. It runs in seeds/, where an input finds the tilesets,
// templates and images that it names.
#include "load/load.h"
#include "load/scenario.h"
#include "shared/cli/edit_line.h"
#include "shared/cli/lines.h"
#include "world/topmost.h"

#include <assert.h>
#include <ctype.h>
#include <string.h>

int fuzz_input(const uint8_t *data, size_t size) __asm__("LLVMFuzzerTestOneInput");

// The linker sends the loaders' calls of file_open here, so that no input reads outside the folder.
FILE *open_seed(const char *path, struct error *error) __asm__("__wrap_file_open");
FILE *open_any(const char *path, struct error *error) __asm__("__real_file_open");

#define HEIGHTMAP_SEED "hill.r16"

// While these are set, they are the content of that seed.
static char *heightmap_bytes;
static size_t heightmap_size;

FILE *open_seed(const char *path, struct error *error)
{
    if (heightmap_bytes && strcmp(path, HEIGHTMAP_SEED) == 0) {
        return fmemopen(heightmap_bytes, heightmap_size, "r");
    }
    if (strchr(path, '/')) {
        error_set(error, "is not a seed");
        return NULL;
    }
    return open_any(path, error);
}

// The loader tells the other formats by their content.
static const char *name_for(const char *text, size_t size)
{
    if (size >= 2 && ((text[0] == 'P' && isdigit((unsigned char)text[1])) || text[0] == '\x89')) {
        return "input.png";
    }
    return text[0] == 'i' ? "input.yaml" : "input";
}

// Asserts the properties of a loaded world that the planner relies on.
static void check_world(const struct world *world)
{
    struct bounds bounds = world_bounds(world);
    assert(point_in_limits(at_height(bounds.min, 0)) && point_in_limits(at_height(bounds.max, 0)));
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        assert(point_in_limits(object->at) && object->model < world->models.count);
        assert(object->id[0] != '\0' && strlen(object->id) <= NAME_LIMIT_BYTES);
        assert(!object->dynamic || world->models.items[object->model].shape);
    }
    for (size_t i = 0; i < world->areas.count; i++) {
        assert(world->areas.items[i].ring.count >= 3 && world->areas.items[i].cost > 0);
    }
    for (size_t i = 0; i < world->spawns.count; i++) {
        assert(point_in_limits(world->spawns.items[i]));
    }
}

static void read_as_world(const char *text, size_t size)
{
    struct error error = {""};
    const char *name = name_for(text, size);
    struct world *world = load_world_text(text, size, name, &error);
    if (world) {
        check_world(world);
    } else {
        assert(strlen(error.text) > strlen(name) + strlen(": "));
    }
    world_destroy(world);
}

static void read_line(const struct lines *lines)
{
    const struct world_ground ground = {.grid = {.columns = 4, .rows = 3, .cell_mm = 1000}};
    struct error error;
    struct point3 from;
    struct point3 to;
    if (!scenario_is_header(lines->text.items)) {
        scenario_read_row(lines->text.items, &ground, &from, &to, &error);
    }
    json_t *document = field_parse(lines->text.items, lines->text.count, lines->number, &error);
    if (document) {
        struct edit_line edit;
        edit_line_read(field_root(document, &error), &edit);
        edit_line_finish(&edit);
    }
    json_decref(document);
}

static void read_as_batch(const char *text, size_t size)
{
    struct error error;
    char *copy = memory_copy(text, size, 1);
    struct lines lines = {.stream = fmemopen(copy, size, "r")};
    while (lines_next_filled(&lines, &error)) {
        read_line(&lines);
    }
    fclose(lines.stream);
    lines_finish(&lines);
    free(copy);
}

#ifdef WEND_HAS_MESHES
// The input stands in for the seed that this world names.
static void read_as_heightmap(const char *text, size_t size)
{
    static const char world_text[] = "{\"ground\": [{\"heightmap\": \"" HEIGHTMAP_SEED
                                     "\", \"size\": [20, 9, 30], \"drop\": 2}]}";
    struct error error = {""};
    const struct baking_options baking = {.threads = 1};
    const struct load_request request = {"input", world_text, strlen(world_text), &baking};
    heightmap_bytes = memory_copy(text, size, 1);
    heightmap_size = size;
    struct world *world = load_world_with(&request, &error);
    assert(world ? world->ground.items->mesh->max.y <= 9000 : error.text[0] != '\0');
    world_destroy(world);
    free(heightmap_bytes);
    heightmap_bytes = NULL;
}

static void read_as_mesh(const char *text, size_t size)
{
    struct error error = {""};
    const struct baking_options baking = {.threads = 1};
    const struct load_request request = {text[0] == '#' ? "input.obj" : "input.glb", text, size,
                                         &baking};
    struct world *world = load_world_with(&request, &error);
    assert(world ? point_in_limits(world->ground.items->mesh->max) : error.text[0] != '\0');
    world_destroy(world);
}
#endif

int fuzz_input(const uint8_t *data, size_t size)
{
    const char *text = (const char *)data;
    if (size > 0) {
        read_as_world(text, size);
    }
    if (size > 2 && (text[0] == 'v' || (text[0] == '{' && text[1] == '"'))) {
        read_as_batch(text, size);
    }
#ifdef WEND_HAS_MESHES
    if (size > 2 && (text[0] == '#' || text[0] == 'g' || (text[0] == '{' && text[2] == 'a'))) {
        read_as_mesh(text, size);
    }
    if (size > 2 && (text[0] == '\0' || text[0] == '\x89')) {
        read_as_heightmap(text, size);
    }
#endif
    return 0;
}
