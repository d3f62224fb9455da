// `wend path`: plans without a server.
#include "cli/bake.h"
#include "cli/batch.h"
#include "cli/commands.h"
#include "shared/cli/files.h"
#include "shared/cli/options.h"
#include "shared/cli/output.h"

#include <string.h>

static const char command[] = "wend path";

enum moves {
    MOVES_EIGHT,
    MOVES_FOUR,
};

struct path_arguments {
    const char *world_path;
    const char *batch_path;
    const char *svg_path;
    struct query query;
    struct query_options options;
    int planner;
    // An index into the choices of --moves.
    int moves;
    bool has_from;
    bool has_to;
    bool has_radius;
};

// Returns what is wrong with the choice of options, or NULL.
static const char *find_conflict(const struct path_arguments *given)
{
    if (given->batch_path && (given->has_from || given->has_to)) {
        return "give --from and --to, or --batch, not both";
    }
    if (!given->batch_path && !(given->has_from && given->has_to)) {
        return "give both --from and --to, or else --batch";
    }
    if (given->options.summary && !given->batch_path) {
        return "--summary goes with --batch";
    }
    if (given->options.summary && given->options.explain) {
        return "--summary prints only totals, so it leaves nothing for --explain";
    }
    if (given->options.summary && given->options.steering.wanted) {
        return "--summary prints only totals, so it leaves nothing for --drive";
    }
    if (picture_would_overwrite(given->svg_path, given->world_path) ||
        picture_would_overwrite(given->svg_path, given->batch_path)) {
        return "--svg names a file that is being read";
    }
    return NULL;
}

static bool parse(int argc, char **argv, struct path_arguments *given, int *status)
{
    static const char *const moves[] = {[MOVES_EIGHT] = "8", [MOVES_FOUR] = "4", NULL};
    struct query_options *chosen = &given->options;
    struct steering *steering = &chosen->steering;
    const struct cli_option options[] = {
        {"WORLD", .help = "a world file or a level", .text = &given->world_path, .required = true},
        {"--from", "P", "the start, as x,y,z in metres, or x,z for the topmost floor",
         .point = &given->query.from, .given = &given->has_from},
        {"--to", "P", "the goal", .point = &given->query.to, .given = &given->has_to},
        {"--batch", "FILE", "JSON Lines of queries and edits, or a .scen; - is standard input",
         .text = &given->batch_path, .given = &chosen->batch},
        {"--radius", "R", "the character's, in metres (default: the world's first)",
         .milli = &chosen->radius_mm, .max = RADIUS_LIMIT_MM, .given = &given->has_radius},
        BAKE_PLANNER_OPTION(&given->planner),
        {"--moves", "N", "in how many directions zones and the wave step: 8 (the default) or 4",
         .choice = &given->moves, .choices = moves},
        {"--exact", .help = "find the true optimum, whatever it costs", .flag = &chosen->exact},
        {"--explain", .help = "show how the path was found", .flag = &chosen->explain},
        {"--drive", .help = "add the turns and advances of a robot", .flag = &steering->wanted},
        {"--heading", "DEGREES", "the robot's at the start: 0 (the default) faces +X, and 90 -Z",
         .text = &steering->heading_text},
        {"--wheel-base", "M", "the distance between its wheels, for their rotations",
         .text = &steering->wheel_base_text},
        {"--wheel-radius", "M", "its wheels' radius", .text = &steering->wheel_radius_text},
        {"--summary", .help = "print only a batch's totals", .flag = &chosen->summary},
        {"--svg", "FILE", "draw the world and the path", .text = &given->svg_path,
         .given = &chosen->draw},
        {"--json", .help = "print JSON Lines", .flag = &chosen->json},
    };
    const struct cli_usage usage = {
        command,
        "Plans one path, or a batch of them, without a server.\n\n"
        "Example: wend path town.json --from 1,0,1 --to 18,0,18 --svg path.svg",
        options,
        COUNT_OF(options),
    };
    if (!cli_parse(&usage, argc, argv, status)) {
        return false;
    }
    struct error error;
    const char *conflict = steering_read(steering, &error) ? find_conflict(given) : error.text;
    if (conflict) {
        *status = cli_misuse(command, conflict);
    }
    return !conflict;
}

static bool run_batch(const struct path_arguments *given, struct queries *queries,
                      struct error *error)
{
    bool is_piped = strcmp(given->batch_path, "-") == 0;
    const char *name = is_piped ? "standard input" : given->batch_path;
    FILE *stream = is_piped ? stdin : file_open(name, error);
    if (!stream) {
        return error_prefix(error, "%s", name);
    }
    // Bake first where the radius is known, so that edits are timed against a real bake.
    bool done =
        (!given->has_radius || scene_prepare(queries->scene, queries->options.radius_mm, error)) &&
        (batch_run(stream, queries, error) || error_prefix(error, "%s", name));
    if (!is_piped) {
        fclose(stream);
    }
    if (done && queries->options.summary) {
        queries_print_summary(queries);
    }
    return done;
}

static bool run_single(const struct path_arguments *given, struct queries *queries,
                       struct error *error)
{
    struct query query = given->query;
    query.radius_mm = queries->options.radius_mm;
    if (!queries_ask(queries, query, error)) {
        return error_prefix(error, "%s", given->world_path);
    }
    const struct scene *scene = queries->scene;
    struct error reason;
    if (queries->path.status != NAV_REACHED &&
        !bake_check_walkable(scene->world, scene->nav, query.radius_mm, &reason)) {
        output_log(command, "%s: %s", given->world_path, reason.text);
    }
    return true;
}

int command_path(int argc, char **argv)
{
    struct path_arguments given = {0};
    int status = CLI_EXIT_OK;
    if (!parse(argc, argv, &given, &status)) {
        return status;
    }
    struct error error;
    struct scene *scene =
        bake_open_scene(command, given.world_path, (enum nav_planner)given.planner,
                        given.moves == MOVES_FOUR, &error);
    if (!scene) {
        return output_failure(command, &error);
    }
    if (given.moves == MOVES_FOUR && scene->choice.planner == NAV_PLANNER_CORNERS) {
        scene_destroy(scene);
        return cli_misuse(command, "the corner planner moves at any angle; for --moves 4, use "
                                   "--planner zones or --planner wave");
    }
    struct queries queries = {.scene = scene, .options = given.options};
    if (!given.has_radius) {
        queries.options.radius_mm = scene->world->default_radius_mm;
    }
    bool done = given.batch_path ? run_batch(&given, &queries, &error)
                                 : run_single(&given, &queries, &error);
    if (!done ||
        (given.svg_path && !queries_draw(&queries, given.world_path, given.svg_path, &error))) {
        status = output_failure(command, &error);
    } else if (!given.batch_path && queries.reached == 0) {
        status = CLI_EXIT_NEGATIVE;
    }
    queries_finish(&queries);
    scene_destroy(scene);
    return status;
}
