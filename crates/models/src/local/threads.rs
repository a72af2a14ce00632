//! The threads that run networks. A text gets one, since texts are short and parallel callers beat a
//! parallel kernel.

use std::num::NonZero;
use std::sync::{Arc, LazyLock};

use parking_lot::{Condvar, Mutex};
use rten::ThreadPool;

/// More would only hold memory. With fewer, a query could wait for the background's long texts.
const THREADS_PER_CORE: usize = 2;

/// A thread is started when its place is first taken. The last one is taken first, so few ever are.
static IDLE: LazyLock<Mutex<Vec<Option<Arc<ThreadPool>>>>> = LazyLock::new(|| {
    let cores = std::thread::available_parallelism().map_or(1, NonZero::get);
    Mutex::new(vec![None; THREADS_PER_CORE * cores])
});
static FREED: Condvar = Condvar::new();

pub(super) struct ModelThread(Arc<ThreadPool>);

impl ModelThread {
    /// Waits until one is idle.
    pub(super) fn take() -> Self {
        let mut idle = IDLE.lock();
        FREED.wait_while(&mut idle, |idle| idle.is_empty());
        Self(idle.pop().flatten().unwrap_or_else(|| Arc::new(ThreadPool::with_num_threads(1))))
    }

    pub(super) fn pool(&self) -> Arc<ThreadPool> {
        Arc::clone(&self.0)
    }
}

impl Drop for ModelThread {
    fn drop(&mut self) {
        IDLE.lock().push(Some(self.pool()));
        FREED.notify_one();
    }
}
