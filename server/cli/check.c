// `wend check`: validates a world, bakes it, and reports on it.
#include "cli/check/reach_report.h"
#include "cli/check/warnings.h"
#include "cli/commands.h"
#include "cli/common/bake.h"
#include "cli/svg/diagram.h"
#include "shared/cli/options.h"
#include "shared/cli/output.h"
#include "shared/cli/units.h"

static const char COMMAND[] = CHECK_COMMAND;

struct check_arguments {
    const char *world_path;
    const char *svg_path;
    int32_t radius_mm;
    struct diagram_storey storey;
    int planner;
    bool has_radius;
    bool json;
};

static double area_m2(const struct nav_report *report)
{
    return (double)report->area_mm2 / 1e6;
}

static void print_json(const struct scene *scene, const struct nav_report *report,
                       const struct reach_report *reach)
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
    reach_report_add_json(reach, line);
    output_line(line);
}

// What a world has that differs between characters, or blocks none of them.
struct feature_counts {
    size_t dynamic;
    size_t sensors;
    size_t layered;
    size_t locked_objects;
    size_t locked_edges;
    size_t drops;
    bool wants_drops;
    // Bit N is set if something has the lock N.
    uint32_t keys;
};

static struct feature_counts count_features(const struct world *world)
{
    struct feature_counts counts = {0};
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        const struct world_model *model = &world->models.items[object->model];
        counts.dynamic += object->dynamic;
        counts.sensors += object->filter.is_sensor;
        counts.layered += object->filter.has_layer;
        counts.locked_objects += object->filter.has_lock;
        counts.keys |= (uint32_t)object->filter.has_lock << object->filter.lock;
        for (size_t j = 0; j < model->edges.count; j++) {
            const struct world_edge *edge = &model->edges.items[j];
            counts.drops += edge->kind == LEG_DROP;
            counts.locked_edges += edge->has_lock;
            counts.keys |= (uint32_t)edge->has_lock << edge->lock;
        }
    }
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_mesh *mesh = world->ground.items[i].mesh;
        counts.wants_drops |= mesh && mesh->drop_mm > 0;
    }
    return counts;
}

static void print_features(const struct world *world, const struct feature_counts *counts)
{
    printf("objects        %zu static, %zu dynamic", world->objects.count - counts->dynamic,
           counts->dynamic - counts->sensors);
    if (counts->sensors > 0) {
        printf(", %zu sensor%s", counts->sensors, plural(counts->sensors));
    }
    putchar('\n');
    if (counts->keys != 0) {
        printf("locks          on %zu object%s and %zu edge%s, which count as open here; keys:",
               counts->locked_objects, plural(counts->locked_objects), counts->locked_edges,
               plural(counts->locked_edges));
        for (uint32_t key = 0; key < KEY_COUNT; key++) {
            if (counts->keys >> key & 1) {
                printf(" %u", key);
            }
        }
        putchar('\n');
    }
    if (counts->layered > 0) {
        printf("layers         %zu object%s in one layer only; all layers share this ground\n",
               counts->layered, plural(counts->layered));
    }
    if (counts->drops > 0) {
        printf("drops          %zu\n", counts->drops);
    } else if (counts->wants_drops) {
        printf("drops          0, since no ledge within \"drop\" has a clear way down\n");
    }
    if (world->areas.count > 0) {
        printf("areas          %zu\n", world->areas.count);
    }
}

static void print_heightmaps(const struct world *world)
{
    static const char *const orders[] = {[BYTES_UNORDERED] = "",
                                         [BYTES_LITTLE_ENDIAN] = ", read as little-endian",
                                         [BYTES_BIG_ENDIAN] = ", read as big-endian"};
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_mesh *mesh = world->ground.items[i].mesh;
        if (mesh && mesh->tolerance_mm > 0) {
            printf("heightmap      tolerance %.15g m, %d%% steeper than slope %.15g%s\n",
                   milli_to_number(mesh->tolerance_mm), mesh->steep_percent,
                   milli_to_number(mesh->slope_mdeg), orders[mesh->byte_order]);
        }
    }
}

static void print_text(const struct scene *scene, const struct nav_report *report,
                       const struct reach_report *reach, int32_t radius_mm)
{
    const struct world *world = scene->world;
    struct feature_counts counts = count_features(world);
    printf("walkable area  %.1f m2 at radius %.15g m\n", area_m2(report),
           milli_to_number(radius_mm));
    printf("islands        %zu\n", report->islands);
    if (report->zones > 0 && world->objects.count > counts.dynamic) {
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
    print_heightmaps(world);
    print_features(world, &counts);
    reach_report_print_start(reach, world);
    printf("planner        %s, since %s\n", NAV_PLANNER_NAMES[scene->choice.planner],
           scene->choice.reason);
    printf("bake           %.1f ms%s\n", (double)scene->bake_ns / 1e6,
           report->from_cache ? ", from the cache" : "");
    printf("memory         %.2f MB\n", (double)report->memory_bytes / 1e6);
    reach_report_print_misses(reach);
}

static bool draw(const struct scene *scene, const struct nav_report *report,
                 const struct reach_report *reach, const struct check_arguments *arguments,
                 struct error *error)
{
    char caption[128];
    snprintf(caption, sizeof caption, "%.1f m\u00B2 in %zu island%s", area_m2(report),
             report->islands, plural(report->islands));
    const struct diagram diagram = {
        .scene = scene,
        .radius_mm = arguments->radius_mm,
        .title = arguments->world_path,
        .caption = caption,
        .storey = arguments->storey,
        .start_island = scene->world->mesh_ground ? &reach->island : NULL,
        .chosen_spawn = reach->is_chosen && reach->has_start ? &reach->start : NULL,
        .near_misses = reach->marks,
        .near_miss_count = reach->listed_count,
    };
    return diagram_write(&diagram, arguments->svg_path, error);
}

static bool report_on(const struct scene *scene, const struct reach_report *reach,
                      const struct check_arguments *arguments, struct error *error)
{
    struct nav_report report = nav_report(scene->nav, arguments->radius_mm);
    // The diagram is written before the next check can fail, since it shows why nothing is
    // walkable.
    if (arguments->svg_path && !draw(scene, &report, reach, arguments, error)) {
        return false;
    }
    if (!bake_check_walkable(scene->world, scene->nav, arguments->radius_mm, error)) {
        return error_prefix(error, "%s", arguments->world_path);
    }
    warn_of_spawns(arguments->world_path, reach);
    warn_of_objects(arguments->world_path, scene->nav, &reach->survey);
    warn_of_areas(arguments->world_path, scene->world);
    warn_of_graphs(arguments->world_path, scene, arguments->radius_mm);
    if (arguments->json) {
        print_json(scene, &report, reach);
    } else {
        print_text(scene, &report, reach, arguments->radius_mm);
    }
    return true;
}

static bool check(struct scene *scene, const struct check_arguments *arguments, struct error *error)
{
    if (!scene_prepare(scene, arguments->radius_mm, error)) {
        return error_prefix(error, "%s", arguments->world_path);
    }
    struct reach_report reach;
    reach_report_init(&reach, scene->world, scene->nav, arguments->radius_mm,
                      &scene->bake.options.baking);
    bool ok = report_on(scene, &reach, arguments, error);
    reach_report_finish(&reach);
    return ok;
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
        DIAGRAM_STOREY_OPTION(&arguments.storey),
        {"--json", .help = "print a line of JSON", .flag = &arguments.json},
    };
    const struct cli_usage usage = {
        COMMAND,
        "Validates a world, bakes it, and reports its walkable area and islands, where\n"
        "characters start, and where two islands nearly join.\n\n"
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
    if (arguments.storey.is_given && !arguments.svg_path) {
        return cli_misuse(COMMAND, "--storey goes with --svg");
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
