// The commands and queries, which the next poll sends. Each returns the number that its one answer
// will carry: Refused, or the event that its comment names, or else Done. Each throws
// ArgumentException if an argument is out of range. A connection may close at any time, so on a closed
// client they do not throw, but return 0.
using System;
using Wend.Native;
using static Wend.Native.Functions;

namespace Wend
{
    public sealed unsafe partial class WendClient
    {
        /// <summary>
        /// Creates a character that this client owns, and raises <see cref="Joined"/>. With no start,
        /// the server picks a spawn. A radius or speed of 0 is the server's default.
        /// </summary>
        public uint Join(
            Point? start = null, double radius = 0, double speed = 0, CharacterSettings settings = default)
        {
            Point at = start.GetValueOrDefault();
            fixed (byte* data = settings.Data)
            {
                SettingsStorage storage;
                var options = new NativeJoinOptions
                {
                    Size = (nuint)sizeof(NativeJoinOptions),
                    Start = start.HasValue ? &at : null,
                    Radius = radius,
                    Speed = speed,
                    Settings = SettingsStorage.Fill(&storage, settings, data),
                };
                return Checked(wend_client_join(handle, &options));
            }
        }

        public uint Leave(uint character) => Checked(wend_client_leave(handle, character));

        /// <summary>Replaces up to 1,024 bytes of the game's own, which reach all who see the character.</summary>
        public uint SetData(uint character, ReadOnlySpan<byte> data)
        {
            fixed (byte* first = data)
            {
                return Checked(wend_client_set_data(handle, character, DataAt(first, data.Length)));
            }
        }

        /// <summary>A host may set any character, and a player only the data of its own.</summary>
        public uint Set(uint character, CharacterSettings settings)
        {
            fixed (byte* data = settings.Data)
            {
                SettingsStorage storage;
                NativeSettings* native = SettingsStorage.Fill(&storage, settings, data);
                return Checked(wend_client_set(handle, character, native));
            }
        }

        /// <summary>
        /// Sets the view to a range (0 is the server's default) round the client's characters, and
        /// round <paramref name="at"/>. A player may only shorten its range.
        /// </summary>
        public uint View(double range, Point? at = null)
        {
            Point centre = at.GetValueOrDefault();
            return Checked(wend_client_view(handle, at.HasValue ? &centre : null, range));
        }

        /// <summary>Sets the view to the whole world, which is a host's first view.</summary>
        public uint ViewEverything() => Checked(wend_client_view_everything(handle));

        public uint Move(uint character, Point to) => Checked(wend_client_move(handle, character, to));

        /// <summary>
        /// Walks through up to 2,048 places in <paramref name="via"/> first, for ever with
        /// <paramref name="loop"/>, and ends facing <paramref name="yaw"/>.
        /// </summary>
        public uint Move(
            uint character, Point to, ReadOnlySpan<Point> via = default, bool loop = false, double? yaw = null)
        {
            double facing = yaw.GetValueOrDefault();
            fixed (Point* first = via)
            {
                var options = new NativeMoveOptions
                {
                    Size = (nuint)sizeof(NativeMoveOptions),
                    Loop = Byte(loop),
                    Via = first,
                    ViaCount = (nuint)via.Length,
                    Yaw = yaw.HasValue ? &facing : null,
                };
                return Checked(wend_client_move_with(handle, character, to, &options));
            }
        }

        /// <summary>Walks in a direction until the next command, sliding along walls. (0, 0) stops.</summary>
        public uint Steer(uint character, double x, double z) =>
            Checked(wend_client_steer(handle, character, x, z));

        public uint Stop(uint character) => Checked(wend_client_stop(handle, character));

        public uint SetSpeed(uint character, double speed) =>
            Checked(wend_client_set_speed(handle, character, speed));

        public uint Teleport(uint character, Point to) =>
            Checked(wend_client_teleport(handle, character, to));

        /// <summary>Closes to a distance from another character's centre, and keeps pace.</summary>
        public uint Follow(uint character, uint target, double distance) =>
            Checked(wend_client_follow(handle, character, target, distance));

        /// <summary>Faces a yaw, until the next move, steer or follow.</summary>
        public uint FaceYaw(uint character, double yaw) =>
            Checked(wend_client_face(handle, character, &yaw, 0));

        /// <summary>Keeps facing another character, until the next move, steer or follow.</summary>
        public uint FaceCharacter(uint character, uint target) =>
            Checked(wend_client_face(handle, character, null, target));

        /// <summary>For hosts: caps the character's speed, where 0 roots it. It keeps its goal.</summary>
        public uint Limit(uint character, double speed, TimeSpan duration) =>
            Checked(wend_client_limit(handle, character, speed, duration.TotalSeconds));

        /// <summary>For hosts: knocks the character back by (x, z). It stops at anything solid.</summary>
        public uint Push(uint character, double x, double z, TimeSpan duration) =>
            Checked(wend_client_push(handle, character, x, z, duration.TotalSeconds));

        /// <summary>Reports that the character has touched something that only this client knows of.</summary>
        public uint Bump(uint character, Point at) => Checked(wend_client_bump(handle, character, at));

        /// <summary>
        /// Sends a game's own message, which raises <see cref="MessageReceived"/>. A player's goes to
        /// the hosts. A host's goes to the owner of the character <paramref name="to"/>.
        /// </summary>
        public uint Send(ReadOnlySpan<byte> data, uint to = 0)
        {
            fixed (byte* first = data)
            {
                return Checked(wend_client_send(handle, DataAt(first, data.Length), to));
            }
        }

        /// <summary>For hosts: sends a game's own message to all who see the character.</summary>
        public uint SendNear(ReadOnlySpan<byte> data, uint character)
        {
            fixed (byte* first = data)
            {
                return Checked(wend_client_send_near(handle, DataAt(first, data.Length), character));
            }
        }

        /// <summary>Creates or changes a dynamic object.</summary>
        public uint Put(string name, ObjectSettings settings)
        {
            fixed (byte* nameText = EncodeName(name))
            fixed (byte* model = memory.Encode(settings.Model, nameof(settings)))
            fixed (Point* outline = settings.Shape.Outline)
            fixed (Point* patrol = settings.Patrol)
            fixed (byte* data = settings.Data)
            {
                PutStorage storage;
                NativePut* put = PutStorage.Fill(&storage, settings, outline, patrol, data);
                put->Name = nameText;
                put->Model = model;
                return Checked(wend_client_put(handle, put));
            }
        }

        /// <summary>Removes a dynamic object.</summary>
        public uint Remove(string name)
        {
            fixed (byte* text = EncodeName(name))
            {
                return Checked(wend_client_remove(handle, text));
            }
        }

        /// <summary>Opens or closes an edge of a static object's graph.</summary>
        public uint SetEdge(string name, uint index, bool passable)
        {
            fixed (byte* text = EncodeName(name))
            {
                return Checked(wend_client_set_edge(handle, text, index, Byte(passable)));
            }
        }

        /// <summary>
        /// Gives a cost, from 0 (blocked) to 1000, to each cell that a rectangle in the X-Z plane
        /// overlaps. The zone planner must serve the world.
        /// </summary>
        public uint Paint(Point min, Point max, double cost) =>
            Checked(wend_client_paint(handle, min, max, cost));

        /// <summary>Finds the nearest walkable point, and raises <see cref="PointAnswered"/>.</summary>
        public uint FindNearest(Point from, double range, double radius = 0) =>
            Checked(wend_client_find_nearest(handle, from, range, radius));

        /// <summary>Finds a random reachable point, and raises <see cref="PointAnswered"/>.</summary>
        public uint FindRandom(Point from, double range, uint seed, double radius = 0) =>
            Checked(wend_client_find_random(handle, from, range, seed, radius));

        /// <summary>Tests a straight walk, and raises <see cref="CastAnswered"/>.</summary>
        public uint Cast(Point from, Point to, double radius = 0) =>
            Checked(wend_client_cast(handle, from, to, radius));

        /// <summary>
        /// Plans a path that nobody walks, and raises <see cref="RouteAnswered"/>.
        /// <paramref name="exact"/> asks for the optimum, whatever it costs.
        /// </summary>
        public uint FindRoute(Point from, Point to, double radius = 0, bool exact = false) =>
            Checked(wend_client_find_route(handle, from, to, radius, Byte(exact)));

        /// <summary>Plays a recording at a rate of up to 1,000, where 0 is paused.</summary>
        public uint Play(double rate) => Checked(wend_client_play(handle, rate));

        /// <summary>Goes to a time in a recording.</summary>
        public uint Seek(long timeMs) => Checked(wend_client_seek(handle, timeMs));

        /// <summary>Goes to just before a recording's next collision, or the one before.</summary>
        public uint Skip(bool back = false) => Checked(wend_client_skip(handle, Byte(back)));

        private static NativeData DataAt(byte* first, int count) =>
            new NativeData { Bytes = first, Size = (nuint)count };

        private ReadOnlySpan<byte> EncodeName(string name) =>
            memory.Encode(name ?? throw new ArgumentNullException(nameof(name)), nameof(name));

        private uint Checked(uint request)
        {
            bool isClosed = request == 0 && wend_client_socket(handle) == -1;
            return request != 0 || isClosed ? request : throw new ArgumentException(Error);
        }
    }
}
