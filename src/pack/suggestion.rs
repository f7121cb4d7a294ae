/// A name that has at least this likeness to another, from 0 to 1, is probably a slip for it.
const SLIP_LIKENESS: f64 = 0.5;

fn likeness(name: &str, other: &str) -> f64 {
    let (name, other) = (name.chars().take(80).collect::<String>().to_lowercase(), other.to_lowercase());
    let holds = name.len() > 2 && other.len() > 2 && (other.contains(&name) || name.contains(&other));
    strsim::normalized_damerau_levenshtein(&name, &other) + if holds { 0.3 } else { 0.0 }
}

/// Returns the one of those `known` that differs from `name` by a slip of a letter or two.
pub(crate) fn likely_meant<'a>(name: &str, known: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    let slips = |other: &String| strsim::osa_distance(&name.to_lowercase(), &other.to_lowercase());
    let most = (name.len() / 4).clamp(1, 2);
    known
        .filter(|other| other.len().abs_diff(name.len()) <= most && slips(other) <= most)
        .min_by_key(|&it| (slips(it), it))
}

/// Returns a hint for a `name` that is not among those `known`.
pub(crate) fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    let mut known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    known.sort_unstable();
    known.dedup();
    let nearest = known.iter().rev().max_by(|a, b| likeness(name, a).total_cmp(&likeness(name, b)));
    match nearest {
        None => "there are none".into(),
        Some(nearest) if likeness(name, nearest) >= SLIP_LIKENESS => format!("did you mean `{nearest}`?"),
        Some(_) if known.len() <= 12 => format!("expected one of `{}`", known.join("`, `")),
        Some(nearest) => format!("the nearest name is `{nearest}`"),
    }
}
