//! The channel, the credential, and the retry of single calls.

use std::time::Duration;

use http::uri::PathAndQuery;
use prost::Message;
use tonic::client::Grpc;
use tonic::metadata::AsciiMetadataValue;
use tonic::transport::{Channel, ClientTlsConfig, Endpoint};
use tonic::{Code, Request, Status};
use tonic_prost::ProstCodec;
use url::{Host, Url};

use crate::wire::SERVICE;
use crate::{Error, Result};

pub const DEFAULT_BASE_URL: &str = "https://boxd.sh:9443";
const DEFAULT_PORT: u16 = 9443;
const CALL_TIME: Duration = Duration::from_mins(1);
const RETRY_AFTER: [Duration; 2] = [Duration::from_millis(250), Duration::from_millis(500)];

#[derive(Clone)]
pub struct Client {
    channel: Channel,
    bearer: AsciiMetadataValue,
}

impl Client {
    /// It connects at the first call.
    pub fn new(base_url: &str, key: &str) -> Result<Self> {
        let is_word = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic());
        let bearer = format!("Bearer {key}").parse::<AsciiMetadataValue>().ok();
        let mut bearer = bearer.filter(|_| is_word).ok_or(Error::BadKey)?;
        bearer.set_sensitive(true);
        let address = address(base_url).ok_or(Error::BadAddress)?;
        let mut endpoint = Endpoint::from_shared(address.clone())?
            .connect_timeout(Duration::from_secs(10))
            .http2_adaptive_window(true)
            .http2_keep_alive_interval(Duration::from_secs(45))
            .keep_alive_timeout(Duration::from_secs(20));
        if address.starts_with("https:") {
            endpoint = endpoint.tls_config(ClientTlsConfig::new().with_native_roots())?;
        }
        Ok(Self { channel: endpoint.connect_lazy(), bearer })
    }

    pub(crate) async fn prepare<T>(
        &self,
        method: &'static str,
        message: T,
    ) -> Result<(Grpc<Channel>, Request<T>, PathAndQuery)> {
        let unavailable = |cause: String| Error::of(method)(Status::unavailable(cause));
        let (mut grpc, mut request) = (Grpc::new(self.channel.clone()), Request::new(message));
        grpc.ready().await.map_err(|error| unavailable(error.to_string()))?;
        request.metadata_mut().insert("authorization", self.bearer.clone());
        let path = PathAndQuery::try_from(format!("{SERVICE}{method}"));
        Ok((grpc, request, path.map_err(|error| unavailable(error.to_string()))?))
    }

    /// It may be sent again, so it must be safe to repeat.
    pub(crate) async fn call<Reply: Message + Default + 'static>(
        &self,
        method: &'static str,
        message: impl Message + Clone + 'static,
    ) -> Result<Reply> {
        // For a call that makes a machine, that code is more likely the machine limit.
        let makes_machine = method == "ForkVm" || method.starts_with("CreateVm");
        let is_passing =
            |code| code == Code::Unavailable || (code == Code::ResourceExhausted && !makes_machine);
        let mut waits = RETRY_AFTER.into_iter();
        loop {
            let (mut grpc, mut request, path) = self.prepare(method, message.clone()).await?;
            request.set_timeout(CALL_TIME);
            match (grpc.unary(request, path, ProstCodec::default()).await, waits.next()) {
                (Err(status), Some(wait)) if is_passing(status.code()) => {
                    tokio::time::sleep(wait).await;
                }
                (reply, _) => return Ok(reply.map_err(Error::of(method))?.into_inner()),
            }
        }
    }
}

/// As boxd's SDKs read an address, except that the key never crosses a network unencrypted.
fn address(text: &str) -> Option<String> {
    let (scheme, rest) = text.split_once("://").unwrap_or(("", text));
    // A scheme with no default port, so that `:443` is kept.
    let url = Url::parse(&format!("grpc://{rest}")).ok()?;
    let host = Host::parse(url.host_str()?).ok()?;
    let is_here = match &host {
        Host::Domain(name) => name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    };
    let scheme = match (scheme.to_lowercase().as_str(), is_here) {
        ("https", _) | ("", false) => "https",
        ("http" | "", true) => "http",
        _ => return None,
    };
    Some(format!("{scheme}://{host}:{}", url.port().unwrap_or(DEFAULT_PORT)))
}
