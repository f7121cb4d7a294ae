//! The layout that `docs/architecture.md` describes is the one that the source has.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::Visit;

use crate::support::ROOT;

type ModulePath = Vec<String>;

#[derive(Default)]
struct Module {
    /// Every path that it mentions, as written.
    mentions: Vec<ModulePath>,
    /// By the name that each `use` brings in.
    imports: BTreeMap<String, ModulePath>,
    is_folder: bool,
    has_code: bool,
}

impl Module {
    fn add_use(&mut self, mut path: ModulePath, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                self.add_use(path, &step.tree);
            }
            syn::UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.add_use(path.clone(), tree))
            }
            syn::UseTree::Name(syn::UseName { ident })
            | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                path.extend((ident != "self").then(|| ident.to_string()));
                self.imports.insert(path.last().unwrap().clone(), path.clone());
                self.mentions.push(path);
            }
            syn::UseTree::Glob(_) => panic!("a glob hides what {path:?} is used for"),
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        match item {
            syn::Item::Use(import) => self.add_use(Vec::new(), &import.tree),
            // An inline module is a file's own tests.
            syn::Item::Mod(_) => {}
            _ => {
                self.has_code = true;
                syn::visit::visit_item(self, item);
            }
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let steps: ModulePath = path.segments.iter().map(|step| step.ident.to_string()).collect();
        if ["crate", "super", "mlua", "notify"].contains(&&*steps[0]) {
            self.mentions.push(steps);
        }
        syn::visit::visit_path(self, path);
    }
}

fn modules() -> BTreeMap<ModulePath, Module> {
    let source = format!("{ROOT}/src");
    let files =
        walkdir::WalkDir::new(&source).min_depth(2).into_iter().map(|entry| entry.unwrap().into_path());
    let read = |file: std::path::PathBuf| {
        let steps = file.strip_prefix(&source).unwrap().with_extension("");
        let mut path: ModulePath = steps.iter().map(|step| step.to_str().unwrap().into()).collect();
        let mut module =
            Module { is_folder: path.pop_if(|last| last == "mod").is_some(), ..Module::default() };
        module.visit_file(&syn::parse_file(&std::fs::read_to_string(&file).unwrap()).unwrap());
        (path, module)
    };
    files.filter(|file| file.extension().is_some_and(|extension| extension == "rs")).map(read).collect()
}

/// The file that defines what `from` calls `written`, through any re-exports.
fn definer(
    modules: &BTreeMap<ModulePath, Module>,
    from: &[String],
    written: &[String],
) -> Option<ModulePath> {
    let mut here = from.to_vec();
    for (index, step) in written.iter().enumerate() {
        let child = [&here[..], std::slice::from_ref(step)].concat();
        match step.as_str() {
            "crate" => here.clear(),
            "super" => _ = here.pop(),
            _ if modules.contains_key(&child) => here = child,
            _ if index == 0 => return None,
            _ if modules.get(&here)?.is_folder => {
                return definer(modules, &here, &modules[&here].imports[step]);
            }
            _ => break,
        }
    }
    Some(here)
}

fn dependencies() -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let modules = modules();
    let files = modules.iter().filter(|(_, module)| !module.is_folder);
    let of =
        |path, module: &Module| module.mentions.iter().filter_map(|it| definer(&modules, path, it)).collect();
    files.map(|(path, module)| (path.clone(), of(path, module))).collect()
}

#[test]
fn a_folder_imports_only_from_those_above_it_on_the_page() {
    let page = std::fs::read_to_string(format!("{ROOT}/docs/architecture.md")).unwrap();
    let folders: Vec<_> =
        page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once("/` |")).collect();
    let level =
        |path: &ModulePath| folders.iter().position(|(folder, _)| *folder == path[0]).expect(&path[0]);
    for (file, used) in dependencies() {
        for other in used {
            assert!(level(&other) <= level(&file), "{file:?} imports {other:?}");
        }
    }
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    let mut left = dependencies();
    assert!(left.len() > 100 && left.values().map(BTreeSet::len).sum::<usize>() > 500);
    // Whatever nothing left imports, or that imports nothing left, is in no circle.
    loop {
        let before = left.clone();
        let is_imported = |file| before.iter().any(|(other, used)| other != file && used.contains(file));
        let circling = before.iter().filter(|&(file, used)| {
            is_imported(file) && used.iter().any(|other| other != file && before.contains_key(other))
        });
        left = circling.map(|(file, used)| (file.clone(), used.clone())).collect();
        if left.len() == before.len() {
            break;
        }
    }
    assert_eq!(left.keys().map(|file| file.join("/")).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_folders_own_file_only_lists_what_is_in_it() {
    for (path, module) in modules() {
        assert!(!(module.is_folder && module.has_code), "{path:?}");
    }
}

#[test]
fn mlua_and_notify_each_have_one_user() {
    for (path, module) in modules() {
        for (library, folder) in [("mlua", "luau/ffi"), ("notify", "reload/watch")] {
            let uses_it = module.mentions.iter().any(|mention| mention[0] == library);
            assert!(!uses_it || path.join("/").starts_with(folder), "{path:?}");
        }
    }
}
