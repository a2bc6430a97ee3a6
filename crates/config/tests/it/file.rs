use forq_config::{ConfigError, check_name, meant_file, parse, trigger_label};
use forq_shared::limits::MAX_CONFIG_BYTES;
use forq_shared::{FixStrategy, ForqConfig, FundingMode};
use proptest::prelude::*;

const FULL: &str = r#"
golden:  { branch: main, install: npm ci, build: npm run build, start: npm start, port: 3000, env: { TZ: UTC }, deploy: { auto: false } }
test:    { command: npm test, junit: report.xml, timeout: 2m, protected: ["e2e/**"] }
triage:  { auto: true, min_confidence: 0.5 }
actions: { agent: aider, strategy: speculative, width: 2, max_attempts: 4, trigger_label: fix me, max_open_prs: 5 }
funding: { mode: contributor-byo, run_usd: 1, day_usd: 2.5 }
"#;

fn read(text: &str) -> ForqConfig {
    parse(text.as_bytes()).unwrap()
}

#[test]
fn every_key_is_read() {
    let ForqConfig { golden, test, triage, actions, funding } = read(FULL);
    let texts =
        [golden.branch, golden.install, golden.build, golden.start, test.command, test.junit];
    assert_eq!(
        texts.map(Option::unwrap),
        ["main", "npm ci", "npm run build", "npm start", "npm test", "report.xml"]
    );
    assert_eq!((golden.port, &*golden.env["TZ"], golden.deploy.auto), (Some(3000), "UTC", false));
    assert_eq!((test.timeout_seconds, test.protected), (120, vec!["e2e/**".to_owned()]));
    assert_eq!((triage.auto, triage.min_confidence), (true, 0.5));
    assert_eq!((actions.agent.as_str(), actions.strategy), ("aider", FixStrategy::Speculative));
    assert_eq!(
        (actions.width, actions.max_attempts, &*actions.trigger_label, actions.max_open_prs),
        (2, 4, "fix me", 5)
    );
    assert_eq!(
        (funding.mode, funding.run_usd, funding.day_usd),
        (FundingMode::ContributorByo, 1.0, 2.5)
    );
}

#[test]
fn spelling_and_line_ends_make_no_difference() {
    let variants = [
        FULL.replace('_', "-"),
        FULL.replace("max_open_prs", "maxOpenPRs").replace("golden", "Golden"),
        format!("\u{feff}{}", FULL.replace('\n', "\r\n")),
        FULL.replace("2m", "120").replace("[\"e2e/**\"]", "./e2e/").replace("3000", "'3000'"),
        FULL.replace("2m", "1min 60s"),
        FULL.replace(' ', "\u{a0}"),
        FULL.replace('\n', "\r"),
        FULL.replace("false", "FALSE").replace("true", "True").replace("2.5", "$2.50"),
        format!("---{}", FULL.replace("}\n", "}  # why\n  \n")),
    ];
    for variant in variants {
        assert_eq!(read(&variant), read(FULL), "{variant}");
    }
    let utf16: Vec<_> =
        format!("\u{feff}{FULL}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(parse(&utf16), Ok(read(FULL)));
}

#[test]
fn a_file_with_nearly_the_name_is_found_and_refused() {
    assert_eq!(meant_file(["Forq.yml", "forq.yaml", "forq.yml"]), Some("forq.yml"));
    assert_eq!(meant_file(["forq.yml.bak", "docs/forq.yml"]), None);
    for name in ["forq.YML", ".forq.yml"] {
        assert_eq!(
            meant_file([name]).map(check_name),
            Some(Err(ConfigError::Misnamed(name.into())))
        );
    }
}

#[test]
fn a_broken_file_keeps_its_trigger_label() {
    for text in
        [&format!("oops\n{FULL}"), "actions:\n  widht: 1\n  trigger-label: 'fix me' # ours\n"]
    {
        assert_eq!(trigger_label(text.as_bytes()), "fix me");
    }
    assert_eq!(trigger_label(b"oops"), "forq");
}

#[test]
fn what_is_empty_has_its_default() {
    for text in [
        "",
        "\n# later\n",
        "---\n",
        "golden:\ntest: {}\n",
        "golden:\n  env:\n  install:\ntest:\n  protected:\n",
    ] {
        assert_eq!(read(text), ForqConfig::default(), "{text}");
    }
}

#[test]
fn variables_stay_as_typed() {
    let env = read(
        "golden:\n  env:\n    node_Version: 1.10\n    DEBUG: true\n    MASK: 007\n    EMPTY:\n",
    )
    .golden
    .env;
    assert_eq!(
        ["node_Version", "DEBUG", "MASK", "EMPTY"].map(|name| &*env[name]),
        ["1.10", "true", "007", ""]
    );
}

#[test]
fn mistakes_are_named_with_their_line() {
    let cases = [
        ("test:\n  comand: make", "line 2: unknown key `comand`. Did you mean `command`?"),
        ("test:\n  install: make", "Did you mean `install`, which goes under `golden`?"),
        ("deployment: {}", "The keys here are: golden, test, triage, actions, funding."),
        (
            "actions:\n  max_attempts: 1\n  maxAttempts: 2",
            "line 3: `actions.max_attempts` is set twice",
        ),
        ("test:\n  timeout: soon", "line 2: `test.timeout` cannot be \"soon\". Give a time"),
        ("test: { timeout: 0 }", "from 1s to 24h"),
        ("test: { junit: ../out.xml }", "inside the repository"),
        ("test: { junit: /out.xml }", "inside the repository"),
        ("test: { protected: ['a['] }", "a valid glob"),
        ("test:\n  protected: e2e/**, docs/**", "one glob for each item"),
        ("triage.auto: true", "goes under `triage`"),
        ("auto: true", "goes under `triage`"),
        ("actions: { agent: [] }", "1 to 8 agents"),
        ("```yaml\ntest: {}\n```", "Remove the lines with ```"),
        ("test:\n\tcommand: make", "indent with spaces"),
        ("test: { command: \"a\\0\" }", "without a NUL"),
        ("golden: { port: 70000 }", "from 1 to 65535"),
        ("golden: { branch: --force }", "a git branch"),
        ("golden:\n  env:\n    A: b\n    A=B: c", "line 4: `golden.env` cannot be \"A=B\""),
        ("funding: { run_usd: NaN }", "a number from 0"),
        ("actions: { strategy: fast }", "one of: single-shot, speculative"),
        ("\ntest: make check", "`key: value` lines under `test`"),
        ("\ntest: make check", "line 2"),
        ("test:\n  command: [a, b]", "line 2"),
        ("test:\n  command: 'open\n", "cannot be read"),
        ("test: {}\n---\ntest: {}", "cannot be read"),
    ];
    for (text, expected) in cases {
        let message = parse(text.as_bytes()).unwrap_err().to_string();
        assert!(message.contains(expected), "{text}: {message}");
    }
}

#[test]
fn files_past_the_limits_are_refused() {
    assert_eq!(parse(&vec![b'#'; MAX_CONFIG_BYTES + 1]), Err(ConfigError::TooLarge));
    assert_eq!(parse(b"# caf\xe9"), Err(ConfigError::NotText));
    let deep = format!("test: {{ protected: {} }}", "[".repeat(100_000));
    assert!(matches!(parse(deep.as_bytes()), Err(ConfigError::Syntax { .. })));
    let aliases = (1..30).map(|n| format!(", &a{n} [*a{0}, *a{0}]", n - 1)).collect::<String>();
    let expanding = format!("test: {{ protected: [&a0 x{aliases}] }}");
    assert!(matches!(parse(expanding.as_bytes()), Err(ConfigError::Syntax { .. })));
}

proptest! {
    #[test]
    fn a_damaged_file_is_read_or_refused_by_name(at in 0..FULL.len(), junk in "[ -~\n\té]{0,6}") {
        let mut text = FULL.to_owned();
        text.insert_str(at, &junk);
        if let Err(error) = parse(text.as_bytes()) {
            prop_assert!(error.to_string().starts_with("forq.yml"));
        }
    }
}
