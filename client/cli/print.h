// Prints events a line at a time, as JSON or for people.
#pragma once

#include <wend/client.h>

// `character` is 0 for a client that only watches.
void print_joined(uint32_t character, bool json);
void print_connection(bool is_back, bool json);
void print_path(const struct wend_path *path, bool json);

// `name` is that of the object that the event is about, if any. Answers print nothing.
void print_event(const struct wend_event *event, const char *name, bool json);
