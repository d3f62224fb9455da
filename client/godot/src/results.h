// Copies what the client library reports into the properties of the add-on's script objects.
#pragma once

#include "variant.h"

#include <wend/client.h>

// Fills a WendClient.Event.
void results_event(struct variant *into, const struct wend_event *event);
// Fills a WendCharacterInfo.
void results_character(struct variant *into, const struct wend_character *character);
// Fills a WendObjectInfo.
void results_object(struct variant *into, const struct wend_object *object);
// Fills a WendPose, with `rotation` as its yaw.
void results_pose(struct variant *into, const struct wend_pose *pose, double rotation);
// Fills a WendPoses with every character in view.
void results_all_poses(struct variant *into, struct wend_client *client);
// Fills a WendWay.
void results_way_ahead(struct variant *into, const struct wend_client *client, uint32_t character);
