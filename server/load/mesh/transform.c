#include "load/mesh/transform.h"

struct transform transform_compose(const struct transform *outer, const struct transform *inner)
{
    struct transform both = {0};
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            for (int i = 0; i < 3; i++) {
                both.rows[row][column] += outer->rows[row][i] * inner->rows[i][column];
            }
        }
        both.rows[row][3] += outer->rows[row][3];
    }
    return both;
}

struct transform transform_from_columns(const float columns[16])
{
    struct transform transform;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 4; column++) {
            transform.rows[row][column] = columns[4 * column + row];
        }
    }
    return transform;
}

// Stored worlds are matched by their millimetres, which depend on this being worked in floats.
struct transform transform_from_parts(const float translation[3], const float rotation[4],
                                      const float scale[3])
{
    float x = rotation[0];
    float y = rotation[1];
    float z = rotation[2];
    float w = rotation[3];
    const float turned[3][3] = {
        {1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
        {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
        {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)},
    };
    struct transform transform;
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++) {
            transform.rows[row][column] = turned[row][column] * scale[column];
        }
        transform.rows[row][3] = translation[row];
    }
    return transform;
}

bool transform_is_mirror(const struct transform *transform)
{
    const double(*rows)[4] = transform->rows;
    double determinant = 0;
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        determinant += rows[0][i] * (rows[1][j] * rows[2][k] - rows[1][k] * rows[2][j]);
    }
    return determinant < 0;
}
