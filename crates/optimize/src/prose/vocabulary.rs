//! The closed classes of English words that the checks reason about.

use std::collections::HashMap;

use once_cell::sync::Lazy;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Negation,
    Modal,
    Quantifier,
    /// Opens a clause that limits another.
    Condition,
    Preposition,
    Conjunction,
    Auxiliary,
    Determiner,
    Pronoun,
    /// Ties a sentence to its neighbour.
    Link,
    /// Opens a rule that holds throughout, as opposed to a step.
    Habit,
    /// What follows is mentioned, not used: "never say please".
    Mention,
    /// Names material that follows a colon.
    Material,
    /// A heading or lead-in made of these limits nothing under it.
    Generic,
    /// Loses nothing with its "very".
    Praise,
    /// Found in English and hardly elsewhere.
    English,
    Foreign,
}

const MEMBERS: &[(Class, &str)] = &[
    (
        Class::Negation,
        "not no never none nor neither nothing nobody nowhere without cannot avoid refrain stop hardly rarely seldom \
         don't doesn't didn't can't won't isn't aren't wasn't weren't shouldn't mustn't wouldn't couldn't haven't \
         hasn't forbidden prohibited",
    ),
    (Class::Modal, "must should shall may might can could will would ought need needs try consider optionally"),
    (
        Class::Quantifier,
        "all any some each every both either few many most more less least only always sometimes often usually \
         exactly several once twice",
    ),
    (
        Class::Condition,
        "if unless when whenever while before after until till once where wherever because since although though \
         except provided assuming whether otherwise instead",
    ),
    (Class::Preposition, "for in on at to with without during under within from by across inside outside per via"),
    (Class::Conjunction, "or but then so nor yet"),
    (
        Class::Auxiliary,
        "is are was were am been has have had does did must should shall may might can cannot could will would \
         isn't aren't doesn't didn't can't won't",
    ),
    (Class::Determiner, "the a an your our my their its his her this these those all any each every some no"),
    (Class::Pronoun, "i you we they he she it me us them him there everyone"),
    (
        Class::Link,
        "it its it's this these those they them their that such there here then otherwise again next finally also but \
         however instead afterwards else except unless because so too above below former latter same",
    ),
    (Class::Habit, "always never avoid prefer use keep be follow write respond answer include ensure stay don't you"),
    (
        Class::Mention,
        "say says saying said word words phrase phrases phrasing wording verbatim filler fillers spell spelled utter",
    ),
    (
        Class::Material,
        "example examples template text message input output reply respond response answer print echo write string \
         sentence paragraph passage document article email translate proofread summarize summarise quote exactly \
         user assistant human q good bad before after",
    ),
    (
        Class::Generic,
        "important general rule rules guideline guidelines instruction instructions note notes reminder reminders \
         remember summary final key additional core follow these the following here are your please some to a",
    ),
    (
        Class::Praise,
        "important careful carefully helpful clear clearly concise useful thorough thoroughly polite friendly good \
         simple easy essential critical crucial necessary sure accurate professional knowledgeable experienced",
    ),
    (
        Class::English,
        "the and you your with that this for are not should must always never when before after from use please of \
         to be is it",
    ),
    (
        Class::Foreign,
        "el la los las del que para por una con siempre nunca antes le les des du une est pas avec pour dans vous \
         toujours der das und nicht ist mit ein eine sie immer bitte il di che per sempre não uma het een niet och \
         att inte yang dan untuk nie się bir ve",
    ),
];

static CLASSES: Lazy<HashMap<&str, u32>> = Lazy::new(|| {
    let mut classes = HashMap::new();
    for (class, words) in MEMBERS {
        for word in words.split_whitespace() {
            *classes.entry(word).or_default() |= 1 << *class as u32;
        }
    }
    classes
});

/// Whether the lower-case `word` is in any of `classes`.
pub fn is(word: &str, classes: &[Class]) -> bool {
    CLASSES.get(word).is_some_and(|bits| classes.iter().any(|class| bits & 1 << *class as u32 != 0))
}

/// How a text's words look.
#[derive(Default)]
pub struct WordCounts {
    words: usize,
    accented: usize,
    english: usize,
    foreign: usize,
}

impl WordCounts {
    pub fn of<'a>(words: impl Iterator<Item = &'a str>) -> Self {
        words.fold(Self::default(), |counts, word| Self {
            words: counts.words + 1,
            accented: counts.accented + usize::from(!word.is_ascii()),
            english: counts.english + usize::from(is(word, &[Class::English])),
            foreign: counts.foreign + usize::from(is(word, &[Class::Foreign])),
        })
    }

    pub fn looks_foreign(&self) -> bool {
        self.foreign + self.accented > self.english
    }

    /// A short text gets the benefit of the doubt.
    pub fn looks_english(&self) -> bool {
        !self.looks_foreign() && self.english >= self.words / 25
    }
}
