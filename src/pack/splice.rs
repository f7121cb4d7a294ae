//! Changes one value in a behaviour file, and leaves every other byte as it was.

use std::sync::Arc;

use super::{Diagnostic, Limits, Node, Setting, SourceFile};

/// Where a setting is, or would go.
enum Spot<'a> {
    Value(Node<'a>),
    /// The table that lacks its key.
    Table(Node<'a>),
    /// The file lacks the whole field, unless it is there as `None`.
    Field(Node<'a>, Option<Node<'a>>),
}

impl Setting {
    fn spot<'a>(&self, file: &'a Arc<SourceFile>) -> Result<Spot<'a>, Diagnostic> {
        let find = |node: Node<'a>, key: &str| {
            Ok::<_, Diagnostic>(
                node.entries()?.into_iter().find(|entry| entry.key == key).map(|entry| entry.value),
            )
        };
        let (root, (_, field, key)) = (Node::root(file, Limits::default().nesting)?, self.parts());
        Ok(match (find(root, field)?, key) {
            (Some(value), None) => Spot::Value(value),
            (Some(table), Some(key)) if !table.is_none() => {
                find(table, key)?.map_or(Spot::Table(table), Spot::Value)
            }
            (none, _) => Spot::Field(root, none),
        })
    }

    /// Returns how `file` now writes this setting's value, if it has it.
    pub fn written_in(&self, file: &Arc<SourceFile>) -> Result<Option<String>, Diagnostic> {
        Ok(if let Spot::Value(value) = self.spot(file)? {
            Some(file.text[value.place().span].into())
        } else {
            None
        })
    }

    /// `text`, the whole of the file `name`, with this setting in it.
    pub fn spliced_into(&self, name: &str, text: &str) -> Result<String, Diagnostic> {
        let file = SourceFile::from_text(name, text);
        let (_, field, key) = self.parts();
        let (span, new) = match self.spot(&file)? {
            Spot::Value(value) => (value.place().span, self.value.clone()),
            Spot::Table(table) => first_in(table, key.unwrap_or_default(), &self.value),
            Spot::Field(_, Some(none)) => (none.place().span, self.as_field(&self.value)),
            Spot::Field(root, None) => first_in(root, field, &self.as_field(&self.value)),
        };
        let mark = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut spliced = text.to_owned();
        spliced.replace_range(span.start + mark..span.end + mark, &new);
        match self.written_in(&SourceFile::from_text(name, &spliced)) {
            Ok(Some(written)) if written == self.value => Ok(spliced),
            _ => Err(Diagnostic::in_file(name, format!("cannot find where to write `{}`", self.path))),
        }
    }
}

/// Returns a pair put first in some brackets, where no comma or comment can be in the way.
fn first_in(node: Node, key: &str, value: &str) -> (std::ops::Range<usize>, String) {
    let place = node.brackets().place();
    let (bracket, inside) = place.file.text[place.span.clone()].split_at(1);
    let pair = match bracket {
        "{" => format!("{key:?}: {value}"),
        _ if key.chars().all(|c| c.is_alphanumeric() || c == '_') => format!("{key}: {value}"),
        _ => format!("r#{key}: {value}"),
    };
    // A comment on the bracket's own line stays there.
    let is_comment = inside.trim_start_matches([' ', '\t']).starts_with("//");
    let skipped = inside.find(['\r', '\n']).filter(|_| is_comment).unwrap_or(0);
    let (inside, at) = (&inside[skipped..], place.span.start + 1 + skipped);
    // The same white space as the first pair has now.
    let gap = &inside[..inside.len() - inside.trim_start().len()];
    let new = match gap {
        _ if inside.len() == 1 => pair,
        "" => format!("{pair}, "),
        _ => format!("{gap}{pair},"),
    };
    (at..at, new)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(text: &str, path: &str) -> String {
        Setting { path: format!("deer.{path}"), value: "2.5".into() }.spliced_into("deer.ron", text).unwrap()
    }

    #[test]
    fn only_the_value_changes() {
        let text =
            "\u{feff}// é\r\nBehaviour(\r\n\tweights: { \"a\": /* was 3 */ Some(1) , }, // \"a\": 1\r\n)";
        assert_eq!(set(text, "weights.a"), text.replace("Some(1)", "Some(2.5)"));
    }

    #[test]
    fn a_missing_key_or_field_is_added_in_the_files_own_layout() {
        assert_eq!(
            set("(weights: { \"a\": 1 })", "weights.run.b"),
            "(weights: { \"run.b\": 2.5, \"a\": 1 })"
        );
        assert_eq!(set("(weights: (a: 1))", "weights.run.b"), "(weights: (r#run.b: 2.5, a: 1))");
        assert_eq!(
            set("(\r\n  tags: [] // x\r\n)", "vehicle.mass"),
            "(\r\n  vehicle: (mass: 2.5),\r\n  tags: [] // x\r\n)"
        );
        assert_eq!(
            set("(weights: { // why\n  \"a\": 1 })", "weights.b"),
            "(weights: { // why\n  \"b\": 2.5,\n  \"a\": 1 })"
        );
        assert_eq!(set("()", "think_interval"), "(think_interval: 2.5)");
        assert_eq!(set("(params: None)", "params.x"), "(params: { \"x\": 2.5 })");
    }
}
