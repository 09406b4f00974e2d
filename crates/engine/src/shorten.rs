//! From the text blocks of a result to their shorter form: compression, the budget and the marker.

use shadowshield_core::compress::budget::{self, Budget};
use shadowshield_core::compress::{self, Format, Kind, Level, Options};
use shadowshield_core::{Handle, marker, tokens};

use crate::profile::Cap;
use crate::store::Way;
use crate::{Engine, Origin, Rules};

/// The blocks of a result, and the one original that stands for them.
pub(crate) struct Text {
    blocks: Vec<std::ops::Range<usize>>,
    /// The blocks, joined by line ends.
    pub original: String,
    pub handle: Handle,
}

impl Text {
    pub fn new<'a>(blocks: impl IntoIterator<Item = &'a str>) -> Self {
        let (mut original, mut ranges) = (String::new(), Vec::new());
        for block in blocks {
            original.push_str(if ranges.is_empty() { "" } else { "\n" });
            ranges.push(original.len()..original.len() + block.len());
            original.push_str(block);
        }
        Self { blocks: ranges, handle: Handle::of(&original), original }
    }

    pub fn blocks(&self) -> impl Iterator<Item = &str> {
        self.blocks.iter().map(|range| &self.original[range.clone()])
    }
}

/// A shorter form of a result.
pub(crate) struct Form {
    /// One for each of the original's blocks, or one for all of them.
    pub blocks: Vec<String>,
    pub notes: Vec<String>,
    /// `None` if only whitespace went, which needs no marker.
    pub way: Option<Way>,
    /// For the ledger.
    pub reason: &'static str,
}

impl Form {
    pub fn body(&self) -> String {
        self.blocks.join("\n")
    }
}

/// How one result may be shortened.
#[derive(Clone, Copy)]
pub(crate) struct Plan<'a> {
    pub rules: &'a Rules,
    pub level: Level,
    pub format: Format,
    pub kinds: &'a [Kind],
    pub budget: Option<Budget>,
    pub explicit: bool,
    /// The tool or command that returns an original.
    pub way_back: &'a str,
}

impl<'a> Plan<'a> {
    /// With no budget, and nothing left out if nothing is stored.
    pub fn new(rules: &'a Rules) -> Self {
        Self {
            rules,
            level: if rules.store { rules.level } else { rules.level.min(Level::Lossless) },
            format: rules.format.unwrap_or_default(),
            kinds: Kind::ALL,
            budget: None,
            explicit: false,
            way_back: marker::EXPAND_TOOL,
        }
    }

    /// Adds the budget. `lossless` cuts only what the client would cut anyway.
    pub fn within(self, cap: Cap) -> Self {
        let limited = self.level > Level::Lossless && self.rules.budget > 0;
        let tokens = if limited { self.rules.budget.min(cap.tokens) } else { cap.tokens };
        let cuts = self.rules.store && (limited || cap != Cap::NONE);
        Self { budget: cuts.then_some(Budget { tokens, chars: cap.chars }), ..self }
    }

    /// Drops to `lossless` for a tool whose results the model keeps expanding.
    pub fn corrected(self, engine: &Engine, origin: &Origin, now: u64) -> Self {
        let expanded = || engine.keeps_being_redeemed(origin, Way::Lossy, self.rules, now);
        if self.level > Level::Lossless && expanded() { Self { level: Level::Lossless, ..self } } else { self }
    }

    pub fn marker(&self, form: &Form, handle: Handle) -> Option<String> {
        form.way?;
        Some(if self.rules.store {
            marker::line(&form.notes, self.way_back, handle)
        } else {
            marker::note(&form.notes)
        })
    }

    /// The form with its marker, as a model reads it.
    pub fn shown(&self, form: &Form, handle: Handle) -> String {
        let body = form.body();
        match self.marker(form, handle) {
            Some(marker) => marker::append(body, &marker),
            None => body,
        }
    }

    /// The shorter form, if it saves enough on `before`, which is what the model would get without ShadowShield.
    pub fn paying_form(&self, text: &Text, before: &str, cap: Cap) -> Result<Form, &'static str> {
        let form = self.form(text).ok_or("not recognised")?;
        let shown = self.shown(&form, text.handle);
        // Any saving will do if it spares the result a blind cut by the client.
        let rescued = !cap.admits(before) && cap.admits(&shown);
        let share = if rescued { 0.0 } else { self.rules.min_saving() };
        if tokens::saves(before, &shown, share) { Ok(form) } else { Err("too little to save") }
    }

    pub fn form(&self, text: &Text) -> Option<Form> {
        /// Above this size a marker is too small a share to matter.
        const SMALL_BYTES: usize = 8192;
        let form = self.rewrite(text)?;
        let asked_for_keys = !self.rules.keep.is_empty() || !self.rules.drop.is_empty();
        if form.reason != Kind::Json.name() || self.explicit || asked_for_keys || text.original.len() > SMALL_BYTES {
            return Some(form);
        }
        // Small JSON is often cheaper minified, which needs no marker.
        let minified = Self { format: Format::Minified, ..*self }.rewrite(text);
        [Some(form), minified].into_iter().flatten().min_by_key(|form| tokens::estimate(&self.shown(form, text.handle)))
    }

    fn rewrite(&self, text: &Text) -> Option<Form> {
        let options = Options {
            level: self.level,
            format: self.format,
            kinds: self.kinds,
            keep: if self.rules.store { &self.rules.keep } else { &[] },
            drop: if self.rules.store { &self.rules.drop } else { &[] },
            explicit: self.explicit,
            cut_chars: self.rules.cut_chars,
            cut_from_records: self.rules.cut_from_records,
            handle: text.handle,
            ..Options::default()
        };
        // Python servers send a list as one block for each record.
        let records = self.format == Format::Compact && text.blocks().all(|block| block.starts_with('{'));
        if text.blocks.len() == 1 || records {
            return self.rewrite_whole(&text.original, &options);
        }
        let apart = self.rewrite_each(text, &options);
        let body = apart.as_ref().map(Form::body);
        let cut =
            self.budget.and_then(|budget| budget::fit(body.as_ref().unwrap_or(&text.original), None, &options, budget));
        if cut.is_some() { self.rewrite_whole(&text.original, &options) } else { apart }
    }

    fn rewrite_whole(&self, original: &str, options: &Options) -> Option<Form> {
        let rewrite = compress::compress(original, options);
        if let Some(fitted) = self.budget.and_then(|budget| budget::fit(original, rewrite.as_ref(), options, budget)) {
            return Some(Form {
                blocks: vec![fitted.text],
                notes: fitted.notes,
                way: Some(Way::Lossy),
                reason: "budget",
            });
        }
        let rewrite = rewrite?;
        let way = (!rewrite.only_minified).then(|| self.way());
        Some(Form { blocks: vec![rewrite.text], notes: rewrite.notes, way, reason: rewrite.kind.name() })
    }

    fn rewrite_each(&self, text: &Text, options: &Options) -> Option<Form> {
        let mut form = Form { blocks: Vec::new(), notes: Vec::new(), way: None, reason: "" };
        for block in text.blocks() {
            let Some(rewrite) = compress::compress(block, options) else {
                form.blocks.push(block.to_owned());
                continue;
            };
            let new_notes: Vec<_> = rewrite.notes.into_iter().filter(|note| !form.notes.contains(note)).collect();
            form.notes.extend(new_notes);
            form.way = form.way.or((!rewrite.only_minified).then(|| self.way()));
            form.reason = rewrite.kind.name();
            form.blocks.push(rewrite.text);
        }
        (!form.reason.is_empty()).then_some(form)
    }

    fn way(&self) -> Way {
        if self.level > Level::Lossless { Way::Lossy } else { Way::Lossless }
    }
}
