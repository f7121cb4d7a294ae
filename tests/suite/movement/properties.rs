use moonsteer::glam::DVec2;
use moonsteer::{Bounds, Edge, Obstacle, Space, Vec3};
use proptest::prelude::*;

use crate::support::*;

const NUMBERS: [&str; 12] = [
    "0",
    "1",
    "-1",
    "0.3",
    "1e-40",
    "1e19",
    "-3e38",
    "1e300",
    "math.huge",
    "-math.huge",
    "0/0",
    "math.random() * 50 - 25",
];

fn entry() -> impl Strategy<Value = String> {
    let number = || prop::sample::select(&NUMBERS[..]);
    let wish = prop_oneof![
        6 => (number(), number(), number(), number()).prop_map(|(x, y, z, urgency)| format!("vec({x}, {y}, {z}), {urgency}")),
        1 => prop::sample::select(&["nil", "7", "{}", "'x'", "error('no')"][..]).prop_map(String::from),
    ];
    let weight = || prop::sample::select(&[0.0, 0.01, 0.5, 1.0, 40.0, 1e9][..]);
    let leaf = (wish, weight())
        .prop_map(|(wish, weight)| format!("{{ function() return {wish} end, weight = {weight} }}"));
    leaf.prop_recursive(3, 12, 4, move |inner| {
        let kind = prop::sample::select(&["blend", "priority", "budget", "dither"][..]);
        (kind, prop::collection::vec(inner, 0..4), weight()).prop_map(|(kind, entries, weight)| {
            format!("{{ {kind} {{ {} }}, weight = {weight} }}", entries.join(", "))
        })
    })
}

fn gap_to_segment(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let share = ((point - from).dot(to - from) / (to - from).length_squared().max(1e-30)).clamp(0.0, 1.0);
    point.distance(from.lerp(to, share))
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn no_script_output_breaks_the_speed_or_force_limit(
        steer in entry(), max_speed in 0.0..30f32, max_force in 0.0..90f32, mass in 0.1..9f32,
        response in 0.0..1f32, dt in 0.004..0.2f32, horizon in prop::sample::select(&[0, 2][..]), is_volume: bool,
    ) {
        let vehicle = format!("max_speed: {max_speed}, max_force: {max_force}, mass: {mass}, response_time: {response}, avoid_horizon: {horizon}");
        let files = [("scripts/brains/it.lua", &*format!("return brain {{ steer = {steer} }}")), ("behaviours/it.ron", &*format!(r#"(script: "it", vehicle: ({vehicle}))"#))];
        let (mut sim, id) = lone(pack(&files).dt(dt).space(if is_volume { Space::Volume } else { Space::Plane }));
        (0..3u8).for_each(|number| _ = sim.spawn("it", at(number.into(), 0.0)).unwrap());
        for _ in 0..40 {
            let before = sim.agent(id).unwrap().velocity();
            sim.step();
            let agent = sim.agent(id).unwrap();
            prop_assert!(agent.velocity().length() <= max_speed * 1.0001);
            prop_assert!(agent.velocity().distance(before) <= max_force / mass * dt * 1.0001 + 1e-5);
            prop_assert!(agent.heading().is_normalized() && (is_volume || agent.position().z == 0.0));
        }
    }

    /// The bodies start inside a closed room, so getting through anything would show.
    #[test]
    fn no_body_ends_a_step_inside_an_obstacle_or_through_one(
        max_speed in prop_oneof![1.0..30f32, 100.0..5000f32], radius in 0.02..0.7f32, solid: bool,
        spokes in prop::collection::vec(5.0..16f32, 5..12),
        shapes in prop::collection::vec((-9.0..9f32, -9.0..9f32, -3.0..3f32, -3.0..3f32, 0..3u8), 0..12),
    ) {
        let vehicle = format!("max_speed: {max_speed}, max_force: 1e6, radius: {radius}, solid: {solid}");
        let source = "return brain { steer = function(me) return rotate(me.heading, math.random() * 3 - 1.5) * me.max_speed end }";
        let files = [("scripts/brains/it.lua", source), ("behaviours/it.ron", &*format!(r#"(script: "it", vehicle: ({vehicle}))"#))];
        let mut sim = pack(&files).bounds(Bounds::new(at(-40.0, -40.0), at(40.0, 40.0), Edge::Solid)).build().unwrap();
        let turn = std::f32::consts::TAU / spokes.len() as f32;
        let room: Vec<_> = (0u8..).zip(&spokes).map(|(number, spoke)| (moonsteer::glam::Vec2::from_angle(turn * f32::from(number)) * spoke).extend(0.0)).collect();
        let outline = |points: &[Vec3]| points.iter().zip(points.iter().cycle().skip(1)).map(|(a, b)| (*a, *b)).collect::<Vec<_>>();
        let mut obstacles: Vec<_> = outline(&room).into_iter().map(|(from, to)| Obstacle::Wall { from, to }).collect();
        obstacles.extend(shapes.into_iter().map(|(x, y, a, b, kind)| match kind {
            0 => Obstacle::Circle { centre: at(x, y), radius: a.abs() },
            1 => Obstacle::Wall { from: at(x, y), to: at(x + a, y + b) },
            _ => Obstacle::Polygon { points: vec![at(x, y), at(x + a, y), at(x + a / 4.0, y + b / 4.0), at(x, y + b)] },
        }));
        obstacles.iter().for_each(|obstacle| _ = sim.add_obstacle(obstacle.clone()).unwrap());
        let flat = |point: Vec3| point.truncate().as_dvec2();
        let holds = |points: &[Vec3], point: Vec3| {
            let crosses = |(a, b): &(Vec3, Vec3)| (a.y > point.y) != (b.y > point.y) && point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x);
            outline(points).into_iter().filter(crosses).count() % 2 == 1
        };
        (0..8u8).for_each(|number| _ = sim.spawn("it", at(f32::from(number) / 4.0, 0.0)).unwrap());
        sim.step();
        let began_inside: Vec<_> = sim.agents().map(|agent| holds(&room, agent.position())).collect();
        for _ in 0..150 {
            sim.step();
            for (point, &was_inside) in sim.agents().map(|agent| agent.position()).zip(&began_inside) {
                prop_assert_eq!(holds(&room, point), was_inside);
                for obstacle in &obstacles {
                    let gap = match obstacle {
                        Obstacle::Circle { centre, radius } => f64::from(point.distance(*centre) - radius),
                        Obstacle::Wall { from, to } => gap_to_segment(flat(point), flat(*from), flat(*to)),
                        Obstacle::Polygon { points } if holds(points, point) => -1.0,
                        Obstacle::Polygon { points } => outline(points).iter().map(|(a, b)| gap_to_segment(flat(point), flat(*a), flat(*b))).fold(9.0, f64::min),
                        _ => unreachable!(),
                    };
                    prop_assert!(gap >= f64::from(radius) - 1e-4, "{} from {:?}", gap, obstacle);
                }
            }
        }
    }
}
