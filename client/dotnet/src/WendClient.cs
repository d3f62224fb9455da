using System;
using Wend.Native;
using static Wend.Native.Functions;

namespace Wend
{
    /// <summary>
    /// A connection to a Wend server, made to sit in a game loop. Call <see cref="Poll"/> once a
    /// frame, which raises the events, and then <see cref="SampleAll"/> for where to draw everyone.
    /// </summary>
    /// <remarks>
    /// Lengths are metres with Y up, speeds are metres a second, and angles are degrees about +Y.
    /// The client starts no thread. Use it from one thread at a time.
    /// </remarks>
    public sealed unsafe partial class WendClient : IDisposable
    {
        // The finalizer may destroy a client that nobody refers to. So a member that reads through a
        // pointer from the library calls GC.KeepAlive when it has finished.
        private readonly ClientHandle handle;
        private readonly FrameMemory memory = new FrameMemory();
        private bool isPolling;

        /// <summary>
        /// Starts to connect to "HOST:PORT", or to port 7450 of "HOST". It blocks only to look up the
        /// name. After any failure to connect, a poll raises <see cref="Closed"/>.
        /// </summary>
        public WendClient(string address, ClientOptions? options = null)
        {
            _ = address ?? throw new ArgumentNullException(nameof(address));
            options ??= new ClientOptions();
            fixed (byte* addressText = memory.Encode(address, nameof(address)))
            fixed (byte* token = memory.Encode(options.Token, nameof(options)))
            fixed (byte* serverKey = memory.Encode(options.ServerKey, nameof(options)))
            {
                var native = new NativeClientOptions
                {
                    Size = (nuint)sizeof(NativeClientOptions),
                    Address = addressText,
                    Role = options.Role,
                    TimeoutMs = TimeoutMs(options.Timeout),
                    ClusterTimeoutMs = TimeoutMs(options.ClusterTimeout),
                    DelayMs = options.Delay <= TimeSpan.Zero ? -1 : Milliseconds(options.Delay),
                    Silent = Byte(options.Silent),
                    Token = token,
                    ServerKey = serverKey,
                    Flags = (ulong)((options.AllowCleartext ? ClientFlags.AllowCleartext : 0) |
                                    (options.Predict ? 0 : ClientFlags.NoPrediction)),
                };
                handle = new ClientHandle(wend_client_create(&native));
            }
        }

        /// <summary>The state as of the last poll.</summary>
        public ClientState State { get; private set; }

        /// <summary>Why the client is closed, or else why the last command threw.</summary>
        public string Error
        {
            get
            {
                string text = memory.Text(wend_client_error(handle));
                GC.KeepAlive(this);
                return text;
            }
        }

        /// <summary>The estimate of the server's time at the last poll.</summary>
        public long TimeMs => wend_client_time_ms(handle);

        public double RoundTripMs => wend_client_round_trip_ms(handle);

        /// <summary>UDP payload, with ENet's headers.</summary>
        public ulong BytesReceived => wend_client_bytes_received(handle);

        /// <summary>True while the client is on its way to another node of a cluster.</summary>
        public bool InHandoff => wend_client_in_handoff(handle) != 0;

        /// <summary>
        /// For an event loop: the socket to watch for reading, or -1 once closed. Any poll may change
        /// it. Only watch it, and still poll ten times a second.
        /// </summary>
        public IntPtr Socket => new IntPtr(wend_client_socket(handle));

        /// <summary>
        /// Receives, advances the clock, sends, and raises the events. Call it at least ten times a
        /// second. If a handler throws, the next poll raises the events that are left.
        /// </summary>
        public ClientState Poll()
        {
            if (isPolling)
            {
                throw new InvalidOperationException("An event's handler may not call Poll.");
            }
            isPolling = true;
            try
            {
                memory.Reset();
                State = wend_client_poll(handle);
                NativeEvent* next;
                // A handler may dispose of the client.
                while (!handle.IsClosed && (next = wend_client_next_event(handle)) != null)
                {
                    Raise(in *next);
                }
                return State;
            }
            finally
            {
                isPolling = false;
            }
        }

        /// <summary>
        /// For programs with no frame rate: sends, then sleeps until data comes, for at most
        /// <paramref name="timeout"/> and never over 250 ms.
        /// </summary>
        public void Wait(TimeSpan timeout) => wend_client_wait(handle, TimeoutMs(timeout));

        /// <summary>Disconnects at once, so commands that have had no answer may be lost.</summary>
        public void Dispose()
        {
            State = ClientState.Closed;
            handle.Dispose();
        }

        private static byte Byte(bool value) => value ? (byte)1 : (byte)0;

        // Null gives 0, which the C library takes for its default.
        private static int Milliseconds(TimeSpan? span) =>
            (int)Math.Clamp(Math.Ceiling(span?.TotalMilliseconds ?? 0), int.MinValue, int.MaxValue);

        private static int TimeoutMs(TimeSpan? span) =>
            span == System.Threading.Timeout.InfiniteTimeSpan ? int.MaxValue : Milliseconds(span);
    }
}
