namespace Wend.Tests;

// Plays busy frames, and counts the bytes that they take from the managed heap.
internal sealed class Allocation
{
    private const int WarmRounds = 3;
    private const int CountedRounds = 20;

    private readonly Game game;
    private readonly Func<bool> isRoundOver;
    private readonly byte[] data = [0];
    private readonly Point[] via = [Point.OnTop(3, 3)];
    private int rounds;
    private int paths;
    private int objects;
    private int characters;
    private int messages;
    private int routes;

    private Allocation(Game game)
    {
        this.game = game;
        game.Host.PathChanged += path => paths += path.Points.IsEmpty ? 0 : 1;
        game.Player.ObjectChanged += changed => objects += changed.Name == "crate" ? 1 : 0;
        game.Host.CharacterChanged += changed => characters += changed.Identity == "åsa" ? 1 : 0;
        game.Host.MessageReceived += message => messages += message.Data.Length;
        game.Host.RouteAnswered += route => routes += route.Points.IsEmpty ? 0 : 1;
        isRoundOver = () =>
        {
            ReadTheView();
            return paths >= rounds && objects >= rounds && characters >= rounds &&
                   messages >= rounds && routes >= rounds;
        };
    }

    public static void RunFrames(Game game)
    {
        var frames = new Allocation(game);
        // The first rounds make the strings of the names, which shows that the count works.
        Check.That(frames.BytesTakenBy(WarmRounds) > 0);
        Check.Equal(frames.BytesTakenBy(CountedRounds), 0);
    }

    private long BytesTakenBy(int roundCount)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < roundCount; i++)
        {
            PlayARound();
        }
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    private void PlayARound()
    {
        var (host, player, me) = (game.Host, game.Player, game.Me);
        data[0] = (byte)++rounds;
        player.Steer(me, 1, rounds % 3 - 1);
        player.Move(me, Point.OnTop(2, 2 + rounds % 5), via, yaw: 90);
        player.Set(me, new CharacterSettings { Data = data });
        player.Send(data);
        host.Put("crate", new ObjectSettings { Shape = Shape.Box(1, 1, 1), At = new Point(15, 0, 2), Data = data });
        host.FindRoute(Point.OnTop(7, 5), Point.OnTop(15, 5));
        game.Await(isRoundOver);
    }

    private void ReadTheView()
    {
        WendClient host = game.Host;
        Check.That(host.SampleAll().Length == 1 && host.GetCharacters().Length == 1);
        Check.That(host.TrySample(game.Me, out _) && host.TryLocate(game.Me, out _, out _));
        Check.That(host.TryGetPath(game.Me, out _) && host.TryGetCharacter(game.Me, out _));
        Check.That(!host.GetWayAhead(game.Me).IsEmpty && !host.GetData(game.Me).IsEmpty);
        foreach (uint id in host.GetObjects())
        {
            Check.That(host.TryGetObject(id, out _) && host.TrySampleObject(id, out _));
        }
    }
}
