//! The numbers that decide when an agent has stalled or settled, and when its crowd state changes.

/// Declares the struct and its one value together, so that each number stands beside its reason.
macro_rules! thresholds {
    ($($(#[$doc:meta])+ $name:ident = $value:expr,)+) => {
        pub(crate) struct CrowdThresholds {
            $($(#[$doc])+ pub $name: f32,)+
        }

        pub(crate) const CROWD: CrowdThresholds = CrowdThresholds { $($name: $value,)+ };
    };
}

thresholds! {
    // These tell that an agent is getting nowhere.

    /// Progress is judged over this many seconds at a time. Less would take each jostle for a hold-up.
    window = 0.5,
    /// An agent that covers under this share of the distance that it wished to is getting nowhere.
    least_progress = 0.2,
    /// One that wishes for under this many metres a second is not trying, and so cannot stall.
    least_wish = 0.1,
    /// This many seconds of getting nowhere make a stall. Most hold-ups in a moving crowd clear sooner.
    stall_time = 1.5,
    /// An agent is hampered while it goes at under this share of the speed that it wishes for.
    hampered_share = 0.8,
    /// After this many seconds with no headway, which is the second window, it goes first among those who cross it.
    lingering_time = 0.9,
    /// This many seconds about one spot make a shuffle, which is a stall although the body moves.
    shuffle_time = 3.0,
    /// At most this many seconds of that are remembered, so that an agent which gets going is soon believed.
    shuffle_memory = 4.0,
    /// A body that has gone this many radii, which is its own width, has left its spot.
    spot_radii = 2.0,
    /// A vehicle has left it after this many. It is slow to reverse, and one change of gear is no shuffle.
    vehicle_spot_radii = 1.0,
    /// One whose wishes add up to this many radii, and mostly cancel out, is dithering.
    dither_radii = 4.0,

    // These tell that an agent is circling.

    /// Its headway is looked at once in this many seconds. Each look copies its mind.
    review_time = 1.0,
    /// An entry that has not run for this many seconds begins afresh, because the agent has been busy with other things.
    longest_absence = 5.0,
    /// A goal that has moved by this many radii is a new one. A quarry that keeps its lead is no stall.
    goal_move_radii = 2.0,
    /// It may go this many times as far as it has been set back. A new route is walked once, and a door may shut twice.
    setback_allowance = 3.0,
    /// It may also go one lap of its turning circle and this many radii, which is a way round a knot of people.
    detour_radii = 20.0,
    /// Each metre beside a standing body that the game moves counts as this many. That body will never make way.
    blocked_factor = 5.0,
    /// One that stands while it asks for route after route counts as going at this share of its top speed.
    lost_share = 0.5,
    /// A body counts as at least this many metres in radius, where a distance is given in radii and must not be zero.
    least_radius = 0.1,

    // These settle an agent at its goal, or as near as a crowd allows.

    /// Within this many radii of its goal a walker is slowing down, and those who are not go round it.
    arriving_radii = 4.0,
    /// No body can be placed more finely than this many metres.
    least_stop_radius = 0.001,
    /// A body that is slower than this, in metres a second, has stopped.
    stopped_speed = 0.02,
    /// A far-off crowd is slow to count, so it is counted about this many times on the way.
    crowd_counts = 20.0,
    /// A settled agent looks at the crowd before it once in this many seconds.
    waking_time = 0.5,
    /// An agent that goes this many radii further from its goal has done more than make way.
    astray_radii = 20.0,
    /// It touches a body or a wall that is this many radii from its middle.
    touching_radii = 1.25,
    /// It waits this many seconds for a body that is on its goal by chance.
    holder_patience = 2.0,
    /// Near its goal, an agent settles after getting nowhere for this many seconds, which is just short of a stall.
    held_off_time = 0.9,
    /// A body under this share of the agent's top speed is not about to leave.
    slow_share = 0.4,
    /// Near its goal, an agent looks at least this many radii all round. A much bigger body may cover the goal with its edge.
    giant_reach = 10.0,
    /// Within this many radii, an agent also looks for one big body on the goal. Further off that search is too wide.
    near_goal_radii = 30.0,
    /// Two bodies need a width of this many radii to pass.
    two_abreast = 4.2,
    /// A body that stands within this many radii in one lane shuts an agent out.
    lane_reach = 7.0,
    /// An agent that has gained this many radii begins its wait again.
    wait_radii = 4.0,
    /// An agent settles at once where this share of the ground is taken.
    full_share = 0.9,
    /// It settles for this much less with each second that it waits.
    resignation = 0.1,
    /// A settled agent stays while a body is within this many radii before it, so that small shifts do not wake a crowd.
    staying_room = 5.0,

    // These keep a settled agent at its post, and unsettle it.

    /// A settled agent that is this many radii from its post has been moved off it. Less is only jitter.
    off_post_radii = 0.125,
    /// A wish with at least this cosine to the way back to its post is no new journey.
    going_back_cosine = 0.5,
    /// It gives up its post once the way back has been barred for this many seconds, which is the second window.
    post_patience = 0.75,

    // These begin and end a detour.

    /// A body that is ahead, and within this many times the sum of their radii, is in the way.
    in_the_way_reach = 1.5,
    /// After a detour, an agent tries its own way for this many seconds before it takes another.
    retry_time = 0.5,
    /// A detour turns this many radians from the wish. Just under a right angle, it loses no ground.
    detour_angle = 1.4,
    /// It goes left only if that is this many times freer than right, so that two who meet choose alike.
    right_bias = 1.1,
    /// A detour lasts until the body has moved its own width, but at most this many seconds.
    longest_detour = 2.0,
    /// Over this many seconds of stall, chance takes over the choice of side and length. That breaks any cycle.
    doubt_time = 4.0,
    /// The pause between detours grows by this many seconds for each second of stall, so that a jam goes still.
    pause_growth = 2.0,
    /// The pause is at most this many seconds, so that a way which opens is found.
    longest_pause = 10.0,

    // These begin a queue.

    /// After this many seconds of getting nowhere, an agent stops counting on others to move.
    patience = 3.0,
    /// It queues only behind a body that has at least this cosine to its wish. It can slip past any other.
    square_on_cosine = 0.5,

    // These keep order at a link.

    /// An agent is in a link's queue from this many radii away, which leaves it room to brake.
    link_queue_reach = 10.0,
    /// It waits this many times the sum of two radii from an end, so that another can land and walk past.
    link_clearance = 1.75,
    /// One that is within this share of that distance has stepped up, and keeps its turn. Jostling takes nobody so far.
    link_step_up = 0.9,
    /// It closes on its waiting place, or leaves an end, as if to be there in this many seconds.
    link_easing_time = 0.4,
    /// Bodies leave a landing this many seconds before someone comes, which is time for two steps aside.
    link_warning_time = 1.0,
    /// Nobody waits longer than this many seconds for a slow body to step up, or for a willing one to leave the landing.
    link_patience = 5.0,
    /// On a link, bodies keep this many times the sum of their radii apart. They board from different sides.
    link_headway = 1.25,

    // These end yielding.

    /// An idle agent stays aside while one that is coming is within this many times the sum of their radii.
    yield_reach_ahead = 10.0,
    /// Once the other has passed, it waits only until that is this many times the sum away.
    yield_reach_behind = 2.0,
    /// In the open, it stops making way once it has been driven this many radii from its post. A step aside is far less.
    swept_radii = 8.0,

    // These begin and end backing out of a lane.

    /// A vehicle backs out once an oncoming one is within this many times the sum of their radii.
    backing_start = 2.5,
    /// It goes on until the other is this many times away, which leaves room to drive round in the open.
    backing_end = 4.0,

    // This ends a manoeuvre.

    /// A manoeuvre is given up after this many seconds, which is longer than its most legs take.
    longest_manoeuvre = 30.0,
}
