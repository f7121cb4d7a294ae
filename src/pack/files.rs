//! Reads a stack of packs into one set of files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, DirEntry, include_dir};

use super::{Diagnostic, Diagnostics, Limits, SourceFile};

static BUILT_IN: [(&str, Dir); 2] = [
    ("scripts", include_dir!("$CARGO_MANIFEST_DIR/scripts")),
    ("behaviours", include_dir!("$CARGO_MANIFEST_DIR/behaviours")),
];

/// Where a pack's files come from.
#[derive(Clone, Debug)]
pub(crate) enum Pack {
    Folder(PathBuf),
    /// Paths inside the pack, with their contents.
    Memory {
        name: String,
        files: Arc<[(String, Vec<u8>)]>,
    },
}

impl Pack {
    pub const FOLDERS: [&str; 2] = ["scripts", "behaviours"];

    pub fn built_in() -> Self {
        fn gather(folder: &str, dir: &Dir, files: &mut Vec<(String, Vec<u8>)>) {
            for entry in dir.entries() {
                match entry {
                    DirEntry::Dir(inner) => gather(folder, inner, files),
                    DirEntry::File(file) => {
                        files.push((format!("{folder}/{}", file.path().display()), file.contents().into()));
                    }
                }
            }
        }
        let mut files = Vec::new();
        BUILT_IN.iter().for_each(|(folder, dir)| gather(folder, dir, &mut files));
        Self::Memory { name: "built-in".into(), files: files.into() }
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Self::Folder(path) = self { Some(path) } else { None }
    }
}

/// What a file is to a pack, by its name there.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Member {
    Script(String),
    Behaviour(String),
}

/// Editors' locks, swap files and backups begin with these, or have other extensions.
fn is_hidden(name: &str) -> bool {
    name.starts_with(['.', '#', '~'])
}

impl Member {
    fn at(path: &str) -> Option<Self> {
        let path = path.replace('\\', "/");
        let (folder, rest) = path.trim_start_matches("./").split_once('/')?;
        let (name, extension) = rest.rsplit_once('.').filter(|_| !rest.split('/').any(is_hidden))?;
        match (folder, extension.to_ascii_lowercase().as_str()) {
            ("scripts", "lua" | "luau") => Some(Self::Script(name.into())),
            ("behaviours", "ron") => Some(Self::Behaviour(name.into())),
            _ => None,
        }
    }

    fn most_bytes(&self, limits: &Limits) -> usize {
        if let Self::Script(_) = self { limits.script_bytes } else { limits.file_bytes }
    }
}

/// The packs' contents at one moment. `None` is a file that could not be read.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Files {
    /// By path under `scripts/`, without the extension.
    pub scripts: BTreeMap<String, Option<Arc<SourceFile>>>,
    /// Each name's files, from the earliest pack to the last.
    pub behaviours: BTreeMap<String, Vec<Option<Arc<SourceFile>>>>,
    pub unreadable: Diagnostics,
    /// Every file read from disk, overridden or not.
    pub on_disk: BTreeSet<PathBuf>,
}

type Members = Vec<(Member, Result<Arc<SourceFile>, Diagnostic>)>;

impl Files {
    pub fn read(packs: &[Pack], limits: &Limits) -> Self {
        let roots: Vec<_> = packs.iter().filter_map(|pack| pack.folder()?.canonicalize().ok()).collect();
        let mut files = Self::default();
        for pack in packs {
            let members = match pack {
                Pack::Folder(root) => read_folder(root, &roots, limits, &mut files.unreadable),
                Pack::Memory { name, files } => read_memory(name, files, limits),
            };
            let mut seen = BTreeSet::new();
            for (member, file) in members {
                let file = files.unreadable.keep(file);
                files.on_disk.extend(file.as_ref().and_then(|file| file.path.clone()));
                if let (false, Some(file)) = (seen.insert(member.clone()), &file) {
                    let message = "another file in this pack has the same name but for its extension";
                    files.unreadable.push(Diagnostic::in_file(&file.name, message));
                }
                match member {
                    Member::Script(name) => drop(files.scripts.insert(name, file)),
                    Member::Behaviour(name) => files.behaviours.entry(name).or_default().push(file),
                }
            }
        }
        files
    }

    /// Equal for the same text, wherever it lies and however its lines end.
    pub fn fingerprint(&self) -> u64 {
        let files = self.scripts.values().chain(self.behaviours.values().filter_map(|stack| stack.last()));
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        files.flatten().flat_map(|file| file.text.lines()).for_each(|line| hasher.update(line.as_bytes()));
        hasher.digest()
    }
}

fn read_memory(name: &str, files: &[(String, Vec<u8>)], limits: &Limits) -> Members {
    let read = |(path, bytes): &(String, Vec<u8>)| {
        let member = Member::at(path)?;
        let file = SourceFile::from_bytes(format!("<{name}>/{path}"), bytes, None, member.most_bytes(limits));
        Some((member, file))
    };
    files.iter().filter_map(read).collect()
}

fn read_folder(root: &Path, roots: &[PathBuf], limits: &Limits, found: &mut Diagnostics) -> Members {
    let fault = |path: &Path, message: &str| Diagnostic::in_file(&SourceFile::name_of(path), message);
    let mut members = Members::new();
    if let Err(error) = root.read_dir() {
        found.push(fault(root, &format!("cannot read the pack's folder: {error}")));
    }
    if root.join("behaviors").is_dir() && !root.join("behaviours").exists() {
        found.push(fault(&root.join("behaviors"), "this folder is not read: name it `behaviours`"));
    }
    let mut left = limits.files;
    for folder in Pack::FOLDERS.map(|folder| root.join(folder)).iter().filter(|folder| folder.exists()) {
        let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
        let mut walk =
            walk.into_iter().filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy()));
        while let Some(entry) = walk.next() {
            let Some(fewer) = left.checked_sub(1) else {
                found.push(fault(root, &format!("the pack is over the limit of {} files", limits.files)));
                return members;
            };
            left = fewer;
            let path =
                entry.as_ref().map_or_else(|error| error.path().unwrap_or(folder), |entry| entry.path());
            if path.file_name().is_some_and(|name| is_hidden(&name.to_string_lossy())) {
                continue;
            }
            let member = Member::at(&path.strip_prefix(root).unwrap_or(path).to_string_lossy());
            let is_folder = entry.as_ref().is_ok_and(|entry| entry.file_type().is_dir());
            let is_inside =
                || path.canonicalize().is_ok_and(|real| roots.iter().any(|root| real.starts_with(root)));
            match (&entry, member) {
                (Err(_), None) if !path.is_dir() => {}
                (Err(error), _) => found.push(fault(path, &format!("cannot read it: {error}"))),
                (Ok(_), None) if !is_folder => {}
                (Ok(_), _) if path.is_symlink() && !is_inside() => {
                    found.push(fault(path, "this link leads outside the packs"));
                    if is_folder {
                        walk.skip_current_dir();
                    }
                }
                (Ok(entry), Some(member)) if entry.file_type().is_file() => {
                    let file = SourceFile::read(path, member.most_bytes(limits));
                    members.push((member, file));
                }
                (Ok(_), _) => {}
            }
        }
    }
    members
}
