// Usage: Checks NAME [ADDRESS HOST_TOKEN PLAYER_TOKEN]
using Wend.Tests;

switch (args[0])
{
    case "interop":
        Interop.Describe();
        break;
    case "recording":
        Lifetime.ControlARecording(args[1]);
        break;
    case "failures":
        Lifetime.FailToConnect(args[1], args[2]);
        break;
    default:
        using (var game = new Game(args[1], args[2], args[3]))
        {
            Action<Game> check = args[0] switch
            {
                "moves" => Commands.MoveACharacter,
                "rules" => Commands.ApplyAGamesRules,
                "objects" => Commands.EditObjects,
                "queries" => Commands.AskQueries,
                "cells" => Commands.PaintCells,
                "misuse" => Lifetime.Misuse,
                "allocation" => Allocation.RunFrames,
                _ => throw new ArgumentException($"There is no check {args[0]}."),
            };
            check(game);
        }
        break;
}
