#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;

namespace Moonsteer
{
    /// <summary>Metres, with z up. <see cref="ToSim"/> and <see cref="ToGame"/> convert a game's own.</summary>
    public partial struct Vec3 : IEquatable<Vec3>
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

        public float Length() => (float)Math.Sqrt(Dot(this, this));

        public static float Dot(Vec3 a, Vec3 b) => a.X * b.X + a.Y * b.Y + a.Z * b.Z;

        public static float Distance(Vec3 a, Vec3 b) => (a - b).Length();

        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);

        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);

        public static Vec3 operator -(Vec3 vector) => vector * -1;

        public static Vec3 operator *(Vec3 vector, float factor) => new Vec3(vector.X * factor, vector.Y * factor, vector.Z * factor);

        public static Vec3 operator *(float factor, Vec3 vector) => vector * factor;

        public static Vec3 operator /(Vec3 vector, float divisor) => new Vec3(vector.X / divisor, vector.Y / divisor, vector.Z / divisor);

        public static bool operator ==(Vec3 a, Vec3 b) => a.X == b.X && a.Y == b.Y && a.Z == b.Z;

        public static bool operator !=(Vec3 a, Vec3 b) => !(a == b);

#if NETCOREAPP || NETSTANDARD2_1
        public static implicit operator Vec3(System.Numerics.Vector3 vector) => new Vec3(vector.X, vector.Y, vector.Z);

        public static implicit operator Vec3(System.Numerics.Vector2 vector) => new Vec3(vector.X, vector.Y);

        public static implicit operator System.Numerics.Vector3(Vec3 vector) => new System.Numerics.Vector3(vector.X, vector.Y, vector.Z);
#endif

        public bool Equals(Vec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);

        public override bool Equals(object other) => other is Vec3 && Equals((Vec3)other);

        public override int GetHashCode() => (X, Y, Z).GetHashCode();

        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");
    }
}
