// The functions of <wend/client.h>. They take no callback and no string, so they suit IL2CPP.
using System;
using System.Runtime.InteropServices;

namespace Wend.Native
{
    internal static unsafe class Functions
    {
        private const string Library = "wend-client";

        [DllImport(Library)]
        public static extern IntPtr wend_client_create(NativeClientOptions* options);

        [DllImport(Library)]
        public static extern void wend_client_destroy(IntPtr client);

        [DllImport(Library)]
        public static extern ClientState wend_client_poll(ClientHandle client);

        [DllImport(Library)]
        public static extern void wend_client_wait(ClientHandle client, int timeoutMs);

        [DllImport(Library)]
        public static extern int wend_client_socket(ClientHandle client);

        [DllImport(Library)]
        public static extern byte wend_client_in_handoff(ClientHandle client);

        [DllImport(Library)]
        public static extern byte* wend_client_error(ClientHandle client);

        [DllImport(Library)]
        public static extern long wend_client_time_ms(ClientHandle client);

        [DllImport(Library)]
        public static extern double wend_client_round_trip_ms(ClientHandle client);

        [DllImport(Library)]
        public static extern ulong wend_client_bytes_received(ClientHandle client);

        [DllImport(Library)]
        public static extern byte* wend_reason_name(PathReason reason);

        [DllImport(Library)]
        public static extern byte* wend_status_name(PathStatus status);

        [DllImport(Library)]
        public static extern byte* wend_leg_kind_name(LegKind kind);

        [DllImport(Library)]
        public static extern byte* wend_refusal_name(RefusalCode refusal);

        [DllImport(Library)]
        public static extern byte wend_client_sample(
            ClientHandle client, uint character, DrawnPose* pose);

        [DllImport(Library)]
        public static extern byte wend_client_sample_object(
            ClientHandle client, uint objectId, DrawnPose* pose);

        [DllImport(Library)]
        public static extern LegKind wend_client_sample_kind(ClientHandle client, uint character);

        [DllImport(Library)]
        public static extern nuint wend_client_sample_all(
            ClientHandle client, Sample* samples, nuint capacity);

        [DllImport(Library)]
        public static extern byte wend_client_where(
            ClientHandle client, uint character, Point* at, double* yaw);

        [DllImport(Library)]
        public static extern nuint wend_client_characters(
            ClientHandle client, uint* ids, nuint capacity);

        [DllImport(Library)]
        public static extern nuint wend_client_objects(
            ClientHandle client, uint* ids, nuint capacity);

        [DllImport(Library)]
        public static extern byte wend_client_owns(ClientHandle client, uint character);

        [DllImport(Library)]
        public static extern NativeCharacter* wend_client_character(
            ClientHandle client, uint character);

        [DllImport(Library)]
        public static extern NativePath* wend_client_path(ClientHandle client, uint character);

        [DllImport(Library)]
        public static extern NativeObject* wend_client_object(ClientHandle client, uint objectId);

        [DllImport(Library)]
        public static extern nuint wend_client_way_ahead(
            ClientHandle client, uint character, Waypoint* waypoints, nuint capacity);

        [DllImport(Library)]
        public static extern NativeData wend_client_data(ClientHandle client, uint character);

        [DllImport(Library)]
        public static extern NativeEvent* wend_client_next_event(ClientHandle client);

        [DllImport(Library)]
        public static extern uint wend_client_join(ClientHandle client, NativeJoinOptions* options);

        [DllImport(Library)]
        public static extern uint wend_client_leave(ClientHandle client, uint character);

        [DllImport(Library)]
        public static extern uint wend_client_set_data(
            ClientHandle client, uint character, NativeData data);

        [DllImport(Library)]
        public static extern uint wend_client_set(
            ClientHandle client, uint character, NativeSettings* settings);

        [DllImport(Library)]
        public static extern uint wend_client_view(ClientHandle client, Point* at, double range);

        [DllImport(Library)]
        public static extern uint wend_client_view_everything(ClientHandle client);

        [DllImport(Library)]
        public static extern uint wend_client_move(ClientHandle client, uint character, Point to);

        [DllImport(Library)]
        public static extern uint wend_client_move_with(
            ClientHandle client, uint character, Point to, NativeMoveOptions* options);

        [DllImport(Library)]
        public static extern uint wend_client_steer(
            ClientHandle client, uint character, double x, double z);

        [DllImport(Library)]
        public static extern uint wend_client_stop(ClientHandle client, uint character);

        [DllImport(Library)]
        public static extern uint wend_client_set_speed(
            ClientHandle client, uint character, double speed);

        [DllImport(Library)]
        public static extern uint wend_client_teleport(
            ClientHandle client, uint character, Point to);

        [DllImport(Library)]
        public static extern uint wend_client_follow(
            ClientHandle client, uint character, uint target, double distance);

        [DllImport(Library)]
        public static extern uint wend_client_face(
            ClientHandle client, uint character, double* yaw, uint target);

        [DllImport(Library)]
        public static extern uint wend_client_limit(
            ClientHandle client, uint character, double speed, double seconds);

        [DllImport(Library)]
        public static extern uint wend_client_push(
            ClientHandle client, uint character, double x, double z, double seconds);

        [DllImport(Library)]
        public static extern uint wend_client_bump(ClientHandle client, uint character, Point at);

        [DllImport(Library)]
        public static extern uint wend_client_send(ClientHandle client, NativeData data, uint to);

        [DllImport(Library)]
        public static extern uint wend_client_send_near(
            ClientHandle client, NativeData data, uint character);

        [DllImport(Library)]
        public static extern uint wend_client_put(ClientHandle client, NativePut* put);

        [DllImport(Library)]
        public static extern uint wend_client_remove(ClientHandle client, byte* name);

        [DllImport(Library)]
        public static extern uint wend_client_set_edge(
            ClientHandle client, byte* name, uint index, byte passable);

        [DllImport(Library)]
        public static extern uint wend_client_paint(
            ClientHandle client, Point min, Point max, double cost);

        [DllImport(Library)]
        public static extern uint wend_client_find_nearest(
            ClientHandle client, Point from, double range, double radius);

        [DllImport(Library)]
        public static extern uint wend_client_find_random(
            ClientHandle client, Point from, double range, uint seed, double radius);

        [DllImport(Library)]
        public static extern uint wend_client_cast(
            ClientHandle client, Point from, Point to, double radius);

        [DllImport(Library)]
        public static extern uint wend_client_find_route(
            ClientHandle client, Point from, Point to, double radius, byte exact);

        [DllImport(Library)]
        public static extern uint wend_client_play(ClientHandle client, double rate);

        [DllImport(Library)]
        public static extern uint wend_client_seek(ClientHandle client, long timeMs);

        [DllImport(Library)]
        public static extern uint wend_client_skip(ClientHandle client, byte back);
    }
}
