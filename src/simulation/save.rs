//! Saves, and the hash, which is of the same bytes.
//!
//! A save is `MAGIC`, a 32-bit version, a 64-bit XXH3 of the rest (both little-endian), and a
//! [`Contents`] in postcard. Postcard stores no names, so changing the fields of any type that
//! `Contents` holds makes a new version, and the old one must still load.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::state::{STEP_LENGTHS, State};
use super::{Error, Simulation};
use crate::crowd::{Agent, Agents, Random, Record};
use crate::mind::Message;
use crate::navigation::{Planner, SavedPlanner};
use crate::pack::Limits;
use crate::space::{Bounds, FlowField, Map, Obstacle, ObstacleId, Space, Terrain, Track};

const MAGIC: &[u8] = b"moonsteer save\n";
const VERSION: u32 = 1;
const HEADER: usize = MAGIC.len() + 12;

#[derive(Serialize, Deserialize)]
struct Contents<'a> {
    dt: f64,
    seed: u64,
    steps: u64,
    cell: f32,
    space: Space,
    bounds: Option<Bounds>,
    map: Option<Cow<'a, Map>>,
    obstacles: BTreeMap<ObstacleId, Cow<'a, Obstacle>>,
    next_obstacle: u64,
    revision: u64,
    paths: Cow<'a, BTreeMap<String, Arc<Track>>>,
    fields: Cow<'a, BTreeMap<String, FlowField>>,
    vars: Cow<'a, Record>,
    /// The behaviours and states in use, by name.
    roles: Vec<(Arc<str>, Option<Arc<str>>)>,
    /// Each with its place in `roles`, and the radius that it was kept clear of obstacles for.
    agents: Vec<(u32, f32, Cow<'a, Agent>)>,
    next_agent: u64,
    mail: Cow<'a, [Message]>,
    planner: SavedPlanner,
    /// Each with a fingerprint of the scripts, as an edit switches it on again.
    switched_off: Vec<(String, u64)>,
}

impl Simulation {
    fn contents(&self) -> Contents<'_> {
        let State { dt, seed, steps, agents, terrain, vars, mail, cell, planner } = &self.state;
        let program = &self.minds.program;
        let (mut roles, mut numbers) = (Vec::new(), vec![None; program.roles.len()]);
        let mut number_of = |agent: &Agent| {
            *numbers[agent.mind.role as usize].get_or_insert_with(|| {
                roles.push((
                    program.behaviour(agent.behaviour).name.clone(),
                    program.role(agent.mind.role).state.clone(),
                ));
                roles.len() as u32 - 1
            })
        };
        let living = agents
            .living()
            .map(|agent| (number_of(agent), agent.vehicle.radius, Cow::Borrowed(agent)))
            .collect();
        let off = program.sites.iter().zip(&self.minds.switched_off).filter(|(_, off)| **off);
        Contents {
            dt: *dt,
            seed: *seed,
            steps: *steps,
            cell: *cell,
            space: terrain.space,
            bounds: terrain.bounds,
            map: terrain.map.as_ref().map(Cow::Borrowed),
            obstacles: terrain.placed().map(|(id, obstacle)| (id, Cow::Borrowed(obstacle))).collect(),
            next_obstacle: terrain.next_obstacle,
            revision: terrain.revision,
            paths: Cow::Borrowed(&terrain.paths),
            fields: Cow::Borrowed(&terrain.fields),
            vars: Cow::Borrowed(vars),
            roles,
            agents: living,
            next_agent: agents.next_id,
            mail: Cow::Borrowed(mail),
            planner: planner.save(terrain),
            switched_off: off.map(|(site, _)| (site.key.clone(), self.minds.fingerprint)).collect(),
        }
    }

    /// A fingerprint of the whole state. Two games in lockstep have desynced if theirs differ.
    pub fn hash(&self) -> u64 {
        xxh3_64(&self.save()[HEADER..])
    }

    /// The whole state: agents, memory, messages, routes, obstacles and all. Packs are not in it.
    pub fn save(&self) -> Vec<u8> {
        let mut bytes = [MAGIC, &VERSION.to_le_bytes(), &[0; 8]].concat();
        bytes.reserve(self.agent_count() * 128);
        // Writing to a vector cannot fail, and `load` refuses a save that is empty.
        let mut bytes = postcard::to_extend(&self.contents(), bytes).unwrap_or_else(|_| vec![0; HEADER]);
        let checksum = xxh3_64(&bytes[HEADER..]);
        bytes[HEADER - 8..HEADER].copy_from_slice(&checksum.to_le_bytes());
        bytes
    }

    /// Writes a [`save`](Self::save) to a file. A crash meanwhile leaves the old file whole.
    pub fn save_to(&self, path: impl AsRef<std::path::Path>) -> Result<(), Error> {
        Ok(crate::pack::write_whole(path.as_ref(), &self.save())?)
    }

    /// Replaces the whole state with a save's, its seed and step length too. If the packs have
    /// changed since, agents carry over as they do in a reload. On an error nothing changes.
    pub fn load(&mut self, save: &[u8]) -> Result<(), Error> {
        let damaged = |reason: &str| Error::BadSave(format!("the save is damaged: {reason}"));
        let contents: Contents =
            postcard::from_bytes(body(save)?).map_err(|error| damaged(&error.to_string()))?;
        contents.check_size(&self.loader.limits).map_err(Error::Invalid)?;
        contents.check().map_err(|reason| damaged(&reason))?;
        let program = self.minds.program.clone();
        let find = |(behaviour, state): &(Arc<str>, Option<Arc<str>>)| {
            let behaviour = self.behaviour_named(behaviour)?;
            Ok((behaviour, program.role_in_state(behaviour, state.as_deref())))
        };
        let roles = contents.roles.iter().map(find).collect::<Result<Vec<_>, Error>>()?;

        let Contents { dt, seed, steps, cell, space, bounds, next_obstacle, revision, .. } = contents;
        let obstacles =
            contents.obstacles.into_iter().map(|(id, obstacle)| (id, obstacle.into_owned())).collect();
        let (paths, fields) = (contents.paths.into_owned(), contents.fields.into_owned());
        let terrain = Terrain::new(space, bounds, contents.map.map(Cow::into_owned), obstacles);
        let terrain = Terrain { next_obstacle, revision, paths, fields, ..terrain };
        let planner = Planner::restore(contents.planner, &terrain)
            .ok_or_else(|| damaged("its routes do not fit its obstacles"))?;
        let mut agents = Agents::default();
        agents.next_id = contents.next_agent;
        for (number, radius, agent) in contents.agents {
            let (mut agent, (behaviour, role)) = (agent.into_owned(), roles[number as usize]);
            (agent.vehicle.radius, agent.scripted) = (radius, contents.roles[number as usize].1.is_some());
            program.cast(&mut agent, behaviour, role, Random::new(seed), steps);
            agents.all.push(agent);
        }

        let (vars, mail) = (contents.vars.into_owned(), contents.mail.into_owned());
        self.state = State { dt, seed, steps, agents, terrain, vars, mail, cell, planner };
        for (site, off) in program.sites.iter().zip(&mut self.minds.switched_off) {
            *off = contents
                .switched_off
                .iter()
                .any(|(key, print)| *key == site.key && *print == self.minds.fingerprint);
        }
        (self.scratch.is_routing, self.explanation, self.owed) = (true, None, None);
        Ok(())
    }
}

/// What follows the header, if the header vouches for it.
fn body(save: &[u8]) -> Result<&[u8], Error> {
    let refuse = |reason: &str| Err(Error::BadSave(reason.into()));
    if !save.starts_with(&MAGIC[..MAGIC.len().min(save.len())]) {
        return refuse("this is not a moonsteer save");
    }
    let Some((header, body)) = save.split_at_checked(HEADER) else { return refuse("the save is cut off") };
    let number = |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | u64::from(byte));
    let (version, checksum) = header[MAGIC.len()..].split_at(4);
    if number(version) > VERSION.into() {
        return refuse(&format!(
            "the save is from a newer moonsteer: its format is {}, and this one reads up to {VERSION}",
            number(version)
        ));
    }
    if number(version) == 0 || number(checksum) != xxh3_64(body) {
        return refuse("the save is damaged or cut off: its checksum does not match");
    }
    Ok(body)
}

impl Contents<'_> {
    fn check_size(&self, limits: &Limits) -> Result<(), String> {
        if self.agents.len() > limits.agents {
            return Err(format!(
                "the save has {} agents, and the limit is {}",
                self.agents.len(),
                limits.agents
            ));
        }
        self.map.iter().try_for_each(|map| map.check(limits.map_cells))
    }

    /// A checksum stops accidents. This stops a save that was made to break what a step assumes.
    fn check(&self) -> Result<(), String> {
        const COUNTABLE: u64 = 1 << 53;
        self.bounds.iter().try_for_each(Bounds::check)?;
        self.obstacles.values().try_for_each(|obstacle| obstacle.check())?;
        self.fields.values().try_for_each(FlowField::check)?;
        let is_sound = STEP_LENGTHS.contains(&self.dt)
            && (0.01..=1e4).contains(&self.cell)
            && [self.steps, self.next_agent, self.next_obstacle, self.revision]
                .iter()
                .all(|&count| count < COUNTABLE)
            && self.obstacles.keys().all(|id| id.0 < self.next_obstacle)
            && self.agents.is_sorted_by(|(.., a), (.., b)| a.id < b.id)
            && self.agents.iter().all(|(role, _, agent)| {
                (*role as usize) < self.roles.len() && agent.id.0 < self.next_agent && agent.is_sound()
            });
        if is_sound { Ok(()) } else { Err("a number in it is out of range".into()) }
    }
}
