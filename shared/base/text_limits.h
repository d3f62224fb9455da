// How long the texts may be that pass between files, servers and clients, in bytes.
#pragma once

enum {
    // An object's id or a model's name, as UTF-8.
    NAME_LIMIT_BYTES = 255,
    // What a game attaches to a character or an object.
    DATA_LIMIT_BYTES = 1024,
    TOKEN_LIMIT_BYTES = 8192,
};
