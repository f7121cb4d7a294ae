// Changes to the world.
#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System.Collections.Generic;

namespace Moonsteer
{
    public sealed unsafe partial class Simulation
    {
        public ObstacleId AddObstacle(Obstacle obstacle, ObstacleOptions options = default(ObstacleOptions))
        {
            using (var scratch = Scratch.Begin())
            {
                var rawObstacle = obstacle.ToRaw(scratch);
                var rawOptions = options.ToRaw(scratch);
                Native.AddObstacle(handle, &rawObstacle, &rawOptions, out var answer).Check();
                return answer;
            }
        }

        public ObstacleId PutObstacle(uint key, Obstacle obstacle, ObstacleOptions options = default(ObstacleOptions))
        {
            using (var scratch = Scratch.Begin())
            {
                var rawObstacle = obstacle.ToRaw(scratch);
                var rawOptions = options.ToRaw(scratch);
                Native.PutObstacle(handle, key, &rawObstacle, &rawOptions, out var answer).Check();
                return answer;
            }
        }

        public void MoveObstacle(ObstacleId id, Obstacle obstacle)
        {
            using (var scratch = Scratch.Begin())
            {
                var rawObstacle = obstacle.ToRaw(scratch);
                Native.MoveObstacle(handle, id, &rawObstacle).Check();
            }
        }

        public void RemoveObstacle(ObstacleId id) => Native.RemoveObstacle(handle, id).Check();

        public Obstacle Obstacle(ObstacleId id)
        {
            Native.Obstacle(handle, id, out var answer).Check();
            return Moonsteer.Obstacle.Read(answer);
        }

        public void Obstacles(List<ObstacleId> into)
        {
            Native.Obstacles(handle, out var answer).Check();
            into.Clear();
            for (var i = 0; i < answer.Count; i++) into.Add(answer.Items[i]);
        }

        public ObstacleId ObstacleNamed(string name)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.ObstacleNamed(handle, scratch.Text(name), out var answer).Check();
                return answer;
            }
        }

        public RegionId AddRegion(Region region)
        {
            using (var scratch = Scratch.Begin())
            {
                var rawRegion = region.ToRaw(scratch);
                Native.AddRegion(handle, &rawRegion, out var answer).Check();
                return answer;
            }
        }

        public void RemoveRegion(RegionId id) => Native.RemoveRegion(handle, id).Check();

        /// <summary>Their names.</summary>
        public void Regions(Dictionary<RegionId, string> into)
        {
            Native.Regions(handle, out var answer).Check();
            into.Clear();
            for (var i = 0; i < answer.Count; i++) into[answer.Items[i].Id] = Texts.Read(answer.Items[i].Name);
        }

        public LinkId AddLink(Link link)
        {
            using (var scratch = Scratch.Begin())
            {
                var rawLink = link.ToRaw(scratch);
                Native.AddLink(handle, &rawLink, out var answer).Check();
                return answer;
            }
        }

        public void RemoveLink(LinkId id) => Native.RemoveLink(handle, id).Check();

        /// <summary>Their names.</summary>
        public void Links(Dictionary<LinkId, string> into)
        {
            Native.Links(handle, out var answer).Check();
            into.Clear();
            for (var i = 0; i < answer.Count; i++) into[answer.Items[i].Id] = Texts.Read(answer.Items[i].Name);
        }

        /// <summary>Null removes it.</summary>
        public void SetLevel(Level level)
        {
            using (var scratch = Scratch.Begin())
            {
                var rawLevel = level == null ? default(RawLevel) : level.ToRaw(scratch);
                Native.SetLevel(handle, level == null ? null : &rawLevel).Check();
            }
        }

        public void SetCell(int column, int row, bool isBlocked) => Native.SetCell(handle, Native.Size(column), Native.Size(row), isBlocked).Check();

        public void AddPath(string name, SteeringPath path)
        {
            using (var scratch = Scratch.Begin())
            {
                var rawPath = path.ToRaw(scratch);
                Native.AddPath(handle, scratch.Text(name), &rawPath).Check();
            }
        }

        public void RemovePath(string name)
        {
            using (var scratch = Scratch.Begin()) Native.RemovePath(handle, scratch.Text(name)).Check();
        }

        public void AddField(string name, FlowField field)
        {
            using (var scratch = Scratch.Begin())
            {
                var rawField = field.ToRaw(scratch);
                Native.AddField(handle, scratch.Text(name), &rawField).Check();
            }
        }

        public void RemoveField(string name)
        {
            using (var scratch = Scratch.Begin()) Native.RemoveField(handle, scratch.Text(name)).Check();
        }

        public void SetVar(string key, Value value)
        {
            using (var scratch = Scratch.Begin()) Native.SetVar(handle, scratch.Text(key), value.Write(scratch)).Check();
        }
    }
}
