//! Tries every function of every brain on a trial agent.

use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;

use crate::crowd::{AgentId, Agents, Course, Random, Record, Scope, Senses, Target, Value};
use crate::luau::{Scripts, Vm};
use crate::mind::{
    Caller, FailureKind, Fault, Message, Output, Pass, Request, Runner, Turn, World, try_entry,
};
use crate::pack::{
    BehaviourFile, Diagnostic, Diagnostics, Limits, Lineage, Name, Place, SourceFile, suggestion,
};
use crate::program::{Catalogue, Code, Hook, Program, Role, Work};
use crate::space::{Obstacle, Path, Space, Terrain, Track};

/// A behaviour for each script, so that one which no behaviour uses yet is tried too.
pub(super) fn stand_ins(catalogue: &Catalogue) -> Vec<Lineage> {
    let recipes = catalogue.recipes.iter().filter(|(_, recipe)| {
        recipe.as_ref().is_some_and(|recipe| matches!(recipe.desire.code, Code::Script(_)))
    });
    let nowhere = Place::line(&SourceFile::from_text("", ""), 1);
    let stand_in = |name: &String| {
        let script = Some(Name { key: name.clone(), place: nowhere.clone(), value: () });
        let files = vec![Rc::new(BehaviourFile { script, ..BehaviourFile::default() })];
        Lineage { name: name.clone(), file: Arc::default(), names: Vec::new(), files }
    };
    recipes.map(|(name, _)| name).chain(catalogue.brains.keys()).map(stand_in).collect()
}

/// One agent in each state of each behaviour, close together, each with a target and a path.
fn trial_agents(program: &Program, seed: Random) -> Agents {
    let path = Path::new([Vec3::ZERO, Vec3::X * 9.0, Vec3::ONE * 9.0]);
    let track = Track::new(path, Space::Plane).ok().map(Arc::new);
    let mut agents = Agents::default();
    for (number, role) in (0..).zip(&program.roles) {
        let mut random = seed.branch(number);
        let agent = agents.add(random.direction(Space::Plane) * (3.0 * random.unit() as f32));
        program.cast(agent, role.behaviour, Some(number as u32), seed, 0);
        agent.velocity = random.direction(Space::Plane);
        agent.heading = agent.velocity;
        agent.mind.target = Some(Target::Agent(AgentId((number + 1) % program.roles.len() as u64)));
        agent.mind.path = track.clone().map(Course::Own);
    }
    agents
}

/// Returns the messages that were sent, each with the function that sent it.
pub(super) fn run(
    program: &Program,
    scripts: &Scripts,
    limits: &Limits,
    vm: &mut Vm,
    found: &mut Diagnostics,
) -> Vec<(Arc<str>, Place)> {
    let seed = Random::new(0);
    let agents = trial_agents(program, seed);
    let mut terrain = Terrain::default();
    terrain.add_obstacle(Obstacle::Circle { centre: Vec3::X * 5.0, radius: 1.0 });
    let mut senses = Senses::default();
    senses.rebuild(&agents.all, program.behaviours.len(), 4.0, Space::Plane);
    let mut switched_off = vec![false; program.sites.len()];
    let mut output = Output::default();
    let mut sent = Vec::new();
    for rank in 0..agents.count() as u32 {
        let world = World {
            pass: Pass::Trial,
            program,
            limits,
            agents: &agents,
            senses: &senses,
            terrain: &terrain,
            vars: &Record::default(),
            inbox: &[],
            switched_off: &switched_off,
            muted: &[],
            seed,
            step: 0,
            dt: 1.0 / 60.0,
            watched: None,
        };
        output.reset(u64::MAX);
        vm.begin_pass();
        #[expect(clippy::redundant_closure, reason = "the bare function is not general over lifetimes")]
        vm.run(&mut Turn::new(&world, &mut output, rank), |caller| try_role(caller));

        let role = program.role(world.agent(rank).mind.role);
        for (tag, site) in &output.unknown_tags {
            found.extend(unknown_tag(tag, *site, role, program, scripts));
        }
        for (name, site) in output.messages_tried.drain(..) {
            sent.extend(program.sites[site].place.clone().map(|function| (name, function)));
        }
        for fault in &output.faults {
            switched_off[fault.site] |= fault.failure.limit().is_some();
            found.push(describe(fault, program, scripts));
        }
        if found.is_full() {
            break;
        }
    }
    sent
}

fn unknown_tag(
    tag: &str,
    site: usize,
    role: &Role,
    program: &Program,
    scripts: &Scripts,
) -> Option<Diagnostic> {
    // A recipe's tag is usually written where the recipe is used.
    let entry = role.entries.iter().find(|entry| entry.site == site).and_then(|entry| entry.place.as_ref());
    let near = entry.or(program.sites[site].place.as_ref()).filter(|place| !place.file.is_built_in())?;
    let place = scripts.string_near(near, tag).unwrap_or_else(|| near.clone());
    let hint = suggestion(tag, program.tags.keys().map(|tag| String::from_utf8_lossy(tag)));
    Some(place.warning(format!("no behaviour has the tag `{tag}`"), hint))
}

fn describe(fault: &Fault, program: &Program, scripts: &Scripts) -> Diagnostic {
    let diagnostic = scripts.diagnose(fault, program);
    let note = format!("on a trial agent, in `{}`", program.sites[fault.site].key);
    let read_unknown_global =
        fault.failure.origin.as_ref().is_some_and(|origin| origin.unknown_global.is_some());
    if fault.lacked_input && fault.failure.kind == FailureKind::Ordinary && !read_unknown_global {
        diagnostic.into_warning().with_note(note + "; it may need a value that the game supplies")
    } else {
        diagnostic.with_note(note)
    }
}

fn try_role(caller: &mut Caller<impl Runner>) {
    let rank = caller.turn.rank();
    caller.turn.pass_to(rank);
    let role = caller.turn.role();
    if let Some(enter) = &role.enter {
        caller.call_if_on(enter, Request::Effect);
    }
    // Each by itself too, as a stack may never reach its later entries.
    for (index, entry) in role.entries.iter().enumerate() {
        if entry.target.is_some() || !matches!(entry.work, Work::Stack(..)) {
            try_entry(caller, index);
        }
    }
    caller.turn.own = Scope::MEMORY;
    for (name, handler) in &role.on {
        try_handler(caller, name, handler);
    }
    for think in &role.think {
        caller.call_if_on(think, Request::Think);
    }
    if let Some(exit) = &role.exit {
        caller.call_if_on(exit, Request::Effect);
    }
}

/// What a message holds is up to its sender, so a handler is at fault only if no value suits it.
fn try_handler(caller: &mut Caller<impl Runner>, name: &str, handler: &Hook) {
    let me = caller.turn.agent().id;
    let earlier = std::mem::take(&mut caller.turn.output.faults);
    let mut faults = Vec::new();
    for value in [Value::Number(1.0), Vec3::X.into(), me.into(), "trial".into()] {
        let message = Message { to: me, sender: Some(me), name: name.into(), value: Some(value) };
        caller.call_if_on(handler, Request::Handle(&message));
        let Some(fault) = caller.turn.output.faults.pop() else {
            faults.clear();
            break;
        };
        let has_passed_a_limit = fault.failure.limit().is_some();
        faults.push(Fault { lacked_input: true, ..fault });
        if has_passed_a_limit {
            break;
        }
    }
    // The call that got furthest had the likeliest value.
    let progress = |fault: &Fault| (fault.failure.limit().is_some(), fault.failure.line());
    let furthest = faults.into_iter().rev().max_by_key(progress);
    caller.turn.output.faults = earlier.into_iter().chain(furthest).collect();
}
