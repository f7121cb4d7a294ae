//! Tries every function of every brain on a trial agent, for `check`.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec3;

use super::definitions::{Catalogue, Desire};
use super::program::{Hook, Work};
use super::raw::Stack;
use super::session::Session;
use super::steer::Walk;
use super::{Output, Pass, Program, Vm, World};
use crate::crowd::{AgentId, Agents, Course, Random, Record, Scope, Senses, Target};
use crate::pack::{BehaviourFile, Diagnostics, Keyed, Lineage, Place, SourceFile, suggestion};
use crate::space::{Obstacle, Path, Space, Terrain, Track};

/// A behaviour for each script, so that one which no behaviour uses yet is tried too.
pub(super) fn stand_ins(catalogue: &Catalogue) -> Vec<Lineage> {
    let is_script = |recipe: &super::definitions::Recipe| matches!(recipe.desire, Desire::Script(_));
    let recipes = catalogue.recipes.iter().filter(|(_, recipe)| recipe.as_ref().is_some_and(is_script));
    let place = Place::line(&SourceFile::from_text("", ""), 1);
    let stand_in = |name: &String| {
        let script = Some(Keyed { key: name.clone(), place: place.clone(), value: () });
        let files = vec![Rc::new(BehaviourFile { script, ..BehaviourFile::default() })];
        Lineage { name: name.clone(), file: Arc::default(), names: Vec::new(), files }
    };
    recipes.map(|(name, _)| name).chain(catalogue.brains.keys()).map(stand_in).collect()
}

/// One agent in each state of each behaviour, close together, each with a target and a path.
fn cast(program: &Program, seed: Random) -> Agents {
    let mut agents = Agents::default();
    let path =
        Track::new(Path::new([Vec3::ZERO, Vec3::X * 9.0, Vec3::ONE * 9.0]), Space::Plane).ok().map(Arc::new);
    for (number, role) in (0..).zip(&program.roles) {
        let mut random = seed.branch(number);
        let agent = agents.add(random.direction(Space::Plane) * (3.0 * random.unit() as f32));
        program.cast(agent, role.behaviour, Some(number as u32), seed, 0);
        agent.velocity = random.direction(Space::Plane);
        agent.heading = agent.velocity;
        agent.mind.target = Some(Target::Agent(AgentId((number + 1) % program.roles.len() as u64)));
        agent.mind.path = path.clone().map(Course::Own);
    }
    agents
}

pub(super) fn run(program: &Program, vm: &mut Vm, found: &mut Diagnostics) {
    let seed = Random::new(0);
    let (agents, mut senses, mut terrain) = (cast(program, seed), Senses::default(), Terrain::default());
    terrain.add_obstacle(Obstacle::Circle { centre: Vec3::X * 5.0, radius: 1.0 });
    senses.rebuild(&agents.all, program.behaviours.len(), 4.0, Space::Plane);
    let (vars, mut output) = (Record::default(), Output::default());
    let mut switched_off = vec![false; program.sites.len()];
    for rank in 0..agents.count() as u32 {
        let world = World {
            program,
            agents: &agents,
            senses: &senses,
            terrain: &terrain,
            vars: &vars,
            inbox: &[],
            switched_off: &switched_off,
            muted: &[],
            seed,
            step: 0,
            dt: 1.0 / 60.0,
            watched: None,
        };
        vm.run(Pass::Trial, world, rank..rank + 1, &mut output);
        if let Some((tag, hook)) = output.unknown_tag.take() {
            // A recipe's tag is usually written where the recipe is used.
            let entries = &program.role(world.agent(rank).mind.role).entries;
            let place = entries
                .iter()
                .find(|entry| entry.site == hook.site)
                .and_then(|entry| entry.place.as_ref())
                .unwrap_or(&hook.place);
            let hint = suggestion(&tag, program.tags.keys().map(|tag| String::from_utf8_lossy(tag)));
            if !place.file.is_built_in() {
                found.push(place.find(&tag).warning(format!("no behaviour has the tag `{tag}`"), hint));
            }
        }
        for fault in &output.faults {
            switched_off[fault.site] |= fault.failure.trip.is_some();
            let diagnostic = fault.failure.diagnose(&program.scripts, &fault.function);
            let note = format!("on a trial agent, in `{}`", program.sites[fault.site].key);
            found.push(match fault.lacked_input && fault.failure.is_about_a_value() {
                true => {
                    diagnostic.into_warning().with_note(note + "; it may need a value that the game supplies")
                }
                false => diagnostic.with_note(note),
            });
            if fault.is_out_of_memory() {
                vm.engine.lua.gc_collect().ok();
            }
        }
    }
}

impl<'a> Session<'a> {
    pub fn try_all(&self, stack: Stack, ranks: Range<u32>) {
        for rank in ranks {
            self.begin(rank);
            let role = self.world.program.role(self.agent().mind.role);
            self.call_for_effect(stack, &role.enter);
            let drive = self.agent().drive(self.world.dt as f32);
            let walk = Walk::new(self, stack, &drive);
            // Each by itself too, as a stack may never reach its later entries.
            for (index, entry) in role.entries.iter().enumerate() {
                if entry.target.is_some() || !matches!(entry.work, Work::Stack(..)) {
                    walk.attempt(index).ok();
                }
            }
            self.scope.set(Scope::MEMORY);
            role.on.iter().for_each(|(_, handler)| self.try_handler(stack, handler));
            role.think.iter().for_each(|hook| _ = self.choose::<0>(stack, hook, || {}));
            self.call_for_effect(stack, &role.exit);
        }
    }

    /// What a message holds is up to its sender, so a handler is at fault only if no value suits it.
    fn try_handler(&self, stack: Stack, handler: &'a Hook) {
        let values: [&dyn Fn(); 4] = [
            &|| stack.push_number(1.0),
            &|| stack.push_vector(Vec3::X),
            &|| self.push_rank(stack, self.rank()),
            &|| stack.push_text("trial"),
        ];
        let (earlier, mut failures) = (std::mem::take(&mut self.output.borrow_mut().faults), Vec::new());
        for push_value in values {
            self.choose::<2>(stack, handler, || {
                self.lacked_input.set(true);
                push_value();
                self.push_rank(stack, self.rank());
            });
            let Some(fault) = self.output.borrow_mut().faults.pop() else {
                failures.clear();
                break;
            };
            let has_tripped = fault.failure.trip.is_some();
            failures.push(fault);
            if has_tripped {
                break;
            }
        }
        // The call that got furthest had the likeliest value.
        let furthest = failures.into_iter().rev().max_by_key(|fault| {
            (fault.failure.trip.is_some(), fault.failure.frame.as_ref().map(|frame| frame.line))
        });
        self.output.borrow_mut().faults = earlier.into_iter().chain(furthest).collect();
    }
}
