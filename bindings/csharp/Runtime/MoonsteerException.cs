#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Collections.Generic;

namespace Moonsteer
{
    /// <summary>Why a call was refused. The simulation is then as it was before.</summary>
    public sealed class MoonsteerException : Exception
    {
        public Status Status { get; }

        /// <summary>The faults in files, if that is why.</summary>
        public IReadOnlyList<Diagnostic> Diagnostics { get; }

        internal MoonsteerException(Status status, string message, Diagnostic[] diagnostics) : base(message)
        {
            Status = status;
            Diagnostics = diagnostics;
        }
    }

    /// <summary>Something wrong in a file. As a string it quotes the line.</summary>
    public sealed unsafe class Diagnostic
    {
        readonly string text;

        public string File { get; }

        /// <summary>Counts from 1. It is 0 when the fault is the whole file's.</summary>
        public int Line { get; }

        public string Message { get; }

        public bool IsWarning { get; }

        Diagnostic(RawDiagnostic raw)
        {
            text = Texts.Read(raw.Text);
            File = Texts.Read(raw.File);
            Line = raw.Line;
            Message = Texts.Read(raw.Message);
            IsWarning = raw.IsWarning;
        }

        internal static Diagnostic[] ReadAll(RawListDiagnostic raw)
        {
            var all = raw.Count == 0 ? Array.Empty<Diagnostic>() : new Diagnostic[raw.Count];
            for (var i = 0; i < all.Length; i++) all[i] = new Diagnostic(raw.Items[i]);
            return all;
        }

        public override string ToString() => text;
    }
}
