//! `lib.places`.

use moonsteer::Obstacle;

use crate::support::*;

/// There is a pillar between the origin and `eye`, and a rock north of it.
fn assert_of_places(body: &str) {
    let source = format!(
        "local places, eye = require('lib.places'), vec(9, 0)
        return brain {{ enter = function(me) {body} me:emit('done') end }}"
    );
    let (mut sim, _) = lone(brain(&source));
    for (centre, radius) in [(at(3.0, 0.0), 1.0), (at(0.0, 6.0), 3.0)] {
        sim.add_obstacle(Obstacle::Circle { centre, radius }).unwrap();
    }
    assert_eq!(said(&run(&mut sim, 0.02)), "done");
}

#[test]
fn the_nearest_place_that_passes_the_filters_wins() {
    assert_of_places(
        "assert(places.best(me, { hidden_from = eye }) == me.position)
        local seen = places.best(me, { seen_from = { position = eye }, count = 400 })
        assert(not world.cast(eye, seen) and length(seen) > 1.4 and length(seen) < 2.2)
        local cover = places.best(me, { centre = vec(3, 0), radius = 3, hidden_from = me })
        assert(cover.x > 3 and math.abs(cover.y) < 2)",
    );
}

#[test]
fn a_score_chooses_among_free_places_within_reach() {
    assert_of_places(
        "local function north(place) assert(world.is_free(place, me.radius)) return place.y end
        local place, score = places.best(me, { score = north, count = 400, within = 4 })
        assert(score == place.y and score > 2.6 and length(place) <= 4)
        assert(places.best(me, { score = function() end }) == nil)
        assert(places.best(me, { centre = vec(0, 6), radius = 3 }) == nil)
        local _, message = pcall(places.best, me, { hiden_from = eye })
        assert(message:find('hiden_from'))",
    );
}
