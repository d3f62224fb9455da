// `wend check`: validates a world, bakes it, and reports on it.
#include "cli/bake.h"
#include "cli/commands.h"
#include "cli/graph_warnings.h"
#include "cli/svg/picture.h"
#include "shared/cli/options.h"
#include "shared/cli/output.h"

enum {
    // As far as a start may lie from the ground.
    SPAWN_RANGE_MM = 2000,
    LISTED_SPAWN_LIMIT = 10,
};

static const char command[] = "wend check";

struct check_arguments {
    const char *world_path;
    const char *svg_path;
    int32_t radius_mm;
    int planner;
    bool has_radius;
    bool json;
};

static void warn_of_spawns(const struct scene *scene, const struct check_arguments *given)
{
    const struct nav_agent agent = {.radius_mm = given->radius_mm};
    const point3_array *spawns = &scene->world->spawns;
    size_t stranded = 0;
    for (size_t i = 0; i < spawns->count; i++) {
        struct point3 nearest;
        if (!nav_nearest(scene->nav, &agent, spawns->items[i], SPAWN_RANGE_MM, &nearest) &&
            stranded++ < LISTED_SPAWN_LIMIT) {
            output_warn(command, "%s: the spawn at %s is over %d m from walkable ground",
                        given->world_path, point_text(spawns->items[i]).text,
                        SPAWN_RANGE_MM / 1000);
        }
    }
    if (stranded > LISTED_SPAWN_LIMIT) {
        output_warn(command, "%s: so are %zu more", given->world_path,
                    stranded - LISTED_SPAWN_LIMIT);
    }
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
    printf("walkable area  %.1f m2 at radius %.15g m\n", area_m2(report),
           milli_to_number(radius_mm));
    printf("islands        %zu\n", report->islands);
    if (report->zones > 0 && world->objects.count > scene->objects.count) {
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
    printf("objects        %zu static, %zu dynamic\n", world->objects.count - scene->objects.count,
           scene->objects.count);
    printf("spawns         %zu\n", world->spawns.count);
    printf("planner        %s, since %s\n", NAV_PLANNER_NAMES[scene->choice.planner],
           scene->choice.reason);
    printf("bake           %.1f ms%s\n", (double)scene->bake_ns / 1e6,
           report->from_cache ? ", from the cache" : "");
    printf("memory         %.2f MB\n", (double)report->memory_bytes / 1e6);
}

static bool draw(const struct scene *scene, const struct nav_report *report,
                 const struct check_arguments *given, struct error *error)
{
    char caption[128];
    snprintf(caption, sizeof caption, "%.1f m\u00B2 in %zu island%s", area_m2(report),
             report->islands, plural(report->islands));
    const struct picture picture = {
        .scene = scene,
        .radius_mm = given->radius_mm,
        .title = given->world_path,
        .caption = caption,
    };
    return picture_write(&picture, given->svg_path, error);
}

static bool check(struct scene *scene, const struct check_arguments *given, struct error *error)
{
    if (!scene_prepare(scene, given->radius_mm, error)) {
        return error_prefix(error, "%s", given->world_path);
    }
    struct nav_report report = nav_report(scene->nav, given->radius_mm);
    // The picture comes first, since it shows why nothing is walkable.
    if (given->svg_path && !draw(scene, &report, given, error)) {
        return false;
    }
    if (!bake_check_walkable(scene->world, scene->nav, given->radius_mm, error)) {
        return error_prefix(error, "%s", given->world_path);
    }
    warn_of_spawns(scene, given);
    warn_of_graphs(command, given->world_path, scene, given->radius_mm);
    if (given->json) {
        print_json(scene, &report);
    } else {
        print_text(scene, &report, given->radius_mm);
    }
    return true;
}

int command_check(int argc, char **argv)
{
    struct check_arguments given = {0};
    const struct cli_option options[] = {
        {"WORLD", .help = "a world file or a level", .text = &given.world_path, .required = true},
        {"--radius", "R", "the character's, in metres (default: the world's first)",
         .milli = &given.radius_mm, .max = RADIUS_LIMIT_MM, .given = &given.has_radius},
        BAKE_PLANNER_OPTION(&given.planner),
        {"--svg", "FILE", "draw the world", .text = &given.svg_path},
        {"--json", .help = "print a line of JSON", .flag = &given.json},
    };
    const struct cli_usage usage = {
        command,
        "Validates a world, bakes it, and reports its walkable area, islands and corners.\n\n"
        "Example: wend check town.json --svg town.svg",
        options,
        COUNT_OF(options),
    };
    int status = CLI_EXIT_OK;
    if (!cli_parse(&usage, argc, argv, &status)) {
        return status;
    }
    if (picture_would_overwrite(given.svg_path, given.world_path)) {
        return cli_misuse(command, "--svg names a file that is being read");
    }
    struct error error;
    struct scene *scene =
        bake_open_scene(command, given.world_path, (enum nav_planner)given.planner, false, &error);
    if (scene && !given.has_radius) {
        given.radius_mm = scene->world->default_radius_mm;
    }
    if (!scene || !check(scene, &given, &error)) {
        status = output_failure(command, &error);
    }
    scene_destroy(scene);
    return status;
}
