// Stand-ins for the few parts of Unity that the package and the guide use.
using System;
using System.Collections.Generic;

// The names are Unity's.
#pragma warning disable CA1050, CA1051, CA1707, CA1710, CA1716, CA1720, CA1822, CA2211, CS0660, CS0661

namespace UnityEngine
{
    [AttributeUsage(AttributeTargets.Field)]
    public sealed class SerializeField : Attribute
    {
    }

    [AttributeUsage(AttributeTargets.Class)]
    public sealed class DefaultExecutionOrder : Attribute
    {
        public DefaultExecutionOrder(int order) => _ = order;
    }

    public struct Vector3
    {
        public float x, y, z;

        public Vector3(float x, float y, float z) => (this.x, this.y, this.z) = (x, y, z);

        public static Vector3 zero => default;

        public static float Distance(Vector3 a, Vector3 b) =>
            new System.Numerics.Vector3(a.x - b.x, a.y - b.y, a.z - b.z).Length();

        public static bool operator ==(Vector3 a, Vector3 b) => Distance(a, b) < 1e-5;

        public static bool operator !=(Vector3 a, Vector3 b) => !(a == b);
    }

    // As in Unity, a turn of 90 degrees about Y takes forward, +Z, to the right, +X.
    public struct Quaternion
    {
        private System.Numerics.Quaternion value;

        public static Quaternion Euler(float x, float y, float z) => new Quaternion
        {
            value = System.Numerics.Quaternion.CreateFromYawPitchRoll(Radians(y), Radians(x), Radians(z)),
        };

        public static Vector3 operator *(Quaternion rotation, Vector3 v)
        {
            var turned = System.Numerics.Vector3.Transform(new System.Numerics.Vector3(v.x, v.y, v.z), rotation.value);
            return new Vector3(turned.X, turned.Y, turned.Z);
        }

        private static float Radians(float degrees) => degrees * MathF.PI / 180;
    }

    // As in Unity, an object equals null once it is destroyed.
    public class Object
    {
        protected virtual bool IsAlive => true;

        public static bool operator ==(Object? a, Object? b) => ReferenceEquals(Living(a), Living(b));

        public static bool operator !=(Object? a, Object? b) => !(a == b);

        public static GameObject Instantiate(GameObject original, Vector3 position, Quaternion rotation)
        {
            var copy = new GameObject();
            copy.transform.SetPositionAndRotation(position, rotation);
            return original == null ? throw new ArgumentNullException(nameof(original)) : copy;
        }

        public static void Destroy(GameObject target) => target.IsDestroyed = true;

        private static Object? Living(Object? target) => target is { IsAlive: true } ? target : null;
    }

    public sealed class GameObject : Object
    {
        public GameObject() => transform = new Transform(this);

        public Transform transform { get; }

        internal bool IsDestroyed { get; set; }

        protected override bool IsAlive => !IsDestroyed;
    }

    public sealed class Transform : Object
    {
        internal Transform(GameObject owner) => gameObject = owner;

        public GameObject gameObject { get; }
        public Vector3 position { get; private set; }
        public Vector3 forward { get; private set; }

        protected override bool IsAlive => !gameObject.IsDestroyed;

        public void SetPositionAndRotation(Vector3 place, Quaternion rotation)
        {
            Wend.Tests.Check.That(IsAlive);
            (position, forward) = (place, rotation * new Vector3(0, 0, 1));
        }
    }

    public class MonoBehaviour : Object
    {
    }

    public static class Application
    {
        public static bool runInBackground;
    }

    public static class Input
    {
        public static readonly Dictionary<string, float> Axes = new Dictionary<string, float>();

        public static float GetAxisRaw(string axis) => Axes.GetValueOrDefault(axis);
    }

    public static class Debug
    {
        public static void LogWarning(object message) => LogError(message);

        public static void LogError(object message) => throw new InvalidOperationException($"{message}");
    }
}
