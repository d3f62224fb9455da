// These have the numbers of <wend/client.h>. They may gain values, so ignore unknown ones.
namespace Wend
{
    public enum Role
    {
        /// <summary>Owns one character.</summary>
        Player = 0,
        /// <summary>Only watches and asks.</summary>
        Spectator = 1,
        /// <summary>Owns many characters, commands any, and edits the world.</summary>
        Host = 2,
    }

    public enum ClientState
    {
        /// <summary>The view is not complete, at first or after a drop. Commands still work.</summary>
        Connecting = 0,
        Ready = 1,
        /// <summary>The client stays closed. <see cref="WendClient.Error"/> has the cause.</summary>
        Closed = 2,
    }

    public enum PathStatus
    {
        Reached = 0,
        /// <summary>The goal is cut off. The path ends at the nearest reachable point.</summary>
        Partial = 1,
        /// <summary>There is no ground near the start.</summary>
        NoStart = 2,
    }

    public enum PathReason
    {
        Spawn = 0,
        Move = 1,
        Steer = 2,
        /// <summary>The owner reported a coming collision.</summary>
        Collision = 3,
        /// <summary>The server acted first.</summary>
        Blocked = 4,
        Pushed = 5,
        Resumed = 6,
        Speed = 7,
        Follow = 8,
        Stop = 9,
        Teleport = 10,
    }

    /// <summary>How a character gets along a stretch of its way, for animation.</summary>
    public enum LegKind
    {
        Walk = 0,
        Jump = 1,
        Drop = 2,
        Climb = 3,
    }

    public enum ShapeKind
    {
        None = 0,
        Box = 1,
        Cylinder = 2,
        Outline = 3,
    }

    public enum HitKind
    {
        Nothing = 0,
        Wall = 1,
        WorldObject = 2,
        NoStart = 3,
    }

    public enum RefusalCode
    {
        Invalid = 1,
        Version = 2,
        Forbidden = 3,
        NotFound = 4,
        NoStart = 5,
        Limit = 6,
        Unauthenticated = 7,
        NotStored = 8,
        /// <summary>A node of a cluster cannot do it safely just now. Try again later.</summary>
        Unavailable = 9,
        /// <summary>The connection dropped first. The request may have been carried out.</summary>
        Lost = 1000,
    }

    /// <summary>The lower-case names that Wend's JSON output uses, or "unknown".</summary>
    public static unsafe class JsonNames
    {
        public static string JsonName(this PathReason reason) =>
            Native.Utf8.Read(Native.Functions.wend_reason_name(reason));

        public static string JsonName(this PathStatus status) =>
            Native.Utf8.Read(Native.Functions.wend_status_name(status));

        public static string JsonName(this RefusalCode code) =>
            Native.Utf8.Read(Native.Functions.wend_refusal_name(code));

        public static string JsonName(this LegKind kind) =>
            Native.Utf8.Read(Native.Functions.wend_leg_kind_name(kind));
    }
}
