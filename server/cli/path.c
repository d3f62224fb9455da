// `wend path`: plans paths without a server.
#include "cli/commands.h"
#include "cli/common/bake.h"
#include "cli/path/batch.h"
#include "shared/cli/files.h"
#include "shared/cli/options.h"
#include "shared/cli/output.h"

#include <string.h>

static const char COMMAND[] = "wend path";

enum moves {
    MOVES_EIGHT,
    MOVES_FOUR,
};

struct path_arguments {
    const char *world_path;
    const char *batch_path;
    const char *svg_path;
    const char *keys_text;
    int32_t layer;
    struct path_command_query query;
    struct path_runner_options options;
    int planner;
    // An index into the choices of --moves.
    int moves;
    bool has_from;
    bool has_to;
    bool has_radius;
};

// Returns what is wrong with the choice of options, or NULL.
static const char *find_conflict(const struct path_arguments *arguments)
{
    if (arguments->batch_path && (arguments->has_from || arguments->has_to)) {
        return "give --from and --to, or --batch, not both";
    }
    if (!arguments->batch_path && !(arguments->has_from && arguments->has_to)) {
        return "give both --from and --to, or else --batch";
    }
    if (arguments->options.summary && !arguments->batch_path) {
        return "--summary goes with --batch";
    }
    if (arguments->options.summary && arguments->options.explain) {
        return "--summary prints only totals, so it leaves nothing for --explain";
    }
    if (arguments->options.summary && arguments->options.drive.wanted) {
        return "--summary prints only totals, so it leaves nothing for --drive";
    }
    if (arguments->options.storey.is_given && !arguments->svg_path) {
        return "--storey goes with --svg";
    }
    if (diagram_would_overwrite(arguments->svg_path, arguments->world_path) ||
        diagram_would_overwrite(arguments->svg_path, arguments->batch_path)) {
        return "--svg names a file that is being read";
    }
    return NULL;
}

static bool read_filter(struct path_arguments *arguments, struct error *error)
{
    struct character_filter *filter = &arguments->options.filter;
    char *list = memory_copy_text(arguments->keys_text ? arguments->keys_text : "");
    char *rest = NULL;
    bool is_read = true;
    for (char *word = strtok_r(list, ", ", &rest); word && is_read;
         word = strtok_r(NULL, ", ", &rest)) {
        int32_t key = 0;
        is_read = integer_parse(word, 0, KEY_COUNT - 1, &key, error);
        filter->keys |= is_read ? UINT32_C(1) << key : 0;
    }
    free(list);
    filter->layer = (uint32_t)arguments->layer;
    return is_read || error_prefix(error, "--keys");
}

static bool parse(int argc, char **argv, struct path_arguments *arguments, int *status)
{
    static const char *const moves[] = {[MOVES_EIGHT] = "8", [MOVES_FOUR] = "4", NULL};
    struct path_runner_options *chosen = &arguments->options;
    struct drive_options *drive = &chosen->drive;
    const struct cli_option options[] = {
        {"WORLD", .help = "a world file or a level", .text = &arguments->world_path,
         .required = true},
        {"--from", "P", "the start, as x,y,z in metres, or x,z for the topmost floor",
         .point = &arguments->query.from, .given = &arguments->has_from},
        {"--to", "P", "the goal", .point = &arguments->query.to, .given = &arguments->has_to},
        {"--batch", "FILE", "JSON Lines of queries and edits, or a .scen; - is standard input",
         .text = &arguments->batch_path, .given = &chosen->batch},
        {"--radius", "R", "the character's, in metres (default: the world's first)",
         .milli = &chosen->radius_mm, .max = RADIUS_LIMIT_MM, .given = &arguments->has_radius},
        {"--keys", "LIST", "the keys that it holds, from 0 to 31, as in 1,3",
         .text = &arguments->keys_text},
        {"--layer", "N", "the layer that it is in (default: 0)", .integer = &arguments->layer},
        BAKE_PLANNER_OPTION(&arguments->planner),
        {"--moves", "N", "in how many directions zones and the wave step: 8 (the default) or 4",
         .choice = &arguments->moves, .choices = moves},
        {"--exact", .help = "find the true optimum, whatever it costs", .flag = &chosen->exact},
        {"--explain", .help = "show how the path was found", .flag = &chosen->explain},
        {"--drive", .help = "add the turns and advances of a robot", .flag = &drive->wanted},
        {"--heading", "DEGREES", "the robot's at the start: 0 (the default) faces +X, and 90 -Z",
         .text = &drive->heading_text},
        {"--wheel-base", "M", "the distance between its wheels, for their rotations",
         .text = &drive->wheel_base_text},
        {"--wheel-radius", "M", "its wheels' radius", .text = &drive->wheel_radius_text},
        {"--summary", .help = "print only a batch's totals", .flag = &chosen->summary},
        {"--svg", "FILE", "draw the world and the path", .text = &arguments->svg_path,
         .given = &chosen->draw},
        DIAGRAM_STOREY_OPTION(&chosen->storey),
        {"--json", .help = "print JSON Lines", .flag = &chosen->json},
    };
    const struct cli_usage usage = {
        COMMAND,
        "Plans one path, or a batch of them, without a server.\n\n"
        "Example: wend path town.json --from 1,0,1 --to 18,0,18 --svg path.svg",
        options,
        COUNT_OF(options),
    };
    if (!cli_parse(&usage, argc, argv, status)) {
        return false;
    }
    struct error error;
    bool is_read = drive_options_read(drive, &error) && read_filter(arguments, &error);
    const char *conflict = is_read ? find_conflict(arguments) : error.text;
    if (conflict) {
        *status = cli_misuse(COMMAND, conflict);
    }
    return !conflict;
}

static bool run_batch(const struct path_arguments *arguments, struct path_runner *runner,
                      struct error *error)
{
    bool is_piped = strcmp(arguments->batch_path, "-") == 0;
    const char *name = is_piped ? "standard input" : arguments->batch_path;
    FILE *stream = is_piped ? stdin : file_open(name, error);
    if (!stream) {
        return error_prefix(error, "%s", name);
    }
    // Bake first where the radius is known, so that edits are timed against a real bake.
    bool done = (!arguments->has_radius ||
                 scene_prepare(runner->scene, runner->options.radius_mm, error)) &&
                (batch_run(stream, runner, error) || error_prefix(error, "%s", name));
    if (!is_piped) {
        fclose(stream);
    }
    if (done && runner->options.summary) {
        path_runner_print_summary(runner);
    }
    return done;
}

static bool run_single(const struct path_arguments *arguments, struct path_runner *runner,
                       struct error *error)
{
    struct path_command_query query = arguments->query;
    query.radius_mm = runner->options.radius_mm;
    query.filter = runner->options.filter;
    if (!path_runner_query(runner, query, error)) {
        return error_prefix(error, "%s", arguments->world_path);
    }
    const struct scene *scene = runner->scene;
    struct error reason;
    if (runner->path.status != NAV_REACHED &&
        !bake_check_walkable(scene->world, scene->nav, query.radius_mm, &reason)) {
        output_log(COMMAND, "%s: %s", arguments->world_path, reason.text);
    }
    return true;
}

int command_path(int argc, char **argv)
{
    struct path_arguments arguments = {0};
    int status = CLI_EXIT_OK;
    if (!parse(argc, argv, &arguments, &status)) {
        return status;
    }
    struct error error;
    struct scene *scene =
        bake_open_scene(COMMAND, arguments.world_path, (enum nav_planner)arguments.planner,
                        arguments.moves == MOVES_FOUR, &error);
    if (!scene) {
        return output_failure(COMMAND, &error);
    }
    if (arguments.moves == MOVES_FOUR && scene->choice.planner == NAV_PLANNER_CORNERS) {
        scene_destroy(scene);
        return cli_misuse(COMMAND, "the corner planner moves at any angle; for --moves 4, use "
                                   "--planner zones or --planner wave");
    }
    struct path_runner runner = {.scene = scene, .options = arguments.options};
    if (!arguments.has_radius) {
        runner.options.radius_mm = scene->world->default_radius_mm;
    }
    bool done = arguments.batch_path ? run_batch(&arguments, &runner, &error)
                                     : run_single(&arguments, &runner, &error);
    if (!done || (arguments.svg_path &&
                  !path_runner_draw(&runner, arguments.world_path, arguments.svg_path, &error))) {
        status = output_failure(COMMAND, &error);
    } else if (!arguments.batch_path && runner.reached == 0) {
        status = CLI_EXIT_NEGATIVE;
    }
    path_runner_finish(&runner);
    scene_destroy(scene);
    return status;
}
