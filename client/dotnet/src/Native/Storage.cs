// The C library takes each optional field as a pointer. These structs sit on the caller's stack, and
// hold the values that the pointers lead to. The caller pins the arrays.
namespace Wend.Native
{
    internal unsafe struct SettingsStorage
    {
        private NativeSettings settings;
        private NativeData data;
        private byte solid;
        private byte yields;
        private uint keys;
        private uint layer;

        public static NativeSettings* Fill(SettingsStorage* storage, CharacterSettings source, byte* data)
        {
            storage->settings = new NativeSettings
            {
                Size = (nuint)sizeof(NativeSettings),
                Solid = Optional.Store(source.Solid, &storage->solid),
                Yields = Optional.Store(source.Yields, &storage->yields),
                Data = Optional.Store(source.Data, data, &storage->data),
                Keys = Optional.Store(source.Keys, &storage->keys),
                Layer = Optional.Store(source.Layer, &storage->layer),
            };
            return &storage->settings;
        }
    }

    internal unsafe struct PutStorage
    {
        private NativePut put;
        private NativeShape shape;
        private NativeData data;
        private Point at;
        private double yaw;
        private byte sensor;
        private int lockKey;
        private int layer;

        public static NativePut* Fill(
            PutStorage* storage, ObjectSettings source, Point* outline, Point* patrol, byte* data)
        {
            storage->shape = new NativeShape
            {
                Kind = source.Shape.Kind,
                Size = source.Shape.Size,
                Outline = outline,
                OutlineCount = (nuint)source.Shape.Outline.Length,
            };
            storage->put = new NativePut
            {
                Size = (nuint)sizeof(NativePut),
                Shape = source.Shape.Kind == ShapeKind.None ? null : &storage->shape,
                At = Optional.Store(source.At, &storage->at),
                Yaw = Optional.Store(source.Yaw, &storage->yaw),
                // An empty array pins as a null pointer, which would keep the patrol.
                Patrol = source.Patrol?.Length == 0 ? &storage->at : patrol,
                PatrolCount = (nuint)(source.Patrol?.Length ?? 0),
                PatrolSpeed = source.PatrolSpeed,
                Data = Optional.Store(source.Data, data, &storage->data),
                Sensor = Optional.Store(source.Sensor, &storage->sensor),
                Lock = Optional.Store(source.Lock, &storage->lockKey),
                Layer = Optional.Store(source.Layer, &storage->layer),
            };
            return &storage->put;
        }
    }

    // Each function stores a value in a place, and returns that place, or null if there is no value.
    internal static unsafe class Optional
    {
        public static T* Store<T>(T? value, T* place)
            where T : unmanaged
        {
            *place = value.GetValueOrDefault();
            return value.HasValue ? place : null;
        }

        public static byte* Store(bool? value, byte* place)
        {
            *place = value == true ? (byte)1 : (byte)0;
            return value.HasValue ? place : null;
        }

        public static NativeData* Store(byte[]? value, byte* pinned, NativeData* place)
        {
            *place = new NativeData { Bytes = pinned, Size = (nuint)(value?.Length ?? 0) };
            return value != null ? place : null;
        }
    }
}
