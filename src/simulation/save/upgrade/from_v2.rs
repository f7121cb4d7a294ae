use crate::simulation::save::{v2, v3};

pub(in crate::simulation::save) fn from_v2(base: v2::Save) -> v3::Save {
    let additions = base.agents.iter().map(|_| v3::Additions::default()).collect();
    v3::Save { base, placement: v3::Placement::default(), additions }
}
