use futures::channel::mpsc::UnboundedReceiver;
use futures::{FutureExt, StreamExt};
use kube::core::{Expression, Selector};
use proptest::prelude::*;
use readygate_engine::source::{Check, ObjectSelector, Observation};
use readygate_health::{Judgement, Verdict};
use serde_json::json;
use tokio::sync::Semaphore;

use super::*;

const ID: SelectionId = (0, 0);

/// An object is written with or without the selected label, or deleted.
type Write = (&'static str, Option<bool>);

fn item(name: &str, is_labelled: bool, version: usize) -> Item {
    let labels = if is_labelled { json!({"app": "shop"}) } else { json!({}) };
    let metadata = json!({"namespace": "ns", "name": name, "labels": labels, "resourceVersion": version.to_string()});
    Item::parse(json!({"metadata": metadata}).to_string().into()).unwrap()
}

/// The selected objects after so many writes. The write at index 0 has version 2.
fn stored(writes: &[Write], count: usize) -> Vec<Item> {
    let latest: BTreeMap<_, _> =
        (2..).zip(&writes[..count]).map(|(version, (name, it))| (name, (it, version))).collect();
    let selected = latest.into_iter().filter(|(_, (write, _))| **write == Some(true));
    selected.map(|(name, (_, version))| item(name, true, version)).collect()
}

fn subscribed(room: usize) -> (Subscriptions, UnboundedReceiver<Message>) {
    let (mut subscriptions, (queue, messages)) = (Subscriptions::default(), Queue::new(Semaphore::new(room).into()));
    subscriptions.subscribe(0, Subscriber { namespace: Some("ns".into()), tenant: None, queue });
    let selector = ObjectSelector::labels(Selector::from(Expression::Equal("app".into(), "shop".into())).into());
    subscriptions.select(
        0,
        &Arc::new(
            [(0, Arc::new(Selection::new(selector, Check::Absent(readygate_engine::source::Teardown::No))))].into(),
        ),
    );
    (subscriptions, messages)
}

fn begin_read(subscriptions: &mut Subscriptions) -> InFlight {
    subscriptions.tracked(ID).unwrap().progress = Progress::Reading(0);
    let requests = std::mem::take(&mut subscriptions.waiting).into();
    InFlight { number: 0, address: Address::default(), requests, events: HashMap::new() }
}

fn finish_read(subscriptions: &mut Subscriptions, read: &InFlight, version: usize, items: Vec<Item>) {
    let found = items.iter().map(|Item { meta, .. }| {
        let judged = Observation::of(Judgement::new(Verdict::Ready, "Test", "").into());
        let observation = Some(Observation { version: Some(meta.version_hash()), ..judged });
        Found { _reserved: None, key: meta.key(), version: meta.version_hash(), order: meta.order(), observation }
    });
    let now = Instant::now();
    let mut listed = Listed { version: version.to_string(), sent: now, answered: now, found: vec![found.collect()] };
    subscriptions.fill(read, &mut listed, false, now);
}

/// Follows the queue as an evaluation would.
fn receive(messages: &mut UnboundedReceiver<Message>, objects: &mut BTreeMap<Key, u64>) {
    while let Some(Some(message)) = messages.next().now_or_never() {
        match message {
            Message::Changed(queued, _) => objects.extend([(queued.item.meta.key(), queued.item.meta.version_hash())]),
            Message::Update(Update::Delete { key, .. }) => drop(objects.remove(&key)),
            Message::Update(Update::Reset(reset)) => {
                objects.retain(|key, _| reset.unchanged.contains(&(0, key.clone())));
                objects.extend(reset.objects.into_iter().map(|(_, key, it)| (key, it.version.unwrap())));
            }
            _ => {}
        }
    }
}

proptest! {
    /// The read is served anywhere at or after the watch's position when it began, and ends anywhere later.
    #[test]
    fn a_read_merged_with_events_is_always_a_true_moment(
        writes in prop::collection::vec((prop::sample::select(&["a", "b", "c", "d"][..]), any::<Option<bool>>()), 0..40),
        points: [prop::sample::Index; 3],
    ) {
        let begins = points[0].index(writes.len() + 1);
        let [served, ends] = [points[1], points[2]].map(|point| begins + point.index(writes.len() + 1 - begins));
        let ((mut subscriptions, mut messages), mut objects) = (subscribed(1 << 20), BTreeMap::new());
        let mut read: Option<InFlight> = None;
        for position in 0..=writes.len() {
            if let Some((name, write)) = position.checked_sub(1).map(|index| writes[index]) {
                let item = item(name, write != Some(false), position + 1);
                if let Some(read) = &mut read {
                    read.events.insert(item.meta.key(), item.meta.order());
                }
                subscriptions.on_event(item, write.is_none());
            }
            if position == begins {
                read = Some(begin_read(&mut subscriptions));
            }
            if position == ends {
                finish_read(&mut subscriptions, &read.take().unwrap(), served + 1, stored(&writes, served));
            }
            receive(&mut messages, &mut objects);
            if position >= ends {
                let truth = stored(&writes, position.max(served));
                prop_assert_eq!(&objects, &truth.iter().map(|it| (it.meta.key(), it.meta.version_hash())).collect());
            }
        }
    }
}

#[test]
fn a_source_that_falls_behind_has_no_room_until_it_has_judged_what_waits() {
    let (mut subscriptions, mut messages) = subscribed(item("a", true, 2).size());
    let read = begin_read(&mut subscriptions);
    finish_read(&mut subscriptions, &read, 1, Vec::new());
    assert!(subscriptions.on_event(item("a", true, 2), false).is_empty());
    assert_eq!(subscriptions.on_event(item("a", true, 3), false), [0]);
    receive(&mut messages, &mut BTreeMap::new());
    assert!(subscriptions.on_event(item("a", true, 4), false).is_empty());
}

#[test]
fn a_read_that_began_before_a_break_fills_nothing() {
    let ((mut subscriptions, mut messages), mut objects) = (subscribed(1 << 20), BTreeMap::new());
    let read = begin_read(&mut subscriptions);
    subscriptions.mark_stale(0, Instant::now(), None);
    finish_read(&mut subscriptions, &read, 2, vec![item("a", true, 2)]);
    receive(&mut messages, &mut objects);
    assert!(objects.is_empty() && !subscriptions.by_id[&0].is_current());
}
