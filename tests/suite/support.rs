use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use moonsteer::{AgentId, Builder, Diagnostic, Event, Limits, Obstacle, Simulation, Value, Vec3};
use serde_json::Value as Json;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub fn at(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

/// The default limits, except that the clock stops nothing, however slow the machine.
pub fn untimed() -> Limits {
    let mut limits = Limits::default();
    limits.call_time = Duration::MAX;
    limits
}

pub fn pack(files: &[(&str, &str)]) -> Builder {
    Simulation::builder().limits(untimed()).pack_from_memory("test", files.iter().copied())
}

/// A pack whose behaviour `it` has this brain.
pub fn brain(source: &str) -> Builder {
    pack(&[("scripts/brains/it.lua", source), ("behaviours/it.ron", r#"(script: "it")"#)])
}

/// One agent of the behaviour `it`, at the origin.
pub fn lone(builder: Builder) -> (Simulation, AgentId) {
    let mut sim = builder.build().unwrap();
    let id = sim.spawn("it", Vec3::ZERO).unwrap();
    (sim, id)
}

pub fn behaviour(ron: &str) -> Builder {
    pack(&[("behaviours/it.ron", ron)])
}

/// Steps for `seconds`, calling `look` after each step, and returns the events. No script may fail.
pub fn watch(sim: &mut Simulation, seconds: f64, mut look: impl FnMut(&Simulation)) -> Vec<Event> {
    for _ in 0..(seconds / sim.dt()).round() as u64 {
        sim.step();
        look(sim);
    }
    let events: Vec<_> = sim.drain_events().collect();
    assert_eq!(faults(&events), [] as [&Diagnostic; 0]);
    events
}

/// Runs `body`, which makes its own assertions, as the `think` of an agent at the origin.
pub fn assert_in_lua(body: &str, prepare: impl FnOnce(&mut Simulation)) {
    let (mut sim, _) =
        lone(brain(&format!("return brain {{ think = function(me, p) {body} me:emit('done') end }}")));
    prepare(&mut sim);
    assert_eq!(emitted(&run(&mut sim, 2.0 / 60.0), "done").len(), 2);
}

pub fn run(sim: &mut Simulation, seconds: f64) -> Vec<Event> {
    watch(sim, seconds, |_| {})
}

pub fn step(sim: &mut Simulation) -> Vec<Event> {
    sim.step();
    sim.drain_events().collect()
}

pub fn faults(events: &[Event]) -> Vec<&Diagnostic> {
    events
        .iter()
        .filter_map(
            |event| if let Event::ScriptError { diagnostic, .. } = event { Some(diagnostic) } else { None },
        )
        .collect()
}

pub fn emitted(events: &[Event], wanted: &str) -> Vec<Option<Value>> {
    let value = |event: &Event| match event {
        Event::Emitted { name, value, .. } if **name == *wanted => Some(value.clone()),
        _ => None,
    };
    events.iter().filter_map(value).collect()
}

pub fn position(sim: &Simulation, id: AgentId) -> Vec3 {
    sim.agent(id).unwrap().position()
}

pub fn speed(sim: &Simulation, id: AgentId) -> f32 {
    sim.agent(id).unwrap().velocity().length()
}

pub fn number(sim: &Simulation, id: AgentId, key: &str) -> f64 {
    sim.agent(id)
        .unwrap()
        .memory(key)
        .and_then(Value::as_number)
        .unwrap_or_else(|| panic!("no number `{key}`"))
}

/// The least distance between two agents' centres.
pub fn least_gap(sim: &Simulation) -> f32 {
    let places: Vec<_> = sim.agents().map(|agent| agent.position()).collect();
    (0..places.len())
        .flat_map(|a| (0..a).map(move |b| (a, b)))
        .map(|(a, b)| places[a].distance(places[b]))
        .fold(f32::MAX, f32::min)
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn join(&self, name: &str) -> PathBuf {
        self.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.join(name).parent().unwrap()).unwrap();
        std::fs::write(self.join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.join(name)).unwrap()
    }

    /// Runs `moonsteer` here.
    pub fn moonsteer(&self, arguments: &str) -> Ran {
        moonsteer(self.path(), &arguments.split_whitespace().collect::<Vec<_>>())
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Ran {
    /// Each line of a successful run's output.
    pub fn json(&self) -> Vec<Json> {
        assert_eq!(self.code, 0, "{}", self.err);
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn hash(&self) -> String {
        self.json()[0]["hash"].as_str().unwrap().into()
    }
}

pub fn moonsteer(folder: impl AsRef<Path>, arguments: &[&str]) -> Ran {
    let output =
        Command::new(env!("CARGO_BIN_EXE_moonsteer")).current_dir(folder).args(arguments).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code().unwrap(), out: text(output.stdout), err: text(output.stderr) }
}

pub fn state(sim: &Simulation, id: AgentId) -> &str {
    sim.agent(id).unwrap().state().unwrap()
}

/// Takes `steps` steps, and gives each change of state of one agent as `step state`.
pub fn history(sim: &mut Simulation, id: AgentId, steps: u64) -> Vec<String> {
    let mut changes = Vec::new();
    for _ in 0..steps {
        let number = sim.steps();
        for event in run(sim, sim.dt()) {
            match event {
                Event::StateChanged { agent, to, .. } if agent == id => {
                    changes.push(format!("{number} {to}"))
                }
                _ => {}
            }
        }
    }
    changes
}

/// The names of what was emitted, in order, between spaces.
pub fn said(events: &[Event]) -> String {
    let name =
        |event: &Event| if let Event::Emitted { name, .. } = event { Some(name.to_string()) } else { None };
    events.iter().filter_map(name).collect::<Vec<_>>().join(" ")
}

/// A row of agents of the behaviour `it`, two metres apart.
pub fn row<const COUNT: usize>(builder: Builder) -> (Simulation, [AgentId; COUNT]) {
    let mut sim = builder.build().unwrap();
    let ids = std::array::from_fn(|number| sim.spawn("it", at(2.0 * number as f32, 0.0)).unwrap());
    (sim, ids)
}

/// Spawns an agent of the behaviour `it`, with a target.
pub fn send(sim: &mut Simulation, from: Vec3, to: Vec3) -> AgentId {
    let id = sim.spawn("it", from).unwrap();
    sim.set_target(id, to).unwrap();
    id
}

pub fn traveller(radius: f32) -> moonsteer::Builder {
    behaviour(&format!(r#"(script: "go_to", vehicle: (radius: {radius}))"#))
}

pub fn wall(sim: &mut Simulation, from: Vec3, to: Vec3) -> moonsteer::ObstacleId {
    sim.add_obstacle(Obstacle::Wall { from, to }).unwrap()
}

/// A square room round (10, 0), with a gap of `door` in its far side.
pub fn room(sim: &mut Simulation, door: f32) {
    let corners = [
        at(13.0, door / 2.0),
        at(13.0, 3.0),
        at(7.0, 3.0),
        at(7.0, -3.0),
        at(13.0, -3.0),
        at(13.0, -door / 2.0),
    ];
    corners.windows(2).for_each(|pair| _ = wall(sim, pair[0], pair[1]));
}

pub fn unreachable(events: &[Event]) -> usize {
    events.iter().filter(|event| matches!(event, Event::Unreachable { .. })).count()
}

pub fn rectangle((left, bottom): (f32, f32), (right, top): (f32, f32)) -> Vec<Vec3> {
    vec![at(left, bottom), at(right, bottom), at(right, top), at(left, top)]
}

/// Sends an agent to `goal`, and gives its place after each step until it says that it has arrived.
pub fn journey(sim: &mut Simulation, id: AgentId, goal: Vec3) -> Vec<Vec3> {
    sim.set_target(id, goal).unwrap();
    let mut places = vec![position(sim, id)];
    while emitted(&run(sim, sim.dt()), "arrived").is_empty() {
        places.push(position(sim, id));
        assert!(places.len() < 6000, "it is at {} and has not come to {goal}", position(sim, id));
    }
    places
}

/// Seen from above.
pub fn walked(places: &[Vec3]) -> f32 {
    places.windows(2).map(|pair| pair[0].truncate().distance(pair[1].truncate())).sum()
}
