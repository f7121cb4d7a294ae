//! What a file is to a pack, by its path there. Letter case does not matter in the folders and the
//! extensions that moonsteer names, as it would not on Windows.

use super::Limits;

pub(crate) const PACK_FOLDERS: [&str; 2] = ["scripts", "behaviours"];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Member {
    Script(String),
    Behaviour(String),
}

pub(super) enum Membership {
    Member(Member),
    /// It would be a member somewhere else, which this says.
    Misplaced(&'static str),
    Unrelated,
}

/// Editors' locks, swap files and backups begin with these, or have other extensions.
pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '#', '~'])
}

/// Returns the name of the script at `path` under `scripts/`, without its extension.
pub(crate) fn script_name(path: &str) -> String {
    match path.split_once('/') {
        Some((folder, rest))
            if ["recipes", "brains", "patches"].contains(&folder.to_ascii_lowercase().as_str()) =>
        {
            format!("{}/{rest}", folder.to_ascii_lowercase())
        }
        _ => path.into(),
    }
}

/// Returns whether a pack's author could have meant files in the folder `name` to be read.
pub(super) fn could_hold_members(name: &str) -> bool {
    let names =
        "scripts behaviours scenes script behaviour behaviors behavior recipes recipe brains brain patches";
    names.split(' ').any(|known| known.eq_ignore_ascii_case(name))
}

impl Membership {
    pub fn of(path: &str) -> Self {
        let path = path.replace('\\', "/");
        let path = path.trim_start_matches("./");
        let Some((stem, extension)) = path.rsplit_once('.').filter(|_| !path.split('/').any(is_hidden))
        else {
            return Self::Unrelated;
        };
        let (folder, name) = stem.split_once('/').unwrap_or(("", stem));
        if !folder.is_empty() && !could_hold_members(folder) {
            return Self::Unrelated;
        }
        match (folder.to_ascii_lowercase().as_str(), extension.to_ascii_lowercase().as_str()) {
            ("scripts", "lua" | "luau") => Self::Member(Member::Script(script_name(name))),
            ("behaviours", "ron") => Self::Member(Member::Behaviour(name.into())),
            (_, "lua" | "luau") => Self::Misplaced(
                "scripts go in `scripts/recipes/`, `scripts/brains/`, `scripts/patches/` or `scripts/lib/`",
            ),
            ("" | "scenes", _) => Self::Unrelated,
            (_, "ron") => Self::Misplaced("behaviour files go in `behaviours/`"),
            _ => Self::Unrelated,
        }
    }
}

impl Member {
    pub fn most_bytes(&self, limits: &Limits) -> usize {
        if let Self::Script(_) = self { limits.script_bytes } else { limits.file_bytes }
    }
}
