//! Leases, the state machine and the numbering of events.

use std::time::Duration;

use forq_shared::{
    Asker, EventBody, FixStrategy, FundingMode, LogLevel, LogLine, LogSource, PlannedIssue,
    RunEvent, RunId, RunStatus,
};
use forq_store::{
    Authority, Claim, Created, Error, Lease, Line, NewRun, RunOrder, Store, Transition,
};
use proptest::prelude::*;
use proptest::sample::select;

const LONG: Duration = Duration::from_secs(600);

fn new_run() -> NewRun {
    let (strategy, funding) = (FixStrategy::SingleShot, FundingMode::OwnerFunded);
    let order = RunOrder {
        repo_id: "repo".into(),
        action: forq_shared::ActionKind::Implement,
        git_ref: None,
        strategy: Some(strategy),
        agent: Some("forq".into()),
        funding,
        asker: Asker { id: "owner".into(), login: "owner".into(), is_writer: true },
        checkpoint: ().into(),
        key: None,
    };
    NewRun {
        order,
        issue: PlannedIssue {
            kind: forq_shared::TargetType::Issue,
            number: 1,
            title: String::new(),
        },
        parent_run_id: None,
        attended_for: None,
        most_of_a_reader: 1,
    }
}

async fn claim(store: &Store, term: Duration) -> Option<Claim> {
    store.claim_next(&Line::of_writers("repo".into()), &[], term).await.unwrap()
}

async fn queued_run(dir: &tempfile::TempDir) -> (Store, RunId) {
    let store = Store::open_file(&dir.path().join("forq.db")).await.unwrap();
    let Created::Queued(run) = store.create_run(new_run()).await.unwrap() else {
        panic!("not new")
    };
    (store, run.id)
}

fn lines(count: usize) -> Vec<EventBody> {
    vec![
        EventBody::Log(LogLine {
            level: LogLevel::Info,
            source: LogSource::Test,
            message: "nul \0".to_owned(),
            node_id: None
        });
        count
    ]
}

#[tokio::test]
async fn an_issue_has_one_live_run_at_a_time() {
    let dir = tempfile::tempdir().unwrap();
    let (store, id) = queued_run(&dir).await;
    assert!(
        matches!(store.create_run(new_run()).await.unwrap(), Created::AlreadyLive(run) if run.id == id)
    );
    store.transition(Authority::Owner(&id), Transition::to(RunStatus::Aborted)).await.unwrap();
    assert!(matches!(store.create_run(new_run()).await.unwrap(), Created::Queued(_)));
}

#[tokio::test]
async fn a_worker_whose_lease_ran_out_and_was_taken_can_write_no_more() {
    let dir = tempfile::tempdir().unwrap();
    let (store, _) = queued_run(&dir).await;
    let silent = claim(&store, Duration::ZERO).await.unwrap().lease;
    assert_eq!(claim(&store, LONG).await.unwrap().workers_lost, 1);
    assert!(claim(&store, LONG).await.is_none());

    let advanced =
        store.transition(Authority::Worker(&silent), Transition::to(RunStatus::Triaging)).await;
    for write in
        [advanced, store.append_events(&silent, &lines(1)).await, store.renew(&silent, LONG).await]
    {
        assert!(matches!(write, Err(Error::LeaseLost)));
    }
}

#[derive(Debug, Clone)]
enum Step {
    /// By the latest worker, or by an earlier one.
    Advance {
        status: RunStatus,
        stale: bool,
    },
    Log {
        lines: usize,
        stale: bool,
    },
    Abort,
    TakeOver,
    /// A subscriber connects, takes this many events, and is cut off.
    Read(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let stale = || prop::bool::weighted(0.2);
    prop_oneof![
        8 => (select(RunStatus::ALL), stale()).prop_map(|(status, stale)| Step::Advance { status, stale }),
        6 => (1..300_usize, stale()).prop_map(|(lines, stale)| Step::Log { lines, stale }),
        1 => Just(Step::Abort),
        2 => Just(Step::TakeOver),
        6 => (1..200_usize).prop_map(Step::Read),
    ]
}

async fn play(steps: Vec<Step>) {
    let dir = tempfile::tempdir().unwrap();
    let (store, id) = queued_run(&dir).await;
    let mut leases: Vec<Lease> = vec![claim(&store, Duration::ZERO).await.unwrap().lease];
    let (mut seen, mut ended_as): (Vec<RunEvent>, _) = (Vec::new(), None);
    for step in steps {
        let lease = |stale| if stale { &leases[0] } else { leases.last().unwrap() };
        // A step may be refused. What matters is what is stored afterwards.
        match step {
            Step::Advance { status, stale } => drop(
                store.transition(Authority::Worker(lease(stale)), Transition::to(status)).await,
            ),
            Step::Log { lines: count, stale } => {
                drop(store.append_events(lease(stale), &lines(count)).await)
            }
            Step::Abort => drop(
                store.transition(Authority::Owner(&id), Transition::to(RunStatus::Aborted)).await,
            ),
            Step::TakeOver => {
                leases.extend(claim(&store, Duration::ZERO).await.map(|claim| claim.lease))
            }
            Step::Read(count) => seen.extend(
                store.events_after(&id, seen.len() as u64).await.unwrap().into_iter().take(count),
            ),
        }
        let status = store.run(&id).await.unwrap().status;
        assert_eq!(ended_as.unwrap_or(status), status);
        ended_as = status.is_terminal().then_some(status);
    }

    let (end, is_live) = store.log_end(&id).await.unwrap();
    while (seen.len() as u64) < end {
        seen.extend(store.events_after(&id, seen.len() as u64).await.unwrap());
    }
    assert!(seen.iter().map(|event| event.seq).eq(1..=end));
    assert_eq!(seen.iter().position(RunEvent::ends_run), (!is_live).then(|| seen.len() - 1));
    let statuses = seen.iter().filter_map(|event| {
        if let EventBody::Status { status, .. } = event.body { Some(status) } else { None }
    });
    assert!(statuses.eq(store.run(&id).await.unwrap().timeline.iter().map(|phase| phase.status)));
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(96))]

    #[test]
    fn no_order_of_steps_revives_a_run_or_gives_a_reader_a_gap_or_a_repeat(steps in prop::collection::vec(step(), 1..30)) {
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(play(steps));
    }
}
