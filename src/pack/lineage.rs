//! Follows `extends` through the pack stack.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use super::{BehaviourFile, Diagnostic, Diagnostics, Files, Limits, Setting, SourceFile, suggestion};

/// A behaviour's files, eldest first.
#[derive(Debug)]
pub(crate) struct Lineage {
    pub name: String,
    /// The last pack's file for it.
    pub file: Arc<SourceFile>,
    /// These are its own name and its ancestors'.
    pub names: Vec<String>,
    pub files: Vec<Rc<BehaviourFile>>,
}

/// These are each name's files, from the earliest pack to the last. `None` is one that could not be read.
type Layers = BTreeMap<String, Vec<Option<Rc<BehaviourFile>>>>;

/// Returns every behaviour whose ancestors can be read, by name. The rest are noted in `found`.
pub(crate) fn lineages(
    files: &Files,
    settings: &[Setting],
    limits: &Limits,
    found: &mut Diagnostics,
) -> Vec<Lineage> {
    let read = |file: &Arc<SourceFile>, found: &mut Diagnostics| {
        let behaviour = BehaviourFile::read(file, limits, found);
        found.keep(behaviour).map(|read| Rc::new(BehaviourFile { name: file.name.clone(), ..read }))
    };
    let mut layers = Layers::new();
    for (name, stack) in &files.behaviours {
        layers.insert(name.clone(), stack.iter().map(|file| read(file.as_ref()?, found)).collect());
    }
    for setting in settings {
        let Some(file) = found.keep(setting.as_file()) else { continue };
        let (name, ..) = setting.parts();
        if let Some(stack) = layers.get_mut(name) {
            stack.push(read(&file, found));
        } else {
            let hint = suggestion(name, layers.keys());
            found.push(Diagnostic::in_file(&file.name, format!("there is no behaviour `{name}`: {hint}")));
        }
    }
    let lineage = |(name, stack): (&String, &Vec<Option<Arc<SourceFile>>>)| {
        let lineage = found.keep(trace(name, &layers, limits))??;
        Some(Lineage { file: stack.last()?.clone()?, ..lineage })
    };
    files.behaviours.iter().filter_map(lineage).collect()
}

fn trace(name: &str, layers: &Layers, limits: &Limits) -> Result<Option<Lineage>, Diagnostic> {
    let mut lineage =
        Lineage { name: name.into(), file: Arc::default(), names: vec![name.into()], files: Vec::new() };
    let (mut current, mut stack) = (name, layers[name].as_slice());
    loop {
        let Some((Some(file), earlier)) = stack.split_last() else { return Ok(None) };
        lineage.files.insert(0, file.clone());
        let Some(parent) = &file.extends else { return Ok(Some(lineage)) };
        let fail = |message: String, hint: &str| Err(parent.place.error(message, hint));
        if parent.key == current {
            if earlier.is_empty() {
                return fail(
                    format!("`{current}` extends itself, a cycle"),
                    "no earlier pack has this behaviour",
                );
            }
            stack = earlier;
            continue;
        }
        if let Some(at) = lineage.names.iter().position(|seen| *seen == parent.key) {
            let cycle = lineage.names[at..].join(" -> ");
            return fail(format!("`extends` goes round in a cycle: {cycle} -> {}", parent.key), "");
        }
        if lineage.names.len() > limits.nesting {
            return fail(format!("`extends` is nested past the limit of {}", limits.nesting), "");
        }
        let Some(parents) = layers.get(&parent.key) else {
            let hint = suggestion(&parent.key, layers.keys());
            return fail(format!("there is no behaviour `{}` to extend", parent.key), &hint);
        };
        lineage.names.push(parent.key.clone());
        (current, stack) = (&parent.key, parents);
    }
}
