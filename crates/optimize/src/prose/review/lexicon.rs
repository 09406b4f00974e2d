//! What the review knows of English words, besides the closed classes in `vocabulary`.

use std::collections::{HashMap, HashSet};

use once_cell::sync::Lazy;
use rust_stemmers::{Algorithm, Stemmer};

/// Words that say nothing about what is demanded.
const EMPTY: &str = "be being do doing done use uses used using make makes made get gets got go goes very really just \
    also too yet still even so then than thus here what how why as about up down out off over into onto through like \
    such thing things something anything way ways own yourself itself themselves one ones other another else well \
    etc. e.g. i.e. vs. ensure ensures let's i'd i'll they'll whose whom now already again actually simply please \
    however but explicitly only sure want wants instead first finally you'd incl mainly away around everything";

/// Words that a short rewrite leaves to be understood.
const LIGHT: &str = "add adding all one answer any appropriate available based careful carefully case code change come \
    correct correctly current each easy easier every exist existing file find follow following give good help \
    important include including issue keep know look many more most much need new note part possible problem project \
    proper provide put rely repo respond response result right run same see set several some specific take tell time \
    try user work write writing less least few able manually directly exact exactly entire whole complete completely \
    happen say mean potential reasonable relevant name below above located live example information info task \
    useful helpful beneficial necessary applicable avoidable practice best implement implementation";

/// Pairs of opposites. The words on one side count as the same.
const OPPOSITES: &str = "add insert include=remove delete drop exclude omit strip discard|\
    keep preserve retain maintain stay=remove delete drop break discard revert|\
    enable=disable|allow permit accept approve=deny reject decline block refuse|start=stop|open=close|\
    short brief concise terse=long verbose wordy lengthy detailed|small smallest smaller little=large largest larger big biggest|\
    simple simplest straightforward=complex clever complicated|fast quick quickly=slow slowly|\
    min minimum least lowest=max maximum most highest|highest top=lowest last|hot warm=cool cold|more above greater higher exceed=less fewer below lower under|\
    all every=some one|increase raise=decrease reduce lower|append end last bottom=prepend start beginning top|\
    together=separate separately apart|pass succeed success green=fail failure|public=private internal|\
    sync synchronous=async asynchronous|true=false|left=right|early earlier=late later|old previous=new next|\
    liberally extensively often frequently many=sparingly rarely seldom few|manually=automatically|read=write|input=output|\
    local=remote global|upper uppercase=lower lowercase|ascending=descending|active=passive|formal=informal casual|\
    absolute=relative|same=different|inside=outside|push=pull|import=export|upgrade=downgrade|encrypt=decrypt|\
    show=hide|strict=loose lenient|specific narrow=generic broad general|explicit=implicit|tabs=spaces|\
    production prod=staging development dev|client=server|frontend=backend|major=minor|single one=double multiple multi several|\
    return=throw raise|named=default anonymous|mobile=desktop|light=dark|static=dynamic|logical=physical|\
    horizontal=vertical|singular=plural|inline=external|rebase=merge|warn warning=error|parallel concurrent=sequential serial|\
    unit=integration|past=present future|eager=lazy|shallow=deep|soft=hard|high=low|thin=thick fat|online=offline|\
    real=fake mock dummy|temporary=permanent persistent|stable=experimental beta|source=target destination|\
    send=receive|request=response|upload=download|encode=decode|create=delete destroy|lock=unlock|parent=child|\
    prefix=suffix|leading=trailing|inner=outer|top=bottom|positive=negative|valid=invalid|modern=legacy|shared=separate|\
    combine merge join batch=split separate|follow obey respect=ignore violate|fix=ignore hide suppress silence|\
    ask confirm=assume guess|stop=continue proceed|custom=standard builtin|friendly polite=rude blunt";

/// Groups of near synonyms that the model, given one word alone, scores no higher than unrelated ones.
const SYNONYMS: &str = "abandon quit drop discard|address call name|violate break|state say tell admit mention report notify|\
    ask request question|complex tricky complicated|fix repair correct|fix resolve|match mirror follow mimic|\
    repeat restate duplicate|finish done complete|check verify confirm validate assert ensure|review examine inspect look|\
    problem issue bug error|experienced seasoned senior|straightforward direct forthright plain|right correct correctness|\
    fast speed performance|responsibility own|change edit modify update touch|put place store save|word term|\
    need require|handle survive|show display print|document doc describe|choose pick select|create write add|\
    permission approval consent|immediately promptly|reduce minimize cut|notice find see spot|surface show present|\
    throw discard|evade bypass disable circumvent|degrade worsen worse|doubt unsure uncertain unclear|assert test|update adjust|store track record|\
    decide choose pick|test cover|prefer favor favour";

/// Abbreviations and irregular forms, each with the word that it stands for.
const FORMS: &str = "deps=dependency dep=dependency env=environment var=variable vars=variable args=argument arg=argument \
    param=parameter params=parameter auth=authentication prod=production db=database pr=request prs=request \
    docs=document doc=document documentation=document written=write wrote=write built=build ran=run kept=keep \
    sent=send found=find broken=break given=give chosen=choose failure=fail failures=fail simplest=simple \
    simpler=simple faster=fast decision=decide choice=choose js=javascript ts=typescript min=minute mins=minute \
    sec=second secs=second ms=millisecond config=configure configs=configure configured=configure app=application \
    compatibility=compatible max=maximum explanation=explain description=describe secure=security \
    honesty=honest clarity=clear deduplicate=duplicate dedupe=duplicate";

fn set(words: &str) -> HashSet<String> {
    words.split_whitespace().map(stem).collect()
}

/// The form under which a lower-case word is compared.
pub fn stem(word: &str) -> String {
    static STEMMER: Lazy<Stemmer> = Lazy::new(|| Stemmer::create(Algorithm::English));
    static FULL: Lazy<HashMap<&str, &str>> =
        Lazy::new(|| FORMS.split_whitespace().filter_map(|pair| pair.split_once('=')).collect());
    // The stemmer cuts more off a longer word, which would hide that "noncritical" negates "critical".
    if let Some(prefix) = ["non", "un"].into_iter().find(|prefix| word.starts_with(prefix) && word.len() > 6) {
        return format!("{prefix}{}", STEMMER.stem(&word[prefix.len()..]));
    }
    let word = word.strip_suffix("'s").unwrap_or(word);
    STEMMER.stem(FULL.get(word).unwrap_or(&word)).into_owned()
}

pub fn is_empty(word: &str) -> bool {
    static WORDS: Lazy<HashSet<&str>> = Lazy::new(|| EMPTY.split_whitespace().collect());
    WORDS.contains(word)
}

pub fn is_light(stem: &str) -> bool {
    static STEMS: Lazy<HashSet<String>> = Lazy::new(|| set(LIGHT));
    STEMS.contains(stem)
}

/// Whether a lower-case word is an everyday one, so that in capitals it is shouted and no acronym.
pub fn is_common(word: &str) -> bool {
    [EMPTY, LIGHT, OPPOSITES, SYNONYMS].iter().any(|list| list.split([' ', '=', '|']).any(|known| known == word))
}

pub fn is_amount(word: &str) -> bool {
    "all every some more less most least few many several exactly one".split(' ').any(|amount| amount == word)
}

/// The words by which a rule covers everything of its kind.
pub const WHOLES: &[&str] = &["all", "every", "any", "each", "always", "whole", "both"];

/// Whether a word before a noun picks some of its kind: it has an opposite, or is a participle or a derived adjective.
pub fn narrows(word: &str) -> bool {
    const ENDINGS: [&str; 7] = ["ed", "al", "ic", "ive", "ble", "ous", "ary"];
    let is_derived = word.starts_with("un") || word.starts_with("non") || ENDINGS.iter().any(|it| word.ends_with(it));
    !is_light(&stem(word)) && (is_derived || OPPOSITES.split([' ', '=', '|']).any(|known| known == word))
}

/// Whether a stem speaks of getting someone's consent.
pub fn asks(stem: &str) -> bool {
    static STEMS: Lazy<HashSet<String>> =
        Lazy::new(|| set("ask confirm approve permission consent request review offer"));
    STEMS.contains(stem)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Same,
    Opposite,
}

/// How two different stems are related, if that is known.
pub fn relation(a: &str, b: &str) -> Option<Relation> {
    static PAIRS: Lazy<Vec<[HashSet<String>; 2]>> = Lazy::new(|| {
        OPPOSITES
            .split('|')
            .filter_map(|pair| pair.split_once('='))
            .map(|(one, other)| [set(one), set(other)])
            .collect()
    });
    let negates = |long: &str, short: &str| {
        let prefix = long.strip_suffix(short).unwrap_or_default();
        prefix == "non" || (short.len() > 3 && ["un", "in", "im", "dis"].contains(&prefix))
    };
    let sides =
        || PAIRS.iter().flat_map(|[one, other]| [(one, other), (other, one)]).filter(|(own, _)| own.contains(a));
    if negates(a, b) || negates(b, a) || sides().any(|(_, other)| other.contains(b)) {
        return Some(Relation::Opposite);
    }
    static GROUPS: Lazy<Vec<HashSet<String>>> = Lazy::new(|| SYNONYMS.split('|').map(set).collect());
    let mut groups = GROUPS.iter().filter(|group| group.contains(a)).chain(sides().map(|(own, _)| own));
    groups.any(|group| group.contains(b)).then_some(Relation::Same)
}

/// How firmly something is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// "may", "optionally", "usually".
    Optional,
    /// "prefer", "try", "can": often no more than politeness.
    Mild,
    /// "should", "avoid".
    Advised,
    /// "must", "always", "never".
    Required,
}

pub fn strength(word: &str) -> Option<Strength> {
    Some(match word {
        "may" | "might" | "optional" | "optionally" | "consider" | "usually" | "generally" | "sometimes"
        | "typically" | "normally" | "ideally" | "maybe" | "perhaps" | "mostly" | "occasionally" | "occasional"
        | "freely" | "recommended" | "encouraged" => Strength::Optional,
        "prefer" | "prefers" | "preferred" | "preferably" | "favor" | "favour" | "try" | "can" | "could" | "aim"
        | "fine" | "ok" | "okay" => Strength::Mild,
        "should" | "avoid" | "avoided" => Strength::Advised,
        "must" | "shall" | "always" | "never" | "require" | "required" | "mandatory" | "forbidden" | "prohibited"
        | "banned" => Strength::Required,
        _ => return None,
    })
}

/// The number that a word spells.
pub fn number(word: &str) -> Option<usize> {
    let spelled = "zero once two three four five six seven eight nine ten eleven twelve";
    spelled.split(' ').position(|known| known == word).or((word == "twice").then_some(2))
}

/// A number that stands for the unit that `word` names, however it is abbreviated.
pub fn unit(word: &str) -> Option<usize> {
    const UNITS: &str = "ms millisecond|s sec second|min minute|h hr hour|d day|wk week|mo month|yr year|\
        byte|kb kilobyte|mb megabyte|gb gigabyte|tb terabyte|char character|word|line|token|sentence|paragraph";
    let word = word.to_lowercase();
    UNITS.split('|').position(|names| names.split(' ').any(|name| name == word || word.strip_suffix('s') == Some(name)))
}

/// How a number limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Upper,
    Lower,
    Exact,
}

pub fn bound(word: &str) -> Option<Bound> {
    match &*word.to_lowercase() {
        "most" | "less" | "fewer" | "below" | "max" | "maximum" => Some(Bound::Upper),
        "least" | "more" | "higher" | "above" | "min" | "minimum" => Some(Bound::Lower),
        "exactly" => Some(Bound::Exact),
        _ => None,
    }
}
