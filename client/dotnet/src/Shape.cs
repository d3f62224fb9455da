using System;

namespace Wend
{
    /// <summary>An object's form. Its origin is at its base, in the middle of a box or cylinder.</summary>
    public readonly ref struct Shape
    {
        internal Shape(ShapeKind kind, Point size, ReadOnlySpan<Point> outline)
        {
            Kind = kind;
            Size = size;
            Outline = outline;
        }

        public ShapeKind Kind { get; }
        /// <summary>A box's sizes. A cylinder's radius is X. For every kind, Y is the height.</summary>
        public Point Size { get; }
        /// <summary>A simple polygon, whose Y is ignored.</summary>
        public ReadOnlySpan<Point> Outline { get; }

        public static Shape Box(double x, double height, double z) =>
            new Shape(ShapeKind.Box, new Point(x, height, z), default);

        public static Shape Cylinder(double radius, double height) =>
            new Shape(ShapeKind.Cylinder, new Point(radius, height, 0), default);

        public static Shape FromOutline(ReadOnlySpan<Point> outline, double height) =>
            new Shape(ShapeKind.Outline, new Point(0, height, 0), outline);
    }
}
