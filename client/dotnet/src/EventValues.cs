// What the events carry that holds no span. These may be kept for any length of time.
using Wend.Native;

namespace Wend
{
    /// <summary>The server has set the clock.</summary>
    public readonly struct ClockChange
    {
        internal ClockChange(in NativeEvent source)
        {
            TimeMs = source.TimeMs;
            Rate = source.Rate;
        }

        public long TimeMs { get; }
        /// <summary>1 is real time, and 0 is paused.</summary>
        public double Rate { get; }
    }

    /// <summary>A character has left the view.</summary>
    public readonly struct CharacterDeparture
    {
        internal CharacterDeparture(in NativeEvent source)
        {
            Character = source.Character;
            OutOfView = source.OutOfView != 0;
            TimeMs = source.TimeMs;
        }

        public uint Character { get; }
        /// <summary>It is still in the world, and left the view at <see cref="TimeMs"/>.</summary>
        public bool OutOfView { get; }
        public long TimeMs { get; }
    }

    /// <summary>An object has left the view.</summary>
    public readonly struct ObjectDeparture
    {
        internal ObjectDeparture(in NativeEvent source)
        {
            ObjectId = source.ObjectId;
            OutOfView = source.OutOfView != 0;
        }

        public uint ObjectId { get; }
        /// <summary>It is still in the world.</summary>
        public bool OutOfView { get; }
    }

    /// <summary>A character has reached the end of its path.</summary>
    public readonly struct Arrival
    {
        internal Arrival(in NativeEvent source)
        {
            Character = source.Character;
            Seq = source.Seq;
            Status = source.Status;
            At = source.At;
            TimeMs = source.TimeMs;
        }

        public uint Character { get; }
        public uint Seq { get; }
        /// <summary>Whether this is the goal.</summary>
        public PathStatus Status { get; }
        public Point At { get; }
        public long TimeMs { get; }
    }

    /// <summary>This client has reported a coming collision.</summary>
    public readonly struct CollisionReport
    {
        internal CollisionReport(in NativeEvent source)
        {
            Character = source.Character;
            Seq = source.Seq;
            ObjectId = source.ObjectId;
            TimeMs = source.TimeMs;
        }

        public uint Character { get; }
        public uint Seq { get; }
        public uint ObjectId { get; }
        public long TimeMs { get; }
    }

    /// <summary>An edge of an object's graph has opened or closed.</summary>
    public readonly struct EdgeChange
    {
        internal unsafe EdgeChange(in NativeEvent source, FrameMemory memory)
        {
            Name = memory.Text(source.Name);
            Index = source.Index;
            Passable = source.Passable != 0;
        }

        /// <summary>The object's name.</summary>
        public string Name { get; }
        public uint Index { get; }
        public bool Passable { get; }
    }

    /// <summary>The cells of a rectangle in the X-Z plane have a new cost.</summary>
    public readonly struct CellChange
    {
        internal CellChange(in NativeEvent source)
        {
            Min = source.Min;
            Max = source.Max;
            Cost = source.Cost;
        }

        public Point Min { get; }
        public Point Max { get; }
        public double Cost { get; }
    }

    /// <summary>The times that a recording covers.</summary>
    public readonly struct RecordingSpan
    {
        internal RecordingSpan(in NativeEvent source)
        {
            StartMs = source.TimeMs;
            EndMs = source.EndMs;
        }

        public long StartMs { get; }
        public long EndMs { get; }
    }

    /// <summary>The client has followed its character to another node of a cluster.</summary>
    public readonly struct Handoff
    {
        internal unsafe Handoff(in NativeEvent source, FrameMemory memory)
        {
            Character = source.Character;
            Host = memory.Text(source.Host);
            Port = source.Port;
        }

        public uint Character { get; }
        public string Host { get; }
        public int Port { get; }
    }

    /// <summary>A character's centre has entered or exited a sensor.</summary>
    public readonly struct SensorCrossing
    {
        internal unsafe SensorCrossing(in NativeEvent source, FrameMemory memory)
        {
            Character = source.Character;
            ObjectId = source.ObjectId;
            Name = memory.Text(source.Name);
            TimeMs = source.TimeMs;
        }

        public uint Character { get; }
        public uint ObjectId { get; }
        /// <summary>The sensor's name.</summary>
        public string Name { get; }
        public long TimeMs { get; }
    }

    /// <summary>The answer to a request that was not carried out.</summary>
    public readonly struct Refusal
    {
        internal unsafe Refusal(in NativeEvent source, FrameMemory memory)
        {
            Request = source.Request;
            Code = source.Refusal;
            Text = memory.Text(source.Text);
        }

        public uint Request { get; }
        public RefusalCode Code { get; }
        public string Text { get; }
    }

    /// <summary>The answer to <see cref="WendClient.Join"/>.</summary>
    public readonly struct JoinAnswer
    {
        internal JoinAnswer(in NativeEvent source)
        {
            Request = source.Request;
            Character = source.Character;
        }

        public uint Request { get; }
        public uint Character { get; }
    }

    /// <summary>The answer to a search for a walkable point.</summary>
    public readonly struct PointAnswer
    {
        internal PointAnswer(in NativeEvent source)
        {
            Request = source.Request;
            At = source.Found != 0 ? source.At : (Point?)null;
        }

        public uint Request { get; }
        /// <summary>It is null if there is no such point.</summary>
        public Point? At { get; }
    }

    /// <summary>The answer to <see cref="WendClient.Cast"/>.</summary>
    public readonly struct CastAnswer
    {
        internal CastAnswer(in NativeEvent source)
        {
            Request = source.Request;
            Hit = source.Hit;
            At = source.At;
            Normal = source.Normal;
            ObjectId = source.ObjectId;
        }

        public uint Request { get; }
        public HitKind Hit { get; }
        /// <summary>As far as a character gets.</summary>
        public Point At { get; }
        /// <summary>It points towards free ground.</summary>
        public Point Normal { get; }
        public uint ObjectId { get; }
    }
}
