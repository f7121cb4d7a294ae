use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use mlua::{Function, IntoLua, Lua, Value as LuaValue};

use super::api::{self, Api};
use super::definitions::Catalogue;
use super::failure::{Failure, Scripts};
use super::host::Host;
use super::layout::Sheet;
use super::modules::Modules;
use super::output::Output;
use super::program::Program;
use super::raw::{Engine, Ref, Stack, error_handler, protected};
use super::reader::read_scripts;
use super::sandbox::{Sandbox, finish_loading};
use super::session::{Query, Session, World};
use super::views::{BODY_FIELDS, Templates, Views};
use crate::crowd::Value;
use crate::pack::{Diagnostics, Limits};

/// Where `me`'s own numbers are in its sheet, after those that every agent has.
pub(super) mod me_field {
    pub const MASS: usize = 6;
    pub const MAX_FORCE: usize = 7;
    pub const RESPONSE_TIME: usize = 8;
    pub const MAX_SPEED: usize = 9;
    pub const SOLID: usize = 10;
    pub const AVOID_HORIZON: usize = 11;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pass {
    Think,
    Steer,
    /// Calls every function once, for `check`.
    Trial,
}

/// One thread's copy of the scripts. It holds nothing of the simulation between batches.
pub(crate) struct Vm {
    pub(super) me: Sheet<12>,
    pub(super) views: RefCell<Views>,
    pub(super) query: RefCell<Query>,
    pub(super) functions: Vec<Ref>,
    /// One for each of the program's param tables.
    pub(super) tables: Vec<Ref>,
    pub(super) api: Api,
    pub(super) modules: Rc<Modules>,
    /// What files printed as they loaded.
    pub(super) printed: Vec<String>,
    handler: Ref,
    pub(super) own: Ref,
    world: Ref,
    /// The step that `world` shows.
    shown: Cell<Option<u64>>,
    pub(super) engine: Engine,
}

fn keep(lua: &Lua, value: impl IntoLua) -> mlua::Result<Ref> {
    let mut kept = None;
    protected::<LuaValue>(lua, value, |stack| kept = Some(stack.keep(1)))?;
    kept.ok_or_else(|| mlua::Error::runtime("a value could not be kept"))
}

impl Vm {
    /// Runs the scripts. The VM is ready once it has been given a [program](Self::install).
    pub(super) fn load(
        scripts: &Scripts,
        host: &Host,
        limits: &Limits,
        found: &mut Diagnostics,
    ) -> mlua::Result<(Self, Catalogue)> {
        let sandbox = Sandbox::new(limits)?;
        let lua = &sandbox.engine.lua;
        let api = Api::install(&sandbox, host)?;
        let modules = Modules::install(&sandbox, scripts.clone())?;
        let [agent, gone, point, path, me] = api::templates(lua, &api)?.map(|template| keep(lua, template));
        let templates = Templates { agent: agent?, gone: gone?, point: point?, path: path? };
        let (template, mut sheet) = (me?, None);
        let fields = [
            &BODY_FIELDS[..],
            &[c"mass", c"max_force", c"response_time", c"max_speed", c"solid", c"avoid_horizon"],
        ]
        .concat();
        let fields: [&CStr; 12] = std::array::from_fn(|index| fields[index]);
        protected::<()>(lua, (), |stack| sheet = Some(Sheet::new(stack, template, fields)))?;
        let me = sheet.ok_or_else(|| mlua::Error::runtime("`me` could not be made"))?;
        let (handler, own, world) =
            (keep(lua, error_handler(lua)?)?, keep(lua, &api.own)?, keep(lua, &api.world)?);
        sandbox.seal()?;

        let (catalogue, functions) = read_scripts(lua, &modules, host, limits, found);
        modules.finish();
        finish_loading(lua)?;
        let vm = Self {
            me,
            views: Views::new(&templates).into(),
            query: Default::default(),
            functions: functions
                .iter()
                .map(|function: &Function| keep(lua, function))
                .collect::<Result<_, _>>()?,
            tables: Vec::new(),
            api,
            modules,
            printed: sandbox.printed.take(),
            handler,
            own,
            world,
            shown: None.into(),
            engine: sandbox.engine,
        };
        Ok((vm, catalogue))
    }

    pub(super) fn install(&mut self, program: &Program) -> mlua::Result<()> {
        let lua = &self.engine.lua;
        for table in &program.tables {
            let params = lua.create_table_with_capacity(0, table.params.len())?;
            for param in &table.params {
                let value = match &param.value {
                    Value::Number(number) => LuaValue::Number(*number),
                    Value::Bool(flag) => LuaValue::Boolean(*flag),
                    Value::Text(text) => text.into_lua(lua)?,
                    Value::Vector(v) => LuaValue::Vector(mlua::Vector::new(v.x, v.y, v.z)),
                    Value::Agent(_) | Value::List(_) => LuaValue::Nil,
                };
                params.raw_set(param.name.as_str(), value)?;
            }
            params.set_metatable(Some(self.api.params_metatable.clone()))?;
            params.set_readonly(true);
            self.tables.push(keep(lua, params)?);
        }
        lua.gc_collect()
    }

    /// A VM like the one that `program` came from, as it was when new.
    pub fn fresh(program: &Arc<Program>, limits: &Limits) -> Option<Self> {
        let mut found = Diagnostics::default();
        let (mut vm, _) = Self::load(&program.scripts, &program.host, limits, &mut found).ok()?;
        (found.is_empty() && vm.functions.len() == program.functions && vm.install(program).is_ok())
            .then_some(vm)
    }

    /// The clock, the space or the bounds may have changed without a step.
    pub fn forget_world(&self) {
        self.shown.set(None);
    }

    /// Takes the agents at `ranks` through one pass.
    pub fn run(&mut self, pass: Pass, world: World, ranks: Range<u32>, output: &mut Output) {
        output.clear();
        if ranks.is_empty() {
            return;
        }
        self.views.get_mut().fit(world.senses.bodies.len());
        let stream = world.seed.branch(world.step).branch(pass as u64);
        let mut session = Session::new(world, self, output, stream, ranks.start);
        session.is_trial = pass == Pass::Trial;
        let result = self.engine.enter(&session, |stack| {
            stack.reserve(64);
            if self.shown.replace(Some(world.step)) != Some(world.step) {
                self.show_world(stack, &world);
            }
            stack.push_ref(self.handler);
            match pass {
                Pass::Think => session.think_all(stack, ranks),
                Pass::Steer => session.steer_all(stack, ranks),
                Pass::Trial => session.try_all(stack, ranks),
            }
            stack.set_top(0);
        });
        let mut output = session.output.borrow_mut();
        (output.queries, output.neighbours) = session.found.get();
        drop(output);
        // Outside a script's own call, only memory can run out.
        if result.is_err() {
            self.forget_world();
            session.fail(Failure::out_of_memory(self.engine.meter()));
        }
    }

    fn show_world(&self, stack: Stack, world: &World) {
        stack.push_ref(self.world);
        stack.set_frozen(false);
        stack.push_number(world.dt);
        stack.set_field(c"dt");
        stack.push_number(world.step as f64 * world.dt);
        stack.set_field(c"time");
        stack.push_text(world.terrain.space.name());
        stack.set_field(c"space");
        if let Some(bounds) = world.terrain.bounds {
            stack.push_table(0, 3);
            stack.push_vector(bounds.min);
            stack.set_field(c"min");
            stack.push_vector(bounds.max);
            stack.set_field(c"max");
            stack.push_text(bounds.edge.name());
            stack.set_field(c"edge");
            stack.set_frozen(true);
        } else {
            stack.push_nil();
        }
        stack.set_field(c"bounds");
        stack.set_frozen(true);
        stack.pop(1);
    }
}
