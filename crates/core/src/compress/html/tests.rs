use super::dom::{MAX_BYTES, MAX_DEPTH};
use crate::compress::{Kind, Level, Options, compress};
use crate::tokens::count;

const GUIDE: &str = include_str!("../../../../../bench/corpus/web/guide.html");
const FORM: &str = include_str!("../../../../../bench/corpus/web/order-form.html");
const INTRO: &str = "This paragraph is long enough for the page to be more than a shell for scripts.";

fn at(level: Level, text: &str) -> Option<String> {
    compress(text, &Options { level, kinds: &[Kind::Html], ..Options::default() }).map(|rewrite| rewrite.text)
}

fn shown(text: &str) -> Option<String> {
    at(Level::Balanced, text)
}

fn page(body: &str) -> String {
    format!("<!DOCTYPE html>\n<html><head></head><body><p>{INTRO}</p>{body}</body></html>")
}

fn assert_converts(cases: &[(&str, &str)]) {
    for (html, markdown) in cases {
        assert_eq!(shown(&page(html)), Some(format!("{INTRO}\n\n{markdown}")), "{html}");
    }
}

#[test]
fn whole_pages() {
    for (name, html) in [("guide", GUIDE), ("form", FORM)] {
        let html = html.replace('\r', "");
        let markdown = shown(&html).unwrap();
        assert_eq!(shown(&format!("\u{feff}{}", html.replace('\n', "\r\n"))).unwrap(), markdown);
        assert_eq!(at(Level::Lossless, &html), None);
        insta::assert_snapshot!(name, format!("{} -> {} tokens\n\n{markdown}", count(&html), count(&markdown)));
    }
}

#[test]
fn text_keeps_its_meaning() {
    assert_converts(&[
        ("un<wbr>broken", "unbroken"),
        ("<ol type=a><li>x<li>y</ol><ol type=I start=4><li>z</ol>", "a. x\nb. y\n\nIV. z"),
        ("<span aria-label='3 of 5'>★★★★★</span> <b aria-selected=true>M</b>", "★★★★★ (3 of 5) **M** (selected)"),
        ("<div role=switch aria-checked=false></div><dialog>Deleted</dialog>", "[ ]\n\n(hidden: Deleted)"),
        ("<select><option disabled>S<option>M</select>", "[select: (disabled) S; M]"),
        ("<s>$9</s> $7, 10<sup>3</sup>, H<sub>2</sub>O", "~~$9~~ $7, 10^(3), H_(2)O"),
        ("a<b> </b>b <em></em><b> c </b>d", "a b **c** d"),
        ("<div hidden>Payment failed</div><i aria-label=Yes></i>", "(hidden: Payment failed)\nYes"),
        ("<noscript><p>Posts</p></noscript><template>unused</template>", "Posts"),
        ("<svg><style>a{}</style><text>42%</text></svg>", "42%"),
        ("<math alttext='x^2'><mi>x</mi><mn>2</mn></math>", "$x^2$"),
        ("<ol start=9><li>a<li><li value=20>b<ul><li>c</ul></ol>", "9. a\n20. b\n    - c"),
        ("<ol reversed><li>a<li>b</ol>", "2. a\n1. b"),
        ("<b>a<p>b</b>c", "**a**\n\n**b**c"),
    ]);
}

#[test]
fn a_word_or_number_is_parted_only_where_a_style_parts_it() {
    let sheet = "<link rel=stylesheet href=a.css>";
    assert_converts(&[
        ("<span>12</span><span class=hit>34</span><!-- --><u>56</u>", "123456"),
        (&format!("{sheet}<p><span class=a>Java</span><span class=b>Script</span>"), "JavaScript"),
        (&format!("{sheet}<div><span class=whole>19</span><span class=cents>99</span></div>"), "19 99"),
        ("<div style='display: flex'><span>12</span><span>5 stars</span></div>", "12 5 stars"),
        ("<style>.tags span{margin:2px}</style><p class=tags><span>red</span><span>blue</span>", "red blue"),
        ("<p>Inbox 20<span class=badge>3</span> un<code>safe</code>", "Inbox 20 3 un`safe`"),
        ("<p><span class=price-whole>19</span><span class=price-fraction>99</span>", "19 99"),
        (&format!("{sheet}<p>Won <span class=score>2</span><span class=score>1</span>"), "Won 2 1"),
        ("<span class=badge>3</span><span>4</span><label>a</label><label>b</label>", "3 4 a b"),
    ]);
}

#[test]
fn struck_text_never_reads_as_current() {
    assert_converts(&[
        ("<span style='color:red; TEXT-DECORATION: underline line-through'>$80</span> $49", "~~$80~~ $49"),
        ("<p class='text-sm line-through'>Free <s>today</s>", "~~Free today~~"),
        (
            "<style>.done b, a:hover{text-decoration-line:line-through}</style><p class=done><b>a</b><p><b>b</b>",
            "~~**a**~~\n\n**b**",
        ),
        ("<span class=text-strike>$9</span> <span data-a-strike=true>$8</span>", "~~$9~~ ~~$8~~"),
        ("<pre><span class='line diff remove'>a</span><span class=line>b</span></pre>", "```\n~~a~~\nb\n```"),
        ("<pre>port = <del>80</del><ins>443</ins></pre>", "```\nport = ~~80~~443\n```"),
    ]);
}

#[test]
fn icons_keep_what_they_say() {
    assert_converts(&[
        ("<i class='fa fa-fw fa-check mr-2' aria-hidden=true></i> SSO", "[icon check] SSO"),
        ("<svg class=icon><use href='/all.svg#icon-cross'/></svg> SSO", "[icon cross] SSO"),
        ("<span class='dot red'></span>db<span class=w> </span><span id=a></span>1", "[class dot red]db 1"),
        ("<svg><path d=a /></svg> <svg><path d=b /></svg> <svg><path d=a /></svg>", "[icon #1] [icon #2] [icon #1]"),
        (
            "<button><svg><path d=a /></svg>Go</button> <a href=/a title=Edit><i class=fa-pen></i></a>",
            "[Go] [Edit](/a)",
        ),
        (
            "<table><tr><td class=n>1<td class=n><td class='n yes'><td><img alt='' src=/i/no.png></table>",
            "| 1 | | [class yes] | [icon no.png] |",
        ),
    ]);
}

#[test]
fn states_that_only_styles_or_attributes_show_stay() {
    let signs = r#"<style>.plan .no::before{content:"\2717"} .yes:before{content:'✓'} .new:after{content:"beta"}
        .row:after{content:" "} .fa:before{content:"\f00c"}</style>"#;
    assert_converts(&[
        (&format!("{signs}<ul class=plan><li class='yes new'>API<li class=no>SSO</ul>"), "- ✓ API beta\n- ✗ SSO"),
        (&format!("{signs}<p class='row fa no'>SSO"), "SSO"),
        ("<span style='color:red'>●</span> db <span class=up>●</span> web", "●[class red] db ●[class up] web"),
        ("<div><div class='dot down'></div><span>db</span></div><div class=overlay></div>", "[class dot down] db"),
        ("<div class=track><div class=bar style='width:70%'></div></div>", "[class bar 70%]"),
        (
            "<span class=stars data-rating=4></span> <i class=stars style='--lit:2'></i>",
            "[class stars 4] [icon stars 2]",
        ),
        ("<div role=progressbar aria-valuenow=7 aria-valuemax=9></div>", "[7 of 9]"),
        ("<p class=d-none>Sold out<p class='hidden md:block'>In stock", "(hidden: Sold out)\n\nIn stock"),
        ("<a aria-current=step>Pay</a> <a aria-disabled=true>Ship</a>", "Pay (selected) Ship (disabled)"),
        ("<div class=stars style='width:40%'>★★★</div>", "★★★[class stars 40%]"),
        (
            "<p class=two><i class='fas fa-star'></i><i class='far fa-star'></i>",
            "[class two][icon star][icon far star]",
        ),
        ("<ul><li><img alt='' src=/no.svg> SSO <img alt='' src=/line.svg></ul>", "- [icon no.svg] SSO"),
        ("<ul><li class='f odd'>API<li class='f missing'>SSO</ul>", "- API\n- SSO [class missing]"),
        ("<table><tr class=odd><td>a<tr class=failed><td>b</table>", "| a |\n| b | [class failed]"),
        ("<fieldset disabled><input value=5 readonly></fieldset>", "(disabled: [input (read-only): 5])"),
        ("<abbr title=None>N</abbr> <time datetime=2031-04-05>Apr 5</time>", "N (None) Apr 5 (2031-04-05)"),
        ("<script type=math/tex>x^2</script> 0.<u style='text-decoration:overline'>3</u>", "$x^2$ 0.overline(3)"),
        ("Due <time datetime=2031-04-05></time>", "Due 2031-04-05"),
    ]);
}

#[test]
fn formulas_keep_their_structure() {
    assert_converts(&[
        (
            "<math><mfrac><mn>1</mn> <mn>2</mn></mfrac><mo>+</mo><msup><mn>1</mn><mn>2</mn></msup></math>",
            r"$\frac{1}{2}+{1}^{2}$",
        ),
        (
            "<math><msqrt><mn>2</mn><mi>x</mi></msqrt><menclose notation=box><mn>3</mn></menclose></math>",
            r"$\sqrt{2 x}\box{3}$",
        ),
    ]);
}

#[test]
fn one_odd_cell_in_a_routine_table_differs_from_the_others() {
    const CELLS: &[&str] = &[
        "<td>",
        "<td><i class='fa fa-check'></i>",
        "<td><i class='fa fa-times'></i>",
        "<td><span class=tick></span>",
        "<td><div class=cross></div>",
        "<td class=partial>",
        "<td><svg class='h-5 w-5'><path d='M1 1'/></svg>",
        "<td><svg class='h-5 w-5'><path d='M2 2'/></svg>",
        "<td><span style='background: red'></span>",
        "<td><img src='data:image/png;base64,AA'>",
        "<td><ion-icon name=close></ion-icon>",
        "<td><span class=up>●</span>",
        "<td><span class=down>●</span>",
        "<td><div class=tick></div>$5",
        "<td><span class=hidden>$6</span>",
        "<td><svg><circle fill=red /></svg>",
        "<td><svg><circle fill=green /></svg>",
        "<td bgcolor=blue>",
        "<td><i class='fa fa-check'></i><i class='fa fa-check'></i>",
        "<td>$5",
        "<td style='text-decoration:line-through'>$5",
        "<td><span hidden>$5</span>",
        "<td><math><msub><mi>x</mi><mn>2</mn></msub></math>",
        "<td><math><msup><mi>x</mi><mn>2</mn></msup></math>",
    ];
    for seed in 0..400 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (cells, odd) = (random.choose_multiple(CELLS, 2), random.usize(..12));
        let rows: String = (0..12).map(|row| format!("<tr><td>Feature{}", cells[usize::from(row == odd)])).collect();
        let markdown = shown(&page(&format!("<!--{:2000}--><table>{rows}</table>", ""))).unwrap();
        let rows: Vec<_> = markdown.lines().skip(2).collect();
        let unique = (0..12).filter(|&at| rows.iter().filter(|row| **row == rows[at]).count() == 1);
        assert_eq!(unique.collect::<Vec<_>>(), [odd], "seed {seed}: {cells:?}\n{markdown}");
    }
}

#[test]
fn links_keep_their_targets() {
    assert_converts(&[
        ("<a href='/a b)'><h2>Card</h2><p>text</p></a> after", "[Card text](/a%20b%29) after"),
        ("<a href=/a>x</a> <a href=/a>x</a> <a href=/b>x</a> <a href=/a>x</a>", "[x](/a) x [x](/b) [x](/a)"),
        ("<a href=/f aria-label=Download></a> <a href=/g><img src=i.png alt=Logo></a>", "[Download](/f) [Logo](/g)"),
        ("<a href=https://example.com>https://example.com</a> <a href=#top>Top</a>", "https://example.com Top"),
    ]);
    assert!(at(Level::Aggressive, &page("<a href=/a>x</a>")).unwrap().ends_with("\n\nx"));
}

#[test]
fn code_is_exact() {
    assert_converts(&[
        ("<pre class=language-md>```\n\t{{ a }}  &lt;b&gt;\n\n```</pre>", "````md\n```\n\t{{ a }}  <b>\n\n```\n````"),
        ("<pre><div>a</div><div>  <b>b</b><i>c</i></div>d<br>e</pre>", "```\na\n  bc\nd\ne\n```"),
        ("<ul><li><pre>a\n b</pre></ul>", "- ```\n  a\n   b\n  ```"),
        ("<pre><a href=x.tgz>x.t..</a> 9K</pre>", "```\nx.t.. 9K\n```\n\nLinks: [x.t..](x.tgz)"),
        ("<div style='white-space: pre'>if a:\n  b</div>", "```\nif a:\n  b\n```"),
        ("<textarea name=paste>if a:\n  b</textarea>", "[textarea paste]\n\n```\nif a:\n  b\n```"),
        ("<code>a`b</code>", "`` a`b ``"),
    ]);
}

#[test]
fn cells_stay_in_their_columns() {
    assert_converts(&[
        (
            "<table><tr><th colspan=2>a<th>b<tr><td><td>c|d<td><p>e<p>f</table>",
            "| a | < | b |\n|---|---|---|\n| | c\\|d | e<br>f |",
        ),
        (
            "<table><tr><td rowspan=2>a<td>b<td rowspan=2>c<tr><td>d<tr><td>e</table>",
            "| a | b | c |\n| ^ | d | ^ |\n| e |",
        ),
        ("<table><tr><td><ul><li>a<li>b</ul><td><a href=/c>c</a></table>", "| - a<br>- b | [c](/c) |"),
        ("<table><tr><td>menu<td><table><tr><td>a<td>b</table></table>", "menu\n\n| a | b |"),
        ("<table><tr><th>a<th>b<tr><td><td><table><tr><td>1<td>2</table></table>", "| a | b |\n|---|---|\n| | 1 2 |"),
        ("<table>stray<tr><td>a</table>", "stray\n\n| a |"),
    ]);
}

#[test]
fn a_fetch_tools_words_stay() {
    let notice =
        "<error>Content truncated. Call the fetch tool with a start_index of 5000 to get more content.</error>";
    let cut = format!("Contents of https://example.com/:\n<!doctype html><p>{INTRO}<script>let a = '\n\n{notice}");
    assert_eq!(shown(&cut).unwrap(), format!("Contents of https://example.com/:\n\n{INTRO}\n\n{notice}"));
    let headers = "HTTP/1.1 200 OK\r\nETag: \"1\"\r\n\r\n";
    let expected = format!("HTTP/1.1 200 OK\nETag: \"1\"\n\n{INTRO}\n\nTook 3 ms");
    assert_eq!(shown(&format!("{headers}{}\nTook 3 ms", page(""))).unwrap(), expected);
    assert_eq!(shown(&format!("<?xml version='1.0'?>\n<!-- a -->\n{}<!-- b -->", page(""))).unwrap(), INTRO);
}

#[test]
fn source_that_holds_tags_is_refused() {
    let plain = page("");
    for text in [
        page("<h1>{{ title }}</h1>"),
        page("{% for row in rows %}<p>a</p>{% endfor %}"),
        page("<p><%= name %></p>"),
        page("<?php echo $name; ?>"),
        page("<div className={style}>a</div>"),
        page("<p th:text='${name}'>a</p>"),
        format!("const page = `\n{plain}`;"),
        format!("PAGE = \"\"\"\n{plain}\n\"\"\""),
        format!("cat > index.html <<EOF\n{plain}\nEOF"),
        format!("# Setup\n\n```html\n{plain}\n```"),
        format!("---\nlayout: none\n---\n{plain}"),
        format!("<template>\n<p>{INTRO}</p>\n</template>"),
        format!("<Html><p>{INTRO}</p></Html>"),
        format!("<?xml version='1.0'?>\n<feed><title>{INTRO}</title></feed>"),
        format!("<p align=center>{INTRO}</p>\n\n# Readme"),
        "<!doctype html><title>App</title><div id=root></div><script>start({price: 3})</script>".to_owned(),
    ] {
        assert_eq!(shown(&text), None, "{text}");
    }
    assert!(shown(&page(&format!("{}<p>Type {{{{ to start.", format!("<p>{INTRO}</p>").repeat(60)))).is_some());
}

#[test]
fn input_past_the_limits_is_refused() {
    let distinct = |count: usize, piece: fn(usize) -> String| (0..count).map(piece).collect::<String>();
    for body in [
        "<div>".repeat(200_000),
        "<table><tr><td>".repeat(50_000),
        "<b><p></b>".repeat(MAX_DEPTH) + &"<i>".repeat(50_000),
        format!("<p {}>", distinct(200_000, |id| format!("a{id}='>' "))),
        format!("<p>{}{}", distinct(100, |id| format!("<b id={id}>")), "<p>x".repeat(100_000)),
        format!("<p><a href={}>{}", "a".repeat(100_000), "<p>x".repeat(100_000)),
        format!("<table>{}</table>", "<tr><td colspan=999 rowspan=999>".repeat(20_000)),
        format!("{}<pre>{}</pre>", "<blockquote>".repeat(200), "a\n".repeat(100_000)),
        "a".repeat(MAX_BYTES),
    ] {
        assert!(shown(&page(&body)).is_none(), "{}", &body[..40]);
    }
}

#[test]
fn large_and_deep_pages_within_the_limits_convert() {
    for body in [
        "<ul><li>".repeat(MAX_DEPTH / 2 - 4),
        "<span>".repeat(MAX_DEPTH - 4),
        format!("<table>{}</table>", "<p>stray</p>".repeat(20_000)),
        format!("<svg><path d='{}'/></svg>", "M 1 2 ".repeat(50_000)),
    ] {
        let markdown = shown(&page(&format!("{body}end")));
        assert!(markdown.is_some_and(|markdown| markdown.ends_with("end")), "{}", &body[..40]);
    }
}

#[test]
fn every_word_of_tag_soup_survives() {
    const TAGS: &str = "p,div,span,b,em,code,pre,h2,ul,ol,li,dl,dd,blockquote,table,tr,td,th,td rowspan=2,caption,br,sup,\
        a href=/same,a href=#,button,div hidden,svg,select,option,label,details";
    let tags: Vec<&str> = TAGS.split(',').collect();
    let padding = format!("<!--{}-->", " ".repeat(2000));
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut body, mut words) = (padding.clone(), Vec::new());
        for id in 0..random.usize(1..60) {
            let tag = random.choice(&tags).unwrap();
            match random.u8(..5) {
                0 | 1 => body += &format!("<{tag}>"),
                2 => body += &format!("</{tag}>"),
                3 => body += random.choice([" ", "é", "[", "|", "`", "\n"]).unwrap(),
                _ => {
                    words.push(format!("word{id}x"));
                    body += &words[words.len() - 1];
                }
            }
        }
        let markdown = shown(&page(&body)).unwrap();
        for word in words {
            assert!(markdown.contains(&word), "seed {seed} lost {word}:\n{}\n\n{markdown}", &body[padding.len()..]);
        }
    }
}
