// How long the texts may be that pass between files, servers and clients, in bytes.
#pragma once

enum {
    // This limits an object's id and a model's name.
    NAME_LIMIT_BYTES = 255,
    // This limits the data that a game attaches to a character or an object.
    DATA_LIMIT_BYTES = 1024,
    TOKEN_LIMIT_BYTES = 8192,
};
