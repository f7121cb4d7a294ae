/// Returns a hint for a `name` that is not among those `known`.
pub(crate) fn suggestion<S: AsRef<str>>(name: &str, known: impl IntoIterator<Item = S>) -> String {
    let mut known: Vec<String> = known.into_iter().map(|name| name.as_ref().to_owned()).collect();
    known.sort_unstable();
    known.dedup();
    let name = name.chars().take(80).collect::<String>().to_lowercase();
    let likeness = |other: &String| {
        let other = other.to_lowercase();
        let holds = name.len() > 2 && other.len() > 2 && (other.contains(&name) || name.contains(&other));
        strsim::normalized_damerau_levenshtein(&name, &other) + if holds { 0.3 } else { 0.0 }
    };
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match nearest {
        None => "there are none".into(),
        Some(nearest) if likeness(nearest) >= 0.5 => format!("did you mean `{nearest}`?"),
        Some(_) if known.len() <= 12 => format!("expected one of `{}`", known.join("`, `")),
        Some(nearest) => format!("the nearest name is `{nearest}`"),
    }
}
