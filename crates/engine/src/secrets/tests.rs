use std::path::Path;

use super::*;

#[test]
fn credential_files_are_known_by_name_in_any_case() {
    for path in [".env", "a/.ENV.local", "prod.env", "tls/site.Pem", "id_ed25519", "h/.ssh/config", ".npmrc"] {
        assert!(is_credential_file(Path::new(path)), "{path}");
    }
    for path in ["env.js", ".environment.md", "keys.json", "monkey", "key", ".env/notes.md", "credentials.rs"] {
        assert!(!is_credential_file(Path::new(path)), "{path}");
    }
}

#[test]
fn secrets_are_found_in_any_notation() {
    let random = "Zq8x".repeat(10);
    for secret in [
        format!("-----BEGIN PRIVATE KEY-----\r\n{}\r\n", "Ab0+".repeat(16)),
        format!(r#"{{"pem": "-----BEGIN RSA PRIVATE KEY-----\n{}\n"}}"#, "Ab0+".repeat(16)),
        format!("use ghp_{random} for this"),
        format!(r"first line\nglpat-{random}"),
        format!("sk-ant-api03-{random}"),
        format!("AKIA{}", "Q7".repeat(8)),
        format!("github_pat_{random}"),
        format!("ghr_{random}"),
        format!("xoxb-{random}"),
        format!("/bot123456789:AA{}/getMe", &random[..33]),
        format!("sk_live_{random}"),
        format!("rk_test_{random}"),
        format!("AIza{}", &random[..35]),
        format!("M{}.Zq8xZq.{random}", &random[..23]),
        format!("eyJ{random}.eyJ{random}.{random}"),
        format!("> Authorization: Bearer {random}"),
        format!("AWS_SECRET_ACCESS_KEY={random}"),
        format!(r#"{{\"accessToken\":\"{random}\"}}"#),
        format!("x-api-key: {random}"),
        format!("  client_secret = '{random}'"),
        format!(r#"const apiKey: string = "{random}";"#),
        format!("token := `{random}`"),
        format!("config['password'] =\t'{random}'"),
        format!("define('DB_PASSWORD', '{random}');"),
        format!("<password>{random}</password>"),
        format!("- name: API_TOKEN\n  value: {random}"),
        format!(r#"{{"Name": "DB_PASSWORD", "Value": "{random}"}}"#),
        format!("SECRET_KEY_BASE={random}"),
        format!("MAPS_KEY={random}"),
        format!("Server=db;Pwd={random};"),
        format!("client-key-data: {random}"),
        format!("mysql --password {random}"),
        format!("Cookie: theme=dark; id={random}"),
        format!("\x1b[32mghp_{random}\x1b[0m"),
        format!("\x1b[34m\"secret\"\x1b[0m: \x1b[32m\"{random}\""),
        format!("https://hooks.slack.com/services/T0/B0/{random}"),
        "  POSTGRES_PASSWORD: correcthorse".into(),
        r#"{"out": "A=1\nDB_PASSWORD=horse\n"}"#.into(),
        "DB_PASSWORD=correcthorse".into(),
        "  password: hunter22".into(),
        r#"{"password": "open sesame"}"#.into(),
        "postgres://app:s3cret@db/shop".into(),
        "deploy/.env:3:REGION=north".into(),
    ] {
        assert!(holds_secret(&format!("Café\n{secret}\nend")), "{secret}");
    }
}

#[test]
fn code_ids_and_placeholders_are_not_secrets() {
    for text in [
        "if (pem.startsWith('-----BEGIN PRIVATE KEY-----')) {\n  return parse(pem);\n}",
        "const token = await getToken(user1);\npassword: string;\nif (password == other1) {}",
        "password = request.form.password",
        "GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}\ntoken: ***",
        r#"{"nextPageToken": "CAoQAA0123456789abc", "key": "PROJ-1234567", "password": null, "token": ""}"#,
        "commit 4f2a9c1b7d3e5f60718293a4b5c6d7e8f9012345 550e8400-e29b-41d4-a716-446655440000",
        "npm_config_user_agent_version2 https://user@example.com:8080/a git://${USER}:${PASS}@host/",
        "use crate::token::Base64Token;\nsecret: process.env.S3_SECRET,\nPWD=/home/me\nid-token: write",
        "OPENAI_API_KEY=your-openai-api-key-goes-here\n[\"password\", \"username\"]\nrender_pass: \"shadow\"",
        "--- PASS: TestBasicAuth401 (0.00s)\nlogin(passwd='', account='')\nask('Password: ', stream=None)",
        r#"{"pbkdf2-password": "1.2.1", "ClientToken": "deploy-20230419", "INFO_KEY": "io.example.protocol/serverInfo"}"#,
        "task-runner-with-a-very-long-name-2",
    ] {
        assert!(!holds_secret(text), "{text}");
    }
}

#[test]
fn a_call_names_a_credential_file_in_any_spelling() {
    let names = |text: &str| names_credential_file(&text.into());
    assert!(["cat .env*", "cat .env&& ls", r"type C:\app\.env", "cat ~/.aws/credentials"].into_iter().all(names));
    assert!(!["pytest -k credentials", "grep -r import.meta.env src"].into_iter().any(names));
}

#[test]
fn any_text_can_be_scanned() {
    let pieces =
        ["é", "\\", "key", "PASSWORD", "=", ":", "@", "://", "\x1b", "m", "\"", " ", "\n", "1234567890", ".env:"];
    let mut random = fastrand::Rng::with_seed(1);
    let texts = (0..5000).map(|_| (0..40).map(|_| random.choice(pieces).unwrap()).collect::<String>());
    assert!((100..4900).contains(&texts.filter(|text| holds_secret(text)).count()));
}
