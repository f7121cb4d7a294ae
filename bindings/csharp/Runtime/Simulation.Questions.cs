// What a game may ask of the world. Several threads may ask at once.
#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System.Collections.Generic;

namespace Moonsteer
{
    public sealed unsafe partial class Simulation
    {
        public Hit? Cast(Vec3 from, Vec3 to, float padding = 0)
        {
            Native.Cast(handle, from, to, padding, out var answer).Check();
            return answer == null ? (Hit?)null : *answer;
        }

        public bool IsFree(Vec3 point, float radius)
        {
            Native.IsFree(handle, point, radius, out var answer).Check();
            return answer;
        }

        public Vec3? NearestFree(Vec3 point, float radius)
        {
            Native.NearestFree(handle, point, radius, out var answer).Check();
            return answer == null ? (Vec3?)null : *answer;
        }

        /// <summary>Whether there is one.</summary>
        public bool FindRoute(Vec3 from, Vec3 to, float radius, Route into)
        {
            Native.FindRoute(handle, from, to, radius, out var answer).Check();
            return Route.Read(answer, into);
        }

        public void AgentsNear(Vec3 point, float radius, List<AgentId> into)
        {
            Native.AgentsNear(handle, point, radius, out var answer).Check();
            into.Clear();
            for (var i = 0; i < answer.Count; i++) into.Add(answer.Items[i]);
        }

        public void AgentsNearWithTag(Vec3 point, float radius, string tag, List<AgentId> into)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.AgentsNearWithTag(handle, point, radius, scratch.Text(tag), out var answer).Check();
                into.Clear();
                for (var i = 0; i < answer.Count; i++) into.Add(answer.Items[i]);
            }
        }

        public string RegionAt(Vec3 point)
        {
            Native.RegionAt(handle, point, out var answer).Check();
            return Texts.Read(answer);
        }

        public Vec3? FieldAt(string name, Vec3 point)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.FieldAt(handle, scratch.Text(name), point, out var answer).Check();
                return answer == null ? (Vec3?)null : *answer;
            }
        }

        public Space Space()
        {
            Native.Space(handle, out var answer).Check();
            return answer;
        }

        public bool HasLevel()
        {
            Native.HasLevel(handle, out var answer).Check();
            return answer;
        }

        public MapSize MapSize()
        {
            Native.MapSize(handle, out var answer).Check();
            return answer;
        }

        public bool MapIsBlocked(int column, int row)
        {
            Native.MapIsBlocked(handle, Native.Size(column), Native.Size(row), out var answer).Check();
            return answer;
        }

        public Cell? MapCellAt(Vec3 point)
        {
            Native.MapCellAt(handle, point, out var answer).Check();
            return answer == null ? (Cell?)null : *answer;
        }

        public Vec3 MapMiddleOf(int column, int row)
        {
            Native.MapMiddleOf(handle, Native.Size(column), Native.Size(row), out var answer).Check();
            return answer;
        }

        public Value Var(string key)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.Var(handle, scratch.Text(key), out var answer).Check();
                return Value.Read(answer);
            }
        }

        public Value TeamValue(string team, string key)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.TeamValue(handle, scratch.Text(team), scratch.Text(key), out var answer).Check();
                return Value.Read(answer);
            }
        }
    }
}
