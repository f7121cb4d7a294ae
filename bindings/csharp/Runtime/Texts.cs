#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Collections.Generic;
using System.Text;

namespace Moonsteer
{
    /// <summary>Makes strings of the library's text. A name that has been seen before costs no allocation.</summary>
    internal static unsafe class Texts
    {
        const int LongestKept = 256;
        const int MostKept = 16384;

        [ThreadStatic] static Dictionary<ulong, string> kept;

        public static string Read(byte* text)
        {
            if (text == null) return null;
            var length = 0;
            var hash = 14695981039346656037;
            for (; text[length] != 0; length++) hash = unchecked((hash ^ text[length]) * 1099511628211);
            if (length > LongestKept) return Encoding.UTF8.GetString(text, length);

            var characters = stackalloc char[LongestKept];
            var count = Encoding.UTF8.GetChars(text, length, characters, LongestKept);
            kept = kept ?? new Dictionary<ulong, string>();
            if (kept.TryGetValue(hash, out var known) && IsSpelt(known, characters, count)) return known;
            if (kept.Count == MostKept) kept.Clear();
            return kept[hash] = new string(characters, 0, count);
        }

        static bool IsSpelt(string known, char* characters, int count)
        {
            if (known.Length != count) return false;
            for (var i = 0; i < count; i++)
            {
                if (known[i] != characters[i]) return false;
            }
            return true;
        }
    }
}
