//! What a new machine is given: forq's binary and tools, a user, and the folders of a fork.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Cursor;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use forq_boxd::Client;

use super::BoxdConfig;
use crate::driver::GUEST_PATH;
use crate::protocol::FORK_UID;
use crate::{Error, HOME, Result, TOOLS, WORKSPACE, package_sources};

pub const PROGRAMS: &str = "/forq/programs";
/// In the home of boxd's own user, who alone can be sent files.
const PARCEL: &str = "forq-parcel";

pub struct Furniture {
    pub fingerprint: String,
    pub image: Option<String>,
    pub env: Vec<(String, String)>,
    program: PathBuf,
    /// By their whole paths.
    files: Vec<(String, Vec<u8>)>,
}

impl Furniture {
    pub fn gather(config: &BoxdConfig) -> Result<Self> {
        let BoxdConfig { guest_program, host_env, image, programs, tools, .. } = config;
        let tool = |(path, content): &(String, String)| {
            (format!("{TOOLS}/{path}"), content.clone().into_bytes())
        };
        let mut files = Vec::from_iter(tools.iter().map(tool));
        files.push((format!("{PROGRAMS}/.wanted"), programs.join("\n").into_bytes()));
        let mut env = package_sources::mirrors(host_env);
        for (variable, path) in package_sources::certificates(host_env) {
            if let Ok(content) = std::fs::read(path) {
                let path = format!("/forq/certificates/{variable}");
                env.push((variable, path.clone()));
                files.push((path, content));
            }
        }
        // A golden has the binary in it, so another build of forq needs another golden.
        let binary = guest_program.metadata().map_err(Error::storage(guest_program))?;
        let mut hasher = DefaultHasher::new();
        (binary.len(), binary.mtime(), image, &files).hash(&mut hasher);
        let fingerprint = format!("boxd {:x}", hasher.finish());
        Ok(Self { fingerprint, image: image.clone(), env, program: guest_program.clone(), files })
    }

    pub async fn install(&self, client: &Client, machine: &str) -> Result<()> {
        let program =
            tokio::fs::File::open(&self.program).await.map_err(Error::storage(&self.program))?;
        let bytes = program.metadata().await?.len();
        client.upload(machine, &format!("{PARCEL}{GUEST_PATH}"), program, bytes).await?;
        let small = self.files.iter().map(async |(path, content)| {
            let (path, bytes) = (format!("{PARCEL}{path}"), content.len() as u64);
            client.upload(machine, &path, Cursor::new(content.clone()), bytes).await
        });
        futures::future::try_join_all(Vec::from_iter(small)).await?;
        // The image's programs may be in that home, which on an isolated machine holds no credential.
        let script = format!(
            r#"cd && chmod o+x . && cd {PARCEL}
            for name in $(cat .{PROGRAMS}/.wanted); do
                if found=$(command -v -- "$name"); then ln -sf -- "$found" ".{PROGRAMS}/$name"; fi
            done
            chmod -R a+rX .
            sudo -n sh -ec '
                mv forq /forq && if [ -d .{TOOLS} ]; then mv .{TOOLS} {TOOLS}; fi
                mkdir {WORKSPACE} {HOME}
                echo forq:x:{FORK_UID}:{FORK_UID}::{HOME}:/bin/sh >>/etc/passwd
                echo forq:x:{FORK_UID}: >>/etc/group
                if [ "$(id -u)" = 0 ]; then chown {FORK_UID}:{FORK_UID} {WORKSPACE} {HOME}; fi'
            {GUEST_PATH} --version"#
        );
        Ok(client.run(machine, &script).await?)
    }
}
