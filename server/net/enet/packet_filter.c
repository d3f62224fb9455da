#include "net/enet/packet_filter.h"

#include <string.h>

enum {
    // The payload of a fragment at the smallest MTU, less some room for other builds of ENet.
    SMALLEST_FRAGMENT_BYTES = 512,
};

static void note_violation(struct filter_result *result, enum refusal refusal,
                           const char *violation)
{
    result->violation = (struct message_error){refusal, violation};
}

// ENet would stall the channel for ever on a packet that is too large, and allocates a bit for each
// fragment that a packet claims to have.
static void check_fragment(struct filter_result *result, const ENetProtocolSendFragment *fragment)
{
    enet_uint32 total = ENET_NET_TO_HOST_32(fragment->totalLength);
    if (total > GATEWAY_PACKET_LIMIT_BYTES) {
        note_violation(result, REFUSAL_LIMIT, GATEWAY_OVERSIZE_CAUSE);
    } else if (ENET_NET_TO_HOST_32(fragment->fragmentCount) > total / SMALLEST_FRAGMENT_BYTES + 1) {
        note_violation(result, REFUSAL_INVALID,
                       "a packet has more fragments than its size calls for");
    }
}

// Checks a command, which it may change, and returns how many bytes of data follow it.
static size_t check(struct filter_result *result, ENetProtocol *command)
{
    switch (command->header.command & ENET_PROTOCOL_COMMAND_MASK) {
    case ENET_PROTOCOL_COMMAND_CONNECT:
        result->connects = true;
        if (ENET_NET_TO_HOST_32(command->connect.mtu) > PACKET_FILTER_MTU) {
            command->connect.mtu = ENET_HOST_TO_NET_32(PACKET_FILTER_MTU);
        }
        return 0;
    case ENET_PROTOCOL_COMMAND_DISCONNECT:
        result->disconnects = true;
        return 0;
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        return ENET_NET_TO_HOST_16(command->sendReliable.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        check_fragment(result, &command->sendFragment);
        return ENET_NET_TO_HOST_16(command->sendFragment.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
        note_violation(result, REFUSAL_INVALID, "every packet must be sent reliably");
        return 0;
    default:
        return 0;
    }
}

struct filter_result packet_filter_check(uint8_t *data, size_t size)
{
    struct filter_result result = {.slot = ENET_PROTOCOL_MAXIMUM_PEER_ID};
    size_t offset = offsetof(ENetProtocolHeader, sentTime);
    if (size < offset) {
        return result;
    }
    unsigned header = (unsigned)data[0] << 8 | data[1];
    result.slot = header & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    result.session =
        (header & ENET_PROTOCOL_HEADER_SESSION_MASK) >> ENET_PROTOCOL_HEADER_SESSION_SHIFT;
    if (header & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) {
        offset = sizeof(ENetProtocolHeader);
    }
    // This stops where ENet does: at the first command that is unknown or cut short.
    while (offset < size && !result.violation.text) {
        uint8_t number = data[offset] & ENET_PROTOCOL_COMMAND_MASK;
        size_t length =
            number < ENET_PROTOCOL_COMMAND_COUNT ? enet_protocol_command_size(number) : 0;
        if (length == 0 || length > size - offset) {
            break;
        }
        result.valid_size = offset;
        ENetProtocol command = {0};
        memcpy(&command, data + offset, length);
        size_t payload = check(&result, &command);
        memcpy(data + offset, &command, length);
        offset += length + payload;
    }
    return result;
}
