//! From the text blocks of an output to their shorter form: the formats, the budget and the marker.

use shadowshield_core::compress::budget::{self, Budget, Fitted};
use shadowshield_core::compress::{self, Format, Kind, Level, Options, Rewrite, Source};
use shadowshield_core::{Handle, marker, tokens};

use crate::store::Treatment;
use crate::{Cap, Method, Profile, Reader, Rules, Shortened, SkipReason, Text};

/// What a form may cost in place of a preview. Past that the model is better served by the client's file.
const IN_PLACE_OF_PREVIEW: Budget = Budget { tokens: 4000, chars: 14_000 };

/// A shorter form that may be sent.
#[derive(Clone)]
pub(crate) struct Candidate {
    /// One for each of the original's blocks, or one for all of them.
    pub blocks: Vec<String>,
    /// The marker's clauses.
    pub notes: Vec<String>,
    pub marker: Marker,
    pub method: Method,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Marker {
    /// Only whitespace went.
    None,
    Line(Treatment),
}

impl Candidate {
    pub fn new(text: String, notes: Vec<String>, treatment: Treatment, method: Method) -> Self {
        Self { blocks: vec![text], notes, marker: Marker::Line(treatment), method }
    }

    pub fn body(&self) -> String {
        self.blocks.join("\n")
    }
}

/// How one output may be shortened.
#[derive(Clone, Copy)]
pub(crate) struct Compressor<'a> {
    pub rules: &'a Rules,
    pub profile: Profile,
    pub source: Source<'a>,
    pub level: Level,
    pub format: Format,
    pub budget: Option<Budget>,
    /// The user set the budget, so it cuts any text.
    pub cuts_anything: bool,
    /// Someone asked for this text to be shortened.
    pub explicit: bool,
}

impl<'a> Compressor<'a> {
    /// Nothing is left out if nothing is stored, and nothing is cut at `lossless`.
    pub fn new(rules: &'a Rules, profile: Profile, source: Source<'a>) -> Self {
        let (cap, level) = (profile.cap, if rules.store { rules.level } else { rules.level.min(Level::Lossless) });
        let own = rules.budget_tokens().filter(|_| level > Level::Lossless);
        let budget = Budget { tokens: own.map_or(cap.tokens, |tokens| tokens.min(cap.tokens)), chars: cap.chars };
        let cuts = level > Level::Lossless && profile.reader != Reader::Script && (own.is_some() || cap != Cap::NONE);
        let (format, cuts_anything) = (rules.format.unwrap_or(profile.format()), own.and(rules.budget).is_some());
        Self { rules, profile, source, level, format, budget: cuts.then_some(budget), cuts_anything, explicit: false }
    }

    pub fn marker(&self, candidate: &Candidate, handle: Handle) -> Option<String> {
        match candidate.marker {
            Marker::None => None,
            Marker::Line(_) if self.rules.store => Some(marker::line(&candidate.notes, self.profile.way_back, handle)),
            Marker::Line(_) => Some(marker::note(&candidate.notes)),
        }
    }

    /// The candidate with its marker, as a model reads it.
    pub fn shown(&self, candidate: &Candidate, handle: Handle) -> String {
        Shortened { text: candidate.body(), marker: self.marker(candidate, handle) }.joined()
    }

    /// The share that a form must save. One that leaves something out also risks that the model asks for the rest.
    pub fn min_saving(&self, candidate: &Candidate) -> f64 {
        let is_complete = candidate.notes.iter().any(|note| note == marker::NOTHING_LEFT_OUT);
        f64::from(self.rules.min_saving_percent.unwrap_or(if is_complete { 3 } else { 10 })) / 100.0
    }

    /// The shorter form, if it saves enough on `before`, which is what the model would get without ShadowShield.
    pub fn compress_if_it_pays(&self, text: &Text, before: &str) -> Result<Candidate, SkipReason> {
        let cap = self.profile.cap;
        if !cap.admits(before) && !self.cuts_anything {
            return self.in_place_of_cut(text, before).map_or_else(|| self.in_place_of_preview(text), Ok);
        }
        let candidate = self.compress(text).ok_or(SkipReason::NotRecognised)?;
        let shown = self.shown(&candidate, text.handle());
        // Any saving will do if it spares the result a blind cut by the client.
        let share = if !cap.admits(before) && cap.admits(&shown) { 0.0 } else { self.min_saving(&candidate) };
        if tokens::saves(before, &shown, share) { Ok(candidate) } else { Err(SkipReason::TooLittleToSave) }
    }

    /// A form that costs no more than the part of `before` which the client would show, unless that is a mere preview.
    fn in_place_of_cut(&self, text: &Text, before: &str) -> Option<Candidate> {
        const LEAST_USEFUL_TOKENS: usize = 1000;
        let cap = self.profile.cap;
        let room = cap.count(before) as usize;
        if cap.spills(before) || room < LEAST_USEFUL_TOKENS {
            return None;
        }
        let budget = self.budget.map(|budget| Budget { tokens: budget.tokens.min(room), ..budget });
        let fits = |candidate: &Candidate| cap.with_tokens(room).admits(&self.shown(candidate, text.handle()));
        Self { budget, ..*self }.compress(text).filter(fits)
    }

    pub fn compress(&self, text: &Text) -> Option<Candidate> {
        /// Above this size a marker is too small a share to matter.
        const SMALL_BYTES: usize = 8192;
        let candidate = self.rewrite(text)?;
        let asked = self.explicit || !self.rules.keep.is_empty() || !self.rules.drop.is_empty();
        if candidate.method != Method::Format(Kind::Json) || asked || text.original().len() > SMALL_BYTES {
            return Some(candidate);
        }
        // Small JSON is often cheaper minified, which needs no marker.
        let minified = Self { format: Format::Minified, ..*self }.rewrite(text);
        let cost = |candidate: &Candidate| tokens::estimate(&self.shown(candidate, text.handle()));
        [Some(candidate), minified].into_iter().flatten().min_by_key(cost)
    }

    /// A form costs more than the client's preview. It is worth that if it is whole, or a log's failures and verdict.
    fn in_place_of_preview(&self, text: &Text) -> Result<Candidate, SkipReason> {
        let room = Budget { chars: IN_PLACE_OF_PREVIEW.chars.min(self.profile.cap.chars), ..IN_PLACE_OF_PREVIEW };
        let fits = |candidate: &Candidate| {
            let shown = self.shown(candidate, text.handle());
            self.profile.cap.admits(&shown) && !tokens::exceeds(&shown, room.tokens)
        };
        match (Self { budget: None, ..*self }).compress(text).ok_or(SkipReason::NotRecognised)? {
            whole if fits(&whole) => Ok(whole),
            log if log.method == Method::Format(Kind::Log) => {
                let cut = Self { budget: self.budget.and(Some(room)), ..*self }.compress(text);
                cut.filter(fits).ok_or(SkipReason::OverTheCap)
            }
            _ => Err(SkipReason::OverTheCap),
        }
    }

    fn rewrite(&self, text: &Text) -> Option<Candidate> {
        let kinds: Vec<_> = Kind::ALL.iter().copied().filter(|kind| self.profile.allows(*kind)).collect();
        let options = Options {
            level: self.level,
            format: self.format,
            kinds: &kinds,
            source: self.source,
            keep: &self.rules.keep,
            drop: &self.rules.drop,
            explicit: self.explicit,
            cut_chars: self.rules.cut_chars,
            cut_from_records: self.rules.cut_from_records,
            handle: text.handle(),
        };
        // Python servers send a list as one block for each record.
        let records = self.format == Format::Compact && text.blocks().all(|block| block.starts_with('{'));
        if text.blocks().len() == 1 || records {
            return self.rewrite_whole(text.original(), &options);
        }
        let apart = self.rewrite_each(text, &options);
        let body = apart.as_ref().map(Candidate::body);
        let body = body.as_deref().unwrap_or(text.original());
        if self.budget.is_some_and(|budget| budget::fit(body, None, &options, budget).is_some()) {
            return self.rewrite_whole(text.original(), &options).filter(|it| it.method == Method::Budget).or(apart);
        }
        apart
    }

    fn rewrite_whole(&self, original: &str, options: &Options) -> Option<Candidate> {
        let rewrite = compress::compress(original, options);
        let budget = self.budget.filter(|_| self.may_cut(rewrite.as_ref()));
        if let Some(Fitted { text, notes }) = budget.and_then(|it| budget::fit(original, rewrite.as_ref(), options, it))
        {
            return Some(Candidate::new(text, notes, self.treatment(Level::Balanced), Method::Budget));
        }
        rewrite.map(|rewrite| self.candidate(rewrite))
    }

    fn rewrite_each(&self, text: &Text, options: &Options) -> Option<Candidate> {
        let rewrites: Vec<_> =
            text.blocks().map(|block| compress::compress(block, options).map(|it| self.candidate(it))).collect();
        let method = rewrites.iter().flatten().last()?.method;
        let mut all = Candidate { blocks: Vec::new(), notes: Vec::new(), marker: Marker::None, method };
        for (block, rewrite) in text.blocks().zip(rewrites) {
            let Some(Candidate { blocks, mut notes, marker, .. }) = rewrite else {
                all.blocks.push(block.into());
                continue;
            };
            notes.retain(|note| !all.notes.contains(note));
            all.notes.extend(notes);
            all.blocks.extend(blocks);
            all.marker = if marker == Marker::None { all.marker } else { marker };
        }
        Some(all)
    }

    /// A cut is blind, so it is left to the client wherever any line may be the one that was asked for.
    fn may_cut(&self, rewrite: Option<&Rewrite>) -> bool {
        self.cuts_anything
            || rewrite.is_some_and(|rewrite| match self.source {
                Source::Unknown | Source::Lookup => rewrite.kind != Kind::Listing,
                Source::Search => rewrite.kind == Kind::Json,
                Source::Command(command) => matches!(rewrite.kind, Kind::Json | Kind::Log) && !command.prints_file(),
            })
    }

    fn candidate(&self, Rewrite { kind, text, notes, only_minified }: Rewrite) -> Candidate {
        let marker = if only_minified { Marker::None } else { Marker::Line(self.treatment(self.level)) };
        Candidate { blocks: vec![text], notes, marker, method: Method::Format(kind) }
    }

    fn treatment(&self, level: Level) -> Treatment {
        match level {
            _ if self.explicit => Treatment::Requested,
            Level::Off | Level::Lossless => Treatment::Lossless,
            Level::Balanced | Level::Aggressive => Treatment::Lossy,
        }
    }
}
