using System;

namespace Wend.Native
{
    // Hands out pieces of one array, which grows until it holds all that a frame asks for.
    internal sealed class Arena<T>
    {
        // A frame that asks for more items than this leaves the rest to the garbage collector.
        private const int GrowthLimit = 1 << 20;

        private T[] items = new T[256];
        private int used;

        public Span<T> Take(int count)
        {
            if (count > items.Length - used)
            {
                // The pieces that are out keep the old array alive.
                items = new T[Math.Max(count, Math.Min(2 * items.Length, GrowthLimit))];
                used = 0;
            }
            used += count;
            return new Span<T>(items, used - count, count);
        }

        public void Reset() => used = 0;
    }
}
