use forq_agent::Signal;
use forq_testkit::model::Reply;

use crate::{Desk, WRITE};

const CUE: &str = "\n> ";

#[tokio::test]
async fn a_chat_outlives_an_error_and_says_how_to_resume() {
    let desk = Desk::replying([Reply::status(401, ""), Reply::text("Hello.")]);
    let ended = desk
        .live("", true, async |mut user| {
            user.answers(CUE, "hi").await;
            user.stderr.shows("refused the key").await;
            user.answers(CUE, "a pasted\nparagraph").await;
            user.stdout.shows("Hello.").await;
        })
        .await;
    assert_eq!((ended.status, ended.stdout.as_str()), (0, "Hello.\n"));

    let flags = ended.stderr.split_once("To go on: forq agent").unwrap().1;
    desk.piped(flags, "again\n").await;
    assert_eq!(desk.history()[2..], ["a pasted\nparagraph", "Hello.", "again"]);
}

#[tokio::test]
async fn ctrl_c_stops_the_turn_and_not_the_chat() {
    let desk = Desk::replying([Reply::shell("sleep 600")]);
    let ended = desk
        .live(WRITE, true, async |mut user| {
            user.answers(CUE, "wait").await;
            user.stderr.shows("sleep 600").await;
            user.sends(Signal::Interrupt);
            user.answers(CUE, "never mind").await;
        })
        .await;
    assert_eq!((ended.status, ended.stdout.as_str()), (0, "done\n"));
}

#[tokio::test]
async fn a_piped_chat_takes_a_turn_for_each_line_and_reports_any_failure() {
    let desk = Desk::replying([Reply::text("1"), Reply::status(401, ""), Reply::text("3")]);
    let ended = desk.piped("", "one\r\n\r\ntwo\r\nthree").await;
    assert_eq!((ended.status, ended.stdout.as_str()), (1, "1\n3\n"));
    assert_eq!(desk.history()[..3], ["one", "1", "two"]);
}
