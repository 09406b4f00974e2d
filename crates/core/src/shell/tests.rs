use super::Output::{Diff, File, Filtered, Listing, Matches, Query, Report, Selection};
use super::{Command, Output};

fn outputs(line: &str) -> Vec<Output> {
    Command::parse(line).parts().iter().map(|part| part.output.clone()).collect()
}

#[test]
fn every_way_to_print_a_file_is_known() {
    for line in [
        "cat a.log",
        "cd x && /bin/sed -n 1,9p a.log",
        "bash -lc 'head a.log | tail -3'",
        "sudo -u app tail -n 50 /var/log/a.log",
        "docker exec -it c cat a.json | jq .",
        "kubectl exec pod -- sh -c 'cat /etc/a.json'",
        "ssh -p 22 host 'cd /srv && cat a.json'",
        "find . -name '*.log' | xargs -n 1 cat",
        "find . -name '*.log' -exec cat {} \\;",
        "for f in *.json; do cat \"$f\"; done",
        "echo '== a =='; cat a; echo \"$(cat b)\"",
        "git -C x show HEAD:a.json",
        "git diff main...HEAD -- src | head -200",
        "git log -p -3",
        "gh pr diff 12",
        "python3 -c \"print(open('package.json').read())\"",
        "uv run python - <<'EOF'\nfrom pathlib import Path\nprint(Path('a').read_text())\nEOF",
        "node -p \"fs.readFileSync('a.json', 'utf8')\"",
        "curl -s https://example.test/app/package.json",
        "aws s3 cp s3://bucket/a.json -",
        "unzip -p a.zip a.json",
        "kubectl get configmap app -o jsonpath='{.data.settings}'",
        "python3 show.py logs/app.log",
        "./bin/print.sh NOTES.md",
        "npx shadowshield-mcp expand ss:3f9a1c0b77de",
        "~/.shadowshield/bin/shadowshield-mcp show ss:3f9a1c0b77de",
        "false || Get-Content C:\\logs\\a.log | Select-Object -First 20",
        "powershell.exe -NoProfile -Command \"gc .\\a.json\"",
        "[IO.File]::ReadAllText('a.json')",
        "npm test 'left open",
    ] {
        assert!(Command::parse(line).prints_only_files(), "{line}: {:?}", Command::parse(line));
    }
    assert!(Command::parse(r"'sh' '-c' 'cat '\''a b'\'''").prints_only_files());
}

#[test]
fn each_part_of_a_command_has_its_kind_of_output() {
    let echo = |start: &str, is_whole| Output::Echo { start: start.into(), is_whole };
    for (line, expected) in [
        ("npm test 2>&1 | tail -80", vec![Report]),
        ("cat > t.py <<EOF && pytest\ncat x; it's\nEOF\nls", vec![Report, Listing]),
        ("git commit -m \"$(cat <<'EOF'\nDon't (cat) it\nEOF\n)\" && git status", vec![Report, Listing]),
        ("sed -i s/a/b/ f && go test ./... # cat f", vec![Report]),
        ("pytest -k 'cat | head' > out.txt; echo \"exit $?\"", vec![echo("exit ", false)]),
        ("make; echo --- diff ---; git diff", vec![Report, echo("--- diff ---", true), Diff]),
        ("docker logs api |& grep refund", vec![Filtered]),
        ("(make; make test) | grep -v ok | head", vec![Filtered]),
        ("cat a.log | rg x", vec![Matches]),
        ("git --no-pager diff --stat", vec![Listing]),
        ("curl -s localhost:3000/api/users | jq .", vec![Query]),
        ("kubectl get pods -o json | jq '.items[]'", vec![Selection]),
        ("curl -s localhost/pages/7 | jq -r .content", vec![Matches]),
        ("python3 -m pip install -r requirements.txt", vec![Report]),
        ("kubectl logs api", vec![Report]),
        ("CI=1 timeout 60 uv run pytest -k test", vec![Report]),
        ("if test -f a; then cat a; else ls; fi", vec![File, Listing]),
        ("dotnet test | Select-String Failed", vec![Filtered]),
        ("(make; cat a.log) | grep x", vec![Matches]),
        ("git diff | grep x | sort", vec![Matches]),
        ("cut -f1 a.tsv | sort | uniq -c", vec![Filtered]),
        ("tail -1 a.json | python3 -c 'print(json.load(sys.stdin)[0])'", vec![Filtered]),
        ("gh api pulls/7 | python3 -c 'print(json.load(sys.stdin)[0])'", vec![Matches]),
        ("python3 -c 'print(json.dumps(json.load(open(a))))'", vec![File]),
        ("python3 -c 'json.load(a); print(open(b).read())'", vec![File]),
        ("curl -o a.tgz https://a.test/a.tgz && tar tf a.tgz", vec![Query, Report]),
        ("curl -o - https://a.test/a.py", vec![File]),
        ("curl -o a.py https://a.test/a.py https://a.test/b.py", vec![File]),
    ] {
        assert_eq!(outputs(line), expected, "{line}");
    }
}

#[test]
fn a_ranged_read_is_told_from_a_whole_one() {
    for line in [
        "head a.rs",
        "sed -n '5,9p;20,30p' a.rs",
        "sed -n '/fn a/,/^}/p' a.rs",
        "tail -n +20 a.rs | nl",
        "awk 'NR>5' a.rs",
        "git show HEAD:a.rs | sed 40q",
        "for f in *.rs; do head -5 $f; done",
        "Get-Content a.rs -TotalCount 9",
        "gc a.rs | Select-Object -Skip 9",
    ] {
        assert!(Command::parse(line).prints_part_of_file(), "{line}");
    }
    for line in ["cat a.rs", "sed s/a/b/ a.rs", "git diff | head -50", "make | tail; cat a.rs"] {
        assert!(!Command::parse(line).prints_part_of_file(), "{line}");
    }
}

#[test]
fn only_proved_readers_are_read_only() {
    for line in [
        "grep -rn '[… 40 passed]' . 2>/dev/null | sort | head",
        "cd src && rg -F 'a > b; rm c' || echo none",
        "git -C repo log -S'x' --oneline",
        "find . -name '*.md' | xargs grep -l x",
        "bash -c 'sed -n 1,9p a'",
        "Get-ChildItem -Recurse | Select-String 'x'",
    ] {
        assert!(Command::parse(line).is_read_only(), "{line}");
    }
    for line in [
        "echo x > a",
        "echo x 2>>a",
        "echo x >&a",
        "cat <<EOF | tee a\nx\nEOF",
        "cat <<EOF\n$(touch a)\nEOF",
        "grep \"$(touch a)\" b",
        "grep `touch a` b",
        "{ echo x; } > a",
        "echo x > >(tee a)",
        "sed -n 'w a' b",
        "sed -i 1p b",
        "sort -ro a b",
        "find . -delete",
        "rg --pre ./x y",
        "git commit -m x",
        "git diff --output=a",
        "git -c core.pager=x log",
        "PAGER=x git log",
        "./grep x",
        "curl -d x localhost",
        "sh -c 'ls; rm a'",
        "gci | Select-Object { rm a }",
        "grep 'x",
    ] {
        assert!(!Command::parse(line).is_read_only(), "{line}");
    }
}

#[test]
fn any_text_can_be_parsed() {
    const PIECES: [&str; 24] = [
        "(", ")", "$(", "`", "'", "\"", "\\", "<<", "E", "\n", " ", "|", "&", ";", ">", "2", "é", "for ", "done", "{ ",
        "}", "cat ", "sh -c ", "npx ",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut line = || (0..random.usize(..12)).map(|_| random.choice(PIECES).unwrap()).collect::<String>();
    let without_file = (0..5000).filter(|_| !Command::parse(&line()).prints_file()).count();
    assert!(without_file > 500, "{without_file}");
    for deep in ["(", "$(", "eval "] {
        assert!(Command::parse(&deep.repeat(20_000)).prints_file());
    }
    assert_eq!(outputs(&"npx ".repeat(20_000)), [Report]);
}
