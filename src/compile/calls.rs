//! Calls of a script's own functions, which run on the same lanes as their callers.

use super::builtin::Builtin;
use super::frame::{Frame, Local, Outers};
use super::operand::{Operand, Operands, Results, View};
use super::reasons;
use super::run::{INTERRUPT, Run};
use super::tree::syntax::{Call, Expression, Function};
use crate::lanes::Mask;

/// This many functions may run inside one another.
pub(super) const DEEPEST_CALL: usize = 16;
/// The most that their heights may add up to, which bounds the Rust stack.
const GREATEST_HEIGHT: usize = 160;
/// The frames that the VM may have under a script's function, and over it in the prelude.
const OTHER_FRAMES: usize = 8;
/// A call has at most this many arguments or results. Passing results on with more before them could grow a list
/// without end.
const LONGEST_LIST: usize = 64;

impl Run<'_, '_> {
    pub fn call(&mut self, frame: &mut Frame, call: &Call, lanes: Mask) -> Operands {
        let callee = self.evaluate(frame, &call.callee, lanes);
        let arguments = self.list(frame, &call.arguments, lanes);
        self.spend(arguments.iter().map(Operand::steps).sum(), 0, lanes);
        if arguments.len() > LONGEST_LIST {
            self.leave(lanes, reasons::LONG_LIST);
        }
        if let (Some(Expression::Call(_)), Some(last)) = (call.arguments.last(), arguments.last()) {
            // The nil may stand for no result at all, which `type` refuses.
            let asks_type = callee.parts(lanes).any(|(_, it)| matches!(it, Operand::Builtin(Builtin::Type)));
            self.leave(if asks_type { last.nil_in(lanes) } else { Mask::NONE }, reasons::TYPE_OF_NOTHING);
        }
        let Some(method) = &call.method else { return self.apply(&callee, &arguments, lanes) };
        let mut results = Results::default();
        for (lanes, subject) in callee.parts(lanes & self.staying) {
            let operands = match subject {
                Operand::Table(_) | Operand::Tuple(_) => {
                    let function = self.field(subject, method, lanes);
                    let arguments: Operands = [subject].into_iter().chain(&arguments).cloned().collect();
                    self.apply(&function, &arguments, lanes)
                }
                Operand::Me | Operand::Other(_) | Operand::View(View::Path) => {
                    self.spend(1, 2 * INTERRUPT, lanes);
                    self.method(subject, method, &arguments, lanes & self.staying)
                }
                _ => [self.leave(lanes, reasons::VM_METHOD)].into_iter().collect(),
            };
            results.add(operands, lanes & self.staying);
        }
        results.operands
    }

    #[inline]
    pub fn apply(&mut self, callee: &Operand, arguments: &[Operand], lanes: Mask) -> Operands {
        let (mut results, library) = (Results::default(), self.library);
        for (lanes, callee) in callee.parts(lanes & self.staying) {
            let operands = match callee {
                Operand::Builtin(builtin) => self.builtin(*builtin, arguments, lanes),
                Operand::Function(index) => {
                    let linked = &library.functions[*index];
                    self.enter(&linked.function, Outers::Linked(&linked.outers), arguments, lanes)
                }
                Operand::Closure(it) => {
                    self.enter(&it.function, Outers::Captured(&it.outers), arguments, lanes)
                }
                _ => [self.leave(lanes, reasons::NOT_A_FUNCTION)].into_iter().collect(),
            };
            results.add(operands, lanes & self.staying);
        }
        results.operands
    }

    #[inline(never)]
    fn enter(&mut self, function: &Function, outers: Outers, arguments: &[Operand], lanes: Mask) -> Operands {
        // A test of `me:nearest` takes two of the VM's frames.
        let is_too_deep = 2 * self.depth + OTHER_FRAMES > self.turn.world.limits.call_depth;
        if is_too_deep || self.depth == DEEPEST_CALL || self.height + function.height > GREATEST_HEIGHT {
            self.leave(lanes, reasons::DEEP_CALLS);
            return Operands::new();
        }
        self.spend(1 + function.slots / 4, INTERRUPT, lanes);
        let base = self.locals.len();
        self.locals.resize_with(base + function.slots, Local::default);
        for (slot, local) in self.locals[base..base + function.parameters].iter_mut().enumerate() {
            *local = Local { value: arguments.get(slot).cloned().unwrap_or_default(), lanes };
        }
        let mut frame = Frame { outers, base, results: Results::default(), continuing: Mask::NONE };
        let caller = (std::mem::replace(&mut self.script, function.script.clone()), self.line);
        (self.depth, self.height) = (self.depth + 1, self.height + function.height);
        let fell_through = self.block(&mut frame, &function.body, lanes);
        (self.depth, self.height) = (self.depth - 1, self.height - function.height);
        (self.script, self.line) = caller;
        self.locals.truncate(base);
        frame.results.add(Operands::new(), fell_through);
        frame.results.operands
    }
}
