// One fixed run gives one hash, whatever the compiler, its options and the planner's caches.
//
// Usage: test_golden GOLDEN.TXT [--remake]
#include "tests/store/script.h"
#include "tests/support/test.h"

#include <dirent.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    INPUTS = 1500,
    TEXT_SIZE = 256,
};

static const char *golden_path;

// Appends a line to the text. A `warm` planner has its bakes from the cache, and works ahead on
// searches and on other queries.
static void hash_run(struct stage stage, const char *cache, bool warm, char *text)
{
    struct actor actor;
    struct script script = {.random = 7};
    struct nav_path path = {0};
    actor_init(&actor, stage, cache);
    if (cache && stage.planner == NAV_PLANNER_CORNERS) {
        assert_int_equal(nav_report(actor.nav, WORLD_DEFAULT_RADIUS_MM).from_cache, warm);
    }
    for (int i = 0; i < INPUTS; i++) {
        struct sim_input input = script_next(&script, &actor);
        actor_apply(&actor, &input);
        if (warm) {
            struct nav_request request = {{.radius_mm = WORLD_DEFAULT_RADIUS_MM},
                                          .from = {i * 61 % 96000, 0, 5000},
                                          .to = {90000, 0, i * 37 % 60000}};
            nav_plan(actor.nav, &request, 200, &path);
            sim_work(actor.sim, 50);
        }
    }
    size_t length = strlen(text);
    snprintf(text + length, TEXT_SIZE - length, "%s: %" PRIu64 " events, %016" PRIx64 "\n",
             NAV_PLANNER_NAMES[stage.planner], actor.events, actor.hash);
    nav_path_finish(&path);
    actor_finish(&actor);
}

static void hash_runs(const char *cache, bool warm, char *text)
{
    struct world *yard = yard_create();
    struct world *field = field_create();
    hash_run((struct stage){yard, NAV_PLANNER_CORNERS}, cache, warm, text);
    hash_run((struct stage){field, NAV_PLANNER_ZONES}, cache, warm, text);
    world_destroy(yard);
    world_destroy(field);
}

static void remove_folder(const char *path)
{
    DIR *folder = opendir(path);
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        unlinkat(dirfd(folder), entry->d_name, 0);
    }
    closedir(folder);
    assert_int_equal(rmdir(path), 0);
}

static void fixed_run_has_the_golden_hash_with_cold_and_warm_caches(void **state)
{
    (void)state;
    char golden[TEXT_SIZE] = "";
    char cold[TEXT_SIZE] = "";
    char warm[TEXT_SIZE] = "";
    char cache[] = "golden-cache-XXXXXX";
    FILE *file = fopen(golden_path, "r");
    assert_non_null(file);
    golden[fread(golden, 1, sizeof golden - 1, file)] = '\0';
    fclose(file);
    assert_non_null(mkdtemp(cache));
    hash_runs(cache, false, cold);
    hash_runs(cache, true, warm);
    remove_folder(cache);
    assert_string_equal(warm, cold);
    if (strcmp(cold, golden) != 0) {
        fail_msg("the run gives\n%snot\n%sIf the planner or the simulation was meant to choose "
                 "differently, run `ninja -C build remake-golden`.",
                 cold, golden);
    }
}

static int remake(void)
{
    char text[TEXT_SIZE] = "";
    hash_runs(NULL, false, text);
    fputs(text, stdout);
    FILE *file = fopen(golden_path, "w");
    bool written = file && fputs(text, file) >= 0;
    return file && fclose(file) == 0 && written ? 0 : 1;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "pass the path of golden.txt\n");
        return 1;
    }
    golden_path = argv[1];
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixed_run_has_the_golden_hash_with_cold_and_warm_caches),
    };
    return argc > 2 && strcmp(argv[2], "--remake") == 0 ? remake()
                                                        : cmocka_run_group_tests(tests, NULL, NULL);
}
