use clap::Args;
use forq_cli::render::terminal::{self, STRONG, paint};
use forq_cli::{Exit, Failure, Interrupts};
use forq_engine::{Engine, Settings, stored_owner_token};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use url::Url;

use super::{OrFail, setting};
use crate::http::Listener;
use crate::record::{Record, live_server};
use crate::{auth, web};

pub const DEFAULT_ADDRESS: &str = "127.0.0.1:8787";

/// Forks inherit it, and some programs close or list every descriptor that they could have.
const MAX_OPEN_FILES: u64 = 65_536;

const EXAMPLES: &str = "Examples:
  forq serve
  FORQ_PUBLIC_URL=https://forq.example.com forq serve --listen 0.0.0.0:8787";

/// Serve the dashboard and the API, and work on runs
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Serve {
    #[command(flatten)]
    address: Address,
}

#[derive(Args)]
pub struct Address {
    /// HOST:PORT, or a port on loopback; port 0 takes a free one [default: FORQ_LISTEN, else 127.0.0.1:8787]
    #[arg(long, value_name = "ADDRESS")]
    listen: Option<String>,
}

impl Address {
    pub fn chosen(self) -> Option<String> {
        // cargo-leptos sets the last, and reloads the page from there.
        let address = self
            .listen
            .or_else(|| setting("FORQ_LISTEN"))
            .or_else(|| setting("LEPTOS_SITE_ADDR"))?;
        Some(address.parse::<u16>().map_or(address, |port| format!("127.0.0.1:{port}")))
    }
}

impl Serve {
    pub async fn run(self) -> Result<Exit, Failure> {
        let address = self.address.chosen();
        let listener = Listener::bind(address.as_deref().unwrap_or(DEFAULT_ADDRESS)).await?;
        let dashboard = Dashboard::open(listener, Settings::from_env().or_fail()?).await?;
        dashboard.serve(None, None).await
    }
}

/// A server that has passed its checks, and has not started.
pub struct Dashboard {
    pub engine: Engine,
    listener: Listener,
    public_url: Option<Url>,
    token: String,
    record: Option<Record>,
}

impl Dashboard {
    pub async fn open(listener: Listener, mut settings: Settings) -> Result<Self, Failure> {
        settings.own_checks.push(super::doctor::dashboard_check());
        let public_url = public_url()?;
        settings.previews.origins.get_or_insert_with(|| listener.preview_origins());
        allow_many_connections();
        let engine = Engine::open(settings.clone()).await.or_fail()?;
        match engine.check_sandbox().await {
            Ok(_) => {}
            // It may be back soon, and the settings page must stay within reach.
            Err(error) if engine.uses_boxd() => terminal::warn(&format!("Runs will fail: {error}")),
            Err(error) => {
                engine.shutdown().await;
                return Err(error).or_fail();
            }
        }
        let token = stored_owner_token(&settings).or_fail()?;

        if let Err(error) = settings.model() {
            terminal::warn(&format!("Runs that need a model will fail: {error}"));
        }
        if !web::IS_HYDRATED {
            terminal::warn(super::doctor::NOT_HYDRATED);
        }
        if !listener.is_loopback() && public_url.as_ref().is_none_or(|url| url.scheme() != "https")
        {
            terminal::warn(
                "Other machines can reach this address, and the token would cross the network \
                 unencrypted. Put an HTTPS proxy in front, and set FORQ_PUBLIC_URL.",
            );
        }
        let record = record(&settings, &listener.url())?;
        Ok(Self { engine, listener, public_url, token, record })
    }

    /// Serves until it is interrupted. The link that it prints leads to the path `landing`.
    pub async fn serve(
        self,
        banner: Option<String>,
        landing: Option<&str>,
    ) -> Result<Exit, Failure> {
        let Self { engine, listener, public_url, token, record } = self;
        let mut interrupts = Interrupts::listen()?;
        let local_url = listener.url();
        let url =
            public_url.as_ref().map_or(local_url.clone(), |url| url.origin().ascii_serialization());

        engine.start_workers();
        let server = listener.serve(engine, web::router(banner), public_url);
        terminal::note(&format!("forq is listening on {local_url}. Open this link to sign in:"));
        let printed = terminal::print(&paint(STRONG, &auth::link(&url, &token, landing)));
        if printed.is_ok() {
            interrupts.next().await;
        }
        drop(record);
        server.stop().await;
        printed.map(|()| Exit::Success)
    }
}

/// Each event stream holds a socket, and the usual soft limit is 1,024.
fn allow_many_connections() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let current = Some(maximum.unwrap_or(u64::MAX).min(MAX_OPEN_FILES));
    if let Err(error) = setrlimit(Resource::Nofile, Rlimit { current, maximum }) {
        terminal::warn(&format!("Cannot raise the limit on open files: {error}."));
    }
}

fn public_url() -> Result<Option<Url>, Failure> {
    let Some(text) = setting("FORQ_PUBLIC_URL") else { return Ok(None) };
    let url = forq_client::server_url(&text).ok().filter(|url| url.path() == "/");
    url.map(Some).ok_or_else(|| {
        Failure::Usage(format!(
            "FORQ_PUBLIC_URL is `{text}`. Set it to an address with no path, such as \
             https://forq.example.com."
        ))
    })
}

fn record(settings: &Settings, url: &str) -> Result<Option<Record>, Failure> {
    if let Some(other) = live_server(&settings.data_dir) {
        terminal::warn(&format!("The server at {other} has the same data; commands will use it."));
        return Ok(None);
    }
    Record::write(&settings.data_dir, url).map(Some).map_err(|error| {
        let folder = settings.data_dir.display();
        Failure::unavailable(format!("Cannot write in {folder}: {error}. Check FORQ_DATA_DIR."))
    })
}
