#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System.Collections.Generic;

namespace Moonsteer
{
    /// <summary>A way to a goal. Keep one, and have it filled again.</summary>
    public sealed unsafe class Route
    {
        /// <summary>The start is not among them, and the last is the end.</summary>
        public readonly List<Vec3> Corners = new List<Vec3>();
        public readonly List<Crossing> Links = new List<Crossing>();
        public float Length;

        /// <summary>Whether there is a route. <paramref name="into"/> may be null.</summary>
        internal static bool Read(RawRoute* raw, Route into)
        {
            if (into == null) return raw != null;
            var route = raw == null ? default(RawRoute) : *raw;
            into.Corners.Clear();
            into.Links.Clear();
            into.Length = route.Length;
            for (var i = 0; i < route.Corners.Count; i++) into.Corners.Add(route.Corners.Items[i]);
            for (var i = 0; i < route.Links.Count; i++) into.Links.Add(route.Links.Items[i]);
            return raw != null;
        }
    }
}
