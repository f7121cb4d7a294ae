//! Format 2, which is the one written. Once it is released, nothing here may change.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::v1;
pub use super::v1::{
    Agent, Bounds, Course, Dodge, Edge, Field, Item, Job, Message, Mind, Obstacle, Path, Plan, Planner,
    Progress, Role, Route, Slot, Space, Target, Value,
};

#[derive(Serialize, Deserialize)]
pub struct Save {
    pub dt: f64,
    pub seed: u64,
    pub steps: u64,
    pub cell: f32,
    pub terrain: Terrain,
    pub planner: Planner,
    pub vars: Vec<Slot>,
    pub roles: Vec<Role>,
    pub agents: Vec<Agent>,
    pub next_agent: u64,
    pub mail: Vec<Message>,
    pub switched_off: Option<SwitchedOff>,
}

#[derive(Serialize, Deserialize)]
pub struct Terrain {
    pub space: Space,
    pub bounds: Option<Bounds>,
    pub map: Option<Map>,
    pub obstacles: BTreeMap<u64, Obstacle>,
    pub next_obstacle: u64,
    pub revision: u64,
    pub paths: BTreeMap<String, Path>,
    pub fields: BTreeMap<String, Field>,
}

#[derive(Serialize, Deserialize)]
pub struct Map {
    pub columns: u64,
    pub cells: u64,
    /// A bit for each cell, the first being the lowest.
    pub blocked: Vec<u8>,
}

impl Map {
    pub fn new(columns: u64, blocked: &[bool]) -> Self {
        let byte =
            |cells: &[bool]| cells.iter().rfold(0, |byte, &is_blocked| byte << 1 | u8::from(is_blocked));
        Self { columns, cells: blocked.len() as u64, blocked: blocked.chunks(8).map(byte).collect() }
    }

    pub fn cells(&self) -> Vec<bool> {
        let bits = self.blocked.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
        bits.take(self.cells as usize).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct SwitchedOff {
    /// Of the packs, as an edit switches everything on again.
    pub fingerprint: u64,
    /// By key.
    pub sites: Vec<String>,
}

impl From<v1::Save> for Save {
    fn from(old: v1::Save) -> Self {
        let fingerprint = old.switched_off.first().map(|&(_, fingerprint)| fingerprint);
        let sites = old.switched_off.into_iter().map(|(site, _)| site).collect();
        Self {
            dt: old.dt,
            seed: old.seed,
            steps: old.steps,
            cell: old.cell,
            terrain: Terrain {
                space: old.space,
                bounds: old.bounds,
                map: old.map.map(|map| Map::new(map.columns, &map.blocked)),
                obstacles: old.obstacles,
                next_obstacle: old.next_obstacle,
                revision: old.revision,
                paths: old.paths,
                fields: old.fields,
            },
            planner: old.planner,
            vars: old.vars,
            roles: old.roles,
            agents: old.agents,
            next_agent: old.next_agent,
            mail: old.mail,
            switched_off: fingerprint.map(|fingerprint| SwitchedOff { fingerprint, sites }),
        }
    }
}
