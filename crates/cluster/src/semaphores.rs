//! One semaphore for each namespace, kept for as long as it is in use.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use tokio::sync::Semaphore;

#[derive(Default)]
pub struct NamespaceSemaphores<const PERMITS: usize>(Mutex<HashMap<String, Weak<Semaphore>>>);

impl<const PERMITS: usize> NamespaceSemaphores<PERMITS> {
    pub fn of(&self, namespace: &str) -> Arc<Semaphore> {
        let mut semaphores = self.0.lock();
        semaphores.get(namespace).and_then(Weak::upgrade).unwrap_or_else(|| {
            let semaphore = Arc::new(Semaphore::new(PERMITS));
            semaphores.retain(|_, semaphore| semaphore.strong_count() > 0);
            semaphores.insert(namespace.to_owned(), Arc::downgrade(&semaphore));
            semaphore
        })
    }
}
