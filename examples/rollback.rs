//! Rollback netcode: a peer guesses at input that is late, and goes back when its guess was wrong.
//!
//! It ends with the very hash of a game that had all the input on time.

use std::collections::VecDeque;

use moonsteer::{AgentId, Error, Map, Simulation, Snapshot, Spawn, Vec3};

/// Steps by which the other player's input is late.
const LAG: u64 = 6;
const STEPS: u64 = 600;

/// The other player's input: whether they are holding the door shut.
fn holds_door(step: u64) -> bool {
    (40..130).contains(&step) || (200..215).contains(&step)
}

/// Two rooms, with a door at (8, 4) and a long way round.
fn new_game() -> Result<(Simulation, AgentId), Error> {
    let is_wall = |cell: usize| cell % 16 == 8 && ![4, 5, 14, 15].contains(&(cell / 16));
    let mut sim =
        Simulation::builder().map(Map::new(16, (0..256).map(is_wall).collect::<Vec<_>>())).build()?;
    let runner = Spawn::new("traveller", Vec3::new(1.5, 1.5, 0.0)).target(Vec3::new(14.5, 1.5, 0.0));
    let runner = sim.spawn_with(&runner)?;
    Ok((sim, runner))
}

fn play(sim: &mut Simulation, is_door_held: bool) -> Result<(), Error> {
    sim.set_cell(8, 4, is_door_held)?;
    sim.set_cell(8, 5, is_door_held)?;
    sim.step();
    Ok(())
}

fn main() -> Result<(), Error> {
    let ((mut on_time, _), (mut peer, runner)) = (new_game()?, new_game()?);
    assert_eq!(peer.pack_hash(), on_time.pack_hash(), "the players' mods differ");
    (0..STEPS).try_for_each(|step| play(&mut on_time, holds_door(step)))?;

    // The state before each step that was played on a guess.
    let mut unconfirmed = VecDeque::<Snapshot>::new();
    let (mut guess, mut rollbacks) = (false, 0);
    for frame in 0..STEPS + LAG {
        if let Some(before) = unconfirmed.pop_front_if(|oldest| oldest.steps() + LAG == frame)
            && holds_door(before.steps()) != guess
        {
            guess = holds_door(before.steps());
            rollbacks += 1;
            peer.restore(&before)?;
            play(&mut peer, guess)?;
            unconfirmed.clear();
        }
        while peer.steps() <= frame.min(STEPS - 1) {
            unconfirmed.push_back(peer.snapshot());
            play(&mut peer, guess)?;
        }
        // Steps that are played again raise their events again, so a game waits to act on those that matter.
        peer.drain_events().for_each(drop);
    }

    println!("{rollbacks} rollbacks; the runner's order is {:?}", peer.agent(runner)?.order());
    println!("hashes {:016x} and {:016x}", peer.hash(), on_time.hash());
    assert_eq!(peer.hash(), on_time.hash());
    Ok(())
}
