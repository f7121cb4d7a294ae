use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::Args;

use super::talk::Verdict;

macro_rules! starter {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../../starter/", $path)))),*] };
}

const FILES: [(&str, &str); 8] = starter!(
    "README.md",
    ".luarc.json",
    "scripts/recipes/circle_round.lua",
    "scripts/brains/moth.lua",
    "behaviours/lamp.ron",
    "behaviours/moth.ron",
    "behaviours/shy_moth.ron",
    "scenes/lamp.ron"
);
const TYPES: (&str, &str) = ("types/moonsteer.lua", include_str!("../../types/moonsteer.lua"));

#[derive(Args)]
pub(super) struct New {
    /// A folder that is empty, or does not exist yet
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl New {
    pub fn execute(self) -> Verdict {
        let shown = self.folder.display();
        let is_taken = self.folder.read_dir().is_ok_and(|mut entries| entries.next().is_some());
        anyhow::ensure!(!is_taken, "{shown} is not empty, and `new` overwrites nothing");
        for (name, text) in FILES.into_iter().chain([TYPES]) {
            let path = self.folder.join(name);
            std::fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .and_then(|()| std::fs::File::create_new(&path)?.write_all(text.as_bytes()))
                .with_context(|| format!("cannot write {}", path.display()))?;
        }
        writeln!(
            std::io::stdout(),
            "Wrote a pack to {shown}. In that folder, try `moonsteer lamp` and `moonsteer test`."
        )?;
        Ok(true)
    }
}
