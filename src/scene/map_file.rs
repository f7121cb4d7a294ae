//! The Moving AI grid format: `type`, `height`, `width` and `map` lines, then the rows.

use std::sync::Arc;

use crate::pack::{Diagnostic, Limits, Place, SourceFile};
use crate::space::Map;

pub(super) fn read_map(file: &Arc<SourceFile>, limits: &Limits) -> Result<Map, Diagnostic> {
    let fail = |line: usize, message: String, hint: &str| Place::line(file, line).error(message, hint);
    let mut lines = (1..).zip(file.text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (mut width, mut height) = (None, None);
    let header_end = loop {
        let (number, line) =
            lines.next().ok_or_else(|| fail(usize::MAX, "the file ends before its `map` line".into(), ""))?;
        let (key, value) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let size = match key.to_ascii_lowercase().as_str() {
            "type" => continue,
            "map" => break number,
            "width" if width.is_none() => &mut width,
            "height" if height.is_none() => &mut height,
            _ => {
                return Err(fail(
                    number,
                    "this is not a line of a map's header".into(),
                    "expected `type`, `height`, `width` and `map`, once each",
                ));
            }
        };
        let parsed = value.trim().parse::<usize>().ok().filter(|&size| size > 0);
        *size =
            Some(parsed.ok_or_else(|| fail(number, format!("`{key}` must be a whole number above 0"), ""))?);
    };
    let (width, height) = width
        .zip(height)
        .ok_or_else(|| fail(header_end, "the header needs `height` and `width`".into(), ""))?;
    if width.saturating_mul(height) > limits.map_cells {
        return Err(fail(
            header_end - 1,
            format!("a map of {width} by {height} is over the limit of {} cells", limits.map_cells),
            "",
        ));
    }

    let mut blocked = Vec::new();
    for (number, row) in lines {
        if blocked.len() == width * height {
            return Err(fail(number, format!("the map has more rows than its height of {height}"), ""));
        }
        if let Some(stray) = row.chars().find(|&cell| !".GS@OTW".contains(cell)) {
            return Err(fail(
                number,
                format!("{stray:?} is not a map cell"),
                "`.`, `G` and `S` are free; `@`, `O`, `T` and `W` are blocked",
            ));
        }
        if row.len() != width {
            return Err(fail(
                number,
                format!("the row has {} cells, and the map's width is {width}", row.len()),
                "",
            ));
        }
        blocked.extend(row.chars().map(|cell| "@OTW".contains(cell)));
    }
    if blocked.len() < width * height {
        return Err(fail(
            usize::MAX,
            format!("the map ends after {} of its {height} rows", blocked.len() / width),
            "",
        ));
    }
    Ok(Map::new(width, blocked))
}
