//! Saves settings into behaviour files, with their comments and layout kept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::destination::{check_is_in_packs, check_may_write, folder_in_last_pack, text_of, write_file};
use crate::pack::{Files, Setting, SourceFile};
use crate::simulation::Simulation;

/// Returns the last pack's file for `behaviour`, as it is in use, if that is on disk.
fn file_in_use<'a>(simulation: &'a Simulation, behaviour: &str) -> Option<(&'a Path, &'a str)> {
    let file = simulation.files_in_use().behaviours.get(behaviour)?.last()?.as_ref()?;
    Some((file.path.as_deref()?, &file.text))
}

/// Returns the file that a behaviour's changes belong in. It may not exist yet.
fn destination(simulation: &Simulation, behaviour: &str) -> Result<PathBuf, String> {
    match file_in_use(simulation, behaviour) {
        Some((path, _)) if !path.exists() => {
            Err(format!("{} has gone, so it is not written.", SourceFile::name_of(path)))
        }
        Some((path, _)) => Ok(path.into()),
        None => Ok(folder_in_last_pack(simulation, "behaviours")?.join(format!("{behaviour}.ron"))),
    }
}

fn value_in(path: &Path, text: &str, setting: &Setting) -> Result<Option<String>, String> {
    let file = SourceFile::from_text(SourceFile::name_of(path), text);
    setting.written_in(&file).map_err(|fault| format!("{} has an error: {}.", fault.file(), fault.message()))
}

/// Returns whether `setting`'s own value has been edited on disk, in files that have not loaded.
pub(crate) fn has_edit_on_disk(simulation: &Simulation, setting: &Setting) -> bool {
    let Some((path, in_use)) = file_in_use(simulation, setting.parts().0) else { return false };
    let Ok(Some(on_disk)) = text_of(path) else { return false };
    let [old, new] = [in_use, &on_disk].map(|text| value_in(path, text, setting).ok());
    let number = |written: &Option<Option<String>>| written.clone()??.parse::<f64>().ok();
    new.is_some() && old != new && (number(&old).is_none() || number(&old) != number(&new))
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
        let (behaviour, key) = Setting::split(&setting.path);
        let path = destination(simulation, behaviour)?;
        let mut draft = match self.0.remove(&path) {
            Some(draft) => draft,
            None => {
                check_is_in_packs(simulation, &path).and_then(|()| check_may_write(&path))?;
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

    fn laid_over(&self, mut files: Files) -> Files {
        for (path, Draft { behaviour, after, .. }) in &self.0 {
            let layers = files.behaviours.entry(behaviour.clone()).or_default();
            layers.pop_if(|last| last.as_ref().is_some_and(|file| file.path.as_ref() == Some(path)));
            layers.push(Some(SourceFile::from_text(SourceFile::name_of(path), after)));
        }
        files
    }

    /// The packs on disk may be broken already, as while a script is being written. Then the drafts must add
    /// no fault to those, and must suit the packs in use.
    fn check(&self, simulation: &Simulation) -> Result<(), String> {
        let faults_in = |files: Files| -> Vec<_> {
            let faults = simulation.check_files(files).err().unwrap_or_default();
            faults.iter().map(|it| format!("{}: {}", it.file(), it.message())).collect()
        };
        let on_disk = simulation.read_packs();
        let mut faults = faults_in(self.laid_over(on_disk.clone()));
        if !faults.is_empty() {
            let known = faults_in(on_disk);
            faults.retain(|fault| !known.contains(fault));
            faults.extend(faults_in(self.laid_over(simulation.files_in_use().clone())));
        }
        faults
            .first()
            .map_or(Ok(()), |it| Err(format!("Nothing is saved, as the packs would not load: {it}.")))
    }

    /// Writes them all if the packs would then load, or else none. It returns their names.
    pub fn write(self, simulation: &Simulation) -> Result<Vec<String>, String> {
        self.check(simulation)?;
        for (done, (path, draft)) in self.0.iter().enumerate() {
            if let Err(error) = write_file(path, &draft.after) {
                // Some of the values may be wrong without the rest.
                let undo = |(path, draft): (&PathBuf, &Draft)| match &draft.before {
                    Some(text) => write_file(path, text),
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
