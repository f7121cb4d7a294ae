//! An agent's slot in a formation. A batch lays each formation out once, and one that fills many batches is laid out once
//! for them all.

use glam::{Vec2, Vec3};

use super::turn::Turn;
use crate::agents::{Tag, Target};
use crate::crowd::{Formation, Member};
use crate::lanes::LANES;

/// Bodies are given at least this many radii, so that they stand without touching.
const LEAST_WIDTH: f32 = 2.2;
/// A batch keeps this many layouts, and so does a pass.
const MOST_LAYOUTS: usize = 1024;

impl Turn<'_> {
    /// Its place among the followers of the agent at rank `leader`: x is ahead of that, and y to its left.
    pub fn slot(&mut self, leader: u32, shape: Formation, spacing: f32, tag: Option<Tag>) -> Vec3 {
        // The others must leave it this much room, whatever their own spacing.
        if self.mind().spacing() != spacing {
            self.mind_mut().rare.make_mut().spacing = spacing;
        }
        let (world, rank) = (self.world, self.rank());
        let is_tagged = |rank| tag.is_none_or(|tag| tag.includes(rank, world.senses.body(rank).behaviour));
        let leader_id = world.senses.body(leader).id;
        let followers = || world.followers_of(leader_id);
        let members = || followers().filter(|&rank| is_tagged(rank));
        let own_slot = |members: &[Member]| {
            let found = members.binary_search_by_key(&rank, |member| member.rank);
            found.map_or(Vec3::ZERO, |at| members[at].place.extend(0.0))
        };
        if self.agent().mind().target != Some(Target::Agent(leader_id)) || !is_tagged(rank) {
            self.charge(20 * followers().len());
            return own_slot(&self.lay_out(leader, shape, members().chain([rank])));
        }
        let key = (leader, shape, tag.map(Tag::identity).unwrap_or_default());
        if !self.output.layouts.contains_key(&key) {
            // A script that asks about every leader must not fill memory.
            if self.output.layouts.len() > MOST_LAYOUTS {
                self.output.layouts.clear();
            }
            // Each batch pays for its share, whichever of them does the work.
            self.charge(20 * followers().len().min(LANES));
            let shared = world.layouts.lock().get(&key).cloned();
            let layout = shared.unwrap_or_else(|| self.lay_out(leader, shape, members()).into());
            if layout.len() > LANES && world.layouts.lock().len() < MOST_LAYOUTS {
                world.layouts.lock().insert(key, layout.clone());
            }
            self.output.layouts.insert(key, layout);
        }
        own_slot(&self.output.layouts[&key])
    }

    fn lay_out(&self, leader: u32, shape: Formation, ranks: impl Iterator<Item = u32>) -> Vec<Member> {
        let (world, leader) = (self.world, self.world.senses.body(leader));
        let ahead = leader.heading.truncate().normalize_or(Vec2::X);
        let member = |rank| {
            let body = world.senses.body(rank);
            let offset = (body.position - leader.position).truncate();
            Member {
                rank,
                place: Vec2::new(ahead.dot(offset), ahead.perp_dot(offset)),
                width: world.agent(rank).mind().spacing().max(LEAST_WIDTH * body.radius).max(1e-3),
                clearance: LEAST_WIDTH * body.radius.midpoint(leader.radius),
            }
        };
        let mut members: Vec<_> = ranks.map(member).collect();
        shape.lay_out(&mut members);
        members.sort_unstable_by_key(|member| member.rank);
        members
    }
}
