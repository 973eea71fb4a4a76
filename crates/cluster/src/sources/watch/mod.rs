//! The source for objects that the API server lists and watches.
//!
//! ```text
//! Watch, reads --> informer (one for each collection) --queue--> source (one for each evaluation) --> Updates
//! ```
//!
//! The informer works out, from metadata alone, which selections an event concerns. The source then judges the object,
//! so a slow rule delays only its own gate. No objects are kept: a new selection is filled by a read of its own.

mod check;
mod index;
mod informer;
mod judge;
mod pool;
mod queue;
mod read;
mod read_plan;
mod recheck;
mod subscriptions;

use std::sync::Arc;

use futures::StreamExt;
use readygate_engine::Tenant;
use readygate_engine::source::{Request, Requests, Selections, SourceKey, Supply, Update, Updates};

use self::informer::Command;
use self::judge::{IncomingObject, Judge};
pub use self::pool::InformerCounts;
pub(crate) use self::pool::Informers;
use self::queue::Message;
use self::recheck::Rechecks;
use crate::client::Collection;

pub(crate) async fn run(
    informers: Arc<Informers>,
    key: SourceKey,
    tenant: Tenant,
    mut requests: Requests,
    updates: Updates,
) {
    let collection = Collection::new(&key.resource, key.namespace.as_deref());
    let collection = match &key.supply {
        Supply::NarrowWatch(selector) => collection.selecting(selector),
        Supply::OwnWatch { selector, fields, is_whole } => {
            let (fields, metadata_only) = (fields.as_deref().map(str::to_owned), collection.metadata_only && !is_whole);
            Collection { fields, metadata_only, ..collection }.selecting(selector)
        }
        Supply::MetadataWatch => collection.metadata(),
        _ => collection,
    };
    let mut judge = Judge::new(informers.context(), key.resource.clone());
    let mut rechecks = Rechecks::new(informers.context(), key.resource);
    let mut selections = Selections::default();
    let (mut subscription, mut queue) = informers.subscribe(&collection, &tenant);
    loop {
        tokio::select! {
            request = requests.next() => match request {
                Some(Request::Select(wanted)) => {
                    selections = wanted;
                    rechecks.keep_only(&selections);
                    subscription.send(Command::Select(selections.clone()));
                }
                Some(Request::Confirm(extent, reply)) => subscription.send(Command::Confirm(extent, reply)),
                None => return,
            },
            message = queue.next() => match message {
                Some(Message::Update(update)) => {
                    rechecks.note(&update);
                    updates.send(update);
                }
                Some(Message::Changed(event, picked_by)) => {
                    let judge_all = async {
                        let mut incoming = IncomingObject::new(&event.item);
                        for (slot, selection) in picked_by {
                            let observation = judge.observe(&mut incoming, &selection, &tenant).await;
                            let update = Update::Apply { slot, key: incoming.key.clone(), observation };
                            rechecks.note(&update);
                            updates.send(update);
                        }
                    };
                    // Boxed, so that the task stays small while it waits.
                    Box::pin(judge_all).await;
                }
                Some(Message::Confirmed(reply, confirmation)) => drop(reply.send(confirmation)),
                // A cluster-wide watch was refused, so this namespace gets an informer of its own.
                None => {
                    (subscription, queue) = informers.subscribe(&collection, &tenant);
                    subscription.send(Command::Select(selections.clone()));
                }
            },
            slots = rechecks.due() => subscription.send(Command::Refresh(slots)),
        }
    }
}
