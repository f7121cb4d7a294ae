//! Tries every function of every brain on a trial agent.

use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;

use super::trial_calls::try_role;
use crate::crowd::{AgentId, Agents, Course, Random, Record, Senses, Target, Teams, Timer};
use crate::luau::{Loader, Scripts, Vm};
use crate::mind::{FailureKind, Fault, Followers, Mention, Output, Pass, Turn, World};
use crate::pack::{BehaviourFile, Diagnostic, Diagnostics, Lineage, Name, Place, SourceFile};
use crate::program::{Behaviour, Catalogue, Code, Program, Role};
use crate::space::{Obstacle, ObstacleId, Path, Space, Terrain, Track};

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
    let track = Track::new(path, |point| Space::Plane.admit(point)).ok().map(Arc::new);
    let mut agents = Agents::default();
    for (number, role) in (0..).zip(&program.roles) {
        let mut random = seed.branch(number);
        let agent = agents.add(random.direction(Space::Plane) * (3.0 * random.unit() as f32));
        program.cast_afresh(agent, role.behaviour, seed, 0);
        agent.mind.role = number as u32;
        agent.mind.stays = role.chain[1..].iter().map(|&role| Timer::new(role, 0)).collect();
        agent.velocity = random.direction(Space::Plane);
        agent.heading = agent.velocity;
        agent.mind.target = Some(Target::Agent(AgentId((number + 1) % program.roles.len() as u64)));
        agent.mind.path = track.clone().map(Course::Own);
    }
    agents
}

/// A name that a script used, and where to look for it.
pub(super) struct Mentioned {
    pub how: Mention,
    pub name: String,
    pub near: Place,
}

pub(super) fn run(
    program: &Program,
    scripts: &Scripts,
    loader: &Loader,
    vm: &mut Vm,
    found: &mut Diagnostics,
) -> Vec<Mentioned> {
    let seed = Random::new(0);
    let agents = trial_agents(program, seed);
    let mut terrain = Terrain::default();
    terrain.add_obstacle(
        ObstacleId(0),
        Obstacle::Circle { centre: Vec3::X * 5.0, radius: 1.0 },
        Default::default(),
    );
    let mut senses = Senses::default();
    senses.rebuild(&agents.all, program.behaviours.len(), &program.tags, 4.0, Space::Plane);
    let mut switched_off = vec![false; program.sites.len()];
    let mut output = Output::default();
    let mut mentioned = Vec::new();
    for rank in 0..agents.count() as u32 {
        let role = program.role(agents.all[senses.grid.order()[rank as usize] as usize].mind.role);
        // A parent's functions are tried in each of its children.
        if !role.children.is_empty() {
            continue;
        }
        let world = World {
            pass: Pass::Trial,
            program,
            limits: &loader.limits,
            agents: &agents,
            senses: &senses,
            terrain: &terrain,
            vars: &Record::default(),
            teams: &Teams::default(),
            powers: &loader.host.powers,
            followers: Followers::default(),
            inbox: &[],
            switched_off: &switched_off,
            muted: &[],
            seed,
            step: 0,
            dt: 1.0 / 60.0,
            watched: None,
            is_compiled: false,
            is_rehearsal: false,
        };
        output.reset(u64::MAX);
        vm.begin_pass();
        #[expect(clippy::redundant_closure, reason = "the bare function is not general over lifetimes")]
        vm.run(&mut Turn::new(&world, &mut output, rank..rank + 1), |caller| try_role(caller));

        for (how, name, site) in output.mentions.drain(..) {
            let near = if how == Mention::UnknownTag {
                place_of_use(site, role, program)
            } else {
                program.sites[site].place.clone()
            };
            mentioned.extend(near.map(|near| Mentioned { how, name, near }));
        }
        for fault in &output.faults {
            switched_off[fault.site] |= fault.failure.limit().is_some();
            let diagnostic = describe(fault, program, scripts);
            if !is_only_shipped(&diagnostic, program.behaviour(role.behaviour), program, fault.site) {
                found.push(diagnostic);
            }
        }
        if found.is_full() {
            break;
        }
    }
    mentioned
}

/// A recipe's tag is usually written where the recipe is used.
fn place_of_use(site: usize, role: &Role, program: &Program) -> Option<Place> {
    let mut entries = role.chain.iter().flat_map(|&outer| &program.role(outer).entries);
    let entry = entries.find(|entry| entry.site == site).and_then(|entry| entry.place.as_ref());
    entry.or(program.sites[site].place.as_ref()).cloned()
}

/// A shipped behaviour may not suit this game, or what its packs replace. That matters only if the
/// game uses it.
fn is_only_shipped(fault: &Diagnostic, behaviour: &Behaviour, program: &Program, site: usize) -> bool {
    let is_stand_in = behaviour.file.name.is_empty();
    let is_shipped_function =
        program.sites[site].place.as_ref().is_some_and(|place| place.file.is_built_in());
    fault.is_in_built_in_file() && (behaviour.file.is_built_in() || (is_stand_in && is_shipped_function))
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
