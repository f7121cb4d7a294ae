#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace Moonsteer
{
    /// <summary>Holds one call's arguments outside the managed heap, until it is disposed.</summary>
    internal unsafe struct Scratch : IDisposable
    {
        [ThreadStatic] static List<IntPtr> argumentBlocks, answerBlocks;

        List<IntPtr> blocks;

        /// <summary>Earlier blocks belong to the call that this one is inside.</summary>
        int first;

        public static Scratch Begin()
        {
            argumentBlocks = argumentBlocks ?? new List<IntPtr>();
            return new Scratch { blocks = argumentBlocks, first = argumentBlocks.Count };
        }

        /// <summary>A callback's answer must outlast its return, so it is kept until this is next called.</summary>
        public static Scratch ForAnswer()
        {
            var scratch = new Scratch { blocks = answerBlocks = answerBlocks ?? new List<IntPtr>() };
            scratch.Dispose();
            return scratch;
        }

        public void Dispose()
        {
            for (var i = first; i < blocks.Count; i++) Marshal.FreeHGlobal(blocks[i]);
            blocks.RemoveRange(first, blocks.Count - first);
        }

        public void* Allocate(int count, int size)
        {
            var block = Marshal.AllocHGlobal(checked(count * size + 1));
            blocks.Add(block);
            return (void*)block;
        }

        public byte* Text(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("Text cannot have a zero in it.");
            var most = Encoding.UTF8.GetMaxByteCount(text.Length);
            var bytes = (byte*)Allocate(most, 1);
            fixed (char* characters = text) bytes[Encoding.UTF8.GetBytes(characters, text.Length, bytes, most)] = 0;
            return bytes;
        }

        public RawListU8 Bytes(byte[] all)
        {
            var items = (byte*)Allocate((all ?? throw new ArgumentNullException(nameof(all))).Length, 1);
            Marshal.Copy(all, 0, (IntPtr)items, all.Length);
            return new RawListU8 { Items = items, Count = all.Length };
        }

        public RawListFile Files(IReadOnlyDictionary<string, byte[]> files)
        {
            var items = (RawFile*)Allocate((files ?? throw new ArgumentNullException(nameof(files))).Count, sizeof(RawFile));
            var count = 0;
            foreach (var file in files) items[count++] = new RawFile { Path = Text(file.Key), Bytes = Bytes(file.Value) };
            return new RawListFile { Items = items, Count = count };
        }

        public RawListVec3 Points(IReadOnlyList<Vec3> all)
        {
            var count = all?.Count ?? 0;
            var items = (Vec3*)Allocate(count, sizeof(Vec3));
            for (var i = 0; i < count; i++) items[i] = all[i];
            return new RawListVec3 { Items = items, Count = count };
        }

        public RawListText Names(IReadOnlyList<string> all)
        {
            var count = all?.Count ?? 0;
            var items = (byte**)Allocate(count, sizeof(byte*));
            for (var i = 0; i < count; i++) items[i] = Text(all[i]);
            return new RawListText { Items = items, Count = count };
        }

        public RawListU32 Indices(IReadOnlyList<int> all)
        {
            var count = all?.Count ?? 0;
            var items = (uint*)Allocate(count, sizeof(uint));
            for (var i = 0; i < count; i++) items[i] = unchecked((uint)all[i]);
            return new RawListU32 { Items = items, Count = count };
        }

        public RawListU8 Flags(IReadOnlyList<bool> all)
        {
            var count = all?.Count ?? 0;
            var items = (byte*)Allocate(count, sizeof(byte));
            for (var i = 0; i < count; i++) items[i] = (byte)(all[i] ? 1 : 0);
            return new RawListU8 { Items = items, Count = count };
        }

        public float* Optional(float? value)
        {
            var copy = value.HasValue ? (float*)Allocate(1, sizeof(float)) : null;
            if (copy != null) *copy = value.Value;
            return copy;
        }

        public double* Optional(double? value)
        {
            var copy = value.HasValue ? (double*)Allocate(1, sizeof(double)) : null;
            if (copy != null) *copy = value.Value;
            return copy;
        }

        public Vec3* Optional(Vec3? value)
        {
            var copy = value.HasValue ? (Vec3*)Allocate(1, sizeof(Vec3)) : null;
            if (copy != null) *copy = value.Value;
            return copy;
        }

        public Heights* Optional(Heights? value)
        {
            var copy = value.HasValue ? (Heights*)Allocate(1, sizeof(Heights)) : null;
            if (copy != null) *copy = value.Value;
            return copy;
        }
    }
}
