#include "load/mesh/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

#include <algorithm>
#include <cstring>
#include <map>

struct draco_mesh {
    std::unique_ptr<draco::Mesh> decoded;
    std::vector<uint8_t> indices;
    std::map<int32_t, std::vector<uint8_t>> attributes;
};

static void append_word(std::vector<uint8_t> &bytes, uint32_t word)
{
    for (int shift = 0; shift < 32; shift += 8) {
        bytes.push_back(static_cast<uint8_t>(word >> shift));
    }
}

static bool read_header(draco::DecoderBuffer &buffer, draco::DracoHeader &header)
{
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() ||
        header.encoder_type != draco::TRIANGULAR_MESH || header.version_major != 2 ||
        header.version_minor != 2) {
        return false;
    }
    draco::GeometryMetadata metadata;
    return (header.flags & METADATA_FLAG_MASK) == 0 ||
           draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata);
}

int64_t draco_measure(const uint8_t *bytes, size_t length)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), length);
    draco::DracoHeader header{};
    uint8_t traversal = 0;
    uint32_t faces = 0;
    uint32_t vertices = 0;
    bool ok = read_header(buffer, header) &&
              (header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING
                   ? draco::DecodeVarint(&faces, &buffer) && draco::DecodeVarint(&vertices, &buffer)
                   : buffer.Decode(&traversal) && draco::DecodeVarint(&vertices, &buffer) &&
                         draco::DecodeVarint(&faces, &buffer));
    return ok ? std::max<int64_t>(faces, vertices / 3) : -1;
} catch (const std::exception &) {
    return -1;
}

struct draco_mesh *draco_mesh_create(const uint8_t *bytes, size_t length)
try {
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char *>(bytes), length);
    auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!result.ok()) {
        return nullptr;
    }
    auto mesh = std::make_unique<draco_mesh>();
    mesh->decoded = std::move(result).value();
    for (draco::FaceIndex i(0); i < mesh->decoded->num_faces(); ++i) {
        for (draco::PointIndex point : mesh->decoded->face(i)) {
            append_word(mesh->indices, point.value());
        }
    }
    return mesh.release();
} catch (const std::exception &) {
    return nullptr;
}

void draco_mesh_destroy(struct draco_mesh *mesh)
{
    delete mesh;
}

const uint8_t *draco_mesh_indices(struct draco_mesh *mesh, int32_t *count)
{
    *count = static_cast<int32_t>(mesh->indices.size() / sizeof(uint32_t));
    return mesh->indices.data();
}

const uint8_t *draco_mesh_attribute(struct draco_mesh *mesh, int32_t id, int32_t width,
                                    int32_t *count)
{
    const draco::PointAttribute *attribute =
        mesh->decoded->GetAttributeByUniqueId(static_cast<uint32_t>(id));
    if (!attribute || attribute->num_components() != width) {
        return nullptr;
    }
    *count = static_cast<int32_t>(mesh->decoded->num_points());
    std::vector<uint8_t> &bytes = mesh->attributes[id];
    if (!bytes.empty()) {
        return bytes.data();
    }
    std::vector<float> values(static_cast<size_t>(width));
    for (draco::PointIndex i(0); i < mesh->decoded->num_points(); ++i) {
        draco::AttributeValueIndex index = attribute->mapped_index(i);
        if (index.value() >= attribute->size() || !attribute->ConvertValue(index, values.data())) {
            return nullptr;
        }
        for (float value : values) {
            uint32_t word = 0;
            std::memcpy(&word, &value, sizeof word);
            append_word(bytes, word);
        }
    }
    return bytes.data();
}
