#include "section.h"

#include <math.h>

static const double CRACK_MM = 100;
static const double LONGEST_STRIDE_MM = 25;
// Traces whose ends are this near to each other meet.
static const double SAME_MM = 1e-4;
// Slack makes no floor of a small triangle whose tangent is this far over the slope's.
static const double STEEPNESS_SLACK = 0.15;
// A steeper face is a wall, and carries no one even as the side of a bump.
static const double WALL_STEEPNESS = 20;

struct limits limits_of(const struct level *level, double slack_mm)
{
    return (struct limits){slack_mm, level->climb_mm + slack_mm, level->height_mm - slack_mm,
                           CRACK_MM + slack_mm, level->steepness};
}

enum footing footing_of(const struct triangle *triangle, const struct limits *limits)
{
    if (triangle->steepness <= limits->steepness) {
        return FOOTING_FLOOR;
    }
    double rise_mm = triangle->max.y - triangle->min.y;
    double excess_mm = rise_mm * (1 - limits->steepness / triangle->steepness);
    if (excess_mm <= limits->slack_mm &&
        triangle->steepness <= limits->steepness + STEEPNESS_SLACK) {
        return FOOTING_FLOOR;
    }
    return triangle->steepness < WALL_STEEPNESS ? FOOTING_STEEP : FOOTING_NONE;
}

static void add_trace(struct section *section, const struct triangle *triangle, struct spot start,
                      struct spot heading)
{
    double aside[3];
    for (int i = 0; i < 3; i++) {
        aside[i] = (triangle->corners[i].x - start.x) * heading.z -
                   (triangle->corners[i].z - start.z) * heading.x;
    }
    struct trace trace = {.from_mm = INFINITY, .to_mm = -INFINITY};
    for (int i = 0, j = 2; i < 3; j = i++) {
        if ((aside[i] < 0) == (aside[j] < 0)) {
            continue;
        }
        struct spot at = spot_between(triangle->corners[i], triangle->corners[j],
                                      aside[i] / (aside[i] - aside[j]));
        double along_mm = (at.x - start.x) * heading.x + (at.z - start.z) * heading.z;
        if (along_mm < trace.from_mm) {
            trace.from_mm = along_mm;
            trace.from_y = at.y;
        }
        if (along_mm >= trace.to_mm) {
            trace.to_mm = along_mm;
            trace.to_y = at.y;
        }
    }
    if (trace.to_mm >= 0 && trace.from_mm <= section->length_mm) {
        trace.footing = footing_of(triangle, section->limits);
        ARRAY_PUSH(section->traces, trace);
    }
}

void section_cut(struct section *section, const triangle_list *triangles,
                 const struct limits *limits, struct spot start, double angle, double length_mm)
{
    section->limits = limits;
    section->traces.count = 0;
    section->length_mm = length_mm;
    section->keeps_level = false;
    section->to_mm = 0;
    section->to_y = start.y;
    struct spot heading = {cos(angle), 0, sin(angle)};
    for (size_t i = 0; i < triangles->count; i++) {
        add_trace(section, triangles->items[i], start, heading);
    }
}

static double trace_height(const struct trace *trace, double along_mm)
{
    double share = (along_mm - trace->from_mm) / (trace->to_mm - trace->from_mm);
    return trace->from_y + share * (trace->to_y - trace->from_y);
}

static double stride_end(const struct section *section)
{
    double end_mm = fmin(section->length_mm, section->to_mm + LONGEST_STRIDE_MM);
    double least_mm = section->to_mm + SAME_MM;
    for (size_t i = 0; i < section->traces.count; i++) {
        const struct trace *trace = &section->traces.items[i];
        double next_mm = trace->from_mm > least_mm ? trace->from_mm : trace->to_mm;
        if (next_mm > least_mm && next_mm < end_mm) {
            end_mm = next_mm;
        }
    }
    return end_mm;
}

static bool spans_stride(const struct section *section, const struct trace *trace)
{
    return trace->from_mm <= section->from_mm + SAME_MM && trace->to_mm >= section->to_mm;
}

static void choose_ground(struct section *section)
{
    section->from_y = section->before_y;
    section->to_y = section->before_y;
    section->footing = FOOTING_NONE;
    for (size_t i = 0; i < section->traces.count; i++) {
        const struct trace *trace = &section->traces.items[i];
        if (trace->footing == FOOTING_NONE || trace->footing < section->footing ||
            !spans_stride(section, trace)) {
            continue;
        }
        double from_y = trace_height(trace, section->from_mm);
        double to_y = trace_height(trace, section->to_mm);
        double step_mm = fabs(from_y - section->before_y);
        bool is_better = section->keeps_level ? step_mm < fabs(section->from_y - section->before_y)
                                              : to_y > section->to_y;
        bool is_drop =
            section->keeps_level && from_y < section->before_y - section->limits->climb_mm / 2;
        if (step_mm <= section->limits->climb_mm && !is_drop &&
            (trace->footing > section->footing || is_better)) {
            section->footing = trace->footing;
            section->from_y = from_y;
            section->to_y = to_y;
        }
    }
}

bool section_stride(struct section *section)
{
    if (section->to_mm >= section->length_mm - SAME_MM) {
        return false;
    }
    section->from_mm = section->to_mm;
    section->to_mm = stride_end(section);
    section->before_y = section->to_y;
    choose_ground(section);
    return true;
}

bool section_has_room(const struct section *section)
{
    double knee_y =
        fmax(section->before_y, fmax(section->from_y, section->to_y)) + section->limits->climb_mm;
    double head_y =
        fmin(section->before_y, fmin(section->from_y, section->to_y)) + section->limits->height_mm;
    // An upright trace at the stride's end belongs to the next stride, which knows both heights.
    double from_mm = section->from_mm - SAME_MM;
    double to_mm = section->to_mm - SAME_MM;
    for (size_t i = 0; i < section->traces.count; i++) {
        const struct trace *trace = &section->traces.items[i];
        if (trace->to_mm < from_mm || trace->from_mm > to_mm) {
            continue;
        }
        double a = trace->from_mm >= from_mm ? trace->from_y : trace_height(trace, from_mm);
        double b = trace->to_mm <= to_mm ? trace->to_y : trace_height(trace, to_mm);
        // A floor that is too high to step onto is not reached by way of one that it hides.
        bool is_high_step = trace->footing == FOOTING_FLOOR && spans_stride(section, trace) &&
                            a > section->before_y + section->limits->climb_mm;
        if ((a > knee_y || b > knee_y || is_high_step) && (a < head_y || b < head_y)) {
            return false;
        }
    }
    return true;
}
