//! Connections into a fork, which has no address. A relay in the fork keeps one connection to its
//! gateway open, and joins it to the application when the host takes it. So it works wherever a
//! [`Gateway`] does.

use std::io::{self, Read};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Mutex, mpsc};

use crate::{Command, Connection, GATEWAY_PORT, Gateway, PUBLIC_PORT};

const RELAY_ARGUMENT: &str = "__relay";
const LOOK_FOR_PORT_EVERY: Duration = Duration::from_millis(10);

/// The host's end.
pub struct Tunnels(Mutex<mpsc::Receiver<Box<dyn Connection>>>);

struct Arrivals(mpsc::Sender<Box<dyn Connection>>);

#[async_trait]
impl Gateway for Arrivals {
    async fn serve(&self, connection: Box<dyn Connection>) {
        // The command has ended.
        let _ = self.0.send(connection).await;
    }
}

impl Tunnels {
    /// A command that runs `script` beside a relay to `port`, and has no other network.
    pub fn to(script: &str, port: u16) -> (Command, Self) {
        let (arrivals, taken) = mpsc::channel(1);
        let both = format!(r#"forq {RELAY_ARGUMENT} "$1" & exec sh -c "$2""#);
        let command = Command::shell(&both).args([&port.to_string(), script]);
        (command.gateway(Arc::new(Arrivals(arrivals))), Self(Mutex::new(taken)))
    }

    /// Waits until the application listens. `None` once the command has ended.
    pub async fn open(&self) -> Option<Box<dyn Connection>> {
        let mut connection = self.0.lock().await.recv().await?;
        connection.write_all(&[0]).await.ok()?;
        Some(connection)
    }
}

/// Gives an exit code if this process was started as a relay.
pub(crate) fn relay_if_requested() -> Option<ExitCode> {
    let mut args = std::env::args_os().skip(1);
    args.next().filter(|first| first == RELAY_ARGUMENT)?;
    let port = args.next()?.to_str()?.parse().ok()?;
    // `localhost` is both addresses, and Node may listen on either.
    let application = move || TcpStream::connect(("localhost", port));
    while application().is_err() {
        std::thread::sleep(LOOK_FOR_PORT_EVERY);
    }
    // If no thread can start, that one request fails.
    let join = move |visitor: TcpStream| {
        let _ = std::thread::Builder::new().spawn(move || splice(&visitor, &application()?));
    };
    let _ = std::thread::Builder::new().spawn(move || {
        let public = TcpListener::bind((Ipv4Addr::UNSPECIFIED, PUBLIC_PORT));
        public.map(|public| public.incoming().flatten().for_each(join))
    });
    while let Ok(mut host) = TcpStream::connect((Ipv4Addr::LOCALHOST, GATEWAY_PORT))
        && host.read_exact(&mut [0]).is_ok()
    {
        join(host);
    }
    Some(ExitCode::SUCCESS)
}

fn splice(one: &TcpStream, other: &TcpStream) -> io::Result<()> {
    let pour = |mut from: &TcpStream, mut to: &TcpStream| {
        let _ = to.set_nodelay(true).and_then(|()| io::copy(&mut from, &mut to));
        to.shutdown(Shutdown::Write)
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().spawn_scoped(scope, || pour(one, other))?;
        pour(other, one)
    })
}
