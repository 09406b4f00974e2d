//! MathML as TeX, in which a fraction and a power differ.

use super::dom::{MAX_DEPTH, Node};

/// The TeX that the page gives for the formula, or else that of its elements.
pub fn tex(math: Node) -> Option<String> {
    let is_tex = |node: &Node| node.attribute("encoding") == Some("application/x-tex");
    let annotation = || math.children().flat_map(Node::children).find(is_tex).map(Node::words);
    math.first_of(&["alttext"]).map(str::to_owned).or_else(annotation).or_else(|| {
        let mut out = String::new();
        write(math, &mut out, 0).map(|()| out)
    })
}

fn write(node: Node, out: &mut String, depth: usize) -> Option<()> {
    if depth > MAX_DEPTH {
        return None;
    }
    if let Some(text) = node.text().map(str::trim) {
        // Two numbers or names in a row must not read as one.
        if out.ends_with(char::is_alphanumeric) && text.starts_with(char::is_alphanumeric) {
            out.push(' ');
        }
        out.push_str(text);
        return Some(());
    }
    let fenced = |name, usual| node.attribute(name).unwrap_or(usual);
    let unknown;
    // What opens it, what stands before its second child and before each later one, and what closes it.
    let [open, second, later, close] = match node.tag() {
        "" | "annotation" | "annotation-xml" | "mphantom" => return Some(()),
        "math" | "mrow" | "mi" | "mn" | "mo" | "mtext" | "mtd" | "mstyle" | "mpadded" | "mspace" | "semantics" => {
            [""; 4]
        }
        "mfrac" if node.attribute("linethickness").is_some_and(|width| matches!(width, "0" | "0px" | "0pt")) => {
            ["{", " \\atop ", " ", "}"]
        }
        "mfrac" => ["\\frac{", "}{", "}{", "}"],
        "msqrt" => ["\\sqrt{", "", "", "}"],
        "mroot" => ["{", "}^{1/(", " ", ")}"],
        "msup" | "mover" => ["{", "}^{", " ", "}"],
        "msub" | "munder" => ["{", "}_{", " ", "}"],
        "msubsup" | "munderover" => ["{", "}_{", "}^{", "}"],
        "mtable" => ["\\begin{matrix}", " \\\\ ", " \\\\ ", "\\end{matrix}"],
        "mtr" | "mlabeledtr" => ["", " & ", " & ", ""],
        "mfenced" => [fenced("open", "("), ",", ",", fenced("close", ")")],
        "ms" => ["\"", "", "", "\""],
        tag => {
            unknown = format!("\\{}{{", node.first_of(&["notation"]).unwrap_or(tag));
            [&unknown, "}{", "}{", "}"]
        }
    };
    out.push_str(open);
    for (at, child) in node.children().filter(|child| child.is_element() || child.has_content()).enumerate() {
        out.push_str(["", second, later][at.min(2)]);
        write(child, out, depth + 1)?;
    }
    out.push_str(close);
    Some(())
}
