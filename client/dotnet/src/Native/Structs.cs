// The structs of <wend/client.h>, field for field. A bool is a byte here, so that each struct is
// blittable and no runtime has to marshal it.

// Only the C library writes some of these fields.
#pragma warning disable CS0649

namespace Wend.Native
{
    [System.Flags]
    internal enum ClientFlags : ulong
    {
        AllowCleartext = 1,
        NoPrediction = 2,
    }

    internal enum EventType
    {
        Connected = 1,
        Ready = 2,
        Closed = 3,
        Clock = 4,
        Reset = 5,
        Reconnecting = 6,
        Character = 7,
        CharacterGone = 8,
        Path = 9,
        Arrived = 10,
        Collision = 11,
        Object = 12,
        ObjectGone = 13,
        Edge = 14,
        Cells = 15,
        Timeline = 16,
        Mark = 17,
        Handoff = 18,
        Entered = 19,
        Exited = 20,
        Message = 21,
        Done = 64,
        Refused = 65,
        Joined = 66,
        Point = 67,
        Hit = 68,
        Route = 69,
    }

    internal unsafe struct NativeShape
    {
        public ShapeKind Kind;
        public Point Size;
        public Point* Outline;
        public nuint OutlineCount;
    }

    internal unsafe struct NativeData
    {
        public void* Bytes;
        public nuint Size;
    }

    internal unsafe struct NativeClientOptions
    {
        public nuint Size;
        public byte* Address;
        public Role Role;
        public int TimeoutMs;
        public int ClusterTimeoutMs;
        public int DelayMs;
        public byte Silent;
        public byte* Token;
        public byte* ServerKey;
        public ulong Flags;
    }

    internal unsafe struct NativePath
    {
        public nuint Size;
        public uint Character;
        public uint Seq;
        public PathReason Reason;
        public PathStatus Status;
        public long StartMs;
        public double Speed;
        public Point* Points;
        public nuint PointCount;
        public LegKind Kind;
        public byte HasYaw;
        public byte KeepsYaw;
        public double Yaw;
    }

    internal unsafe struct NativeCharacter
    {
        public nuint Size;
        public uint Id;
        public uint Keys;
        public uint Layer;
        public byte Trusted;
        public double Radius;
        public NativeData Data;
        public byte* Identity;
    }

    internal unsafe struct NativeObject
    {
        public nuint Size;
        public uint Id;
        public byte* Name;
        public byte Dynamic;
        public NativeShape Shape;
        public Point At;
        public double Yaw;
        public Point* Patrol;
        public nuint PatrolCount;
        public double PatrolSpeed;
        public NativeData Data;
        public byte Sensor;
        public NativeShape SensorShape;
        public int Lock;
        public int Layer;
    }

    internal unsafe struct NativeEvent
    {
        public nuint Size;
        public EventType Type;
        public uint Request;
        public uint Character;
        public uint Seq;
        public uint ObjectId;
        public uint Index;
        public Role Role;
        public PathStatus Status;
        public RefusalCode Refusal;
        public HitKind Hit;
        public ushort Port;
        public byte Found;
        public byte Passable;
        public byte OutOfView;
        public long TimeMs;
        public long EndMs;
        public double Rate;
        public double Radius;
        public double Cost;
        public Point At;
        public Point Normal;
        public Point Min;
        public Point Max;
        public byte* Text;
        public byte* Name;
        public byte* Host;
        public NativePath* Path;
        public NativeObject* Object;
        public NativeData Data;
        public byte Trusted;
        public uint Keys;
        public uint Layer;
        public byte* Identity;
    }

    internal unsafe struct NativeSettings
    {
        public nuint Size;
        public byte* Solid;
        public byte* Yields;
        public NativeData* Data;
        public uint* Keys;
        public uint* Layer;
    }

    internal unsafe struct NativeJoinOptions
    {
        public nuint Size;
        public Point* Start;
        public double Radius;
        public double Speed;
        public NativeData Data;
        public NativeSettings* Settings;
    }

    internal unsafe struct NativeMoveOptions
    {
        public nuint Size;
        public byte Loop;
        public Point* Via;
        public nuint ViaCount;
        public double* Yaw;
    }

    internal unsafe struct NativePut
    {
        public nuint Size;
        public byte* Name;
        public byte* Model;
        public NativeShape* Shape;
        public Point* At;
        public double* Yaw;
        public Point* Patrol;
        public nuint PatrolCount;
        public double PatrolSpeed;
        public NativeData* Data;
        public byte* Sensor;
        public int* Lock;
        public int* Layer;
    }
}
