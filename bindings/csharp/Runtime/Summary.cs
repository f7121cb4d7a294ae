#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
namespace Moonsteer
{
    /// <summary>What a game needs to draw and animate an agent.</summary>
    public unsafe struct Summary
    {
        public Pose Pose;
        public Vec3 Velocity;
        /// <summary>Its brain's innermost state, or null if it has no script.</summary>
        public string State;
        public ulong UserData;

        internal Summary(RawSummary raw)
        {
            Pose = raw.Pose;
            Velocity = raw.Velocity;
            State = Texts.Read(raw.State);
            UserData = raw.UserData;
        }
    }
}
