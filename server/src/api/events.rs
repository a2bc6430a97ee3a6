//! Server-sent events: one run's, and the changes to all runs.
//!
//! A stream is read only as fast as its viewer takes it, so a stalled one piles nothing up.

use std::pin::Pin;

use axum::Router;
use axum::body::Body;
use axum::extract::{Path, Query};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use forq_shared::{
    ApiErrorCode, CHANGE_EVENT_NAME, EventBody, RunChange, RunChangesQuery, RunEvent, RunId,
    SSE_EVENT_NAME, Seq,
};
use futures::{Stream, StreamExt, stream};
use serde::Deserialize;

use super::{Refusal, SignedIn};

/// nginx would otherwise hold events back.
const UNBUFFERED: [(&str, &str); 1] = [("x-accel-buffering", "no")];

const EVENTS_PER_WRITE: usize = 128;

pub fn routes() -> Router {
    Router::new()
        .route("/runs/{run}/events", get(events))
        .route("/golden/setup/{run}/events", get(events))
        .route("/runs/changes", get(changes))
}

#[derive(Deserialize)]
struct EventsQuery {
    /// A browser cannot set `Last-Event-ID` on its first request.
    after: Option<Seq>,
    /// False leaves out the `log` events.
    lines: Option<bool>,
}

async fn events(
    SignedIn(caller): SignedIn,
    Path(run): Path<RunId>,
    Query(query): Query<EventsQuery>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let after = last_event_id(&headers)?.or(query.after).unwrap_or(0);
    let is_finished = caller.get_run(&run).await?.status.is_terminal();
    let events = match query.lines {
        Some(false) => caller.milestones(&run, after).await?,
        Some(true) | None => caller.events(&run, after).await?,
    };
    let mut events = events.peekable();
    // Any other reply makes an EventSource connect again, for ever.
    if is_finished && Pin::new(&mut events).peek().await.is_none() {
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    Ok((UNBUFFERED, Sse::new(frames(events, event_frame))).into_response().map(in_larger_pieces))
}

async fn changes(
    SignedIn(caller): SignedIn,
    Query(query): Query<RunChangesQuery>,
    headers: HeaderMap,
) -> Result<Response, Refusal> {
    let after = match last_event_id(&headers)?.or(query.after) {
        Some(after) => after,
        None => caller.work_status().await?.last_change,
    };
    let changes = caller.run_changes(RunChangesQuery { after: Some(after), ..query }).await?;
    // A viewer that is cut off before the first change resumes from here.
    let start = stream::iter([Ok(Event::default().id(after.to_string()))]);
    let stream = Sse::new(start.chain(frames(changes, change_frame)));
    Ok((UNBUFFERED, stream.keep_alive(KeepAlive::default())).into_response())
}

/// Events that are ready together go out in one write, which makes a long replay several times faster.
fn in_larger_pieces(body: Body) -> Body {
    let pieces = body.into_data_stream().ready_chunks(EVENTS_PER_WRITE);
    Body::from_stream(pieces.map(|ready| {
        ready.into_iter().collect::<Result<Vec<_>, _>>().map(|frames| frames.concat())
    }))
}

fn frames<T>(
    items: impl Stream<Item = forq_engine::Result<T>>,
    frame: fn(&T) -> Result<Event, axum::Error>,
) -> impl Stream<Item = Result<Event, axum::Error>> {
    items.map(move |item| match item {
        Ok(item) => frame(&item),
        // This breaks the connection, and the client resumes.
        Err(error) => {
            tracing::error!("An event stream failed: {error}");
            Err(axum::Error::new(error))
        }
    })
}

fn last_event_id(headers: &HeaderMap) -> Result<Option<Seq>, Refusal> {
    let Some(id) = headers.get("last-event-id").filter(|id| !id.is_empty()) else {
        return Ok(None);
    };
    id.to_str().ok().and_then(|id| id.parse().ok()).map(Some).ok_or_else(|| {
        Refusal::new(ApiErrorCode::BadRequest, "Last-Event-ID must be an event's `id`, a number.")
    })
}

fn event_frame(event: &RunEvent) -> Result<Event, axum::Error> {
    let frame = Event::default().event(SSE_EVENT_NAME).json_data(event)?;
    Ok(if event.body == EventBody::Heartbeat { frame } else { frame.id(event.seq.to_string()) })
}

fn change_frame(change: &RunChange) -> Result<Event, axum::Error> {
    Event::default().event(CHANGE_EVENT_NAME).id(change.change.to_string()).json_data(change)
}
