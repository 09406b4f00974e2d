//! A program and its arguments, behind the assignments and wrappers that may stand before it.

use super::syntax::Word;

/// Programs that only run the command after them.
const WRAPPERS: &str = "sudo doas env time timeout gtimeout nice nohup command builtin exec stdbuf xargs wsl busybox";

pub struct Program<'a> {
    /// In lower case, without its folder or `.exe`.
    pub name: String,
    pub arguments: &'a [Word],
    /// The assignments and wrappers, and then the word that names the program.
    pub opening: &'a [Word],
}

impl<'a> Program<'a> {
    /// `None` if the words run nothing.
    pub fn of(words: &'a [Word]) -> Option<Self> {
        let mut at = words.iter().position(|word| !is_assignment(&word.text))?;
        while is_among(&name_of(&words[at].text), WRAPPERS) {
            let belongs_to_wrapper = |at: usize| {
                let text = &words[at].text;
                text.starts_with(|first: char| matches!(first, '-' | '{' | '0'..='9'))
                    || is_assignment(text)
                    || is_among(&words[at - 1].text, "-u -g -I -s -d")
            };
            match (at + 1..words.len()).find(|&at| !belongs_to_wrapper(at)) {
                Some(next) => at = next,
                None => break,
            }
        }
        Some(Self { name: name_of(&words[at].text), arguments: &words[at + 1..], opening: &words[..=at] })
    }

    pub fn is(&self, names: &str) -> bool {
        is_among(&self.name, names)
    }

    pub fn texts(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.arguments.iter().map(|word| &*word.text)
    }

    /// The arguments that are not options.
    pub fn operands(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.texts().filter(|text| !text.starts_with('-'))
    }

    /// Whether an argument is one of `words`, with or without `=value`.
    pub fn has(&self, words: &str) -> bool {
        self.texts().any(|text| is_among(text.split('=').next().unwrap_or(text), words))
    }

    /// Whether a short option is given, alone or in a cluster.
    pub fn has_short(&self, letter: char) -> bool {
        self.texts().any(|text| text.starts_with('-') && !text.starts_with("--") && text.contains(letter))
    }

    /// Git's subcommand, as a program with the arguments after it.
    pub fn git_subcommand(&self) -> Option<Self> {
        let is_value = |at: usize| at > 0 && is_among(&self.arguments[at - 1].text, "-C -c --git-dir --work-tree");
        let at = self.texts().enumerate().position(|(at, text)| !text.starts_with('-') && !is_value(at))?;
        let (opening, arguments) = self.arguments.split_at(at + 1);
        Some(Self { name: opening[at].text.clone(), arguments, opening })
    }

    /// The command line that a shell is given to run.
    pub fn script(&self) -> Option<String> {
        let after = |is_flag: &dyn Fn(&str) -> bool| Some(&self.arguments[self.texts().position(is_flag)? + 1..]);
        if self.is("sh bash zsh dash ash ksh fish") {
            let rest = after(&|text| text.starts_with('-') && !text.starts_with("--") && text.ends_with('c'))?;
            Some(rest.first()?.text.clone())
        } else if self.is("pwsh powershell cmd") {
            after(&|text| is_among(&text.to_ascii_lowercase(), "-c -command /c")).map(joined)
        } else {
            self.is("eval").then(|| joined(self.arguments))
        }
    }
}

pub fn joined(words: &[Word]) -> String {
    words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
}

/// Whether `word` is one of the space-separated `words`.
pub fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

pub fn is_assignment(text: &str) -> bool {
    let is_name = |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
    text.split_once('=').is_some_and(|(name, _)| is_name(name))
}

fn name_of(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    name.trim_end_matches(".exe").trim_end_matches(".cmd").into()
}
