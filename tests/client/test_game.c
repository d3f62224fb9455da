// The commands, events and state that a game's rules use, in the public library, against a mock
// server.
#include "tests/client/mock_server.h"

#include <string.h>

static const struct wend_data HELLO = {"hello", 5};

static int set_up(void **state)
{
    struct mock_server *server = mock_server_create(NULL);
    struct wend_client_options options = {sizeof options, server->address, .role = WEND_ROLE_HOST,
                                          .timeout_ms = 60000};
    server->client = wend_client_create(&options);
    await_request(server, 0);
    send_message(server,
                 (struct message){MESSAGE_WELCOME, .welcome = {PROTO_VERSION, .time_ms = 5000}});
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

static void commands_for_characters_arrive_whole(void **state)
{
    struct mock_server *server = *state;
    struct wend_client *client = server->client;
    const uint32_t keys = 0x80000001;
    const uint32_t layer = 9;
    struct wend_settings settings = {sizeof settings, .data = &HELLO, .keys = &keys,
                                     .layer = &layer};
    struct wend_join_options join = {sizeof join, .settings = &settings};
    const struct message *got = await_request(server, wend_client_join(client, &join));
    assert_true(got->join.data.size == 5 && got->join.settings.filter.keys == keys);
    got = await_request(server, wend_client_set(client, 7, &settings));
    assert_true(got->command.has_data && got->command.settings.filter.layer == layer);
    const struct wend_point via[] = {{1, 0, 2}, {3, 0, 4}};
    const double yaw = 450;
    struct wend_move_options move = {sizeof move, true, via, 2, &yaw};
    got = await_request(server, wend_client_move_with(client, 7, via[0], &move));
    assert_true(got->command.loop && got->command.via.items[1].z == 4000);
    assert_int_equal(got->command.yaw_mdeg, 90000);
    got = await_request(server, wend_client_face(client, 7, NULL, 8));
    assert_true(!got->command.has_yaw && got->command.target == 8);
    got = await_request(server, wend_client_limit(client, 7, 0, 1.5));
    assert_true(got->command.speed_mm_s == 0 && got->command.duration_ms == 1500);
    got = await_request(server, wend_client_push(client, 7, -2, 1, 0.25));
    assert_true(got->command.direction.x == -2000 && got->command.duration_ms == 250);
    got = await_request(server, wend_client_send_near(client, HELLO, 7));
    assert_true(got->payload.character == 7 && got->payload.data.size == 5);
}

static void a_bad_argument_is_named_in_its_own_unit(void **state)
{
    struct wend_client *client = ((struct mock_server *)*state)->client;
    const int32_t lock = 32;
    struct wend_put put = {sizeof put, "door", .lock = &lock};
    assert_int_equal(wend_client_put(client, &put), 0);
    assert_string_equal(wend_client_error(client), "wend_client_put: lock must be from -1 to 31");
    assert_int_equal(wend_client_push(client, 7, 1, 1, 0), 0);
    assert_non_null(strstr(wend_client_error(client), "seconds must be from 0.001 to"));
}

static void a_sensor_has_no_shape_that_blocks(void **state)
{
    struct mock_server *server = *state;
    struct message_object plate = {4, "plate",
                                   .sensor_form = {SHAPE_SPEC_BOX, .size_mm = {1000, 500, 2000}},
                                   .filter = {.has_layer = true, .layer = 3}};
    send_message(server, (struct message){MESSAGE_OBJECT, .object = plate});
    const struct wend_object *object = await_event(server, WEND_EVENT_OBJECT)->object;
    assert_true(object->sensor && object->dynamic && object->shape.kind == WEND_SHAPE_NONE);
    assert_true(object->sensor_shape.size.z == 2 && object->lock == WEND_NONE &&
                object->layer == 3);
}

static void entries_and_exits_alternate_within_a_view(void **state)
{
    struct mock_server *server = *state;
    const struct message crossings[] = {
        {MESSAGE_EXITED, .crossing = {7, 4, "plate", 1000}},
        {MESSAGE_ENTERED, .crossing = {7, 4, "plate", 2000}},
        {MESSAGE_ENTERED, .crossing = {7, 4, "plate", 3000}},
        {MESSAGE_ENTERED, .crossing = {8, 4, "plate", 4000}},
        {.type = MESSAGE_RESET},
        {MESSAGE_ENTERED, .crossing = {7, 4, "plate", 5000}},
        {MESSAGE_EXITED, .crossing = {8, 4, "plate", 5500}},
        {MESSAGE_EXITED, .crossing = {7, 4, "plate", 6000}},
    };
    send_batch(server, crossings, COUNT_OF(crossings));
    assert_int_equal(await_event(server, WEND_EVENT_ENTERED)->time_ms, 2000);
    assert_int_equal(await_event(server, WEND_EVENT_ENTERED)->time_ms, 4000);
    assert_int_equal(await_event(server, WEND_EVENT_ENTERED)->time_ms, 5000);
    const struct wend_event *event = await_event(server, WEND_EVENT_EXITED);
    assert_true(event->character == 7 && event->object_id == 4 && event->time_ms == 6000);
    assert_string_equal(event->name, "plate");
}

static void a_character_faces_its_target_while_that_is_in_view(void **state)
{
    struct mock_server *server = *state;
    const struct point3 spots[] = {{0, 0, 0}, {3000, 0, 0}};
    const struct message view[] = {
        {MESSAGE_CHARACTER, .character = {7, 400, .facing = {true, -45000, 8}, .identity = "ada"}},
        {MESSAGE_PATH, .path = {7, 1, .motion = {0, 1000, &spots[0], 1}}},
        {MESSAGE_CHARACTER, .character = {8, .radius_mm = 400}},
        {MESSAGE_PATH, .path = {8, 1, .motion = {0, 1000, &spots[1], 1}, .kind = LEG_CLIMB}},
        {.type = MESSAGE_READY},
    };
    send_batch(server, view, COUNT_OF(view));
    await_event(server, WEND_EVENT_READY);
    assert_string_equal(wend_client_character(server->client, 7)->identity, "ada");
    struct wend_sample samples[2];
    assert_int_equal(wend_client_sample_all(server->client, samples, 1), 2);
    assert_true(samples[0].character == 7 && fabs(samples[0].pose.yaw - 90) < 1e-3);
    assert_int_equal(wend_client_sample_all(server->client, samples, 2), 2);
    assert_true(samples[1].kind == WEND_LEG_CLIMB && samples[1].pose.position.x == 3);
    send_message(server, (struct message){MESSAGE_CHARACTER_GONE, .character.id = 8});
    await_event(server, WEND_EVENT_CHARACTER_GONE);
    struct wend_point at;
    double yaw;
    assert_true(wend_client_where(server->client, 7, &at, &yaw) && yaw == 315);
    assert_false(wend_client_where(server->client, 8, &at, &yaw));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(commands_for_characters_arrive_whole, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_bad_argument_is_named_in_its_own_unit, set_up, tear_down),
        cmocka_unit_test_setup_teardown(a_sensor_has_no_shape_that_blocks, set_up, tear_down),
        cmocka_unit_test_setup_teardown(entries_and_exits_alternate_within_a_view, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(a_character_faces_its_target_while_that_is_in_view, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
