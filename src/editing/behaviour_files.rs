//! Saves settings into behaviour files, with their comments and layout kept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::pack::{Setting, SourceFile, check_writable, folders_named, write_whole};
use crate::simulation::Simulation;

/// The file that a behaviour's changes belong in. It may not exist yet.
fn destination(simulation: &Simulation, behaviour: &str) -> Result<PathBuf, String> {
    let folder = simulation.pack_folders().next_back();
    let folder = folder
        .ok_or("There is no pack to save into. Make one with `moonsteer new`, and start with `--pack`.")?;
    let program = simulation.program();
    let on_disk =
        program.behaviour_named(behaviour).and_then(|index| program.behaviour(index).file.path.clone());
    let behaviours =
        folders_named(folder, &["behaviours"]).pop().unwrap_or_else(|| folder.join("behaviours"));
    Ok(on_disk.unwrap_or_else(|| behaviours.join(format!("{behaviour}.ron"))))
}

/// `None` if there is no such file.
fn text_of(path: &Path) -> Result<Option<String>, String> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        read => {
            read.map(Some).map_err(|error| format!("Cannot read {}: {error}.", SourceFile::name_of(path)))
        }
    }
}

fn value_in(path: &Path, text: &str, setting: &Setting) -> Result<Option<String>, String> {
    let file = SourceFile::from_text(SourceFile::name_of(path), text);
    setting.written_in(&file).map_err(|fault| format!("{} has an error: {}.", fault.file(), fault.message()))
}

/// How the file that `setting` would be saved into writes its value now, if it does.
pub(crate) fn written_value(simulation: &Simulation, setting: &Setting) -> Result<Option<String>, String> {
    let Ok(path) = destination(simulation, setting.parts().0) else { return Ok(None) };
    text_of(&path)?.map_or(Ok(None), |text| value_in(&path, &text, setting))
}

/// A link may lead anywhere, so this judges by where the nearest thing that exists really is.
fn check_destination(simulation: &Simulation, path: &Path) -> Result<(), String> {
    let name = SourceFile::name_of(path);
    let existing = path.ancestors().find(|path| path.symlink_metadata().is_ok());
    let mut roots = simulation.pack_folders().filter_map(|folder| folder.canonicalize().ok());
    if !existing
        .and_then(|path| path.canonicalize().ok())
        .is_some_and(|real| roots.any(|root| real.starts_with(root)))
    {
        return Err(format!("{name} is outside the packs, so it is not written."));
    }
    // Replacing a file needs only its folder's leave, which is not what its owner meant.
    if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
        return Err(format!("{name} is read-only, so it is not written."));
    }
    let may_be_tried = path.parent().is_some_and(Path::exists);
    may_be_tried
        .then(|| check_writable(path))
        .transpose()
        .map(drop)
        .map_err(|error| format!("Cannot write {name}: {error}."))
}

struct Draft {
    behaviour: String,
    /// `None` if the file is new.
    before: Option<String>,
    after: String,
}

/// Behaviour files as they would be with some settings in them.
pub(crate) struct Drafts(BTreeMap<PathBuf, Draft>);

impl Drafts {
    /// It changes nothing. Later settings win, as they do over the packs.
    pub fn new(simulation: &Simulation, settings: &[Setting]) -> Result<Self, String> {
        let mut drafts = Self(BTreeMap::new());
        settings.iter().try_for_each(|setting| drafts.add(simulation, setting))?;
        Ok(drafts)
    }

    fn add(&mut self, simulation: &Simulation, setting: &Setting) -> Result<(), String> {
        let (behaviour, key) = setting.path.split_once('.').unwrap_or_default();
        let path = destination(simulation, behaviour)?;
        let mut draft = match self.0.remove(&path) {
            Some(draft) => draft,
            None => {
                check_destination(simulation, &path)?;
                let before = text_of(&path)?;
                let after = before.clone().unwrap_or_else(|| format!("(\n    extends: {behaviour:?},\n)\n"));
                Draft { behaviour: behaviour.into(), before, after }
            }
        };
        // A setting is over the whole file, but within the file a longer key would win.
        let (program, name) = (simulation.program(), SourceFile::name_of(&path));
        let within = program.behaviour_named(behaviour).map(|index| program.keys_within(index, key));
        let rivals = within
            .into_iter()
            .flatten()
            .map(|key| Setting { path: format!("{behaviour}.{key}"), ..setting.clone() });
        for each in rivals.chain([setting.clone()]) {
            if value_in(&path, &draft.after, &each)?.is_some() || each == *setting {
                draft.after = each
                    .spliced_into(&name, &draft.after)
                    .map_err(|fault| format!("{name}: {}.", fault.message()))?;
            }
        }
        self.0.insert(path, draft);
        Ok(())
    }

    fn check(&self, simulation: &Simulation) -> Result<(), String> {
        let mut files = simulation.read_packs();
        for (path, Draft { behaviour, before, after }) in &self.0 {
            let layers = files.behaviours.entry(behaviour.clone()).or_default();
            if before.is_some() {
                layers.pop();
            }
            layers.push(Some(SourceFile::from_text(SourceFile::name_of(path), after)));
        }
        simulation.check_files(files).map_err(|faults| {
            let cause =
                faults.first().map_or(String::new(), |it| format!(": {}: {}", it.file(), it.message()));
            format!("Nothing is saved, as the packs would not load{cause}.")
        })
    }

    /// Writes them all if the packs would then load, or else none. It returns their names.
    pub fn write(self, simulation: &Simulation) -> Result<Vec<String>, String> {
        self.check(simulation)?;
        let write = |path: &Path, text: &str| {
            std::fs::create_dir_all(path.parent().unwrap_or(path))
                .and_then(|()| write_whole(path, text.as_bytes()))
        };
        for (done, (path, draft)) in self.0.iter().enumerate() {
            if let Err(error) = write(path, &draft.after) {
                // Some of the values may be wrong without the rest.
                let undo = |(path, draft): (&PathBuf, &Draft)| match &draft.before {
                    Some(text) => write(path, text),
                    None => std::fs::remove_file(path),
                };
                let stuck = self.0.iter().take(done).filter(|&it| undo(it).is_err()).count();
                let outcome = if stuck == 0 { "Nothing is saved" } else { "Only some files are saved" };
                return Err(format!("Cannot write {}: {error}. {outcome}.", SourceFile::name_of(path)));
            }
        }
        Ok(self.0.keys().map(|path| SourceFile::name_of(path)).collect())
    }
}
