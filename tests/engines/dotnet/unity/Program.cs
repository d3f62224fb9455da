// Plays two copies of the guide's Unity game, and sends the components their messages as Unity would.
//
// Usage: Unity ADDRESS
//
// After it prints "cut", both connections are to be cut.
using System;
using System.Collections.Generic;
using System.Reflection;
using UnityEngine;

namespace Wend.Tests
{
    internal static class Program
    {
        private static void Main(string[] args)
        {
            CheckHandedness();
            var (anna, ben) = (new Player(args[0]), new Player(args[0]));
            void Await(Func<bool> condition) => Check.Eventually(() => { anna.Frame(); ben.Frame(); }, condition);
            Await(() => anna.World.Me != 0 && ben.Bodies.Count == 2 && anna.Bodies.Count == 2);
            Check.That(Application.runInBackground);
            uint id = anna.World.Me;

            anna.World.MoveTo(new Vector3(-5, 0, 7));
            Await(() => ben.Draws(id, -5, 7) && anna.Draws(id, -5, 7));
            Check.That(ben.World.Client!.TryLocate(id, out Point at, out _) && at == new Point(5, 0, 7));

            // The right key leads towards Unity's +X, as far as the wall at Wend's x = 0.
            Input.Axes["Horizontal"] = 1;
            anna.UsesKeys = true;
            Await(() => ben.Draws(id, -0.5f, 7) && ben.Bodies[id].transform.forward.x > 0.999);

            // Anna's character outlives the drop, and Ben has none by then.
            uint bensOld = ben.World.Me;
            ben.World.Client.Leave(bensOld);
            Await(() => ben.World.Me == 0 && anna.Bodies[bensOld] == null);
            GameObject oldBody = anna.Bodies[id];
            Console.WriteLine("cut");
            Await(() => oldBody == null && anna.World.Me != 0 && ben.World.Me != 0);
            Check.Equal(anna.World.Me, id);
            Await(() => anna.Bodies.ContainsKey(ben.World.Me));

            Input.Axes["Horizontal"] = -1;
            Await(() => ben.Bodies[id].transform.position.x < -2);
            // A smoothed axis dies away through tiny values.
            Input.Axes["Horizontal"] = -1e-7f;
            Await(() => ben.World.Client.TryGetPath(id, out PathView path) && path.Reason == PathReason.Stop);

            // The game may destroy a body itself.
            UnityEngine.Object.Destroy(anna.Bodies[id]);
            anna.Frame();
            Send(anna.World, "OnDisable");
            Check.That(anna.Bodies[ben.World.Me] == null && anna.World.Client == null);
            Check.Eventually(ben.Frame, () => ben.Bodies[id] == null);
        }

        private static void CheckHandedness()
        {
            // In a right-handed space, who faces +Z with Y up has -X to the right. In Unity that is +X.
            Check.That(new Point(-1, 0, 0).ToUnity() == new Vector3(1, 0, 0));
            Check.That(new Point(0, 2, 3).ToUnity() == new Vector3(0, 2, 3));
            Check.Equal(new Point(1.5, -2, 3).ToUnity().ToWend(), new Point(1.5, -2, 3));
            for (int yaw = 0; yaw < 360; yaw += 15)
            {
                var heading = new Point(Math.Sin(yaw * Math.PI / 180), 0, Math.Cos(yaw * Math.PI / 180));
                Vector3 forward = UnitySpace.ToRotation(yaw) * new Vector3(0, 0, 1);
                Check.That(forward == heading.ToUnity());
                Check.Near(UnitySpace.ToYaw(forward), yaw);
            }
        }

        private static void Send(MonoBehaviour component, string message) => component.GetType()
            .GetMethod(message, BindingFlags.Instance | BindingFlags.NonPublic)!.Invoke(component, null);

        private sealed class Player
        {
            private readonly Keys keys;

            public Player(string address)
            {
                World = new WendWorld { Address = address, CharacterPrefab = new GameObject() };
                World.Options.Timeout = Check.Patience;
                World.Spawned += (id, body) => Bodies[id] = body;
                keys = new Keys { world = World };
                Send(World, "OnEnable");
            }

            public WendWorld World { get; }
            public Dictionary<uint, GameObject> Bodies { get; } = new Dictionary<uint, GameObject>();
            public bool UsesKeys { get; set; }

            public bool Draws(uint id, float x, float z) =>
                Vector3.Distance(Bodies[id].transform.position, new Vector3(x, 0, z)) < 0.03;

            public void Frame()
            {
                Send(World, "Update");
                if (UsesKeys)
                {
                    Send(keys, "Update");
                }
                Send(World, "LateUpdate");
            }
        }
    }
}
