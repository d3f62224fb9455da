// The events, which Poll raises in the order in which they happened.
using System;
using Wend.Native;

namespace Wend
{
    public sealed unsafe partial class WendClient
    {
        /// <summary>The server has let the client in. The view follows, and then <see cref="Ready"/>.</summary>
        public event Action<Role>? Connected;
        /// <summary>The view is complete.</summary>
        public event Action? Ready;
        /// <summary>The last event, with the cause.</summary>
        public event Action<string>? Closed;
        public event Action<ClockChange>? ClockChanged;
        /// <summary>Everything has left the view. A fresh one follows, and then <see cref="Ready"/>.</summary>
        public event Action? Reset;
        /// <summary>The connection dropped. The old view stays until <see cref="Reset"/>.</summary>
        public event Action<string>? Reconnecting;
        public event Action<Handoff>? HandedOff;

        /// <summary>A character came into view, or has changed.</summary>
        public event CharacterHandler? CharacterChanged;
        public event Action<CharacterDeparture>? CharacterGone;
        public event PathHandler? PathChanged;
        public event Action<Arrival>? Arrived;
        public event Action<CollisionReport>? CollisionReported;
        /// <summary>An object came into view, or has changed.</summary>
        public event ObjectHandler? ObjectChanged;
        public event Action<ObjectDeparture>? ObjectGone;
        public event Action<EdgeChange>? EdgeChanged;
        public event Action<CellChange>? CellsChanged;
        /// <summary>Hosts, and the character's owner, get this.</summary>
        public event Action<SensorCrossing>? Entered;
        /// <summary>Hosts, and the character's owner, get this.</summary>
        public event Action<SensorCrossing>? Exited;
        public event MessageHandler? MessageReceived;

        /// <summary>The server plays a recording.</summary>
        public event Action<RecordingSpan>? TimelineReceived;
        /// <summary>The recording has a collision at this time, in milliseconds.</summary>
        public event Action<long>? MarkReceived;

        /// <summary>The request of this number was carried out, and has no other answer.</summary>
        public event Action<uint>? Done;
        public event Action<Refusal>? Refused;
        public event Action<JoinAnswer>? Joined;
        public event Action<PointAnswer>? PointAnswered;
        public event Action<CastAnswer>? CastAnswered;
        public event RouteHandler? RouteAnswered;

        // Nothing is copied for an event that has no handler.
        private void Raise(in NativeEvent e)
        {
            switch (e.Type)
            {
                case EventType.Connected: Connected?.Invoke(e.Role); break;
                case EventType.Ready: Ready?.Invoke(); break;
                case EventType.Closed: Closed?.Invoke(memory.Text(e.Text)); break;
                case EventType.Clock: ClockChanged?.Invoke(new ClockChange(e)); break;
                case EventType.Reset: Reset?.Invoke(); break;
                case EventType.Reconnecting: Reconnecting?.Invoke(memory.Text(e.Text)); break;
                case EventType.Handoff: HandedOff?.Invoke(new Handoff(e, memory)); break;
                case EventType.Character: CharacterChanged?.Invoke(CharacterOf(e)); break;
                case EventType.CharacterGone: CharacterGone?.Invoke(new CharacterDeparture(e)); break;
                case EventType.Path: PathChanged?.Invoke(new PathView(*e.Path, memory)); break;
                case EventType.Arrived: Arrived?.Invoke(new Arrival(e)); break;
                case EventType.Collision: CollisionReported?.Invoke(new CollisionReport(e)); break;
                case EventType.Object: ObjectChanged?.Invoke(new ObjectView(*e.Object, memory)); break;
                case EventType.ObjectGone: ObjectGone?.Invoke(new ObjectDeparture(e)); break;
                case EventType.Edge: EdgeChanged?.Invoke(new EdgeChange(e, memory)); break;
                case EventType.Cells: CellsChanged?.Invoke(new CellChange(e)); break;
                case EventType.Entered: Entered?.Invoke(new SensorCrossing(e, memory)); break;
                case EventType.Exited: Exited?.Invoke(new SensorCrossing(e, memory)); break;
                case EventType.Message: MessageReceived?.Invoke(new MessageView(e, memory)); break;
                case EventType.Timeline: TimelineReceived?.Invoke(new RecordingSpan(e)); break;
                case EventType.Mark: MarkReceived?.Invoke(e.TimeMs); break;
                case EventType.Done: Done?.Invoke(e.Request); break;
                case EventType.Refused: Refused?.Invoke(new Refusal(e, memory)); break;
                case EventType.Joined: Joined?.Invoke(new JoinAnswer(e)); break;
                case EventType.Point: PointAnswered?.Invoke(new PointAnswer(e)); break;
                case EventType.Hit: CastAnswered?.Invoke(new CastAnswer(e)); break;
                case EventType.Route: RouteAnswered?.Invoke(new RouteView(e, memory)); break;
            }
        }

        private CharacterView CharacterOf(in NativeEvent e)
        {
            var character = new NativeCharacter
            {
                Id = e.Character,
                Keys = e.Keys,
                Layer = e.Layer,
                Trusted = e.Trusted,
                Radius = e.Radius,
                Data = e.Data,
                Identity = e.Identity,
            };
            return new CharacterView(character, memory);
        }
    }
}
