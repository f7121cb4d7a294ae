use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use include_dir::{Dir, include_dir};

use crate::pack::{Diagnostic, Limits, SourceFile, folders_named, is_hidden, suggestion};
use crate::space::read_bytes;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/examples/scenes");

/// Where a scene is.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SceneSource {
    File(PathBuf),
    BuiltIn(&'static str),
    /// The file `name`, among `files`.
    Memory {
        name: String,
        files: Vec<(String, Vec<u8>)>,
    },
}

/// Returns the path without `.` and `..`, so that two ways to write it are equal.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(part),
        }
    }
    tidy
}

/// Returns the file that the scene at `scene` calls `name`. A scene may come from a stranger, so the file must be in
/// the scene's pack, or else under the scene's own folder.
fn beside(scene: &Path, name: &Path) -> Result<PathBuf, &'static str> {
    let folder = scene.parent().unwrap_or(scene);
    let whole_folder = tidied(&std::path::absolute(folder.join(".")).unwrap_or_default());
    let is_of_scenes =
        |folder: &&Path| folder.file_name().is_some_and(|name| name.eq_ignore_ascii_case("scenes"));
    let pack = whole_folder.ancestors().find(is_of_scenes).and_then(Path::parent).unwrap_or(&whole_folder);
    let path = folder.join(name);
    let is_linked_inside = match (path.canonicalize(), pack.canonicalize()) {
        (Ok(real), Ok(real_pack)) => real.starts_with(real_pack),
        // Reading it will say what is wrong.
        _ => true,
    };
    let is_inside = tidied(&whole_folder.join(name)).starts_with(pack) && is_linked_inside;
    if is_inside { Ok(path) } else { Err("it is outside the scene's pack; put it beside the scene") }
}

fn is_scene(path: &Path) -> bool {
    let is_hidden = path.file_name().is_some_and(|name| is_hidden(&name.to_string_lossy()));
    !is_hidden && path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

impl SceneSource {
    pub fn built_in() -> impl Iterator<Item = Self> {
        BUILT_IN
            .files()
            .filter(|file| is_scene(file.path()))
            .filter_map(|file| file.path().file_stem()?.to_str())
            .map(Self::BuiltIn)
    }

    /// Returns the scenes in `folder` and below it, by name.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
        entries
            .map(|entry| entry.into_path())
            .filter(|path| is_scene(path) && path.is_file())
            .map(Self::File)
            .collect()
    }

    /// Returns the scenes of the packs in these folders, the last pack's first.
    pub fn of_packs(packs: &[PathBuf]) -> Vec<Self> {
        let folders = packs.iter().rev().flat_map(|pack| folders_named(pack, &["scenes"]));
        folders.flat_map(|folder| Self::all_in(&folder)).collect()
    }

    /// Returns a file, or else one of the `known` by name.
    pub fn find(name: &Path, known: &[Self]) -> Result<Self, Diagnostic> {
        if name.exists() && !name.is_dir() {
            return Ok(Self::File(name.into()));
        }
        let name = name.to_string_lossy();
        known.iter().find(|source| source.name() == name).cloned().ok_or_else(|| {
            let hint = suggestion(&name, known.iter().map(Self::name));
            Diagnostic::in_file(
                &name,
                format!("there is no such scene file, nor a built-in scene of that name; {hint}"),
            )
        })
    }

    pub fn name(&self) -> String {
        match self {
            Self::File(path) => path.file_stem().unwrap_or_default().to_string_lossy().into(),
            Self::BuiltIn(name) => (*name).into(),
            Self::Memory { name, .. } => name.clone(),
        }
    }

    /// Returns the name and bytes of each map or level that a built-in scene's `text` names.
    #[cfg(feature = "inspection")]
    pub fn built_in_siblings(&self, text: &str) -> Vec<(&'static str, &'static [u8])> {
        let files = BUILT_IN.files().filter_map(|file| Some((file.path().to_str()?, file.contents())));
        files
            .filter(|(name, _)| matches!(self, Self::BuiltIn(_)) && text.contains(&format!("{name:?}")))
            .collect()
    }

    /// Reads a file beside the scene.
    pub(super) fn sibling(&self, name: &str, limits: &Limits) -> Result<Arc<SourceFile>, Diagnostic> {
        match self {
            Self::File(path) => {
                let path = beside(path, name.as_ref()).map_err(|cause| Diagnostic::in_file(name, cause))?;
                if path.exists() && !path.is_file() {
                    return Err(Diagnostic::in_file(&SourceFile::name_of(&path), "it is not a plain file"));
                }
                SourceFile::read(&path, limits.file_bytes)
            }
            Self::BuiltIn(_) => {
                let shown = format!("<built-in>/scenes/{name}");
                let file = BUILT_IN
                    .get_file(name)
                    .ok_or_else(|| Diagnostic::in_file(&shown, "there is no such file"))?;
                SourceFile::from_bytes(shown, file.contents(), None, limits.file_bytes)
            }
            Self::Memory { .. } => {
                let bytes = self.sibling_bytes(name.as_ref(), usize::MAX);
                let bytes = bytes.map_err(|cause| Diagnostic::in_file(name, cause))?;
                SourceFile::from_bytes(name.into(), &bytes, None, limits.file_bytes)
            }
        }
    }

    /// Does what [`sibling`](Self::sibling) does, for a file that need not be text.
    pub(super) fn sibling_bytes(&self, name: &Path, most_bytes: usize) -> Result<Vec<u8>, String> {
        match self {
            Self::File(path) => read_bytes(&beside(path, name)?, most_bytes),
            Self::BuiltIn(_) => Ok(BUILT_IN.get_file(name).ok_or("there is no such file")?.contents().into()),
            Self::Memory { name: scene, files } => {
                let wanted = tidied(&Path::new(scene).with_file_name(name));
                let file = files.iter().rfind(|(path, _)| tidied(path.as_ref()) == wanted);
                let (_, bytes) = file.ok_or("there is no such file")?;
                if bytes.len() > most_bytes {
                    return Err(format!("it is over the limit of {most_bytes} bytes"));
                }
                Ok(bytes.clone())
            }
        }
    }

    pub fn file(&self, limits: &Limits) -> Result<Arc<SourceFile>, Diagnostic> {
        match self {
            Self::File(path) => SourceFile::read(path, limits.file_bytes),
            Self::BuiltIn(name) => self.sibling(&format!("{name}.ron"), limits),
            Self::Memory { name, .. } => {
                self.sibling(&Path::new(name).file_name().unwrap_or_default().to_string_lossy(), limits)
            }
        }
    }
}
