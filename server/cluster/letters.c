#include "cluster/letters.h"

void code_heading(struct codec *codec, struct heading *heading)
{
    size_t opened = codec_open(codec);
    codec_u64(codec, &heading->from);
    codec_u64(codec, &heading->to);
    codec_u64(codec, &heading->number);
    codec_u64(codec, &heading->asked);
    codec_close(codec, opened);
}

void code_item(struct codec *codec, struct item *item)
{
    size_t opened = codec_open(codec);
    item->kind = (enum item_kind)codec_number(codec, item->kind, 0, INT32_MAX);
    codec_u32(codec, &item->character);
    codec_u64(codec, &item->number);
    item->bytes = codec_bytes(codec, item->bytes);
    if (codec_reads(codec) || item->yes || item->session || item->node || item->name.size) {
        codec_bool(codec, &item->yes);
        codec_u64(codec, &item->session);
        codec_u64(codec, &item->node);
        item->name = codec_bytes(codec, item->name);
    }
    codec_close(codec, opened);
}
