//! The list of nearby obstacles.

use super::call::Call;
use crate::luau::ffi::{Item, Returned};
use crate::script_api::Arguments;

pub(super) fn obstacles(call: &mut Call, given: &Arguments) -> Returned {
    let found = call.turn.obstacles(given.number(0));
    let list = call.stack.push_table(found.len(), 0);
    for (index, obstacle) in found.into_iter().enumerate() {
        let item = call.stack.push_table(0, 3);
        call.stack.set_field(item, c"position", obstacle.middle);
        call.stack.set_field(item, c"radius", obstacle.radius);
        call.stack.set_field(item, c"closest", obstacle.closest);
        call.stack.set_item(list, index, Item::Copy(item));
        call.stack.pop();
    }
    Ok(1)
}
