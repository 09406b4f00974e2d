//! Code blocks, with their exact text.

use super::dom::{MAX_DEPTH, Node};
use super::render::{Renderer, encode};

impl<'a> Renderer<'a> {
    pub fn code_block(&mut self, pre: Node<'a>) -> Option<()> {
        if self.writer.is_flat() {
            return self.block(pre, 1);
        }
        let mut code = String::new();
        gather(pre, &mut code, 0)?;
        let code = code.trim_end().trim_start_matches('\n');
        if !code.is_empty() {
            self.writer.fenced(language(pre).unwrap_or_default(), code, self.limit)?;
        }
        // Links would change the code, so they follow it.
        let opened = self.writer.open("Links: ");
        for link in pre.descendants().filter(|node| node.tag() == "a") {
            let Some(target) = self.target_of(link) else { continue };
            let text = link.words();
            if self.needs_target(text.clone(), target) {
                self.writer.put(&format!("[{text}]({})", encode(target)));
                self.writer.space();
            }
            (self.writer.written() <= self.limit).then_some(())?;
        }
        self.writer.close(opened, "");
        self.writer.gap(2);
        Some(())
    }
}

fn gather(parent: Node, code: &mut String, depth: usize) -> Option<()> {
    (depth < MAX_DEPTH).then_some(())?;
    let end_line = |code: &mut String| code.extend((!code.is_empty() && !code.ends_with('\n')).then_some('\n'));
    for node in parent.children() {
        match node.tag() {
            "" => code.push_str(node.text().unwrap_or_default()),
            "br" => code.push('\n'),
            "script" | "style" | "template" => {}
            "div" | "p" | "li" | "tr" | "button" | "summary" => {
                end_line(code);
                gather(node, code, depth + 1)?;
                end_line(code);
            }
            _ => gather(node, code, depth + 1)?,
        }
    }
    Some(())
}

/// Highlighters name the language in a class of the block, of its `<code>`, or of a wrapper.
fn language(pre: Node<'_>) -> Option<&str> {
    let code = pre.children().find(|child| child.tag() == "code");
    let around = std::iter::successors(Some(pre), |node| node.parent()).take(3);
    let classes = code.into_iter().chain(around).filter_map(|node| node.attribute("class"));
    classes
        // A wrapper is read again for each block in it.
        .flat_map(|names| names[..names.floor_char_boundary(256)].split_ascii_whitespace())
        .filter_map(|class| {
            ["language-", "lang-", "highlight-source-", "highlight-"]
                .iter()
                .find_map(|prefix| class.strip_prefix(prefix))
        })
        .find(|name| {
            !matches!(*name, "default" | "none")
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+#-".contains(&byte))
        })
}
