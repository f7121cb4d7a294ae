//! The built-in pack and scenes are embedded, so an edit to them must rebuild the library.

fn main() {
    for folder in ["scripts", "behaviours", "examples/scenes"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
