// The methods of the class WendConnection, which holds one client for the script WendClient.
#pragma once

#include "variant.h"

#include <wend/client.h>

enum {
    METHOD_PARAMETER_LIMIT = 2
};

struct connection {
    // This is NULL unless the connection is open.
    struct wend_client *client;
};

struct parameter {
    const char *name;
    GDExtensionVariantType type;
};

struct method {
    const char *name;
    // The arguments have the parameters' types.
    struct variant (*call)(struct connection *connection, struct variant *arguments);
    // The method runs while the connection is not open too. Others then return their type's zero.
    bool works_closed;
    GDExtensionVariantType result;
    struct parameter parameters[METHOD_PARAMETER_LIMIT];
};

extern const struct method CONNECTION_METHODS[];
extern const size_t CONNECTION_METHOD_COUNT;
