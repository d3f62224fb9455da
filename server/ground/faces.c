#include "ground/faces.h"

#include "shared/base/hash_map.h"
#include "shared/base/random.h"
#include "world/mesh_ground.h"

// Rounding moves a corner by up to this much, which tilts a narrow face more than a wide one.
static const double ROUNDING_MM = 3;
static const double TILT_LIMIT = 0.1;
// A face whose gradient is above this is a wall, and never the side of a bump.
static const double STEEP_LIMIT = 10;

static bool has_area(const struct point3 corners[3])
{
    struct point2 from_x[3];
    struct point2 from_z[3];
    for (size_t i = 0; i < 3; i++) {
        from_x[i] = (struct point2){corners[i].y, corners[i].z};
        from_z[i] = (struct point2){corners[i].x, corners[i].y};
    }
    return turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])) != 0 ||
           turn(from_x[0], from_x[1], from_x[2]) != 0 || turn(from_z[0], from_z[1], from_z[2]) != 0;
}

static enum face_kind classify(const struct face *face, double steepest_gradient)
{
    double area = face_plan_area(face);
    if (area <= 0) {
        return FACE_BLOCKER;
    }
    double longest_mm = 0;
    for (size_t i = 0; i < 3; i++) {
        longest_mm =
            greater(longest_mm, fine_distance(face_corner(face, i), face_corner(face, i + 1)));
    }
    double tilt = lesser(TILT_LIMIT, ROUNDING_MM * longest_mm / (2 * area));
    double gradient = fine_length(face_plane(face).gradient);
    if (gradient <= steepest_gradient + tilt) {
        return FACE_FLOOR;
    }
    return gradient < STEEP_LIMIT ? FACE_STEEP : FACE_BLOCKER;
}

void faces_add_mesh(face_array *faces, const struct world_mesh *mesh, int32_t headroom_mm,
                    bool wants_costs)
{
    double steepest_gradient =
        mesh->is_navmesh ? INFINITY
                         : (double)fixed_sin(mesh->slope_mdeg) / fixed_cos(mesh->slope_mdeg);
    // Ground that one could step onto from beneath would be neither a floor nor a ceiling.
    int32_t climb_mm = (int32_t)min_i64(mesh->climb_mm + SLACK_MM, headroom_mm - 1);
    ARRAY_RESERVE(*faces, faces->count + mesh_triangle_count(mesh));
    for (size_t i = 0; i < mesh_triangle_count(mesh); i++) {
        const struct point3 *corners = &mesh->corners.items[3 * i];
        struct face face = {
            .corners = {corners[0], corners[1], corners[2]},
            .climb_mm = climb_mm,
            .drop_mm = mesh->drop_mm,
            .cost = mesh->costs.count > 0 ? mesh->costs.items[i] : COST_PLAIN,
            .is_double_sided = mesh->double_sided.items[i],
        };
        if (mesh->is_navmesh && face_plan_area(&face) < 0) {
            face.corners[1] = corners[2];
            face.corners[2] = corners[1];
        }
        if ((face.cost != COST_PLAIN) == wants_costs && has_area(corners)) {
            face.kind = classify(&face, steepest_gradient);
            ARRAY_PUSH(*faces, face);
        }
    }
}

// Two different triples share a key about once in 2^64.
static struct hash_key triple_key(uint32_t first, uint32_t second, uint32_t third)
{
    uint64_t state = (uint64_t)first << 32 | second;
    state = random_next(&state) ^ third;
    return number_key(random_next(&state));
}

static uint32_t number_vertex(struct hash_map *numbers, struct point3 point)
{
    struct hash_map_entry *entry = hash_map_insert(
        numbers, triple_key((uint32_t)point.x, (uint32_t)point.y, (uint32_t)point.z));
    return (uint32_t)(entry - numbers->entries);
}

static bool is_first_copy(struct hash_map *seen, const uint32_t vertices[3])
{
    size_t least = vertices[1] < vertices[0] ? 1 : 0;
    least = vertices[2] < vertices[least] ? 2 : least;
    size_t count = seen->count;
    hash_map_insert(
        seen, triple_key(vertices[least], vertices[(least + 1) % 3], vertices[(least + 2) % 3]));
    return seen->count > count;
}

uint32_t *faces_number_vertices(face_array *faces, size_t *vertex_count)
{
    uint32_t *vertices = memory_alloc(faces->count + 1, 3 * sizeof *vertices);
    struct hash_map numbers = {0};
    struct hash_map seen = {0};
    size_t kept = 0;
    for (size_t i = 0; i < faces->count; i++) {
        for (size_t j = 0; j < 3; j++) {
            vertices[3 * kept + j] = number_vertex(&numbers, faces->items[i].corners[j]);
        }
        if (is_first_copy(&seen, &vertices[3 * kept])) {
            faces->items[kept++] = faces->items[i];
        }
    }
    faces->count = kept;
    *vertex_count = numbers.count;
    hash_map_finish(&numbers, NULL);
    hash_map_finish(&seen, NULL);
    return vertices;
}

// The sides of ground faces that start at vertex v are those from `first[v]` up to `first[v + 1]`.
struct leaving_sides {
    const uint32_t *vertices;
    uint32_t *first;
    uint32_t *sides;
};

static uint32_t side_after(uint32_t side)
{
    return side % 3 == 2 ? side - 2 : side + 1;
}

static struct leaving_sides list_sides(const face_array *faces, const uint32_t *vertices,
                                       size_t vertex_count)
{
    uint32_t *first = memory_alloc(vertex_count + 1, sizeof *first);
    for (size_t side = 0; side < 3 * faces->count; side++) {
        first[vertices[side]] += face_is_ground(&faces->items[side / 3]);
    }
    for (size_t i = 1; i <= vertex_count; i++) {
        first[i] += first[i - 1];
    }
    uint32_t *sides = memory_alloc(first[vertex_count] + (size_t)1, sizeof *sides);
    for (uint32_t side = 0; side < 3 * faces->count; side++) {
        if (face_is_ground(&faces->items[side / 3])) {
            sides[--first[vertices[side]]] = side;
        }
    }
    return (struct leaving_sides){vertices, first, sides};
}

// It looks round the end that has fewer faces, since the other may be the middle of a large fan.
static uint32_t find_twin(const struct leaving_sides *list, uint32_t side)
{
    const uint32_t *first = list->first;
    uint32_t from = list->vertices[side];
    uint32_t to = list->vertices[side_after(side)];
    uint32_t end = first[to + 1] - first[to] <= first[from + 1] - first[from] ? to : from;
    for (uint32_t i = first[end]; i < first[end + 1]; i++) {
        uint32_t other = end == to ? list->sides[i] : side_after(side_after(list->sides[i]));
        if (list->vertices[other] == to && list->vertices[side_after(other)] == from) {
            return other;
        }
    }
    return MESH_NONE;
}

index_array faces_find_twins(const face_array *faces, const uint32_t *vertices, size_t vertex_count)
{
    struct leaving_sides list = list_sides(faces, vertices, vertex_count);
    index_array twins = {0};
    ARRAY_RESERVE(twins, 3 * faces->count);
    for (uint32_t side = 0; side < 3 * faces->count; side++) {
        bool is_ground = face_is_ground(&faces->items[side / 3]);
        ARRAY_PUSH(twins, is_ground ? find_twin(&list, side) : MESH_NONE);
    }
    free(list.first);
    free(list.sides);
    return twins;
}

volume_tree faces_index(const face_array *faces, size_t first)
{
    volume_tree tree = {0};
    ARRAY_RESERVE(tree, faces->count - first);
    for (size_t i = first; i < faces->count; i++) {
        volume_tree_add(&tree, face_volume(&faces->items[i]), (uint32_t)i);
    }
    volume_tree_build(&tree);
    return tree;
}
