//! Calls the methods of the script API. Most run their row's function for each lane, and a few have column forms.

use smallvec::{SmallVec, smallvec};

use crate::compile::gathering::Gatherer;
use crate::compile::journal::Effect;
use crate::compile::lane_values::fill_arguments;
use crate::compile::operand::{Operand, Operands, Results, View};
use crate::compile::reasons;
use crate::compile::run::Run;
use crate::compile::tree::syntax::Key;
use crate::crowd::Stage;
use crate::lanes::{Column, Mask};
use crate::mind::Turn;
use crate::script_api::{Arguments, Compiled, Custom, Form, Member, Owner, Scalar, find};

impl Run<'_, '_> {
    /// `subject` is not mixed.
    pub fn method(&mut self, subject: &Operand, name: &Key, arguments: &[Operand], lanes: Mask) -> Operands {
        let member = match subject {
            Operand::View(View::Path) => find(Owner::Path, name.text.as_bytes()),
            Operand::Me => name.agent_member,
            _ => name.agent_member.filter(|member| member.owner == Owner::Agent),
        };
        match member.filter(|member| member.is_method()) {
            Some(member) => self.call_member(member, subject, arguments, lanes),
            None => smallvec![self.leave(lanes, reasons::VM_METHOD)],
        }
    }

    pub fn call_member(
        &mut self,
        member: &'static Member,
        subject: &Operand,
        arguments: &[Operand],
        lanes: Mask,
    ) -> Operands {
        if member.compiled == Compiled::Never {
            return smallvec![self.leave(lanes, reasons::VM_METHOD)];
        }
        let given = &self.checked_arguments(member, arguments, lanes);
        self.spend(1, member.fuel as u64, lanes);
        let lanes = lanes & self.staying;
        if lanes.is_empty() {
            return Operands::new();
        }
        // A cast reads only the terrain, and the other two say for themselves how long their answers hold.
        if !matches!(member.compiled, Compiled::Cast | Compiled::Route | Compiled::Settle) {
            self.unsteady(lanes);
        }
        match (member.form, member.compiled) {
            // Nobody is watching these agents, so only the arguments matter.
            (Form::Drawing(_), _) => Operands::new(),
            (Form::Action(_), _) => self.defer(member, given, lanes),
            (Form::Custom(Custom::Neighbours | Custom::Nearest), _) | (_, Compiled::Flock) => {
                let radii = self.numbers(&given[0], lanes).map(lanes, |radius| radius as f32);
                self.by_tag(&given[1], lanes, |run, tag, lanes| match member.form {
                    Form::Custom(Custom::Neighbours) => {
                        smallvec![run.neighbours(&radii, tag, &given[2], lanes)]
                    }
                    Form::Custom(_) => smallvec![run.nearest(&radii, tag, &given[2], lanes)],
                    _ => run.flock(&radii, tag, [&given[2], &given[3]], lanes),
                })
            }
            (Form::Custom(Custom::Followers), _) => {
                let ranks = self.ranks_of(subject, lanes);
                self.by_tag(&given[0], lanes, |run, tag, lanes| {
                    smallvec![run.lists(reasons::MANY_FOLLOWERS, lanes, |turn, lane| {
                        turn.followers(ranks.get(lane), tag)
                    })]
                })
            }
            (Form::Custom(Custom::Holders), _) => {
                let ranks = self.ranks_of(subject, lanes);
                self.by_text(&given[0], lanes, |run, name, lanes| {
                    let holders = |turn: &mut Turn, lane| turn.holders(ranks.get(lane), name.as_bytes());
                    smallvec![run.lists(reasons::MANY_HOLDERS, lanes, holders)]
                })
            }
            (_, Compiled::Reach) => smallvec![self.can_reach(&given[0], lanes)],
            (_, Compiled::HasTag) => {
                let ranks = self.ranks_of(subject, lanes);
                self.by_text(&given[0], lanes, |run, tag, lanes| smallvec![run.has_tag(&ranks, tag, lanes)])
            }
            (Form::Custom(Custom::Obstacles), _) => smallvec![self.obstacles(&given[0], lanes)],
            (_, Compiled::Route) => self.route(&given[0], &given[1], lanes),
            (_, Compiled::RouteLength) => smallvec![self.route_length(&given[0], lanes)],
            (_, Compiled::Settle) => self.settle(member, given, lanes),
            (_, Compiled::Slot) => self.slot(given, lanes),
            (_, Compiled::Cast) => {
                let (open, mut results) = (self.plainly_open(given, lanes), Results::default());
                results.add(smallvec![Operand::Nil], open);
                if open != lanes {
                    results.add(
                        self.ask_member(member, subject, given, lanes - open),
                        (lanes - open) & self.staying,
                    );
                }
                results.operands
            }
            _ => self.ask_member(member, subject, given, lanes),
        }
    }

    /// Runs a query's own function for each lane.
    fn ask_member(
        &mut self,
        member: &Member,
        subject: &Operand,
        checked: &[Operand],
        lanes: Mask,
    ) -> Operands {
        let Form::Query(ask) = member.form else { return smallvec![self.leave(lanes, reasons::VM_METHOD)] };
        let (subjects, first_rank) = (self.ranks_of(subject, lanes), self.turn.rank_in(0));
        let mut results: SmallVec<[_; 1]> = member.results.iter().map(|_| Gatherer::default()).collect();
        let (mut given, mut failed) = (Arguments::default(), Mask::NONE);
        self.each_turn(lanes, |turn, lane| {
            given.subject = Some(subjects.get(lane));
            fill_arguments(&mut given, member, checked, turn, lane);
            let Ok(answers) = ask(turn, &given) else { return failed.insert(lane) };
            for (place, result) in results.iter_mut().enumerate() {
                result.add(lane, first_rank, answers.get(place).copied().unwrap_or(Scalar::Nil));
            }
        });
        self.leave(failed, reasons::FAILED_METHOD);
        results.iter_mut().map(|result| self.gathered(result.finish(lanes))).collect()
    }

    fn settle(&mut self, member: &Member, checked: &[Operand], lanes: Mask) -> Operands {
        self.leave(lanes & (self.journal.resettled | self.journal.retargeted), reasons::SECOND_SETTLING);
        let (mut given, mut journeys) = (Arguments::default(), Vec::new());
        let [mut settled, mut arrived, mut changed] = [Mask::NONE; 3];
        let [lefts, stop_radii] = [2, 3].map(|place| self.numbers(&checked[place], lanes));
        self.each_turn(lanes, |turn, lane| {
            if turn.just_goes_on(lefts.get(lane) as f32, stop_radii.get(lane) as f32) {
                return;
            }
            fill_arguments(&mut given, member, checked, turn, lane);
            let (stage, journey) = turn.look_up_journey(given.way_to_goal());
            if stage != Stage::OnTheWay {
                settled.insert(lane);
            }
            if stage == Stage::Arrived {
                arrived.insert(lane);
            }
            if let Some(journey) = journey {
                journeys.push((lane, journey));
                changed.insert(lane);
            }
        });
        self.note(Effect::Journeys(journeys), changed);
        smallvec![Operand::Truth(settled), Operand::Truth(arrived)]
    }

    /// Puts an action in the journal.
    fn defer(&mut self, member: &'static Member, checked: &[Operand], lanes: Mask) -> Operands {
        let limits = self.turn.world.limits;
        if member.compiled == Compiled::Traffic && self.journal.traffic >= limits.events.min(limits.messages)
        {
            self.leave(lanes, reasons::NEAR_EVENT_LIMIT);
        }
        self.note(Effect::Action(member, checked.to_vec()), lanes);
        Operands::new()
    }

    /// `agents` is `Me` or `Other`.
    pub fn ranks_of(&self, agents: &Operand, lanes: Mask) -> Column<u32> {
        match agents {
            Operand::Other(ranks) => ranks.clone(),
            _ => Column::gather(lanes, |lane| self.turn.rank_in(lane)),
        }
    }

    /// Works on each string that `text` has. Lanes that hold anything else leave.
    pub fn by_text(
        &mut self,
        text: &Operand,
        lanes: Mask,
        mut work: impl FnMut(&mut Self, &str, Mask) -> Operands,
    ) -> Operands {
        let mut results = Results::default();
        for (lanes, part) in text.parts(lanes & self.staying) {
            match part {
                Operand::Text(text) => {
                    self.spend(1, text.len() as u64 / 8, lanes);
                    results.add(work(self, text, lanes & self.staying), lanes & self.staying);
                }
                _ => drop(self.leave(lanes, reasons::NOT_A_STRING)),
            }
        }
        results.operands
    }

    /// This is `math.random`.
    pub fn random(&mut self, arguments: &[Operand], lanes: Mask) -> Operand {
        self.unsteady(lanes);
        let mut bound =
            |index| self.amounts(&arguments[index], lanes).map(lanes, |it| it.trunc().clamp(-9e15, 9e15));
        let range = match arguments.len() {
            0 => None,
            1 => Some((Column::Same(1.0), bound(0))),
            _ => Some((bound(0), bound(1))),
        };
        let draws = self.journal.draws.get_or_insert(Column::Same(0));
        let chances = Column::gather(lanes, |lane| self.turn.foresee_chance(lane, draws.get(lane)));
        let more = draws.map(lanes, |draws| draws.wrapping_add(1));
        draws.blend(self.staying - lanes, &more, lanes);
        let Some((low, high)) = range else { return Operand::Number(chances) };
        self.leave(low.compare(&high, lanes, |low, high| low > high), reasons::EMPTY_RANDOM_RANGE);
        Operand::Number(chances.zip3((&low, &high), lanes, |chance, low, high| {
            (low + (chance * (high - low + 1.0)).floor()).min(high)
        }))
    }
}
