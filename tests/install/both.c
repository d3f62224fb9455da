// A game that links both libraries, and has names of its own that they also use inside.
#include <stdio.h>
#include <stdlib.h>
#include <wend/client.h>
#include <wend/nav.h>

void error_set(void);
void memory_alloc(void);

void error_set(void)
{
    abort();
}

void memory_alloc(void)
{
    abort();
}

int main(int argc, char **argv)
{
    struct wend_nav_options world = {.size = sizeof world, .path = argv[argc - 1]};
    struct wend_nav *nav = wend_nav_create(&world);
    const struct wend_point from = {1, WEND_TOPMOST, 1};
    const struct wend_point to = {4, WEND_TOPMOST, 5};
    const struct wend_nav_path *path = wend_nav_find_route(nav, from, to, 0, false);
    if (path) {
        printf("%s %.0f\n", wend_status_name(path->status), path->length);
    }
    struct wend_client *client = wend_client_create(NULL);
    printf("%s%s\n", wend_nav_error(nav), wend_client_error(client));
    wend_client_destroy(client);
    wend_nav_destroy(nav);
    return 0;
}
