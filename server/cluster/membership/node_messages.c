#include "cluster/membership/node_messages.h"

void code_header(struct codec *codec, struct node_message_header *header)
{
    size_t opened = codec_open(codec);
    codec_u64(codec, &header->from);
    codec_u64(codec, &header->to);
    codec_u64(codec, &header->number);
    codec_u64(codec, &header->resync_number);
    codec_close(codec, opened);
}

void code_item(struct codec *codec, struct node_item *item)
{
    size_t opened = codec_open(codec);
    item->kind = (enum node_item_kind)codec_number(codec, item->kind, 0, INT32_MAX);
    codec_u32(codec, &item->character);
    codec_u64(codec, &item->number);
    item->bytes = codec_bytes(codec, item->bytes);
    if (codec_reads(codec) || item->flag || item->session_id || item->node_id || item->name.size ||
        item->sender.size || item->audience) {
        codec_bool(codec, &item->flag);
        codec_u64(codec, &item->session_id);
        codec_u64(codec, &item->node_id);
        item->name = codec_bytes(codec, item->name);
        item->sender = codec_bytes(codec, item->sender);
        item->audience = (enum audience)codec_number(codec, item->audience, 0, AUDIENCE_WATCHERS);
    }
    codec_close(codec, opened);
}
