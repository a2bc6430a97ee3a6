//! Runs a frozen reproduction on some other commit.

use forq_forge::{Edits, File};
use forq_store::Frozen;
use forq_suite::TestStatus::{Failed, Passed, Skipped};

use super::Built;
use crate::golden::Lab;
use crate::network::Network;
use crate::patch::{Halves, Role, layered};
use crate::proof::{REPRO_SCRIPT, TestRun, ending};
use crate::{Result, workspace};

const MAX_SOURCE_BYTES: usize = 8 << 20;

pub struct Probe {
    /// Whole, so that no later edit to them counts. Of a Rust source file, only its tests are taken.
    pub files: Edits,
    pub script: String,
    pub tests: Vec<String>,
    /// These two are how the bug itself shows. Otherwise they mean that the test has gone stale.
    pub fails_to_load: bool,
    pub lacks_a_name: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Sight {
    Red,
    Green,
    /// With the reason.
    Unrunnable(String),
}

impl Probe {
    fn judge(&self, run: &TestRun) -> Sight {
        match self.by_results(run) {
            Sight::Red if run.lacks_a_name() && !self.lacks_a_name => {
                Sight::Unrunnable("it uses a name that is not there".to_owned())
            }
            sight => sight,
        }
    }

    fn by_results(&self, run: &TestRun) -> Sight {
        let unrunnable = |why: &str| Sight::Unrunnable(why.to_owned());
        let has = |status| run.with_status(status).next().is_some();
        if run.result.stopped.is_some() {
            return Sight::Unrunnable(format!("it {}", ending(&run.result)));
        }
        if self.tests.iter().any(|test| run.status(test) == Some(Failed)) {
            return Sight::Red;
        }
        if let Some(test) = self.tests.iter().find(|test| run.status(test) != Some(Passed)) {
            return Sight::Unrunnable(format!("{test} was skipped, or did not load"));
        }
        match run.result.passed() {
            _ if !self.tests.is_empty() => Sight::Green,
            true if has(Skipped) && !has(Passed) => unrunnable("its tests were skipped"),
            true => Sight::Green,
            false if run.lacks_its_command() => unrunnable("its command is missing"),
            false if !run.report.load_failures.is_empty() && !self.fails_to_load => {
                unrunnable("it does not load")
            }
            false => Sight::Red,
        }
    }
}

impl Lab<'_> {
    /// `None` if its commit has left the mirror.
    pub async fn probe(&self, frozen: &Frozen) -> Result<Option<Probe>> {
        let (mirror, Frozen { base_commit, reproduction, tests, fails_to_load, lacks_a_name, .. }) =
            (&self.golden.base.mirror, frozen.clone());
        let tree = match mirror.apply(&base_commit, &reproduction.patch).await {
            Err(_) if !mirror.descends(&base_commit, &base_commit).await => return Ok(None),
            applied => applied?,
        };
        let files = mirror.edits_between(&base_commit, &tree).await?;
        Ok(Some(Probe { files, script: reproduction.script, tests, fails_to_load, lacks_a_name }))
    }

    pub async fn see(&self, probe: &Probe, on: &Built) -> Result<Sight> {
        Ok(self.run(probe, on).await?.map_or_else(|sight| sight, |run| probe.judge(&run)))
    }

    /// Whether it is seen so each of these times.
    pub async fn always(
        &self,
        sight: &Sight,
        times: usize,
        probe: &Probe,
        on: &Built,
    ) -> Result<bool> {
        for _ in 0..times {
            if self.see(probe, on).await? != *sight {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// In a fork of its own. It gives a sight if it does not get as far as the tests.
    pub async fn run(
        &self,
        probe: &Probe,
        on: &Built,
    ) -> Result<std::result::Result<TestRun, Sight>> {
        let (mut fork, mut files) =
            (on.snapshot.fork().await?, layered([&on.restored, &probe.files]));
        for (path, frozen) in &probe.files {
            let name = path.text();
            let is_inline = name.ends_with(".rs") && self.golden.roles.of(&name) != Role::Test;
            let Some(frozen) = frozen.as_ref().filter(|_| is_inline) else { continue };
            let Some(now) = fork.read(&name, MAX_SOURCE_BYTES).await? else {
                return Ok(Err(Sight::Unrunnable(format!("{name} is gone"))));
            };
            let (now, then) =
                (String::from_utf8_lossy(&now), String::from_utf8_lossy(&frozen.content));
            let content = Halves::of(&now).with_tests_of(&Halves::of(&then)).into_bytes();
            files.insert(path.clone(), Some(File { content, ..frozen.clone() }));
        }
        workspace::place(fork.as_mut(), &files).await?;
        fork.write(REPRO_SCRIPT, probe.script.clone().into_bytes()).await?;
        let (commands, network) = (self.commands(), Network::closed(&self.engine.settings));
        if let Some(build) = &self.golden.recipe.build
            && !commands.set_up(fork.as_mut(), build, &network, None).await?.passed()
        {
            return Ok(Err(if probe.fails_to_load {
                Sight::Red
            } else {
                Sight::Unrunnable("it does not build".to_owned())
            }));
        }
        commands.tests(fork.as_mut(), &format!("sh {REPRO_SCRIPT}"), None).await.map(Ok)
    }

    /// Reproductions are run so many at a time.
    pub fn width(&self) -> usize {
        self.engine
            .within_machine_limit(std::thread::available_parallelism().map_or(2, usize::from))
    }
}
