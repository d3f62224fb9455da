// The C library reads and writes these structs in place, so their members keep its order.
using System;

namespace Wend
{
    /// <summary>A place or a velocity in metres. Space is right-handed, with Y up.</summary>
    public readonly struct Point : IEquatable<Point>
    {
        /// <summary>As the Y of a point that you pass in: the topmost floor there.</summary>
        public const double Topmost = double.PositiveInfinity;

        public Point(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        public double X { get; }
        public double Y { get; }
        public double Z { get; }

        /// <summary>The point on the topmost floor at (x, z).</summary>
        public static Point OnTop(double x, double z) => new Point(x, Topmost, z);

        public static bool operator ==(Point left, Point right) => left.Equals(right);

        public static bool operator !=(Point left, Point right) => !left.Equals(right);

        public bool Equals(Point other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        public override bool Equals(object? obj) => obj is Point other && Equals(other);

        public override int GetHashCode() => HashCode.Combine(X, Y, Z);

        public override string ToString() =>
            FormattableString.Invariant($"({X:0.###}, {Y:0.###}, {Z:0.###})");
    }

    /// <summary>Where to draw something, with corrections and turns smoothed.</summary>
    public readonly struct DrawnPose
    {
        public Point Position { get; }
        public Point Velocity { get; }
        /// <summary>Degrees from 0 up to 360. At 0 it faces +Z, and at 90 it faces +X.</summary>
        public double Yaw { get; }
    }

    /// <summary>How to draw one character.</summary>
    public readonly struct Sample
    {
        public uint Character { get; }
        public LegKind Kind { get; }
        public DrawnPose Pose { get; }
    }

    /// <summary>A place at which a character turns, stops or sets off, and when.</summary>
    public readonly struct Waypoint
    {
        public Point Position { get; }
        public long TimeMs { get; }
    }
}
