using System;
using System.Text;

namespace Wend.Native
{
    // Reads the C library's text, which is UTF-8 that ends with a zero.
    internal static unsafe class Utf8
    {
        public static ReadOnlySpan<byte> Bytes(byte* text)
        {
            int length = 0;
            while (text != null && text[length] != 0)
            {
                length++;
            }
            return new ReadOnlySpan<byte>(text, length);
        }

        public static string Read(byte* text) => Encoding.UTF8.GetString(Bytes(text));
    }
}
