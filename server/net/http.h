// The HTTP port, served by libwebsockets on the server's own loop. It answers /healthz.
#pragma once

#include "shared/error.h"

#include <uv.h>

struct http;

// `address` is IPv4 in dotted form, and port 0 picks a free one. Returns NULL on an error.
struct http *http_create(uv_loop_t *loop, const char *address, uint16_t port, struct error *error);

// Runs the loop until its handles have closed, so close all other handles first. Accepts NULL.
void http_destroy(struct http *http);

uint16_t http_port(const struct http *http);
