//! Reads a shell command to learn what its output is and whether it can write. Nothing is ever run.

mod effects;
mod files;
mod output;
mod program;
mod syntax;
#[cfg(test)]
mod tests;

pub(crate) use output::{Output, Part};

/// A longer command is not read.
const LONGEST_BYTES: usize = 256 * 1024;

/// What is known of a command line. One that cannot be read is taken to print a file and to write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Command {
    parts: Vec<Part>,
    is_read_only: bool,
}

impl Command {
    /// Reads a command line of a POSIX shell or of PowerShell.
    pub fn parse(line: &str) -> Self {
        match Some(line).filter(|line| line.len() <= LONGEST_BYTES).and_then(syntax::parse) {
            Some(pipelines) => {
                Self { parts: output::of_list(&pipelines, 0), is_read_only: effects::only_reads(&pipelines, 0) }
            }
            None => Self { parts: vec![Output::File.into()], is_read_only: false },
        }
    }

    /// Whether it prints files or diffs and nothing else but its own headings, so that nothing may be reworded.
    pub fn prints_only_files(&self) -> bool {
        let is_exact = |part: &Part| part.output.is_file() || matches!(part.output, Output::Echo { .. });
        self.prints_file() && self.parts.iter().all(is_exact)
    }

    /// Whether some part of it prints a file or a diff.
    pub fn prints_file(&self) -> bool {
        self.parts.iter().any(|part| part.output.is_file())
    }

    /// Whether some part of it prints chosen lines of a file, as `head` or `sed -n 5,9p` does.
    pub fn prints_part_of_file(&self) -> bool {
        self.parts.iter().any(|part| matches!(part.output, Output::File | Output::Source) && part.is_excerpt)
    }

    /// Whether some part of it prints a program's own report, such as a build's or a test run's.
    pub fn runs_program(&self) -> bool {
        self.parts.iter().any(|part| part.output == Output::Report)
    }

    /// Whether it is proved to write and send nothing.
    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// What its parts print, in order.
    pub(crate) fn parts(&self) -> &[Part] {
        &self.parts
    }
}
