#nullable enable
using System;
using UnityEngine;

namespace Wend
{
    /// <summary>
    /// Converts between Wend's right-handed space and Unity's left-handed one. It mirrors X, as Unity
    /// does when it imports a model, so a level's file lies in the same place for both.
    /// </summary>
    public static class UnitySpace
    {
        /// <summary>Converts a place, a direction or a velocity.</summary>
        public static Vector3 ToUnity(this Point point) =>
            new Vector3((float)-point.X, (float)point.Y, (float)point.Z);

        /// <summary>Converts a place, a direction or a velocity.</summary>
        public static Point ToWend(this Vector3 vector) => new Point(-vector.x, vector.y, vector.z);

        /// <summary>The rotation that turns a model's forward axis, +Z, to face a yaw.</summary>
        public static Quaternion ToRotation(double yaw) => Quaternion.Euler(0, (float)-yaw, 0);

        /// <summary>The yaw, from 0 up to 360, that faces a direction such as transform.forward.</summary>
        public static double ToYaw(Vector3 direction) =>
            (Math.Atan2(-direction.x, direction.z) * 180 / Math.PI + 360) % 360;
    }
}
