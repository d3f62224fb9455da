using System;
using System.Diagnostics;
using System.Threading;

namespace Wend.Tests
{
    // Each check throws if it fails, and the stack trace names its line.
    internal static class Check
    {
        public static readonly TimeSpan Patience = TimeSpan.FromSeconds(90);

        public static void That(bool condition)
        {
            if (!condition)
            {
                throw new InvalidOperationException("A check failed.");
            }
        }

        public static void Equal<T>(T actual, T expected)
        {
            if (!Equals(actual, expected))
            {
                throw new InvalidOperationException($"Expected {expected}, but found {actual}.");
            }
        }

        public static void Near(double actual, double expected, double tolerance = 0.002)
        {
            if (!(Math.Abs(actual - expected) <= tolerance))
            {
                throw new InvalidOperationException($"Expected about {expected}, but found {actual}.");
            }
        }

        public static T Throws<T>(Action action)
            where T : Exception
        {
            try
            {
                action();
            }
            catch (T expected)
            {
                return expected;
            }
            throw new InvalidOperationException($"Expected {typeof(T).Name}.");
        }

        // Runs frames until the condition holds. It allocates nothing.
        public static void Eventually(Action frame, Func<bool> condition)
        {
            long deadline = Stopwatch.GetTimestamp() + (long)Patience.TotalSeconds * Stopwatch.Frequency;
            for (frame(); !condition(); frame())
            {
                if (Stopwatch.GetTimestamp() > deadline)
                {
                    throw new TimeoutException("A condition never came true.");
                }
                Thread.Sleep(2);
            }
        }
    }
}
