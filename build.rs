//! Names the release by its source. The built-in pack, scenes and page are embedded, so an edit to them must rebuild too.

fn main() -> std::io::Result<()> {
    for folder in ["scripts", "behaviours", "examples/scenes", "src"] {
        println!("cargo::rerun-if-changed={folder}");
    }
    // Motion can change without the version, and saves and recordings must tell such builds apart.
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for entry in walkdir::WalkDir::new("src").sort_by_file_name() {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "rs" || extension == "luau") {
            std::fs::read_to_string(path)?.lines().for_each(|line| hasher.update(line.as_bytes()));
        }
    }
    println!(
        "cargo::rustc-env=MOONSTEER_RELEASE={}+{:08x}",
        env!("CARGO_PKG_VERSION"),
        hasher.digest() as u32
    );
    Ok(())
}
