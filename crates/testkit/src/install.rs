//! The forq binary with a home, a data folder and agents of its own, and none of the tester's settings.

use std::collections::BTreeMap;
use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::model::StandInModel;
use crate::{Project, Server};

pub(crate) const NOBODY: u32 = 65534;

pub struct Install {
    program: PathBuf,
    dir: TempDir,
    env: BTreeMap<String, String>,
    user: Option<u32>,
}

impl Install {
    /// Pass `env!("CARGO_BIN_EXE_forq")`.
    pub fn new(program: impl Into<PathBuf>) -> Self {
        let dir = TempDir::new().unwrap();
        for folder in ["home", "bin", "coven/adapters"] {
            std::fs::create_dir_all(dir.path().join(folder)).unwrap();
        }
        let inside = |name: &str| dir.path().join(name).to_str().unwrap().to_owned();
        let outer = |name: &str| std::env::var(name).ok();
        let rustup = outer("RUSTUP_HOME").or_else(|| Some(format!("{}/.rustup", outer("HOME")?)));
        // The system's python starts several times faster than a version manager's shim.
        let path = outer("PATH").unwrap_or_default();
        let (shims, others): (Vec<_>, Vec<_>) =
            path.split(':').partition(|dir| dir.ends_with("/shims"));
        let env = [
            ("HOME", Some(inside("home"))),
            ("FORQ_DATA_DIR", Some(inside("data"))),
            ("COVEN_HOME", Some(inside("coven"))),
            ("PATH", Some([vec![inside("bin").as_str()], others, shims].concat().join(":"))),
            ("RUSTUP_HOME", rustup),
            ("FORQ_BWRAP", outer("FORQ_BWRAP")),
        ];
        let env =
            env.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))).collect();
        Self { program: program.into(), dir, env, user: None }
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.env.insert(name.to_owned(), value.into());
        self
    }

    /// Puts these folders at the end of `PATH`.
    pub fn with_programs_in(mut self, folders: &[PathBuf]) -> Self {
        let path = self.env.entry("PATH".to_owned()).or_default();
        path.extend(folders.iter().map(|folder| format!(":{}", folder.display())));
        self
    }

    pub fn model(self, model: &StandInModel, key: &str) -> Self {
        self.env("OPENAI_BASE_URL", model.base_url()).env("OPENAI_API_KEY", key)
    }

    /// People's own keys can go there, and nowhere else.
    pub fn personal_keys_at(self, model: &StandInModel) -> Self {
        self.env("FORQ_PERSONAL_PROVIDERS", format!("openai={}", model.base_url()))
    }

    /// Adds the agent `id`: a plain command that runs one shell script for each stage.
    pub fn agent(self, id: &str, reproduce: &str, fix: &str) -> Self {
        let script = format!(
            "#!/bin/sh\nif [ \"$FORQ_STAGE\" = reproduce ]; then\n:\n{reproduce}\nelse\n:\n{fix}\nfi\n"
        );
        let executable = format!("{id}-agent");
        self.program_on_path(&executable, &script);
        let adapter = json!({ "id": id, "label": id, "executable": executable, "install_hint": "Made by a test." });
        let manifest = self.dir().join(format!("coven/adapters/{id}.json"));
        std::fs::write(manifest, json!({ "adapters": [adapter] }).to_string()).unwrap();
        self
    }

    /// For a tester who is root: hands this install and the project to an ordinary user. Call it last.
    pub fn as_ordinary_user(mut self, project: &Project) -> Self {
        // The build folder may be out of that user's reach.
        let copy = self.dir().join("forq");
        assert!(Command::new("cp").arg(&self.program).arg(&copy).status().unwrap().success());
        let mut chown = Command::new("chown");
        chown
            .args(["-R", &format!("{NOBODY}:{NOBODY}")])
            .arg(self.dir())
            .arg(project.path().parent().unwrap());
        assert!(chown.status().unwrap().success());
        (self.program, self.user) = (copy, Some(NOBODY));
        self
    }

    pub fn program_on_path(&self, name: &str, script: &str) {
        let path = self.dir().join("bin").join(name);
        std::fs::write(&path, script).unwrap();
        std::fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
    }

    /// Holds `home`, `data`, `bin` and `coven`; a test may keep its own files here.
    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn data_dir(&self) -> PathBuf {
        self.dir().join("data")
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(&self.program);
        command.args(args).env_clear().envs(&self.env).current_dir(self.dir()).stdin(Stdio::null());
        if let Some(user) = self.user {
            command.uid(user).gid(user);
        }
        command
    }

    pub fn run(&self, args: &[&str]) -> Finished {
        self.command(args).output().unwrap().into()
    }

    pub fn run_with_stdin(&self, args: &[&str], stdin: impl AsRef<[u8]>) -> Finished {
        let mut command = self.command(args);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        // forq may refuse the input before it has read all of it.
        let _ = child.stdin.take().unwrap().write_all(stdin.as_ref());
        child.wait_with_output().unwrap().into()
    }

    /// Starts `forq serve` on a free loopback port.
    pub fn serve(&self) -> Server {
        Server::start(self.command(&["serve", "--listen", "127.0.0.1:0"]))
    }
}

#[derive(Debug)]
pub struct Finished {
    /// `None` if a signal ended the process.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<std::process::Output> for Finished {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

impl Finished {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Checks that stdout or stderr has the words.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        let said = self.stdout.contains(words) || self.stderr.contains(words);
        assert!(said, "`{words}` is not in stdout:\n{}\nor stderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}
