// What the ground is made of. A field that is left null has its default.
#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System.Collections.Generic;

namespace Moonsteer
{
    /// <summary>A grid of free and blocked cells.</summary>
    public sealed unsafe class Map
    {
        public int Columns;
        /// <summary>Row by row, from row 0.</summary>
        public IReadOnlyList<bool> Blocked;
        public Vec3 Origin;
        /// <summary>The side of a cell in metres.</summary>
        public float? Cell;

        internal RawMap ToRaw(Scratch scratch) => new RawMap
        {
            Columns = Columns,
            Blocked = scratch.Flags(Blocked),
            Origin = Origin,
            Cell = scratch.Optional(Cell),
        };
    }

    /// <summary>The triangles of a game's level.</summary>
    public sealed unsafe class Level
    {
        /// <summary>An OBJ, glTF or GLB file, in place of vertices and triangles.</summary>
        public string File;
        public IReadOnlyList<Vec3> Vertices;
        /// <summary>Three indices for each.</summary>
        public IReadOnlyList<int> Triangles;
        public Up Up;
        public float? Scale;
        public float? Climb;
        public float? Slope;
        public float? Headroom;
        public bool Baked;
        /// <summary>The only node or object of the file to read.</summary>
        public string Node;

        internal RawLevel ToRaw(Scratch scratch) => new RawLevel
        {
            File = scratch.Text(File),
            Vertices = scratch.Points(Vertices),
            Triangles = scratch.Indices(Triangles),
            Up = Up,
            Scale = scratch.Optional(Scale),
            Climb = scratch.Optional(Climb),
            Slope = scratch.Optional(Slope),
            Headroom = scratch.Optional(Headroom),
            Baked = Baked,
            Node = scratch.Text(Node),
        };
    }

    /// <summary>Something solid that stands still.</summary>
    public unsafe struct Obstacle
    {
        public ObstacleKind Kind;
        public Vec3 Centre;
        public float Radius;
        public Vec3 From;
        public Vec3 To;
        public IReadOnlyList<Vec3> Points;

        public static Obstacle Circle(Vec3 centre, float radius) =>
            new Obstacle { Kind = ObstacleKind.Circle, Centre = centre, Radius = radius };

        public static Obstacle Wall(Vec3 from, Vec3 to) => new Obstacle { Kind = ObstacleKind.Wall, From = from, To = to };

        public static Obstacle Polygon(IReadOnlyList<Vec3> points) =>
            new Obstacle { Kind = ObstacleKind.Polygon, Points = points };

        internal static Obstacle Read(RawObstacle raw)
        {
            if (raw.Kind == ObstacleKind.Circle) return Circle(raw.Centre, raw.Radius);
            if (raw.Kind == ObstacleKind.Wall) return Wall(raw.From, raw.To);
            var points = new Vec3[raw.Points.Count];
            for (var i = 0; i < points.Length; i++) points[i] = raw.Points.Items[i];
            return Polygon(points);
        }

        internal RawObstacle ToRaw(Scratch scratch) => new RawObstacle
        {
            Kind = Kind,
            Centre = Centre,
            Radius = Radius,
            From = From,
            To = To,
            Points = scratch.Points(Points),
        };
    }

    /// <summary>Makes an obstacle a gate, or puts it on only some floors.</summary>
    public unsafe struct ObstacleOptions
    {
        public IReadOnlyList<string> LetsThrough;
        public Heights? Heights;

        internal RawObstacleOptions ToRaw(Scratch scratch) => new RawObstacleOptions
        {
            LetsThrough = scratch.Names(LetsThrough),
            Heights = scratch.Optional(Heights),
        };
    }

    /// <summary>Ground that is dearer or cheaper to cross.</summary>
    public sealed unsafe class Region
    {
        public string Name;
        public IReadOnlyList<Vec3> Points;
        public float? Cost;
        public float? Speed;
        public Heights? Heights;

        internal RawRegion ToRaw(Scratch scratch) => new RawRegion
        {
            Name = scratch.Text(Name),
            Points = scratch.Points(Points),
            Cost = scratch.Optional(Cost),
            Speed = scratch.Optional(Speed),
            Heights = scratch.Optional(Heights),
        };
    }

    /// <summary>A jump, a ladder or a teleport.</summary>
    public sealed unsafe class Link
    {
        public string Name;
        public Vec3 From;
        public Vec3 To;
        public bool BothWays;
        public float? Seconds;
        public IReadOnlyList<string> Only;

        internal RawLink ToRaw(Scratch scratch) => new RawLink
        {
            Name = scratch.Text(Name),
            From = From,
            To = To,
            BothWays = BothWays,
            Seconds = scratch.Optional(Seconds),
            Only = scratch.Names(Only),
        };
    }

    /// <summary>A line for agents to follow.</summary>
    public sealed unsafe class SteeringPath
    {
        public IReadOnlyList<Vec3> Points;
        public bool Looped;
        public bool Smooth;
        public float? Radius;

        internal RawPath ToRaw(Scratch scratch) => new RawPath
        {
            Points = scratch.Points(Points),
            Looped = Looped,
            Smooth = Smooth,
            Radius = scratch.Optional(Radius),
        };
    }

    /// <summary>A current or a wind.</summary>
    public sealed unsafe class FlowField
    {
        public Vec3 Origin;
        public float Cell;
        public int Columns;
        public IReadOnlyList<Vec3> Vectors;

        internal RawFlowField ToRaw(Scratch scratch) => new RawFlowField
        {
            Origin = Origin,
            Cell = Cell,
            Columns = Columns,
            Vectors = scratch.Points(Vectors),
        };
    }
}
