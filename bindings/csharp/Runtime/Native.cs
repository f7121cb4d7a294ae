// The C library, and the handles that it gives out.
#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Runtime.InteropServices;

namespace Moonsteer
{
    internal static unsafe partial class Native
    {
#if UNITY_IOS && !UNITY_EDITOR
        // iOS links the library into the program.
        const string Library = "__Internal";
#else
        const string Library = "moonsteer_c";
#endif

        [DllImport(Library, EntryPoint = "moonsteer_last_error", CallingConvention = CallingConvention.Cdecl)]
        static extern byte* LastError();

        public static void Check(this Status status)
        {
            if (status == Status.Ok) return;
            var message = Texts.Read(LastError());
            LastDiagnostics(out var diagnostics);
            throw new MoonsteerException(status, message, Diagnostic.ReadAll(diagnostics));
        }

        public static UIntPtr Size(int count) =>
            count >= 0 ? (UIntPtr)count : throw new ArgumentOutOfRangeException(nameof(count), "It cannot be negative.");

        public static AgentId? Optional(this AgentId id) => id.Bits == ulong.MaxValue ? (AgentId?)null : id;
    }

    internal abstract class Handle : SafeHandle
    {
        protected Handle() : base(IntPtr.Zero, true) { }

        public override bool IsInvalid => handle == IntPtr.Zero;
    }

    internal sealed class BuilderHandle : Handle
    {
        protected override bool ReleaseHandle() => Native.BuilderFree(handle) == Status.Ok;
    }

    internal sealed class SimulationHandle : Handle
    {
        /// <summary>Kept alive for as long as they can be called.</summary>
        public Callbacks Callbacks;

        protected override bool ReleaseHandle() => Native.Free(handle) == Status.Ok;
    }

    internal sealed class SnapshotHandle : Handle
    {
        protected override bool ReleaseHandle() => Native.SnapshotFree(handle) == Status.Ok;
    }
}
