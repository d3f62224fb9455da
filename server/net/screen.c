#include "net/screen.h"

#include "net/hub.h"

#include <string.h>

enum {
    // What the smallest MTU leaves of a fragment, less some room for other builds of ENet.
    SMALLEST_FRAGMENT_BYTES = 512,
};

static void note_offence(struct findings *findings, enum refusal refusal, const char *offence)
{
    findings->offence = (struct message_error){refusal, offence};
}

// ENet would stall the channel for ever on a packet that is too large, and allocates a bit for each
// fragment that a packet claims to have.
static void judge_fragment(struct findings *findings, const ENetProtocolSendFragment *fragment)
{
    enet_uint32 total = ENET_NET_TO_HOST_32(fragment->totalLength);
    if (total > SCREEN_PACKET_LIMIT) {
        note_offence(findings, REFUSAL_LIMIT, HUB_OVERSIZE_CAUSE);
    } else if (ENET_NET_TO_HOST_32(fragment->fragmentCount) > total / SMALLEST_FRAGMENT_BYTES + 1) {
        note_offence(findings, REFUSAL_INVALID,
                     "a packet has more fragments than its size calls for");
    }
}

// Returns how many bytes of data follow the command, which it may change.
static size_t judge(struct findings *findings, ENetProtocol *command)
{
    switch (command->header.command & ENET_PROTOCOL_COMMAND_MASK) {
    case ENET_PROTOCOL_COMMAND_CONNECT:
        findings->connects = true;
        if (ENET_NET_TO_HOST_32(command->connect.mtu) > SCREEN_MTU) {
            command->connect.mtu = ENET_HOST_TO_NET_32(SCREEN_MTU);
        }
        return 0;
    case ENET_PROTOCOL_COMMAND_DISCONNECT:
        findings->disconnects = true;
        return 0;
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        return ENET_NET_TO_HOST_16(command->sendReliable.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
        judge_fragment(findings, &command->sendFragment);
        return ENET_NET_TO_HOST_16(command->sendFragment.dataLength);
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
        note_offence(findings, REFUSAL_INVALID, "every packet must be sent reliably");
        return 0;
    default:
        return 0;
    }
}

struct findings screen_datagram(uint8_t *data, size_t size)
{
    struct findings findings = {.slot = ENET_PROTOCOL_MAXIMUM_PEER_ID};
    size_t offset = offsetof(ENetProtocolHeader, sentTime);
    if (size < offset) {
        return findings;
    }
    unsigned header = (unsigned)data[0] << 8 | data[1];
    findings.slot = header & ENET_PROTOCOL_MAXIMUM_PEER_ID;
    findings.session =
        (header & ENET_PROTOCOL_HEADER_SESSION_MASK) >> ENET_PROTOCOL_HEADER_SESSION_SHIFT;
    if (header & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) {
        offset = sizeof(ENetProtocolHeader);
    }
    // This stops where ENet does: at the first command that is unknown or cut short.
    while (offset < size && !findings.offence.text) {
        uint8_t number = data[offset] & ENET_PROTOCOL_COMMAND_MASK;
        size_t length =
            number < ENET_PROTOCOL_COMMAND_COUNT ? enet_protocol_command_size(number) : 0;
        if (length == 0 || length > size - offset) {
            break;
        }
        findings.sound_size = offset;
        ENetProtocol command = {0};
        memcpy(&command, data + offset, length);
        size_t payload = judge(&findings, &command);
        memcpy(data + offset, &command, length);
        offset += length + payload;
    }
    return findings;
}
