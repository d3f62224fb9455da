namespace Wend.Tests;

// How a client starts and ends, and what it does when it is used wrongly.
internal static class Lifetime
{
    public static void FailToConnect(string address, string hostToken)
    {
        Check.That(CauseOfClosing("a:b:c", new ClientOptions()).Contains("HOST:PORT"));
        Check.That(CauseOfClosing(address, new ClientOptions { Timeout = Check.Patience }).Contains("token"));
        var wrongKey = new ClientOptions
        {
            Token = hostToken,
            ServerKey = "09" + new string('0', 62),
            Timeout = Timeout.InfiniteTimeSpan,
        };
        Check.That(CauseOfClosing(address, wrongKey).Contains("does not hold the key"));
        Check.Throws<ArgumentNullException>(() => new WendClient(null!).Dispose());
    }

    public static void Misuse(Game game)
    {
        var (host, player, me) = (game.Host, game.Player, game.Me);
        string message = Check.Throws<ArgumentException>(() => player.Move(me, new Point(double.NaN, 0, 0))).Message;
        Check.That(message.Contains("coordinate"));
        Check.Throws<ArgumentException>(() => player.SetData(me, new byte[1025]));
        Check.Throws<ArgumentException>(() => host.Remove("pillar\0and more"));
        Check.Throws<ArgumentNullException>(() => host.Remove(null!));

        // A later query leaves the results of an earlier one alone.
        uint other = game.Join(host, host.Join(Point.OnTop(5, 8)));
        Check.That(host.TryGetPath(me, out PathView first) & host.TryGetPath(other, out PathView second));
        Check.Equal((first.Points[0].X, second.Points[0].X), (2.0, 5.0));

        void PollAgain(uint request) => player.Poll();
        player.Done += PollAgain;
        player.Stop(me);
        uint later = player.Stop(me);
        message = Check.Throws<InvalidOperationException>(() => game.Await(() => false)).Message;
        Check.That(message.Contains("may not call Poll"));
        player.Done -= PollAgain;
        game.Do(player, later);

        string seen = "";
        host.CharacterChanged += character =>
        {
            host.Dispose();
            seen = Convert.ToHexString(character.Data);
        };
        host.SetData(other, [0xAB, 0xCD]);
        Check.Eventually(() => host.Poll(), () => host.State == ClientState.Closed);
        Check.Equal(seen, "ABCD");
        Check.Throws<ObjectDisposedException>(() => host.Poll());
        Check.Throws<ObjectDisposedException>(() => host.Stop(other));
    }

    public static void ControlARecording(string address)
    {
        using var client = new WendClient(
            address, new ClientOptions { Role = Role.Spectator, Timeout = Check.Patience });
        RecordingSpan? span = null;
        ClockChange? clock = null;
        var marks = new List<long>();
        client.TimelineReceived += value => span = value;
        client.ClockChanged += value => clock = value;
        client.MarkReceived += marks.Add;
        void Frame()
        {
            client.Wait(TimeSpan.FromMilliseconds(5));
            client.Poll();
        }
        client.Play(0);
        Check.Eventually(Frame, () => span != null && marks.Count > 0 && clock?.Rate == 0);
        Check.That(span!.Value.StartMs < marks[0] && marks[0] <= span.Value.EndMs);
        client.Seek(span.Value.EndMs);
        Check.Eventually(Frame, () => client.TimeMs == span.Value.EndMs);
        client.Skip(back: true);
        Check.Eventually(Frame, () => client.TimeMs <= marks[^1]);
        client.Play(0.001);
        Check.Eventually(Frame, () => clock?.Rate > 0);
        Check.That(!client.InHandoff && client.Socket >= 0 && client.RoundTripMs >= 0);
    }

    private static string CauseOfClosing(string address, ClientOptions options)
    {
        using var client = new WendClient(address, options);
        string? cause = null;
        client.Closed += text => cause = text;
        Check.Eventually(() => client.Poll(), () => cause != null);
        Check.Equal((client.State, client.Error, client.Join()), (ClientState.Closed, cause!, 0u));
        return cause!;
    }
}
