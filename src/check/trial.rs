//! Tries every function of every brain on a trial agent.
//!
//! The trial makes up the agent's world and its messages. So a failure is an error only if nothing that was made up
//! can be its cause. Otherwise it is a warning, or nothing if some other message would do.

use std::rc::Rc;
use std::sync::Arc;

use super::cause::Cause;
use super::trial_calls::{SampleValue, try_role};
use super::trial_world::TrialWorld;
use crate::luau::{Loader, Scripts, Vm};
use crate::mind::{FailureKind, Fault, Mention, Output, Turn};
use crate::pack::{BehaviourFile, Diagnostic, Diagnostics, Lineage, Name, Place, SourceFile};
use crate::program::{Behaviour, Catalogue, Code, Program, Role};

/// Returns a behaviour for each script, so that one which no behaviour uses yet is tried too.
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
    let switched_off = vec![false; program.sites.len()];
    let mut trial = Trial { program, scripts, loader, vm, switched_off, mentioned: Vec::new() };
    let crowd = TrialWorld::crowded(program);
    // A parent's functions are tried in each of its children.
    for (index, role) in (0..).zip(&program.roles).filter(|(_, role)| role.children.is_empty()) {
        let faults = trial.lasting_faults(&crowd, index);
        let when_alone = if faults.iter().all(|fault| Cause::of(fault, scripts) == Cause::Misspelling) {
            Vec::new()
        } else {
            trial.attempt(&TrialWorld::empty(program, index), index, SampleValue::Number)
        };
        for fault in &faults {
            trial.switched_off[fault.site] |= fault.failure.limit().is_some();
            let diagnostic = trial.describe(fault, &when_alone);
            if !is_only_shipped(&diagnostic, program.behaviour(role.behaviour), program, fault.site) {
                found.push(diagnostic);
            }
        }
        if found.is_full() {
            break;
        }
    }
    trial.mentioned
}

struct Trial<'a> {
    program: &'a Program,
    scripts: &'a Scripts,
    loader: &'a Loader,
    vm: &'a mut Vm,
    /// There is one for each site.
    switched_off: Vec<bool>,
    mentioned: Vec<Mentioned>,
}

fn includes(faults: &[Fault], fault: &Fault) -> bool {
    faults.iter().any(|other| other.identity() == fault.identity())
}

impl Trial<'_> {
    /// Calls each function of `role`, with `sample` in its messages, and returns the faults.
    fn attempt(&mut self, place: &TrialWorld, role: u32, sample: SampleValue) -> Vec<Fault> {
        let program = self.program;
        let world = place.world(program, self.loader, &self.switched_off);
        let rank = place.rank_of(role);
        let mut output = Output::default();
        output.reset(u64::MAX);
        self.vm.begin_pass();
        self.vm.run(&mut Turn::new(&world, &mut output, rank..rank + 1), |caller| try_role(caller, sample));
        for (how, name, site) in output.mentions.into_iter().filter(|(_, name, _)| name != SampleValue::TEXT)
        {
            let near = if how == Mention::UnknownTag {
                place_of_use(site, program.role(role), program)
            } else {
                program.sites[site].place.clone()
            };
            self.mentioned.extend(near.map(|near| Mentioned { how, name, near }));
        }
        output.faults.retain(|fault| fault.failure.kind != FailureKind::NeedsGame);
        output.faults
    }

    /// Returns the faults of `role` that do not come from the kind of value that its handlers were sent.
    fn lasting_faults(&mut self, crowd: &TrialWorld, role: u32) -> Vec<Fault> {
        let first = self.attempt(crowd, role, SampleValue::ALL[0]);
        let has_handlers =
            self.program.role(role).chain.iter().any(|&outer| !self.program.role(outer).on.is_empty());
        // To pass a limit takes long, so that is not repeated.
        if !has_handlers || first.iter().any(|fault| fault.failure.limit().is_some()) {
            return first;
        }
        let mut attempts = vec![first];
        attempts.extend(SampleValue::ALL[1..].iter().map(|&sample| self.attempt(crowd, role, sample)));
        let mut lasting: Vec<Fault> = Vec::new();
        for (sample, faults) in SampleValue::ALL.into_iter().zip(&attempts) {
            for fault in faults {
                let is_with_every_value = attempts.iter().all(|faults| includes(faults, fault));
                let is_misspelling = Cause::of(fault, self.scripts) == Cause::Misspelling;
                let is_lasting = is_with_every_value || (is_misspelling && !sample.can_pass_for_a_name());
                if is_lasting && !includes(&lasting, fault) {
                    lasting.push(fault.clone());
                }
            }
        }
        lasting
    }

    /// `when_alone` are the faults of the same agent in an empty world.
    fn describe(&self, fault: &Fault, when_alone: &[Fault]) -> Diagnostic {
        let diagnostic = self.scripts.diagnose(fault, self.program);
        let note = format!("on a trial agent, in `{}`", self.program.sites[fault.site].key);
        let is_certain = match Cause::of(fault, self.scripts) {
            Cause::Misspelling | Cause::WrongType => true,
            Cause::MadeUpValue => false,
            Cause::Unknown => when_alone.iter().any(|other| other.site == fault.site),
        };
        if is_certain {
            diagnostic.with_note(note)
        } else {
            diagnostic.into_warning().with_note(note + "; it may need a value that the game supplies")
        }
    }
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
