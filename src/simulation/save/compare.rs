//! Finds what differs between two states.
//!
//! A cause usually differs in fewer places than its effects do. So the world comes before agents, what a game or a
//! script sets comes before motion, and among those the field that differs in the fewest agents comes first.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;
use serde::Serialize;

use super::envelope::append;
use super::v4::{self, Agent, Save};
use super::values::restore_value;
use crate::agents::{AgentId, Scope, Value};
use crate::simulation::Difference;

/// A value is shown with at most this many characters.
const LONGEST: usize = 80;

fn bytes(part: &impl Serialize) -> Vec<u8> {
    let mut bytes = Vec::new();
    append(part, &mut bytes);
    bytes
}

/// Returns the first key whose value differs or is missing, with both values.
fn first_key<K: Ord + Clone, V: Serialize>(
    first: impl IntoIterator<Item = (K, V)>,
    second: impl IntoIterator<Item = (K, V)>,
) -> Option<(K, [Option<V>; 2])> {
    let mut both = BTreeMap::<K, [Option<V>; 2]>::new();
    first.into_iter().for_each(|(key, value)| both.entry(key).or_default()[0] = Some(value));
    second.into_iter().for_each(|(key, value)| both.entry(key).or_default()[1] = Some(value));
    both.into_iter().find(|(_, [first, second])| bytes(first) != bytes(second))
}

fn against([first, second]: [String; 2]) -> String {
    let short = |text: String| text.chars().take(LONGEST).collect::<String>();
    format!("{} against {}", short(first), short(second))
}

fn show_value(value: Option<&v4::Value>) -> String {
    value.and_then(|value| restore_value(value.clone()).ok()).as_ref().map_or("nil".into(), Value::to_string)
}

fn show_vector(vector: v4::Vector) -> String {
    Value::Vector(Vec3::from(vector)).to_string()
}

/// This is a field that differs, and the two values in words.
type Found = (String, String);

fn in_record(name: &str, records: [&[v4::Slot]; 2], is_wanted: impl Fn(Scope) -> bool) -> Option<Found> {
    let [first, second] = records.map(|record| {
        record
            .iter()
            .filter(|it| is_wanted(Scope(it.scope)))
            .map(|it| ((it.scope, it.key.clone()), &it.value))
    });
    first_key(first, second)
        .map(|((_, key), values)| (format!("{name}.{key}"), against(values.map(show_value))))
}

fn in_map([first, second]: [&Option<v4::Map>; 2]) -> Option<Found> {
    let cell = first.as_ref().zip(second.as_ref()).and_then(|(first, second)| {
        let (at, _) = (0u64..)
            .zip(first.cells.cells().into_iter().zip(second.cells.cells()))
            .find(|(_, (a, b))| a != b)?;
        Some(format!(
            "the cell in column {} and row {}",
            at.checked_rem(first.cells.columns)?,
            at / first.cells.columns
        ))
    });
    (bytes(first) != bytes(second)).then(|| ("map".into(), cell.unwrap_or_default()))
}

fn in_world(saves: [&Save; 2]) -> Option<Found> {
    let [a, b] = saves;
    let (first, second) = (&a.terrain, &b.terrain);
    macro_rules! shown {
        ($field:ident) => {
            (a.$field != b.$field)
                .then(|| (stringify!($field).into(), against(saves.map(|it| it.$field.to_string()))))
        };
    }
    macro_rules! whole {
        ($name:literal, $($field:ident),*) => {
            (bytes(&($(&first.$field),*)) != bytes(&($(&second.$field),*))).then(|| ($name.into(), String::new()))
        };
    }
    macro_rules! keyed {
        ($name:literal, $field:ident) => {
            first_key(&first.$field, &second.$field)
                .map(|(key, _)| ($name.into(), format!("the first is {key:?}")))
        };
    }
    shown!(dt)
        .or_else(|| shown!(seed))
        .or_else(|| shown!(steps))
        .or_else(|| whole!("space", space))
        .or_else(|| whole!("bounds", bounds))
        .or_else(|| in_map([&first.map, &second.map]))
        .or_else(|| whole!("level", ground))
        .or_else(|| keyed!("obstacles", obstacles))
        .or_else(|| whole!("obstacles", options, next_obstacle))
        .or_else(|| keyed!("regions", regions))
        .or_else(|| whole!("regions", next_region))
        .or_else(|| keyed!("links", links))
        .or_else(|| whole!("links", next_link))
        .or_else(|| keyed!("paths", paths))
        .or_else(|| keyed!("fields", fields))
        .or_else(|| in_record("vars", saves.map(|it| &it.vars[..]), |_| true))
}

/// Gives the roles of both saves one numbering, which is their place in the list that it returns.
fn number_roles_alike(saves: &mut [Save; 2]) -> Vec<(String, String)> {
    let name =
        |role: &v4::Role| (role.behaviour.to_string(), role.state.as_deref().unwrap_or_default().to_owned());
    let all = Vec::from_iter(BTreeSet::from_iter(saves.iter().flat_map(|save| &save.roles).map(name)));
    for Save { roles, agents, .. } in saves {
        let numbers: Vec<_> =
            roles.iter().map(|role| all.partition_point(|it| *it < name(role)) as u32).collect();
        let renumber = |role: &mut u32| *role = numbers.get(*role as usize).copied().unwrap_or(u32::MAX);
        for agent in agents {
            renumber(&mut agent.role);
            agent.mind.stays.iter_mut().for_each(|it| renumber(&mut it.role));
            let Some(rare) = &mut agent.mind.rare else { continue };
            rare.cooldowns.iter_mut().for_each(|it| renumber(&mut it.role));
            rare.bookmarks.iter_mut().for_each(|it| renumber(&mut it.0));
            rare.awaited.iter_mut().for_each(renumber);
            rare.bids.iter_mut().for_each(|it| renumber(&mut it.role));
            let asked = rare.bids.iter_mut().flat_map(|bid| &mut bid.claims);
            rare.claims.iter_mut().chain(asked).for_each(|it| renumber(&mut it.role));
        }
    }
    all
}

type Probe<'a> = Box<dyn Fn([&Agent; 2]) -> Option<Found> + 'a>;

fn probe<'a, T: Serialize>(
    name: &'a str,
    part: impl Fn(&Agent) -> T + 'a,
    show: impl Fn(T) -> String + 'a,
) -> Probe<'a> {
    Box::new(move |agents| {
        let parts = agents.map(&part);
        (bytes(&parts[0]) != bytes(&parts[1])).then(|| {
            let shown = parts.map(&show);
            (name.into(), if shown[0] == shown[1] { String::new() } else { against(shown) })
        })
    })
}

/// Returns what can differ in an agent, in tiers from causes to effects.
fn probes(roles: &[(String, String)]) -> [Vec<Probe<'_>>; 3] {
    let role = |agent: &Agent| roles.get(agent.role as usize).cloned().unwrap_or_default();
    let unshown = |name, part: fn(&Agent) -> Vec<u8>| probe(name, part, |_| String::new());
    let vector = |name, part: fn(&Agent) -> v4::Vector| probe(name, part, show_vector);
    let record = |name, is_memory| -> Probe {
        Box::new(move |both| {
            in_record(name, both.map(|it| &it.mind.record[..]), |it| (it == Scope::MEMORY) == is_memory)
        })
    };
    let show_target = |target: Option<v4::Target>| match target {
        None => "nil".into(),
        Some(v4::Target::Point(point)) => show_vector(point),
        Some(v4::Target::Agent(id)) => format!("agent {id}"),
    };
    let quoted = |text: String| format!("{text:?}");
    let set_by_game = vec![
        probe("speed_scale", |it| it.game_speed.unwrap_or(1.0), |it| it.to_string()),
        probe("user_data", |it| it.user_data, |it| it.to_string()),
        unshown("own_values", |it| bytes(&it.individual.as_ref().map_or(&[][..], |it| &it.settings))),
        unshown("team", |it| bytes(&it.individual.as_ref().and_then(|it| it.team.as_ref()))),
    ];
    let chosen = vec![
        probe("behaviour", move |it| role(it).0, quoted),
        record("memory", true),
        probe("target", |it| it.mind.target.clone(), show_target),
        probe("state", move |it| role(it).1, quoted),
        unshown("state", |it| bytes(&it.mind.rare.as_ref().and_then(|it| it.forced_state.as_ref()))),
        unshown("tags", |it| bytes(&it.mind.rare.as_ref().map_or(&[][..], |it| &it.tags))),
        unshown("path", |it| bytes(&it.mind.path)),
        unshown("facing", |it| bytes(&it.mind.facing)),
        probe("speed_scale", |it| it.mind.speed_scale, |it| it.to_string()),
        unshown("claims", |it| bytes(&it.mind.rare.as_ref().map_or(&[][..], |it| &it.claims))),
        vector("knock_back", |it| it.slide.unwrap_or_default()),
    ];
    let following = vec![
        record("own", false),
        vector("velocity", |it| it.velocity),
        vector("position", |it| it.position),
        vector("heading", |it| it.heading),
        probe("radius", |it| it.radius, |it| it.to_string()),
        unshown("link", |it| bytes(&it.transit)),
        unshown("route", |it| bytes(&it.mind.routes)),
        unshown("timers", |it| bytes(&(&it.mind.stays, &it.mind.rare))),
        vector("desired_velocity", |it| it.desired_velocity),
    ];
    [set_by_game, chosen, following]
}

/// It has how many agents a field differs in, and the first of those.
type Tally = (usize, u64, Found);

fn tally(probe: &Probe, pairs: &[[&Agent; 2]]) -> Option<Tally> {
    let mut differing = pairs.iter().filter_map(|&pair| Some((pair[0].id, probe(pair)?)));
    let (id, found) = differing.next()?;
    Some((1 + differing.count(), id, found))
}

fn in_messages(saves: [&Save; 2]) -> Option<(u64, Found)> {
    let [first, second] = saves.map(|save| {
        let mut by_recipient = BTreeMap::<_, Vec<_>>::new();
        save.mail.iter().for_each(|message| by_recipient.entry(message.to).or_default().push(message));
        by_recipient
    });
    first_key(first, second).map(|(id, _)| (id, ("messages".into(), String::new())))
}

fn in_teams(saves: [&Save; 2]) -> Option<Found> {
    let [first, second] = saves.map(|save| save.teams.iter().map(|(name, record)| (name, &record[..])));
    let (team, records) = first_key(first, second)?;
    let name = format!("teams.{team}");
    in_record(&name, records.map(Option::unwrap_or_default), |_| true).or(Some((name, String::new())))
}

/// Compares what is left once all that has a name of its own is the same.
fn in_the_rest([a, b]: [&Save; 2]) -> Option<Found> {
    let sites = |save: &Save| bytes(&save.switched_off.as_ref().map(|it| &it.sites));
    let parts = [
        ("agents", a.next_agent != b.next_agent),
        ("switched_off", sites(a) != sites(b)),
        ("events", a.emitted != b.emitted),
        ("messages", bytes(&a.mail) != bytes(&b.mail)),
        ("obstacles", bytes(&a.moved_obstacles) != bytes(&b.moved_obstacles)),
        ("planning", bytes(&a.planning) != bytes(&b.planning)),
        ("search_radius", a.cell != b.cell),
    ];
    parts.into_iter().find(|&(_, differs)| differs).map(|(name, _)| (name.into(), String::new()))
}

pub(in crate::simulation) fn first_difference(first: Save, second: Save) -> Option<Difference> {
    let mut saves = [first, second];
    let roles = number_roles_alike(&mut saves);
    let saves = saves.each_ref();
    let by_id = saves.map(|save| BTreeMap::from_iter(save.agents.iter().map(|agent| (agent.id, agent))));
    let pairs: Vec<_> =
        by_id[0].iter().filter_map(|(id, &first)| Some([first, *by_id[1].get(id)?])).collect();
    let [set_by_game, chosen, following] =
        probes(&roles).map(|tier| tier.iter().filter_map(|probe| tally(probe, &pairs)).collect::<Vec<_>>());
    let of_agent = |(_, id, found): &Tally| (Some(*id), found.clone());
    let rarest = |tier: &[Tally]| tier.iter().min_by_key(|(count, ..)| *count).map(of_agent);
    let [first_ids, second_ids] = by_id.each_ref().map(|agents| agents.keys().map(|&id| (id, ())));
    let missing = first_key(first_ids, second_ids)
        .map(|(id, _)| (Some(id), ("exists".into(), "only one side has it".into())));
    let (agent, (field, mut detail)) = (in_world(saves).map(|found| (None, found)))
        .or_else(|| rarest(&set_by_game))
        .or(missing)
        .or_else(|| rarest(&chosen))
        .or_else(|| in_teams(saves).map(|found| (None, found)))
        .or_else(|| in_messages(saves).map(|(id, found)| (Some(id), found)))
        .or_else(|| following.first().map(of_agent))
        .or_else(|| tally(&probe("inner_state", bytes, |_| String::new()), &pairs).as_ref().map(of_agent))
        .or_else(|| in_the_rest(saves).map(|found| (None, found)))?;
    let others = [set_by_game, chosen, following].into_iter().flatten();
    let others = others.filter(|(count, id, (name, _))| (*count, Some(*id), name) != (1, agent, &field));
    let others: Vec<_> = others
        .map(|(count, id, (name, _))| match count {
            1 => format!("`{}` of agent {id}", name.escape_debug()),
            _ => format!("`{}` of {count} agents", name.split('.').next().unwrap_or_default()),
        })
        .collect();
    if !others.is_empty() {
        detail = format!("{detail}\nalso differing: {}", others.join(", ")).trim_start().into();
    }
    Some(Difference { agent: agent.map(AgentId), detail, ..Difference::of_world(saves[0].steps, &field) })
}
