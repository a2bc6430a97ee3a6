//! Commands and files.

use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::process::Stdio;
use std::sync::Arc;

use forq_boxd::wire::{ExecChunk, FsWriteChunk, Written};
use futures::{StreamExt, stream};
use hyper::body::Incoming;
use hyper::{Request, Response};
use tokio::io::{AsyncRead, AsyncWriteExt};
use tokio::process::{Child, Command};
use tokio::sync::mpsc;
use tokio_util::io::ReaderStream;
use tonic::body::Body;
use tonic::server::Grpc;
use tonic::{Status, Streaming};
use tonic_prost::ProstCodec;

use super::Service;

const HOME: &str = "/home/boxd";

pub(super) async fn exec(service: Arc<Service>, request: Request<Incoming>) -> Response<Body> {
    let handle = tower::service_fn(|request: tonic::Request<Streaming<ExecChunk>>| {
        let service = service.clone();
        async move {
            let mut input = request.into_inner();
            let opening = input.message().await?.unwrap_or_default();
            let is_up = |it: &mut super::Machine| {
                it.record.status == "running" && std::mem::replace(&mut it.has_agent, true)
            };
            if !service.with_machine(&opening.vm_id, is_up)? {
                return Err(Status::unavailable("cannot connect to VM agent"));
            }
            let machine = service.with_machine(&opening.vm_id, |it| it.clone())?;
            let (ended, cut) = (machine.ended.clone(), service.world().cut.clone());
            service.world().heard.extend(opening.command.bytes());
            if !opening.command.lines().any(|line| line == "true") {
                service.world().used.entry(opening.vm_id.clone()).or_insert(machine);
            }
            let (child, (send, mut sent)) = (spawn(&service, &opening), mpsc::channel(4));
            tokio::spawn(async move {
                let exit_code = tokio::select! {
                    code = follow(&service, child, input, &send) => code,
                    () = cut.cancelled() => 0,
                    () = ended.cancelled() => 137,
                    () = send.closed() => return,
                };
                let _ = send.send(ExecChunk { exit_code, ..ExecChunk::default() }).await;
            });
            Ok(tonic::Response::new(
                stream::poll_fn(move |context| sent.poll_recv(context)).map(Ok),
            ))
        }
    });
    Grpc::new(ProstCodec::default()).streaming(handle, request).await
}

fn spawn(service: &Service, opening: &ExecChunk) -> Child {
    let mut bwrap = Command::new(std::env::var("FORQ_BWRAP").unwrap_or("bwrap".to_owned()));
    let confined = "--ro-bind /usr /usr --proc /proc --dev /dev --unshare-net --unshare-pid --die-with-parent \
                    --cap-add ALL --clearenv --setenv PATH /opt/bin:/usr/local/bin:/usr/bin --setenv HOME";
    bwrap
        .arg("--bind")
        .arg(service.root_of(&opening.vm_id))
        .arg("/")
        .args(confined.split_whitespace());
    bwrap.args([HOME, "--chdir", HOME, "/bin/sh", "-c", &opening.command]).kill_on_drop(true);
    bwrap.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

async fn follow(
    service: &Service,
    mut child: Child,
    mut input: Streaming<ExecChunk>,
    send: &mpsc::Sender<ExecChunk>,
) -> i32 {
    let (mut stdin, stdout, stderr) =
        (child.stdin.take().unwrap(), child.stdout.take().unwrap(), child.stderr.take().unwrap());
    let feed = async move {
        while let Ok(Some(chunk)) = input.message().await {
            service.world().heard.extend(&chunk.data);
            let _ = stdin.write_all(&chunk.data).await;
        }
        drop(stdin);
        std::future::pending().await
    };
    let drain = async {
        tokio::join!(pass_on(stdout, false, send), pass_on(stderr, true, send));
        child.wait().await.unwrap().code().unwrap_or(137)
    };
    tokio::select! { code = drain => code, never = feed => never }
}

async fn pass_on(pipe: impl AsyncRead + Unpin, is_stderr: bool, send: &mpsc::Sender<ExecChunk>) {
    let mut chunks = ReaderStream::with_capacity(pipe, 64 << 10);
    while let Some(Ok(data)) = chunks.next().await {
        let _ = send.send(ExecChunk { data: data.into(), is_stderr, ..ExecChunk::default() }).await;
    }
}

pub(super) async fn write(service: Arc<Service>, request: Request<Incoming>) -> Response<Body> {
    let handle = tower::service_fn(|request: tonic::Request<Streaming<FsWriteChunk>>| {
        let service = service.clone();
        async move {
            let mut chunks = request.into_inner();
            let first = chunks.message().await?.unwrap_or_default();
            service.with_machine(&first.vm_id, |_| ())?;
            let inside = std::path::Path::new(HOME).join(String::from_utf8(first.path).unwrap());
            let path = service.root_of(&first.vm_id).join(inside.strip_prefix("/").unwrap());
            std::fs::create_dir_all(path.parent().unwrap())?;
            let mut options = std::fs::File::options();
            let mut file = options
                .create(true)
                .truncate(true)
                .write(true)
                .mode(first.mode.unwrap_or(0o644))
                .open(path)?;
            file.write_all(&first.data)?;
            while let Some(chunk) = chunks.message().await? {
                file.write_all(&chunk.data)?;
            }
            Ok::<_, Status>(tonic::Response::new(Written { bytes_written: file.metadata()?.len() }))
        }
    });
    Grpc::new(ProstCodec::default()).client_streaming(handle, request).await
}
