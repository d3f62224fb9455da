namespace Wend.Tests;

// A host and a player on test_dotnet.py's world. The player has joined at (2, 2).
internal sealed class Game : IDisposable
{
    private readonly Action frame;
    private readonly Dictionary<(WendClient, uint), Refusal?> answers = new(4096);

    public Game(string address, string hostToken, string playerToken)
    {
        Host = Connect(address, Role.Host, hostToken);
        Player = Connect(address, Role.Player, playerToken);
        frame = () =>
        {
            Check.That(Host.Poll() != ClientState.Closed);
            Check.That(Player.Poll() != ClientState.Closed);
        };
        Await(() => Host.State == ClientState.Ready && Player.State == ClientState.Ready);
        Me = Join(Player, Player.Join(settings: new CharacterSettings { Data = "Åsa"u8.ToArray() }));
        Await(() => Host.TryLocate(Me, out _, out _));
    }

    public WendClient Host { get; }
    public WendClient Player { get; }
    public uint Me { get; }

    public void Await(Func<bool> condition) => Check.Eventually(frame, condition);

    // Waits for a request's answer, which is null unless it was refused.
    public Refusal? Answer(WendClient client, uint request)
    {
        Await(() => answers.ContainsKey((client, request)));
        return answers[(client, request)];
    }

    public void Do(WendClient client, uint request) => Check.Equal(Answer(client, request)?.Text, null);

    public uint Join(WendClient client, uint request)
    {
        uint character = 0;
        client.Joined += answer => character = answer.Request == request ? answer.Character : character;
        Do(client, request);
        return character;
    }

    // Waits until the server has a character at a place, as the host sees it.
    public void AwaitAt(uint character, double x, double z) => Await(() =>
        Host.TryLocate(character, out Point at, out _) && Math.Abs(at.X - x) + Math.Abs(at.Z - z) < 0.005);

    public void AwaitYaw(uint character, double wanted) => Await(() =>
        Host.TryLocate(character, out _, out double yaw) && Math.Abs(yaw - wanted) < 0.5);

    public void Dispose()
    {
        Host.Dispose();
        Player.Dispose();
    }

    private WendClient Connect(string address, Role role, string token)
    {
        var client = new WendClient(
            address, new ClientOptions { Role = role, Token = token, Timeout = Check.Patience });
        client.Connected += granted => Check.Equal(granted, role);
        client.Closed += cause => Console.Error.WriteLine(cause);
        client.Done += request => answers[(client, request)] = null;
        client.Joined += answer => answers[(client, answer.Request)] = null;
        client.PointAnswered += answer => answers[(client, answer.Request)] = null;
        client.CastAnswered += answer => answers[(client, answer.Request)] = null;
        client.RouteAnswered += answer => answers[(client, answer.Request)] = null;
        client.Refused += refusal => answers[(client, refusal.Request)] = refusal;
        return client;
    }
}
