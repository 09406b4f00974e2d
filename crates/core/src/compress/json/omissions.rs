//! What pruning left out, and its wording for the marker.

pub const UNSELECTED: &str = "fields outside the keep list";
pub const DROPPED: &str = "fields on the drop list";
const MOST_COLUMNS_NAMED: usize = 24;

#[derive(Default)]
pub struct Omissions {
    pub nulls: bool,
    pub empties: bool,
    pub cut_texts: usize,
    /// Some string's JSON is shown without its own whitespace and escapes.
    pub reformatted_strings: bool,
    empty_columns: Vec<String>,
    has_unnamed_columns: bool,
    kinds: Vec<&'static str>,
}

impl Omissions {
    pub fn add(&mut self, kind: &'static str) {
        if !self.kinds.contains(&kind) {
            self.kinds.push(kind);
        }
    }

    pub fn has_selection(&self) -> bool {
        self.kinds.contains(&UNSELECTED) || self.kinds.contains(&DROPPED)
    }

    pub fn add_empty_column(&mut self, key: &str) {
        // The marker speaks for ShadowShield, so a key that could pass for more than a name stays out of it.
        let is_plain = (1..=40).contains(&key.len()) && key.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c));
        if self.empty_columns.iter().any(|column| column == key) {
            return;
        }
        if is_plain && self.empty_columns.len() < MOST_COLUMNS_NAMED {
            self.empty_columns.push(key.to_owned());
        } else {
            self.has_unnamed_columns = true;
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let blanks = match (self.nulls, self.empties) {
            (true, true) => Some("null/empty fields"),
            (true, false) => Some("null fields"),
            (false, true) => Some("empty fields"),
            (false, false) => None,
        };
        let blanks = blanks.map(|blanks| match (self.empty_columns.join(", "), self.has_unnamed_columns) {
            (columns, _) if columns.is_empty() => blanks.to_owned(),
            (columns, false) => format!("{blanks} (empty columns: {columns})"),
            (columns, true) => format!("{blanks} (empty columns: {columns} and more)"),
        });
        let kinds: Vec<&str> = blanks.as_deref().into_iter().chain(self.kinds.iter().copied()).collect();
        let mut notes = Vec::new();
        if !kinds.is_empty() {
            notes.push(format!("left out {}", kinds.join(", ")));
        }
        match self.cut_texts {
            0 => {}
            1 => notes.push("1 long text cut".into()),
            count => notes.push(format!("{count} long texts cut")),
        }
        if self.reformatted_strings {
            notes.push("JSON in strings reformatted".into());
        }
        notes
    }
}
