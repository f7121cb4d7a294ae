//! Makes a group's calls: gives the function its arguments, and reads what it returns.

use smallvec::smallvec;

use super::batch::Batch;
use super::gathering::gather;
use super::library::Library;
use super::maths::argument;
use super::operand::{Operand, Operands, View};
use super::reasons;
use super::run::Run;
use crate::agents::Target;
use crate::lanes::{Column, Mask};
use crate::mind::{Answer, Departure, Desires, Focus, Group, Reply, Request, Turn};
use crate::motion::is_within;
use crate::program::Hook;

/// Does what [`Runner::call_together`](crate::mind::Runner::call_together) does, for the library's function at `index`.
pub(crate) fn call_together(
    (library, index): (&Library, usize),
    batch: &mut Batch,
    turn: &mut Turn,
    hook: &Hook,
    group: Group,
    answer: impl FnMut(Answer),
) -> Mask {
    if matches!(group.request, Request::Handle(_) | Request::Claim(_) | Request::Enter | Request::Exit { .. })
    {
        return Mask::NONE;
    }
    let (function, lanes) = (&library.functions[index].function, group.lanes);
    let mut run = Run::new(library, turn, batch, function, group);
    let arguments = run.arguments(function.parameters);
    let results = run.apply(&Operand::Function(index), &arguments, lanes);
    let replies = run.replies(&results);
    let Run { turn, staying, journal, exit, fuel, most_fuel, locals, batch, .. } = run;
    batch.spare_locals = locals;
    turn.output.steadiness.add_fuel(most_fuel);
    match journal.commit(turn, staying) {
        Ok((all, most)) if most_fuel + most <= turn.world.limits.fuel => turn.charge((fuel + all) as usize),
        // That halts the batch, and the VM's run of the pass decides whether a limit is passed.
        _ => turn.charge(usize::MAX),
    }
    replies.give(staying, turn, answer);
    turn.output.compiled_calls.push((hook.site, staying.count()));
    if let Some(exit) = exit {
        let (script, calls) = (exit.script.name.clone(), (lanes - staying).count());
        turn.output.departures.push(Departure {
            site: hook.site,
            calls,
            script,
            line: exit.line,
            reason: exit.reason,
        });
    }
    staying
}

/// What the lanes have returned, once it is known to be right.
enum Replies {
    Desires(Desires),
    Targets(Operand),
    States(Vec<(Mask, u32)>),
    Truths(Mask),
    Numbers(Mask, Column<f64>),
}

impl Run<'_, '_> {
    fn arguments(&mut self, parameters: usize) -> Operands {
        let mut arguments = smallvec![Operand::Me, Operand::View(View::Params)];
        if matches!(self.group.request, Request::Desire) && parameters > 2 {
            let (turn, foci) = (&*self.turn, self.group.foci.as_ref());
            // A crowd often has one target, which is then looked up once.
            let mut last = (None, Focus::Nothing);
            let mut focus = |lane| match (foci, turn.target_in(lane)) {
                (Some(foci), _) => foci.get(lane),
                (None, target @ Some(Target::Agent(_))) => {
                    if last.0 != target {
                        last = (target, turn.world.focus_on(target));
                    }
                    last.1
                }
                (None, target) => turn.world.focus_on(target),
            };
            let targets = gather(self.group.lanes, turn.rank_in(0), |lane| focus(lane).into());
            arguments.extend([self.gathered(targets), Operand::View(View::Own)]);
        }
        arguments
    }

    fn replies(&mut self, results: &[Operand]) -> Replies {
        let (first, lanes) = (argument(results, 0), self.staying);
        match self.group.request {
            Request::Desire => {
                let wishing = lanes - first.nil_in(lanes);
                let velocities = self.vectors(first, wishing);
                self.leave(velocities.test(wishing, |it| !is_within(it, f32::MAX)), reasons::NOT_FINITE);
                let urgencies =
                    self.amounts_or(argument(results, 1), 1.0, wishing).map(wishing, |it| it as f32);
                Replies::Desires(Desires { lanes: wishing, velocities, urgencies })
            }
            Request::Target => Replies::Targets(self.target(first, lanes)),
            Request::Truth => Replies::Truths(first.true_in(lanes)),
            Request::Number => {
                let giving = first.true_in(lanes);
                Replies::Numbers(giving, self.amounts(first, giving))
            }
            _ => {
                let mut states = Vec::new();
                self.by_text(first, first.true_in(lanes), |run, name, lanes| {
                    // Those that think together have one behaviour.
                    let behaviour = lanes.iter().next().map(|lane| run.turn.agent_in(lane).behaviour());
                    match behaviour.and_then(|it| run.turn.role_named(it, name.as_bytes())) {
                        Some(role) => states.push((lanes, role)),
                        None => drop(run.leave(lanes, reasons::UNKNOWN_STATE)),
                    }
                    Operands::new()
                });
                Replies::States(states)
            }
        }
    }
}

impl Replies {
    fn give(self, staying: Mask, turn: &Turn, mut answer: impl FnMut(Answer)) {
        match self {
            Self::Desires(desires) => {
                answer(Answer::Desires(Desires { lanes: desires.lanes & staying, ..desires }))
            }
            Self::Targets(targets) => {
                for lane in staying {
                    let focus = match targets.in_lane(lane) {
                        Operand::Me => Focus::Agent(turn.rank_in(lane)),
                        Operand::Other(ranks) => Focus::Agent(ranks.get(lane)),
                        Operand::Point { position, velocity } => {
                            Focus::Point { position: position.get(lane), velocity: velocity.get(lane) }
                        }
                        _ => Focus::Nothing,
                    };
                    answer(Answer::One(lane, Reply::Target(focus)));
                }
            }
            Self::States(states) => {
                for (lanes, role) in states {
                    (lanes & staying).iter().for_each(|lane| answer(Answer::One(lane, Reply::State(role))));
                }
            }
            Self::Truths(truths) => {
                staying.iter().for_each(|lane| answer(Answer::One(lane, Reply::Truth(truths.contains(lane)))))
            }
            // Adding zero makes the two zeros one, so that they tie.
            Self::Numbers(lanes, numbers) => {
                (lanes & staying)
                    .iter()
                    .for_each(|lane| answer(Answer::One(lane, Reply::Number(numbers.get(lane) + 0.0))));
            }
        }
    }
}
