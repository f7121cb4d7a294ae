//! Finds a pack's files on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::member::{Member, Membership, PACK_FOLDERS, could_hold_members, is_hidden};
use super::{Diagnostic, Diagnostics, Limits, SourceFile};

/// This is what one pack holds.
#[derive(Default)]
pub(super) struct Contents {
    pub members: Vec<(Member, Result<Arc<SourceFile>, Diagnostic>)>,
    pub errors: Diagnostics,
    pub misplaced: Diagnostics,
}

impl Contents {
    pub fn note_misplaced(&mut self, name: &str, advice: &str) {
        self.misplaced
            .push(Diagnostic::in_file(name, format!("this file is not read: {advice}")).into_warning());
    }

    fn refuse(&mut self, path: &Path, message: impl AsRef<str>) {
        self.errors.push(Diagnostic::in_file(&SourceFile::name_of(path), message));
    }
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut children: Vec<_> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    children.sort();
    children
}

fn file_name(path: &Path) -> std::borrow::Cow<'_, str> {
    path.file_name().unwrap_or_default().to_string_lossy()
}

/// Returns the folders in `root` that have one of `names`, in any letter case.
pub(crate) fn folders_named(root: &Path, names: &[&str]) -> Vec<PathBuf> {
    let is_named = |path: &PathBuf| names.iter().any(|name| name.eq_ignore_ascii_case(&file_name(path)));
    children(root).into_iter().filter(|path| is_named(path) && path.is_dir()).collect()
}

pub(crate) fn is_pack(folder: &Path) -> bool {
    let parts = |folder: &Path| folders_named(folder, &["scripts", "behaviours", "behaviors", "scenes"]);
    // A whole pack that happens to be called `scripts` does not make its parent one.
    parts(folder).iter().any(|part| parts(part).len() < 2)
}

/// `packs` are the real paths of all the packs, which links must stay inside.
pub(super) fn read_folder(root: &Path, packs: &[PathBuf], limits: &Limits) -> Contents {
    let mut reader = FolderReader { root, packs, limits, seen: 0, contents: Contents::default() };
    if let Err(error) = root.read_dir() {
        reader.contents.refuse(root, format!("cannot read the pack's folder: {error}"));
    }
    if root.join("behaviors").is_dir() && folders_named(root, &["behaviours"]).is_empty() {
        reader.contents.refuse(&root.join("behaviors"), "this folder is not read: name it `behaviours`");
    }
    let folders = folders_named(root, &PACK_FOLDERS);
    for folder in &folders {
        reader.read_members(folder);
    }
    for child in children(root).iter().filter(|child| !folders.contains(child)) {
        reader.look_for_misplaced(child);
    }
    reader.contents
}

struct FolderReader<'a> {
    root: &'a Path,
    packs: &'a [PathBuf],
    limits: &'a Limits,
    /// Files and folders so far.
    seen: usize,
    contents: Contents,
}

impl FolderReader<'_> {
    /// Returns the member at `path`, if it is one.
    fn member_at(&mut self, path: &Path) -> Option<Member> {
        match Membership::of(&path.strip_prefix(self.root).unwrap_or(path).to_string_lossy()) {
            Membership::Member(member) => return Some(member),
            Membership::Misplaced(advice) => self.contents.note_misplaced(&SourceFile::name_of(path), advice),
            Membership::Unrelated => {}
        }
        None
    }

    fn leads_outside(&self, path: &Path) -> bool {
        let is_inside = |real: PathBuf| self.packs.iter().any(|pack| real.starts_with(pack));
        path.is_symlink() && !path.canonicalize().is_ok_and(is_inside)
    }

    fn read_members(&mut self, folder: &Path) {
        let walk = walkdir::WalkDir::new(folder).follow_links(true).sort_by_file_name();
        let mut walk =
            walk.into_iter().filter_entry(|entry| !is_hidden(&entry.file_name().to_string_lossy()));
        while let Some(entry) = walk.next() {
            self.seen += 1;
            if self.seen > self.limits.files {
                let message = format!("the pack is over the limit of {} files", self.limits.files);
                return self.contents.refuse(self.root, message);
            }
            let entry = match entry {
                Ok(entry) => entry,
                Err(error) => {
                    let path = error.path().unwrap_or(folder);
                    if !is_hidden(&file_name(path)) && (self.member_at(path).is_some() || path.is_dir()) {
                        self.contents.refuse(path, format!("cannot read it: {error}"));
                    }
                    continue;
                }
            };
            let (path, kind) = (entry.path(), entry.file_type());
            let member = if kind.is_dir() { None } else { self.member_at(path) };
            if (kind.is_dir() || member.is_some()) && self.leads_outside(path) {
                self.contents.refuse(path, "this link leads outside the packs");
                if kind.is_dir() {
                    walk.skip_current_dir();
                }
            } else if let Some(member) = member.filter(|_| kind.is_file()) {
                let file = SourceFile::read(path, member.most_bytes(self.limits));
                self.contents.members.push((member, file));
            }
        }
    }

    /// A pack may be a game's whole folder, so this looks only where a mistake is likely.
    fn look_for_misplaced(&mut self, child: &Path) {
        let depth = if could_hold_members(&file_name(child)) { 2 } else { 0 };
        let walk = walkdir::WalkDir::new(child).max_depth(depth).sort_by_file_name();
        for entry in
            walk.into_iter().flatten().take(self.limits.files).filter(|entry| entry.file_type().is_file())
        {
            self.member_at(entry.path());
        }
    }
}
