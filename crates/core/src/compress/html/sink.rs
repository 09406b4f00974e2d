//! Builds a [`Dom`] as html5ever asks, and counts what that costs.

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};

use html5ever::interface::{ElemName, ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, LocalName, Namespace, QualName, ns};

use super::dom::{Dom, Id, MAX_DEPTH, NodeData, NodeKind, Span};

#[derive(Default)]
pub struct Sink {
    dom: RefCell<Dom>,
    /// Nodes and attributes made or moved so far; a long attribute counts as several.
    pub work: Cell<usize>,
    pub too_deep: Cell<bool>,
    /// Something was added since this was last cleared.
    pub grew: Cell<bool>,
}

#[derive(Debug)]
pub struct Name<'a>(Ref<'a, LocalName>, NodeKind);

impl ElemName for Name<'_> {
    fn ns(&self) -> &Namespace {
        static NAMESPACES: [Namespace; 3] = [ns!(html), ns!(svg), ns!(mathml)];
        &NAMESPACES[usize::from(self.1 == NodeKind::Svg) + 2 * usize::from(self.1 == NodeKind::Math)]
    }

    fn local_name(&self) -> &LocalName {
        &self.0
    }
}

impl Sink {
    pub fn new() -> Self {
        let sink = Self::default();
        sink.create(NodeKind::Other, LocalName::default(), Span::default());
        sink
    }

    pub fn memory(&self) -> usize {
        self.dom.borrow().memory()
    }

    fn create(&self, kind: NodeKind, name: LocalName, span: Span) -> Id {
        let nodes = &mut self.dom.borrow_mut().nodes;
        // Doubling would take most of the memory that a page may have.
        if nodes.len() == nodes.capacity() {
            nodes.reserve_exact((nodes.len() / 4).max(2048));
        }
        nodes.push(NodeData { kind, name, span, ..NodeData::default() });
        self.work.update(|work| work + 1);
        Id::at(nodes.len() - 1)
    }

    /// Puts `child` into `parent` before `next`, or last.
    fn insert(&self, parent: Id, next: Option<Id>, child: NodeOrText<Id>) {
        self.grew.set(true);
        if let NodeOrText::AppendNode(id) = &child {
            self.remove_from_parent(id);
        }
        let previous = next.map_or_else(|| self.dom.borrow()[parent].last, |next| self.dom.borrow()[next].previous);
        let id = match child {
            NodeOrText::AppendNode(id) => id,
            NodeOrText::AppendText(text) => {
                let mut dom = self.dom.borrow_mut();
                let span = dom.add_text(&text);
                let goes_on = |&id: &Id| dom[id].kind == NodeKind::Text && dom[id].span.end == span.start;
                if let Some(previous) = previous.filter(goes_on) {
                    dom[previous].span.end = span.end;
                    return;
                }
                drop(dom);
                self.create(NodeKind::Text, LocalName::default(), span)
            }
        };
        let dom = &mut *self.dom.borrow_mut();
        let depth = dom[parent].depth.saturating_add(1);
        self.too_deep.update(|too_deep| too_deep || usize::from(depth) > MAX_DEPTH);
        let data = &mut dom[id];
        (data.parent, data.previous, data.next, data.depth) = (Some(parent), previous, next, depth);
        relink(dom, parent, (previous, Some(id)), (next, Some(id)));
    }
}

/// Points the left node forward and the right node back. Where there is no such node, the parent's end points instead.
fn relink(dom: &mut Dom, parent: Id, left: (Option<Id>, Option<Id>), right: (Option<Id>, Option<Id>)) {
    match left {
        (Some(id), to) => dom[id].next = to,
        (None, to) => dom[parent].first = to,
    }
    match right {
        (Some(id), to) => dom[id].previous = to,
        (None, to) => dom[parent].last = to,
    }
}

impl TreeSink for Sink {
    type Handle = Id;
    type Output = Dom;
    type ElemName<'a> = Name<'a>;

    fn finish(self) -> Dom {
        self.dom.into_inner()
    }

    fn get_document(&self) -> Id {
        Id::at(0)
    }

    fn elem_name<'a>(&'a self, target: &'a Id) -> Name<'a> {
        let dom = self.dom.borrow();
        let kind = dom[*target].kind;
        Name(Ref::map(dom, |dom| &dom[*target].name), kind)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> Id {
        let mut dom = self.dom.borrow_mut();
        let start = dom.attributes.len() as u32;
        for attribute in attributes {
            self.work.update(|work| work + 1 + attribute.value.len() / 16);
            let value = dom.add_text(attribute.value.trim());
            dom.attributes.push((attribute.name.local, value));
        }
        let span = Span { start, end: dom.attributes.len() as u32 };
        drop(dom);
        let kind = match name.ns {
            ns!(svg) => NodeKind::Svg,
            ns!(mathml) => NodeKind::Math,
            _ => NodeKind::Html,
        };
        self.create(kind, name.local, span)
    }

    fn create_comment(&self, text: StrTendril) -> Id {
        self.create_pi(text.strip_prefix('?').unwrap_or_default().into(), StrTendril::new())
    }

    fn create_pi(&self, target: StrTendril, _: StrTendril) -> Id {
        let is_code = target.starts_with("php") || target.starts_with(['=', ' ']);
        self.create(if is_code { NodeKind::ServerCode } else { NodeKind::Other }, LocalName::default(), Span::default())
    }

    fn append(&self, parent: &Id, child: NodeOrText<Id>) {
        self.insert(*parent, None, child);
    }

    fn append_before_sibling(&self, sibling: &Id, child: NodeOrText<Id>) {
        let parent = self.dom.borrow()[*sibling].parent;
        if let Some(parent) = parent {
            self.insert(parent, Some(*sibling), child);
        }
    }

    fn append_based_on_parent_node(&self, element: &Id, previous_element: &Id, child: NodeOrText<Id>) {
        let has_parent = self.dom.borrow()[*element].parent.is_some();
        if has_parent { self.append_before_sibling(element, child) } else { self.append(previous_element, child) }
    }

    fn remove_from_parent(&self, target: &Id) {
        let dom = &mut *self.dom.borrow_mut();
        let data = &mut dom[*target];
        if let (Some(parent), previous, next) = (data.parent.take(), data.previous.take(), data.next.take()) {
            relink(dom, parent, (previous, next), (next, previous));
        }
    }

    fn reparent_children(&self, node: &Id, new_parent: &Id) {
        let first = || self.dom.borrow()[*node].first;
        while let Some(child) = first() {
            self.work.update(|work| work + 1);
            self.append(new_parent, NodeOrText::AppendNode(child));
        }
    }

    fn get_template_contents(&self, target: &Id) -> Id {
        *target
    }

    fn same_node(&self, left: &Id, right: &Id) -> bool {
        left == right
    }

    fn allow_declarative_shadow_roots(&self, _: &Id) -> bool {
        false
    }

    fn parse_error(&self, _: Cow<'static, str>) {}
    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}
    fn set_quirks_mode(&self, _: QuirksMode) {}
    fn add_attrs_if_missing(&self, _: &Id, _: Vec<Attribute>) {}
}
