// The public library over real sockets, against a mock server.
#include "tests/client/mock_server.h"

#include <string.h>

static int set_up(void **state)
{
    struct mock_server *server = mock_server_create(NULL);
    struct wend_client_options options = {sizeof options, server->address, .role = WEND_ROLE_HOST,
                                          .timeout_ms = 60000};
    server->client = wend_client_create(&options);
    assert_int_equal(await_request(server, 0)->hello.role, ROLE_HOST);
    *state = server;
    return 0;
}

static int tear_down(void **state)
{
    struct mock_server *server = *state;
    wend_client_destroy(server->client);
    mock_server_destroy(server);
    return 0;
}

static void commands_arrive_in_millimetres(void **state)
{
    struct mock_server *server = *state;
    struct wend_client *client = server->client;
    struct wend_point spot = {1.2345, WEND_TOPMOST, -2};
    struct point3 spot_mm = {1235, POINT_TOPMOST, -2000};
    struct wend_join_options join = {sizeof join, &spot, .radius = 0.0001};
    const struct message *got = await_request(server, wend_client_join(client, &join));
    assert_true(point3_equal(got->join.start, spot_mm) && got->join.radius_mm == 1);
    got = await_request(server, wend_client_teleport(client, 7, spot));
    assert_true(got->type == MESSAGE_TELEPORT && point3_equal(got->command.to, spot_mm));
    got = await_request(server, wend_client_steer(client, 7, 3e-9, -4e-9));
    assert_true(point2_equal(got->command.direction, (struct point2){600000, -800000}));
    assert_int_equal(await_request(server, wend_client_steer(client, 7, 0, 0))->type, MESSAGE_STOP);
    got = await_request(server, wend_client_follow(client, 7, 8, 2.5));
    assert_true(got->command.target == 8 && got->command.distance_mm == 2500);
    const bool no = false;
    struct wend_settings settings = {sizeof settings, .yields = &no};
    got = await_request(server, wend_client_set(client, 7, &settings));
    assert_true(got->command.settings.has_yields && !got->command.settings.yields &&
                !got->command.settings.has_solid);
    got = await_request(server, wend_client_find_random(client, spot, 9, 77, 0.4));
    assert_true(got->query.radius_mm == 400 && got->query.range_mm == 9000);
    assert_int_equal(got->query.seed, 77);

    const struct wend_point wedge[] = {{0, 0, 0}, {0, 0, 1}, {1, 0, 0}};
    struct wend_shape shape = {WEND_SHAPE_OUTLINE, {0, 2, 0}, wedge, 3};
    double yaw = 735;
    struct wend_put put = {sizeof put, "wedge", .shape = &shape, .yaw = &yaw, .patrol = wedge};
    got = await_request(server, wend_client_put(client, &put));
    assert_true(got->put.form.outline[2].x == 1000 && got->put.yaw_mdeg == 15000);
    assert_true(!got->put.has_at && got->put.has_patrol && got->put.patrol.count == 0);
}

static void way_ahead_joins_a_run_of_paths_with_its_waits_and_cuts(void **state)
{
    struct mock_server *server = *state;
    const struct point3 first[] = {{0, 0, 0}, {1000, 0, 0}, {1000, 0, 4000}};
    const struct point3 second[] = {{1000, 0, 2000}, {3000, 0, 2000}};
    const struct point3 third[] = {{3000, 0, 2000}, {3000, 0, 0}};
    const struct message messages[] = {
        {MESSAGE_WELCOME, .welcome = {PROTO_VERSION, .time_ms = 0}},
        {MESSAGE_CHARACTER, .character = {7, .radius_mm = 400}},
        {MESSAGE_PATH, .path = {7, 1, .motion = {100000, 1000, first, 3}}},
        {MESSAGE_PATH, .path = {7, 2, .motion = {103000, 2000, second, 2}}},
        {MESSAGE_PATH, .path = {7, 3, .motion = {105000, 4000, third, 2}}},
        {.type = MESSAGE_READY},
    };
    send_batch(server, messages, COUNT_OF(messages));
    await_event(server, WEND_EVENT_READY);
    const struct wend_waypoint expected[] = {
        {{0, 0, 0}, wend_client_time_ms(server->client)},
        {{0, 0, 0}, 100000},
        {{1, 0, 0}, 101000},
        {{1, 0, 2}, 103000},
        {{3, 0, 2}, 104000},
        {{3, 0, 2}, 105000},
        {{3, 0, 0}, 105500},
    };
    struct wend_waypoint way[COUNT_OF(expected)];
    assert_int_equal(wend_client_way_ahead(server->client, 7, NULL, 0), COUNT_OF(way));
    assert_int_equal(wend_client_way_ahead(server->client, 7, way, COUNT_OF(way)), COUNT_OF(way));
    assert_memory_equal(way, expected, sizeof way);
    assert_int_equal(wend_client_way_ahead(server->client, 8, way, COUNT_OF(way)), 0);
}

static void assert_fault(struct wend_client *client, uint32_t request, const char *cause)
{
    assert_int_equal(request, 0);
    if (!strstr(wend_client_error(client), cause)) {
        fail_msg("%s", wend_client_error(client));
    }
}

static void bad_arguments_are_refused_at_the_call(void **state)
{
    struct wend_client *client = ((struct mock_server *)*state)->client;
    const struct wend_point far = {1e300, 0, 0};
    const struct wend_point near = {0, 0, 0};
    assert_fault(client, wend_client_move(client, 7, (struct wend_point){0, NAN, 0}),
                 "wend_client_move: each coordinate of to must be from -500000 to 500000 m");
    assert_fault(client, wend_client_cast(client, far, near, 0), "coordinate of from");
    assert_fault(client, wend_client_steer(client, 7, INFINITY, 1), "x and z must be finite");
    assert_fault(client, wend_client_set_speed(client, 7, 0),
                 "wend_client_set_speed: speed must be from 0.001 to 1000 m/s");
    assert_fault(client, wend_client_stop(client, 0), "character must be from 1 to");
    assert_fault(client, wend_client_paint(client, near, far, 1), "max.x must be from -500000");
    assert_fault(client, wend_client_paint(client, near, near, -0.0004), "cost must be from 0");
    assert_fault(client, wend_client_remove(client, NULL), "wend_client_remove: name: is missing");
    struct wend_shape flat = {WEND_SHAPE_BOX, .size = {1, 1, 0}};
    struct wend_put put = {sizeof put, "crate", .shape = &flat};
    assert_fault(client, wend_client_put(client, &put),
                 "wend_client_put: shape.size.z must be from 0.001 to 5000 m");
    flat.kind = WEND_SHAPE_OUTLINE;
    assert_fault(client, wend_client_put(client, &put), "shape.outline must have 3 to");
    put = (struct wend_put){sizeof put, "cart", .patrol_speed = -1};
    assert_fault(client, wend_client_put(client, &put), "patrol_speed must be from 0 to 1000 m/s");
    assert_int_equal(wend_client_put(client, NULL), 0);
    assert_int_equal(wend_client_put(client, &(struct wend_put){.name = "sizeless"}), 0);
    assert_int_not_equal(wend_client_stop(client, 7), 0);
}

// Returns a copy of exactly `size` bytes on the heap, so that a sanitizer sees any read beyond it.
static void *resized(const void *given, size_t given_size, size_t size)
{
    size_t *copy = memory_alloc(size, 1);
    memcpy(copy, given, given_size < size ? given_size : size);
    *copy = size;
    return copy;
}

static void fields_that_an_older_struct_lacks_are_defaults(void **state)
{
    struct mock_server *server = *state;
    struct wend_join_options join = {.radius = 1, .speed = 9};
    void *older = resized(&join, sizeof join, offsetof(struct wend_join_options, speed));
    const struct message *got = await_request(server, wend_client_join(server->client, older));
    assert_true(got->join.radius_mm == 1000 && got->join.speed_mm_s == 0);
    free(older);

    struct wend_put put = {.name = "crate", .model = "box"};
    older = resized(&put, sizeof put, offsetof(struct wend_put, model));
    got = await_request(server, wend_client_put(server->client, older));
    assert_string_equal(got->put.name, "crate");
    assert_null(got->put.model);
    free(older);

    struct wend_client_options options = {.address = server->address, .role = WEND_ROLE_HOST};
    older = resized(&options, sizeof options, offsetof(struct wend_client_options, role));
    wend_client_destroy(server->client);
    server->client = wend_client_create(older);
    assert_int_equal(await_request(server, 0)->hello.role, ROLE_PLAYER);
    free(older);
}

static void a_newer_struct_is_refused_only_if_it_sets_a_new_field(void **state)
{
    struct mock_server *server = *state;
    struct wend_client_options options = {.address = server->address};
    struct wend_join_options join = {0};
    struct wend_put put = {.name = "crate"};
    const size_t size = 256;
    char *newer[] = {resized(&options, sizeof options, size), resized(&join, sizeof join, size),
                     resized(&put, sizeof put, size)};
    for (int is_set = 0; is_set <= 1; is_set++) {
        for (size_t i = 0; i < COUNT_OF(newer); i++) {
            newer[i][size - 1] = (char)is_set;
        }
        struct wend_client *client = wend_client_create((void *)newer[0]);
        assert_int_equal(strstr(wend_client_error(client), "too old") != NULL, is_set);
        wend_client_destroy(client);
        assert_int_equal(wend_client_join(server->client, (void *)newer[1]) == 0, is_set);
        assert_int_equal(wend_client_put(server->client, (void *)newer[2]) == 0, is_set);
    }
    assert_non_null(strstr(wend_client_error(server->client), "too old"));
    assert_int_not_equal(wend_client_remove(server->client, "crate"), 0);
    assert_string_equal(wend_client_error(server->client), "");
    for (size_t i = 0; i < COUNT_OF(newer); i++) {
        free(newer[i]);
    }
}

static void updates_and_answers_come_out_in_metres(void **state)
{
    struct mock_server *server = *state;
    const struct point2 wedge[] = {{0, 0}, {0, 500}, {500, 0}};
    const struct point3 rails[] = {{1000, 0, 0}, {9000, 0, 0}};
    send_message(server, (struct message){MESSAGE_CLOCK, .clock = {1000, 0}});
    send_message(server, (struct message){MESSAGE_OBJECT,
                                          .object = {3,
                                                     "cart",
                                                     true,
                                                     {SHAPE_SPEC_OUTLINE, {0, 90, 0}, wedge, 3},
                                                     .patrol = {0, 2000, rails, 2}}});
    const struct wend_object *cart = await_event(server, WEND_EVENT_OBJECT)->object;
    assert_true(cart->shape.outline[2].x == 0.5 && cart->patrol[1].x == 9);
    uint32_t id = 0;
    struct wend_pose pose;
    assert_int_equal(wend_client_objects(server->client, &id, 1), 1);
    assert_string_equal(wend_client_object(server->client, id)->name, "cart");
    assert_true(wend_client_sample_object(server->client, id, &pose) && pose.position.x == 3);
    send_message(server,
                 (struct message){MESSAGE_HIT, 4, .hit = {HIT_WALL, {1, 2, 3}, .along = {50, 0}}});
    const struct wend_event *hit = await_event(server, WEND_EVENT_HIT);
    assert_true(hit->request == 4 && hit->hit == WEND_HIT_WALL && hit->normal.z == -1);
}

static void a_path_larger_than_many_datagrams_arrives_whole(void **state)
{
    struct mock_server *server = *state;
    static struct point3 points[100000];
    for (int32_t i = 0; i < (int32_t)COUNT_OF(points); i++) {
        points[i] = (struct point3){i * 1000, 0, i % 2 * 1000};
    }
    send_message(server, (struct message){MESSAGE_CHARACTER, .character = {7, .radius_mm = 400}});
    send_message(server,
                 (struct message){MESSAGE_PATH, .path = {7, .motion = {0, 1, points, 100000}}});
    const struct wend_path *path = await_event(server, WEND_EVENT_PATH)->path;
    assert_int_equal(path->point_count, 100000);
    assert_true(path->points[99999].x == 99999);
    assert_true(wend_client_bytes_received(server->client) > 400000);
}

static void a_refusal_closes_the_client_with_its_cause(void **state)
{
    struct mock_server *server = *state;
    send_message(server, (struct message){MESSAGE_ERROR, .error = {REFUSAL_LIMIT, "it is full"}});
    enet_peer_disconnect_later(server->peer, 0);
    assert_int_equal(await_event(server, WEND_EVENT_REFUSED)->refusal, WEND_REFUSAL_LIMIT);
    assert_non_null(strstr(await_event(server, WEND_EVENT_CLOSED)->text, "it is full"));
    assert_null(wend_client_next_event(server->client));
    assert_int_equal(wend_client_stop(server->client, 1), 0);
    assert_int_equal(wend_client_poll(server->client), WEND_STATE_CLOSED);
}

static void a_disconnect_and_a_silence_are_told_apart(void **state)
{
    struct mock_server *server = *state;
    send_message(server, (struct message){MESSAGE_WELCOME, .welcome = {.version = PROTO_VERSION}});
    send_message(server, (struct message){MESSAGE_ERROR, .error = {REFUSAL_LIMIT, "too slow"}});
    enet_peer_disconnect_later(server->peer, 0);
    assert_non_null(strstr(await_event(server, WEND_EVENT_CLOSED)->text, "connection: too slow"));
    struct wend_client_options options = {sizeof options, server->address, .timeout_ms = 50};
    struct wend_client *ignored = wend_client_create(&options);
    while (wend_client_poll(ignored) != WEND_STATE_CLOSED) {
        wend_client_wait(ignored, 10);
    }
    assert_non_null(strstr(wend_client_error(ignored), "no server answered for 0.05 s"));
    wend_client_destroy(ignored);
}

static void a_client_that_was_dropped_as_slow_comes_back_with_its_ticket(void **state)
{
    struct mock_server *server = *state;
    send_message(server,
                 (struct message){MESSAGE_WELCOME, .welcome = {PROTO_VERSION, .ticket = "again"}});
    uint32_t request = wend_client_stop(server->client, 1);
    await_request(server, request);
    enet_peer_disconnect_later(server->peer, PROTO_DISCONNECT_BEHIND);
    await_event(server, WEND_EVENT_RECONNECTING);
    const struct wend_event *lost = await_event(server, WEND_EVENT_REFUSED);
    assert_int_equal(lost->request, request);
    assert_int_equal(lost->refusal, WEND_REFUSAL_LOST);
    assert_string_equal(await_request(server, 0)->hello.ticket, "again");
}

static void malformed_addresses_close_the_client_at_once(void **state)
{
    (void)state;
    const char *const addresses[] = {
        NULL,           "",          ":7450", "127.0.0.1:", "127.0.0.1:0", "127.0.0.1:65536",
        "127.0.0.1:1x", "[::1]:7450"};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        struct wend_client_options options = {sizeof options, .address = addresses[i]};
        struct wend_client *client = wend_client_create(&options);
        assert_int_equal(wend_client_next_event(client)->type, WEND_EVENT_CLOSED);
        assert_true(strlen(wend_client_error(client)) > 0);
        wend_client_destroy(client);
    }
}

static void player_that_predicts_outlasts_a_lost_datagram_with_no_pause(void **state)
{
    (void)state;
    struct mock_server *server = mock_server_create(NULL);
    struct wend_client_options options = {sizeof options, server->address, .timeout_ms = 60000};
    server->client = wend_client_create(&options);
    await_request(server, 0);
    uint8_t bytes[200] = {0};
    wend_client_set_data(server->client, 7, (struct wend_data){bytes, sizeof bytes});
    for (int i = 0; i < 3; i++) {
        wend_client_poll(server->client);
    }
    // The server reads the datagrams itself, so that none is acknowledged.
    uint8_t datagram[ENET_PROTOCOL_MAXIMUM_MTU];
    ENetBuffer buffer = {.data = datagram, .dataLength = sizeof datagram};
    ENetAddress from;
    int copies = 0;
    for (enet_uint32 ready = ENET_SOCKET_WAIT_RECEIVE;
         copies < 2 && enet_socket_wait(server->host->socket, &ready, 5000) == 0 && ready != 0;) {
        copies += enet_socket_receive(server->host->socket, &from, &buffer, 1) > (int)sizeof bytes;
    }
    assert_int_equal(copies, 2);
    wend_client_destroy(server->client);
    mock_server_destroy(server);
}

#define LINE_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        LINE_TEST(commands_arrive_in_millimetres),
        LINE_TEST(way_ahead_joins_a_run_of_paths_with_its_waits_and_cuts),
        LINE_TEST(bad_arguments_are_refused_at_the_call),
        LINE_TEST(fields_that_an_older_struct_lacks_are_defaults),
        LINE_TEST(a_newer_struct_is_refused_only_if_it_sets_a_new_field),
        LINE_TEST(updates_and_answers_come_out_in_metres),
        LINE_TEST(a_path_larger_than_many_datagrams_arrives_whole),
        LINE_TEST(a_refusal_closes_the_client_with_its_cause),
        LINE_TEST(a_disconnect_and_a_silence_are_told_apart),
        LINE_TEST(a_client_that_was_dropped_as_slow_comes_back_with_its_ticket),
        LINE_TEST(malformed_addresses_close_the_client_at_once),
        cmocka_unit_test(player_that_predicts_outlasts_a_lost_datagram_with_no_pause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
