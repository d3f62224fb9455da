// Joins a server, walks to a random spot nearby, and prints where a game would draw the character.
//
//     build/client/stroll 127.0.0.1:7450
#include <stdio.h>
#include <wend/client.h>

enum outcome {
    WALKING,
    ARRIVED,
    FAILED,
};

static enum outcome handle(struct wend_client *client, const struct wend_event *event, uint32_t *me)
{
    struct wend_pose pose;
    if (event->type == WEND_EVENT_JOINED && wend_client_sample(client, event->character, &pose)) {
        *me = event->character;
        // A point for the default radius, within 5 m, by seed 1.
        wend_client_find_random(client, pose.position, 5, 1, 0);
    } else if (event->type == WEND_EVENT_POINT && event->found) {
        wend_client_move(client, *me, event->at);
    } else if (event->type == WEND_EVENT_ARRIVED && event->character == *me) {
        return ARRIVED;
    } else if (event->type == WEND_EVENT_POINT) {
        fprintf(stderr, "there is nowhere to go\n");
        return FAILED;
    } else if (event->type == WEND_EVENT_REFUSED || event->type == WEND_EVENT_CLOSED) {
        fprintf(stderr, "%s\n", event->text);
        return FAILED;
    }
    return WALKING;
}

int main(int argc, char **argv)
{
    struct wend_client_options options = {
        .size = sizeof options,
        .address = argc > 1 ? argv[1] : "127.0.0.1",
    };
    struct wend_client *client = wend_client_create(&options);
    wend_client_join(client, NULL);

    uint32_t me = 0;
    enum outcome outcome = WALKING;
    while (outcome == WALKING) {
        // A game would wait for its next frame instead.
        wend_client_wait(client, 50);
        wend_client_poll(client);
        const struct wend_event *event;
        while (outcome == WALKING && (event = wend_client_next_event(client))) {
            outcome = handle(client, event, &me);
        }
        struct wend_pose pose;
        if (wend_client_sample(client, me, &pose)) {
            printf("at %.2f, %.2f, facing %.0f\n", pose.position.x, pose.position.z, pose.yaw);
        }
    }
    wend_client_destroy(client);
    return outcome == ARRIVED ? 0 : 1;
}
