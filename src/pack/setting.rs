use std::sync::Arc;

use super::behaviour::FIELDS;
use super::{Diagnostic, SourceFile};

/// One value laid over every pack, as in `deer.weights.separation=2`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setting {
    /// The behaviour, a field, and a key if the field has them.
    pub path: String,
    /// The value is written in RON.
    pub value: String,
}

impl Setting {
    /// Returns the behaviour, and the rest of the path. A behaviour's name may have dots in it too.
    pub fn split(path: &str) -> (&str, &str) {
        let mut splits = path.match_indices('.').map(|(at, _)| (&path[..at], &path[at + 1..]));
        let first = splits.clone().next().unwrap_or((path, ""));
        splits.find(|(_, rest)| FIELDS.contains(&rest.split('.').next().unwrap_or_default())).unwrap_or(first)
    }

    /// Returns the behaviour, the field and the key.
    pub fn parts(&self) -> (&str, &str, Option<&str>) {
        let (behaviour, rest) = Self::split(&self.path);
        let (field, key) = rest.split_once('.').map_or((rest, None), |(field, key)| (field, Some(key)));
        (behaviour, field, key)
    }

    /// Returns the whole field's value, with `value` as its only one.
    pub(super) fn as_field(&self, value: &str) -> String {
        match self.parts() {
            (_, "vehicle", Some(key)) => format!("({key}: {value})"),
            (.., Some(key)) => format!("{{ {key:?}: {value} }}"),
            (.., None) => value.into(),
        }
    }

    /// Returns the behaviour file that would say the same, so that it is checked as any other is.
    pub fn as_file(&self) -> Result<Arc<SourceFile>, Diagnostic> {
        let name = format!("setting {}", self.path);
        let (behaviour, field, _) = self.parts();
        if field.is_empty() || !field.chars().all(|c| c.is_ascii_alphabetic() || c == '_') {
            return Err(Diagnostic::in_file(&name, "a setting's name looks like `deer.weights.separation`"));
        }
        // A shell eats the quotes around a string.
        let bare = self.value.starts_with(char::is_alphabetic)
            && !["Vec2(", "Vec3("].iter().any(|vector| self.value.starts_with(vector))
            && self.value.parse::<f64>().is_err()
            && self.value.parse::<bool>().is_err();
        let value = if bare { format!("{:?}", self.value) } else { self.value.clone() };
        let value = self.as_field(&value);
        Ok(SourceFile::from_text(name, &format!("(extends: {behaviour:?}, {field}: {value})")))
    }
}
