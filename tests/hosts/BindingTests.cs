// The C# binding, under Mono and .NET. Its argument is the file of pinned hashes.
#if NETCOREAPP
#nullable disable
#endif
using System;
using System.Collections.Generic;
using System.Linq;
using System.Text;
using Moonsteer;

static class BindingTests
{
    const string Brain = @"return brain {
      think = function(me)
        me:emit('hit', { damage = host.twice(3), from = me, at = { vec(1, 2), 'hé' } })
        if me.memory.fail then host.twice('x') end
      end,
      steer = { 'east' },
    }";

    static void Expect<T>(T found, T wanted)
    {
        if (!Equals(found, wanted)) throw new Exception($"found {found}, wanted {wanted}");
    }

    static T Thrown<T>(Action action) where T : Exception
    {
        try { action(); } catch (T error) { return error; }
        throw new Exception($"no {typeof(T)} was thrown");
    }

    static Dictionary<string, byte[]> Pack(string brain) => new Dictionary<string, byte[]>
    {
        ["behaviours/striker.ron"] = Encoding.UTF8.GetBytes("(script: \"striker\")"),
        ["scripts/brains/striker.lua"] = Encoding.UTF8.GetBytes(brain),
    };

    static Simulation Arena() => Simulation.Builder()
        .PackFromMemory("mod", Pack(Brain))
        .Function("twice", values => 2 * (values[0].Number ?? throw new Exception("not a number")))
        .Recipe("east", Value.Record(new Dictionary<string, Value> { ["pace"] = 2 }),
            it => new Desire(new Vec3((float)it.Param("pace").Number, 0)))
        .Map(new Map { Columns = 3, Blocked = new[] { false, true, false, false, false, false }, Cell = 10 })
        .Build();

    static void ASceneHasItsPinnedHashAcrossASaveAndARollback(string pinned)
    {
        using (var sim = Simulation.Builder().Scene("seek").NativeCode(false).Build())
        {
            for (var step = 0; step < 10; step++) sim.Step();
            var save = sim.Save();
            using (var snapshot = sim.Snapshot())
            {
                sim.Step();
                sim.Restore(snapshot);
                Expect(sim.Steps(), snapshot.Steps());
            }
            sim.Step();
            sim.Load(save);
            while (sim.Steps() < 420) sim.Step();
            Expect(pinned.Contains($"\nseek {sim.Hash():x16}"), true);
        }
    }

    static void EventsValuesAndCallbacksCross()
    {
        using (var sim = Arena())
        {
            var events = new List<Event>();
            var id = sim.SpawnWith(new Spawn { Behaviour = "striker", Position = new Vec3(5, 15), UserData = ulong.MaxValue });
            GC.Collect();
            GC.WaitForPendingFinalizers();
            for (var step = 0; step < 60; step++) sim.Step();
            sim.DrainEvents(events);
            Value hit = events[0].Value, kept = hit.Copy();
            Expect((events[0].Name, hit["damage"].Number, hit["from"].Agent), ("hit", (double?)6, (AgentId?)id));
            Expect((Math.Round(sim.Agent(id).Velocity.X, 2), sim.Agent(id).UserData), (2.0, ulong.MaxValue));

            sim.SetMemory(id, "fail", hit);
            for (var step = 0; step < 30; step++) sim.Step();
            sim.DrainEvents(events);
            Expect(events.Single(it => it.Kind == EventKind.ScriptError).Diagnostics[0].Message.Contains("not a number"), true);
            Thrown<InvalidOperationException>(() => _ = hit["damage"]);
            Expect((kept["at"][1].Text, sim.Agent(id).Memory("fail")["at"][0].Vector), ("hé", (Vec3?)new Vec3(1, 2)));
        }
    }

    static void TheGroundCanBeShapedAndAsked()
    {
        using (var sim = Arena())
        {
            Vec3 start = sim.MapMiddleOf(0, 0), goal = sim.MapMiddleOf(2, 0);
            var route = new Route();
            Expect((sim.Cast(start, goal)?.Distance, sim.FindRoute(start, goal, 0.3f, route)), ((float?)5, true));
            Expect((route.Corners.Last(), route.Length > 20), (goal, true));
            sim.SetCell(1, 0, false);
            var gate = sim.PutObstacle(7, Obstacle.Circle(new Vec3(15, 5), 2), new ObstacleOptions { LetsThrough = new[] { "ghost" } });
            var ghost = sim.SpawnWith(new Spawn { Behaviour = "traveller", Position = start, Target = goal });
            sim.SetTag(ghost, "ghost", true);
            Expect((sim.Obstacle(gate).Radius, sim.Cast(start, goal)?.Distance, sim.Agent(ghost).Cast(goal)), (2f, (float?)8, (Hit?)null));
            sim.AddRegion(new Region { Name = "bog", Points = new[] { start, new Vec3(9, 5), new Vec3(5, 9) }, Cost = 3 });
            for (var step = 0; step < 3; step++) sim.Step();
            Expect((sim.RegionAt(new Vec3(6, 6)), sim.Agent(ghost).Order()), ("bog", OrderKind.Following));
            Expect(new Vec3(1, 2, 3).ToGame(Axes.YUpLeftHanded), new Vec3(1, 3, 2));
        }
    }

    static void ACrowdIsReadInOneCall()
    {
        using (var sim = Simulation.Builder().Build())
        {
            var (deer, wolf) = (sim.Spawn("deer", new Vec3(0, 0)), sim.Spawn("wolf", new Vec3(3, 0)));
            sim.SetUserData(deer, 7);
            sim.AddPath("lane", new SteeringPath { Points = new[] { new Vec3(0, 0), new Vec3(1, 0) } });
            sim.Advance(0.25);
            var (all, near) = (new List<Summary>(), new List<AgentId>());
            sim.Summaries(all);
            Expect((all[0].Pose.Id, all[0].State, all[0].UserData, all[0].Velocity.Length() > 0), (deer, "run", 7UL, true));
            sim.AgentsNearWithTag(new Vec3(0, 0), 9, "wolf", near);
            Expect(near.Single(), wolf);
        }
    }

    static void VectorsHaveArithmetic()
    {
        Expect(-(2 * new Vec3(1, 2, 3) - new Vec3(0, 2) + new Vec3(2, 0)) / 2, new Vec3(-2, -1, -3));
        Expect(Vec3.Distance(new Vec3(1, 1), new Vec3(4, 5)), 5f);
#if NETCOREAPP
        System.Numerics.Vector3 theirs = new Vec3(1, 2, 3);
        Expect<Vec3>(theirs * 2, new Vec3(2, 4, 6));
        var implicitUsings = new[] { "", ".Collections.Generic", ".IO", ".Linq", ".Net.Http", ".Threading", ".Threading.Tasks" };
        var ours = typeof(Vec3).Assembly.GetExportedTypes().Where(type => type.Namespace == "Moonsteer");
        var names = ours.SelectMany(type => implicitUsings.Select(space => $"System{space}.{type.Name}"));
        Expect(names.FirstOrDefault(name => Type.GetType(name)?.IsPublic == true), null);
#endif
    }

    static void MistakesAreExceptions()
    {
        var sim = Arena();
        Expect(Thrown<MoonsteerException>(() => sim.Despawn(new AgentId(9))).Status, Status.NoSuchAgent);
        Expect(Thrown<MoonsteerException>(() => sim.Spawn(null, new Vec3())).Status, Status.BadArgument);
        Thrown<ArgumentException>(() => sim.Spawn("deer\0x", new Vec3()));
        var fault = Thrown<MoonsteerException>(() => sim.SetPack("mod", Pack("\nreturn brain {{{ end"))).Diagnostics[0];
        Expect((fault.File, fault.Line), ("<mod>/scripts/brains/striker.lua", 2));
        var limits = Limits.Default();
        limits.Agents = 0;
        Thrown<MoonsteerException>(() => Simulation.Builder().Limits(limits).Build().Spawn("deer", new Vec3()));
        sim.Dispose();
        Thrown<ObjectDisposedException>(sim.Step);
    }

    static void AFrameAllocatesNothing()
    {
        using (var sim = Arena())
        {
            var (events, poses, near) = (new List<Event>(), new List<Pose>(), new List<AgentId>());
            var (route, explanation, telemetry) = (new Route(), new Explanation(), new Telemetry());
            Vec3 start = new Vec3(5, 5), goal = new Vec3(25, 5);
            var striker = sim.Spawn("striker", new Vec3(5, 15));
            var traveller = sim.Spawn("traveller", start);
            var door = sim.AddObstacle(Obstacle.Circle(goal, 0));
            sim.Explain(striker);
            var damage = 0.0;
            Action frame = () =>
            {
                sim.SetMotion(traveller, start.ToSim(Axes.ZUp), new Vec3());
                sim.SetTarget(traveller, goal);
                sim.SetMemory(striker, "mood", "cross");
                sim.Send(striker, "poke", 3);
                sim.MoveObstacle(door, Obstacle.Circle(new Vec3(25, 18), 1));
                sim.Despawn(sim.SpawnWith(new Spawn { Behaviour = "deer", Position = start, SpeedScale = 2 }));
                sim.Advance(0.5);
                sim.DrainEvents(events);
                foreach (var it in events) damage += it.Value["damage"].Number ?? 0;
                sim.Poses(poses);
                foreach (var pose in poses) sim.Agent(pose.Id).Order(route);
                sim.Agent(striker).Memory("mood");
                sim.AgentsNear(start, 50, near);
                sim.Cast(start, goal);
                sim.FindRoute(start, goal, 0.3f, route);
                sim.Explanation(explanation);
                sim.Telemetry(telemetry);
                sim.Hash();
            };
            for (var warmUp = 0; warmUp < 30; warmUp++) frame();
            var before = GC.GetAllocatedBytesForCurrentThread();
            for (var count = 0; count < 200; count++) frame();
            Expect(GC.GetAllocatedBytesForCurrentThread() - before, 0);
            Expect((damage > 1000, poses.Count, near.Count, explanation.Entries[0].Label), (true, 2, 2, "east"));
            sim.Save();
            Expect(GC.GetAllocatedBytesForCurrentThread() > before, true);
        }
    }

    static void Main(string[] arguments)
    {
        ASceneHasItsPinnedHashAcrossASaveAndARollback(System.IO.File.ReadAllText(arguments[0]));
        EventsValuesAndCallbacksCross();
        TheGroundCanBeShapedAndAsked();
        ACrowdIsReadInOneCall();
        VectorsHaveArithmetic();
        MistakesAreExceptions();
        AFrameAllocatesNothing();
        Console.WriteLine("the C# binding passed");
    }
}
