// The library never sends a token unencrypted beyond loopback, unless it is told to.
//
// Every connect is diverted to the test's own host on loopback, so the far address is only a
// number.
#include "proto/address.h"
#include "tests/client/mock_server.h"

#include <stdio.h>
#include <string.h>

static const char FAR_HOST[] = "198.51.100.1";
// The claims are {} and {"server_key" : "abab...ab"}.
static const char PLAIN_TOKEN[] = "a.e30.c";
static const char KEYED_TOKEN[] = "a."
                                  "eyJzZXJ2ZXJfa2V5IiA6ICJhYmFiYWJhYmFiYWJhYmFiYWJhYmFiYWJhYmFiYWJh"
                                  "YmFiYWJhYmFiYWJhYmFiYWJhYmFiYWJhYmFiYWJhYmFiIn0.c";

static int far_connects;

ENetPeer *real_connect(ENetHost *host, const ENetAddress *address, size_t channels,
                       enet_uint32 data) __asm__("__real_enet_host_connect");
ENetPeer *divert_connect(ENetHost *host, const ENetAddress *address, size_t channels,
                         enet_uint32 data) __asm__("__wrap_enet_host_connect");

ENetPeer *divert_connect(ENetHost *host, const ENetAddress *address, size_t channels,
                         enet_uint32 data)
{
    ENetAddress near = {.port = address->port};
    enet_address_set_host_ip(&near, "127.0.0.1");
    far_connects += !address_is_loopback(ENET_NET_TO_HOST_32(address->host));
    return real_connect(host, &near, channels, data);
}

static int set_up(void **state)
{
    far_connects = 0;
    *state = mock_server_create(NULL);
    return 0;
}

static int tear_down(void **state)
{
    struct mock_server *server = *state;
    wend_client_destroy(server->client);
    mock_server_destroy(server);
    return 0;
}

static void open_client(struct mock_server *server, const char *host, const char *token,
                        uint64_t flags)
{
    char address[64];
    snprintf(address, sizeof address, "%s:%u", host, server->host->address.port);
    wend_client_destroy(server->client);
    server->client = wend_client_create(&(struct wend_client_options){
        sizeof(struct wend_client_options), address, .token = token, .flags = flags});
}

static const struct message_hello *await_hello(struct mock_server *server)
{
    free(server->hello);
    server->hello = NULL;
    for (int64_t since_us = monotonic_us(); !server->hello;) {
        pump(server, since_us);
    }
    return &server->hello->hello;
}

static void token_with_no_key_is_not_sent_to_another_machine(void **state)
{
    struct mock_server *server = *state;
    open_client(server, FAR_HOST, PLAIN_TOKEN, 0);
    assert_int_equal(wend_client_poll(server->client), WEND_STATE_CLOSED);
    assert_non_null(strstr(wend_client_error(server->client), "would travel unencrypted"));
    assert_int_equal(far_connects, 0);
    open_client(server, FAR_HOST, KEYED_TOKEN, 0);
    open_client(server, FAR_HOST, NULL, 0);
    assert_int_equal(far_connects, 2);
}

static void flag_lets_it_go_in_the_clear(void **state)
{
    struct mock_server *server = *state;
    open_client(server, FAR_HOST, PLAIN_TOKEN, WEND_CLIENT_ALLOW_CLEARTEXT);
    assert_string_equal(await_hello(server)->token, PLAIN_TOKEN);
    open_client(server, FAR_HOST, PLAIN_TOKEN, 2 * WEND_CLIENT_NO_PREDICTION);
    assert_non_null(strstr(wend_client_error(server->client), "flags"));
}

static void white_space_round_a_token_is_dropped(void **state)
{
    struct mock_server *server = *state;
    open_client(server, "127.0.0.1", " a.e30.c \r\n", 0);
    assert_string_equal(await_hello(server)->token, PLAIN_TOKEN);
}

static void handoff_does_not_lead_it_off_this_machine(void **state)
{
    struct mock_server *server = *state;
    open_client(server, "127.0.0.1", PLAIN_TOKEN, 0);
    await_hello(server);
    const struct message messages[] = {
        {MESSAGE_WELCOME, .welcome = {PROTO_VERSION, .headroom_mm = 1800, .ticket = "own"}},
        {.type = MESSAGE_READY},
        {MESSAGE_HANDOFF,
         .node = {FAR_HOST, server->host->address.port, .url = "ws:", .ticket = "once"}},
    };
    send_batch(server, messages, COUNT_OF(messages));
    assert_string_equal(await_hello(server)->ticket, "own");
    assert_int_equal(far_connects, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(token_with_no_key_is_not_sent_to_another_machine, set_up,
                                        tear_down),
        cmocka_unit_test_setup_teardown(flag_lets_it_go_in_the_clear, set_up, tear_down),
        cmocka_unit_test_setup_teardown(white_space_round_a_token_is_dropped, set_up, tear_down),
        cmocka_unit_test_setup_teardown(handoff_does_not_lead_it_off_this_machine, set_up,
                                        tear_down),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
