// Saves and rollback.
#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Runtime.InteropServices;

namespace Moonsteer
{
    /// <summary>What a save holds, kept in memory.</summary>
    public sealed class Snapshot : IDisposable
    {
        internal readonly SnapshotHandle Handle;

        internal Snapshot(SnapshotHandle handle) { Handle = handle; }

        public ulong Steps()
        {
            Native.SnapshotSteps(Handle, out var answer).Check();
            return answer;
        }

        public void Dispose() => Handle.Dispose();
    }

    public sealed unsafe partial class Simulation
    {
        /// <summary>Two games in lockstep have desynced if theirs differ.</summary>
        public ulong Hash()
        {
            Native.Hash(handle, out var answer).Check();
            return answer;
        }

        public byte[] Save()
        {
            Native.Save(handle, out var answer).Check();
            var save = new byte[answer.Count];
            Marshal.Copy((IntPtr)answer.Items, save, 0, save.Length);
            return save;
        }

        public void SaveTo(string path)
        {
            using (var scratch = Scratch.Begin()) Native.SaveTo(handle, scratch.Text(path)).Check();
        }

        public void Load(byte[] save)
        {
            using (var scratch = Scratch.Begin()) Native.Load(handle, scratch.Bytes(save)).Check();
        }

        public Snapshot Snapshot()
        {
            Native.Snapshot(handle, out var answer).Check();
            return new Snapshot(answer);
        }

        public void Restore(Snapshot snapshot) => Native.Restore(handle, snapshot.Handle).Check();
    }
}
