use std::collections::BTreeMap;
use std::sync::Arc;

use crate::motion::is_sane;
use crate::simulation::save::{v2, v3, v4};
use crate::space::{BakedLevel, MAIN_PIECE, Stature, Walkable};
use glam::Vec3;

/// No old save says how wide its voxels were. They were at least this many metres.
const USUAL_CELL: f32 = 0.1;

/// Returns `None` unless each agent has its additions.
pub(in crate::simulation::save) fn from_v3(
    v3::Save { base, placement, additions }: v3::Save,
) -> Option<v4::Save> {
    let v2::Save {
        dt,
        seed,
        steps,
        cell,
        terrain: old_terrain,
        vars,
        teams,
        roles,
        agents,
        next_agent,
        mail,
        switched_off,
    } = base;
    if agents.len() != additions.len() {
        return None;
    }
    let terrain = terrain(old_terrain, placement)?;
    let agents =
        agents.into_iter().zip(additions).map(|(old, additions)| agent(old, additions, dt)).collect();
    let (planning, moved_obstacles) = (v4::Planning { is_prepared: true, ..Default::default() }, Vec::new());
    Some(v4::Save {
        dt,
        seed,
        steps,
        cell,
        terrain,
        vars,
        teams,
        roles,
        agents,
        next_agent,
        mail,
        switched_off,
        planning,
        moved_obstacles,
        emitted: Vec::new(),
        origin: v4::Origin::default(),
    })
}

/// Only format 1 needed the count of changes to the terrain, to know which of its routes were stale.
fn terrain(old: v2::Terrain, v3::Placement { origin, cell }: v3::Placement) -> Option<v4::Terrain> {
    let v2::Terrain {
        space,
        bounds,
        map,
        ground,
        obstacles,
        options,
        regions,
        links,
        next_obstacle,
        next_region,
        next_link,
        revision: _,
        paths,
        fields,
    } = old;
    let link = |v2::Link { name, ends, both_ways, seconds, only }| v4::Link {
        name,
        ends,
        both_ways,
        seconds,
        only,
        places: None,
        manual: false,
        arc: 0.0,
    };
    let links = links.into_iter().map(|(id, old)| (id, link(old))).collect();
    let fixed = |v2::ObstacleOptions { lets_through, heights }| v4::ObstacleOptions {
        lets_through,
        heights,
        motion: None,
        blocks: v4::Blocks::Both,
    };
    let options = options.into_iter().map(|(id, old)| (id, fixed(old))).collect();
    let map = map.map(|cells| v4::Map { origin, cell, cells });
    let ground = if let Some(old) = ground { Some([(MAIN_PIECE, piece(old)?)].into()) } else { None };
    Some(v4::Terrain {
        space,
        bounds,
        map,
        ground,
        obstacles,
        options,
        regions,
        links,
        next_obstacle,
        next_region,
        next_link,
        paths,
        fields,
    })
}

/// It does not say where walls stand on its rim, so ground that was found with voxels is joined to no other piece.
fn piece(v2::Ground { vertices, triangles, climb, headroom, is_seamless }: v2::Ground) -> Option<Vec<u8>> {
    let corner =
        |index: u32| vertices.get(index as usize).map(|&it| Vec3::from(it)).filter(|&it| is_sane(it));
    let corners = triangles.into_iter().map(|[a, b, c]| Some([corner(a)?, corner(b)?, corner(c)?]));
    let (corners, cell) = (corners.collect::<Option<Vec<_>>>()?, if is_seamless { USUAL_CELL } else { 0.0 });
    let (mut walkable, _) =
        Walkable::outlined(corners.into_iter(), Stature { climb, headroom }, cell, &|_| false);
    walkable.rim.iter_mut().for_each(|edge| edge.is_open = !is_seamless);
    Some(BakedLevel::new(walkable, None)?.to_bytes())
}

fn agent(old: v2::Agent, additions: v3::Additions, dt: f64) -> v4::Agent {
    let v3::Additions { user_data, remainder, game_speed, forced_state, arrival } = additions;
    let transit = |v2::Transit { link, to, steps_left }| v4::Transit {
        link,
        to,
        steps_left,
        steps: steps_left,
        place_on: None,
        arc: 0.0,
        is_manual: false,
    };
    v4::Agent {
        pace: v4::Pace::Near,
        is_groundless: false,
        role: old.role,
        radius: old.radius,
        id: old.id,
        position: old.position,
        velocity: old.velocity,
        slide: old.slide,
        transit: old.transit.map(|old| Box::new(transit(*old))),
        heading: old.heading,
        placed: old.placed,
        is_offspring: old.is_offspring,
        mind: mind(old.mind, forced_state, dt),
        individual: old.individual,
        last_thought: old.last_thought,
        progress: old.progress,
        windows_to_reminder: 0,
        avoidance: old.avoidance,
        previous_position: old.previous_position,
        previous_heading: old.previous_heading,
        up: old.up,
        corrections: old.corrections,
        desired_velocity: old.velocity,
        remainder,
        game_speed,
        arrival,
        user_data,
    }
}

fn mind(old: v2::Mind, forced_state: Option<Arc<str>>, dt: f64) -> v4::Mind {
    let v2::Mind { stays, speed_scale, target, order, facing, path, routes, record, rare } = old;
    let rare = match rare.map(|rare| *rare) {
        Some(v2::RareState { cooldowns, claims, bids, awaited, tags, spacing }) => Some(v4::RareState {
            cooldowns,
            bookmarks: Vec::new(),
            claims,
            bids,
            awaited,
            tags,
            spacing,
            forced_state,
        }),
        None => forced_state.map(|state| v4::RareState { forced_state: Some(state), ..Default::default() }),
    };
    let journeys = journeys(&record, dt);
    v4::Mind {
        stays,
        speed_scale,
        target,
        order,
        facing,
        path,
        routes,
        reads_field: false,
        has_just_arrived: false,
        journeys,
        record,
        rare: rare.map(Box::new),
    }
}

/// In format 3, `lib.arrival` kept each journey in its entry's `own`. The keys stay there too, as a pack may have its own
/// copy of that file.
fn journeys(record: &[v2::Slot], dt: f64) -> Vec<v4::Journey> {
    let mut owns = BTreeMap::<u32, BTreeMap<&str, &v2::Item>>::new();
    for slot in record {
        if let v2::Value::One(item) = &slot.value {
            owns.entry(slot.scope).or_default().insert(&slot.key, item);
        }
    }
    let journey = |(scope, own): (u32, BTreeMap<&str, &v2::Item>)| {
        let number = |key| if let v2::Item::Number(number) = own.get(key)? { Some(*number) } else { None };
        let stop = match (own.get("goal"), number("settled_at")) {
            (Some(&&v2::Item::Vector(goal)), Some(distance)) => Some(v4::Stop {
                goal,
                distance: distance as f32,
                leash: number("leash").map(|leash| leash as f32),
                reported_for: own.get("has_stopped").and(number("order")).map(|order| order as u32),
            }),
            _ => None,
        };
        let wait = number("held_at")
            .zip(number("held_since"))
            .map(|(left, since)| (left as f32, (since / dt).round() as u64));
        (stop.is_some() || wait.is_some()).then_some(v4::Journey { scope, stop, wait, headway: None })
    };
    owns.into_iter().filter_map(journey).collect()
}
