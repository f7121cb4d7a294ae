//! How a behaviour's agents are drawn. No step reads it.

use super::{Diagnostic, Node};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub(crate) enum Figure {
    Dart,
    Dot,
    Box,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Look {
    /// It is written as `0xrrggbb`.
    pub colour: Option<u32>,
    pub figure: Option<Figure>,
}

fn colour(node: Node) -> Result<u32, Diagnostic> {
    let text = node.string()?;
    let digits = text.trim().strip_prefix('#').and_then(|it| it.chars().map(|it| it.to_digit(16)).collect());
    match digits.unwrap_or_else(Vec::new)[..] {
        [red, green, blue] => Ok((red << 16 | green << 8 | blue) * 0x11),
        ref digits @ [_, _, _, _, _, _] => Ok(digits.iter().fold(0, |colour, digit| colour << 4 | digit)),
        _ => Err(node.error("write a colour like \"#6b4\" or \"#66bb44\"")),
    }
}

fn figure(node: Node) -> Result<Figure, Diagnostic> {
    Ok(match node.variant("a shape", &["Dart", "Dot", "Box"])? {
        "Dart" => Figure::Dart,
        "Dot" => Figure::Dot,
        _ => Figure::Box,
    })
}

impl Look {
    pub(super) fn read(node: Node) -> Result<Self, Diagnostic> {
        let fields = node.record("a look", &["colour", "shape"])?;
        Ok(Self { colour: fields.read("colour", colour)?, figure: fields.read("shape", figure)? })
    }

    /// Takes from `parent` what it does not have itself.
    pub fn or(self, parent: Self) -> Self {
        Self { colour: self.colour.or(parent.colour), figure: self.figure.or(parent.figure) }
    }
}
