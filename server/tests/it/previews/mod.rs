//! Previews, through the proxy.

mod life;
mod on_github;
mod privacy;

use forq_shared::{ActionTarget, Preview, PreviewActionRequest, PreviewId, RunStatus, TargetType};
use forq_testkit::Project;
use reqwest::{Method, RequestBuilder, Response};

use crate::api::anonymous;
use crate::desk::*;

const APP: &str = include_str!("app.py");
pub const STARTS: &str = "golden: {build: stall build; cp page built, start: python3 app.py}";

/// It serves `original`, and its branch `change` serves `changed`.
pub fn web_app() -> Project {
    let project = calculator_with(STARTS);
    project.commit(&[("app.py", APP), ("page", "original"), (".gitignore", "built\n")]);
    project.git(&["switch", "-qc", "change"]);
    project.commit(&[("page", "changed")]);
    project.git(&["switch", "-q", "main"]);
    project
}

impl Desk {
    pub async fn preview(&self, branch: &str, public: bool) -> Preview {
        let target =
            ActionTarget { kind: TargetType::Pr, number: 0, git_ref: Some(branch.to_owned()) };
        let request = PreviewActionRequest { repo_id: self.repo.clone(), target, public };
        let run = self.ended(&self.client.preview(&request).await.unwrap().id).await;
        assert_eq!(run.status, RunStatus::Completed, "{:?}", run.error);
        self.previews().await.remove(0)
    }

    pub async fn previews(&self) -> Vec<Preview> {
        self.client.list_previews(&self.repo).await.unwrap().items
    }
}

pub struct Visitor {
    server: String,
    host: String,
    cookie: String,
}

fn header(response: &Response, name: &str) -> String {
    response.headers()[name].to_str().unwrap().to_owned()
}

impl Visitor {
    pub fn stranger(desk: &Desk, id: &PreviewId) -> Self {
        let server = desk.server.url.clone();
        let host = format!("{id}.localhost:{}", server.rsplit(':').next().unwrap());
        Self { server, host, cookie: String::new() }
    }

    /// By way of the dashboard, as a browser is.
    pub async fn let_in(desk: &Desk, id: &PreviewId) -> Self {
        let visitor = Self::stranger(desk, id);
        let open = anonymous(Method::GET, &format!("{}/api/v1/previews/{id}/open", visitor.server));
        let entrance =
            header(&open.bearer_auth(&desk.server.token).send().await.unwrap(), "location");
        let entered =
            visitor.get(entrance.split_once(&visitor.host).unwrap().1).send().await.unwrap();
        Self {
            cookie: header(&entered, "set-cookie").split(';').next().unwrap().to_owned(),
            ..visitor
        }
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        anonymous(Method::GET, &format!("{}{path}", self.server))
            .header("host", &self.host)
            .header("cookie", &self.cookie)
    }

    pub async fn text(&self, path: &str) -> String {
        self.get(path).send().await.unwrap().text().await.unwrap()
    }

    pub async fn status(&self, path: &str) -> u16 {
        self.get(path).send().await.unwrap().status().as_u16()
    }
}
