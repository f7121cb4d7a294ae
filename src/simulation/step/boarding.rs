//! Puts bodies on the links that their routes have brought them to.

use glam::Vec3;

use crate::agents::{Agents, Progress, Timer, Transit};
use crate::crowd::LinkTraffic;
use crate::mind::Event;
use crate::navigation::Plan;
use crate::senses::Senses;
use crate::space::Terrain;

pub(super) fn board(
    agents: &mut Agents,
    senses: &Senses,
    terrain: &Terrain,
    dt: f64,
    events: &mut Vec<Event>,
) {
    let (mut traffic, mut asked) = (None, Vec::new());
    for agent in agents.awake_by_id(|agent| agent.intent().is_boarding) {
        let mut is_aboard = agent.transit().is_some();
        for (slot, route) in agent.mind().routes.iter().enumerate().filter(|(_, route)| route.is_boarding) {
            let traffic = traffic.get_or_insert_with(|| LinkTraffic::new(agents, senses, terrain, dt as f32));
            let passage = route.next_passage(terrain, agent.access());
            let granted = passage.filter(|&passage| !is_aboard && traffic.try_to_board(agent, passage));
            is_aboard |= granted.is_some();
            asked.push((agent.rank(), slot, granted));
        }
    }
    for (rank, slot, granted) in asked {
        let mut agent = agents.at_mut(rank);
        agent.mind.routes[slot].is_boarding = false;
        let Some(passage) = granted else { continue };
        if let Plan::Found { corners, next, .. } = &mut agent.mind.routes[slot].plan {
            *next = (*next + 2).min(corners.len() - 1);
        }
        let link = &terrain.links.all()[&passage.id];
        let steps = Timer::steps_in(passage.seconds.into(), dt).max(1);
        let body = agent.body();
        body.rare.make_mut().transit = Some(Transit {
            place_on: link.places.map(|_| passage.id),
            arc: link.arc,
            is_manual: link.manual,
            ..Transit::new(link.name.clone(), passage.landing, steps)
        });
        *body.progress = Progress::at(body.motion.position);
        if link.manual {
            body.motion.velocity = Vec3::ZERO;
        }
        let (from, to) = (passage.entry, passage.landing);
        events.push(Event::LinkEntered { agent: agent.id, link: link.name.clone(), from, to });
    }
}
