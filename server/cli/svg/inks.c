// How each ink looks.
#include "cli/svg/parts.h"

// The colours also differ in lightness or in dashes, for those who tell few hues apart.
const struct ink_style INK_STYLES[INK_COUNT] = {
    [INK_GROUND] = {"ground", "walkable", MARK_AREA, .fill = "#ffffff"},
    [INK_UPPER_GROUND] = {"upper", "higher ground", MARK_AREA, .fill = "#86c5e0"},
    [INK_CHEAP_GROUND] = {"cheap", "costs less than 1", MARK_AREA, .fill = "#f2c200"},
    [INK_DEAR_GROUND] = {"dear", "costs more than 1", MARK_AREA, .fill = "#4d9a6a"},
    [INK_ISLAND] = {"island", "smaller island", MARK_AREA, .fill = "#fbe9a6"},
    [INK_MARGIN] = {"margin", "too near a wall", MARK_AREA, .fill = "#e4e8ed"},
    [INK_VOID] = {"void", "wall or no ground", MARK_AREA, .fill = "#b8c0ca"},
    [INK_WALL] = {"wall", NULL, MARK_LINE, NULL, "#6b7684", .width = 0.7},
    [INK_STATIC] = {"static", "static object", MARK_AREA, "#8590a0", "#4a5462", .width = 0.8},
    [INK_DYNAMIC] = {"dynamic", "dynamic object", MARK_AREA, "#f0b273", "#a55d12", .width = 0.8},
    [INK_DYNAMIC_MARGIN] = {"dynamic-margin", NULL, MARK_AREA, .fill = "#fbe6cf"},
    [INK_PATROL] = {"patrol", "patrol", MARK_LINE, NULL, "#a55d12", 1.2, .dashes = "2 4"},
    [INK_LINK] = {"edge", "authored edge", MARK_LINE, NULL, "#9b6fd0", .width = 4.5},
    [INK_LINK_NODE] = {"node", NULL, MARK_DOT, "#ffffff", "#9b6fd0", 2, .dot_radius = 4.5},
    [INK_SPAWN] = {"spawn", "spawn", MARK_DOT, "#22a06b", "#ffffff", 1.2, .dot_radius = 4.5},
    [INK_ZONE_BORDER] = {"zone-border", "zone border", MARK_LINE, NULL, "#cdb8e8", .width = 0.6},
    [INK_ZONE] = {"zone", "zone on the way", MARK_LINE, NULL, "#9b6fd0", .width = 1.3},
    [INK_COARSE_ROUTE] = {"coarse", "coarse route", MARK_LINE, NULL, "#c2367a", 1.8,
                          .dashes = "3 4"},
    [INK_PORTAL] = {"portal", "portal", MARK_DOT, "#c2367a", "#ffffff", 1, .dot_radius = 4},
    [INK_ROUTE] = {"route", "route", MARK_LINE, NULL, "#39424e", 1.4, .dashes = "7 5"},
    [INK_CROSSING] = {"crossing", "crossing", MARK_DOT, "#ffffff", "#1c2430", 1.6, .dot_radius = 4},
    [INK_MERGED] = {"merged", "merged outline", MARK_LINE, NULL, "#c2700f", .width = 2},
    [INK_IMPASSABLE] = {"impassable", "impassable edge", MARK_LINE, NULL, "#d92d20", 3,
                        .dashes = "4 6"},
    [INK_WALK] = {"walk", "outline walk", MARK_LINE, NULL, "#7fd6c2", .width = 7},
    [INK_OLD_PATH] = {"before", "path before", MARK_LINE, NULL, "#39424e", 1.8, .dashes = "7 5"},
    [INK_PATH] = {"path", "path", MARK_LINE, NULL, "#1560d4", .width = 2.6},
    [INK_THIN_PATH] = {"path", "path", MARK_LINE, NULL, "#1560d4", .width = 0.8},
    [INK_WAYPOINT] = {"waypoint", NULL, MARK_DOT, "#1560d4", .dot_radius = 3},
    [INK_START] = {"start", "start", MARK_DOT, "#1560d4", "#ffffff", 1.5, .dot_radius = 6},
    [INK_GOAL] = {"goal", "goal", MARK_DOT, "#ffffff", "#1560d4", 3, .dot_radius = 5},
    [INK_CONTACT] = {"contact", "contact", MARK_DOT, "#d92d20", "#ffffff", 1.5, .dot_radius = 6},
};

void svg_write_style(FILE *stream, const struct ink_style *style)
{
    fprintf(stream, "\" fill=\"%s\"", style->fill ? style->fill : "none");
    if (style->stroke) {
        fprintf(stream, " stroke=\"%s\" stroke-width=\"%g\"", style->stroke, style->width);
    }
    if (style->dashes) {
        fprintf(stream, " stroke-dasharray=\"%s\"", style->dashes);
    }
}
