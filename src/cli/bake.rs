use std::io::Write;
use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, ValueEnum};

use super::options::ground_bar;
use super::talk::{Misuse, Verdict};
use crate::pack::write_whole;
use crate::space::{Level, Up};

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "UPPER")]
enum Axis {
    Y,
    Z,
}

#[derive(Args)]
pub(super) struct Bake {
    /// An OBJ, glTF or GLB file
    #[arg(value_name = "LEVEL")]
    file: PathBuf,
    /// The file to write [default: the level's name, with .ground]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The axis that is up in the file
    #[arg(long, value_name = "AXIS", default_value = "Y", ignore_case = true)]
    up: Axis,
    /// The only glTF node, or OBJ object or group, to read
    #[arg(long, value_name = "NAME")]
    node: Option<String>,
    /// Metres in one of the file's units [default: 1]
    #[arg(long, value_name = "METRES")]
    scale: Option<f32>,
    /// The highest step [default: 0.5]
    #[arg(long, value_name = "METRES")]
    climb: Option<f32>,
    /// The steepest ground [default: 0.79]
    #[arg(long, value_name = "RADIANS")]
    slope: Option<f32>,
    /// The lowest ceiling [default: 1.8]
    #[arg(long, value_name = "METRES")]
    headroom: Option<f32>,
    /// The width of a voxel; a larger one bakes sooner, and may close narrow doors [default: 0.1]
    #[arg(long, value_name = "METRES")]
    cell: Option<f32>,
    /// The triangles are already a navigation mesh
    #[arg(long)]
    baked: bool,
}

impl Bake {
    pub fn execute(self) -> Verdict {
        let out = self.out.unwrap_or_else(|| self.file.with_extension("ground"));
        if out.canonicalize().is_ok_and(|out| self.file.canonicalize().is_ok_and(|file| file == out)) {
            return Err(Misuse(format!("{} is the level itself; give another `--out`", out.display())).into());
        }
        let level = match &self.node {
            Some(node) => Level::read_node(&self.file, node),
            None => Level::read(&self.file),
        };
        let level = level?.up(if let Axis::Y = self.up { Up::Y } else { Up::Z }).baked(self.baked);
        let level = self.scale.into_iter().fold(level, Level::scale);
        let level = self.climb.into_iter().fold(level, Level::climb);
        let level = self.slope.into_iter().fold(level, Level::slope);
        let level = self.headroom.into_iter().fold(level, Level::headroom);
        let level = self.cell.into_iter().fold(level, Level::cell);
        let baked =
            level.bake_with_progress(ground_bar()).with_context(|| self.file.display().to_string())?;
        write_whole(&out, &baked.to_bytes())?;
        let ([min, max], triangles) = (baked.footprint(), baked.walkable().triangles.len());
        let (shown, span) = (out.display(), max - min);
        writeln!(
            std::io::stdout(),
            "Wrote {shown}: {triangles} triangles of ground, {:.0} by {:.0} m.",
            span.x,
            span.y
        )?;
        Ok(true)
    }
}
