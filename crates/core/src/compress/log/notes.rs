//! What the marker of a shortened log says.

#[derive(Default)]
pub struct Notes {
    left_out: Vec<&'static str>,
    explanations: Vec<String>,
}

impl Notes {
    /// Names a kind of thing that is missing.
    pub fn left_out(&mut self, what: &'static str) {
        if !self.left_out.contains(&what) {
            self.left_out.push(what);
        }
    }

    /// Says how to read a form.
    pub fn explain(&mut self, clause: &str) {
        if !clause.is_empty() && !self.explanations.iter().any(|known| known == clause) {
            self.explanations.push(clause.into());
        }
    }

    pub fn into_clauses(self) -> Vec<String> {
        let left_out = (!self.left_out.is_empty()).then(|| format!("left out {}", self.left_out.join(", ")));
        left_out.into_iter().chain(self.explanations).collect()
    }
}
