#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Collections.Generic;

namespace Moonsteer
{
    public partial struct Limits
    {
        public static Limits Default()
        {
            Native.DefaultLimits(out var limits).Check();
            return limits;
        }
    }

    /// <summary>Sets up one simulation. Building, checking and a scene that fails each use it up.</summary>
    public sealed unsafe class Builder
    {
        readonly BuilderHandle handle;
        readonly Callbacks callbacks = new Callbacks();

        internal Builder() { Native.BuilderNewChecked(Native.Interface, out handle).Check(); }

        /// <summary>Its files win over those of earlier packs.</summary>
        public Builder Pack(string folder)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.BuilderPack(handle, scratch.Text(folder)).Check();
                return this;
            }
        }

        public Builder PackFromMemory(string name, IReadOnlyDictionary<string, byte[]> files)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.BuilderPackFromMemory(handle, scratch.Text(name), scratch.Files(files)).Check();
                return this;
            }
        }

        /// <summary>A file, or the name of a built-in scene. It grants no power.</summary>
        public Builder Scene(string path)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.BuilderScene(handle, scratch.Text(path)).Check();
                return this;
            }
        }

        public Builder SceneFromMemory(string name, IReadOnlyDictionary<string, byte[]> files)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.BuilderSceneFromMemory(handle, scratch.Text(name), scratch.Files(files)).Check();
                return this;
            }
        }

        public Builder Set(string path, string value)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.BuilderSet(handle, scratch.Text(path), scratch.Text(value)).Check();
                return this;
            }
        }

        public Builder Watch(bool watch)
        {
            Native.BuilderWatch(handle, watch).Check();
            return this;
        }

        public Builder Seed(ulong seed)
        {
            Native.BuilderSeed(handle, seed).Check();
            return this;
        }

        public Builder Dt(double dt)
        {
            Native.BuilderDt(handle, dt).Check();
            return this;
        }

        public Builder Threads(int threads)
        {
            Native.BuilderThreads(handle, Native.Size(threads)).Check();
            return this;
        }

        public Builder Compile(bool compiles)
        {
            Native.BuilderCompile(handle, compiles).Check();
            return this;
        }

        public Builder NativeCode(bool isAllowed)
        {
            Native.BuilderNativeCode(handle, isAllowed).Check();
            return this;
        }

        public Builder Space(Space space)
        {
            Native.BuilderSpace(handle, space).Check();
            return this;
        }

        public Builder Bounds(Bounds bounds)
        {
            Native.BuilderBounds(handle, &bounds).Check();
            return this;
        }

        public Builder Map(Map map)
        {
            using (var scratch = Scratch.Begin())
            {
                var rawMap = map.ToRaw(scratch);
                Native.BuilderMap(handle, &rawMap).Check();
                return this;
            }
        }

        public Builder Level(Level level)
        {
            using (var scratch = Scratch.Begin())
            {
                var rawLevel = level.ToRaw(scratch);
                Native.BuilderLevel(handle, &rawLevel).Check();
                return this;
            }
        }

        public Builder Limits(Limits limits)
        {
            Native.BuilderLimits(handle, &limits).Check();
            return this;
        }

        public Builder Allow(Power power)
        {
            Native.BuilderAllow(handle, power).Check();
            return this;
        }

        public Builder Inspector(ushort port)
        {
            Native.BuilderInspector(handle, port).Check();
            return this;
        }

        /// <summary>
        /// Adds a recipe, whose <paramref name="defaults"/> are a record of params. It may run on any thread, and more
        /// than once in a step, so it should only read. Null abstains, and an exception is an error of that entry.
        /// </summary>
        public Builder Recipe(string name, Value defaults, Func<Situation, Desire?> recipe)
        {
            using (var scratch = Scratch.Begin())
            {
                var context = callbacks.Add(recipe);
                Native.BuilderRecipe(handle, scratch.Text(name), defaults.Write(scratch), Callbacks.Recipe, context).Check();
                return this;
            }
        }

        /// <summary>Adds <c>host.NAME(…)</c>, under a recipe's rules. It gets a list, which lasts for the call.</summary>
        public Builder Function(string name, Func<Value, Value> function)
        {
            using (var scratch = Scratch.Begin())
            {
                Native.BuilderFunction(handle, scratch.Text(name), Callbacks.Function, callbacks.Add(function)).Check();
                return this;
            }
        }

        /// <summary>Every error and warning in the packs.</summary>
        public IReadOnlyList<Diagnostic> Check()
        {
            Native.BuilderCheck(handle, out var answer).Check();
            GC.KeepAlive(callbacks);
            return Diagnostic.ReadAll(answer);
        }

        public Simulation Build()
        {
            Native.BuilderBuild(handle, out var answer).Check();
            return new Simulation(answer, callbacks);
        }
    }
}
