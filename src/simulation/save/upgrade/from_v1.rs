use crate::simulation::save::{v1, v2};

pub(in crate::simulation::save) fn from_v1(old: v1::Save) -> v2::Save {
    let fingerprint = old.switched_off.first().map(|&(_, fingerprint)| fingerprint);
    let sites = old.switched_off.into_iter().map(|(site, _)| site).collect();
    v2::Save {
        dt: old.dt,
        seed: old.seed,
        steps: old.steps,
        cell: old.cell,
        terrain: v2::Terrain {
            space: old.space,
            bounds: old.bounds,
            map: old.map.map(|map| v2::Map::new(map.columns, &map.blocked)),
            obstacles: old.obstacles,
            next_obstacle: old.next_obstacle,
            paths: old.paths,
            fields: old.fields,
            ..v2::Terrain::default()
        },
        vars: record(old.vars),
        teams: Vec::new(),
        agents: old
            .agents
            .into_iter()
            .map(|saved| agent(saved, &old.roles, old.steps, old.revision))
            .collect(),
        roles: old.roles,
        next_agent: old.next_agent,
        mail: old.mail.into_iter().map(message).collect(),
        switched_off: fingerprint.map(|fingerprint| v2::SwitchedOff { fingerprint, sites }),
    }
}

fn agent(old: v1::Agent, roles: &[v1::Role], steps: u64, revision: u64) -> v2::Agent {
    let has_state = roles.get(old.role as usize).is_some_and(|role| role.state.is_some());
    let stay = has_state.then_some(v2::Timer { role: old.role, since: old.mind.entered, drawn: None });
    let v1::Progress { anchor, wished, elapsed, stalled_for } = old.progress;
    let v1::AvoidanceState { reach, detour, remaining } = old.avoidance;
    v2::Agent {
        role: old.role,
        radius: old.radius,
        id: old.id,
        position: old.position,
        velocity: old.velocity,
        slide: None,
        transit: None,
        heading: old.heading,
        placed: old.placed,
        is_offspring: false,
        individual: None,
        // Format 1 does not say, and none of its scripts could ask.
        last_thought: if old.mind.entering { steps } else { steps.saturating_sub(1) },
        mind: v2::Mind {
            stays: stay.into_iter().collect(),
            speed_scale: old.mind.speed_scale,
            target: old.mind.target,
            order: 0,
            facing: old.mind.facing,
            path: old.mind.path,
            routes: old.mind.routes.into_iter().map(|saved| route(saved, revision)).collect(),
            record: with_arrival_keys(record(old.mind.record)),
            rare: None,
        },
        progress: v2::Progress {
            anchor,
            wished,
            elapsed,
            stalled_for,
            stall_anchor: anchor,
            owed: [0.0; 3],
            sought: 0.0,
            lingered: 0.0,
            post: None,
        },
        avoidance: v2::AvoidanceState {
            reach,
            detour,
            remaining,
            wants_way_round: false,
            is_in_queue: false,
            gear: v2::Gear::Ahead,
            manoeuvre: (0, 0.0, 0),
        },
        up: None,
        previous_position: old.previous_position,
        previous_heading: old.previous_heading,
        corrections: old.corrections,
    }
}

fn route(old: v1::Route, revision: u64) -> v2::Route {
    let plan = match old.plan {
        v1::Plan::Unknown => v2::Plan::Unknown,
        v1::Plan::Unreachable => v2::Plan::Unreachable,
        v1::Plan::Found { corners, next } => {
            let corner =
                |([x, y], left): (v1::Point, f32)| v2::Corner { point: [x, y, 0.0], left, link: None };
            v2::Plan::Found { corners: corners.into_iter().map(corner).collect(), next, falls_short: false }
        }
    };
    let ([x, y], (planned, planned_for)) = (old.goal, old.planned);
    let is_stale = planned_for != revision;
    v2::Route {
        goal: [x, y, 0.0],
        aim: v2::Aim::Arrive,
        asked: old.asked,
        plan,
        planned,
        is_stale,
        sighting: None,
        bystanders: Vec::new(),
    }
}

/// Adds what `lib.arrival` kept in `own` in formats 2 and 3, for each entry that had settled.
fn with_arrival_keys(mut record: Vec<v2::Slot>) -> Vec<v2::Slot> {
    let has = |scope, key: &str| record.iter().any(|slot| slot.scope == scope && slot.key == key);
    let mut added = Vec::new();
    for slot in record.iter().filter(|slot| slot.scope != 0 && slot.key == "leash" && has(slot.scope, "goal"))
    {
        let v2::Value::One(v2::Item::Number(leash)) = slot.value else { continue };
        for (key, number) in [("settled_at", leash), ("order", 0.0)] {
            if !has(slot.scope, key) {
                let value = v2::Value::One(v2::Item::Number(number));
                added.push(v2::Slot { scope: slot.scope, key: key.into(), value });
            }
        }
    }
    record.append(&mut added);
    record.sort_by(|a, b| (a.scope, &a.key).cmp(&(b.scope, &b.key)));
    record
}

fn message(old: v1::Message) -> v2::Message {
    v2::Message { to: old.to, sender: old.sender, name: old.name, value: old.value.map(value) }
}

fn record(old: Vec<v1::Slot>) -> Vec<v2::Slot> {
    old.into_iter()
        .map(|slot| v2::Slot { scope: slot.scope, key: slot.key, value: value(slot.value) })
        .collect()
}

fn value(old: v1::Value) -> v2::Value {
    v2::Value::One(match old {
        v1::Value::Number(number) => v2::Item::Number(number),
        v1::Value::Bool(flag) => v2::Item::Bool(flag),
        v1::Value::Text(text) => v2::Item::Text(text),
        v1::Value::Vector(vector) => v2::Item::Vector(vector),
        v1::Value::Agent(id) => v2::Item::Agent(id),
        v1::Value::List(items) => {
            let opening = v2::Part::List(items.len() as u64);
            return v2::Value::Many(
                [opening].into_iter().chain(items.into_iter().map(v2::Part::Item)).collect(),
            );
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_that_had_settled_in_format_1_gains_the_keys_of_format_2() {
        let slot = |scope, key: &str| v2::Slot {
            scope,
            key: key.into(),
            value: v2::Value::One(v2::Item::Number(2.0)),
        };
        let old =
            vec![slot(0, "goal"), slot(0, "leash"), slot(7, "goal"), slot(7, "leash"), slot(9, "leash")];
        let keys: Vec<_> =
            with_arrival_keys(old).iter().map(|it| format!("{} {}", it.scope, it.key)).collect();
        assert_eq!(keys, ["0 goal", "0 leash", "7 goal", "7 leash", "7 order", "7 settled_at", "9 leash"]);
    }
}
