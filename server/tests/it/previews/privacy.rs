//! Who gets in, and what the application learns.

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::*;
use crate::scenario::*;

#[tokio::test]
async fn only_a_reader_gets_in_and_the_application_sees_nothing_of_forq() {
    let project = web_app();
    let desk = Desk::open(forq().env("OPENAI_API_KEY", "sk-of-the-operator"), &project, 0).await;
    let preview = desk.preview("change", false).await;
    let stranger = Visitor::stranger(&desk, &preview.id);
    assert_eq!(stranger.status("/").await, 401);
    assert_eq!(stranger.status("/.forq/enter?ticket=9999999999.00").await, 403);
    let browsing = stranger.get("/a?b").header("accept", "text/html").send().await.unwrap();
    assert!(header(&browsing, "location").ends_with("/open?path=%2Fa%3Fb"));

    let reader = Visitor::let_in(&desk, &preview.id).await;
    let api = reader.get("/api/v1/repos").send().await.unwrap();
    assert!(header(&api, "content-security-policy").ends_with(&desk.server.url));
    assert_eq!(api.text().await.unwrap(), "changed");
    let with_more =
        reader.get("/seen").header("cookie", "forq_session=abc; own=1").send().await.unwrap();
    let seen = with_more.text().await.unwrap();
    assert!(seen.contains("own=1") && !seen.contains("forq_") && !seen.contains("sk-of"), "{seen}");
    let from_elsewhere =
        reader.get("/").header("origin", "http://other.localhost").send().await.unwrap();
    assert_eq!(from_elsewhere.status(), 403);

    let as_an_image = reader.get("/").header("sec-fetch-site", "same-site").send().await.unwrap();
    assert_eq!(as_an_image.status(), 403);

    let twin = preview.id.before();
    assert_eq!(
        Visitor { cookie: reader.cookie, ..Visitor::stranger(&desk, &twin) }.status("/").await,
        401
    );
    assert_eq!(Visitor::let_in(&desk, &twin).await.text("/").await, "original");

    desk.preview("change", true).await;
    assert_eq!(stranger.text("/").await, "changed");
    assert_eq!(Visitor::stranger(&desk, &twin).status("/").await, 401);
    desk.preview("change", false).await;
    assert_eq!(stranger.status("/").await, 401);
}

#[tokio::test]
async fn a_websocket_passes_through() {
    let project = web_app();
    let desk = Desk::open(forq(), &project, 0).await;
    let visitor = Visitor::let_in(&desk, &desk.preview("change", false).await.id).await;
    let request = visitor.get("/").header("connection", "upgrade").header("upgrade", "websocket");
    let (mut socket, mut echo) = (request.send().await.unwrap().upgrade().await.unwrap(), [0; 4]);
    for word in [b"one\n", b"two\n"] {
        socket.write_all(word).await.unwrap();
        socket.read_exact(&mut echo).await.unwrap();
        assert_eq!(echo[..], word.to_ascii_uppercase());
    }
}
