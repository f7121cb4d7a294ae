//! Sets a simulation up.

use std::mem::MaybeUninit;
use std::sync::Mutex;

use crate::boundary::arguments::{File, List, Text, chosen, required};
use crate::limits::Limits;
use crate::shapes::{Bounds, Level, Map, Space};
use crate::simulation::{Simulation, ask};
use crate::status::{Diagnostic, Fault, Outcome, Status, answer, attempt, lend_diagnostics};

/// Building, checking and a scene that fails each use it up. It must still be freed.
pub struct Builder(Mutex<Option<moonsteer::Builder>>);

pub(crate) fn take(builder: Option<&Builder>) -> Outcome<moonsteer::Builder> {
    let taken = required(builder, "builder")?.0.try_lock()?.take();
    taken.ok_or_else(|| Fault::new(Status::Invalid, "the builder has been used up"))
}

fn try_to_alter(
    builder: Option<&Builder>,
    body: impl FnOnce(moonsteer::Builder) -> Result<moonsteer::Builder, moonsteer::Error>,
) -> Outcome<()> {
    let altered = body(take(builder)?)?;
    *required(builder, "builder")?.0.try_lock()? = Some(altered);
    Ok(())
}

pub(crate) fn alter(
    builder: Option<&Builder>,
    body: impl FnOnce(moonsteer::Builder) -> moonsteer::Builder,
) -> Outcome<()> {
    try_to_alter(builder, |builder| Ok(body(builder)))
}

/// Something that scripts may do only if the game allows it.
#[derive(Clone, Copy, strum::EnumIter)]
#[repr(C)]
pub enum Power {
    Spawn,
    Despawn,
    Become,
    Push,
}

/// Starts from the built-in pack, an unbounded plane and 60 steps a second.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_new(out: Option<&mut *mut Builder>) -> Status {
    answer(out, |_| Ok(Box::into_raw(Box::new(Builder(Some(moonsteer::Simulation::builder()).into())))))
}

/// NULL is ignored.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_free(builder: Option<Box<Builder>>) -> Status {
    attempt(|| {
        drop(builder);
        Ok(())
    })
}

/// Adds a folder with `scripts/` and `behaviours/`. Its files win over those of earlier packs.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_pack(builder: Option<&Builder>, folder: Text) -> Status {
    attempt(|| {
        let folder = folder.read("folder")?;
        alter(builder, |builder| builder.pack(folder))
    })
}

/// Adds a pack that is not on disk.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_pack_from_memory(
    builder: Option<&Builder>,
    name: Text,
    files: List<File>,
) -> Status {
    attempt(|| {
        let (name, files) = (name.read("name")?, files.files()?);
        alter(builder, |builder| builder.pack_from_memory(name, files))
    })
}

/// Starts from a scene file, or from the built-in scene of that name. It grants no power.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_scene(builder: Option<&Builder>, path: Text) -> Status {
    attempt(|| {
        let path = path.read("path")?;
        try_to_alter(builder, |builder| builder.scene(path))
    })
}

/// The scene is the file `name` among `files`, which also hold any map or level that it names.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_scene_from_memory(
    builder: Option<&Builder>,
    name: Text,
    files: List<File>,
) -> Status {
    attempt(|| {
        let (name, files) = (name.read("name")?, files.files()?);
        try_to_alter(builder, |builder| builder.scene_from_memory(name, files))
    })
}

/// Lays one value, written in RON, over every pack: `"deer.weights.separation", "2"`.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_set(builder: Option<&Builder>, path: Text, value: Text) -> Status {
    attempt(|| {
        let (path, value) = (path.read("path")?, value.read("value")?);
        alter(builder, |builder| builder.set(path, value))
    })
}

/// Reloads when a pack's files change. Off by default.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_watch(builder: Option<&Builder>, watch: bool) -> Status {
    attempt(|| alter(builder, |builder| builder.watch(watch)))
}

/// Seeds every agent's random stream.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_seed(builder: Option<&Builder>, seed: u64) -> Status {
    attempt(|| alter(builder, |builder| builder.seed(seed)))
}

/// Seconds in a step.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_dt(builder: Option<&Builder>, dt: f64) -> Status {
    attempt(|| alter(builder, |builder| builder.dt(dt)))
}

/// Threads that share each step. 1 by default. Results do not depend on it.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_threads(builder: Option<&Builder>, threads: usize) -> Status {
    attempt(|| alter(builder, |builder| builder.threads(threads)))
}

/// Whether scripts' functions are run for many agents at once. On by default.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_compile(builder: Option<&Builder>, compiles: bool) -> Status {
    attempt(|| alter(builder, |builder| builder.compile(compiles)))
}

/// Whether the VM may make machine code. On by default.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_native_code(builder: Option<&Builder>, is_allowed: bool) -> Status {
    attempt(|| alter(builder, |builder| builder.native_code(is_allowed)))
}

/// Whether agents can leave the ground.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_space(builder: Option<&Builder>, space: MaybeUninit<Space>) -> Status {
    attempt(|| {
        let space = match chosen(&space, "space")? {
            Space::Plane => moonsteer::Space::Plane,
            Space::Volume => moonsteer::Space::Volume,
        };
        alter(builder, |builder| builder.space(space))
    })
}

/// Limits the world to a box.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_bounds(builder: Option<&Builder>, bounds: Option<&Bounds>) -> Status {
    attempt(|| {
        let bounds = required(bounds, "bounds")?.read()?;
        alter(builder, |builder| builder.bounds(bounds))
    })
}

/// Fills the world with a grid.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_map(builder: Option<&Builder>, map: Option<&Map>) -> Status {
    attempt(|| {
        let map = required(map, "map")?.read()?;
        alter(builder, |builder| builder.map(map))
    })
}

/// Gives the world floors, stairs and slopes.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_level(builder: Option<&Builder>, level: Option<&Level>) -> Status {
    attempt(|| {
        let level = required(level, "level")?.read()?;
        alter(builder, |builder| builder.level(level))
    })
}

/// Changes what packs and scripts may use.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_limits(builder: Option<&Builder>, limits: Option<&Limits>) -> Status {
    attempt(|| {
        let limits = required(limits, "limits")?.read()?;
        alter(builder, |builder| builder.limits(limits))
    })
}

/// Grants scripts one power.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_allow(builder: Option<&Builder>, power: MaybeUninit<Power>) -> Status {
    attempt(|| {
        let power = match chosen(&power, "power")? {
            Power::Spawn => moonsteer::Power::Spawn,
            Power::Despawn => moonsteer::Power::Despawn,
            Power::Become => moonsteer::Power::Become,
            Power::Push => moonsteer::Power::Push,
        };
        alter(builder, |builder| builder.allow(power))
    })
}

/// Serves the inspector on loopback. Port 0 is any free one. The library needs its `inspector` feature.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_inspector(builder: Option<&Builder>, port: u16) -> Status {
    attempt(|| {
        cfg_select! {
            feature = "inspector" => alter(builder, |builder| builder.inspector(port)),
            _ => {
                required(builder, "builder")?;
                Err(Fault::new(Status::Invalid, &format!("this library has no inspector to serve on port {port}")))
            }
        }
    })
}

/// Where the inspector is, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_inspector_address(sim: Option<&Simulation>, out: Option<&mut Text>) -> Status {
    cfg_select! {
        feature = "inspector" => ask(sim, out, |sim, loan| Ok(loan.optional_text(sim.inspector_address().as_deref()))),
        _ => ask(sim, out, |_, _| Ok(Text::default())),
    }
}

/// Every error and warning in the packs.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_check(
    builder: Option<&Builder>,
    out: Option<&mut List<Diagnostic>>,
) -> Status {
    answer(out, |loan| Ok(lend_diagnostics(&take(builder)?.check(), loan)))
}

/// Loads the packs, and gives a simulation for `moonsteer_free` to free.
#[unsafe(no_mangle)]
pub extern "C" fn moonsteer_builder_build(
    builder: Option<&Builder>,
    out: Option<&mut *mut Simulation>,
) -> Status {
    answer(out, |_| Ok(Simulation::handle(take(builder)?.build()?)))
}
