using System;
using System.Collections.Generic;
using System.Text;

namespace Wend.Native
{
    // The managed memory that one frame's results are copied into, and that the next poll reuses.
    // No span points into the C library, so a span that is kept too long cannot crash the game.
    internal sealed unsafe class FrameMemory
    {
        private const int KnownTextLimit = 1 << 16;

        private readonly Arena<byte> bytes = new Arena<byte>();
        private readonly Arena<char> characters = new Arena<char>();
        private readonly Arena<Point> points = new Arena<Point>();
        // The strings made so far, by a hash of their bytes, so that a name is allocated only once.
        private readonly Dictionary<int, string> knownTexts = new Dictionary<int, string>();

        public Arena<uint> Ids { get; } = new Arena<uint>();
        public Arena<Sample> Samples { get; } = new Arena<Sample>();
        public Arena<Waypoint> Waypoints { get; } = new Arena<Waypoint>();

        public void Reset()
        {
            bytes.Reset();
            characters.Reset();
            points.Reset();
            Ids.Reset();
            Samples.Reset();
            Waypoints.Reset();
        }

        public ReadOnlySpan<byte> Copy(NativeData data) => Copy(data.Bytes, data.Size, bytes);

        public ReadOnlySpan<Point> Copy(Point* source, nuint count) => Copy(source, count, points);

        public string? OptionalText(byte* text) => text == null ? null : Text(text);

        public string Text(byte* text)
        {
            ReadOnlySpan<byte> source = Utf8.Bytes(text);
            var hash = default(HashCode);
            foreach (byte unit in source)
            {
                hash.Add(unit);
            }
            int key = hash.ToHashCode();

            Span<char> room = characters.Take(source.Length);
            ReadOnlySpan<char> decoded = room.Slice(0, Encoding.UTF8.GetChars(source, room));
            if (knownTexts.TryGetValue(key, out string? known) && decoded.SequenceEqual(known))
            {
                return known;
            }
            if (knownTexts.Count == KnownTextLimit)
            {
                knownTexts.Clear();
            }
            return knownTexts[key] = decoded.ToString();
        }

        // The text as the C library takes it. Null gives an empty span, which pins as a null pointer.
        public ReadOnlySpan<byte> Encode(string? text, string parameter)
        {
            if (text == null)
            {
                return default;
            }
            if (text.Contains('\0'))
            {
                throw new ArgumentException("The text holds a null character.", parameter);
            }
            Span<byte> encoded = bytes.Take(Encoding.UTF8.GetByteCount(text) + 1);
            encoded[Encoding.UTF8.GetBytes(text, encoded)] = 0;
            return encoded;
        }

        private static ReadOnlySpan<T> Copy<T>(void* source, nuint count, Arena<T> arena)
            where T : unmanaged
        {
            Span<T> copy = arena.Take((int)count);
            new ReadOnlySpan<T>(source, copy.Length).CopyTo(copy);
            return copy;
        }
    }
}
