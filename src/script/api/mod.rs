//! What scripts can call, and the tables that hold it.

mod agent;
mod effects;
mod records;
mod senses;
mod terrain;

use mlua::{Function, Lua, Table, Value};

pub(super) use self::effects::{print, printable, random};
pub(super) use self::records::keys as record_keys;
use super::host::Host;
use super::raw::{Stack, native};
use super::sandbox::{Sandbox, locked};
use super::session::Session;
use crate::pack::suggestion;

pub(super) struct Api {
    pub world: Table,
    pub own: Table,
    pub params_metatable: Table,
    memory: Table,
    /// Of `memory`, `own` and `vars`.
    records: [usize; 3],
}

impl Api {
    /// Adds `world` and `host` to the globals.
    pub fn install(sandbox: &Sandbox, host: &Host) -> mlua::Result<Self> {
        let lua = &sandbox.engine.lua;
        let record = locked(
            lua,
            "record",
            [
                ("__index", native(lua, records::read)?),
                ("__newindex", native(lua, records::write)?),
                ("__iter", sandbox.helpers.get("iterate")?),
            ],
        )?;
        let proxy = || {
            let proxy = lua.create_table()?;
            proxy
                .set_metatable(Some(record.clone()))
                .map(|()| proxy)
                .inspect(|proxy| proxy.set_readonly(true))
        };
        let (memory, own, vars) = (proxy()?, proxy()?, proxy()?);
        let records = [&memory, &own, &vars].map(|table| table.to_pointer().addr());

        let world = lua.create_table_with_capacity(0, 16)?;
        world.raw_set("vars", vars)?;
        world.raw_set("cast", native(lua, terrain::cast)?)?;
        world.raw_set("is_free", native(lua, terrain::is_free)?)?;
        world.raw_set("field", native(lua, terrain::field)?)?;
        world.set_metatable(Some(locked(lua, "world", [("__index", native(lua, terrain::missing)?)])?))?;
        lua.globals().raw_set("world", &world)?;

        let (functions, bind) = (lua.create_table()?, sandbox.helpers.get::<Function>("bind")?);
        for (index, (name, _)) in host.functions.iter().enumerate() {
            functions
                .raw_set(name.as_str(), bind.call::<Function>((native(lua, effects::call_host)?, index))?)?;
        }
        functions.set_metatable(Some(locked(lua, "host", [("__index", native(lua, effects::lack)?)])?))?;
        lua.globals().raw_set("host", functions)?;

        let params_metatable = locked(lua, "params", [("__index", native(lua, records::missing_param)?)])?;
        Ok(Self { world, own, params_metatable, memory, records })
    }
}

/// The constant parts of an agent, a gone agent, a point, a path and `me`.
pub(super) fn templates(lua: &Lua, api: &Api) -> mlua::Result<[Table; 5]> {
    let template = |room, metatable: Table, fields: Vec<(&str, Value)>| {
        let table = lua.create_table_with_capacity(0, room)?;
        fields.into_iter().try_for_each(|(name, value)| table.raw_set(name, value))?;
        table.set_metatable(Some(metatable)).map(|()| table)
    };
    macro_rules! methods {
        ($($name:literal => $function:path),*) => {
            vec![$(($name, Value::Function(native(lua, $function)?))),*]
        };
    }
    let has_tag = methods!("has_tag" => agent::has_tag);
    let alive = |alive| [has_tag.clone(), vec![("alive", Value::Boolean(alive))]].concat();
    let me = methods!(
        "neighbours" => senses::neighbours, "flock" => senses::flock, "nearest" => senses::nearest,
        "obstacles" => terrain::obstacles, "route" => terrain::route, "face" => effects::face,
        "emit" => effects::emit, "send" => effects::send, "draw_line" => effects::draw_line,
        "draw_circle" => effects::draw_circle, "draw_point" => effects::draw_point
    );
    let access = [("__index", native(lua, agent::read)?), ("__newindex", native(lua, agent::write)?)];
    Ok([
        template(8, locked(lua, "agent", access.clone())?, alive(true))?,
        template(4, locked(lua, "agent", [])?, alive(false))?,
        template(8, locked(lua, "point", [])?, [alive(true), vec![("radius", Value::Number(0.0))]].concat())?,
        template(
            8,
            locked(lua, "path", [])?,
            methods!("point" => terrain::path_point, "project" => terrain::project),
        )?,
        // Spare room keeps keys from colliding, and a method is found fastest when they do not.
        template(
            64,
            locked(lua, "agent", access)?,
            [me, alive(true), vec![("memory", Value::Table(api.memory.clone()))]].concat(),
        )?,
    ])
}

/// Checks that a method was called on `me`.
#[inline]
fn on_me(session: &Session, stack: Stack, method: &str) -> Result<(), String> {
    if stack.address(1) == session.vm.me.address {
        Ok(())
    } else {
        Err(format!("call this on `me`, with a colon: `me:{method}(…)`"))
    }
}

#[cold]
fn unknown<S: AsRef<str>>(what: &str, name: &str, known: impl IntoIterator<Item = S>) -> String {
    format!("{what} `{name}`; {}", suggestion(name, known))
}
