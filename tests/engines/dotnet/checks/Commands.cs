using System.Text;

namespace Wend.Tests;

// Gives each command, and looks for its effect in the events and in the other client's view.
internal static class Commands
{
    public static void MoveACharacter(Game game)
    {
        var (host, player, me) = (game.Host, game.Player, game.Me);
        Check.That(player.Owns(me) && !host.Owns(me));
        Check.Equal(Encoding.UTF8.GetString(host.GetData(me)), "Åsa");

        Point[] points = [];
        Arrival? arrival = null;
        host.PathChanged += path => points = path.Reason == PathReason.Move ? path.Points.ToArray() : points;
        player.Arrived += value => arrival = value.At.X == 5 ? value : arrival;
        game.Do(player, player.SetSpeed(me, 10));
        game.Do(player, player.Move(me, Point.OnTop(5, 2)));
        game.Await(() => arrival != null && points.Length > 0);
        Check.That(points.SequenceEqual([new Point(2, 0, 2), new Point(5, 0, 2)]));
        Check.Equal((arrival!.Value.Character, arrival.Value.Status), (me, PathStatus.Reached));
        game.Await(() => host.SampleAll() is [var sample] && sample.Character == me &&
                         Math.Abs(sample.Pose.Position.X - 5) + Math.Abs(sample.Pose.Yaw - 90) < 0.01);
        Check.That(host.TrySample(me, out DrawnPose pose) && !host.TrySample(me + 99, out _));
        Check.Near(pose.Position.Z, 2);
        Check.Equal(host.SampleKind(me).JsonName(), "walk");

        game.Do(player, player.SetSpeed(me, 0.01));
        game.Do(player, player.Move(me, Point.OnTop(5, 6)));
        Check.That(player.TryGetPath(me, out PathView slow));
        Check.Equal((slow.Speed, slow.Reason.JsonName(), slow.Status.JsonName()), (0.01, "move", "reached"));
        Waypoint end = player.GetWayAhead(me)[^1];
        Check.Equal(end.Position, new Point(5, 0, 6));
        Check.Near(end.TimeMs - slow.StartMs, 400_000, 10);

        game.Do(player, player.Stop(me));
        game.Do(player, player.SetSpeed(me, 10));
        game.Do(host, host.Teleport(me, Point.OnTop(3, 3)));
        game.AwaitAt(me, 3, 3);
        game.Await(() => player.TryLocate(me, out Point at, out _) && at.X == 3);
        game.Do(player, player.Steer(me, 0, -1));
        game.Await(() => host.TryLocate(me, out Point at, out _) && at.Z < 1 && at.X == 3);
        game.Do(player, player.Move(me, Point.OnTop(2, 2), via: [Point.OnTop(4, 4)], yaw: 45));
        game.AwaitAt(me, 2, 2);
        game.AwaitYaw(me, 45);

        CharacterDeparture? departure = null;
        host.CharacterGone += value => departure = value;
        game.Do(player, player.Leave(me));
        game.Await(() => departure != null);
        Check.Equal((departure!.Value.Character, departure.Value.OutOfView), (me, false));
        Check.That(host.GetCharacters().IsEmpty && host.BytesReceived > 0 && host.TimeMs > 0);
    }

    public static void ApplyAGamesRules(Game game)
    {
        var (host, player, me) = (game.Host, game.Player, game.Me);
        var settings = new CharacterSettings { Data = [7], Keys = 1u << 31, Solid = false, Yields = false };
        uint guard = game.Join(host, host.Join(Point.OnTop(2, 6), 0, 10, settings));
        Check.That(host.TryGetCharacter(guard, out CharacterView view));
        Check.Equal((view.Id, view.Data[0], view.Keys, view.Trusted), (guard, (byte)7, 1u << 31, true));
        Check.That(host.TryGetCharacter(me, out view));
        Check.Equal(view.Identity, "åsa");

        string name = "";
        host.CharacterChanged += changed => name = Encoding.UTF8.GetString(changed.Data);
        game.Do(player, player.SetData(me, "Bo"u8));
        game.Await(() => name == "Bo");
        Refusal? refusal = game.Answer(player, player.Set(me, new CharacterSettings { Keys = 1 }));
        Check.Equal((refusal?.Code, refusal?.Code.JsonName()), (RefusalCode.Forbidden, "forbidden"));

        game.Do(host, host.FaceYaw(guard, 270));
        game.AwaitYaw(guard, 270);
        game.Do(host, host.FaceCharacter(guard, me));
        game.AwaitYaw(guard, 180);
        game.Do(host, host.Push(guard, 1, 0.5, TimeSpan.FromMilliseconds(200)));
        game.AwaitAt(guard, 3, 6.5);
        game.Do(host, host.Follow(guard, me, 2));
        game.Await(() => host.TryLocate(guard, out Point at, out _) && at.Z < 4.5);
        game.Do(host, host.Limit(me, 0.25, TimeSpan.FromMinutes(10)));
        game.Do(player, player.Move(me, Point.OnTop(8, 2)));
        game.Await(() => host.TryGetPath(me, out PathView path) && path.Speed == 0.25);

        var heard = new List<(string, uint, string?)>();
        void Hear(MessageView m) => heard.Add((Encoding.UTF8.GetString(m.Data), m.Character, m.Identity));
        host.MessageReceived += Hear;
        game.Do(player, player.Send("attack"u8));
        game.Await(() => heard.Contains(("attack", me, "åsa")));
        player.MessageReceived += Hear;
        host.MessageReceived -= Hear;
        game.Do(host, host.Send("ouch"u8, me));
        game.Do(host, host.SendNear("halt"u8, guard));
        game.Await(() => heard.Count == 3);
        Check.Equal((heard[1].Item1, heard[2].Item1), ("ouch", "halt"));

        game.Do(host, host.Set(guard, new CharacterSettings { Layer = 3 }));
        game.Await(() => player.GetCharacters() is [var only] && only == me);
    }

    public static void EditObjects(Game game)
    {
        var (host, player, me) = (game.Host, game.Player, game.Me);
        var ids = new Dictionary<string, uint>();
        host.ObjectChanged += changed => ids[changed.Name] = changed.Id;
        Point[] corners = [new(0, 0, 0), new(1, 0, 0), new(0, 0, 1)];
        game.Do(host, host.Put("kärra", new ObjectSettings
        {
            Shape = Shape.FromOutline(corners, 2),
            At = new Point(14, 0, 6),
            Yaw = 30,
            Patrol = [new Point(14, 0, 6), new Point(17, 0, 6)],
            PatrolSpeed = 0.5,
            Data = [1, 2],
            Lock = 4,
            Layer = 0,
        }));
        Check.That(host.TryGetObject(ids["kärra"], out ObjectView cart));
        Check.Equal((cart.Yaw, cart.PatrolSpeed, cart.Lock, cart.Layer), (30.0, 0.5, 4, 0));
        Check.Equal((cart.Shape.Kind, cart.Shape.Size.Y, cart.Shape.Outline.Length), (ShapeKind.Outline, 2.0, 3));
        Check.That(cart.Dynamic && cart.Patrol[^1].X == 17 && cart.Data is [1, 2]);
        Check.That(host.TrySampleObject(cart.Id, out DrawnPose pose) && host.GetObjects().Contains(cart.Id));
        Check.Near(pose.Position.Z, 6);

        game.Do(host, host.Put("kärra", new ObjectSettings { Patrol = [], Data = [], Lock = ObjectSettings.None }));
        Check.That(host.TryGetObject(ids["kärra"], out cart) && cart.Patrol.IsEmpty && cart.Data.IsEmpty);
        Check.Equal((cart.Lock, cart.Layer, cart.Yaw), (null, 0, 30.0));
        uint gone = 0;
        host.ObjectGone += departure => gone = departure.ObjectId;
        game.Do(host, host.Remove("kärra"));
        Check.Equal(gone, ids["kärra"]);

        EdgeChange? edge = null;
        player.EdgeChanged += change => edge = change;
        game.Do(host, host.SetEdge("bridge", 1, false));
        game.Await(() => edge is { Name: "bridge", Index: 1, Passable: false });

        var crossings = new List<string>();
        player.Entered += crossing => crossings.Add($"{crossing.Character} into {crossing.Name}");
        player.Exited += crossing => crossings.Add($"{crossing.Character} out of {crossing.Name}");
        var trap = new ObjectSettings { Shape = Shape.Cylinder(0.5, 2), At = new Point(3.5, 0, 2), Sensor = true };
        game.Do(host, host.Put("trap", trap));
        Check.That(host.TryGetObject(ids["trap"], out ObjectView sensor) && sensor.Sensor);
        Check.Equal((sensor.Shape.Kind, sensor.Shape.Size.X), (ShapeKind.Cylinder, 0.5));
        game.Do(player, player.Move(me, Point.OnTop(5, 2)));
        game.Await(() => crossings.SequenceEqual([$"{me} into trap", $"{me} out of trap"]));
    }

    public static void AskQueries(Game game)
    {
        WendClient host = game.Host;
        Point? found = null;
        host.PointAnswered += answer => found = answer.At;
        game.Do(host, host.FindNearest(new Point(-1, 0, 5), 3));
        Check.Near(found!.Value.X, 0.5, 0.02);
        game.Do(host, host.FindNearest(new Point(-50, 0, 5), 3));
        Check.Equal(found, null);
        game.Do(host, host.FindRandom(Point.OnTop(3, 5), 1, 7));
        Check.Near(found!.Value.Z, 5, 1);

        CastAnswer cast = default;
        host.CastAnswered += answer => cast = answer;
        game.Do(host, host.Cast(Point.OnTop(7, 5), Point.OnTop(15, 5)));
        Check.Equal((cast.Hit, cast.Normal.X), (HitKind.WorldObject, -1.0));
        Check.Near(cast.At.X, 8.5, 0.02);
        Check.That(host.TryGetObject(cast.ObjectId, out ObjectView hit) && hit.Name == "pillar");

        Point[] route = [];
        host.RouteAnswered += answer => route = answer.Points.ToArray();
        game.Do(host, host.FindRoute(Point.OnTop(7, 5), Point.OnTop(15, 5), exact: true));
        Check.That(route.Length > 2 && route[^1] == new Point(15, 0, 5));

        game.Do(host, host.View(1, new Point(900, 0, 900)));
        game.Await(() => host.GetCharacters().IsEmpty);
        game.Do(host, host.ViewEverything());
        game.Await(() => host.GetCharacters().Length == 1);
        game.Do(game.Player, game.Player.Bump(game.Me, Point.OnTop(2, 2)));
    }

    public static void PaintCells(Game game)
    {
        CellChange? cells = null;
        game.Player.CellsChanged += change => cells = change;
        game.Do(game.Host, game.Host.Paint(new Point(4, 0, 3), new Point(6, 0, 4), 2.5));
        game.Await(() => cells is { Cost: 2.5, Min: { X: 4, Z: 3 }, Max: { X: 6, Z: 4 } });
    }
}
