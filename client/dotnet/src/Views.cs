// What the client hands out that holds a span. Each span is valid until the next poll, so these are
// ref structs, which the compiler lets nobody store. ToArray() makes a copy that lasts.
using System;
using Wend.Native;

namespace Wend
{
    public readonly ref struct CharacterView
    {
        internal unsafe CharacterView(in NativeCharacter source, FrameMemory memory)
        {
            Id = source.Id;
            Radius = source.Radius;
            Data = memory.Copy(source.Data);
            Trusted = source.Trusted != 0;
            Keys = source.Keys;
            Layer = source.Layer;
            Identity = memory.OptionalText(source.Identity);
        }

        public uint Id { get; }
        public double Radius { get; }
        /// <summary>The game's own bytes. They are valid until the next poll.</summary>
        public ReadOnlySpan<byte> Data { get; }
        /// <summary>A host wrote the data, so no player can have made it up.</summary>
        public bool Trusted { get; }
        /// <summary>Bit N is set if it holds key N.</summary>
        public uint Keys { get; }
        public uint Layer { get; }
        /// <summary>The <c>sub</c> of its owner's token. Only hosts are told it.</summary>
        public string? Identity { get; }
    }

    public readonly ref struct PathView
    {
        internal unsafe PathView(in NativePath source, FrameMemory memory)
        {
            Character = source.Character;
            Seq = source.Seq;
            Reason = source.Reason;
            Status = source.Status;
            StartMs = source.StartMs;
            Speed = source.Speed;
            Points = memory.Copy(source.Points, source.PointCount);
            Kind = source.Kind;
            Yaw = source.HasYaw != 0 ? source.Yaw : (double?)null;
            KeepsYaw = source.KeepsYaw != 0;
        }

        public uint Character { get; }
        /// <summary>From its start time on, a path replaces those with a lower number.</summary>
        public uint Seq { get; }
        public PathReason Reason { get; }
        public PathStatus Status { get; }
        public long StartMs { get; }
        public double Speed { get; }
        /// <summary>They are valid until the next poll.</summary>
        public ReadOnlySpan<Point> Points { get; }
        public LegKind Kind { get; }
        /// <summary>How the character faces once the path is over, if that is set.</summary>
        public double? Yaw { get; }
        /// <summary>The character faces <see cref="Yaw"/> all along the path.</summary>
        public bool KeepsYaw { get; }
    }

    public readonly ref struct ObjectView
    {
        internal unsafe ObjectView(in NativeObject source, FrameMemory memory)
        {
            Id = source.Id;
            Name = memory.Text(source.Name);
            Dynamic = source.Dynamic != 0;
            Sensor = source.Sensor != 0;
            NativeShape shape = Sensor ? source.SensorShape : source.Shape;
            Shape = new Shape(shape.Kind, shape.Size, memory.Copy(shape.Outline, shape.OutlineCount));
            At = source.At;
            Yaw = source.Yaw;
            Patrol = memory.Copy(source.Patrol, source.PatrolCount);
            PatrolSpeed = source.PatrolSpeed;
            Data = memory.Copy(source.Data);
            Lock = source.Lock == ObjectSettings.None ? (int?)null : source.Lock;
            Layer = source.Layer == ObjectSettings.None ? (int?)null : source.Layer;
        }

        public uint Id { get; }
        /// <summary>Its "id" in the world file or the edit.</summary>
        public string Name { get; }
        public bool Dynamic { get; }
        /// <summary>A sensor has a shape, but blocks nobody.</summary>
        public bool Sensor { get; }
        /// <summary>Its kind is None for an object that is only a graph.</summary>
        public Shape Shape { get; }
        /// <summary>Where it was put. <see cref="WendClient.TrySampleObject"/> follows a patrol.</summary>
        public Point At { get; }
        public double Yaw { get; }
        /// <summary>They are valid until the next poll.</summary>
        public ReadOnlySpan<Point> Patrol { get; }
        public double PatrolSpeed { get; }
        /// <summary>The game's own bytes. They are valid until the next poll.</summary>
        public ReadOnlySpan<byte> Data { get; }
        /// <summary>Those who hold this key pass through the object.</summary>
        public int? Lock { get; }
        /// <summary>The only layer in which the object exists, if it is not in all of them.</summary>
        public int? Layer { get; }
    }

    /// <summary>A game's own message.</summary>
    public readonly ref struct MessageView
    {
        internal unsafe MessageView(in NativeEvent source, FrameMemory memory)
        {
            Data = memory.Copy(source.Data);
            Character = source.Character;
            Identity = memory.OptionalText(source.Identity);
        }

        /// <summary>The bytes are valid until the next poll.</summary>
        public ReadOnlySpan<byte> Data { get; }
        /// <summary>For hosts: the sender's character, or 0.</summary>
        public uint Character { get; }
        /// <summary>For hosts: the <c>sub</c> of the sender's token.</summary>
        public string? Identity { get; }
    }

    /// <summary>The answer to <see cref="WendClient.FindRoute"/>.</summary>
    public readonly ref struct RouteView
    {
        internal unsafe RouteView(in NativeEvent source, FrameMemory memory)
        {
            Request = source.Request;
            Status = source.Status;
            Points = memory.Copy(source.Path->Points, source.Path->PointCount);
        }

        public uint Request { get; }
        public PathStatus Status { get; }
        /// <summary>They are valid until the next poll.</summary>
        public ReadOnlySpan<Point> Points { get; }
    }

    // Action<T> cannot take a ref struct.
    public delegate void CharacterHandler(CharacterView character);
    public delegate void PathHandler(PathView path);
    public delegate void ObjectHandler(ObjectView worldObject);
    public delegate void MessageHandler(MessageView message);
    public delegate void RouteHandler(RouteView route);
}
