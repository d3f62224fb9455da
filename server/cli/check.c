// `wend check`: validates a world, bakes it, and reports on it.
#include "cli/commands.h"
#include "cli/common/bake.h"
#include "cli/svg/diagram.h"
#include "shared/cli/options.h"
#include "shared/cli/output.h"
#include "shared/cli/units.h"
#include "world/topmost.h"

enum {
    // The planner snaps a start to the ground from at most this far away.
    SPAWN_RANGE_MM = 2000,
    LISTED_SPAWN_LIMIT = 10,
    LISTED_GRAPH_LIMIT = 20,
};

static const char COMMAND[] = "wend check";

struct check_arguments {
    const char *world_path;
    const char *svg_path;
    int32_t radius_mm;
    int planner;
    bool has_radius;
    bool json;
};

static void warn_of_spawns(const struct scene *scene, const struct check_arguments *arguments)
{
    const struct nav_agent agent = {.radius_mm = arguments->radius_mm};
    const point3_array *spawns = &scene->world->spawns;
    size_t off_ground = 0;
    for (size_t i = 0; i < spawns->count; i++) {
        struct point3 nearest;
        if (!nav_nearest(scene->nav, &agent, spawns->items[i], SPAWN_RANGE_MM, &nearest) &&
            off_ground++ < LISTED_SPAWN_LIMIT) {
            output_warn(COMMAND, "%s: the spawn at %s is over %d m from walkable ground",
                        arguments->world_path, point_text(spawns->items[i]).text,
                        SPAWN_RANGE_MM / 1000);
        }
    }
    if (off_ground > LISTED_SPAWN_LIMIT) {
        output_warn(COMMAND, "%s: so are %zu more", arguments->world_path,
                    off_ground - LISTED_SPAWN_LIMIT);
    }
}

// Finds the graph node that is vertically nearest to a floor, and its height above that floor.
static bool find_nearest_node(const struct world *world, const struct world_object *object,
                              uint32_t *node, int32_t *rise_mm)
{
    bool found = false;
    for (uint32_t i = 0; i < world->models.items[object->model].nodes.count; i++) {
        struct point3 at = world_node(world, object, i);
        int32_t y = 0;
        if (world_floor_near(world, at, &y) && (!found || abs(at.y - y) < abs(*rise_mm))) {
            found = true;
            *node = i;
            *rise_mm = at.y - y;
        }
    }
    return found;
}

static void describe_no_entrance(const struct world *world, const struct world_object *object,
                                 struct error *text)
{
    uint32_t node = 0;
    int32_t rise_mm = 0;
    if (!find_nearest_node(world, object, &node, &rise_mm)) {
        error_set(text, "no node is over the ground; check the object's \"at\" and \"yaw\"");
    } else if (abs(rise_mm) > NAV_ENTRANCE_HEIGHT_MM) {
        error_set(text, "node %u is %.15g m %s the ground; bring it within %.15g m", node,
                  milli_to_number(abs(rise_mm)), rise_mm > 0 ? "above" : "below",
                  milli_to_number(NAV_ENTRANCE_HEIGHT_MM));
    } else {
        error_set(text, "a character cannot stand by node %u; move it onto open ground", node);
    }
    error_prefix(text, "the graph of \"%s\" has no entrance", object->id);
}

static void describe_graph_warning(const struct world *world, const struct nav_warning *warning,
                                   struct error *text)
{
    const struct world_object *object = &world->objects.items[warning->object];
    if (warning->kind == NAV_WARNING_NO_ENTRANCE) {
        describe_no_entrance(world, object, text);
        return;
    }
    error_set(text,
              "edge %u of \"%s\" goes through \"%s\", and so will characters; move one of them, "
              "or make that object dynamic if it should block the edge",
              warning->edge, object->id, world->objects.items[warning->other].id);
}

static void warn_of_graphs(const char *path, const struct scene *scene, int32_t radius_mm)
{
    nav_warnings warnings = {0};
    nav_audit(scene->nav, radius_mm, &warnings);
    for (size_t i = 0; i < warnings.count && i < LISTED_GRAPH_LIMIT; i++) {
        struct error text;
        describe_graph_warning(scene->world, &warnings.items[i], &text);
        output_warn(COMMAND, "%s: %s", path, text.text);
    }
    if (warnings.count > LISTED_GRAPH_LIMIT) {
        output_warn(COMMAND, "%s: and %zu more about graphs", path,
                    warnings.count - LISTED_GRAPH_LIMIT);
    }
    ARRAY_FREE(warnings);
}

static double area_m2(const struct nav_report *report)
{
    return (double)report->area_mm2 / 1e6;
}

static void print_json(const struct scene *scene, const struct nav_report *report)
{
    json_t *line = json_object();
    json_object_set_new(line, "area", output_number(area_m2(report)));
    json_object_set_new(line, "islands", json_integer((json_int_t)report->islands));
    json_object_set_new(line, "corners", json_integer((json_int_t)report->corners));
    json_object_set_new(line, "planner", json_string(NAV_PLANNER_NAMES[scene->choice.planner]));
    json_object_set_new(line, "reason", json_string(scene->choice.reason));
    if (report->zones > 0) {
        json_object_set_new(line, "zones", json_integer((json_int_t)report->zones));
    }
    json_object_set_new(line, "bake_ms", output_milli(scene->bake_ns / 1000));
    json_object_set_new(line, "memory_bytes", json_integer((json_int_t)report->memory_bytes));
    output_line(line);
}

static void print_text(const struct scene *scene, const struct nav_report *report,
                       int32_t radius_mm)
{
    const struct world *world = scene->world;
    size_t dynamic_count = 0;
    for (size_t i = 0; i < world->objects.count; i++) {
        dynamic_count += world->objects.items[i].dynamic;
    }
    printf("walkable area  %.1f m2 at radius %.15g m\n", area_m2(report),
           milli_to_number(radius_mm));
    printf("islands        %zu\n", report->islands);
    if (report->zones > 0 && world->objects.count > dynamic_count) {
        printf("               (this planner leaves static objects out of both)\n");
    }
    if (report->zones > 0) {
        printf("zones          %zu in %zu levels, with %zu portals at the lowest\n", report->zones,
               report->levels, report->portals);
    } else {
        printf("corners        %zu, %s\n", report->corners,
               report->labelled ? "with hub labels"
                                : "searched, since hub labels would be too large");
    }
    printf("objects        %zu static, %zu dynamic\n", world->objects.count - dynamic_count,
           dynamic_count);
    printf("spawns         %zu\n", world->spawns.count);
    printf("planner        %s, since %s\n", NAV_PLANNER_NAMES[scene->choice.planner],
           scene->choice.reason);
    printf("bake           %.1f ms%s\n", (double)scene->bake_ns / 1e6,
           report->from_cache ? ", from the cache" : "");
    printf("memory         %.2f MB\n", (double)report->memory_bytes / 1e6);
}

static bool draw(const struct scene *scene, const struct nav_report *report,
                 const struct check_arguments *arguments, struct error *error)
{
    char caption[128];
    snprintf(caption, sizeof caption, "%.1f m\u00B2 in %zu island%s", area_m2(report),
             report->islands, plural(report->islands));
    const struct diagram diagram = {
        .scene = scene,
        .radius_mm = arguments->radius_mm,
        .title = arguments->world_path,
        .caption = caption,
    };
    return diagram_write(&diagram, arguments->svg_path, error);
}

static bool check(struct scene *scene, const struct check_arguments *arguments, struct error *error)
{
    if (!scene_prepare(scene, arguments->radius_mm, error)) {
        return error_prefix(error, "%s", arguments->world_path);
    }
    struct nav_report report = nav_report(scene->nav, arguments->radius_mm);
    // The diagram is written before the next check can fail, since it shows why nothing is
    // walkable.
    if (arguments->svg_path && !draw(scene, &report, arguments, error)) {
        return false;
    }
    if (!bake_check_walkable(scene->world, scene->nav, arguments->radius_mm, error)) {
        return error_prefix(error, "%s", arguments->world_path);
    }
    warn_of_spawns(scene, arguments);
    warn_of_graphs(arguments->world_path, scene, arguments->radius_mm);
    if (arguments->json) {
        print_json(scene, &report);
    } else {
        print_text(scene, &report, arguments->radius_mm);
    }
    return true;
}

int command_check(int argc, char **argv)
{
    struct check_arguments arguments = {0};
    const struct cli_option options[] = {
        {"WORLD", .help = "a world file or a level", .text = &arguments.world_path,
         .required = true},
        {"--radius", "R", "the character's, in metres (default: the world's first)",
         .milli = &arguments.radius_mm, .max = RADIUS_LIMIT_MM, .given = &arguments.has_radius},
        BAKE_PLANNER_OPTION(&arguments.planner),
        {"--svg", "FILE", "draw the world", .text = &arguments.svg_path},
        {"--json", .help = "print a line of JSON", .flag = &arguments.json},
    };
    const struct cli_usage usage = {
        COMMAND,
        "Validates a world, bakes it, and reports its walkable area, islands and corners.\n\n"
        "Example: wend check town.json --svg town.svg",
        options,
        COUNT_OF(options),
    };
    int status = CLI_EXIT_OK;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    if (diagram_would_overwrite(arguments.svg_path, arguments.world_path)) {
        return cli_misuse(COMMAND, "--svg names a file that is being read");
    }
    struct error error;
    struct scene *scene = bake_open_scene(COMMAND, arguments.world_path,
                                          (enum nav_planner)arguments.planner, false, &error);
    if (scene && !arguments.has_radius) {
        arguments.radius_mm = scene->world->default_radius_mm;
    }
    if (!scene || !check(scene, &arguments, &error)) {
        status = output_failure(COMMAND, &error);
    }
    scene_destroy(scene);
    return status;
}
