#nullable enable
using System;
using System.Collections.Generic;
using UnityEngine;

namespace Wend
{
    /// <summary>
    /// Joins a server as a player while it is enabled, and keeps a copy of a prefab in place for each
    /// character in view. Its places and directions are in Unity's world space.
    /// </summary>
    [DefaultExecutionOrder(-100)]
    public sealed class WendWorld : MonoBehaviour
    {
        // A stick's direction changes every frame, and a server limits how often it is asked.
        private const long TurnIntervalMs = 50;

        [SerializeField] private string address = "127.0.0.1:7450";
        [SerializeField] private GameObject? characterPrefab;

        private readonly Dictionary<uint, Transform> bodies = new Dictionary<uint, Transform>();
        private Vector3 wantedDirection;
        private Vector3 sentDirection;
        private long sentMs;

        /// <summary>Raised with a character's id and its new copy of the prefab.</summary>
        public event Action<uint, GameObject>? Spawned;

        /// <summary>The server. A change takes effect when the component is next enabled.</summary>
        public string Address { get => address; set => address = value; }

        /// <summary>The token and the other options. Set them before the component is enabled.</summary>
        public ClientOptions Options { get; } = new ClientOptions();

        /// <summary>What stands for a character. Its origin is at its feet, and it faces +Z.</summary>
        public GameObject? CharacterPrefab { get => characterPrefab; set => characterPrefab = value; }

        /// <summary>The connection, while the component is enabled. It works in Wend's space.</summary>
        public WendClient? Client { get; private set; }

        /// <summary>The player's character, or 0 if it has none.</summary>
        public uint Me { get; private set; }

        /// <summary>Walks in a direction, and stops for a zero one. Call it as often as you like.</summary>
        public void Steer(Vector3 direction)
        {
            // Unity takes a tiny vector as equal to zero, but the server would walk along it.
            var flat = new Vector3(direction.x, 0, direction.z);
            wantedDirection = flat == Vector3.zero ? Vector3.zero : flat;
        }

        /// <summary>Walks to a place, such as the point that a click hit.</summary>
        public void MoveTo(Vector3 place)
        {
            wantedDirection = sentDirection = Vector3.zero;
            if (Me != 0)
            {
                Client?.Move(Me, place.ToWend());
            }
        }

        private void OnEnable()
        {
            // Or a window that loses the focus would stop polling, and be dropped.
            Application.runInBackground = true;
            Client = new WendClient(address, Options);
            Client.Ready += JoinOrResume;
            Client.Joined += answer => Me = answer.Character;
            Client.CharacterGone += departure => Despawn(departure.Character);
            Client.Reset += DespawnAll;
            Client.Refused += refusal => Debug.LogWarning("Wend refused a request: " + refusal.Text);
            Client.Closed += cause => Debug.LogError("Wend's connection closed: " + cause);
        }

        private void OnDisable()
        {
            Client?.Dispose();
            Client = null;
            DespawnAll();
        }

        private void Update()
        {
            // Any handler, of these events or of Spawned, may disable the component.
            WendClient? client = Client;
            client?.Poll();
            if (client == null || client != Client)
            {
                return;
            }
            foreach (Sample sample in client.SampleAll())
            {
                Draw(sample);
                if (client != Client)
                {
                    return;
                }
            }
        }

        // This sends the commands that the game gave in this frame.
        private void LateUpdate()
        {
            if (Client != null && Me != 0 && wantedDirection != sentDirection)
            {
                bool isTurn = wantedDirection != Vector3.zero && sentDirection != Vector3.zero;
                if (!isTurn || Math.Abs(Client.TimeMs - sentMs) >= TurnIntervalMs)
                {
                    Point direction = wantedDirection.ToWend();
                    Client.Steer(Me, direction.X, direction.Z);
                    (sentDirection, sentMs) = (wantedDirection, Client.TimeMs);
                }
            }
            Client?.Wait(TimeSpan.Zero);
        }

        // After a drop the server may have kept the character, but it has stopped steering.
        private void JoinOrResume()
        {
            sentDirection = Vector3.zero;
            foreach (uint character in Client!.GetCharacters())
            {
                if (Client.Owns(character))
                {
                    Me = character;
                    return;
                }
            }
            Client.Join();
        }

        private void Draw(Sample sample)
        {
            Vector3 position = sample.Pose.Position.ToUnity();
            Quaternion rotation = UnitySpace.ToRotation(sample.Pose.Yaw);
            if (!bodies.TryGetValue(sample.Character, out Transform body))
            {
                if (characterPrefab != null)
                {
                    GameObject copy = Instantiate(characterPrefab, position, rotation);
                    bodies.Add(sample.Character, copy.transform);
                    Spawned?.Invoke(sample.Character, copy);
                }
            }
            // A body equals null once the game has destroyed it.
            else if (body != null)
            {
                body.SetPositionAndRotation(position, rotation);
            }
        }

        private void Despawn(uint character)
        {
            if (bodies.Remove(character, out Transform body) && body != null)
            {
                Destroy(body.gameObject);
            }
            Me = Me == character ? 0 : Me;
        }

        private void DespawnAll()
        {
            foreach (uint character in new List<uint>(bodies.Keys))
            {
                Despawn(character);
            }
            Me = 0;
        }
    }
}
