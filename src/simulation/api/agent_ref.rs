use glam::Vec3;

use crate::agents::{Agent, AgentId, Course, Mind, Pose, Scope, Target, Value};
use crate::motion::{Vehicle, square_to, turn_heading};
use crate::navigation::Aim;
use crate::simulation::{Simulation, Spawn};
use crate::space::Region;

/// This is an agent, to read.
#[derive(Clone, Copy)]
pub struct AgentRef<'a> {
    pub(in crate::simulation) simulation: &'a Simulation,
    pub(in crate::simulation) agent: Agent<'a>,
}

impl<'a> AgentRef<'a> {
    /// Returns its id.
    #[inline]
    pub fn id(&self) -> AgentId {
        self.agent.id()
    }

    /// Returns its behaviour's name.
    pub fn behaviour(&self) -> &'a str {
        &self.simulation.active.program.behaviour(self.agent.behaviour()).name
    }

    /// Returns its brain's innermost state. `None` if it has no script.
    pub fn state(&self) -> Option<&'a str> {
        self.simulation.active.program.role(self.role()).state.as_deref()
    }

    /// Returns whether it is in `state`, at any level.
    pub fn is_in(&self, state: &str) -> bool {
        self.simulation.active.program.chain_of(self.role()).any(|name| name == state)
    }

    /// Returns the name of its team.
    pub fn team(&self) -> &'a str {
        self.simulation.active.program.team_of(self.agent)
    }

    /// Returns the game's own number for it, which is 0 until it is set.
    pub fn user_data(&self) -> u64 {
        self.agent.details().user_data
    }

    /// Returns the game's factor on its top speed, without its script's.
    pub fn speed_scale(&self) -> f32 {
        self.agent.details().game_speed
    }

    /// Returns whether it has `tag`. Unless a script has set that, it has those that its behaviour lists, and the names
    /// of that behaviour and its ancestors.
    pub fn has_tag(&self, tag: &str) -> bool {
        let by_behaviour = || self.simulation.active.program.has_tag(self.agent.behaviour(), tag);
        self.agent.mind().own_tag(tag).unwrap_or_else(by_behaviour)
    }

    /// Returns where it is after the last step, in metres.
    pub fn position(&self) -> Vec3 {
        self.agent.position()
    }

    /// Returns the name of the region that it is in.
    pub fn region(&self) -> Option<&'a str> {
        self.simulation.terrain.regions.at(self.agent.position().as_dvec3()).map(Region::name)
    }

    /// Returns the name of the link that is carrying it.
    pub fn link(&self) -> Option<&'a str> {
        self.agent.transit().map(|transit| &*transit.link)
    }

    /// Returns its velocity in metres a second, with any knock-back.
    pub fn velocity(&self) -> Vec3 {
        self.agent.whole_velocity()
    }

    /// Returns the velocity that it wanted in the last step, after avoidance and before its limit on force. It suits an
    /// animation that moves the body. For a body on a link, or one that the game moves, it is the body's own.
    pub fn desired_velocity(&self) -> Vec3 {
        self.agent.desired_velocity()
    }

    /// Returns the unit vector that it faces along.
    pub fn heading(&self) -> Vec3 {
        self.agent.heading()
    }

    /// Returns where to draw it. After [`Simulation::advance`] this lies between the last two steps, so motion is
    /// smooth at any frame rate.
    #[inline]
    pub fn pose(&self) -> Pose {
        self.simulation.owed.map_or_else(|| self.agent.pose(), |owed| self.pose_between_steps(owed))
    }

    /// So many seconds are `owed` towards the next step.
    fn pose_between_steps(&self, owed: f64) -> Pose {
        let (Pose { position, heading, up }, previous) = (self.agent.pose(), self.agent.previous_pose());
        let share = (owed / self.simulation.dt()).clamp(0.0, 1.0) as f32;
        let turned = previous.heading.angle_between(heading) * share;
        let heading = turn_heading(previous.heading, heading, turned);
        let up = square_to(previous.up.lerp(up, share), heading);
        Pose { position: previous.position.lerp(position, share), heading, up }
    }

    /// Returns whether it stands as it is, and nothing senses or touches it. It is too far from every viewer, or its ground
    /// has gone, or it waits to be put outside an obstacle.
    pub fn is_suspended(&self) -> bool {
        let motion = self.agent.motion();
        motion.is_suspended || (motion.is_groundless && self.agent.is_scripted())
    }

    /// Returns the seconds between its turns, by its behaviour's `detail`. It is 0 if it is near a viewer, and infinite if it
    /// is suspended.
    pub fn turn_interval(&self) -> f64 {
        let period = self.agent.stride().map_or(0, |stride| stride.period);
        if self.is_suspended() { f64::INFINITY } else { period as f64 * self.simulation.dt() }
    }

    /// Returns its body and limits, with its own variation.
    pub fn vehicle(&self) -> Vehicle {
        *self.agent.vehicle()
    }

    /// Returns `None` too once a target agent has gone.
    pub fn target(&self) -> Option<Target> {
        let agents = &self.simulation.state.agents;
        let is_gone = |target: &Target| matches!(*target, Target::Agent(id) if agents.get(id).is_none());
        self.agent.mind().target.filter(|target| !is_gone(target))
    }

    /// Returns a value from `me.memory`.
    pub fn memory(&self, key: &str) -> Option<&'a Value> {
        self.agent.record().get(Scope::MEMORY, key.as_bytes())
    }

    /// Returns all of `me.memory`, in order of key.
    pub fn memories(&self) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
        self.agent.record().iter(Scope::MEMORY)
    }

    /// Returns the seconds for which it has wanted to move and got nowhere, in half seconds.
    pub fn stalled_for(&self) -> f32 {
        self.agent.progress().stalled_for
    }

    /// Returns a definition of one just like it, to spawn later or in another world. Timers, claims, routes and what
    /// `vary` gave it are not in it.
    pub fn to_spawn(&self) -> Spawn {
        let (mind, individual) = (self.agent.mind(), self.agent.individual());
        let owned = |(key, value): (&str, &Value)| (key.to_owned(), value.clone());
        let program = &self.simulation.active.program;
        let fits = |&(key, value): &(&str, &Value)| {
            program.check_own_value(self.agent.behaviour(), key, value).is_ok()
        };
        Spawn {
            velocity: self.agent.velocity(),
            heading: Some(self.agent.heading()),
            facing: mind.facing,
            speed_scale: self.agent.details().game_speed,
            state: self.state().filter(|&state| self.is_in(state)).map(Into::into),
            target: self.target(),
            path: match &mind.path {
                Some(Course::Named(name)) if self.simulation.terrain.paths.contains_key(&**name) => {
                    Some(name.to_string())
                }
                _ => None,
            },
            team: individual.and_then(|it| it.team.as_deref()).map(Into::into),
            tags: mind.tags().iter().map(|(tag, is_on)| (tag.to_string(), *is_on)).collect(),
            own_values: self.own_values().filter(fits).map(owned).collect(),
            memory: self.memories().map(owned).collect(),
            user_data: self.agent.details().user_data,
            ..Spawn::new(self.behaviour(), self.position())
        }
    }
}

/// Scenes, pictures and the inspector use these.
impl<'a> AgentRef<'a> {
    /// Returns its behaviour and state, as an index into the program's roles.
    pub(crate) fn role(&self) -> u32 {
        self.simulation.active.program.forced_role(self.agent.mind()).unwrap_or(self.agent.mind().role)
    }

    /// Returns whether its brain's state `inner` is `outer`, or is inside that.
    pub(crate) fn state_lies_in(&self, inner: &str, outer: &str) -> bool {
        let program = &self.simulation.active.program;
        let role = program.role_named(self.agent.behaviour(), inner.as_bytes());
        inner == outer || role.is_some_and(|role| program.chain_of(role).any(|name| name == outer))
    }

    pub(crate) fn mind(&self) -> &'a Mind {
        self.agent.mind()
    }

    /// Returns the name that a scene's timeline spawned it under, which may be empty.
    pub(crate) fn label(&self) -> Option<&'a str> {
        self.agent.individual()?.label.as_deref()
    }

    /// Those that it has in place of its behaviour's, by key.
    pub(crate) fn own_values(&self) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
        let settings = self.agent.details().individual.list(|individual| &individual.settings);
        settings.iter().map(|(key, value)| (&**key, value))
    }

    /// Returns its heading before the last step.
    pub(crate) fn previous_heading(&self) -> Vec3 {
        self.agent.previous_pose().heading
    }

    pub(crate) fn is_spot(&self) -> bool {
        self.simulation.active.program.is_spot(self.agent)
    }

    pub(crate) fn is_offspring(&self) -> bool {
        self.agent.details().is_offspring
    }

    pub(crate) fn is_stalled(&self) -> bool {
        self.agent.progress().is_stalled()
    }

    /// Returns the times that an obstacle or a solid edge has stopped it.
    pub(crate) fn corrections(&self) -> u64 {
        self.agent.details().corrections
    }

    pub(crate) fn target_position(&self) -> Option<Vec3> {
        self.simulation.state.agents.position_of(self.agent.mind().target?)
    }

    pub(crate) fn path_end(&self) -> Option<Vec3> {
        let track = self.agent.mind().path.as_ref()?.track(&self.simulation.terrain)?;
        track.corners.last().copied()
    }

    /// Returns the corners that are left of its latest route.
    pub(crate) fn route(&self) -> Option<Vec<Vec3>> {
        let followed = self.agent.mind().routes.iter().filter(|route| route.aim != Aim::Measure);
        let corners = followed.max_by_key(|route| route.planned)?.plan.ahead();
        (!corners.is_empty()).then(|| corners.iter().map(|corner| corner.point).collect())
    }

    /// On a level, it returns the ground that is nearest to `point`.
    pub(crate) fn settle(&self, point: Vec3) -> Vec3 {
        self.simulation.terrain.settle(point).unwrap_or(point)
    }
}

impl std::fmt::Debug for AgentRef<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "agent {} ({}) at {}", self.id(), self.behaviour(), self.position())
    }
}
