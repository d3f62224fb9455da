// The client's view of the world as of the last poll. Each span is valid until the next poll.
using System;
using Wend.Native;
using static Wend.Native.Functions;

namespace Wend
{
    public sealed unsafe partial class WendClient
    {
        /// <summary>How to draw every character in view, in ascending order of id.</summary>
        public ReadOnlySpan<Sample> SampleAll()
        {
            Span<Sample> samples = memory.Samples.Take((int)wend_client_sample_all(handle, null, 0));
            fixed (Sample* first = samples)
            {
                _ = wend_client_sample_all(handle, first, (nuint)samples.Length);
            }
            return samples;
        }

        /// <summary>Where to draw a character. It returns false if that is not in view.</summary>
        public bool TrySample(uint character, out DrawnPose pose)
        {
            DrawnPose found = default;
            bool isInView = wend_client_sample(handle, character, &found) != 0;
            pose = found;
            return isInView;
        }

        /// <summary>Where to draw an object. It returns false if that is not in view.</summary>
        public bool TrySampleObject(uint objectId, out DrawnPose pose)
        {
            DrawnPose found = default;
            bool isInView = wend_client_sample_object(handle, objectId, &found) != 0;
            pose = found;
            return isInView;
        }

        /// <summary>The kind of the stretch on which a character is drawn.</summary>
        public LegKind SampleKind(uint character) => wend_client_sample_kind(handle, character);

        /// <summary>
        /// For a game's rules: where the server has a character at <see cref="TimeMs"/>, and how it
        /// faces, with no delay, smoothing or prediction.
        /// </summary>
        public bool TryLocate(uint character, out Point at, out double yaw)
        {
            Point foundAt = default;
            double foundYaw = 0;
            bool isInView = wend_client_where(handle, character, &foundAt, &foundYaw) != 0;
            (at, yaw) = (foundAt, foundYaw);
            return isInView;
        }

        /// <summary>The ids of the characters in view, in ascending order.</summary>
        public ReadOnlySpan<uint> GetCharacters()
        {
            Span<uint> ids = memory.Ids.Take((int)wend_client_characters(handle, null, 0));
            fixed (uint* first = ids)
            {
                _ = wend_client_characters(handle, first, (nuint)ids.Length);
            }
            return ids;
        }

        /// <summary>The ids of the objects in view, in ascending order.</summary>
        public ReadOnlySpan<uint> GetObjects()
        {
            Span<uint> ids = memory.Ids.Take((int)wend_client_objects(handle, null, 0));
            fixed (uint* first = ids)
            {
                _ = wend_client_objects(handle, first, (nuint)ids.Length);
            }
            return ids;
        }

        public bool Owns(uint character) => wend_client_owns(handle, character) != 0;

        public bool TryGetCharacter(uint character, out CharacterView view)
        {
            NativeCharacter* found = wend_client_character(handle, character);
            view = found == null ? default : new CharacterView(in *found, memory);
            GC.KeepAlive(this);
            return found != null;
        }

        /// <summary>A character's newest path.</summary>
        public bool TryGetPath(uint character, out PathView view)
        {
            NativePath* found = wend_client_path(handle, character);
            view = found == null ? default : new PathView(in *found, memory);
            GC.KeepAlive(this);
            return found != null;
        }

        public bool TryGetObject(uint objectId, out ObjectView view)
        {
            NativeObject* found = wend_client_object(handle, objectId);
            view = found == null ? default : new ObjectView(in *found, memory);
            GC.KeepAlive(this);
            return found != null;
        }

        /// <summary>A character's data, which is empty if it has none or is not in view.</summary>
        public ReadOnlySpan<byte> GetData(uint character)
        {
            ReadOnlySpan<byte> data = memory.Copy(wend_client_data(handle, character));
            GC.KeepAlive(this);
            return data;
        }

        /// <summary>Where a character is now, and then each place at which it turns, stops or sets off.</summary>
        public ReadOnlySpan<Waypoint> GetWayAhead(uint character)
        {
            nuint count = wend_client_way_ahead(handle, character, null, 0);
            Span<Waypoint> waypoints = memory.Waypoints.Take((int)count);
            fixed (Waypoint* first = waypoints)
            {
                _ = wend_client_way_ahead(handle, character, first, count);
            }
            return waypoints;
        }
    }
}
