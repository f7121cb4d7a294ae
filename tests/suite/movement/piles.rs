//! Thousands of bodies on one spot.

use moonsteer::{Simulation, Vec3};

use crate::support::*;

#[test]
fn no_shipped_recipe_runs_out_of_fuel_in_a_pile() {
    let stacks = [
        r#"blend { "separation", "alignment", "cohesion" }"#,
        r#""avoid_agents""#,
        r#""queue""#,
        r#""keep_headway""#,
        r#""go_to""#,
        r#"{ "interpose", tag = "it" }"#,
    ];
    for (stack, spread) in stacks.into_iter().flat_map(|stack| [(stack, 0.0), (stack, 2.0)]) {
        // This is as much for each agent as the defaults give to 100,000.
        let mut limits = untimed();
        (limits.fuel, limits.step_fuel) = (750_000, 750_000);
        let mut sim = brain(&format!("return brain {{ steer = {stack} }}")).limits(limits).build().unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1500 {
            send(&mut sim, at(random.f32(), random.f32()) * spread, at(1.0, 0.0));
        }
        sim.step();
        assert_eq!(faults(&step(&mut sim)).first(), None, "{stack} {spread}");
    }
}

#[test]
fn a_pile_of_solid_bodies_spreads_out() {
    let mut sim = behaviour(r#"(script: "stop", vehicle: (radius: 0.3, solid: true))"#).build().unwrap();
    (0..500).for_each(|_| _ = sim.spawn("it", Vec3::ZERO).unwrap());
    run(&mut sim, 3.0);
    assert!(least_gap(&sim) > 0.55, "{}", least_gap(&sim));
}

#[test]
fn most_gives_the_nearest_in_order_of_id() {
    let source = r#"return brain { think = function(me)
        if me.id % 100 > 0 then return end
        for _, case in ipairs({ { 9, "", 7 }, { math.huge, "odd", 1 }, { 30, "odd", 150 }, { 1, "", 50 }, { 5, "", 0 } }) do
            local radius, tag, most = case[1], case[2], case[3]
            local all, few = table.clone(me:neighbours(radius, tag)), me:neighbours(radius, tag, most)
            table.sort(all, function(a, b) return distance(a.position, me.position) < distance(b.position, me.position) end)
            assert(#few == math.min(most, #all) and me:flock(radius, tag, nil, most) == #few)
            for index, other in ipairs(few) do
                assert(table.find(all, other) <= most and (index == 1 or few[index - 1].id < other.id))
            end
        end
        me:emit("checked")
    end }"#;
    let mut sim: Simulation = brain(source).build().unwrap();
    let mut random = fastrand::Rng::with_seed(1);
    for index in 0..1500 {
        let id = sim.spawn("it", at(random.f32(), random.f32()) * 30.0).unwrap();
        sim.set_tag(id, "odd", index % 2 == 1).unwrap();
    }
    assert_eq!(emitted(&run(&mut sim, 2.0 / 60.0), "checked").len(), 30);
}
