#include "trial.h"

#include "cases.h"
#include "print.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"

#include <signal.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    MOST_OBSTACLES = 24,
    // Later faults get a line each, without their worlds.
    FAULTS_SHOWN_IN_FULL = 3,
    START_TRIES = 50,
    // A trial that takes this long has hung.
    TRIAL_LIMIT_S = 30,
};

static struct trial *running;
static size_t fault_count;
static size_t case_count;

static void print_name(const struct trial *trial)
{
    fprintf(stderr, "%s scene, WEND_SEED=%llu, radius %g: ", scene_kind_name(trial->scene.kind),
            (unsigned long long)trial->scene.seed, trial->agent.radius_mm / 1e3);
}

static void print_replay(const struct trial *trial)
{
    print_world(stderr, trial->scene.world);
    fflush(trial->log);
    fputs(trial->log_text, stderr);
    fputs("{\"from\":", stderr);
    print_point(stderr, trial->request.from);
    fputs(",\"to\":", stderr);
    print_point(stderr, trial->request.to);
    fprintf(stderr, ",\"radius\":%g}\n", trial->agent.radius_mm / 1e3);
}

// A number after a point is the link on which it is reached.
static void print_path(const char *name, const struct nav_path *path)
{
    fprintf(stderr, "  %s, status %d, stage %d:", name, path->status, path->stage);
    for (size_t i = 0; i < path->points.count && i < path->links.count; i++) {
        fputc(' ', stderr);
        print_point(stderr, path->points.items[i]);
        if (path->links.items[i] != NAV_NO_LINK) {
            fprintf(stderr, "%u", path->links.items[i]);
        }
    }
    fputc('\n', stderr);
}

// The process is lost anyway, so the report is worth the risk of printing from a handler.
static void report_signal(int number)
{
    print_name(running);
    fprintf(stderr, "%s\n", number == SIGPROF ? "hung" : strsignal(number));
    print_replay(running);
    _exit(EXIT_FAILURE);
}

bool trial_fault(struct trial *trial, const char *format, ...)
{
    if (trial->failed) {
        return false;
    }
    trial->failed = true;
    print_name(trial);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs(trial->request.exact ? " (--exact)\n" : "\n", stderr);
    if (fault_count++ < FAULTS_SHOWN_IN_FULL) {
        print_replay(trial);
        print_path("path", &trial->path);
        print_path("other path", &trial->other_path);
    }
    return false;
}

void trial_plan(struct trial *trial, struct point3 from, struct point3 to, bool exact,
                struct nav_path *path)
{
    trial->request =
        (struct nav_request){.agent = trial->agent, .from = from, .to = to, .exact = exact};
    assert_true(nav_plan(trial->nav, &trial->request, NAV_UNLIMITED, path));
}

static void replace_obstacle(struct trial *trial, uint32_t id, struct obstacle obstacle)
{
    if (obstacle.shape) {
        nav_put(trial->nav, id, &obstacle);
        fprintf(trial->log, "{\"put\":{\"id\":\"%u\",", id);
        print_obstacle(trial->log, &obstacle);
        fputs("}}\n", trial->log);
    } else {
        nav_remove(trial->nav, id);
        fprintf(trial->log, "{\"remove\":\"%u\"}\n", id);
    }
    shape_release(trial->obstacles.items[id].shape);
    trial->obstacles.items[id] = obstacle;
}

static const struct link *draw_link(struct trial *trial)
{
    const link_array *links = &trial->oracle.links;
    return links->count > 0 ? &links->items[scene_draw(&trial->scene, 0, (int32_t)links->count - 1)]
                            : NULL;
}

static void put_new(struct trial *trial, uint32_t id)
{
    struct scene *scene = &trial->scene;
    struct obstacle obstacle = scene_draw_obstacle(scene, &trial->obstacles);
    const struct link *link = draw_link(trial);
    if (link && scene_chance(scene, 4)) {
        obstacle.at = link_point(link, scene_draw(scene, 20, 80) / 100.0);
        obstacle.at.x += scene_draw(scene, -500, 500);
    }
    replace_obstacle(trial, id, obstacle);
}

static void nudge(struct trial *trial, uint32_t id)
{
    struct scene *scene = &trial->scene;
    struct obstacle obstacle = trial->obstacles.items[id];
    shape_retain(obstacle.shape);
    if (scene_chance(scene, 3)) {
        obstacle.yaw_mdeg = (obstacle.yaw_mdeg + FULL_TURN_MDEG / 4) % FULL_TURN_MDEG;
    } else {
        obstacle.at.x += scene_draw(scene, -4, 4) * 250;
        obstacle.at.z += scene_draw(scene, -4, 4) * 250;
    }
    replace_obstacle(trial, id, obstacle);
}

static bool is_passable(const struct trial *trial, size_t index)
{
    const struct world *world = trial->scene.world;
    const struct link *link = &trial->oracle.links.items[index];
    const struct world_model *model =
        &world->models.items[world->objects.items[link->object].model];
    return model->edges.items[link->index].passable != trial->toggled.items[index];
}

static void toggle(struct trial *trial, const struct link *link)
{
    size_t index = (size_t)(link - trial->oracle.links.items);
    trial->toggled.items[index] = !trial->toggled.items[index];
    bool passable = is_passable(trial, index);
    nav_set_passable(trial->nav, nav_link(trial->nav, link->object, link->index), passable);
    fprintf(trial->log, "{\"edge\":{\"object\":\"%s\",\"index\":%zu,\"passable\":%s}}\n",
            trial->scene.world->objects.items[link->object].id, link->index,
            passable ? "true" : "false");
}

void trial_edit(struct trial *trial)
{
    struct scene *scene = &trial->scene;
    do {
        uint32_t id = (uint32_t)scene_draw(scene, 0, (int32_t)trial->obstacles.count - 1);
        const struct link *link = draw_link(trial);
        if (link && scene_chance(scene, 8)) {
            toggle(trial, link);
        } else if (!trial->obstacles.items[id].shape || scene_chance(scene, 3)) {
            put_new(trial, id);
        } else if (scene_chance(scene, 5)) {
            replace_obstacle(trial, id, (struct obstacle){0});
        } else {
            nudge(trial, id);
        }
    } while (!scene_chance(scene, 3));
}

static void prepare(struct nav *nav, int32_t radius_mm)
{
    struct error error;
    if (!nav_prepare(nav, radius_mm, &error)) {
        fail_msg("%s", error.text);
    }
}

struct nav *trial_create_twin(const struct trial *trial, const struct nav_options *options)
{
    struct nav *nav = nav_create(trial->scene.world, options);
    for (size_t i = trial->obstacles.count; i-- > 0;) {
        if (trial->obstacles.items[i].shape) {
            nav_put(nav, (uint32_t)i, &trial->obstacles.items[i]);
        }
    }
    for (size_t i = 0; i < trial->oracle.links.count; i++) {
        const struct link *link = &trial->oracle.links.items[i];
        nav_set_passable(nav, nav_link(nav, link->object, link->index), is_passable(trial, i));
    }
    prepare(nav, trial->agent.radius_mm);
    return nav;
}

// Only places that are clear of every floor and of every other link are drawn.
static bool draw_on_link(struct trial *trial, struct place *place)
{
    const struct link *link = draw_link(trial);
    if (!link || link->slack_mm > 0 || !scene_chance(&trial->scene, 4)) {
        return false;
    }
    double share = scene_draw(&trial->scene, 1, 99) / 100.0;
    *place = (struct place){.at = link_point(link, share), .link = link};
    for (size_t i = 0; i < trial->oracle.links.count; i++) {
        const struct link *other = &trial->oracle.links.items[i];
        if (other != link && line_distance(other->line, vec_of(place->at)) <= 2 * LINK_SNAP_MM) {
            return false;
        }
    }
    return !oracle_storey(&trial->oracle, place->at.y) &&
           isfinite(link_travel(link, &trial->oracle.traffic, share, share));
}

static struct place draw_on_storey(struct trial *trial)
{
    struct point3 at = scene_draw_point(&trial->scene);
    return (struct place){.at = at, .storey = oracle_storey(&trial->oracle, at.y)};
}

bool trial_draw_start(struct trial *trial, struct place *place)
{
    if (draw_on_link(trial, place)) {
        return true;
    }
    for (int tries = 0; tries < START_TRIES; tries++) {
        *place = draw_on_storey(trial);
        if (storey_is_open(place->storey, spot(vec_of(place->at)))) {
            return true;
        }
    }
    return false;
}

struct place trial_draw_goal(struct trial *trial)
{
    struct place place;
    if (!scene_chance(&trial->scene, 3) && trial_draw_start(trial, &place)) {
        return place;
    }
    for (;;) {
        place = draw_on_storey(trial);
        struct vec at = vec_of(place.at);
        bool on_ground = barrier_clearance(place.storey->barriers.items, at) > TOLERANCE_MM;
        bool in_doubt = false;
        for (size_t i = 0; !on_ground && i < trial->oracle.storeys.count; i++) {
            const struct storey *storey = &trial->oracle.storeys.items[i];
            in_doubt |= storey != place.storey &&
                        barrier_clearance(storey->barriers.items, at) > -TOLERANCE_MM;
        }
        for (size_t i = 0; i < trial->oracle.links.count; i++) {
            const struct link *link = &trial->oracle.links.items[i];
            in_doubt |= line_distance(link->line, at) <= LINK_SNAP_MM;
        }
        if (!in_doubt) {
            return place;
        }
    }
}

static void start_round(struct trial *trial)
{
    const struct world *world = trial->scene.world;
    int32_t choice = scene_draw(&trial->scene, 0, (int32_t)world->radii_mm.count - 1);
    trial->agent.radius_mm = world->radii_mm.items[choice];
    prepare(trial->nav, trial->agent.radius_mm);
    oracle_finish(&trial->oracle);
    trial->oracle = oracle_create(world, &trial->obstacles, trial->agent.radius_mm);
    for (size_t i = 0; i < trial->oracle.links.count; i++) {
        if (i == trial->toggled.count) {
            ARRAY_PUSH(trial->toggled, false);
        }
        trial->oracle.links.items[i].edge.passable = is_passable(trial, i);
    }
}

static void finish(struct trial *trial)
{
    nav_path_finish(&trial->path);
    nav_path_finish(&trial->other_path);
    nav_destroy(trial->nav);
    oracle_finish(&trial->oracle);
    for (size_t i = 0; i < trial->obstacles.count; i++) {
        shape_release(trial->obstacles.items[i].shape);
    }
    ARRAY_FREE(trial->obstacles);
    ARRAY_FREE(trial->toggled);
    fclose(trial->log);
    free(trial->log_text);
    scene_finish(&trial->scene);
}

// A busy machine brings this limit no nearer. 0 lifts it.
static void limit_cpu_time(int seconds)
{
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = seconds}, NULL);
}

// The first round has no dynamic object.
static void run_trial(enum scene_kind kind, uint64_t seed, int rounds,
                      void (*round)(struct trial *))
{
    static const struct nav_options options = {.baking.threads = 1};
    struct trial trial = {.scene = scene_create(kind, seed)};
    trial.log = open_memstream(&trial.log_text, &trial.log_length);
    running = &trial;
    limit_cpu_time(TRIAL_LIMIT_S);
    trial.nav = nav_create(trial.scene.world, &options);
    for (int i = 0; i < rounds && !trial.failed; i++) {
        if (i == 1) {
            int32_t count = scene_draw(&trial.scene, 1,
                                       kind == SCENE_OPEN ? MOST_OBSTACLES : MOST_OBSTACLES / 2);
            for (int32_t id = 0; id < count; id++) {
                ARRAY_PUSH(trial.obstacles, (struct obstacle){0});
                put_new(&trial, (uint32_t)id);
            }
        } else if (i > 1) {
            trial_edit(&trial);
        }
        start_round(&trial);
        round(&trial);
    }
    limit_cpu_time(0);
    case_count += trial.case_count;
    finish(&trial);
    running = NULL;
}

void trials_run(uint64_t usual_seeds, int rounds, size_t usual_cases,
                void (*round)(struct trial *trial))
{
    static const int fatal[] = {SIGABRT, SIGFPE, SIGPROF, SIGSEGV};
    struct sigaction before[COUNT_OF(fatal)];
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        sigaction(fatal[i], &(struct sigaction){.sa_handler = report_signal}, &before[i]);
    }
    fault_count = 0;
    case_count = 0;
    for (uint64_t seed = seeds_first(); seed < seeds_end(usual_seeds); seed++) {
        for (enum scene_kind kind = 0; kind < SCENE_KIND_COUNT; kind++) {
            run_trial(kind, seed, rounds, round);
        }
    }
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        sigaction(fatal[i], &before[i], NULL);
    }
    if (fault_count > 0) {
        fail_msg("%zu trials found a fault", fault_count);
    }
    expect_case_count(case_count, usual_cases);
}

void trial_replay(enum scene_kind kind, uint64_t seed, int rounds,
                  void (*round)(struct trial *trial))
{
    fault_count = 0;
    case_count = 0;
    run_trial(kind, seed, rounds, round);
    assert_int_equal(fault_count, 0);
    assert_true(case_count > 0);
}
