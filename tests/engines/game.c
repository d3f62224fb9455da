// A game that joins, walks to (9, 2), and prints where it is drawn in the end.
//
// Usage: game ADDRESS TOKEN [SERVER_KEY]
#ifdef _WIN32
// A game includes this first, and it defines common words such as `near` as macros.
#include <windows.h>
#endif

#include <stdio.h>
#include <wend/client.h>

static const struct wend_point GOAL = {9, WEND_TOPMOST, 2};

// The library's messages use formats that Windows' own printf lacks.
static void print_a_bad_argument(struct wend_client *client)
{
    struct wend_point patrol[] = {{0, 0, 0}, {NAN, 0, 0}};
    struct wend_put put = {
        .size = sizeof put,
        .name = "cart",
        .patrol = patrol,
        .patrol_count = 2,
        .patrol_speed = 1,
    };
    if (wend_client_put(client, &put) == 0) {
        printf("%s\n", wend_client_error(client));
    }
}

static bool is_drawn_at_the_goal(struct wend_client *client, uint32_t me)
{
    struct wend_pose pose;
    if (!wend_client_sample(client, me, &pose) || fabs(pose.position.x - GOAL.x) > 0.001) {
        return false;
    }
    struct wend_data name = wend_client_data(client, me);
    printf("%.*s is at %.2f, %.2f\n", (int)name.size, (const char *)name.bytes, pose.position.x,
           pose.position.z);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        return 2;
    }
    struct wend_client_options options = {
        .size = sizeof options,
        .address = argv[1],
        .timeout_ms = 60 * 1000,
        .token = argv[2],
        .server_key = argv[3],
    };
    struct wend_client *client = wend_client_create(&options);
    print_a_bad_argument(client);
    struct wend_join_options join = {.size = sizeof join, .data = {"Rosalind", 8}};
    wend_client_join(client, &join);

    uint32_t me = 0;
    bool has_arrived = false;
    while (wend_client_poll(client) != WEND_STATE_CLOSED) {
        const struct wend_event *event;
        while ((event = wend_client_next_event(client))) {
            if (event->type == WEND_EVENT_JOINED) {
                me = event->character;
                wend_client_move(client, me, GOAL);
            }
            has_arrived |= event->type == WEND_EVENT_ARRIVED;
        }
        if (has_arrived && is_drawn_at_the_goal(client, me)) {
            wend_client_destroy(client);
            return 0;
        }
        wend_client_wait(client, 20);
    }
    printf("%s\n", wend_client_error(client));
    wend_client_destroy(client);
    return 1;
}
