using System;

namespace Moonsteer
{
    /// <summary>Metres, with z up. <see cref="ToSim"/> and <see cref="ToGame"/> convert a game's own.</summary>
    public partial struct Vec3
    {
        public Vec3(float x, float y, float z = 0)
        {
            X = x;
            Y = y;
            Z = z;
        }

        /// <summary>From the game's coordinates.</summary>
        public Vec3 ToSim(Axes axes, float unitsPerMetre = 1)
        {
            Native.AxesToSim(axes, unitsPerMetre, this, out var converted).Check();
            return converted;
        }

        /// <summary>To the game's coordinates.</summary>
        public Vec3 ToGame(Axes axes, float unitsPerMetre = 1)
        {
            Native.AxesToGame(axes, unitsPerMetre, this, out var converted).Check();
            return converted;
        }

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}
