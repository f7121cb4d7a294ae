#if NETCOREAPP || NETSTANDARD2_1
#nullable disable
#endif
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Moonsteer
{
    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate byte* RawRecipeCallback(IntPtr context, IntPtr situation, Desire* desire);

    [UnmanagedFunctionPointer(CallingConvention.Cdecl)]
    internal unsafe delegate byte* RawFunctionCallback(IntPtr context, RawListValue* arguments, RawValue* result);

    /// <summary>Compilers that work ahead of time know this by its name alone.</summary>
    [AttributeUsage(AttributeTargets.Method)]
    internal sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type type) { }
    }

    /// <summary>Lets the library call one simulation's recipes and functions. No exception gets past it.</summary>
    internal sealed unsafe class Callbacks
    {
        public static readonly RawRecipeCallback Recipe = CallRecipe;
        public static readonly RawFunctionCallback Function = CallFunction;

        [ThreadStatic] static Stack<ValueStore> spareStores;

        /// <summary>The library holds weak handles, so a callback that uses its simulation does not keep it alive.</summary>
        readonly List<KeyValuePair<Delegate, GCHandle>> all = new List<KeyValuePair<Delegate, GCHandle>>();

        ~Callbacks()
        {
            foreach (var callback in all) callback.Value.Free();
        }

        public IntPtr Add(Delegate callback)
        {
            if (callback == null) throw new ArgumentNullException(nameof(callback));
            var handle = GCHandle.Alloc(callback, GCHandleType.Weak);
            all.Add(new KeyValuePair<Delegate, GCHandle>(callback, handle));
            return GCHandle.ToIntPtr(handle);
        }

        [MonoPInvokeCallback(typeof(RawRecipeCallback))]
        static byte* CallRecipe(IntPtr context, IntPtr situation, Desire* desire)
        {
            var outer = Situation.Current;
            try
            {
                Situation.Current = situation;
                var recipe = (Func<Situation, Desire?>)GCHandle.FromIntPtr(context).Target;
                *desire = recipe(default(Situation)) ?? default(Desire);
                return null;
            }
            catch (Exception error)
            {
                return Reason(error);
            }
            finally
            {
                Situation.Current = outer;
            }
        }

        [MonoPInvokeCallback(typeof(RawFunctionCallback))]
        static byte* CallFunction(IntPtr context, RawListValue* arguments, RawValue* result)
        {
            spareStores = spareStores ?? new Stack<ValueStore>();
            var store = spareStores.Count > 0 ? spareStores.Pop() : new ValueStore();
            try
            {
                var function = (Func<Value, Value>)GCHandle.FromIntPtr(context).Target;
                var answer = function(Value.ReadItems(ValueKind.List, *arguments, store));
                *result = answer.ToRaw(Scratch.ForAnswer(), null);
                return null;
            }
            catch (Exception error)
            {
                return Reason(error);
            }
            finally
            {
                store.Clear();
                spareStores.Push(store);
            }
        }

        static byte* Reason(Exception error) => Scratch.ForAnswer().Text($"{error.Message}".Replace('\0', ' '));
    }
}
