using System;
using System.Runtime.InteropServices;

namespace Wend.Native
{
    // Owns a struct wend_client. The runtime refuses to pass it to the library once it is disposed.
    internal sealed class ClientHandle : SafeHandle
    {
        public ClientHandle(IntPtr client)
            : base(IntPtr.Zero, ownsHandle: true) => SetHandle(client);

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Functions.wend_client_destroy(handle);
            return true;
        }
    }
}
