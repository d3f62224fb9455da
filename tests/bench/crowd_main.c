// Plays one crowd scene in the simulation, and prints its figures as JSON.
//
//     bench_crowd scene FILE [tracks=FILE]
//
// The file of tracks gets a line for each character: its radius, and then the time, x and z of each
// waypoint.
#include "tests/sim/crowd_scene.h"

#include <stdio.h>

static void write_tracks(const struct tracks *tracks, const char *path)
{
    FILE *file = fopen(path, "w");
    for (size_t id = 1; file && id < tracks->by_id.count; id++) {
        const struct track *track = &tracks->by_id.items[id];
        fprintf(file, "%d", track->radius_mm);
        for (size_t i = 0; i < track->points.count; i++) {
            struct track_point point = track->points.items[i];
            fprintf(file, " %.1f %.0f %.0f", point.time_ms, point.x, point.z);
        }
        fputc('\n', file);
    }
    if (!file || fclose(file) != 0) {
        perror(path);
    }
}

int main(int argc, char **argv)
{
    json_error_t error;
    json_t *json = argc > 2 ? json_load_file(argv[2], 0, &error) : NULL;
    if (!json) {
        fprintf(stderr, "%s\n",
                argc > 2 ? error.text : "usage: bench_crowd scene FILE [tracks=FILE]");
        return 1;
    }
    struct crowd_scene scene = crowd_scene_read(json, argv[2]);
    struct tracks tracks = {0};
    struct scene_figures figures = crowd_scene_play(&scene, false, &tracks);
    printf(
        "{\"arrived\": %zu, \"ordered\": %zu, \"mean_s\": %.2f, \"last_s\": %.2f, \"pace\": %.3f, "
        "\"prompt\": %.4f, \"run_s\": %.2f, \"paths\": %zu, \"waypoints\": %zu, \"cpu_us\": %.0f, "
        "\"estimate_us\": %.0f, \"longest_us\": %.0f, \"least_gap_mm\": %.1f}\n",
        figures.arrived, figures.ordered, figures.mean_s, figures.last_s, figures.pace,
        figures.prompt_share, figures.run_s, figures.paths, figures.waypoints, figures.cpu_us,
        (double)figures.steps, figures.longest_us, figures.closest.gap_mm);
    for (int i = 3; i < argc; i++) {
        if (strncmp(argv[i], "tracks=", strlen("tracks=")) == 0) {
            write_tracks(&tracks, argv[i] + strlen("tracks="));
        }
    }
    tracks_finish(&tracks);
    crowd_scene_finish(&scene);
    json_decref(json);
    return 0;
}
