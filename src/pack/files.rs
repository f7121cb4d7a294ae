//! Reads a stack of packs into one set of files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, DirEntry, include_dir};

use super::folder::{Contents, read_folder};
use super::member::{Member, Membership};
use super::{Diagnostic, Diagnostics, Limits, Place, Setting, SourceFile};

/// The names of patches begin with this.
pub(crate) const PATCHES: &str = "patches/";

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
    /// These are all of a recorded game's packs. It comes first, in place of the built-in one.
    Recorded(Arc<Files>),
}

impl Pack {
    pub fn from_memory<P: Into<String>, B: AsRef<[u8]>>(
        name: &str,
        files: impl IntoIterator<Item = (P, B)>,
    ) -> Self {
        let files = files.into_iter().map(|(path, bytes)| (path.into(), bytes.as_ref().to_vec())).collect();
        Self::Memory { name: name.into(), files }
    }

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

/// The packs' contents at one moment. `None` is a file that could not be read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Files {
    /// The key is a path under `scripts/`, without the extension.
    pub scripts: BTreeMap<String, Option<Arc<SourceFile>>>,
    /// This is the number of the pack that each of those is from.
    pub script_packs: BTreeMap<String, usize>,
    /// These are each name's files, from the earliest pack to the last.
    pub behaviours: BTreeMap<String, Vec<Option<Arc<SourceFile>>>>,
    pub unreadable: Diagnostics,
    /// These are warnings of files that are not read where they are.
    pub misplaced: Diagnostics,
    /// These are warnings of scripts that one pack has replaced, and another has replaced again.
    pub clashes: Diagnostics,
    /// Every file read from disk, overridden or not.
    pub on_disk: BTreeSet<PathBuf>,
}

impl Files {
    pub fn read(packs: &[Pack], limits: &Limits) -> Self {
        let roots: Vec<_> = packs.iter().filter_map(|pack| pack.folder()?.canonicalize().ok()).collect();
        let mut files = Self::default();
        let mut replaced = BTreeSet::new();
        let mut recorded = None;
        for (number, pack) in packs.iter().enumerate() {
            let mut contents = match pack {
                Pack::Recorded(all) => {
                    files = Self::clone(all);
                    recorded = Some(&**all);
                    continue;
                }
                Pack::Folder(root) => read_folder(root, &roots, limits),
                Pack::Memory { name, files } => read_memory(name, files, limits),
            };
            recorded.iter().for_each(|recorded| files.take_edits(recorded, &mut contents));
            let last_recorded = recorded.and_then(|it| it.script_packs.values().copied().max());
            files.add(number + last_recorded.unwrap_or_default(), contents, &mut replaced);
        }
        files
    }

    /// A pack on top of a recording is often a copy of one in it. So its unchanged files are left out, and an edited patch
    /// takes the place of the `recorded` one.
    fn take_edits(&mut self, recorded: &Self, pack: &mut Contents) {
        pack.members.retain(|(member, file)| {
            let Ok(file) = file else { return true };
            let is_same = |old: &Option<Arc<SourceFile>>| {
                old.as_ref().is_some_and(|old| old.text.lines().eq(file.text.lines()))
            };
            let is_taken = match member {
                Member::Behaviour(name) => {
                    recorded.behaviours.get(name).is_some_and(|layers| layers.iter().any(is_same))
                }
                Member::Script(name) if recorded.scripts.get(name).is_some_and(is_same) => true,
                Member::Script(name) if name.starts_with(PATCHES) && recorded.scripts.contains_key(name) => {
                    self.scripts.insert(name.clone(), Some(file.clone()));
                    true
                }
                Member::Script(_) => false,
            };
            self.on_disk.extend(file.path.clone());
            !is_taken
        });
    }

    /// Lays one pack over those before it. `replaced` has the names of the scripts that any pack has replaced.
    fn add(&mut self, number: usize, pack: Contents, replaced: &mut BTreeSet<String>) {
        self.unreadable.append(pack.errors);
        self.misplaced.append(pack.misplaced);
        let mut seen = BTreeSet::new();
        for (member, file) in pack.members {
            let file = self.unreadable.keep(file);
            let is_repeated = !seen.insert(member.clone());
            if let Some(file) = &file {
                self.on_disk.extend(file.path.clone());
                if is_repeated {
                    let message =
                        "another file in this pack has the same name but for its extension or letter case";
                    self.unreadable.push(Diagnostic::in_file(&file.name, message));
                }
            }
            match member {
                Member::Script(name) => self.add_script(number, name, file, replaced),
                Member::Behaviour(name) => self.behaviours.entry(name).or_default().push(file),
            }
        }
    }

    fn add_script(
        &mut self,
        pack: usize,
        name: String,
        file: Option<Arc<SourceFile>>,
        replaced: &mut BTreeSet<String>,
    ) {
        let earlier =
            self.scripts.insert(name.clone(), file.clone()).zip(self.script_packs.insert(name.clone(), pack));
        let Some((earlier, its_pack)) = earlier.filter(|&(_, its_pack)| its_pack != pack) else { return };
        if name.starts_with(PATCHES) {
            // Both apply, so the earlier one needs a name that no file can have.
            let name = format!("{name}/#{its_pack}");
            self.scripts.insert(name.clone(), earlier);
            self.script_packs.insert(name, its_pack);
        } else if let (false, Some(earlier), Some(file)) = (replaced.insert(name), earlier, file) {
            let message = format!("`{}` also replaces this script, and is now lost", earlier.name);
            self.clashes.push(Place::line(&file, 1).warning(message, "to change a brain, write a patch"));
        }
    }

    /// Equal for the same text, wherever it lies and however its lines end.
    pub fn fingerprint(&self) -> u64 {
        let scripts = self.scripts.iter().map(|(name, file)| (name, std::slice::from_ref(file)));
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        for (name, stack) in scripts.chain(self.behaviours.iter().map(|(name, stack)| (name, &stack[..]))) {
            for file in stack.iter().flatten() {
                // No text holds these bytes, so each file and each line ends where it should.
                hasher.update(&[b"\xfe", name.as_bytes()].concat());
                for line in file.text.lines() {
                    hasher.update(b"\xff");
                    hasher.update(line.as_bytes());
                }
            }
        }
        for name in patches_in_order(self.script_packs.iter().map(|(name, &pack)| (name, pack))) {
            hasher.update(&[b"\xfd", name.as_bytes()].concat());
        }
        hasher.digest()
    }

    pub fn hash_with(&self, settings: &[Setting]) -> u64 {
        pack_hash(self.fingerprint(), settings.to_vec())
    }
}

/// Returns one hash of the files that have that `fingerprint`, and of `all` the settings over them.
pub(crate) fn pack_hash(fingerprint: u64, mut all: Vec<Setting>) -> u64 {
    // Order matters only among the settings of one field.
    all.sort_by_cached_key(|setting| [setting.parts().0, setting.parts().1].map(String::from));
    let is_last = |&(index, setting): &(usize, &Setting)| {
        all[index + 1..].iter().all(|later| later.path != setting.path)
    };
    let settings: Vec<_> =
        all.iter().enumerate().filter(is_last).map(|(_, it)| (&it.path, &it.value)).collect();
    let bytes = postcard::to_stdvec(&(fingerprint, settings)).unwrap_or_default();
    xxhash_rust::xxh3::xxh3_64(&bytes)
}

/// Returns the names in the folder of patches, by pack and then by name. Each of the `scripts` comes with its pack's number.
pub(crate) fn patches_in_order<'a>(scripts: impl Iterator<Item = (&'a String, usize)>) -> Vec<&'a String> {
    let mut patches: Vec<_> = scripts.filter(|(name, _)| name.starts_with(PATCHES)).collect();
    patches.sort_by_key(|&(name, pack)| (pack, name.split("/#").next()));
    patches.into_iter().map(|(name, _)| name).collect()
}

fn read_memory(pack: &str, files: &[(String, Vec<u8>)], limits: &Limits) -> Contents {
    let mut contents = Contents::default();
    for (path, bytes) in files {
        let name = format!("<{pack}>/{path}");
        match Membership::of(path) {
            Membership::Member(member) => {
                let file = SourceFile::from_bytes(name, bytes, None, member.most_bytes(limits));
                contents.members.push((member, file));
            }
            Membership::Misplaced(advice) => contents.note_misplaced(&name, advice),
            Membership::Unrelated => {}
        }
    }
    contents
}
