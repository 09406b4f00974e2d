//! Code blocks, with their exact text.

use super::dom::{MAX_DEPTH, Node};
use super::link::encode;
use super::render::Renderer;
use super::style::Styles;

impl<'a> Renderer<'a> {
    pub fn code_block(&mut self, pre: Node<'a>) -> Option<()> {
        if self.writer.is_flat() {
            return self.block(pre, 1);
        }
        let mut code = String::new();
        gather(pre, &self.styles, &mut code, 0)?;
        let code = code.trim_end().trim_start_matches('\n');
        if !code.is_empty() {
            self.writer.fenced(language(pre).unwrap_or_default(), code, self.limit)?;
        }
        // Links would change the code, so they follow it.
        let opened = self.writer.open("Links: ");
        for link in pre.descendants().filter(|node| node.tag() == "a") {
            let Some(target) = self.target_of(link) else { continue };
            let text = link.words();
            if self.needs_target(&text, target) {
                self.writer.put(&format!("[{text}]({})", encode(target)));
                self.writer.space();
            }
            if self.writer.written() > self.limit {
                return None;
            }
        }
        self.writer.close(opened, "");
        self.writer.gap(2);
        Some(())
    }
}

fn gather(parent: Node, styles: &Styles, code: &mut String, depth: usize) -> Option<()> {
    if depth >= MAX_DEPTH {
        return None;
    }
    let end_line = |code: &mut String| code.extend((!code.is_empty() && !code.ends_with('\n')).then_some('\n'));
    for node in parent.children() {
        let sign = if node.is_element() && node.has_content() && styles.is_struck(node) { "~~" } else { "" };
        if node.classes().any(|class| class == "line") {
            end_line(code);
        }
        code.push_str(sign);
        match node.tag() {
            "" => code.push_str(node.text().unwrap_or_default()),
            "br" => code.push('\n'),
            "script" | "style" | "template" => {}
            "div" | "p" | "li" | "tr" | "button" | "summary" => {
                end_line(code);
                gather(node, styles, code, depth + 1)?;
                end_line(code);
            }
            _ => gather(node, styles, code, depth + 1)?,
        }
        code.insert_str(code.len() - usize::from(!sign.is_empty() && code.ends_with('\n')), sign);
    }
    Some(())
}

/// Highlighters name the language in a class of the block, of its `<code>`, or of a wrapper.
fn language(pre: Node<'_>) -> Option<&str> {
    let code = pre.children().find(|child| child.tag() == "code");
    let around = std::iter::successors(Some(pre), |node| node.parent()).take(3);
    (code.into_iter().chain(around).flat_map(Node::classes))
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
