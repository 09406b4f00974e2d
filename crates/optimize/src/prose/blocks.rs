//! The leaf blocks of a Markdown text, with their places in it.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BlockKind {
    #[default]
    Paragraph,
    Heading(usize),
    Row,
    Rule,
    /// Code, front matter, HTML, a quotation or a link definition.
    Exact,
}

#[derive(Clone, Debug, Default)]
pub struct Block {
    pub kind: BlockKind,
    pub range: Range<usize>,
    /// Code spans, links and tags, in order.
    pub atoms: Vec<Range<usize>>,
    /// Emphasised spans, each with the width of its marks.
    pub emphasis: Vec<(Range<usize>, usize)>,
    /// The innermost list item around it.
    pub item: Option<Item>,
}

impl Block {
    /// Whether `range` holds one end of an emphasised span without the other.
    pub fn cuts_markup(&self, range: &Range<usize>) -> bool {
        self.emphasis.iter().any(|(span, _)| range.contains(&span.start) != range.contains(&(span.end - 1)))
    }
}

#[derive(Clone, Debug)]
pub struct Item {
    pub range: Range<usize>,
    /// From 1.
    pub depth: usize,
    /// Where the enclosing item starts.
    pub parent: Option<usize>,
    /// Its number or plus sign, which say more than a dash does.
    pub label: String,
}

/// XML tags that hold instructions. Any other holds material, which stays exact.
const INSTRUCTION_TAGS: &[&str] =
    &["instructions", "rules", "guidelines", "constraints", "requirements", "task", "role", "system", "system_prompt"];

pub fn parse(text: &str) -> Vec<Block> {
    let (masked, fenced) = mask(text);
    let mut walk = Walk { text, fenced: &fenced, blocks: Vec::new(), items: Vec::new(), open: None, skip_to: 0 };
    for (event, range) in Parser::new_ext(&masked, Options::ENABLE_TABLES | Options::ENABLE_MATH).into_offset_iter() {
        walk.visit(event, range);
    }
    walk.close();
    with_leftovers(text, walk.blocks)
}

/// Cuts `text` before top-level blocks into pieces of about `bytes`.
pub fn sections(text: &str, bytes: usize) -> Vec<Range<usize>> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    for block in parse(text).iter().filter(|block| block.item.is_none() && block.kind != BlockKind::Row) {
        let line = crate::edit::line_start(text, block.range.start);
        if line >= start + bytes {
            pieces.push(start..line);
            start = line;
        }
    }
    pieces.push(start..text.len());
    pieces
}

/// Prompts fence material in ways that Markdown does not know: front matter, triple quotes, XML tags. Each such
/// region is found here and shown to the parser as one HTML comment of the same length.
fn mask(text: &str) -> (String, Vec<Range<usize>>) {
    let (mut masked, mut regions) = (String::with_capacity(text.len()), Vec::new());
    let (mut code_fence, mut searches) = (None, 0);
    while let Some(line) = text[masked.len()..].split_inclusive('\n').next() {
        let (start, bare) = (masked.len(), line.trim());
        let fence = &bare[..bare.len() - bare.trim_start_matches(['`', '~']).len()];
        match code_fence {
            Some(open) if bare.starts_with(open) => code_fence = None,
            None if fence.len() >= 3 && !bare[fence.len()..].contains('`') => code_fence = Some(fence),
            _ => {}
        }
        let tag = bare.strip_prefix('<').map(|rest| rest.split([' ', '>']).next().unwrap_or_default());
        let rest = start + line.len();
        let through = |closer: &str, from: usize| {
            let at = from + text[from..].find(closer)? + closer.len();
            Some(text[at..].find('\n').map_or(text.len(), |end| at + end))
        };
        let end = match tag {
            _ if code_fence.is_some() || line.starts_with([' ', '\t']) => None,
            _ if start == 0 && matches!(bare, "---" | "+++") => through(&format!("\n{bare}"), rest - 1),
            _ if matches!(bare, "\"\"\"" | "'''") => through(bare, rest),
            Some(name) if INSTRUCTION_TAGS.contains(&name.trim_start_matches('/')) => {
                (bare.len() == name.len() + 2).then_some(start + bare.len())
            }
            // A tag that is never closed costs a search to the end, so only so many are tried.
            Some(name) if name.starts_with(char::is_alphabetic) && searches < 200 => {
                let end = through(&format!("</{name}>"), start);
                searches += usize::from(end.is_none());
                end
            }
            _ => None,
        };
        match end.filter(|end| end - start >= "<!-->".len()) {
            Some(end) => {
                masked.push_str(&format!("<!{}>", "-".repeat(end - start - 3)));
                regions.push(start..end);
            }
            None => masked.push_str(line),
        }
    }
    (masked, regions)
}

struct Walk<'a> {
    text: &'a str,
    fenced: &'a [Range<usize>],
    blocks: Vec<Block>,
    items: Vec<Item>,
    open: Option<Block>,
    /// Events that start before this are inside something taken whole.
    skip_to: usize,
}

impl Walk<'_> {
    fn visit(&mut self, event: Event, range: Range<usize>) {
        match event {
            Event::End(TagEnd::Item) if self.items.last().is_some_and(|item| item.range == range) => {
                self.close();
                self.items.pop();
            }
            _ if range.start < self.skip_to => {}
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) | Event::Start(Tag::Paragraph | Tag::List(_)) => {
                self.close();
            }
            Event::Start(Tag::Item) => {
                self.close();
                let label = self.text[range.clone()].trim_start().chars();
                let label = label.take(10).take_while(|c| c.is_ascii_digit() || *c == '+').collect();
                let parent = self.items.last().map(|item| item.range.start);
                self.items.push(Item { range, depth: self.items.len() + 1, parent, label });
            }
            Event::Start(Tag::Heading { level, .. }) => {
                self.close();
                self.open = Some(self.block(BlockKind::Heading(level as usize), 0..0));
            }
            Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::BlockQuote(_)) => {
                self.whole(BlockKind::Exact, range)
            }
            Event::Start(Tag::TableHead | Tag::TableRow) => self.whole(BlockKind::Row, range),
            Event::Rule => self.whole(BlockKind::Rule, range),
            Event::Start(Tag::Strong) => self.emphasis(range, 2),
            Event::Start(Tag::Emphasis) => self.emphasis(range, 1),
            Event::Start(Tag::Link { .. } | Tag::Image { .. })
            | Event::Code(_)
            | Event::InlineHtml(_)
            | Event::InlineMath(_)
            | Event::DisplayMath(_) => {
                self.skip_to = range.end;
                self.extend(range.clone()).atoms.push(range);
            }
            Event::Text(_) => _ = self.extend(range),
            _ => {}
        }
    }

    fn block(&self, kind: BlockKind, range: Range<usize>) -> Block {
        Block { kind, range, item: self.items.last().cloned(), ..Block::default() }
    }

    fn whole(&mut self, kind: BlockKind, range: Range<usize>) {
        self.close();
        self.skip_to = range.end;
        let end = range.start + self.text[range.clone()].trim_end_matches(['\r', '\n']).len();
        self.blocks.push(self.block(kind, range.start..end));
    }

    fn extend(&mut self, mut range: Range<usize>) -> &mut Block {
        // The parser leaves the backslash of an escape out of the text's range.
        range.start -= usize::from(self.text[..range.start].ends_with('\\'));
        let block = self.open.take().unwrap_or_else(|| self.block(BlockKind::Paragraph, 0..0));
        let block = self.open.insert(block);
        block.range = if block.range.is_empty() { range } else { block.range.start..block.range.end.max(range.end) };
        block
    }

    /// Markdown also finds emphasis in `__init__` and `src/*.js or lib/*`, where the marks are content.
    fn emphasis(&mut self, range: Range<usize>, width: usize) {
        let inner = self.text[range.start + width..range.end - width].trim_matches('*');
        let opens = self.text[..range.start].chars().next_back().is_none_or(|c| c.is_whitespace() || "(*".contains(c));
        let closes = self.text[range.end..].chars().next().is_none_or(|c| c.is_whitespace() || ".,:;!?)*".contains(c));
        let is_name = self.text[range.clone()].starts_with('_') && !inner.contains(' ');
        let is_glob = inner.starts_with(['.', '/', '_', '-', ',']) || inner.ends_with(['/', '_', '-']);
        let block = self.extend(range.clone());
        if opens && closes && !is_name && !is_glob {
            block.emphasis.push((range, width));
        }
    }

    fn close(&mut self) {
        let Some(mut block) = self.open.take().filter(|block| !block.range.is_empty()) else { return };
        // Where the parser did not take a masked region for a comment, its text must still be compared.
        if crate::edit::overlaps(&block.range, self.fenced) {
            block.kind = BlockKind::Exact;
        }
        self.blocks.push(block);
    }
}

/// The parser reports nothing for link definitions, yet a model reads them.
fn with_leftovers(text: &str, blocks: Vec<Block>) -> Vec<Block> {
    let (mut all, mut at) = (Vec::with_capacity(blocks.len()), 0);
    for block in blocks.into_iter().map(Some).chain([None]) {
        let gap = &text[at..block.as_ref().map_or(text.len(), |block| block.range.start.max(at))];
        if let Some(start) = gap.find('[') {
            let end = gap.rfind('\n').filter(|&end| end > start).unwrap_or(gap.len());
            let range = at + start..at + gap[..end].trim_end().len();
            all.push(Block { kind: BlockKind::Exact, range, ..Block::default() });
        }
        if let Some(block) = block.filter(|block| block.range.start >= at) {
            at = block.range.end;
            all.push(block);
        }
    }
    all
}

/// The trimmed cells of a table row.
pub fn cells(row: &str) -> Vec<&str> {
    let row = row.trim();
    let row = row.strip_prefix('|').unwrap_or(row);
    let (mut cells, mut start, mut in_code) = (Vec::new(), 0, false);
    for (at, mark) in row.match_indices(['|', '`']) {
        if mark == "`" {
            in_code = !in_code;
        } else if !in_code && !row[..at].ends_with('\\') {
            cells.push(row[start..at].trim());
            start = at + 1;
        }
    }
    cells.extend(Some(row[start..].trim()).filter(|last| !last.is_empty()));
    cells
}
