// What a game passes in to connect, and to change characters and objects.
using System;

namespace Wend
{
    public sealed class ClientOptions
    {
        public Role Role { get; set; }

        /// <summary>
        /// For a server with a key: the join token, which fixes the role. With one that
        /// <c>wend token</c> made, the connection is encrypted.
        /// </summary>
        public string? Token { get; set; }

        /// <summary>The server's public key. With it, the connection is always encrypted.</summary>
        public string? ServerKey { get; set; }

        /// <summary>Sends a token unencrypted, even to another machine, if there is no key.</summary>
        public bool AllowCleartext { get; set; }

        /// <summary>Draws a player's own character at once, without waiting for the server.</summary>
        public bool Predict { get; set; } = true;

        /// <summary>Reports no collisions. The server then acts by itself, a little later.</summary>
        public bool Silent { get; set; }

        /// <summary>How far in the past others' characters are drawn. The default is 100 ms.</summary>
        public TimeSpan? Delay { get; set; }

        /// <summary>
        /// How long the server may stay silent before the client closes. The default is 10 s until
        /// the server has let it in, and 30 s after.
        /// </summary>
        public TimeSpan? Timeout { get; set; }

        /// <summary>Replaces <see cref="Timeout"/> once the client knows of other nodes.</summary>
        public TimeSpan? ClusterTimeout { get; set; }
    }

    /// <summary>What is left null keeps its value. All but <see cref="Data"/> are for hosts.</summary>
    public struct CharacterSettings
    {
        /// <summary>Up to 1,024 bytes of the game's own, which reach all who see the character.</summary>
        public byte[]? Data { get; set; }
        /// <summary>Other solid characters never overlap a solid one.</summary>
        public bool? Solid { get; set; }
        /// <summary>While it is idle, it steps aside for others and then goes back.</summary>
        public bool? Yields { get; set; }
        /// <summary>Bit N is key N, which passes every lock N.</summary>
        public uint? Keys { get; set; }
        /// <summary>Characters in different layers neither see nor touch each other.</summary>
        public uint? Layer { get; set; }
    }

    /// <summary>What is left unset keeps its value. A new object needs a place, and a model or shape.</summary>
    public ref struct ObjectSettings
    {
        /// <summary>As the <see cref="Lock"/> or the <see cref="Layer"/>, this takes it away.</summary>
        public const int None = -1;

        public string? Model { get; set; }
        public Shape Shape { get; set; }
        public Point? At { get; set; }
        public double? Yaw { get; set; }
        /// <summary>An empty array ends the object's patrol.</summary>
        public Point[]? Patrol { get; set; }
        public double PatrolSpeed { get; set; }
        public byte[]? Data { get; set; }
        /// <summary>A sensor blocks nobody, and reports who enters and exits it.</summary>
        public bool? Sensor { get; set; }
        /// <summary>Those who hold this key, from 0 to 31, pass through the object.</summary>
        public int? Lock { get; set; }
        public int? Layer { get; set; }
    }
}
