//! A Lua state with nothing in it that reaches outside, or that differs from run to run.

use std::cell::RefCell;
use std::rc::Rc;

use mlua::chunk::{ChunkMode, Compiler};
use mlua::{Function, Lua, LuaOptions, StdLib, Table, Value};

use super::api;
use super::meter::{Meter, Trip};
use super::raw::{Engine, native, protected};
use crate::pack::Limits;

/// Every global that a script can see.
pub(super) const GLOBALS: [&str; 45] = [
    "assert",
    "bit32",
    "blend",
    "brain",
    "budget",
    "direction",
    "distance",
    "dither",
    "dot",
    "error",
    "getmetatable",
    "host",
    "ipairs",
    "length",
    "lerp",
    "math",
    "next",
    "pairs",
    "param",
    "pcall",
    "perpendicular",
    "print",
    "priority",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "recipe",
    "require",
    "rotate",
    "select",
    "setmetatable",
    "string",
    "table",
    "tonumber",
    "tostring",
    "truncate",
    "type",
    "typeof",
    "unpack",
    "utf8",
    "vec",
    "vector",
    "world",
    "xpcall",
];

/// Lines kept of what files print as they load.
const MOST_PRINTED: usize = 16;

/// Goes before a script's first line. Luau compiles these inline only under their own names.
const ALIASES: &str = "local dot, length = vector.dot, vector.magnitude; ";

pub(super) struct Sandbox {
    pub engine: Engine,
    /// What the prelude returned.
    pub helpers: Table,
    pub printed: Rc<RefCell<Vec<String>>>,
}

impl Sandbox {
    /// The globals stay open for more, until [`seal`](Self::seal).
    pub fn new(limits: &Limits) -> mlua::Result<Self> {
        let libraries =
            StdLib::TABLE | StdLib::STRING | StdLib::UTF8 | StdLib::BIT | StdLib::MATH | StdLib::VECTOR;
        let meter = Rc::new(Meter::new(limits.clone()));
        let engine = Engine::new(Lua::new_with(libraries, LuaOptions::new())?, meter.clone())?;
        let lua = &engine.lua;
        lua.set_compiler(
            Compiler::new()
                .set_optimization_level(2)
                .set_debug_level(2)
                .set_type_info_level(1)
                .set_vector_ctor("vec")
                .set_mutable_globals(["world"])
                .set_disabled_builtins(["math.lerp", "vector.lerp", "tostring", "setmetatable"]),
        );
        let printed = Rc::default();
        meter.start();
        let prelude = lua.load(include_str!("prelude.luau")).set_name("=prelude").set_mode(ChunkMode::Text);
        let helpers: Table = prelude.call(prelude_natives(lua, &meter, &printed)?)?;

        let globals = lua.globals();
        helpers
            .get::<Table>("globals")?
            .for_each(|name: Value, value: Value| globals.raw_set(name, value))?;
        helpers.get::<Table>("library")?.for_each(|name: Value, replacements: Table| {
            let library: Table = globals.raw_get(name)?;
            replacements.for_each(|name: Value, value: Value| library.raw_set(name, value))
        })?;
        let math: Table = globals.raw_get("math")?;
        math.raw_set("random", native(lua, api::random)?)?;
        math.raw_set("randomseed", Value::Nil)?;
        for (name, _) in globals.pairs::<String, Value>().collect::<mlua::Result<Vec<_>>>()? {
            if !GLOBALS.contains(&name.as_str()) {
                globals.raw_set(name, Value::Nil)?;
            }
        }
        Ok(Self { engine, helpers, printed })
    }

    /// Freezes the globals and all that they hold.
    pub fn seal(&self) -> mlua::Result<()> {
        let (lua, meter) = (&self.engine.lua, self.engine.meter().clone());
        let globals = lua.globals();
        let note_unknown = lua.create_function(move |lua, (_, name): (Value, Value)| {
            let name = name.as_string().map(|name| name.to_string_lossy()).unwrap_or_default();
            if let Some(read) = meter.unknown_in_file.borrow_mut().as_mut().filter(|read| read.len() < 16) {
                protected::<()>(lua, (), |stack| {
                    read.extend(stack.script_frame().map(|at| (name.clone(), at)))
                })?;
            }
            meter.unknown_global.replace(name);
            Ok(())
        })?;
        globals.set_metatable(Some(locked(lua, "globals", [("__index", note_unknown)])?))?;
        globals.for_each(|_: Value, value: Value| {
            value.as_table().inspect(|library| library.set_readonly(true));
            Ok(())
        })?;
        let metatables = [lua.type_metatable::<mlua::LuaString>(), lua.type_metatable::<mlua::Vector>()];
        metatables.iter().flatten().for_each(|metatable| metatable.set_readonly(true));
        globals.set_readonly(true);
        globals.set_safeenv(true);
        lua.set_memory_limit(self.engine.meter().limits.script_memory.max(1)).map(drop)
    }
}

/// Compiles a script, which gets globals of its own on top of the shared ones.
pub(super) fn compile(lua: &Lua, name: &str, text: &str) -> mlua::Result<(Function, Table)> {
    let environment = lua.create_table()?;
    environment.set_metatable(Some(lua.create_table_from([("__index", lua.globals())])?))?;
    environment.set_safeenv(true);
    let shebang = if text.starts_with("#!") { "--" } else { "" };
    let chunk =
        lua.load(format!("{ALIASES}{shebang}{text}")).set_name(format!("@{name}")).set_mode(ChunkMode::Text);
    Ok((chunk.set_environment(environment.clone()).into_function()?, environment))
}

/// A metatable that scripts see only as `name`.
pub(super) fn locked<const N: usize>(
    lua: &Lua,
    name: &str,
    methods: [(&str, Function); N],
) -> mlua::Result<Table> {
    let metatable = lua.create_table_from(methods)?;
    metatable.raw_set("__metatable", name)?;
    metatable.set_readonly(true);
    Ok(metatable)
}

fn prelude_natives(lua: &Lua, meter: &Rc<Meter>, printed: &Rc<RefCell<Vec<String>>>) -> mlua::Result<Table> {
    let (charged, tripped, printed) = (meter.clone(), meter.clone(), printed.clone());
    let charge = move |_: &Lua, work: f64| {
        charged.charge(work as usize);
        Ok(())
    };
    let out_of_memory = move |_: &Lua, ()| {
        tripped.trip(Trip::Memory);
        Ok(())
    };
    let print_while_loading = move |_: &Lua, text: mlua::LuaString| {
        let mut printed = printed.borrow_mut();
        if printed.len() < MOST_PRINTED {
            printed.push(api::printable(&text.as_bytes()));
        }
        Ok(())
    };
    let natives = lua.create_table_from([
        ("charge", lua.create_function(charge)?),
        ("out_of_memory", lua.create_function(out_of_memory)?),
        ("record_keys", native(lua, api::record_keys)?),
        ("print", lua.create_function(print_while_loading)?),
        ("agent_id", lua.create_function(agent_id)?),
    ])?;
    lua.set_named_registry_value("natives", &natives)?;
    Ok(natives)
}

/// From now on, `print` belongs to the agent that calls it.
pub(super) fn finish_loading(lua: &Lua) -> mlua::Result<()> {
    lua.named_registry_value::<Table>("natives")?.raw_set("print", native(lua, api::print)?)
}

fn agent_id(_: &Lua, value: Value) -> mlua::Result<Value> {
    let is_agent = |table: &&Table| {
        table
            .metatable()
            .is_some_and(|meta| meta.raw_get("__metatable").is_ok_and(|name: String| name == "agent"))
    };
    value.as_table().filter(is_agent).map_or(Ok(Value::Nil), |agent| agent.raw_get("id"))
}
