//! Whether this machine is ready to run forq.

use forq_shared::Check;

use crate::{Engine, Error, Settings};

pub async fn doctor(settings: Settings) -> Vec<Check> {
    let engine = Engine::open(settings.clone()).await;
    let checks = checks(&settings, engine.as_ref()).await;
    if let Ok(engine) = engine {
        engine.shutdown().await;
    }
    checks
}

pub(crate) async fn checks(settings: &Settings, engine: Result<&Engine, &Error>) -> Vec<Check> {
    let model =
        settings.model().map(|provider| format!("{} from {}", provider.model, provider.name));
    let mut checks = vec![
        check("git", forq_forge::git_version().await),
        check("model", model),
        check("data", engine.map(|_| settings.data_dir.display().to_string())),
    ];
    if let Ok(engine) = engine {
        checks.push(check("sandbox", engine.check_sandbox().await));
        let registry = engine.runtimes();
        for agent in registry.all() {
            let found =
                engine.program_of(agent).map(|_| format!("`{}` is installed", agent.executable()));
            // Nobody needs all the agents that forq knows of. Only a trial shows what boxd's image has.
            if (found.is_ok() || !agent.is_shipped()) && !engine.uses_boxd() {
                checks.push(check(&format!("agent {}", agent.id()), found));
            }
        }
        checks.extend(registry.reports().iter().filter(|it| !it.is_valid()).map(|it| it.check()));
    }
    checks.extend(settings.own_checks.iter().cloned());
    checks
}

pub(crate) fn check(name: &str, found: Result<String, impl ToString>) -> Check {
    Check {
        name: name.to_owned(),
        ok: found.is_ok(),
        detail: found.unwrap_or_else(|error| error.to_string()),
    }
}
