//! The built-in pack, scenes and page are embedded, so an edit to them must rebuild the library.

fn main() {
    for folder in ["scripts", "behaviours", "examples/scenes", "src/inspector/page"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
