//! No way to change a simulation can be left out of recordings. This reads the source to see that.

use std::collections::BTreeMap;

use syn::visit::Visit;

use crate::support::ROOT;

/// These write to the recording themselves.
const RECORDERS: [&str; 5] = ["call", "call_with_piece", "record_packs", "record_step", "go_back_to"];
/// These change nothing that a step reads.
const HARMLESS: &str = "drain_events explain explain_now foresee_lines trace_lines set_pace tap_events take_misfits \
    take_companion_change forget_reported stop_recording start_recording";
/// These do some work of their own, which changes no state, and then call one that records.
const PREPARERS: &str =
    "advance load load_saved set set_level set_pack reload load_now reload_and_report run_program";

#[derive(Default)]
struct Method {
    is_public: bool,
    /// It reaches into a field of the simulation.
    uses_fields: bool,
    calls: Vec<String>,
}

fn is_self(expression: &syn::Expr) -> bool {
    matches!(expression, syn::Expr::Path(it) if it.path.is_ident("self"))
}

impl Visit<'_> for Method {
    fn visit_expr(&mut self, expression: &syn::Expr) {
        match expression {
            syn::Expr::Field(field) => self.uses_fields |= is_self(&field.base),
            syn::Expr::MethodCall(call) if is_self(&call.receiver) => {
                self.calls.push(call.method.to_string())
            }
            _ => {}
        }
        syn::visit::visit_expr(self, expression);
    }
}

/// Returns the simulation's methods that take `&mut self`.
fn methods() -> BTreeMap<String, Method> {
    let mut methods = BTreeMap::new();
    for entry in walkdir::WalkDir::new(format!("{ROOT}/src")) {
        let path = entry.unwrap().into_path();
        if path.extension().is_none_or(|extension| extension != "rs") {
            continue;
        }
        for item in syn::parse_file(&std::fs::read_to_string(path).unwrap()).unwrap().items {
            let syn::Item::Impl(block) = item else { continue };
            let is_ours = matches!(&*block.self_ty, syn::Type::Path(it) if it.path.is_ident("Simulation"));
            for item in block.items.into_iter().filter(|_| is_ours) {
                let syn::ImplItem::Fn(function) = item else { continue };
                if function.sig.receiver().is_some_and(|it| it.mutability.is_some()) {
                    let is_public = match &function.vis {
                        syn::Visibility::Restricted(it) => it.path.is_ident("crate"),
                        other => matches!(other, syn::Visibility::Public(_)),
                    };
                    let mut method = Method { is_public, ..Method::default() };
                    method.visit_block(&function.block);
                    methods.insert(function.sig.ident.to_string(), method);
                }
            }
        }
    }
    methods
}

fn is_recorded(name: &str, methods: &BTreeMap<String, Method>) -> bool {
    let is_in = |list: &str| list.split_whitespace().any(|listed| listed == name);
    let Some(method) = methods.get(name).filter(|_| !is_in(HARMLESS) && !RECORDERS.contains(&name)) else {
        return true;
    };
    let mut changers = method.calls.iter().filter(|called| methods.contains_key(*called));
    if method.calls.iter().any(|called| RECORDERS.contains(&&**called)) {
        true
    } else if is_in(PREPARERS) {
        changers.any(|called| is_recorded(called, methods))
    } else {
        !method.uses_fields && changers.all(|called| is_recorded(called, methods))
    }
}

#[test]
fn every_method_that_changes_the_simulation_is_recorded_and_replayed_in_a_test() {
    let methods = methods();
    let public: Vec<_> =
        methods.iter().filter(|(_, method)| method.is_public).map(|(name, _)| name).collect();
    assert!(public.len() > 60);
    assert_eq!(public.into_iter().filter(|name| !is_recorded(name, &methods)).collect::<Vec<_>>(), [""; 0]);

    let read = |file: &str| std::fs::read_to_string(format!("{ROOT}/{file}")).unwrap();
    let (format, test) =
        (read("src/simulation/recording/format.rs"), read("tests/suite/game_api/recordings.rs"));
    let kinds = syn::parse_file(&format).unwrap().items.into_iter().find_map(|item| match item {
        syn::Item::Enum(it) if it.ident == "Call" => Some(it.variants),
        _ => None,
    });
    let tested = test.replace('_', "");
    let names = kinds.unwrap().into_iter().map(|kind| kind.ident.to_string());
    let untested: Vec<_> =
        names.filter(|name| !tested.contains(&format!("\"{}\" ", name.to_lowercase()))).collect();
    // Only scenes and the inspector make these.
    assert_eq!(untested, ["SkipObstacleIds", "LayRegion", "SkipRegionIds", "MeshAhead", "Reseed", "Mute"]);
}
