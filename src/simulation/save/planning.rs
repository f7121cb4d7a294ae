//! What the planner has under way, to and from a save.

use std::sync::Arc;

use super::envelope::ensure;
use super::v4;
use crate::navigation::{
    Aim, Alteration, Alterations, Area, DeadEnd, Errand, MeshedBlocks, Planning, Profile, Traveller,
};
use crate::simulation::Error;
use crate::space::BehaviourAccess;

pub(super) fn capture_aim(aim: Aim) -> v4::Aim {
    match aim {
        Aim::Arrive => v4::Aim::Arrive,
        Aim::Approach => v4::Aim::Approach,
        Aim::Measure => v4::Aim::Measure,
    }
}

pub(super) fn restore_aim(saved: v4::Aim) -> Aim {
    match saved {
        v4::Aim::Arrive => Aim::Arrive,
        v4::Aim::Approach => Aim::Approach,
        v4::Aim::Measure => Aim::Measure,
    }
}

fn capture_profile(profile: &Profile) -> v4::Profile {
    let Profile { radius, speed, behaviour_access, own_tags, escapes } = profile.clone();
    let BehaviourAccess { tags, costs } = Arc::unwrap_or_clone(behaviour_access);
    v4::Profile { radius, speed, tags, costs, own_tags, escapes }
}

fn restore_profile(v4::Profile { radius, speed, tags, costs, own_tags, escapes }: v4::Profile) -> Profile {
    Profile { radius, speed, behaviour_access: BehaviourAccess { tags, costs }.into(), own_tags, escapes }
}

pub(super) fn capture_planning(planning: &Planning) -> v4::Planning {
    let Planning {
        paused,
        setbacks,
        dead_ends,
        meshed: MeshedBlocks { is_prepared, exceptions },
        alterations,
    } = planning;
    let errand = |Errand { profile, goal, travellers }: &Errand| v4::Errand {
        profile: capture_profile(profile),
        goal: goal.to_array(),
        travellers: travellers
            .iter()
            .map(|&Traveller { asker, start, aim }| (asker, start.into(), capture_aim(aim)))
            .collect(),
    };
    let dead_end = |&DeadEnd { ref profile, origin, is_backwards }: &DeadEnd| v4::DeadEnd {
        profile: capture_profile(profile),
        origin: origin.into(),
        is_backwards,
    };
    // The mesh has already heard of what may have been removed.
    let alteration = |&Alteration { area, closes, opens, changes_mesh, may_have_removed: _ }| {
        v4::Alteration { corners: [area.min.into(), area.max.into()], closes, opens, changes_mesh }
    };
    v4::Planning {
        paused: paused.as_ref().map(|(paused, ticks)| (errand(paused), *ticks)),
        setbacks: *setbacks,
        dead_ends: dead_ends.iter().map(|it| dead_end(it)).collect(),
        is_prepared: *is_prepared,
        blocks: exceptions.iter().copied().collect(),
        alterations: alterations.0.iter().map(alteration).collect(),
    }
}

pub(super) fn restore_planning(saved: v4::Planning) -> Result<Planning, Error> {
    let v4::Planning { paused, setbacks, dead_ends, is_prepared, blocks, alterations } = saved;
    let errand = |v4::Errand { profile, goal, travellers }| Errand {
        profile: restore_profile(profile),
        goal: goal.into(),
        travellers: travellers
            .into_iter()
            .map(|(asker, start, aim)| Traveller { asker, start: start.into(), aim: restore_aim(aim) })
            .collect(),
    };
    let dead_end = |v4::DeadEnd { profile, origin, is_backwards }| {
        Arc::new(DeadEnd { profile: restore_profile(profile), origin: origin.into(), is_backwards })
    };
    let alteration = |v4::Alteration { corners: [min, max], closes, opens, changes_mesh }| Alteration {
        area: Area { min: min.into(), max: max.into() },
        closes,
        opens,
        changes_mesh,
        may_have_removed: false,
    };
    let planning = Planning {
        paused: paused.map(|(paused, ticks)| (errand(paused).into(), ticks)),
        setbacks,
        dead_ends: dead_ends.into_iter().map(dead_end).collect(),
        meshed: MeshedBlocks { is_prepared, exceptions: Arc::new(blocks.into_iter().collect()) },
        alterations: Alterations(alterations.into_iter().map(alteration).collect()),
    };
    ensure(planning.is_sound()).map(|()| planning)
}
